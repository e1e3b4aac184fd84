//! What comes before what, by PTX's memory model: barriers, warp operations, and a fence followed
//! by an atomic that another thread reads.
//! <https://docs.nvidia.com/cuda/parallel-thread-execution/#memory-consistency-model>

use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use super::stamps::Stamp;
use crate::sim::exec::{
    ALL, Access, Effect, LANES, Mask, PointId, Purpose, Region, Scope, Strength, lanes,
};
use crate::sim::locked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Unordered,
    /// Ordered by a lock that was taken with no fence after it.
    Unfenced,
    Ordered,
}

/// A word that threads signal through: its region, its block if that is shared memory, and its offset.
type Flag = (Region, u32, u64);

/// That a thread has read a flag.
#[derive(Clone, Copy)]
struct Seen {
    /// How many releases the flag had by then.
    releases: usize,
    block: u32,
    scope: Scope,
    /// The narrowest scope that no fence has covered since. Only taking a lock calls for one.
    lacks_fence: Option<Scope>,
}

type Knowledge = FxHashMap<Flag, Seen>;

/// All that a thread's fence comes after.
#[derive(Clone, Default)]
struct Fenced {
    epoch: u32,
    barrier: u32,
    warp_sync: u32,
    warp: u16,
    lanes: Mask,
    knowledge: Knowledge,
}

struct Release {
    block: u32,
    scope: Scope,
    fenced: Fenced,
}

#[derive(Default)]
struct History {
    releases: Vec<Release>,
    by_block: FxHashMap<u32, Vec<usize>>,
    /// Those whose threads had read other flags.
    informed: Vec<usize>,
}

/// What the blocks of one launch have released, flag by flag.
#[derive(Default)]
pub struct Releases {
    histories: Mutex<FxHashMap<Flag, History>>,
    /// Instructions that ran under a lock, with the narrowest scope that no fence had covered since
    /// its taking. Whether their thread happened to get the lock first must not matter.
    unfenced: Mutex<FxHashMap<PointId, Scope>>,
}

#[derive(Default)]
struct Thread {
    knowledge: Knowledge,
    /// Its latest fence of each scope, and the flag that it has already released that through.
    fences: [Option<(Fenced, Option<Flag>)>; 2],
}

/// One block's view.
#[derive(Default)]
pub struct Order {
    pub block: u32,
    pub epoch: u32,
    /// The epoch that the latest barrier began.
    pub barrier: u32,
    whole_warps: [u32; LANES],
    /// For warps that met in parts: the epoch up to which each lane knows each other lane's work.
    lane_pairs: FxHashMap<u16, Box<[[u32; LANES]; LANES]>>,
    threads: FxHashMap<u16, Thread>,
    /// What barriers have spread to the whole block.
    knowledge: Knowledge,
    /// Stands for a fence by every thread, once a barrier has followed a device-wide fence.
    published: Option<Fenced>,
    has_fenced_device: bool,
    /// Threads that have taken a lock, with the narrowest scope that no fence has covered since.
    unfenced: FxHashMap<u16, Scope>,
}

fn learn(knowledge: &mut Knowledge, more: &Knowledge) {
    for (flag, seen) in more {
        let known = knowledge.entry(*flag).or_insert(*seen);
        if seen.releases > known.releases {
            *known = *seen;
        }
    }
}

impl Order {
    pub fn of_block(block: u32) -> Self {
        Self { block, ..Self::default() }
    }

    #[inline(always)]
    pub fn now(&self) -> Stamp {
        Stamp { block: self.block, epoch: self.epoch, ..Stamp::default() }
    }

    pub fn pass_barrier(&mut self) {
        self.epoch += 1;
        self.barrier = self.epoch;
        for thread in self.threads.values_mut() {
            learn(&mut self.knowledge, &std::mem::take(&mut thread.knowledge));
        }
        if std::mem::take(&mut self.has_fenced_device) {
            let (barrier, knowledge) = (self.barrier, self.knowledge.clone());
            self.published = Some(Fenced { barrier, knowledge, ..Fenced::default() });
        }
    }

    #[inline(always)]
    pub fn sync_warp(&mut self, warp: u16, members: Mask) {
        self.epoch += 1;
        if members == ALL {
            self.whole_warps[usize::from(warp) % LANES] = self.epoch;
        }
        if members != ALL || !self.threads.is_empty() {
            self.share_within(warp, members);
        }
    }

    fn share_within(&mut self, warp: u16, members: Mask) {
        if members != ALL {
            let pairs = self.lane_pairs.entry(warp).or_default();
            let mut known = [0; LANES];
            for lane in lanes(members) {
                known = std::array::from_fn(|other| known[other].max(pairs[lane][other]));
                known[lane] = self.epoch;
            }
            lanes(members).for_each(|lane| pairs[lane] = known);
        }
        let (mut all, threads) =
            (Knowledge::default(), || lanes(members).map(|lane| warp * 32 + lane as u16));
        threads()
            .filter_map(|thread| self.threads.get(&thread))
            .for_each(|it| learn(&mut all, &it.knowledge));
        if !all.is_empty() {
            threads()
                .for_each(|thread| self.threads.entry(thread).or_default().knowledge = all.clone());
        }
    }

    fn fenced(&self, thread: u16, lanes: Mask) -> Fenced {
        let (warp, mut knowledge) = (thread / 32, self.knowledge.clone());
        self.threads.get(&thread).inspect(|own| learn(&mut knowledge, &own.knowledge));
        let warp_sync = self.whole_warps[usize::from(warp)];
        Fenced { epoch: self.epoch, barrier: self.barrier, warp_sync, warp, lanes, knowledge }
    }

    pub fn fence(&mut self, warp: u16, mask: Mask, scope: Scope) {
        self.epoch += 1;
        self.has_fenced_device |= scope == Scope::Device;
        for thread in lanes(mask).map(|lane| warp * 32 + lane as u16) {
            if self.unfenced.remove(&thread).is_some() && scope == Scope::Block {
                self.unfenced.insert(thread, Scope::Device);
            }
            let own = &mut self.threads.entry(thread).or_default().knowledge;
            for seen in own.values_mut().chain(self.knowledge.values_mut()) {
                seen.lacks_fence =
                    seen.lacks_fence.and((scope == Scope::Block).then_some(Scope::Device));
            }
            let fenced = self.fenced(thread, mask);
            self.threads.entry(thread).or_default().fences[scope as usize] = Some((fenced, None));
        }
    }

    /// Follows an access in a kernel that has fences.
    #[inline(always)]
    pub fn follow(&mut self, access: &Access, releases: &Releases) {
        if !self.unfenced.is_empty() || access.about.is_compare_and_swap {
            self.follow_locks(access, releases);
        }
        if access.about.strength != Strength::Plain {
            self.signal(access, releases);
        }
    }

    fn follow_locks(&mut self, access: &Access, releases: &Releases) {
        let (about, at) = (access.about, &access.at);
        let only_tests = matches!(about.purpose, Purpose::Test | Purpose::TestBeforeWrite);
        for thread in lanes(at.mask).map(|lane| at.thread(lane)) {
            if about.is_compare_and_swap && only_tests && !about.acquires {
                self.unfenced.insert(thread, Scope::Block);
            } else if matches!(about.strength, Strength::Atomic(_)) {
                self.unfenced.remove(&thread);
            } else if let Some(&lacking) = self.unfenced.get(&thread) {
                let mut points = locked(&releases.unfenced);
                let known = points.entry(at.point).or_insert(lacking);
                *known = lacking.min(*known);
            }
        }
    }

    /// Follows an atomic or volatile access, which may pass on what a fence has made ready.
    fn signal(&mut self, access: &Access, releases: &Releases) {
        let (about, at) = (access.about, &access.at);
        let scope = if about.strength == Strength::Atomic(Scope::Block) {
            Scope::Block
        } else {
            Scope::Device
        };
        if about.releases {
            self.fence(at.warp, at.mask, scope);
        }
        let mut histories = locked(&releases.histories);
        for lane in lanes(at.mask) {
            let owner = if matches!(access.region, Region::Shared(_)) { self.block } else { 0 };
            let (flag, thread) = ((access.region, owner, at.offset(lane)), at.thread(lane));
            if let Some(history) = histories.get(&flag).filter(|_| about.effect != Effect::Write) {
                let lacks_fence =
                    (about.is_compare_and_swap && !about.acquires).then_some(Scope::Block);
                let seen = Seen {
                    releases: history.releases.len(),
                    block: self.block,
                    scope,
                    lacks_fence,
                };
                self.threads.entry(thread).or_default().knowledge.insert(flag, seen);
            }
            if about.effect != Effect::Read {
                for (fence_scope, mut fenced) in self.unreleased(thread, flag) {
                    let history = histories.entry(flag).or_default();
                    // The flag's own releases need no chain, unless this one widens its block's last.
                    let last = history.by_block.get(&self.block).and_then(|own| own.last());
                    if last.is_none_or(|&it| history.releases[it].scope >= scope.min(fence_scope)) {
                        fenced.knowledge.remove(&flag);
                    }
                    history
                        .informed
                        .extend((!fenced.knowledge.is_empty()).then_some(history.releases.len()));
                    history.by_block.entry(self.block).or_default().push(history.releases.len());
                    history.releases.push(Release {
                        block: self.block,
                        scope: scope.min(fence_scope),
                        fenced,
                    });
                }
            }
        }
    }

    fn unreleased(&mut self, thread: u16, flag: Flag) -> Vec<(Scope, Fenced)> {
        let mut found: Vec<_> =
            self.published.iter().map(|it| (Scope::Device, it.clone())).collect();
        let fences = self.threads.get_mut(&thread).into_iter().flat_map(|own| &mut own.fences);
        for (scope, fence) in [Scope::Block, Scope::Device].into_iter().zip(fences) {
            if let Some((fenced, released)) = fence
                && released.replace(flag) != Some(flag)
            {
                found.push((scope, fenced.clone()));
            }
        }
        found
    }

    /// Whether a barrier or a warp operation puts `earlier` before what `thread` does now.
    #[inline(always)]
    pub fn is_synchronized(&self, earlier: Stamp, thread: u16) -> bool {
        let (warp, lane) = (thread / 32, |thread: u16| usize::from(thread) % LANES);
        let in_warp = || {
            let pair = self
                .lane_pairs
                .get(&warp)
                .map_or(0, |pairs| pairs[lane(thread)][lane(earlier.thread)]);
            earlier.epoch < self.whole_warps[usize::from(warp) % LANES].max(pair)
        };
        earlier.block == self.block
            && (earlier.thread == thread
                || earlier.epoch < self.barrier
                || (earlier.thread / 32 == warp && in_warp()))
    }

    /// Whether a chain of flags leads from `earlier` to `thread`.
    pub fn relation(&self, earlier: Stamp, thread: u16, releases: &Releases) -> Relation {
        let own = self.threads.get(&thread).into_iter().flat_map(|own| &own.knowledge);
        let mut pending: Vec<_> = own
            .chain(&self.knowledge)
            .map(|(flag, seen)| (*flag, *seen, Relation::Ordered))
            .collect();
        if pending.is_empty() {
            return Relation::Unordered;
        }
        let (histories, mut best, mut followed) =
            (locked(&releases.histories), Relation::Unordered, FxHashSet::default());
        while let Some((flag, seen, so_far)) = pending.pop() {
            let history = &histories[&flag];
            let reach = |&index: &usize| {
                let release = history.releases.get(index).filter(|_| index < seen.releases)?;
                let needed = if release.block == seen.block { Scope::Block } else { Scope::Device };
                let is_fenced = seen.lacks_fence.is_none_or(|lacking| lacking > needed);
                let relation = if is_fenced { so_far } else { Relation::Unfenced };
                (release.scope.min(seen.scope) >= needed).then_some((
                    index,
                    &release.fenced,
                    relation,
                ))
            };
            let direct = history.by_block.get(&earlier.block).into_iter().flatten().rev();
            if let Some((.., relation)) =
                direct.filter_map(reach).find(|(_, fenced, _)| fenced.follows(earlier))
            {
                best = best.max(relation);
            }
            if best == Relation::Ordered {
                break;
            }
            for (index, fenced, relation) in history.informed.iter().filter_map(reach) {
                if followed.insert((flag, index)) {
                    pending.extend(
                        fenced.knowledge.iter().map(|(flag, seen)| (*flag, *seen, relation)),
                    );
                }
            }
        }
        let needed = if earlier.block == self.block { Scope::Block } else { Scope::Device };
        let lacking = locked(&releases.unfenced).get(&earlier.point).copied();
        if lacking.is_some_and(|it| it <= needed) { best.min(Relation::Unfenced) } else { best }
    }
}

impl Fenced {
    fn follows(&self, earlier: Stamp) -> bool {
        let own =
            if self.lanes >> (earlier.thread % 32) & 1 != 0 { self.epoch } else { self.warp_sync };
        earlier.epoch < self.barrier || (earlier.thread / 32 == self.warp && earlier.epoch < own)
    }
}
