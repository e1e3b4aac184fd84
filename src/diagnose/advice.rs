//! Programs that are right, and slower than they need be. A simulated run has no times, so there
//! the structure alone decides; on a GPU the time must be worth saving as well.

use super::evidence::{DESTINATION, Evidence};
use super::finding::{Lead, Weight};
use super::speed::{self, Saving};
use super::{Cause, Cost};
use crate::run::{Call, Ending, FindingKind, KernelProfile, Measure, Op, Pointer};
use crate::source::dropped::dropped_names;

const WORTH_SAVING_NS: u64 = 2_000_000;
/// Pinning costs about as much as three pageable copies.
const COPIES_TO_REPAY_PINNING: u64 = 4;
const LARGE_COPY_BYTES: u64 = 1 << 20;
const MANY_TRIPS: u64 = 8;
const LARGE_TRIP_BYTES: u64 = 4096;
const MANY_BLOCKS: u64 = 250;
/// A copy's burden, in the units of [`speed::burden_of`], at a pinned copy's pace.
const COPIED_BYTE: f64 = 0.04;
const HEAVY_COPY_BYTES: u64 = 16 << 20;
const NEEDLESS_FACTOR: u64 = 8;

/// The largest saving comes first.
pub fn advice(evidence: &Evidence) -> Vec<Lead> {
    let copies = no_overlap(evidence)
        .or_else(|| round_trips(evidence))
        .or_else(|| pageable_copies(evidence))
        .or_else(|| needless_copies(evidence));
    let weighed = |lead: Lead| {
        let burden = match lead.finding.cause {
            Cause::RoundTrips { bytes, times, .. } => (bytes * times) as f64 * COPIED_BYTE,
            Cause::PageableCopies { bytes, .. }
            | Cause::NeedlessCopies { bytes, .. }
            | Cause::NoOverlap { bytes, .. } => bytes as f64 * COPIED_BYTE,
            Cause::PartialWarps { idle_percent, .. } => {
                speed::burden_of(evidence.run.counts()) * idle_percent as f64 / 100.0
            }
            _ => 0.0,
        };
        Saving { lead, burden }
    };
    let of_calls = copies.into_iter().chain(partial_warps(evidence)).chain(old_spellings(evidence));
    let mut all: Vec<_> = of_calls.map(weighed).chain(speed::savings(evidence)).collect();
    all.sort_by(|a, b| b.burden.total_cmp(&a.burden));
    all.into_iter().map(|saving| saving.lead.weighing(Weight::Advice)).collect()
}

/// Much data travels, and the kernels use little of it. Only a program whose kernels were counted gets this.
fn needless_copies(evidence: &Evidence) -> Option<Lead> {
    let (run, kernels) = (evidence.run, evidence.run.counts());
    let bytes = run.crossing_copies().map(|(_, bytes)| bytes).sum();
    let used = kernels.iter().map(KernelProfile::data_bytes).sum();
    let cost = cost(evidence, run.crossing_copies().map(|(call, _)| call));
    let outweighs = matters(cost) && bytes as f64 * COPIED_BYTE > speed::burden_of(kernels);
    // A library's or a graph's work is not counted.
    let is_all_known = !kernels.is_empty()
        && run.second_opinion.iter().all(|opinion| opinion.settings.is_empty())
        && run.calls.iter().all(|call| call.op != Op::Opaque)
        && evidence.accepted_launches().map(|(call, _)| call.count).sum::<u64>()
            == Measure::Launches.of(kernels)
        && matches!(run.ending, Ending::Exited { .. });
    let is_needless = bytes >= HEAVY_COPY_BYTES && bytes / NEEDLESS_FACTOR > used;
    let (largest, _) = run.crossing_copies().max_by_key(|(_, bytes)| *bytes)?;
    let cause = Cause::NeedlessCopies { bytes, used, cost };
    (is_needless && outweighs && is_all_known)
        .then(|| evidence.lead(FindingKind::RoundTrips, &largest.site, cause))
}

/// `None` for a run with no times.
fn cost<'c>(evidence: &Evidence, calls: impl IntoIterator<Item = &'c Call>) -> Option<Cost> {
    let computing_ns = evidence.run.times()?.kernel_ns.unwrap_or(0);
    Some(Cost { copying_ns: calls.into_iter().filter_map(Call::gpu_ns).sum(), computing_ns })
}

fn matters(cost: Option<Cost>) -> bool {
    cost.is_none_or(|cost| cost.copying_ns > WORTH_SAVING_NS.max(cost.computing_ns))
}

fn round_trips(evidence: &Evidence) -> Option<Lead> {
    let repeated = || {
        evidence.copies().filter(|(call, copy)| {
            !call.failed() && call.count >= MANY_TRIPS && copy.bytes >= LARGE_TRIP_BYTES
        })
    };
    let is_host =
        |pointer| evidence.buffer(pointer).is_none_or(|buffer| !buffer.memory.is_device_only());
    repeated().filter(|(_, copy)| is_host(copy.to) && !is_host(copy.from)).find_map(
        |(down, fetched)| {
            let uploads: Vec<_> = repeated().filter(|(_, copy)| is_host(copy.from)).collect();
            let up =
                uploads.iter().find(|(_, copy)| copy.to == fetched.from).map(|(call, _)| *call);
            if up.is_none() && !(uploads.is_empty() && is_ignored_in_its_loop(evidence, down)) {
                return None;
            }
            // Pieces of a buffer that each travel once make no round trip.
            if down.count * fetched.bytes <= evidence.buffer(fetched.from)?.bytes {
                return None;
            }
            let cost = cost(evidence, [down].into_iter().chain(up));
            let cause = Cause::RoundTrips {
                buffer: evidence.buffer(fetched.from)?.name.clone(),
                bytes: fetched.bytes,
                times: down.count,
                goes_back: up.is_some(),
                cost,
            };
            matters(cost)
                .then(|| evidence.lead(FindingKind::RoundTrips, &up.unwrap_or(down).site, cause))
        },
    )
}

/// Whether each turn's download goes to the same place, which the loop has no other use for.
fn is_ignored_in_its_loop(evidence: &Evidence, call: &Call) -> bool {
    let stays = evidence.argument(call, DESTINATION).filter(|it| !it.text.contains(['+', '[']));
    stays
        .and_then(|it| it.variable)
        .is_some_and(|id| evidence.scopes().is_alone_in_loop(id, &call.site))
}

fn pageable_copies(evidence: &Evidence) -> Option<Lead> {
    let copies: Vec<_> = evidence
        .copies()
        .filter(|(call, copy)| {
            !call.failed()
                && call.count >= COPIES_TO_REPAY_PINNING
                && copy.bytes >= LARGE_COPY_BYTES
        })
        .filter(|(_, copy)| (copy.to == Pointer::Host) != (copy.from == Pointer::Host))
        .collect();
    let (first, _) = copies.first()?;
    let cost = cost(evidence, copies.iter().map(|(call, _)| *call));
    let cause = Cause::PageableCopies {
        bytes: copies.iter().map(|(call, copy)| call.count * copy.bytes).sum(),
        copies: copies.iter().map(|(call, _)| call.count).sum(),
        cost,
    };
    matters(cost).then(|| evidence.lead(FindingKind::PageableCopies, &first.site, cause))
}

/// Only streams from plain `cudaStreamCreate` are known to wait for the default stream.
fn no_overlap(evidence: &Evidence) -> Option<Lead> {
    let has_flags = |call: &Call| call.name.starts_with("cudaStreamCreateWith");
    let streams = evidence.run.copying_streams().into();
    if streams < 2 || evidence.run.calls.iter().any(has_flags) {
        return None;
    }
    let mut in_default = evidence.accepted_launches().filter(|(_, launch)| launch.stream == 0);
    in_default.find_map(|(launch, _)| {
        let is_between = |call: &Call| call.first < launch.last && launch.first < call.last;
        let copies: Vec<_> = evidence
            .copies()
            .filter(|(call, copy)| copy.stream != 0 && !call.failed() && is_between(call))
            .collect();
        let bytes = copies.iter().map(|(call, copy)| call.count * copy.bytes).sum();
        // Overlap hides the shorter of the two.
        let matters = cost(evidence, copies.iter().map(|(call, _)| *call))
            .is_none_or(|cost| cost.copying_ns.min(cost.computing_ns) > WORTH_SAVING_NS);
        let cause = Cause::NoOverlap { streams, bytes };
        (launch.count > 1 && bytes >= LARGE_COPY_BYTES && matters)
            .then(|| evidence.lead(FindingKind::NoOverlap, &launch.site, cause))
    })
}

fn partial_warps(evidence: &Evidence) -> Option<Lead> {
    evidence.accepted_launches().find_map(|(call, launch)| {
        let (threads, lanes) = (launch.block.count(), launch.block.count().next_multiple_of(32));
        let idle_percent = (100 * (lanes - threads) + lanes / 2) / lanes.max(1);
        let matters = launch.grid.count() >= MANY_BLOCKS
            && call.gpu_ns().is_none_or(|ns| ns > WORTH_SAVING_NS);
        let cause = Cause::PartialWarps { threads, idle_percent };
        (idle_percent >= 30 && matters)
            .then(|| evidence.lead(FindingKind::PartialWarps, &call.site, cause))
    })
}

/// CUDA 12 still builds these.
fn old_spellings(evidence: &Evidence) -> Vec<Lead> {
    let asks_for_properties =
        evidence.run.calls.iter().any(|call| *call.name == *"cudaGetDeviceProperties");
    let find = |(old, new): (&'static str, &'static str)| {
        let scopes = evidence.program.mentions(&[old]).then(|| evidence.scopes())?;
        let call = scopes.calls.iter().find(|call| call.function == old).map(|call| &call.lines);
        let member = scopes.members.iter().find(|(name, _)| name == old && asks_for_properties);
        let lines = call.or(member.map(|(_, lines)| lines))?;
        Some(evidence.lead(FindingKind::OldSpelling, &lines.first, Cause::OldSpelling { old, new }))
    };
    dropped_names().filter_map(find).collect()
}
