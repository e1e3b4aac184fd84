//! Copies that stop exactly where a slip in their size would have them stop.

use super::copies::is_on_device;
use super::evidence::{DESTINATION, Evidence, SIZE, SOURCE};
use super::finding::{Lead, Weight};
use super::{Cause, Slip};
use crate::run::{BufferId, Call, FindingKind, Memory, Op, Pointer};
use crate::source::scopes::{Expression, Form, bytes_of};

const POINTER_BYTES: u64 = 8;
const VECTOR_BYTES: u64 = 24;

pub fn short_copy(evidence: &Evidence) -> Vec<Lead> {
    let find = |call: &Call| {
        let (pointer, moved, is_upload) = match &call.op {
            Op::Copy(copy) if is_on_device(evidence, copy.from) == Some(false) => {
                (copy.to, copy.bytes, true)
            }
            Op::Copy(copy) => (copy.from, copy.bytes, false),
            &Op::Fill { to, bytes, .. } => (to, bytes, true),
            _ => return None,
        };
        let Pointer::Buffer { id, offset: 0 } = pointer else { return None };
        let buffer = evidence.buffer(pointer).filter(|buffer| {
            let reach = if is_upload { buffer.written_to } else { buffer.read_to };
            buffer.memory.is_device_only() && (1..buffer.bytes).contains(&moved) && reach == moved
        })?;
        let (slip, weight) = slip(evidence, call, id, moved)?;
        let cause =
            Cause::ShortCopy { buffer: buffer.name.clone(), moved, bytes: buffer.bytes, slip };
        Some(evidence.lead(FindingKind::PartialCopy, &call.site, cause).weighing(weight))
    };
    evidence.run.calls.iter().filter(|call| !call.failed()).filter_map(find).collect()
}

/// A program may mean to move a part, so the size's own factors can excuse what the numbers suggest.
fn slip(evidence: &Evidence, call: &Call, id: BufferId, moved: u64) -> Option<(Slip, Weight)> {
    let (scopes, buffer) = (evidence.scopes(), evidence.run.buffer(id)?);
    let factors =
        evidence.argument(call, SIZE).map_or(Vec::new(), |size| scopes.factors(&size.value));
    let is_one_value = |end| {
        evidence.argument(call, end).is_some_and(|it| it.is_address && !it.text.contains('['))
    };
    if [DESTINATION, SOURCE].into_iter().any(is_one_value) {
        return None;
    }
    if let [&Expression::SizeOfVariable(measured)] = factors[..] {
        return match (scopes.variables[measured].form, moved) {
            (Form::Pointer, POINTER_BYTES) => Some((Slip::SizeOfPointer, Weight::Certain)),
            (Form::Vector, VECTOR_BYTES) => Some((Slip::SizeOfVector, Weight::Certain)),
            _ => None,
        };
    }
    let used = evidence.uses(id).map(|used| u64::from(used.element.bytes)).find(|&bytes| bytes > 1);
    let declared =
        || bytes_of(&scopes.global(&buffer.name).filter(|_| buffer.memory == Memory::Symbol)?.kind);
    let element = used.or_else(declared)?;
    let launches = || evidence.uses(id).map(|used| used.launch);
    let is_one_for_each_block =
        launches().any(|it| it.grid.count().saturating_mul(element) == moved);
    let is_one_element = moved == element && buffer.memory != Memory::Symbol;
    let is_lone_size = matches!(factors[..], [Expression::SizeOfType(_)]);
    if is_one_element || is_lone_size || is_one_for_each_block {
        return None;
    }
    let (elements, each) = (buffer.bytes / element, moved * element / buffer.bytes);
    let counts_bytes = |factor: &&Expression| match factor {
        Expression::SizeOfType(kind) => bytes_of(kind).is_none_or(|bytes| {
            bytes == element || evidence.uses(id).any(|it| u64::from(it.element.bytes) == bytes)
        }),
        Expression::SizeOfVariable(_) | Expression::Binary("/" | ">>", _) => true,
        Expression::Number(number) => *number as u64 == element && factors.len() > 1,
        _ => false,
    };
    if factors.iter().any(counts_bytes) {
        let length = moved / element;
        let is_square = length > 2
            && length * length == elements
            && launches().any(|it| it.threads() >= elements);
        return is_square.then_some((Slip::OneRow { length }, Weight::Likely));
    }
    let is_spelled_out =
        |factor: &&Expression| !matches!(factor, Expression::Variable(_) | Expression::Unknown);
    let measures_another_real = factors.iter().any(|it| matches!(it, Expression::SizeOfType(_)))
        && evidence.uses(id).all(|it| it.element.is_real);
    let is_certain =
        measures_another_real || (!factors.is_empty() && factors.iter().all(is_spelled_out));
    let weight = if is_certain { Weight::Certain } else { Weight::Likely };
    (each.is_power_of_two() && each * elements == moved)
        .then_some((Slip::ElementSize { each, element }, weight))
}
