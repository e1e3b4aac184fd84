//! Launches, from the checks that a driver makes to the findings, and questions about kernels.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::binaries::Kernel;
use super::card::{self, COMPUTE, MAX_SHARED_BYTES};
use super::grid::{self, Ending, Limit};
use super::memory::Internal;
use super::work::Work;
use super::{INVALID, Machine};
use crate::api::{self, Answer, Call};
use crate::compile::Layout;
use crate::run::units::count;
use crate::run::{Dim3, ErrorCode, Limits, Site};
use crate::sim::exec::{self, BufferIndex, MULTIPROCESSORS, Stop};
use crate::sim::locked;
use crate::sim::observe::{Fact, Footprint, Occasion, Sighting, Watch, Wishes};
use crate::trace::{TOO_LARGE, give_up};

pub struct Launch {
    kernel: Arc<Kernel>,
    site: Site,
    pub grid: Dim3,
    pub block: Dim3,
    shared_bytes: u32,
    is_cooperative: bool,
    arguments: Vec<u8>,
    /// The buffers that its arguments lead to, each with the offset.
    pub pointers: Vec<(BufferIndex, u64)>,
    elements: Vec<(BufferIndex, Arc<Layout>)>,
}

impl Machine {
    pub(super) fn launch(&mut self, request: &api::Launch, call: &Call) -> Answer {
        const COOPERATIVE_LAUNCH_TOO_LARGE: ErrorCode = ErrorCode(720);
        let &api::Launch { grid, block, is_cooperative, .. } = request;
        // The driver takes only the low half.
        let shared_bytes = request.shared_bytes as u32;
        let (kernel, lane) = (
            self.binaries.kernel(request.kernel, &self.setup)?,
            self.streams.lane(request.stream)?,
        );
        let resident =
            || u64::from(MULTIPROCESSORS) * occupancy(&kernel, block.count(), shared_bytes.into());
        if Limits::default().breach(grid, block, 0).is_some()
            || block.count() > kernel.launch_bound.into()
            || u64::from(shared_bytes) > *locked(&kernel.max_dynamic_shared_bytes)
        {
            return Err(INVALID);
        } else if block.count() > kernel.max_threads() {
            return Err(ErrorCode::OUT_OF_RESOURCES);
        } else if is_cooperative && grid.count() > resident() {
            return Err(COOPERATIVE_LAUNCH_TOO_LARGE);
        }
        let (mut arguments, mut elements) = (Vec::new(), Vec::new());
        for (position, place) in kernel.code.parameters.iter().enumerate() {
            let value = request.argument(position, place.len());
            arguments.resize(place.start, 0);
            arguments.extend(value);
            let buffer = value
                .try_into()
                .ok()
                .and_then(|word| self.buffers.space.nearest(u64::from_le_bytes(word)));
            elements.extend(buffer.zip(call.elements.get(position).cloned().flatten()));
        }
        let (pointers, site) = (self.pointers_in(&arguments), call.site.clone());
        let launch = Launch {
            kernel,
            site,
            grid,
            block,
            shared_bytes,
            is_cooperative,
            arguments,
            pointers,
            elements,
        };
        self.enqueue(lane, Work::Launch(launch), false)
    }

    fn pointers_in(&self, bytes: &[u8]) -> Vec<(BufferIndex, u64)> {
        bytes
            .as_chunks()
            .0
            .iter()
            .filter_map(|word| self.buffers.holding(u64::from_le_bytes(*word)))
            .collect()
    }

    pub(super) fn run_launch(&mut self, launch: &Launch, wants_footprint: bool) -> Footprint {
        let (kernel, began) = (&launch.kernel, Instant::now());
        for (index, element) in &launch.elements {
            self.ledger.records[index.0 as usize].element = Some(element.clone());
        }
        if kernel.code.uses_heap {
            self.buffers.internal(&mut self.ledger, Internal::Heap);
        }
        let barrier = launch
            .is_cooperative
            .then(|| self.buffers.internal(&mut self.ledger, Internal::GridBarrier))
            .flatten();
        let running = exec::Launch {
            code: &kernel.code,
            space: &self.buffers.space,
            grid: launch.grid,
            block: launch.block,
            dynamic_shared_bytes: launch.shared_bytes,
            arguments: &launch.arguments,
            heap: &self.heap,
            heap_buffer: self.buffers.heap(),
            stack_bytes: self.limits[card::STACK_LIMIT],
            grid_barrier: barrier.map_or(0, |index| self.buffers.space.extent(index).start),
            clock: self.streams.modelled_ns,
        };
        let wishes = Wishes {
            footprint: wants_footprint,
            ..self.ledger.reporter.wishes(&launch.site, launch.grid, launch.block)
        };
        // A little before the worker's own limit, to say why in time. A loop that the source shows to
        // be stuck is left to run into that limit, and is then reported as the hang that it is.
        let share = if self.has_stuck_loop { 2000 } else { 950 };
        let deadline = self.started + Duration::from_millis(self.setup.seconds * share);
        let limit = Limit { deadline, percent: &self.setup.trace.board().launch_percent };
        let (mut plan, heap) =
            (locked(&kernel.plan), kernel.code.uses_heap.then(|| locked(&self.heap).clone()));
        let (mut outcome, watch) = loop {
            let watch = Watch::new(&running, &self.ledger.records, &plan, wishes);
            let outcome = grid::run(&watch, limit);
            let Some(objection) = watch.objection() else { break (outcome, watch) };
            watch.undo();
            plan.heed(objection);
            heap.iter().for_each(|before| *locked(&self.heap) = before.clone());
        };
        let waits_on_others = !self.streams.pending.is_empty()
            || watch.touched().any(|(_, it)| it.record.is_host_visible);
        let site_of = |point| running.point(point).site.clone().unwrap_or(launch.site.clone());
        let reason = match outcome.ending {
            Ending::Stopped(Stop::Fault(code)) => {
                self.fault = Some(code);
                None
            }
            Ending::Finished | Ending::Stopped(Stop::Ruled) => None,
            Ending::Stopped(Stop::Unsupported(what, point)) => {
                Some(lacking(&what, &site_of(point)))
            }
            Ending::Endless { cycle, .. } if cycle.reads_memory && waits_on_others => {
                Some(format!(
                    "the loop on {} waits for a change to memory that no thread of its launch makes. The simulator cannot run the host or another stream beside a kernel, and a GPU can",
                    site_of(cycle.point)
                ))
            }
            Ending::Endless { cycle, block } => {
                outcome.seen.sightings.push(Sighting {
                    point: cycle.point,
                    block,
                    thread: 0,
                    fact: Fact::Endless,
                });
                Some(format!("the kernel `{}` never ends", kernel.name))
            }
            // How much of a late launch fits says nothing of the program's size.
            Ending::OutOfTime { blocks } => {
                let is_early = began - self.started < (deadline - self.started) / 4;
                Some(too_large(launch, if is_early { blocks } else { 0 }, self.setup.seconds))
            }
        };
        let occasion =
            Occasion { kernel: &kernel.name, site: &launch.site, pointers: &launch.pointers };
        let footprint = self.ledger.reporter.conclude(&watch, &occasion, &outcome.seen);
        let written = watch.into_written();
        let identity =
            rustc_hash::FxBuildHasher.hash_one((&kernel.name, launch.grid, &launch.arguments));
        self.ledger.note_written(identity, written);
        print(&outcome.output);
        self.setup.trace.board().simulating_ns.add(began.elapsed().as_nanos() as u64);
        reason.inspect(|reason| give_up(self.setup.trace, reason.clone()));
        footprint
    }

    pub(super) fn answer_about_kernel(&mut self, call: &Call) -> Option<Answer> {
        const MAX_DYNAMIC_SHARED_BYTES: i32 = 8;
        let (arguments, [first, second, _, fourth, ..]) = (call.arguments, call.arguments.words);
        let mut kernel = |stub| self.binaries.kernel(stub, &self.setup);
        Some(match call.name {
            "cudaFuncGetAttributes" => kernel(second).and_then(|kernel| {
                // The fields that `cudaFuncAttributes` begins with in every toolkit.
                let local_bytes = kernel.code.functions[0].array_bytes.into();
                let dynamic_bytes = *locked(&kernel.max_dynamic_shared_bytes) as u32;
                let numbers = [
                    kernel.max_threads() as u32,
                    kernel.registers,
                    kernel.architecture,
                    COMPUTE,
                    0,
                    dynamic_bytes,
                    !0,
                ];
                api::write(first, [kernel.static_shared_bytes, 0, local_bytes])
                    .and_then(|()| api::write(first + 24, numbers))
            }),
            "cudaFuncSetAttribute" if arguments.int(1) == MAX_DYNAMIC_SHARED_BYTES => kernel(first)
                .and_then(|kernel| {
                    let fits = |bytes: &u64| bytes + kernel.static_shared_bytes <= MAX_SHARED_BYTES;
                    *locked(&kernel.max_dynamic_shared_bytes) =
                        u64::try_from(arguments.int(2)).ok().filter(fits).ok_or(INVALID)?;
                    Ok(())
                }),
            "cudaFuncSetAttribute" => kernel(first).map(drop),
            "cudaOccupancyMaxActiveBlocksPerMultiprocessor"
            | "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => {
                kernel(second).and_then(|kernel| {
                    api::write(first, occupancy(&kernel, arguments.int(2) as u64, fourth) as i32)
                })
            }
            _ => return None,
        })
    }
}

fn occupancy(kernel: &Kernel, threads: u64, dynamic_bytes: u64) -> u64 {
    match threads <= kernel.max_threads() && dynamic_bytes <= MAX_SHARED_BYTES {
        true => card::blocks_per_multiprocessor(
            threads,
            kernel.registers,
            kernel.static_shared_bytes + dynamic_bytes,
        ),
        false => 0,
    }
}

pub fn lacking(what: &str, site: &Site) -> String {
    format!("{site} uses {what}, which the simulator lacks. A GPU can run it")
}

/// `blocks` is about how many of the launch's would fit in the time.
fn too_large(launch: &Launch, blocks: u64, seconds: u64) -> String {
    let (threads, name, site) = (launch.block.count(), &launch.kernel.name, &launch.site);
    match blocks {
        1.. if blocks < launch.grid.count() / 2 => format!(
            "{TOO_LARGE}: `{name}` on {site} has {} threads, and about {} would fit in {seconds} s. Use a smaller size, or raise --time-limit",
            count(launch.grid.count().saturating_mul(threads)),
            count(blocks * threads)
        ),
        _ => format!(
            "{TOO_LARGE}: after {seconds} s it was still in `{name}`, launched on {site}. Use a smaller size, or raise --time-limit"
        ),
    }
}

/// Through the program's own `stdout`, so that it stays in order with what the host prints.
fn print(text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the bytes outlive the call.
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) };
}
