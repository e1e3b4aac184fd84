//! Lays a run out in time. The host's lane is measured. The GPU's is built from each call's measured
//! duration and the order of the queue, since an event around every launch would halve the queue.
//! Several streams have no one order, so their lanes hold only what was measured.

use super::Lap;
use crate::run::{Activity, Direction, Lane, Op, Run, Span};

const MAX_SPANS: u64 = 120;
/// Handing over a launch takes a few microseconds, unless the queue is full.
pub const BLOCKED_LAUNCH_NS: u64 = 25_000;

pub struct Stay {
    pub call: u32,
    pub repeats: u64,
    pub start_ns: u64,
    pub end_ns: u64,
}

fn activity(op: &Op) -> Activity {
    match op {
        Op::Launch(_) => Activity::Kernel,
        Op::Copy(_) => Activity::Copy,
        Op::Wait => Activity::Waiting,
        _ => Activity::Other,
    }
}

fn measured(run: &Run, lap: &Lap) -> Option<Span> {
    let call = lap.call.get() as u32;
    Some(Span {
        lane: Lane::Stream(lap.stream.get() as u32),
        activity: activity(&run.calls.get(call as usize)?.op),
        call,
        start_ns: lap.start_ns.get(),
        end_ns: lap.end_ns.get(),
    })
}

pub fn timeline<'l>(run: &Run, stays: &[Stay], laps: impl Iterator<Item = &'l Lap>) -> Vec<Span> {
    let (mut host, mut gpu) = (Vec::new(), Vec::<Span>::new());
    // How many of the GPU's spans the host has waited for.
    let mut settled = 0;
    for &Stay { call: index, repeats, start_ns, end_ns } in stays {
        let Some(call) = run.calls.get(index as usize) else { continue };
        let work = activity(&call.op);
        let waits_for_all = match &call.op {
            Op::Copy(copy) => !copy.asynchronous && copy.direction != Direction::DeviceToDevice,
            _ => *call.name == *"cudaDeviceSynchronize",
        };
        let mut own_start = start_ns;
        if let Some(each) = call.timed_ns.checked_div(call.timed) {
            own_start = gpu.last().map_or(start_ns, |last| last.end_ns.max(start_ns));
            let end_ns = own_start.saturating_add(each.saturating_mul(repeats));
            gpu.push(Span {
                lane: Lane::Gpu,
                activity: work,
                call: index,
                start_ns: own_start,
                end_ns,
            });
        }
        if waits_for_all {
            fit(&mut gpu[settled..], end_ns);
            own_start = gpu.last().map_or(own_start, |last| own_start.min(last.start_ns));
            settled = gpu.len();
        }
        let is_blocked = run.queue.stall.is_some()
            && end_ns.saturating_sub(start_ns) > BLOCKED_LAUNCH_NS.saturating_mul(repeats);
        let waited_until = match work {
            Activity::Kernel if is_blocked => end_ns,
            Activity::Copy => own_start.min(end_ns),
            _ => start_ns,
        };
        let parts = [(Activity::Waiting, start_ns, waited_until), (work, waited_until, end_ns)];
        host.extend(parts.into_iter().filter(|(_, start, end)| start < end).map(
            |(activity, start_ns, end_ns)| Span {
                lane: Lane::Host,
                activity,
                call: index,
                start_ns,
                end_ns,
            },
        ));
    }
    fit(&mut gpu[settled..], run.total_ns.unwrap_or(0));
    let streams: Vec<_> = laps.filter_map(|lap| measured(run, lap)).collect();
    let has_several = streams.iter().any(|span| span.lane != streams[0].lane);
    [coarsen(host), if has_several { streams } else { coarsen(gpu) }].concat()
}

/// Durations are means of a sample, so their sum can pass the moment by which the work was done.
fn fit(spans: &mut [Span], done_ns: u64) {
    let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return };
    let (from_ns, to_ns) = (first.start_ns.min(done_ns), last.end_ns);
    if to_ns > done_ns {
        let share = (done_ns - from_ns) as f64 / (to_ns - from_ns) as f64;
        let fitted = |ns: u64| from_ns + (ns.saturating_sub(from_ns) as f64 * share) as u64;
        for span in spans {
            (span.start_ns, span.end_ns) = (fitted(span.start_ns), fitted(span.end_ns));
        }
    }
}

/// Merges the spans that start in one slice of time. The longest of them gives the activity.
fn coarsen(spans: Vec<Span>) -> Vec<Span> {
    let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return spans };
    if spans.len() as u64 <= MAX_SPANS {
        return spans;
    }
    let slice_ns = last.end_ns.saturating_sub(first.start_ns) / MAX_SPANS + 1;
    let length = |span: &Span| span.end_ns.saturating_sub(span.start_ns);
    let merge = |group: &[Span]| {
        let longest = group.iter().max_by_key(|span| length(span)).unwrap_or(&group[0]);
        let start_ns = group[0].start_ns;
        Span { start_ns, end_ns: start_ns + group.iter().map(length).sum::<u64>(), ..*longest }
    };
    spans.chunk_by(|a, b| a.start_ns / slice_ns == b.start_ns / slice_ns).map(merge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Call, Dim3, Launch};

    #[test]
    fn no_kernel_ends_after_the_wait_for_it() {
        let one = Dim3::new(1, 1, 1);
        let launch = Launch {
            grid: one,
            block: one,
            shared_bytes: 0,
            stream: 0,
            arguments: Vec::new(),
            kernel_max_threads: None,
        };
        let calls = vec![
            Call { op: Op::Launch(launch), timed: 1, timed_ns: 100, ..Call::default() },
            Call { op: Op::Wait, name: "cudaDeviceSynchronize".into(), ..Call::default() },
        ];
        let run = Run { calls, total_ns: Some(1000), ..Run::default() };
        let stays = [(0, 0, 5), (0, 5, 10), (1, 10, 150)].map(|(call, start_ns, end_ns)| Stay {
            call,
            repeats: 1,
            start_ns,
            end_ns,
        });
        let on_gpu =
            timeline(&run, &stays, [].iter()).into_iter().filter(|it| it.lane == Lane::Gpu);
        assert_eq!(on_gpu.map(|it| it.end_ns).collect::<Vec<_>>(), [75, 150]);
    }
}
