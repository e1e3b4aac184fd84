//! Faults that show in a kernel's text.

use std::ops::Range;

use super::evidence::{Evidence, line};
use crate::run::units::count;
use crate::run::{Finding, FindingKind};
use crate::source::function::Function;
use crate::source::stores::{assigns, stores_through};
use crate::source::token::{Token, closing};

fn text<'a>(body: &[Token<'a>], at: usize) -> &'a str {
    body.get(at).map_or("", |token| token.text)
}

/// Whether the name at `at` is declared there as a plain value, as in `float x = …`.
fn declares(body: &[Token], at: usize) -> bool {
    at > 0
        && body[at].is_word()
        && body[at - 1].is_word()
        && !matches!(text(body, at - 1), "else" | "return" | "do")
        && matches!(text(body, at + 1), "=" | ";")
}

fn statement_end(body: &[Token], at: usize) -> usize {
    (at..body.len()).find(|&end| text(body, end) == ";").unwrap_or(body.len())
}

fn has(tokens: &[Token], word: &str) -> bool {
    tokens.iter().any(|token| token.text == word)
}

/// The whole of the loop that begins at `at`.
fn loop_at(body: &[Token], at: usize) -> Option<Range<usize>> {
    let after_head = match text(body, at) {
        "for" | "while" => closing(body, at + 1)? + 1,
        "do" => at + 1,
        _ => return None,
    };
    let stop = (after_head..body.len()).find(|&next| matches!(text(body, next), "{" | ";"))?;
    match text(body, after_head) {
        "for" => Some(at..loop_at(body, after_head)?.end),
        _ if text(body, at) == "do" => Some(at..statement_end(body, closing(body, stop)?)),
        _ => Some(at..closing(body, stop).unwrap_or(stop)),
    }
}

/// Each launched kernel once, with its number of threads.
fn launched<'f, 'e>(evidence: &'f Evidence<'e>) -> Vec<(&'f Function<'e>, u64)> {
    let mut kernels = Vec::<(&Function, u64)>::new();
    for (call, launch) in evidence.accepted_launches() {
        let fresh = evidence
            .kernel(call)
            .filter(|kernel| !kernels.iter().any(|seen| std::ptr::eq(seen.0, *kernel)));
        kernels.extend(
            fresh.map(|kernel| (kernel, launch.grid.count().saturating_mul(launch.block.count()))),
        );
    }
    kernels
}

pub fn shadowed_index(evidence: &Evidence) -> Vec<Finding> {
    let find = |(kernel, threads): (&Function, u64)| {
        let body = &kernel.body;
        let is_index = |at: usize| {
            ["threadIdx", "blockIdx"]
                .iter()
                .any(|word| has(&body[at..statement_end(body, at)], word))
        };
        (0..body.len()).filter(|&outer| declares(body, outer) && is_index(outer)).find_map(|outer| {
            let name = text(body, outer);
            let inner = (outer + 1..body.len()).find(|&at| text(body, at) == name && declares(body, at) && !is_index(at))?;
            let scope = (inner.saturating_sub(5)..inner).find_map(|at| loop_at(body, at))?;
            // A guard alone, as in `if (i < n)`, does not give the thread an element of its own.
            let is_guard = |at: usize| text(body, at - 1) == "(" && text(body, at - 2) == "if" && matches!(text(body, at + 1), "<" | ">");
            let is_used = (outer + 1..body.len()).any(|at| text(body, at) == name && !scope.contains(&at) && !is_guard(at));
            let is_subscript = body[scope].windows(2).any(|pair| pair[0].text == "[" && pair[1].text == name);
            let site = evidence.program.site_in(kernel.file, body[inner].line);
            let message = format!(
                "{} declares a new `{name}`, which hides the thread's own `{name}` from line {}. So all {} threads run the whole loop, over the same elements.",
                line(&site),
                body[outer].line,
                count(threads)
            );
            (!is_used && is_subscript && threads > 1).then(|| Finding::error(FindingKind::ShadowedIndex, site, message))
        })
    };
    launched(evidence).into_iter().filter_map(find).collect()
}

/// The last assignment to `name` or one of its fields, if nothing can read the value afterwards.
fn dead_assignment(body: &[Token], name: &str) -> Option<usize> {
    let is_target = |at: usize| {
        let starts =
            matches!(text(body, at - 1), ";" | "{" | "}" | ")" | "else") || declares(body, at);
        text(body, at) == name
            && starts
            && assigns(body, if text(body, at + 1) == "." { at + 3 } else { at + 1 })
    };
    let targets: Vec<_> = (1..body.len()).filter(|&at| is_target(at)).collect();
    let last = *targets.last()?;
    let from = (0..last)
        .filter_map(|at| loop_at(body, at))
        .find(|range| range.contains(&last))
        .map_or(last, |range| range.start);
    let feeds_itself = |at: usize| {
        targets.iter().any(|&target| (target..statement_end(body, target)).contains(&at))
    };
    (!(from..body.len()).any(|at| text(body, at) == name && !feeds_itself(at))).then_some(last)
}

/// A result that goes to a by-value parameter or to a local variable, and no further.
pub fn lost_value(evidence: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (kernel, _) in launched(evidence) {
        let body = &kernel.body;
        let site = |at: usize| evidence.program.site_in(kernel.file, body[at].line);
        for parameter in kernel.parameters.iter().filter(|parameter| !parameter.is_indirect) {
            let Some(at) = dead_assignment(body, parameter.name) else { continue };
            let message = format!(
                "{} changes `{}`, a parameter passed by value. Each thread has its own copy, and the host's variable never sees it. Pass a pointer to device memory, and copy that back.",
                line(&site(at)),
                parameter.name
            );
            findings.push(Finding::error(FindingKind::ResultByValue, site(at), message));
        }
        findings.extend(never_stored(kernel).map(|(at, name, home)| {
            let message = format!(
                "{} puts a result in the local variable `{name}`, and nothing reads it again. The kernel never stores anything in `{home}`.",
                line(&site(at))
            );
            Finding::error(FindingKind::NeverStored, site(at), message)
        }));
    }
    findings
}

/// The assignment, its variable, and the array that was left waiting for it.
fn never_stored<'e>(kernel: &Function<'e>) -> Option<(usize, &'e str, &'e str)> {
    let body = &kernel.body;
    let writable = || {
        kernel
            .parameters
            .iter()
            .filter(|parameter| parameter.is_indirect && !parameter.is_const)
            .map(|parameter| parameter.name)
    };
    let unused = writable().find(|name| !name.is_empty() && !kernel.mentions(name));
    let is_private = |at: usize| {
        !body[at.saturating_sub(3)..at]
            .iter()
            .any(|token| matches!(token.text, "__shared__" | "volatile" | "static"))
    };
    (0..body.len()).rev().filter(|&at| declares(body, at) && is_private(at)).find_map(|declared| {
        let name = text(body, declared);
        let at = dead_assignment(body, name)?;
        let only_read = |array: &&str| {
            let mut mentions = (0..body.len()).filter(|&next| text(body, next) == *array);
            !stores_through(body, array)
                && mentions.all(|next| {
                    text(body, next + 1) == "[" && !matches!(text(body, next - 1), "&" | "(" | ",")
                })
        };
        let copied_from = writable()
            .filter(only_read)
            .find(|array| text(body, declared + 2) == *array && at > declared);
        let value = &body[at..statement_end(body, at)];
        let is_computed = at > declared
            || (has(value, "[") && value.iter().any(|token| "+-*/(".contains(token.text)));
        let stores_nothing = !body.iter().any(|token| token.text == "printf")
            && writable().all(|array| only_read(&array));
        let home = copied_from.or(unused).or(writable().next().filter(|_| stores_nothing))?;
        is_computed.then_some((at, name, home))
    })
}
