//! Values that are lost in a local variable or a parameter, or that never had a start.

use super::evidence::{Evidence, line};
use crate::run::{Finding, FindingKind};
use crate::source::function::Function;
use crate::source::statements::{declares, has, loop_at, statement_end, text};
use crate::source::stores::{assigns, is_assigned, stores_through};
use crate::source::token::Token;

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
    for (kernel, _) in evidence.launched_kernels() {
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

/// A function whose only effect is on its own copy of an argument.
pub fn lost_in_helper(evidence: &Evidence) -> Vec<Finding> {
    let find = |function: &Function| {
        let body = &function.body;
        let is_call = |at: &usize| {
            body[at - 1].is_word()
                && text(body, *at) == "("
                && !matches!(text(body, at - 1), "if" | "for" | "while" | "sizeof")
        };
        let has_no_other_effect = || {
            let is_parameter = |name| {
                function
                    .parameters
                    .iter()
                    .any(|parameter| parameter.name == name && !parameter.is_indirect)
            };
            let is_own = |name| {
                is_parameter(name)
                    || (1..body.len()).any(|at| text(body, at) == name && declares(body, at))
            };
            !function.mentions("return")
                && !(1..body.len()).any(|at| is_call(&at))
                && function.parameters.iter().all(|parameter| !parameter.is_indirect)
                && (0..body.len()).all(|at| {
                    !body[at].is_word()
                        || !is_assigned(body, at)
                        || (is_own(text(body, at)) && text(body, at + 1) != "[")
                })
        };
        let (at, name) = function.parameters.iter().find_map(|parameter| {
            let last = body.iter().rposition(|token| token.text == parameter.name)?;
            let is_allocated = body[last.saturating_sub(8)..last]
                .iter()
                .any(|token| token.text.starts_with("cudaMalloc"))
                && text(body, last - 1) == "&"
                && matches!(text(body, last + 1), "," | ")")
                && !parameter.is_reference;
            let changed = dead_assignment(body, parameter.name)
                .filter(|_| function.is_device && has_no_other_effect());
            Some((changed.or(is_allocated.then_some(last))?, parameter.name))
        })?;
        let site = evidence.program.site_in(function.file, body[at].line);
        let message = format!(
            "{} changes `{name}`, which `{}` takes by value, so the caller's variable stays as it was. Take it by reference, or return it.",
            line(&site),
            function.name
        );
        let is_called = evidence.functions.iter().any(|caller| caller.mentions(function.name));
        is_called.then(|| Finding::error(FindingKind::ResultByValue, site, message))
    };
    evidence.functions.iter().filter(|function| !function.is_kernel).filter_map(find).collect()
}

/// `float sum;` and then `sum += …`. It lives in a register, where no access is watched.
pub fn unset_accumulator(evidence: &Evidence) -> Vec<Finding> {
    let find = |(kernel, _): (&Function, u64)| {
        let body = &kernel.body;
        let is_unset = |&at: &usize| {
            matches!(text(body, at - 1), "int" | "unsigned" | "long" | "float" | "double")
                && matches!(text(body, at - 2), ";" | "{" | "}" | "unsigned" | "long")
                && text(body, at + 1) == ";"
                && !has(&body[at.saturating_sub(4)..at], "__shared__")
        };
        (2..body.len()).filter(is_unset).find_map(|declared| {
            let name = text(body, declared);
            let at = (declared + 1..body.len()).find(|&at| text(body, at) == name && !matches!(text(body, at - 1), "." | ">"))?;
            let builds_on_it = assigns(body, at + 1) && (text(body, at + 1) != "=" || text(body, at + 2) == name);
            let site = evidence.program.site_in(kernel.file, body[at].line);
            let message = format!(
                "{} builds on `{name}`, which line {} declares without a value. A local variable starts as whatever its register held.",
                line(&site),
                body[declared].line
            );
            builds_on_it.then(|| Finding::error(FindingKind::UninitializedRead, site, message))
        })
    };
    evidence.launched_kernels().into_iter().filter_map(find).collect()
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
