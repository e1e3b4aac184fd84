//! Results that never came back, and results that are plain wrong.

use super::evidence::{Evidence, SOURCE, Seen};
use super::finding::{Lead, Weight};
use super::uploads::host_mentions;
use super::{Cause, Sign};
use crate::run::{Effect, Ending, Fact, FindingKind, NeverRead, Op};
use crate::source::scopes::{Expression, Form, Mention, Usage, Variable};

const TIMERS: [&str; 6] =
    ["cudaEventElapsedTime", "now", "clock", "gettimeofday", "clock_gettime", "omp_get_wtime"];

/// Scratch space and a benchmark's results go unread too, so an error needs a sign that the host wanted them.
pub fn never_read(evidence: &Evidence) -> Vec<Lead> {
    let find = |seen: Seen| {
        let Fact::NeverRead(output) = seen.fact else { return None };
        let is_printed =
            |it: &&Mention| !it.assigns() && it.usage != Usage::Measured && it.site() > seen.site;
        if let Some(mention) = host_mentions(evidence, &output.buffer).find(is_printed) {
            let cause =
                Cause::StandInUsed { variable: output.buffer.clone(), effect: Effect::Read };
            return Some(seen.explained(FindingKind::DeviceVariableOnHost, mention.site(), cause));
        }
        let is_whole =
            matches!(evidence.run.ending, Ending::Exited { .. }) || evidence.has_failed();
        if !is_whole || evidence.has_left_early() {
            return None;
        }
        let is_all = !output.had_other_use;
        let overwritten = output.overwritten_by.clone().filter(|_| is_all).map(Sign::Overwritten);
        let sign = overwritten
            .or_else(|| fetched_another(output))
            .or_else(|| reads_old_values(evidence, output));
        let first_launch = evidence.accepted_launches().map(|(call, _)| call.first).min();
        let has_download = evidence
            .copies()
            .any(|(call, copy)| copy.from.buffer().is_some() && Some(call.last) > first_launch);
        let is_timed = evidence.program.mentions(&TIMERS);
        let certain_if = |is_so| if is_so { Weight::Certain } else { Weight::Likely };
        let (site, weight) = match &sign {
            Some(Sign::Overwritten(site)) => (site, certain_if(!is_timed)),
            Some(Sign::FetchedAnother { site, .. }) => (site, Weight::Certain),
            Some(Sign::ReadsOldValues { .. }) => (seen.site, certain_if(is_all && !has_download)),
            None if is_all && output.is_last_launch && !is_timed => (seen.site, Weight::Likely),
            None => (seen.site, Weight::Faint),
        };
        let cause = Cause::NotFetched { output: output.clone(), sign: sign.clone() };
        Some(seen.explained(FindingKind::ResultNotCopiedBack, site, cause).weighing(weight))
    };
    evidence.seen().filter_map(find).collect()
}

fn fetched_another(output: &NeverRead) -> Option<Sign> {
    let (buffer, site) = output.fetched_instead.clone()?;
    (output.is_last_launch && !output.had_other_use)
        .then_some(Sign::FetchedAnother { buffer, site })
}

/// Host code below the launch reads the array that the buffer was uploaded from, or a variable that nothing sets.
fn reads_old_values(evidence: &Evidence, output: &NeverRead) -> Option<Sign> {
    let scopes = evidence.scopes();
    let uploads = evidence.copies().filter(|(_, copy)| evidence.is_named(copy.to, &output.buffer));
    let twins = uploads
        .filter_map(|(call, _)| evidence.variable(call, SOURCE))
        .filter(|_| !output.had_other_use);
    let is_idle = |it: &Mention| it.usage == Usage::Measured || scopes.callee(it) == Some("free");
    let changes =
        |variable: &Variable, it: &Mention| scopes.may_change(it, variable.form != Form::Value);
    let is_below = |it: &Mention| *it.site() > output.launch.site;
    let is_never_set = |variable: &&Variable| {
        let is_blank = match variable.form {
            Form::Value => variable.value == Some(Expression::Number(0)) && !variable.is_const,
            Form::Reference => false,
            _ => scopes.starts_blank(variable),
        };
        let is_used_above = |it: &Mention| !is_below(it) && !is_idle(it) && it.is_indirect;
        let is_on_host = scopes.function_of(variable).is_some_and(|it| !it.is_device);
        is_on_host
            && is_blank
            && !variable.is_parameter
            && !variable.mentions.iter().any(|it| changes(variable, it) || is_used_above(it))
    };
    twins.chain(scopes.variables.iter().filter(is_never_set)).find_map(|variable| {
        let later: Vec<_> =
            variable.mentions.iter().filter(|it| is_below(it) && !is_idle(it)).collect();
        let is_read = |it: &Mention| match scopes.callee(it) {
            Some(callee) => !callee.starts_with("cuda"),
            None => it.is_indirect || (variable.form == Form::Value && scopes.is_printed(it)),
        };
        let first = later
            .first()
            .filter(|it| is_read(it) && !later.iter().any(|it| changes(variable, it)))?;
        Some(Sign::ReadsOldValues { name: variable.name.clone(), site: first.site().clone() })
    })
}

/// A warm-up is overwritten too, but by a launch as large as itself.
pub fn superseded(evidence: &Evidence) -> Vec<Lead> {
    let seen = evidence.seen().filter(|seen| matches!(seen.fact, Fact::Superseded { .. }));
    seen.map(|seen| seen.lead(FindingKind::OverwrittenResult).weighing(Weight::Likely)).collect()
}

/// What is left to say when no rule knows the cause.
pub fn wrong_result(evidence: &Evidence) -> Vec<Lead> {
    let run = evidence.run;
    let was_simulated = run.was_simulated();
    let launched = run.calls.iter().any(|call| matches!(call.op, Op::Launch(_) | Op::Opaque));
    let wrong = run.checks.iter().find(|check| !check.first_wrong.is_empty());
    let lead = wrong.map(|check| {
        let cause = Cause::WrongResult { check: Box::new(check.clone()), was_simulated, launched };
        evidence.lead(FindingKind::WrongResult, &check.site, cause)
    });
    lead.into_iter().collect()
}
