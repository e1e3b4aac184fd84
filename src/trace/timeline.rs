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
    let total_ns = run.total_ns.unwrap_or(0);
    for &Stay { call: index, repeats, start_ns, end_ns } in stays {
        let Some(call) = run.calls.get(index as usize) else { continue };
        let work = activity(&call.op);
        let mut own_start = start_ns;
        if let Some(each) = call.timed_ns.checked_div(call.timed) {
            own_start = gpu.last().map_or(start_ns, |last| last.end_ns.max(start_ns)).min(total_ns);
            // The duration is a mean, and a copy that the host waits for is over when the call is.
            let is_waited_for = matches!(&call.op, Op::Copy(copy) if !copy.asynchronous && copy.direction != Direction::DeviceToDevice);
            let latest = if is_waited_for { end_ns.max(own_start) } else { total_ns };
            let end_ns = own_start.saturating_add(each.saturating_mul(repeats)).min(latest);
            gpu.push(Span {
                lane: Lane::Gpu,
                activity: work,
                call: index,
                start_ns: own_start,
                end_ns,
            });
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
    let streams: Vec<_> = laps.filter_map(|lap| measured(run, lap)).collect();
    let has_several = streams.iter().any(|span| span.lane != streams[0].lane);
    [coarsen(host), if has_several { streams } else { coarsen(gpu) }].concat()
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
