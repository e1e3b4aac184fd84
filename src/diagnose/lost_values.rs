//! Values that a program works out and loses, or that never had a start.

use super::Cause;
use super::evidence::{Evidence, Seen};
use super::finding::{Lead, Weight};
use crate::run::{Call, Concern, Deed, Fact, FetchedUnchanged, FindingKind, Op, Pointer};
use crate::source::scopes::{Expression, Form, Usage, Variable, bytes_of};

fn unchanged<'e>(
    evidence: &Evidence<'e>,
) -> impl Iterator<Item = (Seen<'e>, &'e FetchedUnchanged)> {
    evidence.seen().filter_map(|seen| match seen.fact {
        Fact::FetchedUnchanged(fetch) => Some((seen, fetch)),
        _ => None,
    })
}

/// A local variable lives in a register, and the compiler may do anything with one that has no
/// value. It reads the register as it is, makes it NaN, or drops the store that the result goes to.
pub fn unset_variable(evidence: &Evidence) -> Vec<Lead> {
    let is_trace = |seen: &Seen| match seen.fact {
        Fact::UnsetRegister => true,
        Fact::Act(act) => matches!(act.deed, Deed::NotFinite { .. }),
        Fact::FetchedUnchanged(fetch) => !fetch.could_be_written,
        _ => false,
    };
    let (traces, kind) =
        (evidence.seen().filter(is_trace).collect::<Vec<_>>(), FindingKind::UninitializedRead);
    let warned = evidence.warned(Concern::UsedBeforeSet);
    let warned = warned.filter(|(site, _)| evidence.scopes().is_in_device_code(site));
    let warned = warned.map(|(site, cause)| evidence.lead(kind, site, cause));
    if traces.is_empty() && !evidence.has_failed() {
        return warned.collect();
    }
    let explain = |variable: &Variable| {
        let site = evidence.scopes().unset_use(variable)?;
        let cause =
            Cause::UnsetVariable { name: variable.name.clone(), declared: variable.site().clone() };
        let function = evidence.scopes().function_of(variable)?;
        let is_near = |it: &&Seen| *it.fact != Fact::UnsetRegister || function.lines.hold(it.site);
        Some(match traces.iter().find(is_near) {
            Some(trace) => trace.explained(kind, site, cause),
            None => evidence.lead(kind, site, cause).weighing(Weight::Likely),
        })
    };
    evidence.scopes().device_variables().filter_map(explain).chain(warned).collect()
}

/// The compiled kernel has no use for an argument that its source changes.
pub fn lost_parameter(evidence: &Evidence) -> Vec<Lead> {
    let find = |seen: Seen| {
        let Fact::UnusedArgument { launch, position } = seen.fact else { return None };
        let scopes = evidence.scopes();
        let parameter = scopes.parameter(scopes.kernel(&launch.kernel, None)?, *position)?;
        let site = scopes.dead_value(parameter).filter(|_| parameter.is_private_value())?;
        // One that is also read is only a local variable that costs no declaration.
        let is_only_set =
            parameter.mentions.iter().all(|it| it.assigns() || it.statement.hold(site));
        let cause = Cause::LostParameter { name: parameter.name.clone(), function: None };
        is_only_set.then(|| seen.explained(FindingKind::ResultByValue, site, cause))
    };
    evidence.seen().filter_map(find).collect()
}

/// No call ever uses a buffer, whose address went to a helper's own copy of a pointer.
pub fn lost_allocation(evidence: &Evidence) -> Vec<Lead> {
    let is_in_trouble = evidence.run.failed_calls().next().is_some() || evidence.has_failed();
    let find = |call: &Call| {
        let Op::Allocate { buffer: Some(id), .. } = call.op else { return None };
        let leads_there = |pointer: Pointer| pointer.buffer() == Some(id);
        let is_used = evidence.uses(id).next().is_some()
            || evidence
                .run
                .calls
                .iter()
                .any(|it| matches!(it.op, Op::Free { pointer } if leads_there(pointer)));
        let (argument, variable) = evidence.argument(call, 0).zip(evidence.variable(call, 0))?;
        let is_own_copy = argument.is_address
            && argument.text == variable.name
            && variable.is_parameter
            && variable.form == Form::Pointer;
        let function = evidence.scopes().function_of(variable)?;
        let is_returned = function.returns.iter().any(|it| it.1 == argument.variable);
        let cause = Cause::LostParameter {
            name: variable.name.clone(),
            function: Some(function.name.clone()),
        };
        (is_own_copy && !is_used && !is_returned)
            .then(|| evidence.lead(FindingKind::ResultByValue, &call.site, cause))
    };
    evidence.run.calls.iter().filter(|_| is_in_trouble).filter_map(find).collect()
}

/// The host fetches a buffer that the compiled kernel cannot write, and the source drops a result.
pub fn never_stored(evidence: &Evidence) -> Vec<Lead> {
    let find = |(seen, fetch): (Seen, &FetchedUnchanged)| {
        let scopes = evidence.scopes();
        let kernel = scopes.kernel(&fetch.launch.kernel, None);
        let is_at_work = |variable: &&Variable| {
            let function = scopes.function_of(variable);
            variable.is_private_value()
                && function.is_some_and(|it| {
                    !it.is_kernel || kernel.is_some_and(|kernel| std::ptr::eq(it, kernel))
                })
        };
        let dead = scopes.device_variables().filter(is_at_work);
        let mut dead: Vec<_> = dead.filter_map(|it| Some((it, scopes.dead_value(it)?))).collect();
        let is_meant = |variable| {
            is_computed(variable) && (fetch.held_nothing || has_idle_home(evidence, variable))
        };
        dead.sort_by_key(|&(variable, _)| is_meant(variable));
        let (variable, site) = dead.pop().filter(|(variable, _)| is_computed(variable))?;
        let (name, function) = (variable.name.clone(), scopes.function_of(variable)?);
        let lead = if variable.is_parameter {
            let function = (!function.is_kernel).then(|| function.name.clone());
            seen.explained(
                FindingKind::ResultByValue,
                site,
                Cause::LostParameter { name, function },
            )
        } else {
            // Where many lines change a copy, the line that makes it is the one to look at.
            let changes = variable.mentions.iter().filter(|it| it.assigns()).count();
            let is_copy = changes > 1
                && variable.sources.iter().any(|&id| scopes.variables[id].form == Form::Pointer)
                && variable.value == Some(Expression::Unknown);
            let site = if is_copy { variable.site() } else { site };
            seen.explained(
                FindingKind::NeverStored,
                site,
                Cause::DeadValue { name, buffer: fetch.buffer.clone(), is_copy },
            )
        };
        Some(lead.certain_if(is_meant(variable), Weight::Likely))
    };
    unchanged(evidence).filter(|(_, fetch)| !fetch.could_be_written).filter_map(find).collect()
}

/// Unlike a copy of an element that is merely left over, or an index that moves on once too often.
fn is_computed(variable: &Variable) -> bool {
    let Some(last) = variable.mentions.last() else {
        let is_worked_out =
            matches!(variable.value, Some(Expression::Binary(..) | Expression::Unknown));
        return is_worked_out && variable.sources.len() > 2;
    };
    let is_whole =
        bytes_of(&variable.kind).is_some() && !matches!(&*variable.kind, "float" | "double");
    let was_of_use = variable.mentions.iter().any(|it| it.usage == Usage::Read);
    !(is_whole && was_of_use && last.usage == Usage::Updated)
}

/// Whether its function has no way to give a result, or has an array that it could write and does
/// not: the value's own origin, or one that it never names.
fn has_idle_home(evidence: &Evidence, variable: &Variable) -> bool {
    let scopes = evidence.scopes();
    let Some(function) = scopes.function_of(variable) else { return false };
    let origins = scopes.origins(variable);
    let parameters = || function.parameters.iter().flatten();
    let has_no_way_out = function.returns.is_empty()
        && parameters().all(|&id| scopes.variables[id].is_private_value());
    has_no_way_out
        || parameters().any(|id| {
            let array = &scopes.variables[*id];
            let is_idle = array.form == Form::Pointer
                && !array.is_const
                && !array.mentions.iter().any(|it| it.assigns());
            is_idle && (array.mentions.is_empty() || origins.contains(id))
        })
}

/// Fetching an input again is no fault, but fetching what nothing has written is.
pub fn fetched_unchanged(evidence: &Evidence) -> Vec<Lead> {
    let lead = |(seen, fetch): (Seen, &FetchedUnchanged)| {
        seen.lead(FindingKind::NeverStored).weighing(
            match (fetch.held_nothing, fetch.could_be_written) {
                (true, false) => Weight::Certain,
                (true, true) => Weight::Likely,
                (false, _) => Weight::Faint,
            },
        )
    };
    unchanged(evidence).map(lead).collect()
}
