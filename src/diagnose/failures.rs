//! Calls that failed, and why.

use super::evidence::{Evidence, line};
use super::{copies, launches};
use crate::run::units::{bytes, count};
use crate::run::{Argument, Call, ErrorCode, Finding, FindingKind, Memory, Op, Pointer};

/// Each failure that is a cause of its own, in the order of the calls.
pub fn failed_calls(evidence: &Evidence) -> Vec<Finding> {
    let mut failed: Vec<_> = evidence
        .run
        .failed_calls()
        .filter(|call| call.op != Op::ReadError && !call.code.is_sticky())
        .collect();
    failed.sort_by_key(|call| call.first);
    let (mut findings, mut seen, mut has_null) = (Vec::new(), Vec::new(), false);
    for call in failed {
        if (has_null && passes_null(call)) || seen.contains(&(&call.name, call.code)) {
            continue;
        }
        seen.push((&call.name, call.code));
        has_null |= matches!(call.op, Op::Allocate { .. });
        let (kind, cause) = match &call.op {
            Op::Launch(launch) => launches::refusal(evidence, call, launch),
            &Op::Allocate { bytes, memory, .. } if call.code == ErrorCode::OUT_OF_MEMORY => {
                failed_allocation(evidence, call, bytes, memory)
            }
            Op::Copy(copy) => copies::refusal(evidence, call, copy)
                .unwrap_or_else(|| plain_failure(evidence, call)),
            _ => plain_failure(evidence, call),
        };
        let ending = match (call.checked, call.launch()) {
            (true, _) => "",
            (false, Some(_)) => " Nothing checked the launch, so the program went on.",
            (false, None) => " Nothing read the code, so the program went on.",
        };
        findings.push(Finding::error(kind, call.site.clone(), cause + ending));
    }
    findings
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
    size: u64,
    memory: Memory,
) -> (FindingKind, String) {
    let at = line(&call.site);
    if (size as i64) < 0 {
        let text = format!(
            "{at} asks for {} bytes: the count overflowed a signed integer. As a `size_t` that is {}, so the answer is error 2, out of memory. Keep sizes in `size_t`.",
            count(size as i64),
            bytes(size)
        );
        return (FindingKind::SizeOverflow, text);
    }
    let mut text = format!("{at} asks for {}, and gets error 2 and a null pointer.", bytes(size));
    if memory != Memory::Pinned {
        text += &format!(" The device has {} in all.", bytes(evidence.run.device.memory_bytes));
    }
    if let Some(user) =
        evidence.run.calls.iter().find(|later| later.first > call.first && passes_null(later))
    {
        text += &format!(" {} uses that pointer.", line(&user.site));
    }
    (FindingKind::FailedAllocation, text)
}

pub fn plain_failure(evidence: &Evidence, call: &Call) -> (FindingKind, String) {
    let overrun = |pointer: Pointer, size: u64| match (pointer, evidence.buffer(pointer)) {
        (Pointer::Buffer { offset, .. }, Some(buffer))
            if offset.saturating_add(size) > buffer.bytes =>
        {
            Some(format!(
                ": it covers {} bytes of `{}`, which has {}",
                count(offset.saturating_add(size)),
                buffer.name,
                count(buffer.bytes)
            ))
        }
        (Pointer::Freed { .. }, _) => Some(format!(": {} has been freed", evidence.name(pointer))),
        (Pointer::Null, _) => Some(": a pointer is null".to_owned()),
        _ => None,
    };
    let detail = match &call.op {
        Op::Copy(copy) => overrun(copy.to, copy.bytes).or_else(|| overrun(copy.from, copy.bytes)),
        Op::Fill { to: Pointer::Host, .. } | Op::Free { pointer: Pointer::Host } => {
            Some(": CUDA did not allocate that pointer".to_owned())
        }
        &Op::Fill { to, bytes, .. } => overrun(to, bytes),
        &Op::Free { pointer } => overrun(pointer, 0),
        _ => None,
    };
    let kind = if call.checked { FindingKind::FailedCall } else { FindingKind::UnreadError };
    let detail = detail.unwrap_or_else(|| format!(" ({})", call.code.text()));
    (
        kind,
        format!(
            "`{}` on {} fails with error {}, {}{detail}.",
            call.name,
            call.site,
            call.code.0,
            call.code.name()
        ),
    )
}

/// A size that wrapped to a positive number, so that the allocation succeeded.
pub fn wrapped_size(evidence: &Evidence) -> Vec<Finding> {
    let is_overflow = |text: &str| {
        (text.contains("overflow in") || text.contains("changes value"))
            && text.contains("'int'")
            && !text.contains("double")
            && !text.contains("float")
            && !text.contains("char")
            && !text.contains("short")
    };
    let constants = evidence.run.warnings.iter().filter(|warning| is_overflow(&warning.text)).filter_map(|warning| {
        let (site, text) = (warning.site.clone()?, warning.text.split(" [-W").next()?);
        let message = format!("{} makes a number that does not fit an `int`: {text}. Use `size_t` or `long long`.", line(&site));
        Some(Finding::error(FindingKind::SizeOverflow, site, message))
    });
    let allocations = evidence.run.calls.iter().filter_map(|call| {
        let Op::Allocate { bytes: size, buffer: Some(id), .. } = call.op else { return None };
        evidence.uses(id).find_map(|used| {
            let wraps = |argument: &Argument| match *argument {
                Argument::Integer(n) => u64::try_from(n).ok()?.checked_mul(used.element.bytes.into()).filter(|&meant| meant > size && meant % (1 << 32) == size),
                _ => None,
            };
            let meant = used.launch.arguments.iter().find_map(wraps)?;
            let message = format!("{} allocates {}, but the kernel works on {}: the count wrapped around in 32 bits. Keep sizes in `size_t`.", line(&call.site), bytes(size), bytes(meant));
            Some(Finding::error(FindingKind::SizeOverflow, call.site.clone(), message))
        })
    });
    constants.chain(allocations).collect()
}
