//! The counts of a whole program, by the names that lessons and comparisons use.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AccessKind::*;
use super::KernelProfile;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    Launches,
    Blocks,
    Threads,
    /// Of PTX, each counted once for a warp.
    Instructions,
    /// On floating-point numbers.
    Operations,
    SplitBranches,
    GlobalLoadRequests,
    GlobalLoadSectors,
    IdealGlobalLoadSectors,
    GlobalStoreRequests,
    GlobalStoreSectors,
    IdealGlobalStoreSectors,
    /// Of loads and stores together.
    SharedWavefronts,
    IdealSharedWavefronts,
    /// One for each thread's update.
    GlobalAtomics,
    SharedAtomics,
    AtomicCollisions,
    LocalRequests,
}

impl Measure {
    pub fn of(self, kernels: &[KernelProfile]) -> u64 {
        kernels.iter().map(|kernel| self.of_kernel(kernel)).fold(0, u64::saturating_add)
    }

    fn of_kernel(self, kernel: &KernelProfile) -> u64 {
        let (steps, of) = (kernel.steps(), |kind| kernel.traffic(kind));
        match self {
            Self::Launches => kernel.launches,
            Self::Blocks => kernel.blocks,
            Self::Threads => kernel.threads,
            Self::Instructions => steps.instructions,
            Self::Operations => steps.operations(),
            Self::SplitBranches => steps.split_branches,
            Self::GlobalLoadRequests => of(GlobalLoad).requests,
            Self::GlobalLoadSectors => of(GlobalLoad).cost,
            Self::IdealGlobalLoadSectors => of(GlobalLoad).least_cost,
            Self::GlobalStoreRequests => of(GlobalStore).requests,
            Self::GlobalStoreSectors => of(GlobalStore).cost,
            Self::IdealGlobalStoreSectors => of(GlobalStore).least_cost,
            Self::SharedWavefronts => of(SharedLoad).cost + of(SharedStore).cost,
            Self::IdealSharedWavefronts => of(SharedLoad).least_cost + of(SharedStore).least_cost,
            Self::GlobalAtomics => of(GlobalAtomic).lanes,
            Self::SharedAtomics => of(SharedAtomic).lanes,
            Self::AtomicCollisions => of(GlobalAtomic).collisions + of(SharedAtomic).collisions,
            Self::LocalRequests => steps.local_loads + steps.local_stores,
        }
    }
}
