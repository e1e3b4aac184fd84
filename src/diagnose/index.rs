//! Kernels that lose their thread's index.

use super::evidence::{Evidence, line};
use crate::run::units::count;
use crate::run::{Finding, FindingKind};
use crate::source::function::Function;
use crate::source::statements::{declares, loop_at, statement_end};
use crate::source::stores::is_assigned;
use crate::source::token::{Token, has, text};

pub fn shadowed_index(evidence: &Evidence) -> Vec<Finding> {
    let find = |(kernel, threads): (&Function, u64)| {
        let body = &kernel.body;
        let mut indices = (0..body.len()).filter(|&at| declares(body, at) && is_index(body, at));
        let (outer, inner) =
            indices.find_map(|outer| Some((outer, hiding_loop(evidence, kernel, outer)?)))?;
        let (name, site) =
            (body[outer].text, evidence.program.site_in(kernel.file, body[inner].line));
        let message = format!(
            "{} declares a new `{name}`, which hides the thread's own `{name}` from line {}. So all {} threads run the whole loop, over the same elements.",
            line(&site),
            body[outer].line,
            count(threads)
        );
        (threads > 1).then(|| Finding::error(FindingKind::ShadowedIndex, site, message))
    };
    evidence.launched_kernels().into_iter().filter_map(find).collect()
}

fn is_index(body: &[Token], at: usize) -> bool {
    ["threadIdx", "blockIdx"].iter().any(|word| has(&body[at..statement_end(body, at)], word))
}

/// Where a loop harmfully declares the name of the index at `outer` again.
fn hiding_loop(evidence: &Evidence, kernel: &Function, outer: usize) -> Option<usize> {
    let (body, name) = (&kernel.body, kernel.body[outer].text);
    let mentions = || (outer + 1..body.len()).filter(|&at| text(body, at) == name);
    let inner = mentions().find(|&at| declares(body, at) && !is_index(body, at))?;
    let scope = (inner.saturating_sub(5)..inner).find_map(|at| loop_at(body, at))?;
    let subscripts = || mentions().filter(|&at| scope.contains(&at) && text(body, at - 1) == "[");
    // A guard alone, as in `if (i < n)`, does not give the thread an element of its own.
    let is_guard = |at: usize| {
        [text(body, at - 2), text(body, at - 1)] == ["if", "("]
            && matches!(text(body, at + 1), "<" | ">")
    };
    if mentions().all(|at| scope.contains(&at) || is_guard(at)) {
        return subscripts().next().map(|_| inner);
    }
    // The thread's own index is in use as well, so only a race shows that the loop is at fault.
    let is_parameter =
        |at| kernel.parameters.iter().any(|parameter| parameter.name == text(body, at));
    let stores_by_it = subscripts()
        .any(|at| text(body, at + 1) == "]" && is_parameter(at - 2) && is_assigned(body, at - 2));
    let is_for_one_thread =
        (outer..inner).any(|at| [text(body, at), text(body, at + 1)] == ["=", "="]);
    let lines = body[outer].line..=body.get(scope.end)?.line;
    let mut seen = evidence.run.observed.iter();
    let races =
        seen.any(|finding| finding.kind == FindingKind::Race && lines.contains(&finding.site.line));
    (stores_by_it && races && !is_for_one_thread).then_some(inner)
}
