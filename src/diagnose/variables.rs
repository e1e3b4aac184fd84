//! Values that are lost in a local variable or a parameter, or that never had a start.

use super::evidence::{Evidence, line};
use crate::run::{Finding, FindingKind};
use crate::source::function::Function;
use crate::source::statements::{declares, loop_at, statement_end};
use crate::source::stores::{assigns, is_assigned, stores_through};
use crate::source::token::{Token, has, text};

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
        // A kernel that has another way to show its work may just be counting in a parameter.
        let shows_work = kernel.mentions("printf")
            || kernel.parameters.iter().any(|it| it.is_indirect && stores_through(body, it.name));
        let is_suspect = evidence.looks_wrong() || !shows_work;
        for parameter in kernel.parameters.iter().filter(|it| !it.is_indirect && is_suspect) {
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

/// Whether the function calls nothing, returns nothing, and assigns only to its own plain variables.
fn has_no_effect(function: &Function) -> bool {
    let body = &function.body;
    let is_call = |at: usize| {
        text(body, at + 1) == "(" && !matches!(text(body, at), "if" | "for" | "while" | "sizeof")
    };
    let is_own = |name| {
        function.parameters.iter().any(|parameter| parameter.name == name)
            || (0..body.len()).any(|at| text(body, at) == name && declares(body, at))
    };
    let stores_outside =
        |at: usize| is_assigned(body, at) && (text(body, at + 1) == "[" || !is_own(text(body, at)));
    !function.mentions("return")
        && function.parameters.iter().all(|parameter| !parameter.is_indirect)
        && !(0..body.len()).any(|at| body[at].is_word() && (is_call(at) || stores_outside(at)))
}

/// The last mention of `name`, if that is as in `cudaMalloc(&name, …)`.
fn dead_allocation(body: &[Token], name: &str) -> Option<usize> {
    let last = body.iter().rposition(|token| token.text == name)?;
    let is_allocated =
        body[last.saturating_sub(8)..last].iter().any(|token| token.text.starts_with("cudaMalloc"));
    (is_allocated && text(body, last - 1) == "&" && matches!(text(body, last + 1), "," | ")"))
        .then_some(last)
}

/// A function that changes its own copy of an argument, and means the caller's.
pub fn lost_in_helper(evidence: &Evidence) -> Vec<Finding> {
    let find = |function: &Function| {
        let body = &function.body;
        let mut by_value = function.parameters.iter().filter(|parameter| !parameter.is_reference);
        let (at, name) = by_value.find_map(|parameter| {
            let at = match function.is_device {
                true => dead_assignment(body, parameter.name).filter(|_| has_no_effect(function)),
                false => dead_allocation(body, parameter.name),
            };
            Some((at?, parameter.name))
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

/// Where a variable that is declared as in `float sum;` is first used, if that is as in `sum += …`.
fn unset_use(body: &[Token], declared: usize) -> Option<usize> {
    let name = text(body, declared);
    let is_unset =
        matches!(text(body, declared - 1), "int" | "unsigned" | "long" | "float" | "double")
            && matches!(text(body, declared - 2), ";" | "{" | "}" | "unsigned" | "long")
            && text(body, declared + 1) == ";"
            && !has(&body[declared.saturating_sub(4)..declared], "__shared__");
    let is_it = |at: &usize| text(body, *at) == name && !matches!(text(body, at - 1), "." | ">");
    let at = is_unset.then(|| (declared + 1..body.len()).find(is_it))??;
    (assigns(body, at + 1) && (text(body, at + 1) != "=" || text(body, at + 2) == name))
        .then_some(at)
}

/// A sum with no start. It lives in a register, where no access is watched.
pub fn unset_accumulator(evidence: &Evidence) -> Vec<Finding> {
    let find = |(kernel, _): (&Function, u64)| {
        let body = &kernel.body;
        let (declared, at) =
            (2..body.len()).find_map(|at| Some((body[at], unset_use(body, at)?)))?;
        let site = evidence.program.site_in(kernel.file, body[at].line);
        let message = format!(
            "{} builds on `{}`, which line {} declares without a value. A local variable starts as whatever its register held.",
            line(&site),
            declared.text,
            declared.line
        );
        Some(Finding::error(FindingKind::UninitializedRead, site, message))
    };
    evidence.launched_kernels().into_iter().filter_map(find).collect()
}
