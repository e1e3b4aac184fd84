//! Results that never came back, and results that are plain wrong.

use super::evidence::{Evidence, line};
use super::host_code::{DESTINATION, SOURCE, around, is_freed};
use crate::run::units::{count, number};
use crate::run::{Buffer, BufferId, Call, Ending, Finding, FindingKind, Memory, Op};
use crate::source::stores::{is_assigned, stores_through};

const TIMERS: [&str; 6] =
    ["cudaEventElapsedTime", "now", "clock", "gettimeofday", "clock_gettime", "omp_get_wtime"];

/// `d_sum`, `dev_sum`, `sum_d`, `h_sum` and `sum` are all one thing to their author.
fn stem(name: &str) -> &str {
    let is_side = |part: &&str| matches!(*part, "d" | "dev" | "device" | "gpu" | "h" | "host");
    match (name.split_once('_'), name.rsplit_once('_')) {
        (Some((side, rest)), _) if is_side(&side) => rest,
        (_, Some((rest, side))) if is_side(&side) => rest,
        _ => name,
    }
}

/// The host's own version of the buffer, and the line that next reads an element of it as it was
/// before the launch.
fn stale_read<'e>(evidence: &Evidence<'e>, id: BufferId, launch: &Call) -> Option<(&'e str, u32)> {
    let [_, after] = around(evidence.body_holding(&[&launch.site])?, launch.site.line);
    let name = &*evidence.run.buffer(id)?.name;
    let partners =
        evidence.copies().filter_map(|(call, copy)| match (copy.to.buffer(), copy.from.buffer()) {
            (Some(to), None) if to == id => evidence.array(call, SOURCE),
            (None, Some(from)) if from == id => evidence.array(call, DESTINATION),
            _ => None,
        });
    let namesakes = after
        .iter()
        .map(|token| token.text)
        .filter(|word| *word != name && stem(word) == stem(name));
    partners.chain(namesakes.take(1)).find_map(|array| {
        let at = (1..after.len()).find(|&at| after[at].text == array && !is_freed(after, at))?;
        let is_read =
            after.get(at + 1)?.text == "[" && after[at - 1].text != "&" && !is_assigned(after, at);
        let is_declared = after[at - 1].is_word() && after[at - 1].text != "return";
        (is_read && !is_declared && evidence.changes(after, array).is_none())
            .then_some((array, after[at].line))
    })
}

/// A kernel's output that no copy and no later kernel ever takes.
pub fn not_copied_back(evidence: &Evidence) -> Vec<Finding> {
    let run = evidence.run;
    let Some(last_launch) = evidence.accepted_launches().map(|(call, _)| call.last).max() else {
        return Vec::new();
    };
    // A library or a graph may have fetched it.
    if run.calls.iter().any(|call| call.op == Op::Opaque) {
        return Vec::new();
    }
    let fetches_anything = evidence
        .copies()
        .any(|(call, copy)| call.last > last_launch && copy.from.buffer().is_some());
    // A benchmark may well throw its results away. A kernel may print them, or leave them where the host sees them.
    let is_timed = evidence.program.mentions(&TIMERS);
    let has_other_way = evidence.device_prints()
        || run
            .buffers
            .iter()
            .any(|buffer| !buffer.memory.is_device_only() && buffer.memory != Memory::Pinned);
    let shows_results = !run.stdout.is_empty() && matches!(run.ending, Ending::Exited { .. });
    let find = |(id, buffer): (u32, &Buffer)| {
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
        // After a launch whose results were fetched, another may be there only to be timed.
        let is_first = evidence.uses(id).all(|other| other.call.first >= used.call.first)
            || buffer.read_to == 0;
        let stale = stale_read(evidence, id, used.call).filter(|_| is_first);
        let matters = evidence.looks_wrong()
            || (shows_results && !has_other_way && (stale.is_some() || !is_timed));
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
        let so = stale.map_or("the host still has its old values".to_owned(), |(array, line)| {
            format!("line {line} reads the old values in `{array}`")
        });
        let message = format!(
            "The kernel on {} writes `{}`, and nothing copies it back, so {so}.{then}",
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
