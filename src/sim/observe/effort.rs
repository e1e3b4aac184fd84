//! How a launch's accesses to global memory are shared among its threads and blocks.

use std::sync::Mutex;

use crate::run::Effort;
use crate::sim::exec::{Access, Region, lanes};
use crate::sim::locked;

/// One count for each thread of a block.
pub struct Workloads(Vec<u64>);

impl Workloads {
    pub fn new(threads: u64) -> Self {
        Self(vec![0; threads as usize])
    }

    pub fn follow(&mut self, access: &Access) {
        if let Region::Buffer(_) = access.region {
            lanes(access.at.mask).for_each(|lane| self.0[usize::from(access.at.thread(lane))] += 1);
        }
    }

    pub fn finish_block(&mut self, launch: &Mutex<Effort>) {
        let (all, most) = (self.0.iter().sum(), self.0.iter().copied().max().unwrap_or(0));
        let mut launch = locked(launch);
        launch.all += all;
        launch.busiest_block = launch.busiest_block.max(all);
        launch.busiest_thread = launch.busiest_thread.max(most);
        self.0.fill(0);
    }
}
