//! Inputs that came too early, results that never came back, and results that are plain wrong.

use super::evidence::{Evidence, line};
use crate::run::units::{count, number};
use crate::run::{BufferId, Call, Ending, Finding, FindingKind, Memory, Op, Pointer, Transfer};
use crate::source::function::parameter_list;
use crate::source::stores::{is_assigned, stores_through};
use crate::source::token::Token;

/// The array in an argument such as `md.force`, `&v[0]` or `v.data()`.
fn array_in<'a>(argument: &[Token<'a>]) -> Option<&'a str> {
    let before_index = argument.split(|token| matches!(token.text, "[" | "+")).next()?;
    before_index
        .iter()
        .rfind(|token| token.is_word() && token.text != "data")
        .map(|token| token.text)
}

/// The host array at one end of a copy: 0 is the destination, 1 the source.
pub fn host_array<'e>(evidence: &Evidence<'e>, call: &Call, end: usize) -> Option<&'e str> {
    let tokens = evidence.tokens(&call.site);
    let name = tokens
        .iter()
        .position(|token| token.line == call.site.line && *token.text == *call.name)?;
    array_in(parameter_list(tokens, name + 1).nth(end)?)
}

/// Whether the code stores in the array, itself or through one of the program's functions.
fn changes(evidence: &Evidence, code: &[Token], array: &str) -> bool {
    let through_call = |at: usize| {
        let function = evidence
            .functions
            .iter()
            .find(|function| !function.is_kernel && function.name == code[at - 1].text)?;
        let position =
            parameter_list(code, at).position(|argument| array_in(argument) == Some(array))?;
        stores_through(&function.body, function.parameters.get(position)?.name).then_some(())
    };
    stores_through(code, array)
        || (1..code.len()).any(|at| code[at].text == "(" && through_call(at).is_some())
}

/// The host fills an array between its upload and the launch that uses it.
pub fn stale_upload(evidence: &Evidence) -> Vec<Finding> {
    let find = |(call, copy): (&Call, &Transfer)| {
        let (id, array) = (copy.to.buffer()?, host_array(evidence, call, 1)?);
        let follows = |later: &Call| {
            later.first > call.first
                && later.site.header == call.site.header
                && later.site.line > call.site.line
        };
        let launch = evidence.uses(id).map(|used| used.call).find(|later| follows(later))?;
        let tokens = evidence.tokens(&call.site);
        let start_of = |line: u32| tokens.partition_point(|token| token.line < line);
        let (before, between, after) = (
            &tokens[..start_of(call.site.line)],
            &tokens[start_of(call.site.line + 1) - 1..start_of(launch.site.line)],
            &tokens[start_of(launch.site.line)..],
        );
        let is_sent_again = evidence.copies().any(|(other, again)| {
            follows(other)
                && other.first < launch.first
                && (again.to.buffer() == Some(id) || host_array(evidence, other, 1) == Some(array))
        });
        let is_used_later = after
            .windows(3)
            .any(|at| at[2].text == array && at[0].text != "free" && at[1].text != "]");
        let is_certain =
            evidence.looks_wrong() || !(is_used_later || changes(evidence, before, array));
        if is_sent_again || !is_certain || !changes(evidence, between, array) {
            return None;
        }
        let changed_on = between.iter().find(|token| token.text == array)?.line;
        let message = format!(
            "{} uploads `{array}` before line {changed_on} computes it. A copy is a snapshot, so the launch on line {} gets the earlier values.",
            line(&call.site),
            launch.site.line
        );
        Some(Finding::error(FindingKind::StaleUpload, call.site.clone(), message))
    };
    evidence
        .copies()
        .filter(|(call, copy)| !call.failed() && copy.from == Pointer::Host)
        .filter_map(find)
        .collect()
}

/// A kernel's output that no copy and no later kernel ever takes.
pub fn not_copied_back(evidence: &Evidence) -> Vec<Finding> {
    let run = evidence.run;
    let Some(last_launch) = evidence.accepted_launches().map(|(call, _)| call.last).max() else {
        return Vec::new();
    };
    let fetches_anything = evidence
        .copies()
        .any(|(call, copy)| call.last > last_launch && copy.from.buffer().is_some());
    // A benchmark may well throw its results away, and a kernel may print them.
    let has_other_purpose = evidence.program.mentions(&[
        "cudaEventElapsedTime",
        "chrono",
        "clock",
        "gettimeofday",
        "clock_gettime",
    ]) || evidence
        .functions
        .iter()
        .any(|function| function.is_device && function.mentions("printf"))
        || run
            .buffers
            .iter()
            .any(|buffer| !buffer.memory.is_device_only() && buffer.memory != Memory::Pinned);
    let shows_results = !run.stdout.is_empty() && matches!(run.ending, Ending::Exited { .. });
    let find = |(id, buffer): (u32, &crate::run::Buffer)| {
        let id = BufferId(id);
        let used = evidence
            .uses(id)
            .max_by_key(|used| used.call.last)
            .filter(|used| buffer.memory == Memory::Device && !used.read_only)?;
        let kernel = evidence.kernel(used.call)?;
        let is_fetched = evidence
            .copies()
            .any(|(call, copy)| call.last > used.call.first && copy.from.buffer() == Some(id));
        let name = kernel.parameters.get(used.position)?.name;
        // Beside outputs that are fetched, this one may be scratch space, unless nothing ever reads it.
        let is_only_stored =
            |at: usize| kernel.body[at].text != name || is_assigned(&kernel.body, at);
        let is_forgotten = !fetches_anything
            || (used.call.last == last_launch
                && used.call.count == 1
                && (0..kernel.body.len()).all(is_only_stored));
        let matters = evidence.looks_wrong() || (shows_results && !has_other_purpose);
        (is_forgotten && matters && !is_fetched && stores_through(&kernel.body, name))
            .then_some(())?;
        let fate =
            run.calls.iter().filter(|call| call.last > used.call.last).find_map(|call| match &call
                .op
            {
                Op::Copy(copy) if copy.to.buffer() == Some(id) => Some((call, "overwrites")),
                Op::Free { pointer } if pointer.buffer() == Some(id) => Some((call, "frees")),
                _ => None,
            });
        let then =
            fate.map_or(String::new(), |(call, verb)| format!(" {} {verb} it.", line(&call.site)));
        let message = format!(
            "The kernel on {} writes `{}`, and nothing copies it back, so the host still has its old values.{then}",
            used.call.site, buffer.name
        );
        let site = fate
            .filter(|fate| fate.1 == "overwrites")
            .map_or(&used.call.site, |(call, _)| &call.site);
        Some(Finding::error(FindingKind::ResultNotCopiedBack, site.clone(), message))
    };
    (0..).zip(&run.buffers).filter_map(find).collect()
}

/// What is left to say when no rule knows the cause.
pub fn wrong_result(evidence: &Evidence) -> Vec<Finding> {
    let find = |check: &crate::run::Check| {
        let first = check.first_wrong.first()?;
        let (got, want) = (number(first.got.0), number(first.want.0));
        let what = match check.total {
            1 => format!("`{}` is {got}, and should be {want}", check.name),
            total => format!(
                "{} of the {} values of `{}` are wrong; [{}] is {got}, and should be {want}",
                count(check.wrong),
                count(total),
                check.name,
                count(first.index)
            ),
        };
        let next = match evidence.run.source {
            crate::run::Source::Sim => "No access was at fault either, so look at the arithmetic",
            _ => "The simulator and its thread map show races and bad indices that a GPU hides",
        };
        Some(Finding::error(
            FindingKind::WrongResult,
            check.site.clone(),
            format!("Every call succeeded, yet {what}. {next}."),
        ))
    };
    evidence.run.checks.iter().find_map(find).into_iter().collect()
}

/// Host code that assigns or prints a device variable gets the host's stand-in.
pub fn device_variable_in_host_code(evidence: &Evidence) -> Vec<Finding> {
    let variables = evidence.run.buffers.iter().filter(|buffer| buffer.memory == Memory::Symbol);
    let find = |variable: &crate::run::Buffer| {
        evidence.functions.iter().filter(|function| !function.is_device).find_map(|function| {
            let body = &function.body;
            let is_printed = |at: usize| {
                let statement: Vec<_> = body[..at].iter().rev().map(|token| token.text).take_while(|text| !matches!(*text, ";" | "{" | "}")).collect();
                statement.iter().any(|word| matches!(*word, "printf" | "cout")) && !statement.iter().any(|word| *word == "sizeof" || word.starts_with("cuda")) && statement[0] != "&"
            };
            let at = function.uses_of_global(&variable.name).into_iter().find(|&at| is_assigned(body, at) || is_printed(at))?;
            let site = evidence.program.site_in(function.file, body[at].line);
            let (verb, cure) = if is_assigned(body, at) { ("sets", "cudaMemcpyToSymbol") } else { ("reads", "cudaMemcpyFromSymbol") };
            let message = format!("{} {verb} the host's stand-in for the device variable `{}`, not the one that kernels see. Use `{cure}`.", line(&site), variable.name);
            Some(Finding::error(FindingKind::DeviceVariableOnHost, site, message))
        })
    };
    variables.filter_map(find).collect()
}
