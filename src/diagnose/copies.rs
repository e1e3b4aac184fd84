//! Copies and fills whose direction or value is not what was meant.

use super::evidence::{Evidence, line};
use crate::run::units::{count, number};
use crate::run::{Call, Direction, ErrorCode, Finding, FindingKind, Memory, Op, Pointer, Transfer};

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

pub fn memset_value(evidence: &Evidence) -> Vec<Finding> {
    let find = |call: &Call| {
        let Op::Fill { to, value, bytes } = call.op else { return None };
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
        (!is_pattern && bytes >= element.bytes.into() && !call.failed())
            .then(|| Finding::error(FindingKind::MemsetNonzeroValue, call.site.clone(), message))
    };
    evidence.run.calls.iter().filter_map(find).collect()
}
