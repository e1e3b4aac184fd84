//! Programs that are right, and slower than they need be. A simulated run has no times, so there
//! the structure alone decides; on a GPU the time must be worth saving as well.

use super::evidence::{Evidence, line};
use super::host_code::DESTINATION;
use crate::run::units::{bytes, count, time};
use crate::run::{Call, Finding, FindingKind, Pointer};
use crate::source::dropped::{OLD_PROPERTIES, RENAMED_FUNCTIONS, UNSYNCED_WARP_FUNCTIONS};
use crate::source::token::{Token, closing};

const WORTH_SAVING_NS: u64 = 2_000_000;
/// Pinning costs about as much as three pageable copies.
const COPIES_TO_REPAY_PINNING: u64 = 4;
const LARGE_COPY_BYTES: u64 = 1 << 20;
const MANY_TRIPS: u64 = 8;
const LARGE_TRIP_BYTES: u64 = 4096;
const MANY_BLOCKS: u64 = 250;

pub fn advice(evidence: &Evidence) -> Vec<Finding> {
    let copies = round_trips(evidence).or_else(|| pageable_copies(evidence));
    copies.into_iter().chain(partial_warps(evidence)).chain(old_spellings(evidence)).collect()
}

/// A sentence on what the copies cost. `None` if they were measured and do not dominate.
fn cost(evidence: &Evidence, calls: &[&Call]) -> Option<String> {
    let Some(times) = evidence.run.times() else { return Some(String::new()) };
    let (copying, computing) =
        (calls.iter().filter_map(|call| call.gpu_ns()).sum::<u64>(), times.kernel_ns.unwrap_or(0));
    (copying > WORTH_SAVING_NS.max(computing)).then(|| {
        format!(" These copies take {}, and the kernels {}.", time(copying), time(computing))
    })
}

fn round_trips(evidence: &Evidence) -> Option<Finding> {
    let repeated = || {
        evidence.copies().filter(|(call, copy)| {
            !call.failed() && call.count >= MANY_TRIPS && copy.bytes >= LARGE_TRIP_BYTES
        })
    };
    let is_host =
        |pointer| evidence.buffer(pointer).is_none_or(|buffer| !buffer.memory.is_device_only());
    repeated().filter(|(_, copy)| is_host(copy.to) && !is_host(copy.from)).find_map(|(down, fetched)| {
        let uploads: Vec<_> = repeated().filter(|(_, copy)| is_host(copy.from)).collect();
        let up = uploads.iter().find(|(_, copy)| copy.to == fetched.from).map(|(call, _)| *call);
        if up.is_none() && !(uploads.is_empty() && is_ignored_in_its_loop(evidence, down)) {
            return None;
        }
        let message = format!(
            "{} ({}) travels {} {} times.{} Leave it on the device between launches, and fetch it when the host needs it.",
            evidence.name(fetched.from),
            bytes(fetched.bytes),
            if up.is_some() { "to the device and back" } else { "to the host, unused," },
            count(down.count),
            cost(evidence, &[down].into_iter().chain(up).collect::<Vec<_>>())?
        );
        Some(Finding::advice(FindingKind::RoundTrips, up.unwrap_or(down).site.clone(), message))
    })
}

/// Whether the braces around a download hold a launch, and no other mention of its destination.
fn is_ignored_in_its_loop(evidence: &Evidence, call: &Call) -> bool {
    let tokens = evidence.tokens(&call.site);
    let here = tokens.partition_point(|token| token.line < call.site.line);
    let mut braces = (0..here).rev().filter(|&at| tokens[at].text == "{").filter_map(|open| {
        Some(&tokens[open..closing(tokens, open).filter(|&close| close > here)?])
    });
    let (Some(body), Some(array)) = (braces.next(), evidence.array(call, DESTINATION)) else {
        return false;
    };
    let is_loop = |before: &[Token]| {
        before
            .iter()
            .any(|token| token.line == body[0].line && matches!(token.text, "for" | "while"))
    };
    let moves_along =
        evidence.tokens_on(&call.site).iter().any(|token| matches!(token.text, "+" | "["));
    is_loop(tokens) && !moves_along && body.iter().filter(|token| token.text == array).count() == 1
}

fn pageable_copies(evidence: &Evidence) -> Option<Finding> {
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
    let message = format!(
        "{} travels to and from pageable host memory, in {} copies that the driver must stage.{} Allocate the host arrays with `cudaMallocHost`.",
        bytes(copies.iter().map(|(call, copy)| call.count * copy.bytes).sum()),
        count(copies.iter().map(|(call, _)| call.count).sum::<u64>()),
        cost(evidence, &copies.iter().map(|(call, _)| *call).collect::<Vec<_>>())?
    );
    Some(Finding::advice(FindingKind::PageableCopies, first.site.clone(), message))
}

fn partial_warps(evidence: &Evidence) -> Option<Finding> {
    evidence.accepted_launches().find_map(|(call, launch)| {
        let (threads, lanes) = (launch.block.count(), launch.block.count().next_multiple_of(32));
        let idle_percent = (100 * (lanes - threads) + lanes / 2) / lanes.max(1);
        let matters = launch.grid.count() >= MANY_BLOCKS && call.gpu_ns().is_none_or(|ns| ns > WORTH_SAVING_NS);
        let message = format!(
            "{} makes blocks of {threads}, but a GPU runs threads in warps of 32, so {idle_percent}% of the lanes stand idle. Use a multiple of 32, such as 256.",
            line(&call.site)
        );
        (idle_percent >= 30 && matters).then(|| Finding::advice(FindingKind::PartialWarps, call.site.clone(), message))
    })
}

/// CUDA 12 still builds these.
fn old_spellings(evidence: &Evidence) -> Vec<Finding> {
    let advise = |site, old: &str, new: &str| {
        Finding::advice(
            FindingKind::OldSpelling,
            site,
            format!("`{old}` is gone from CUDA 13. Write {new}."),
        )
    };
    let on_host = RENAMED_FUNCTIONS.into_iter().filter_map(|(old, new)| {
        let call = evidence.run.calls.iter().find(|call| *call.name == *old)?;
        Some(advise(call.site.clone(), old, new))
    });
    let first_use = |word: &str| {
        evidence.functions.iter().find_map(|function| {
            let is_it = |pair: &&[Token]| {
                pair[1].text == word && (word.starts_with("__") || pair[0].text == ".")
            };
            let token = function.body.windows(2).find(is_it)?[1];
            Some(evidence.program.site_in(function.file, token.line))
        })
    };
    let on_device = UNSYNCED_WARP_FUNCTIONS.into_iter().filter_map(|old| {
        let new = format!("`{old}_sync`, with a mask of the lanes that take part");
        Some(advise(first_use(old)?, old, &new))
    });
    let asks_for_properties =
        evidence.run.calls.iter().any(|call| *call.name == *"cudaGetDeviceProperties");
    let fields = OLD_PROPERTIES.into_iter().filter(|_| asks_for_properties);
    let properties = fields
        .filter_map(|old| Some(advise(first_use(old)?, old, "a call of `cudaDeviceGetAttribute`")));
    on_host.chain(on_device).chain(properties).collect()
}
