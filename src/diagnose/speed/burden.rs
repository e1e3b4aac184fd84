//! Weighs a kernel's counts against each other, to tell which waste is worth curing. The weights
//! are cycles of an H100, fitted to `tests/data/cuda-facts/pair-probe.tsv`. They are too rough to
//! be shown as a time, and never are.

use crate::run::AccessKind::*;
use crate::run::{Accesses, KernelProfile, WARP_LANES};

const MULTIPROCESSORS: f64 = 132.0;
const LAUNCH: f64 = 4000.0;

// What one of each takes of a multiprocessor.
const INSTRUCTION: f64 = 0.25;
const MEMORY_SECTOR: f64 = 2.0;
const STORED_LINE: f64 = 3.0;
const STORED_SECTOR: f64 = 0.5;
const LOCAL_STORE: f64 = 8.0;
/// Shared memory adds real numbers in a loop of compare-and-swaps.
const SHARED_REAL_TURN: f64 = 12.0;
/// For each instruction of a kernel whose values have all been spilled.
const SPILLING: f64 = 4.0;

// What one of each makes its own warp wait, with several loads under way at once.
const INSTRUCTION_WAIT: f64 = 2.0;
const CACHE_WAIT: f64 = 15.0;
const MEMORY_WAIT: f64 = 60.0;

// Atomic updates are made in the slices of one cache for the whole card.
const ATOMIC_TURN: f64 = 2.0;
const SECTORS_IN_A_SLICE: f64 = 16.0;
const SLICES: f64 = 60.0;

/// Less may be what the compiler keeps for a rare path.
const NOTABLE_SPILL_BYTES: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    FewThreads,
    Strides,
    BankConflicts,
    Divergence,
    Contention,
    Spills,
    LocalArrays,
}

impl Flaw {
    pub const ALL: [Self; 7] = [
        Self::FewThreads,
        Self::Strides,
        Self::BankConflicts,
        Self::Divergence,
        Self::Contention,
        Self::Spills,
        Self::LocalArrays,
    ];
}

/// The distance between neighbouring lanes, where it is regular and wastes sectors. A gather by
/// the data's own values has none, and no simple cure.
pub fn wasteful_stride(accesses: &Accesses) -> Option<u64> {
    let request = &accesses.worst.request;
    let is_wasteful =
        matches!(accesses.kind, GlobalLoad | GlobalStore) && accesses.traffic.is_wasteful();
    let stride = is_wasteful.then(|| request.stride())??.unsigned_abs();
    (stride > request.bytes.into()).then_some(stride)
}

/// Lanes that pick their banks by the data's own values cannot be helped either.
pub fn has_regular_conflicts(accesses: &Accesses) -> bool {
    matches!(accesses.kind, SharedLoad | SharedStore)
        && accesses.traffic.waste() > 0
        && accesses.worst.request.stride().is_some()
}

/// The different elements that a launch works on.
pub fn elements(kernel: &KernelProfile) -> u64 {
    let lanes = [GlobalLoad, GlobalStore].map(|kind| kernel.traffic(kind).lanes);
    let (read, written) = (8 * kernel.sectors_read, 8 * kernel.sectors_written);
    read.min(lanes[0]).max(written.min(lanes[1])) / kernel.launches.max(1)
}

/// The kernel's burden over all its launches, if it had only these of its flaws.
pub fn burden(kernel: &KernelProfile, flaws: &[Flaw]) -> f64 {
    let (has, steps) = (|flaw| flaws.contains(&flaw), kernel.steps());
    let mut load = Load::default();
    kernel.accesses().for_each(|(_, accesses)| load.add(accesses, flaws));
    let (launches, warp_lanes) =
        (kernel.launches as f64, kernel.threads as f64 / kernel.warps.max(1) as f64);
    let instructions = match has(Flaw::Divergence) || steps.split_branches == 0 {
        true => steps.instructions as f64,
        false => steps.active_lanes as f64 / warp_lanes,
    };
    if has(Flaw::LocalArrays) {
        load.cache += steps.local_loads as f64;
        load.stores += steps.local_stores as f64 * LOCAL_STORE;
    }
    let (spilled, kept) =
        (kernel.resources.spilled_bytes, 4 * u64::from(kernel.resources.registers));
    if has(Flaw::Spills) && spilled >= NOTABLE_SPILL_BYTES {
        load.stores += instructions * SPILLING * spilled as f64 / (spilled + kept) as f64;
    }
    let sectors = load.sectors.min((kernel.sectors_read + kernel.sectors_written) as f64);
    let slices = match has(Flaw::Contention) && !gathers_in_blocks(kernel) {
        true => (kernel.atomic_sectors as f64 / SECTORS_IN_A_SLICE).clamp(1.0, SLICES),
        false => SLICES,
    };
    let of_the_card =
        (sectors * MEMORY_SECTOR / MULTIPROCESSORS).max(load.atomic_turns * ATOMIC_TURN / slices);

    let first_loads = load.loads.min(kernel.sectors_read as f64 / 4.0);
    let waits =
        instructions * INSTRUCTION_WAIT + load.loads * CACHE_WAIT + first_loads * MEMORY_WAIT;
    let busy = (instructions * INSTRUCTION).max(load.cache).max(load.stores);
    let room = MULTIPROCESSORS * kernel.resources.occupancy.warps.max(1) as f64;
    let (packing, multiprocessors, warps) = match has(Flaw::FewThreads) || !has_few_threads(kernel)
    {
        true => (1.0, kernel.blocks as f64 / launches, kernel.warps as f64 / launches),
        false => {
            let warps = elements(kernel) as f64 / WARP_LANES as f64;
            (warp_lanes / WARP_LANES as f64, warps / 8.0, warps)
        }
    };
    let of_multiprocessors =
        (busy / multiprocessors.clamp(1.0, MULTIPROCESSORS)).max(waits / warps.clamp(1.0, room));
    // The two overlap, but not wholly.
    launches * LAUNCH + of_the_card.hypot(packing * of_multiprocessors)
}

/// Each block makes one global update, or fills a table of its own first, which is the usual cure.
pub fn gathers_in_blocks(kernel: &KernelProfile) -> bool {
    kernel.traffic(GlobalAtomic).lanes <= kernel.blocks || kernel.traffic(SharedAtomic).lanes > 0
}

/// Far fewer than a card holds, each with many elements of its own, and more in all than one block would take.
fn has_few_threads(kernel: &KernelProfile) -> bool {
    let threads = kernel.threads / kernel.launches.max(1);
    threads <= 8192 && elements(kernel) >= 4096.max(64 * threads)
}

/// What accesses ask of each part of the card.
#[derive(Default)]
struct Load {
    cache: f64,
    stores: f64,
    sectors: f64,
    loads: f64,
    atomic_turns: f64,
}

impl Load {
    fn add(&mut self, accesses: &Accesses, flaws: &[Flaw]) {
        let is_cured = |flaw| !flaws.contains(&flaw);
        let is_least = match accesses.kind {
            GlobalLoad | GlobalStore => {
                is_cured(Flaw::Strides) && wasteful_stride(accesses).is_some()
            }
            SharedLoad | SharedStore => {
                is_cured(Flaw::BankConflicts) && has_regular_conflicts(accesses)
            }
            // Lanes that meet in a table in shared memory are the cure for worse.
            SharedAtomic => is_cured(Flaw::Contention) && accesses.is_real,
            GlobalAtomic | ConstantLoad => false,
        };
        let traffic = accesses.traffic;
        let (cost, lines) = match is_least {
            true => (traffic.least_cost, traffic.requests.max(traffic.least_cost / 4)),
            false => (traffic.cost, traffic.cache_lines),
        };
        let (cost, lines) = (cost as f64, lines as f64);
        match accesses.kind {
            GlobalLoad => {
                self.cache += lines;
                self.sectors += cost;
                self.loads += traffic.requests as f64;
            }
            GlobalStore => {
                self.stores += lines * STORED_LINE + cost * STORED_SECTOR;
                self.sectors += cost;
            }
            GlobalAtomic => {
                self.atomic_turns += cost;
                self.sectors += 2.0 * cost;
            }
            SharedAtomic if accesses.is_real => self.cache += cost * SHARED_REAL_TURN,
            SharedLoad | SharedStore | SharedAtomic | ConstantLoad => self.cache += cost,
        }
    }
}
