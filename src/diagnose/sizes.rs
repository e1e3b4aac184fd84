//! Sizes in bytes that were worked out wrongly.

use super::copies::is_on_device;
use super::evidence::{Evidence, line};
use super::host_code::{DESTINATION, SOURCE, array_in};
use crate::run::units::count;
use crate::run::{BufferId, Call, Finding, FindingKind, Memory, Op, Pointer};
use crate::source::function::parameter_list;
use crate::source::products::{definition, extra_factor, factors};
use crate::source::token::{Token, directives};

const VECTOR_BYTES: u64 = 24;
const SIZE: usize = 2;
const WIDE_TYPES: [&str; 6] = ["short", "int", "long", "float", "double", "size_t"];

/// A download of `n` elements between two arrays of `n * m`.
fn dropped_factor(evidence: &Evidence, call: &Call, id: BufferId) -> Option<String> {
    let allocation = allocation(evidence, id)?;
    let is_download = matches!(&call.op, Op::Copy(copy) if copy.from.buffer() == Some(id));
    let code = evidence.body_holding(&[&call.site, &allocation.site])?;
    let array = evidence.array(call, DESTINATION).filter(|_| is_download)?;
    let whole = factors(code, evidence.argument(allocation, 1)?)?;
    let missing = extra_factor(whole.clone(), &factors(code, evidence.argument(call, SIZE)?)?)?;
    // The host's array is as large: its declaration names the factor as often, itself or through a variable.
    let declared = &code[code.iter().position(|token| token.text == array)?..];
    let words = declared.iter().take_while(|token| token.text != ";");
    let named = words.filter_map(|word| factors(code, std::slice::from_ref(word))).flatten();
    let is_as_large = named.filter(|factor| *factor == missing).count()
        == whole.iter().filter(|factor| **factor == missing).count();
    (is_as_large && !missing.starts_with("sizeof")).then_some(missing)
}

/// `malloc(n)` for an array that a copy takes to have `n * sizeof(float)` bytes. The overrun can
/// wreck the heap before any call is made, so only the text is asked.
pub fn short_host_array(evidence: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    for function in evidence.functions.iter().filter(|function| !function.is_device) {
        let code = &function.body;
        let calls = |name: &'static str| {
            (1..code.len()).filter(move |&at| code[at - 1].text == name && code[at].text == "(")
        };
        let find = |open: usize| {
            let equals = code[..open].iter().rposition(|token| matches!(token.text, "=" | ";"))?;
            let array = code.get(equals.checked_sub(1)?).filter(|_| code[equals].text == "=")?.text;
            definition(code, array)?;
            let given = factors(code, parameter_list(code, open).next()?)?;
            let (copy, missing) = calls("cudaMemcpy").find_map(|copy| {
                let arguments: Vec<_> = parameter_list(code, copy).collect();
                let size = factors(code, arguments.get(SIZE)?)?;
                [DESTINATION, SOURCE]
                    .iter()
                    .find(|&&end| array_in(arguments[end]) == Some(array))?;
                Some((copy, extra_factor(size, &given)?))
            })?;
            let site = evidence.program.site_in(function.file, code[open].line);
            let message = format!(
                "{} allocates `{array}` without the factor `{missing}` that the copy on line {} has. `malloc` counts bytes, so the copy runs past the array's end.",
                line(&site),
                code[copy].line
            );
            let is_wide = WIDE_TYPES.iter().any(|kind| missing == format!("sizeof({kind})"));
            (is_wide || missing.parse::<u32>().is_ok_and(|times| times > 1))
                .then(|| Finding::error(FindingKind::OutOfBounds, site, message))
        };
        findings.extend(calls("malloc").filter_map(find));
    }
    findings
}

/// A call's size, followed by what the variables in it are defined as.
fn spelled_size<'e>(evidence: &Evidence<'e>, call: &Call, position: usize) -> Vec<&'e str> {
    let all = evidence.tokens(&call.site);
    let own = evidence.argument(call, position).unwrap_or(evidence.tokens_on(&call.site));
    let is_in_size =
        |at: usize| all[at].is_word() && own.iter().any(|token| token.text == all[at].text);
    let assigned = (1..all.len()).filter(|&at| all[at].text == "=" && is_in_size(at - 1));
    let values = assigned
        .flat_map(|at| all[at..].iter().take_while(|token| !matches!(token.text, ";" | ",")));
    let macros = directives(all).filter(|line| {
        line.get(2).is_some_and(|name| own.iter().any(|token| token.text == name.text))
    });
    own.iter().chain(values).chain(macros.flatten()).map(|token| token.text).collect()
}

/// What each `sizeof` measures, as in `["float", "*"]`.
fn measured<'s, 'e>(size: &'s [&'e str]) -> impl Iterator<Item = &'s [&'e str]> {
    size.split(|word| *word == "sizeof")
        .skip(1)
        .filter_map(|rest| rest.split(|word| *word == ")").next())
}

fn allocation<'e>(evidence: &Evidence<'e>, id: BufferId) -> Option<&'e Call> {
    let made = |call: &&Call| matches!(call.op, Op::Allocate { buffer, .. } if buffer == Some(id));
    evidence.run.calls.iter().find(made)
}

/// Why a call that covers only the first `moved` bytes of a buffer was meant to cover more.
fn why_short(evidence: &Evidence, call: &Call, id: BufferId, moved: u64) -> Option<String> {
    let (buffer, size) = (evidence.run.buffer(id)?, spelled_size(evidence, call, SIZE));
    let ends = [DESTINATION, SOURCE].map(|end| evidence.array(call, end));
    if measured(&size).any(|what| matches!(what, ["(", name] if ends.contains(&Some(name)))) {
        match moved {
            8 => return Some("That is the size of a pointer, not of its array".to_owned()),
            VECTOR_BYTES
                if evidence.tokens_on(&call.site).iter().any(|token| token.text == "data") =>
            {
                return Some(
                    "That is the size of a `std::vector` itself, not of its elements".to_owned(),
                );
            }
            _ => return None,
        }
    } else if size.contains(&"/") {
        return None;
    }
    let mut sizes = evidence.uses(id).map(|used| u64::from(used.element.bytes));
    let Some(element) = sizes.find(|&bytes| bytes > 1) else {
        let counts_elements = buffer.memory == Memory::Symbol
            && [4 * moved, 8 * moved].contains(&buffer.bytes)
            && !size.iter().any(|word| matches!(*word, "sizeof" | "*"));
        return counts_elements.then(|| "The size counts bytes, not elements".to_owned());
    };
    let launches = || evidence.uses(id).map(|used| used.launch);
    if moved == element
        || launches().any(|launch| launch.grid.count().saturating_mul(element) == moved)
    {
        // One result, or one for each block.
        return None;
    }
    let (elements, each) = (buffer.bytes / element, moved * element / buffer.bytes);
    let whole = allocation(evidence, id).map_or(Vec::new(), |made| spelled_size(evidence, made, 1));
    let has_right_size =
        size.windows(2).any(|pair| pair.contains(&"*") && pair.contains(&&*element.to_string()))
            || measured(&size).any(|what| measured(&whole).any(|other| other == what))
            || measured(&size).any(|what| {
                matches!((what, element), (["(", "int" | "float"], 4) | (["(", "double"], 8))
            });
    if !has_right_size {
        return (each.is_power_of_two() && each * elements == moved).then(|| {
            format!(
                "That is {each} for each of its {} elements, which have {element}",
                count(elements)
            )
        });
    }
    let has_a_thread_each = launches().any(|launch| launch.threads() >= elements);
    let factor = dropped_factor(evidence, call, id).filter(|_| has_a_thread_each)?;
    Some(format!("Its size lacks the factor `{factor}`, which both arrays have"))
}

/// All the copies of a buffer in one direction stop where a slip in their size would have them stop.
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
        let buffer = evidence.buffer(pointer).filter(|buffer| {
            let reach = if is_upload { buffer.written_to } else { buffer.read_to };
            buffer.memory.is_device_only() && moved < buffer.bytes && reach == moved
        })?;
        let why = why_short(evidence, call, id, moved)?;
        let message = format!(
            "{} covers {} of the {} bytes of `{}`. {why}, so the rest is left out.",
            line(&call.site),
            count(moved),
            count(buffer.bytes),
            buffer.name
        );
        Some(Finding::error(FindingKind::PartialCopy, call.site.clone(), message))
    };
    evidence.run.calls.iter().filter(|call| !call.failed()).find_map(find).into_iter().collect()
}

/// The number type in the array's declaration, as in `float *a, *b` or `std::vector<double> v(n)`.
fn element_type<'e>(code: &[Token<'e>], array: &str) -> Option<&'e str> {
    let at = code.iter().position(|token| token.text == array)?;
    let statement = code[..at].rsplit(|token| matches!(token.text, ";" | "{" | "}")).next()?;
    let is_filler =
        |token: &&Token| matches!(token.text, "const" | "static" | "std" | ":" | "vector" | "<");
    let kind = statement.iter().find(|token| !is_filler(token))?.text;
    let is_open = statement.iter().filter(|token| token.text == "(").count()
        > statement.iter().filter(|token| token.text == ")").count();
    let is_declared = !is_open && [kind, "*", ",", ">"].contains(&statement.last()?.text);
    (is_declared && matches!(kind, "int" | "float" | "double")).then_some(kind)
}

/// A copy between arrays of different number types.
pub fn mismatched_types(evidence: &Evidence) -> Vec<Finding> {
    let find = |call: &Call| {
        let code = evidence.body_holding(&[&call.site])?;
        let [to, from] = [DESTINATION, SOURCE].map(|end| {
            // A cast says that the author knows.
            let argument = evidence
                .argument(call, end)
                .filter(|tokens| tokens.iter().all(|token| token.text != "*"))?;
            let array = array_in(argument).filter(|&array| {
                argument
                    .iter()
                    .find(|token| token.is_word())
                    .is_some_and(|first| first.text == array)
            })?;
            Some((array, element_type(code, array)?))
        });
        let ((to, to_type), (from, from_type)) = (to?, from?);
        let message = format!(
            "{} copies the `{from_type}`s of `{from}` into the `{to_type}`s of `{to}`. A copy moves bytes and converts nothing, so the values come out as other numbers. Give both arrays one type.",
            line(&call.site)
        );
        // Keeping a float's bits in an `int` is how `atomicMax` and `atomicCAS` work on floats.
        let is_pun = [to_type, from_type].contains(&"int")
            && evidence.program.mentions(&["__float_as_int", "__int_as_float"]);
        (to_type != from_type && !is_pun)
            .then(|| Finding::error(FindingKind::MismatchedTypes, call.site.clone(), message))
    };
    evidence.copies().find_map(|(call, _)| find(call)).into_iter().collect()
}
