//! Calls that failed, and why.

use super::evidence::{Evidence, Seen};
use super::finding::Lead;
use super::{Cause, Why, copies, launches};
use crate::run::{Argument, Breach, Call, Cure, ErrorCode, Fact, FindingKind, Memory, Op, Pointer};

/// Each failure that is a cause of its own, in the order of the calls.
pub fn failed_calls(evidence: &Evidence) -> Vec<Lead> {
    let is_cause = |call: &&Call| call.op != Op::ReadError && !call.code.is_sticky();
    let mut failed: Vec<_> = evidence.run.failed_calls().filter(is_cause).collect();
    failed.sort_by_key(|call| call.first);
    let (mut leads, mut seen, mut has_null) = (Vec::new(), Vec::new(), false);
    for call in failed {
        if (has_null && passes_null(call)) || seen.contains(&(&call.name, call.code)) {
            continue;
        }
        seen.push((&call.name, call.code));
        has_null |= matches!(call.op, Op::Allocate { .. });
        let particular = match &call.op {
            Op::Launch(launch) => launches::refusal(evidence, call, launch),
            &Op::Allocate { bytes, memory, .. } if call.code == ErrorCode::OUT_OF_MEMORY => {
                Some(failed_allocation(evidence, call, bytes, memory))
            }
            Op::Copy(copy) => copies::refusal(evidence, call, copy),
            _ => None,
        };
        let (kind, why) = particular
            .unwrap_or_else(|| (kind_of_failure(call.checked), plain_reason(evidence, call)));
        let cure = match why {
            Why::Limit {
                breach: Breach::BlockThreads { .. } | Breach::BlockAxis { .. },
                looks_swapped: false,
            } => Some(Cure::SmallerBlock),
            Why::Limit { breach: Breach::GridAxis { .. }, .. } => Some(Cure::ReshapeGrid),
            Why::Registers { .. } => Some(Cure::FewerRegisters),
            _ => None,
        };
        let cause = Cause::FailedCall { call: Box::new(call.clone()), why };
        leads.push(evidence.lead(kind, &call.site, cause).cured_by(cure));
    }
    leads
}

fn kind_of_failure(is_read: bool) -> FindingKind {
    if is_read { FindingKind::FailedCall } else { FindingKind::UnreadError }
}

pub fn library_statuses(evidence: &Evidence) -> Vec<Lead> {
    let lead = |seen: Seen| match *seen.fact {
        Fact::LibraryStatus { is_read, .. } => Some(seen.lead(kind_of_failure(is_read))),
        _ => None,
    };
    evidence.seen().filter_map(lead).collect()
}

fn passes_null(call: &Call) -> bool {
    match &call.op {
        Op::Copy(copy) => [copy.to, copy.from].contains(&Pointer::Null),
        Op::Fill { to, .. } => *to == Pointer::Null,
        Op::Launch(launch) => launch
            .arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Pointer { to: Pointer::Null, .. })),
        _ => false,
    }
}

fn failed_allocation(
    evidence: &Evidence,
    call: &Call,
    bytes: u64,
    memory: Memory,
) -> (FindingKind, Why) {
    if (bytes as i64) < 0 {
        return (FindingKind::SizeOverflow, Why::NegativeSize { bytes });
    }
    let user =
        evidence.run.calls.iter().find(|later| later.first > call.first && passes_null(later));
    let (user, is_on_device) = (user.map(|user| user.site.clone()), memory != Memory::Pinned);
    (FindingKind::FailedAllocation, Why::NoMemory { bytes, is_on_device, user })
}

fn plain_reason(evidence: &Evidence, call: &Call) -> Why {
    let misuse = |pointer: Pointer, size: u64| match (pointer, evidence.buffer(pointer)) {
        (Pointer::Buffer { offset, .. }, Some(buffer))
            if offset.saturating_add(size) > buffer.bytes =>
        {
            Some(Why::PastEnd { pointer, end: offset.saturating_add(size) })
        }
        (Pointer::Freed { .. }, _) => Some(Why::Freed(pointer)),
        (Pointer::Null, _) => Some(Why::Null),
        _ => None,
    };
    let unrecorded = |seen: Seen| match *seen.fact {
        Fact::UnrecordedEvent { position } if *seen.site == call.site => {
            Some(Why::UnrecordedEvent {
                name: evidence.argument(call, position).map(|it| it.text.clone()),
            })
        }
        _ => None,
    };
    let why = match &call.op {
        Op::Copy(copy) => misuse(copy.to, copy.bytes).or_else(|| misuse(copy.from, copy.bytes)),
        Op::Fill { to: Pointer::Host, .. } | Op::Free { pointer: Pointer::Host } => {
            Some(Why::NotAllocated)
        }
        &Op::Fill { to, bytes, .. } => misuse(to, bytes),
        &Op::Free { pointer } => misuse(pointer, 0),
        _ => evidence.seen().find_map(unrecorded),
    };
    why.unwrap_or(Why::Unknown)
}

/// A size that wrapped to a positive number, so that the allocation succeeded.
pub fn wrapped_size(evidence: &Evidence) -> Vec<Lead> {
    let find = |call: &Call| {
        let Op::Allocate { bytes, buffer: Some(id), .. } = call.op else { return None };
        let meant = evidence.uses(id).find_map(|used| {
            let size = |argument: &Argument| match *argument {
                Argument::Integer(n) => {
                    u64::try_from(n).ok()?.checked_mul(used.element.bytes.into())
                }
                _ => None,
            };
            let mut sizes = used.launch.arguments.iter().filter_map(size);
            sizes.find(|&meant| meant > bytes && meant % (1 << 32) == bytes)
        })?;
        Some(evidence.lead(
            FindingKind::SizeOverflow,
            &call.site,
            Cause::WrappedSize { bytes, meant },
        ))
    };
    evidence.run.calls.iter().filter_map(find).collect()
}
