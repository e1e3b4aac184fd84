//! What the simulator counted of a kernel's warps, line by line, over all its launches.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Launched, Request, Site};

/// How much of a run the simulator counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Counting {
    #[default]
    Off,
    /// A few blocks of a few launches, which is enough for advice and costs little.
    Glance,
    Whole,
    /// As `Whole`, but of work that would take too long only a sample is run. The program's
    /// results are then wrong, so this is only for a rehearsal.
    WholeOrSample,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelProfile {
    /// The one with the most threads.
    pub launch: Arc<Launched>,
    /// A library such as Thrust defines it, so the program cannot tune it.
    #[serde(default)]
    pub is_library: bool,
    pub launches: u64,
    pub blocks: u64,
    /// The counts are scaled up from these.
    pub counted_blocks: u64,
    /// The rest never ran.
    pub skipped_blocks: u64,
    pub threads: u64,
    pub warps: u64,
    pub resources: Resources,
    /// Each launch's different sectors: the least that must come from the card's memory, or go to it.
    pub sectors_read: u64,
    pub sectors_written: u64,
    /// The most different sectors that one launch updated atomically.
    pub atomic_sectors: u64,
    /// In the order of their sites.
    pub lines: Vec<LineProfile>,
}

/// What ptxas gave the kernel, and how much of a simulated multiprocessor it can then fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub registers: u32,
    pub shared_bytes: u64,
    /// For each thread: its arrays in memory, and the values for which no register was left.
    pub local_bytes: u64,
    pub spilled_bytes: u64,
    pub occupancy: Occupancy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    pub blocks: u64,
    pub warps: u64,
    pub most_warps: u64,
    pub limited_by: Scarce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scarce {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineProfile {
    pub site: Site,
    pub steps: Steps,
    /// The first time that the line's costliest branch split a warp.
    pub split: Option<Split>,
    pub accesses: Vec<Accesses>,
}

/// Instructions of PTX, each counted once for a warp, apart from the operations on real numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steps {
    pub instructions: u64,
    /// Summed over the instructions.
    pub active_lanes: u64,
    pub branches: u64,
    pub split_branches: u64,
    /// The turns that lanes then sat out, wherever that was.
    pub idled_lanes: u64,
    pub local_loads: u64,
    pub local_stores: u64,
    /// For each thread. A multiply-add is two, and half precision counts as single.
    pub single_operations: u64,
    pub double_operations: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarpId {
    pub block: u64,
    pub warp: u16,
}

/// Each mask has a bit for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    pub warp: WarpId,
    pub arrived: u32,
    pub jumped: u32,
    /// The branch decides whether a loop goes round again.
    pub is_loop: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AccessKind {
    GlobalLoad,
    GlobalStore,
    GlobalAtomic,
    SharedLoad,
    SharedStore,
    SharedAtomic,
    ConstantLoad,
}

/// A line's accesses of one kind to one array. Wasteful loads and stores are kept apart from the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accesses {
    pub kind: AccessKind,
    pub array: String,
    /// The size of the array's elements, if they are structs.
    pub struct_bytes: Option<u64>,
    pub is_real: bool,
    pub traffic: Traffic,
    pub worst: Example,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traffic {
    pub requests: u64,
    pub lanes: u64,
    /// The sectors of global loads and stores, the wavefronts of shared memory, or else turns.
    pub cost: u64,
    pub least_cost: u64,
    pub cache_lines: u64,
    /// Lanes whose atomic update goes where an earlier lane's of the same request goes.
    pub collisions: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub warp: WarpId,
    pub request: Request,
    pub cost: u64,
    pub least_cost: u64,
}

impl Example {
    /// The greater tells more. No two blocks tie, so the choice does not depend on their order.
    pub fn rank(&self) -> impl Ord + use<> {
        let waste = self.cost - self.least_cost;
        (waste, self.request.mask.count_ones(), std::cmp::Reverse(self.warp.block))
    }
}

/// For a struct of counts: adding another, and scaling all of them.
macro_rules! counts {
    ($name:ident: $($field:ident),*) => {
        impl AddAssign for $name {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                $(self.$field = self.$field.saturating_add(other.$field);)*
            }
        }

        impl std::iter::Sum for $name {
            fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
                let mut sum = Self::default();
                all.for_each(|one| sum += one);
                sum
            }
        }

        impl $name {
            pub fn scaled(self, factor: f64) -> Self {
                Self { $($field: scaled(self.$field, factor)),* }
            }
        }
    };
}

counts!(Traffic: requests, lanes, cost, least_cost, cache_lines, collisions);
counts!(Steps: instructions, active_lanes, branches, split_branches, idled_lanes, local_loads,
    local_stores, single_operations, double_operations);

pub fn scaled(count: u64, factor: f64) -> u64 {
    (count as f64 * factor).round() as u64
}

impl Traffic {
    pub fn waste(&self) -> u64 {
        self.cost.saturating_sub(self.least_cost)
    }

    /// How many times the least it costs.
    pub fn excess(&self) -> f64 {
        self.cost as f64 / self.least_cost.max(1) as f64
    }

    /// An array that starts off a sector's edge costs a quarter more, and is not.
    pub fn is_wasteful(&self) -> bool {
        self.excess() >= 1.5
    }
}

impl Steps {
    pub fn operations(&self) -> u64 {
        self.single_operations.saturating_add(self.double_operations)
    }

    pub fn mean_lanes(&self) -> f64 {
        self.active_lanes as f64 / self.instructions.max(1) as f64
    }
}

impl LineProfile {
    pub fn traffic(&self, kind: AccessKind) -> Traffic {
        self.accesses.iter().filter(|it| it.kind == kind).map(|it| it.traffic).sum()
    }

    pub fn add_steps(&mut self, steps: Steps, split: Option<Split>) {
        if self.split.is_none() || steps.idled_lanes > self.steps.idled_lanes {
            self.split = split.or(self.split);
        }
        self.steps += steps;
    }

    pub fn add_accesses(&mut self, more: Accesses) {
        let is_atomic = matches!(more.kind, AccessKind::GlobalAtomic | AccessKind::SharedAtomic);
        let is_same = |it: &&mut Accesses| {
            (it.kind, &it.array) == (more.kind, &more.array)
                && (is_atomic || it.traffic.is_wasteful() == more.traffic.is_wasteful())
        };
        let Some(known) = self.accesses.iter_mut().find(is_same) else {
            return self.accesses.push(more);
        };
        known.traffic += more.traffic;
        if more.worst.rank() > known.worst.rank() {
            known.worst = more.worst;
        }
    }
}

impl KernelProfile {
    pub fn name(&self) -> &str {
        &self.launch.kernel
    }

    pub fn is_sampled(&self) -> bool {
        self.counted_blocks < self.blocks
    }

    pub fn steps(&self) -> Steps {
        self.lines.iter().map(|line| line.steps).sum()
    }

    pub fn traffic(&self, kind: AccessKind) -> Traffic {
        self.lines.iter().map(|line| line.traffic(kind)).sum()
    }

    pub fn accesses(&self) -> impl Iterator<Item = (&Site, &Accesses)> {
        self.lines.iter().flat_map(|line| line.accesses.iter().map(|it| (&line.site, it)))
    }

    pub fn data_bytes(&self) -> u64 {
        (self.sectors_read + self.sectors_written).saturating_mul(super::SECTOR_BYTES.into())
    }

    pub fn line_at(&mut self, site: &Site) -> &mut LineProfile {
        match self.lines.binary_search_by(|line| line.site.cmp(site)) {
            Ok(place) => &mut self.lines[place],
            Err(place) => self
                .lines
                .insert_mut(place, LineProfile { site: site.clone(), ..LineProfile::default() }),
        }
    }

    /// Adds so many launches like `other`. Whether those were counted or run is the caller's to add.
    pub fn add(&mut self, other: &Self, times: u64) {
        let threads = |launch: &Launched| launch.grid.count().saturating_mul(launch.block.count());
        if threads(&other.launch) > threads(&self.launch) {
            (self.launch, self.resources) = (other.launch.clone(), other.resources);
        }
        let sums = [
            (&mut self.launches, other.launches),
            (&mut self.blocks, other.blocks),
            (&mut self.threads, other.threads),
            (&mut self.warps, other.warps),
            (&mut self.sectors_read, other.sectors_read),
            (&mut self.sectors_written, other.sectors_written),
        ];
        for (sum, more) in sums {
            *sum = sum.saturating_add(more.saturating_mul(times));
        }
        self.atomic_sectors = self.atomic_sectors.max(other.atomic_sectors);
        for line in &other.lines {
            let own = self.line_at(&line.site);
            own.add_steps(line.steps.scaled(times as f64), line.split);
            for accesses in &line.accesses {
                let traffic = accesses.traffic.scaled(times as f64);
                own.add_accesses(Accesses { traffic, ..accesses.clone() });
            }
        }
    }
}
