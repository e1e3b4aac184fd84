//! The counts of some blocks of one launch, by the executor's own numbers for steps and regions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::sectors::Sectors;
use crate::run::{AccessKind, Example, Request, SECTOR_BYTES, Split, Traffic, WarpId};
use crate::sim::exec::{
    Access, BufferIndex, Effect, LANES, Launch, Mask, PointId, Region, Shape, first_lane, last_lane,
};

#[derive(Default)]
pub struct Tally {
    pub blocks: u64,
    /// By function, and then by step.
    pub steps: Vec<Vec<StepTally>>,
    pub accesses: FxHashMap<(PointId, Region), AccessTally>,
    /// The sectors that were read, written and updated, in the order of [`Effect`].
    pub touched: FxHashMap<BufferIndex, [Sectors; 3]>,
    block: u64,
    warps: Vec<WarpState>,
}

#[derive(Clone, Copy, Default)]
pub struct StepTally {
    /// How many more warps, and lanes, took this step than the one before it. So a stretch of
    /// straight code is noted at its two ends alone.
    pub more_warps: i64,
    pub more_lanes: i64,
    pub splits: u64,
    pub idled_lanes: u64,
    pub first_split: Option<Split>,
}

pub struct AccessTally {
    pub kind: AccessKind,
    pub is_real: bool,
    pub traffic: Traffic,
    pub worst: Example,
}

#[derive(Clone, Copy)]
struct WarpState {
    lanes: u32,
    /// The function and step of the branch that last split the whole warp.
    split_at: Option<(usize, u32)>,
}

impl Tally {
    pub fn start_block(&mut self, launch: &Launch, number: u64) {
        if self.steps.is_empty() {
            let functions = launch.code.functions.iter();
            self.steps =
                functions.map(|it| vec![StepTally::default(); it.steps.len() + 1]).collect();
        }
        let threads = launch.block.count() as u32;
        let warp =
            |first: u32| WarpState { lanes: (threads - first).min(LANES as u32), split_at: None };
        self.warps.clear();
        self.warps.extend((0..threads).step_by(LANES).map(warp));
        (self.block, self.blocks) = (number, self.blocks + 1);
    }

    pub fn ran(&mut self, warp: u16, lanes: Mask, function: usize, steps: Range<u32>) {
        let active = lanes.count_ones();
        for (step, sign) in [(steps.start, 1), (steps.end, -1)] {
            let tally = &mut self.steps[function][step as usize];
            tally.more_warps += sign;
            tally.more_lanes += sign * i64::from(active);
        }
        let state = self.warps[usize::from(warp)];
        if let Some((function, step)) = state.split_at {
            self.steps[function][step as usize].idled_lanes +=
                steps.len() as u64 * u64::from(state.lanes - active);
        }
    }

    pub fn split(&mut self, warp: u16, [arrived, jumped]: [Mask; 2], function: usize, step: u32) {
        let (tally, state) =
            (&mut self.steps[function][step as usize], &mut self.warps[usize::from(warp)]);
        let warp = WarpId { block: self.block, warp };
        tally.splits += 1;
        tally.first_split.get_or_insert(Split { warp, arrived, jumped, is_loop: false });
        if arrived.count_ones() == state.lanes {
            state.split_at = Some((function, step));
        }
    }

    pub fn follow(&mut self, access: &Access) {
        let at = &access.at;
        let bytes = match access.about.joined {
            Some(joined) if joined.is_first => joined.bytes,
            Some(_) => return,
            None => at.bytes,
        };
        let request = Request { mask: at.mask, offsets: *at.offsets, bytes };
        let kind = kind_of(access);
        let mut traffic = match access.region {
            Region::Shared(_) => in_shared(access, &request),
            Region::Buffer(buffer) => self.in_buffer(access, buffer, kind, &request),
        };
        (traffic.requests, traffic.lanes) = (1, at.mask.count_ones().into());
        let warp = WarpId { block: self.block, warp: at.warp };
        let worst = Example { warp, request, cost: traffic.cost, least_cost: traffic.least_cost };
        let is_real = access.transfer.element.is_real();
        self.add((at.point, access.region), AccessTally { kind, is_real, traffic, worst });
    }

    #[inline(always)]
    fn add(&mut self, key: (PointId, Region), more: AccessTally) {
        let Some(known) = self.accesses.get_mut(&key) else {
            self.accesses.insert(key, more);
            return;
        };
        known.traffic += more.traffic;
        if more.worst.rank() > known.worst.rank() {
            known.worst = more.worst;
        }
    }

    #[inline(always)]
    fn in_buffer(
        &mut self,
        access: &Access,
        buffer: BufferIndex,
        kind: AccessKind,
        request: &Request,
    ) -> Traffic {
        let at = &access.at;
        if kind == AccessKind::ConstantLoad {
            let cost = if at.shape == Shape::Uniform { 1 } else { request.sorted().addresses() };
            return Traffic { cost, least_cost: 1, ..Traffic::default() };
        }
        let touched = &mut self.touched.entry(buffer).or_default()[access.about.effect as usize];
        let lanes = u64::from(at.mask.count_ones());
        if at.shape == Shape::Uniform {
            touched.insert(at.offset(first_lane(at.mask)));
            let collisions = if kind == AccessKind::GlobalAtomic { lanes - 1 } else { 0 };
            let cost = if is_merged(access) { 1 } else { 1 + collisions };
            return Traffic {
                cost,
                least_cost: 1,
                cache_lines: 1,
                collisions,
                ..Traffic::default()
            };
        }
        let sorted = request.sorted();
        let (addresses, sectors) = (sorted.addresses(), sorted.sectors());
        if at.shape == Shape::Contiguous && at.mask == Mask::MAX {
            let span = at.offset(0)..at.offset(last_lane(at.mask));
            touched.insert(span.end);
            span.step_by(SECTOR_BYTES as usize).for_each(|offset| touched.insert(offset));
        } else {
            sorted.offsets().iter().for_each(|&offset| touched.insert(at.base + u64::from(offset)));
        }
        let (cost, collisions) = match kind {
            AccessKind::GlobalAtomic => (sorted.atomic_turns(), lanes - addresses),
            _ => (sectors, 0),
        };
        let (least_cost, cache_lines) = (request.fewest_sectors(addresses), sorted.cache_lines());
        Traffic { cost, least_cost, cache_lines, collisions, ..Traffic::default() }
    }

    pub fn merge(&mut self, other: Self) {
        if self.blocks == 0 {
            return *self = other;
        }
        self.blocks += other.blocks;
        for (own, more) in self.steps.iter_mut().flatten().zip(other.steps.into_iter().flatten()) {
            own.more_warps += more.more_warps;
            own.more_lanes += more.more_lanes;
            own.splits += more.splits;
            own.idled_lanes += more.idled_lanes;
            let splits = own.first_split.into_iter().chain(more.first_split);
            own.first_split = splits.min_by_key(|split| split.warp.block);
        }
        other.accesses.into_iter().for_each(|(key, more)| self.add(key, more));
        for (buffer, sets) in other.touched {
            self.touched
                .entry(buffer)
                .or_default()
                .iter_mut()
                .zip(sets)
                .for_each(|(own, more)| own.merge(more));
        }
    }
}

fn kind_of(access: &Access) -> AccessKind {
    match (access.region, access.about.effect) {
        _ if access.about.is_constant => AccessKind::ConstantLoad,
        (Region::Buffer(_), Effect::Read) => AccessKind::GlobalLoad,
        (Region::Buffer(_), Effect::Write) => AccessKind::GlobalStore,
        (Region::Buffer(_), Effect::Update) => AccessKind::GlobalAtomic,
        (Region::Shared(_), Effect::Read) => AccessKind::SharedLoad,
        (Region::Shared(_), Effect::Write) => AccessKind::SharedStore,
        (Region::Shared(_), Effect::Update) => AccessKind::SharedAtomic,
    }
}

/// ptxas makes one update of a warp's, where they go to one whole number.
fn is_merged(access: &Access) -> bool {
    let about = access.about;
    access.at.shape == Shape::Uniform
        && !(access.transfer.element.is_real() || about.is_compare_and_swap || about.is_exchange)
}

#[inline(always)]
fn in_shared(access: &Access, request: &Request) -> Traffic {
    let (at, is_atomic) = (&access.at, access.about.effect == Effect::Update);
    let mut traffic = Traffic::default();
    if is_atomic {
        traffic.collisions = u64::from(at.mask.count_ones()) - request.sorted().addresses();
    }
    let shares_words = !is_atomic || is_merged(access);
    if at.shape != Shape::Scattered && request.bytes <= 4 && shares_words {
        return Traffic { cost: 1, least_cost: 1, ..traffic };
    }
    for phase in request.phases() {
        traffic.cost += phase.wavefronts(shares_words);
        traffic.least_cost += 1;
    }
    traffic
}
