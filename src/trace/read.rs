//! From a trace to a [`Run`]. A wild pointer in the program may have damaged it, so no index is trusted.

use std::sync::atomic::Ordering::Relaxed;

use super::timeline::{Stay, timeline};
use super::{Entry, Launches, OutOfTime, Trace};
use crate::run::{BufferId, Pointer, Queue, Report, Run, Site, Source, Stall, Unwaited};

/// What the trace says of how the program ended.
pub struct Postmortem {
    /// Offsets in the host library, innermost first.
    pub frames: Vec<u64>,
    pub fault: Pointer,
    /// Why the device could not run the program.
    pub gave_up: Option<String>,
    pub out_of_time: Option<OutOfTime>,
}

impl Trace {
    /// Fills in all that the worker recorded. `run.source` must be set.
    pub fn read_into(&self, run: &mut Run) -> Postmortem {
        let board = self.board();
        let (gave_up, out_of_time) = self.read_log(run);
        for (buffer, extent) in run.buffers.iter_mut().zip(&board.extents) {
            (buffer.written_to, buffer.read_to) = (extent.written_to.get(), extent.read_to.get());
        }
        for (number, (call, tally)) in (1..).zip(run.calls.iter_mut().zip(&board.tallies)) {
            call.unfinished = board.inside.get() == number;
            call.count = tally.count.get() + u64::from(call.unfinished);
            (call.first, call.last) = (tally.first.get(), tally.last.get());
            (call.timed, call.timed_ns) = (tally.timed.get(), tally.timed_ns.get());
            call.first_timed_ns = tally.first_timed_ns.get();
            (call.host_ns, call.streams) = (tally.host_ns.get(), tally.streams.get());
            call.checked |= tally.checked.get() > 0;
        }
        run.queue = self.queue(run);
        if run.source == Source::Gpu {
            let stays = self.stays();
            let last_seen = stays.last().map_or(0, |stay| stay.end_ns);
            run.total_ns = Some(board.total_ns.get().max(last_seen));
            let laps = board.laps.iter().take(board.laps_made.get() as usize);
            run.timeline = timeline(run, &stays, laps);
        }
        drop_calls_never_made(run);
        let [buffer, offset] = board.fault_buffer.each_ref().map(|counter| counter.get());
        let fault = match (buffer.checked_sub(1), board.fault_address.get()) {
            (Some(id), _) => Pointer::Buffer { id: BufferId(id as u32), offset },
            (None, address) => Pointer::outside_buffers(address),
        };
        let frames = board.frames.iter().map(|frame| frame.get()).take_while(|&at| at != 0);
        Postmortem { frames: frames.collect(), fault, gave_up, out_of_time }
    }

    fn read_log(&self, run: &mut Run) -> (Option<String>, Option<OutOfTime>) {
        let (mut gave_up, mut out_of_time) = (None, None);
        for entry in self.entries() {
            match entry {
                Entry::Call(call) => run.calls.push(call),
                Entry::Buffer(buffer) => run.buffers.push(buffer),
                Entry::Setting(name, value) => drop(run.settings.insert(name, value)),
                Entry::Check(check) => run.checks.push(check),
                Entry::Observation(observation) => run.observations.push(observation),
                Entry::Effort(effort) => run.effort = effort,
                Entry::Remains(remains) => run.remains.push(remains),
                Entry::Profile(kernels) => run.profile = kernels,
                Entry::OutOfTime(launch) => out_of_time = Some(launch),
                Entry::GaveUp(reason) => gave_up = Some(reason),
                Entry::Report { name, unit, value } => {
                    match run.reports.iter_mut().find(|report| report.name == name) {
                        Some(report) => report.values.push(value),
                        None => run.reports.push(Report { name, unit, values: vec![value] }),
                    }
                }
                Entry::ThreadMap(map) => {
                    run.thread_maps
                        .retain(|old| (&old.launch, &old.buffer) != (&map.launch, &map.buffer));
                    run.thread_maps.push(map);
                }
            }
        }
        (gave_up, out_of_time)
    }

    fn queue(&self, run: &Run) -> Queue {
        let board = self.board();
        let read = |launches: &Launches| -> Option<(Site, u64)> {
            let call = run.calls.get(launches.call.get() as usize)?;
            (launches.count.get() > 0).then(|| (call.site.clone(), launches.count.get()))
        };
        let unwaited = |(site, launches)| Unwaited { site, launches };
        let blocked_ns = board.blocked_ns.get();
        Queue {
            stall: read(&board.stall).map(|(site, after_launches)| Stall {
                site,
                after_launches,
                blocked_ns,
            }),
            at_exit: read(&board.unwaited).map(unwaited),
            at_last_clock: read(&board.unwaited_at_clock).map(unwaited),
            last_clock_ns: Some(board.last_clock_ns.get()).filter(|&ns| ns > 0),
        }
    }

    fn stays(&self) -> Vec<Stay> {
        let board = self.board();
        let visits = board.visits.iter().take(board.visits_made.get() as usize);
        let stay = |visit: &super::Visit| Stay {
            call: visit.call.load(Relaxed),
            repeats: visit.repeats.load(Relaxed).into(),
            start_ns: visit.start_ns.get(),
            end_ns: visit.end_ns.get(),
        };
        visits.map(stay).collect()
    }
}

/// A call is logged as a success before it is made, so one that only ever failed leaves an unused entry.
fn drop_calls_never_made(run: &mut Run) {
    let mut kept = 0;
    let mut place = |call: &crate::run::Call| {
        kept += u32::from(call.count > 0);
        kept.saturating_sub(1)
    };
    let places: Vec<_> = run.calls.iter().map(&mut place).collect();
    run.timeline.iter_mut().for_each(|span| span.call = places[span.call as usize]);
    run.calls.retain(|call| call.count > 0);
}
