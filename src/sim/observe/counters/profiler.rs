//! Decides how much of each launch is counted, and sums the launches of each kernel.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Sample;
use crate::run::{Counting, Dim3, KernelProfile, Launched};
use crate::trace::{Entry, Trace};

/// A glance takes in an eighth of a launch's blocks, within these bounds.
const GLANCED_BLOCKS: (u64, u64) = (4, 16);
const MAX_SHAPES: usize = 1024;

pub enum Treatment {
    Counted(Sample),
    /// It runs, and counts as the latest launch of its shape did.
    Uncounted,
    /// The same, but it does not run.
    Skipped,
}

/// The launches of one kernel with one grid and block.
struct Shape {
    latest: KernelProfile,
    launches: u64,
    /// Since the latest that was counted.
    uncounted: u64,
    skipped: u64,
}

pub struct Profiler {
    pub counting: Counting,
    trace: &'static Trace,
    /// In the order of their first launches.
    kernels: Vec<KernelProfile>,
    shapes: FxHashMap<(Arc<str>, Dim3, Dim3), Shape>,
    started: Instant,
    next_log: Duration,
}

fn shape_of(launched: &Launched) -> (Arc<str>, Dim3, Dim3) {
    (launched.kernel.clone(), launched.grid, launched.block)
}

fn add(kernels: &mut Vec<KernelProfile>, launch: &KernelProfile) {
    let Some(sum) = kernels.iter_mut().find(|it| it.name() == launch.name()) else {
        return kernels.push(launch.clone());
    };
    sum.add(launch, 1);
    sum.counted_blocks += launch.counted_blocks;
    sum.skipped_blocks += launch.skipped_blocks;
}

impl Shape {
    fn add_repeats(&self, kernels: &mut [KernelProfile]) {
        let repeats = self.uncounted + self.skipped;
        let sum = kernels.iter_mut().find(|it| repeats > 0 && it.name() == self.latest.name());
        if let Some(sum) = sum {
            sum.add(&self.latest, repeats);
            sum.skipped_blocks += self.skipped * self.latest.blocks;
        }
    }
}

impl Profiler {
    pub fn new(trace: &'static Trace, counting: Counting) -> Self {
        let (kernels, shapes) = Default::default();
        Self { counting, trace, kernels, shapes, started: Instant::now(), next_log: Duration::ZERO }
    }

    /// `is_late` tells that the run has had the time that counting may take.
    pub fn treat(&mut self, launched: &Launched, is_late: bool) -> Treatment {
        let blocks = launched.grid.count();
        if self.counting == Counting::Off {
            return Treatment::Uncounted;
        }
        if let Some(shape) = self.shapes.get_mut(&shape_of(launched)) {
            shape.launches += 1;
            let is_due = shape.launches.is_power_of_two();
            if self.counting == Counting::Glance && !is_due {
                shape.uncounted += 1;
                return Treatment::Uncounted;
            } else if self.counting == Counting::WholeOrSample
                && (is_late || shape.latest.skipped_blocks > 0)
            {
                shape.skipped += 1;
                return Treatment::Skipped;
            }
        }
        let glanced = (blocks / 8).clamp(GLANCED_BLOCKS.0, GLANCED_BLOCKS.1);
        let wanted = if self.counting == Counting::Glance { glanced } else { blocks };
        Treatment::Counted(Sample::of(blocks, wanted))
    }

    pub fn add(&mut self, latest: KernelProfile) {
        add(&mut self.kernels, &latest);
        let key = shape_of(&latest.launch);
        let earlier = self.shapes.remove(&key).inspect(|it| it.add_repeats(&mut self.kernels));
        if self.shapes.len() == MAX_SHAPES {
            self.shapes.drain().for_each(|(_, shape)| shape.add_repeats(&mut self.kernels));
        }
        let launches = earlier.map_or(1, |shape| shape.launches);
        self.shapes.insert(key, Shape { latest, launches, uncounted: 0, skipped: 0 });
    }

    /// Ever more seldom, so that a program that is killed leaves most of its counts.
    pub fn log_if_due(&mut self) {
        if !self.kernels.is_empty() && self.started.elapsed() >= self.next_log {
            self.log();
            self.next_log = self.started.elapsed() * 3 / 2;
        }
    }

    pub fn log(&self) {
        let mut kernels = self.kernels.clone();
        self.shapes.values().for_each(|shape| shape.add_repeats(&mut kernels));
        if !kernels.is_empty() {
            self.trace.log(&Entry::Profile(kernels));
        }
    }
}
