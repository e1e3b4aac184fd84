//! What a kernel wastes, and how to stop it.

use super::{Words, counted};
use crate::diagnose::{Remedy, Waste};
use crate::run::units::{bytes, count, rounded};
use crate::run::{AccessKind, Accesses, BANKS, SECTOR_BYTES, Split, Steps, WORD_BYTES};

fn for_each_request(total: u64, accesses: &Accesses) -> String {
    rounded(total as f64 / accesses.traffic.requests.max(1) as f64)
}

fn does(accesses: &Accesses) -> &'static str {
    match accesses.kind {
        AccessKind::GlobalStore | AccessKind::SharedStore => "writes",
        _ => "reads",
    }
}

impl Words<'_> {
    pub(super) fn waste(&self, kernel: &str, is_estimate: bool, waste: &Waste) -> String {
        let total = |number: u64| match is_estimate {
            true => format!("about {}", rounded(number as f64)),
            false => count(number),
        };
        let at = &self.at;
        match waste {
            &Waste::FewThreads { threads, elements } => format!(
                "{at} gives `{kernel}` {} for {} elements, and a GPU can run tens of thousands at once. Launch a thread for each element, or hundreds of blocks that share them in a grid-stride loop.",
                counted(threads, "thread", "threads"),
                total(elements)
            ),
            Waste::Strided { accesses, stride, remedy } => format!(
                "{at} {} `{}` with neighbouring threads {} apart. Memory moves in sectors of {SECTOR_BYTES} bytes, so each of {} requests by a warp takes {} sectors where {} would do. {}",
                does(accesses),
                accesses.array,
                bytes(*stride),
                total(accesses.traffic.requests),
                for_each_request(accesses.traffic.cost, accesses),
                for_each_request(accesses.traffic.least_cost, accesses),
                cure_of_stride(remedy)
            ),
            Waste::BankConflicts { accesses } => format!(
                "{at} {} `{}` with several threads of a warp in one bank of shared memory, and a bank serves one word at a time. So each of {} requests takes {} turns where {} would do. {}",
                does(accesses),
                accesses.array,
                total(accesses.traffic.requests),
                for_each_request(accesses.traffic.cost, accesses),
                for_each_request(accesses.traffic.least_cost, accesses),
                cure_of_conflicts(accesses)
            ),
            Waste::Divergence { split, at_branch, mean_lanes } => {
                self.divergence(kernel, *split, *at_branch, *mean_lanes)
            }
            Waste::Contention { accesses, sectors } => {
                let (updates, array) = (total(accesses.traffic.lanes), &accesses.array);
                let is_one_total = accesses.worst.request.sorted().addresses() == 1;
                let place = match accesses.kind {
                    _ if is_one_total && accesses.traffic.collisions > 0 => {
                        format!("of `{array}`, a whole warp's to one address")
                    }
                    AccessKind::SharedAtomic => {
                        format!("of `{array}`, several of a warp's to one address")
                    }
                    _ => {
                        format!("within {} of `{array}`", bytes(sectors * u64::from(SECTOR_BYTES)))
                    }
                };
                let cure = match is_one_total || accesses.kind == AccessKind::SharedAtomic {
                    true => {
                        "Combine the values within each block first, and let one thread make the update."
                    }
                    false => {
                        "Give each block its own copy in shared memory, and add that to the global one at the end."
                    }
                };
                format!(
                    "{at} makes {updates} atomic updates {place}, and updates of one place wait for each other. {cure}"
                )
            }
            Waste::Spills(resources) => format!(
                "`{kernel}` has more values than fit its {} registers, so each thread spills {} to slow local memory. Loosen `__launch_bounds__` or `-maxrregcount` if there is one, or keep fewer values at once.",
                resources.registers,
                bytes(resources.spilled_bytes)
            ),
            &Waste::LocalArrays { requests, is_declared: false, .. } => format!(
                "{at} keeps values in slow local memory, to which `{kernel}` makes {} requests. `sinf` and its kin do that for very large angles: bring the angle into range first. A struct does if it has an array with a computed index.",
                total(requests)
            ),
            &Waste::LocalArrays { requests, bytes: size, .. } => format!(
                "{at} uses an array that cannot stay in registers, so `{kernel}` makes {} requests to slow local memory, where each thread has {}. Index it only with constants or in unrolled loops, or keep it in shared memory.",
                total(requests),
                bytes(size)
            ),
        }
    }

    fn divergence(&self, kernel: &str, split: Split, at_branch: Steps, mean_lanes: f64) -> String {
        let (jumping, all) = (split.jumped.count_ones(), split.arrived.count_ones());
        let is_alone = jumping.min(all - jumping) == 1 && mean_lanes < 8.0;
        let (what, cure) = match (split.is_loop, is_alone) {
            (true, _) => (
                "ends a loop at different times for the threads of a warp, and those that are done wait for the rest",
                "Give neighbouring threads about equal work, for instance by sorting it first.",
            ),
            (_, true) => (
                "leaves one thread of a warp to work alone while the others wait",
                "Share that work among the threads.",
            ),
            _ => (
                "sends the threads of a warp different ways, and the warp runs one way after the other",
                "Arrange the work so that all 32 threads of a warp go the same way.",
            ),
        };
        let share = 100.0 * at_branch.split_branches as f64 / at_branch.branches.max(1) as f64;
        format!(
            "{} {what}. It splits the warp at {}% of its tests, and only {} of 32 lanes are active on average in `{kernel}`. {cure}",
            self.at,
            rounded(share),
            rounded(mean_lanes)
        )
    }
}

fn cure_of_stride(remedy: &Remedy) -> String {
    match remedy {
        Remedy::SplitStruct => "Split the struct: keep each field in an array of its own.".to_owned(),
        Remedy::SwapAxes(Some([x, y])) => format!(
            "Take `{y}` from `threadIdx.x` and `{x}` from `threadIdx.y`, and swap the grid's sides to match."
        ),
        Remedy::SwapAxes(None) => "Let `threadIdx.x` choose the column and `threadIdx.y` the row.".to_owned(),
        Remedy::Tile => "Swapping the indices would only spoil another access. Pass the data through a tile in shared memory, so that `threadIdx.x` runs along a row both ways.".to_owned(),
        Remedy::Interleave => "Let `threadIdx.x` choose among neighbouring elements, and let the loop take the long steps.".to_owned(),
        Remedy::Pack => "Keep the values that this line uses side by side, in an array of their own.".to_owned(),
    }
}

fn cure_of_conflicts(accesses: &Accesses) -> &'static str {
    let stride = accesses.worst.request.stride().unwrap_or(0).unsigned_abs();
    match stride >= u64::from(BANKS * WORD_BYTES / 2) {
        true => {
            "Make each row one element longer, as in `[32][33]`, so that a column crosses all the banks."
        }
        false => "Let neighbouring threads take neighbouring elements.",
    }
}
