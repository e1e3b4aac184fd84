//! Launches that were refused, that were given the wrong pointers, or that faulted.

use super::evidence::Evidence;
use super::finding::Lead;
use super::kernels::kind_of;
use super::{Cause, Surfaced, Why};
use crate::run::{
    Argument, Breach, Call, Check, Cure, ErrorCode, FindingKind, Launch, Op, Pointer,
};

pub fn refusal(evidence: &Evidence, call: &Call, launch: &Launch) -> Option<(FindingKind, Why)> {
    const UNSUPPORTED_PTX: ErrorCode = ErrorCode(222);
    let (limits, threads) = (evidence.run.limits(), launch.block.count());
    if matches!(call.code, ErrorCode::NO_KERNEL_IMAGE | UNSUPPORTED_PTX) {
        return Some((FindingKind::WrongArchitecture, Why::NoCodeForCard));
    }
    if let Some(breach) = limits.breach(launch.grid, launch.block, launch.shared_bytes) {
        let could_be_block =
            |size: u64, most: u64| size.is_multiple_of(32) && (32..=most).contains(&size);
        let looks_swapped = matches!(breach, Breach::EmptyBlock | Breach::BlockThreads { .. })
            && launch.grid.count() > 32
            && could_be_block(launch.grid.count(), 1024)
            && !could_be_block(threads, 2048)
            && threads.abs_diff(limits.block_threads.into()) > 1;
        let kind =
            if looks_swapped { FindingKind::SwappedLaunch } else { FindingKind::RefusedLaunch };
        return Some((kind, Why::Limit { breach, looks_swapped }));
    }
    let why = match launch.kernel_max_threads.filter(|&most| threads > most.into()) {
        Some(most) if call.code == ErrorCode::OUT_OF_RESOURCES => Why::Registers { most },
        Some(most) => Why::LaunchBounds { most },
        None if launch.shared_bytes > 0 && call.code == ErrorCode::INVALID_VALUE => {
            Why::SharedWithOwnArrays
        }
        None => return None,
    };
    Some((FindingKind::RefusedLaunch, why))
}

fn surfaced(evidence: &Evidence) -> Option<Surfaced> {
    evidence.first_sticky().map(|call| Surfaced { code: call.code, site: call.site.clone() })
}

fn has_seen(evidence: &Evidence, kind: FindingKind) -> bool {
    evidence.acts().any(|(_, act)| kind_of(&act.deed) == kind)
}

/// The launches that no successful wait has cleared.
fn suspects<'e>(evidence: &Evidence<'e>) -> Vec<(&'e Call, &'e Launch)> {
    let waits = |call: &&Call| match &call.op {
        Op::Wait => matches!(&*call.name, "cudaDeviceSynchronize" | "cudaThreadSynchronize"),
        Op::Copy(copy) => !copy.asynchronous && copy.to == Pointer::Host,
        _ => false,
    };
    let cleared = evidence
        .run
        .calls
        .iter()
        .filter(|call| !call.failed() && !call.unfinished)
        .filter(waits)
        .map(|call| call.last)
        .max();
    evidence.accepted_launches().filter(|(call, _)| Some(call.last) > cleared).collect()
}

pub fn bad_pointers(evidence: &Evidence) -> Vec<Lead> {
    let faulted = match evidence.first_sticky() {
        Some(call) => call.code != ErrorCode::ASSERT,
        None => has_seen(evidence, FindingKind::KernelFault),
    };
    let (suspects, mut leads) = (if faulted { suspects(evidence) } else { Vec::new() }, Vec::new());
    for (call, launch) in evidence.accepted_launches() {
        let is_suspect = suspects.iter().any(|suspect| std::ptr::eq(suspect.0, call));
        for (position, argument) in launch.arguments.iter().enumerate() {
            let &Argument::Pointer { to: pointer, .. } = argument else { continue };
            let kind = match pointer {
                Pointer::Host if is_suspect => FindingKind::HostPointerArgument,
                Pointer::Shadow { .. } if is_suspect => FindingKind::DeviceVariableOnHost,
                Pointer::Freed { .. } if !has_seen(evidence, FindingKind::UseAfterFree) => {
                    FindingKind::UseAfterFree
                }
                _ => continue,
            };
            let kernel = evidence.scopes().kernel(&call.name, Some(launch.arguments.len()));
            let name = kernel
                .and_then(|it| evidence.scopes().parameter(it, position))
                .map(|it| it.name.clone());
            let cause =
                Cause::BadArgument { name, position, pointer, surfaced: surfaced(evidence) };
            leads.push(evidence.lead(kind, &call.site, cause));
        }
    }
    for call in evidence.run.calls.iter().filter(|_| faulted) {
        if let Op::Allocate { stored_in: stand_in @ Pointer::Shadow { .. }, .. } = call.op
            && let Some(variable) = evidence.buffer(stand_in).filter(|it| it.written_to == 0)
        {
            let cause = Cause::AllocatedIntoStandIn {
                variable: variable.name.clone(),
                surfaced: surfaced(evidence),
            };
            leads.push(evidence.lead(FindingKind::DeviceVariableOnHost, &call.site, cause));
        }
    }
    leads
}

/// Traces a sticky error back from the call that reported it.
pub fn kernel_fault(evidence: &Evidence) -> Vec<Lead> {
    let is_located = has_seen(evidence, FindingKind::KernelFault);
    let Some(reporter) = evidence.first_sticky().filter(|_| !is_located) else { return Vec::new() };
    let suspects = suspects(evidence);
    let first = suspects.first().map(|(call, _)| (call.name.clone(), call.site.clone()));
    let site = first.as_ref().map_or(&reporter.site, |first| &first.1).clone();
    let last = suspects.iter().map(|(call, _)| call.site.clone()).rfind(|other| *other != site);
    let cause = Cause::StickyError { reporter: Box::new(reporter.clone()), first, last };
    vec![evidence.lead(FindingKind::KernelFault, &site, cause)]
}

/// A checked result that is untouched from exactly where the threads ran out.
pub fn untouched_tail(evidence: &Evidence) -> Vec<Lead> {
    let find = |check: &Check| {
        let threads = check.first_wrong.first().filter(|_| check.wrong == check.untouched)?.index;
        let (call, _) =
            evidence.accepted_launches().find(|(_, launch)| launch.threads() == threads)?;
        let cause = Cause::UntouchedTail { check: check.name.clone(), threads, total: check.total };
        Some(
            evidence
                .lead(FindingKind::GridTooSmall, &call.site, cause)
                .cured_by(Some(Cure::MoreBlocks)),
        )
    };
    evidence.run.checks.iter().filter_map(find).collect()
}
