//! Copies and fills whose direction, type or value is not what was meant.

use super::evidence::{DESTINATION, Evidence, SOURCE};
use super::finding::{Lead, Weight};
use super::{Cause, Contradiction, Typed, Why};
use crate::run::{
    Call, Direction, Effect, ErrorCode, Fact, FindingKind, Memory, Op, Pointer, Transfer,
};

/// `None` for memory that counts as either side's, or as nobody's.
pub fn is_on_device(evidence: &Evidence, pointer: Pointer) -> Option<bool> {
    match pointer {
        Pointer::Host => Some(false),
        Pointer::Buffer { .. } => evidence
            .buffer(pointer)
            .map(|buffer| buffer.memory)
            .filter(|&memory| memory != Memory::Managed)
            .map(Memory::is_device_only),
        _ => None,
    }
}

fn contradiction(evidence: &Evidence, copy: &Transfer) -> Option<Contradiction> {
    let stated = match copy.direction {
        Direction::HostToHost => (false, false),
        Direction::HostToDevice => (false, true),
        Direction::DeviceToHost => (true, false),
        Direction::DeviceToDevice => (true, true),
        Direction::Inferred | Direction::Invalid => return None,
    };
    let (is_from_device, is_to_device) =
        (is_on_device(evidence, copy.from)?, is_on_device(evidence, copy.to)?);
    let is_wrong = (is_from_device, is_to_device) != stated && copy.bytes > 0;
    is_wrong.then_some(Contradiction { stated: copy.direction, is_from_device, is_to_device })
}

pub fn refusal(evidence: &Evidence, call: &Call, copy: &Transfer) -> Option<(FindingKind, Why)> {
    let stand_in =
        [copy.to, copy.from].into_iter().find(|end| matches!(end, Pointer::Shadow { .. }));
    let mut ends = [DESTINATION, SOURCE].into_iter().filter_map(|end| evidence.variable(call, end));
    if call.code == ErrorCode::INVALID_SYMBOL {
        Some((FindingKind::BadSymbolCopy, Why::NoSymbol))
    } else if let Some(stand_in) = stand_in {
        Some((FindingKind::DeviceVariableOnHost, Why::StandIn(stand_in)))
    } else if let Some(array) =
        ends.find(|it| it.kind.trim_start_matches("struct ").starts_with("cudaArray"))
    {
        Some((FindingKind::FailedCall, Why::OpaqueArray(array.name.clone())))
    } else {
        Some((FindingKind::WrongCopyDirection, Why::Contradiction(contradiction(evidence, copy)?)))
    }
}

/// The driver lets some wrong directions through.
pub fn contradicted_direction(evidence: &Evidence) -> Vec<Lead> {
    let find = |(call, copy): (&Call, &Transfer)| {
        let cause = Cause::Contradiction(contradiction(evidence, copy)?);
        Some(evidence.lead(FindingKind::WrongCopyDirection, &call.site, cause))
    };
    evidence.copies().filter(|(call, _)| !call.failed()).filter_map(find).collect()
}

pub fn host_overrun(evidence: &Evidence) -> Vec<Lead> {
    let find = |seen: super::evidence::Seen| {
        let &Fact::HostOverrun { effect, bytes, room, ref array } = seen.fact else { return None };
        let (call, _) = evidence.copies().find(|(call, _)| call.site == *seen.site).unzip();
        let end = if effect == Effect::Write { DESTINATION } else { SOURCE };
        let array = array.clone().or_else(|| Some(evidence.argument(call?, end)?.text.clone()));
        let cause = Cause::Seen(Fact::HostOverrun { effect, bytes, room, array });
        Some(seen.explained(FindingKind::OutOfBounds, seen.site, cause))
    };
    evidence.seen().filter_map(find).collect()
}

/// A copy moves bytes, so nothing but the declarations tells of this. It is never more than likely.
pub fn mismatched_types(evidence: &Evidence) -> Vec<Lead> {
    let find = |(call, _): (&Call, &Transfer)| {
        let [to, from] = [DESTINATION, SOURCE].map(|end| {
            // A cast says that the author knows.
            let variable = evidence
                .variable(call, end)
                .filter(|_| evidence.argument(call, end).is_some_and(|it| !it.is_cast))?;
            let is_number = matches!(&*variable.kind, "int" | "float" | "double");
            is_number.then(|| Typed { name: variable.name.clone(), kind: variable.kind.clone() })
        });
        let (to, from) = to.zip(from).filter(|(to, from)| to.kind != from.kind)?;
        // Keeping a float's bits in an `int` is how `atomicMax` and `atomicCAS` work on floats.
        let is_pun = evidence.program.mentions(&["__float_as_int", "__int_as_float"]);
        let lead = evidence.lead(
            FindingKind::MismatchedTypes,
            &call.site,
            Cause::MismatchedTypes { to, from },
        );
        (!is_pun).then(|| lead.weighing(Weight::Likely))
    };
    evidence.copies().find_map(find).into_iter().collect()
}

pub fn memset_value(evidence: &Evidence) -> Vec<Lead> {
    let find = |call: &Call| {
        let Op::Fill { to, value, bytes } = call.op else { return None };
        let mut elements = evidence.uses(to.buffer()?).map(|used| used.element);
        let element =
            elements.find(|it| matches!(it.bytes, 2 | 4 | 8) && bytes >= it.bytes.into())?;
        // Patterns such as 0x3f and 0xff are meant as bytes.
        let is_pattern = matches!(value, 0 | -1 | 63 | 127 | 255)
            || evidence.argument(call, 1).is_some_and(|it| it.text.starts_with("0x"));
        let cause = Cause::MemsetValue {
            buffer: evidence.buffer(to)?.name.clone(),
            value: value as u8,
            element,
        };
        (!is_pattern && !call.failed())
            .then(|| evidence.lead(FindingKind::MemsetNonzeroValue, &call.site, cause))
    };
    evidence.run.calls.iter().filter_map(find).collect()
}
