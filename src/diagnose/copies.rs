//! Copies and fills that did not do what was meant.

use super::evidence::{Evidence, line};
use crate::run::units::{count, number};
use crate::run::{Call, Direction, ErrorCode, Finding, FindingKind, Memory, Op, Pointer, Transfer};

/// `None` for memory that counts as either side's, or as nobody's.
fn is_on_device(evidence: &Evidence, pointer: Pointer) -> Option<bool> {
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

fn contradiction(evidence: &Evidence, call: &Call, copy: &Transfer) -> Option<String> {
    let stated = match copy.direction {
        Direction::HostToHost => (false, false),
        Direction::HostToDevice => (false, true),
        Direction::DeviceToHost => (true, false),
        Direction::DeviceToDevice => (true, true),
        Direction::Inferred | Direction::Invalid => return None,
    };
    let real = (is_on_device(evidence, copy.from)?, is_on_device(evidence, copy.to)?);
    let side = |on_device| if on_device { "the device" } else { "the host" };
    let cure = match real {
        (false, false) => {
            "Pass the device pointer itself, and allocate it with `cudaMalloc` first."
        }
        _ => "The destination comes first; `cudaMemcpyDefault` lets the pointers decide.",
    };
    (real != stated && copy.bytes > 0).then(|| {
        format!(
            "{} says cudaMemcpy{:?}, but its source is on {} and its destination on {}. {cure}",
            line(&call.site),
            copy.direction,
            side(real.0),
            side(real.1)
        )
    })
}

pub fn refusal(evidence: &Evidence, call: &Call, copy: &Transfer) -> Option<(FindingKind, String)> {
    let at = line(&call.site);
    if call.code == ErrorCode::INVALID_SYMBOL {
        let text = format!(
            "{at} fails with error 13: `{}` was not given a `__device__` or `__constant__` variable. Pass the variable itself, with no `&` and no quotes.",
            call.name
        );
        Some((FindingKind::BadSymbolCopy, text))
    } else if let Some(&shadow) =
        [copy.to, copy.from].iter().find(|end| matches!(end, Pointer::Shadow { .. }))
    {
        let text = format!(
            "{at} uses the host's stand-in for the device variable {}. Use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`.",
            evidence.name(shadow)
        );
        Some((FindingKind::DeviceVariableOnHost, text))
    } else {
        contradiction(evidence, call, copy).map(|text| {
            (
                FindingKind::WrongCopyDirection,
                format!("{text} It fails with error {}.", call.code.0),
            )
        })
    }
}

/// The driver lets some wrong directions through.
pub fn contradicted_direction(evidence: &Evidence) -> Vec<Finding> {
    let find = |(call, copy): (&Call, &Transfer)| {
        let message = contradiction(evidence, call, copy)?
            + " This driver let it pass, but CUDA leaves the result undefined.";
        Some(Finding::error(FindingKind::WrongCopyDirection, call.site.clone(), message))
    };
    evidence.copies().filter(|(call, _)| !call.failed()).filter_map(find).collect()
}

/// Whether the call's line has the token, or the definition of a variable on that line does.
fn size_has(evidence: &Evidence, call: &Call, wanted: &str) -> bool {
    let (own, all) = (evidence.tokens_on(&call.site), evidence.tokens(&call.site));
    let defines = |at: &usize| {
        all[*at].is_word()
            && all.get(at + 1).is_some_and(|next| next.text == "=")
            && own.iter().any(|token| token.text == all[*at].text)
    };
    let definitions = (0..all.len())
        .filter(defines)
        .flat_map(|at| all[at..].iter().take_while(|token| token.text != ";"));
    own.iter().chain(definitions).any(|token| token.text == wanted)
}

/// All the copies of a buffer in one direction stop where a wrong `sizeof` would have them stop.
pub fn partial_copy(evidence: &Evidence) -> Vec<Finding> {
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
        let buffer = evidence
            .buffer(pointer)
            .filter(|buffer| buffer.memory.is_device_only() && moved < buffer.bytes)?;
        let tokens = evidence.tokens_on(&call.site);
        let is_repeated = |name: &str| tokens.iter().filter(|token| token.text == name).count() > 1;
        let sizes_a_pointer = tokens
            .windows(4)
            .any(|at| at[0].text == "sizeof" && at[3].text == ")" && is_repeated(at[2].text));
        let is_a_result_a_block = |size: u64| {
            evidence.uses(id).any(|used| used.launch.grid.count().saturating_mul(size) == moved)
        };
        let why = match evidence
            .uses(id)
            .map(|used| u64::from(used.element.bytes))
            .find(|&size| size > 1)
        {
            _ if moved == 8 && sizes_a_pointer => {
                "That is the size of a pointer, not of its array".to_owned()
            }
            _ if size_has(evidence, call, "/") => return None,
            Some(size) if moved != size && !is_a_result_a_block(size) => {
                let (elements, each) = (buffer.bytes / size, moved * size / buffer.bytes);
                (each.is_power_of_two() && each * elements == moved).then_some(())?;
                format!(
                    "That is {each} for each of its {} elements, which have {size}",
                    count(elements)
                )
            }
            None if buffer.memory == Memory::Symbol
                && [4, 8].map(|size| size * moved).contains(&buffer.bytes)
                && !size_has(evidence, call, "sizeof") =>
            {
                "The size counts bytes, not elements".to_owned()
            }
            _ => return None,
        };
        let message = format!(
            "{} covers {} of the {} bytes of `{}`. {why}, so the rest is left out.",
            line(&call.site),
            count(moved),
            count(buffer.bytes),
            buffer.name
        );
        let reach = if is_upload { buffer.written_to } else { buffer.read_to };
        (reach == moved)
            .then(|| Finding::error(FindingKind::PartialCopy, call.site.clone(), message))
    };
    evidence.run.calls.iter().filter(|call| !call.failed()).find_map(find).into_iter().collect()
}

pub fn memset_value(evidence: &Evidence) -> Vec<Finding> {
    let find = |call: &Call| {
        let Op::Fill { to, value, .. } = call.op else { return None };
        let element = evidence
            .uses(to.buffer()?)
            .map(|used| used.element)
            .find(|element| matches!(element.bytes, 2 | 4 | 8))?;
        // Byte patterns such as 0x3f and 0xff are meant as bytes.
        let is_pattern = matches!(value, 0 | -1 | 63 | 127 | 255)
            || evidence.tokens_on(&call.site).iter().any(|token| token.text.starts_with("0x"));
        let pattern = u64::from_le_bytes([value as u8; 8]) >> (64 - 8 * element.bytes);
        let result = match (element.is_real, element.bytes) {
            (true, 4) => number(f32::from_bits(pattern as u32).into()),
            (true, _) => number(f64::from_bits(pattern)),
            _ => count(pattern),
        };
        let message = format!(
            "{} sets every byte of {} to {}, not every element. Each {}-byte element becomes {result}. Copy the values from the host, or fill them in a kernel.",
            line(&call.site),
            evidence.name(to),
            value as u8,
            element.bytes
        );
        (!is_pattern && !call.failed())
            .then(|| Finding::error(FindingKind::MemsetNonzeroValue, call.site.clone(), message))
    };
    evidence.run.calls.iter().filter_map(find).collect()
}
