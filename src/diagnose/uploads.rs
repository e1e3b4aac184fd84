//! Inputs that were sent before they were made, or after they were needed.

use super::evidence::{Evidence, line};
use super::host_code::{DESTINATION, SOURCE, around, is_freed};
use crate::run::{Buffer, BufferId, Call, Finding, FindingKind, Memory, Op, Pointer, Transfer};
use crate::source::token::{Token, after_subscripts, has};

/// The host fills an array between its upload and the launch that uses it.
pub fn stale_upload(evidence: &Evidence) -> Vec<Finding> {
    let find = |(call, copy): (&Call, &Transfer)| {
        let (id, array) = (copy.to.buffer()?, evidence.array(call, SOURCE)?);
        let follows = |later: &Call| later.first > call.first && later.site.line > call.site.line;
        let launch = evidence.uses(id).map(|used| used.call).find(|later| follows(later))?;
        let body = evidence.body_holding(&[&call.site, &launch.site])?;
        let [before, rest] = around(body, call.site.line);
        let [between, after] = around(rest, launch.site.line);
        let changed_on = evidence.changes(between, array)?;
        let is_sent_again = evidence.copies().any(|(other, again)| {
            follows(other)
                && other.first < launch.first
                && (again.to.buffer() == Some(id) || evidence.array(other, SOURCE) == Some(array))
        });
        // New values that the host goes on to use may be its own reference, and no input. And an
        // array that held input may be wiped, to prove that the download fills it.
        let next_use = (0..after.len()).find(|&at| after[at].text == array && !is_freed(after, at));
        let is_download = |at: usize| {
            evidence.copies().any(|(download, _)| {
                download.site.line == after[at].line
                    && evidence.array(download, DESTINATION) == Some(array)
            })
        };
        let is_certain = evidence.looks_wrong()
            || next_use.map_or(evidence.changes(before, array).is_none(), |at| {
                is_download(at) && is_blank(before, array)
            });
        let message = format!(
            "{} uploads `{array}` before line {changed_on} computes it. A copy is a snapshot, so the launch on line {} gets the earlier values.",
            line(&call.site),
            launch.site.line
        );
        (is_certain && !is_sent_again)
            .then(|| Finding::error(FindingKind::StaleUpload, call.site.clone(), message))
    };
    evidence
        .copies()
        .filter(|(call, copy)| !call.failed() && copy.from == Pointer::Host)
        .filter_map(find)
        .collect()
}

/// Whether all that the code does with the array is to declare it, with no values but zeros.
fn is_blank(code: &[Token], array: &str) -> bool {
    let is_it = |at: &usize| {
        code[*at].text == array
            && !code[at.saturating_sub(2)..*at].iter().any(|token| token.text == "sizeof")
    };
    let [at] = (0..code.len()).filter(is_it).collect::<Vec<_>>()[..] else { return false };
    let end = after_subscripts(code, at + 1);
    let rest: Vec<_> =
        code[end..].iter().map(|token| token.text).take_while(|text| *text != ";").collect();
    match rest[..] {
        []
        | [",", ..]
        | ["(", _, ")", ..]
        | ["{", "}", ..]
        | ["=", "{", "}", ..]
        | ["=", "{", "0", "}", ..] => true,
        ["=", "new", .., "]"] => true,
        _ => rest.iter().any(|word| matches!(*word, "malloc" | "calloc")),
    }
}

/// A kernel reads a `__constant__` that has no initializer, and nothing has set it by then.
pub fn unset_constant(evidence: &Evidence) -> Vec<Finding> {
    let find = |(id, variable): (u32, &Buffer)| {
        let declaration = evidence
            .tokens_on(&variable.site)
            .split(|token| token.text == ";")
            .find(|statement| has(statement, &variable.name))?;
        let has = |word| has(declaration, word);
        let ends_here = evidence.tokens_on(&variable.site).last()?.text == ";";
        (has("__constant__") && ends_here && !["=", "{", "("].into_iter().any(has)).then_some(())?;
        let reads_it = |call: &&Call| {
            evidence
                .kernel(call)
                .is_some_and(|kernel| !kernel.uses_of_global(&variable.name).is_empty())
        };
        let launch = evidence
            .accepted_launches()
            .map(|(call, _)| call)
            .filter(reads_it)
            .max_by_key(|call| call.last)?;
        let writes_it = |call: &&Call| match &call.op {
            Op::Copy(Transfer { to, .. }) | Op::Fill { to, .. } => {
                to.buffer() == Some(BufferId(id))
            }
            _ => false,
        };
        let first_write = evidence.run.calls.iter().filter(writes_it).min_by_key(|call| call.first);
        let when = match first_write {
            Some(call) if call.first < launch.last => return None,
            Some(call) => format!("{} sets it only afterwards", line(&call.site)),
            None => "Set it first, with `cudaMemcpyToSymbol`".to_owned(),
        };
        let message = format!(
            "The kernel on {} reads the constant `{}` while that is still all zeros. {when}.",
            launch.site, variable.name
        );
        Some(Finding::error(FindingKind::StaleUpload, launch.site.clone(), message))
    };
    let variables =
        (0..).zip(&evidence.run.buffers).filter(|(_, buffer)| buffer.memory == Memory::Symbol);
    variables.filter_map(find).collect()
}
