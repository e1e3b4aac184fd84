//! The words for what the simulator sees. Each line reports each kind of fault once.

use rustc_hash::FxHashSet;

use super::access::{Access, Rival};
use super::block::index_in;
use super::machine::Machine;
use super::memory::{RegionId, Space};
use crate::run::units::count;
use crate::run::{Finding, FindingKind, Site, Touch};
use crate::source::token::tokenize;
use crate::trace::Entry;

const MAX_FINDINGS: usize = 50;

#[derive(Default)]
pub struct Reported {
    places: FxHashSet<(FindingKind, u64)>,
    sites: Vec<(FindingKind, Site)>,
    /// One race stands for all those on its buffer in its kernel.
    raced: FxHashSet<(RegionId, usize)>,
    judged_stores: FxHashSet<u64>,
}

impl Reported {
    pub fn has(&self, kind: FindingKind) -> bool {
        self.sites.iter().any(|seen| seen.0 == kind)
    }
}

fn verb(writes: bool) -> &'static str {
    if writes { "writes" } else { "reads" }
}

impl Machine {
    pub fn report(&mut self, kind: FindingKind, site: Site, message: impl FnOnce(&Self) -> String) {
        let seen = (kind, site);
        if self.reported.sites.len() < MAX_FINDINGS && !self.reported.sites.contains(&seen) {
            self.trace.log(&Entry::Finding(Finding::error(kind, seen.1.clone(), message(self))));
            self.reported.sites.push(seen);
        }
    }

    pub fn site(&self, place: u64) -> Site {
        self.library.site(place).unwrap_or_else(|| self.launch.site.clone())
    }

    pub fn report_at(
        &mut self,
        kind: FindingKind,
        place: u64,
        message: impl FnOnce(&Self) -> String,
    ) {
        if self.reported.places.insert((kind, place)) {
            self.report(kind, self.site(place), message);
        }
    }

    /// `what` goes on from "Thread 3 of block 0".
    pub fn report_thread(
        &mut self,
        kind: FindingKind,
        place: u64,
        what: impl FnOnce(&Self) -> String,
    ) {
        self.report_at(kind, place, |machine| {
            format!("T{} {}", &machine.who(machine.block.thread, machine.time)[1..], what(machine))
        });
    }

    fn who(&self, thread: usize, time: u32) -> String {
        let block = self.block_starts.partition_point(|&start| start <= time).saturating_sub(1);
        let spelled = |size: crate::run::Dim3, number: usize| match (
            size.y,
            size.z,
            index_in(size, number as u64),
        ) {
            (1, 1, at) => count(at.x),
            (_, 1, at) => format!("({},{})", at.x, at.y),
            (.., at) => format!("({},{},{})", at.x, at.y, at.z),
        };
        format!(
            "thread {} of block {}",
            spelled(self.launch.block, thread),
            spelled(self.launch.grid, block)
        )
    }

    pub fn region_name(&self, id: RegionId) -> String {
        if id == self.library.dynamic_shared {
            self.library.dynamic_name()
        } else {
            self.regions.all[id].name.clone()
        }
    }

    /// As in `d_pos[12]`.
    pub fn element(&self, id: RegionId, address: u64, bytes: u64) -> String {
        let region = &self.regions.all[id];
        let index = (address.wrapping_sub(region.start) as i64)
            .div_euclid(region.element_bytes(bytes) as i64);
        format!("`{}[{index}]`", self.region_name(id))
    }

    #[cold]
    pub fn report_stray_access(&mut self, id: RegionId, access: Access) {
        let is_freed = self.regions.all[id].is_freed;
        let kind = if is_freed { FindingKind::UseAfterFree } else { FindingKind::OutOfBounds };
        self.report_thread(kind, access.place, |machine| {
            let (region, element) =
                (&machine.regions.all[id], machine.element(id, access.address, access.bytes));
            let length = count(region.bytes / region.element_bytes(access.bytes));
            let why = match region.space {
                _ if is_freed => "that buffer has been freed".to_owned(),
                _ if id == machine.library.dynamic_shared => {
                    format!(
                        "the launch gives it {} bytes of shared memory, room for {length}",
                        count(region.bytes)
                    )
                }
                Space::Shared => format!("that shared array has {length} elements"),
                _ => format!("that buffer has {length} elements"),
            };
            format!(
                "{} {element}, but {why}. A GPU seldom notices, and uses whatever lies there.",
                verb(access.writes)
            )
        });
    }

    #[cold]
    pub fn report_wild_access(&mut self, access: Access) {
        let (kind, what) = match access.address {
            _ if self.regions.is_in_arena(access.address) => {
                (FindingKind::OutOfBounds, "far outside every buffer")
            }
            ..0x1000_0000 => (FindingKind::KernelFault, "through a null pointer"),
            _ => (FindingKind::KernelFault, "through a pointer that is not to device memory"),
        };
        self.report_thread(kind, access.place, |_| {
            format!("{} {what}. A GPU stops the kernel with error 700.", verb(access.writes))
        });
    }

    /// `kind` gives the array's type, as in `'float [9]'`.
    pub fn report_bad_index(&mut self, place: u64, index: i64, kind: impl FnOnce() -> String) {
        self.report_thread(FindingKind::OutOfBounds, place, |machine| {
            let kind = kind().replace('\'', "").replace(" [", "[");
            let array = machine.array_on(&machine.site(place)).map_or("an array".to_owned(), |name| format!("`{name}`"));
            format!("uses index {index} of {array}, which is a `{kind}`. A GPU seldom notices, and uses whatever lies there.")
        });
    }

    /// The one name that this line subscripts and that the program declares with a size.
    fn array_on(&self, site: &Site) -> Option<String> {
        let line = tokenize(self.program.line(site)?);
        let files: Vec<_> = self.program.files.iter().map(|file| tokenize(&file.text)).collect();
        let is_declared = |name: &&str| {
            let mut triples = files.iter().flat_map(|tokens| tokens.windows(3));
            triples.any(|at| {
                at[0].is_word()
                    && !matches!(at[0].text, "return" | "else")
                    && at[1].text == *name
                    && at[2].text == "["
            })
        };
        let mut names: Vec<_> = line
            .windows(2)
            .filter(|at| at[0].is_word() && at[1].text == "[")
            .map(|at| at[0].text)
            .filter(is_declared)
            .collect();
        names.dedup();
        (names.len() == 1).then(|| names[0].to_owned())
    }

    #[cold]
    pub fn report_unwritten(&mut self, id: RegionId, access: Access) {
        let region = &self.regions.all[id];
        if let (Some(end), Some(site)) = (region.short_fill(), &region.filled_by) {
            return self.report(FindingKind::PartialCopy, site.clone(), |machine| {
                format!(
                    "This call covers {} of the buffer's {} bytes. On {}, {} then reads {}, which nothing has written.",
                    count(end),
                    count(machine.regions.all[id].bytes),
                    machine.site(access.place),
                    machine.who(machine.block.thread, machine.time),
                    machine.element(id, access.address, access.bytes)
                )
            });
        }
        self.report_thread(FindingKind::UninitializedRead, access.place, |machine| {
            let (element, is_shared) = (machine.element(id, access.address, access.bytes), machine.regions.all[id].space == Space::Shared);
            let why = match is_shared {
                true => "no thread of this block has written yet. Write it first, and put `__syncthreads()` between",
                false => "nothing has written. Fresh device memory holds whatever was there before",
            };
            format!("reads {element}, which {why}.")
        });
    }

    /// Whether the statement stores a shared value, as in `*total = sums[0]`. Blocks that overwrite
    /// each other so agree only by luck. True at most once for each place.
    pub fn stores_a_blocks_result(&mut self, place: u64) -> bool {
        self.reported.judged_stores.insert(place) && {
            let line = tokenize(self.program.line(&self.site(place)).unwrap_or_default());
            let is_shared =
                |name| self.library.shared.clone().any(|id| self.region_name(id) == name);
            line.windows(6).any(|at| {
                let words = at.iter().map(|token| token.text).collect::<Vec<_>>();
                matches!(words[..], ["=", name, "[", "0", "]", ";"] if is_shared(name))
            })
        }
    }

    #[cold]
    pub fn report_race(&mut self, access: Access, rival: Rival) {
        let Some(id) = self.regions.holding(access.address) else { return };
        self.draw(id, &access, Touch::RACE);
        if !self.reported.raced.insert((id, self.launch.kernel)) {
            return;
        }
        let (time, they) = (rival.stamp.time(), verb(rival.wrote));
        // In shared memory the cure is a barrier, and the reader is where it is missed.
        let at_reader = !rival.wrote && self.regions.all[id].space == Space::Shared;
        let site = self.site(if at_reader { rival.stamp.place() } else { access.place });
        self.report(FindingKind::Race, site, |machine| {
            let element = machine.element(id, access.address, access.bytes);
            let we = match access.place {
                0 => "A copy".to_owned(),
                _ => format!("T{}", &machine.who(machine.block.thread, machine.time)[1..]),
            };
            let other = match machine.concurrent.iter().find(|work| work.times.contains(&time)) {
                Some(work) => format!("{} {they} it in another stream, and no event or wait orders the two", work.what),
                None => {
                    let gap = if time < machine.block.start { "nothing inside a kernel orders two blocks" } else { "no barrier stands between them" };
                    format!("{} {they} it on {}, and {gap}", machine.who(rival.stamp.thread() as usize, time), machine.site(rival.stamp.place()))
                }
            };
            format!("{we} {} {element} on {} while {other}. The result depends on which comes first, even if it looks right in this run.", verb(access.writes), machine.site(access.place))
        });
    }

    #[cold]
    pub fn report_not_finite(&mut self, access: Access, is_infinite: bool) {
        let Some(id) = self
            .regions
            .holding(access.address)
            .filter(|_| !self.reported.has(FindingKind::NotFinite))
        else {
            return;
        };
        self.report_thread(FindingKind::NotFinite, access.place, |machine| {
            let (value, cause) = match is_infinite {
                true => ("an infinity", "an overflow or a division by zero"),
                false => (
                    "NaN",
                    "0/0, the root or logarithm of a negative number, or arithmetic on an infinity",
                ),
            };
            format!(
                "stores {value} in {}, the first in this run. It comes from {cause}.",
                machine.element(id, access.address, access.bytes)
            )
        });
    }

    pub fn report_divergent_barrier(&mut self, place: u64, present: usize, absent: usize) {
        self.report_at(FindingKind::DivergentBarrier, place, |machine| {
            format!(
                "Only {present} of the block's {} threads reach this `__syncthreads()`; {} does not. Move it out of the branch or loop, to where every thread passes.",
                machine.launch.block.count(),
                machine.who(absent, machine.time)
            )
        });
    }
}
