//! Inputs that were sent before they were made, or never reached the device.

use super::Cause;
use super::evidence::{DESTINATION, Evidence, SOURCE, Seen};
use super::finding::{Lead, Weight};
use crate::run::{Effect, Fact, FindingKind};
use crate::source::scopes::{Mention, Storage};

pub fn stale_upload(evidence: &Evidence) -> Vec<Lead> {
    let find = |seen: Seen| {
        let Fact::ChangedAfterUpload { buffer, launch, was_blank } = seen.fact else { return None };
        let upload = evidence
            .copies()
            .find(|(call, copy)| call.site == *seen.site && evidence.is_named(copy.to, buffer));
        let array =
            upload.and_then(|(call, _)| evidence.argument(call, SOURCE)).map(|it| it.text.clone());
        // Zeros may be meant as the start of a result, while the host's array goes on to hold a reference.
        let mut downloads =
            evidence.copies().filter(|(_, copy)| evidence.is_named(copy.from, buffer));
        let is_input = downloads.all(|(call, _)| {
            evidence.argument(call, DESTINATION).map(|it| &it.text) == array.as_ref()
        });
        let source = upload.and_then(|(call, _)| evidence.variable(call, SOURCE));
        let is_used_later =
            |it: &Mention| it.site() > launch && evidence.scopes().callee(it) != Some("free");
        let is_done_with =
            source.is_some_and(|it| !it.is_parameter && !it.mentions.iter().any(is_used_later));
        let lead = seen.explained(
            FindingKind::StaleUpload,
            seen.site,
            Cause::StaleUpload { array, launch: launch.clone() },
        );
        // A loop may be making its next input ahead of time.
        let is_sent_once = upload.is_some_and(|(call, _)| call.count == 1);
        let otherwise = if is_sent_once && !was_blank { Weight::Likely } else { Weight::Faint };
        Some(lead.certain_if(*was_blank && (is_input || is_done_with), otherwise))
    };
    evidence.seen().filter_map(find).collect()
}

/// The mentions of a device variable in host code, other than in calls of the runtime.
pub fn host_mentions<'e>(
    evidence: &'e Evidence,
    variable: &str,
) -> impl Iterator<Item = &'e Mention> {
    let scopes = evidence.scopes();
    let mentions = scopes.global(variable).into_iter().flat_map(|it| &it.mentions);
    mentions.filter(|mention| {
        let is_in_runtime_call = scopes
            .calls
            .iter()
            .any(|it| it.function.starts_with("cuda") && it.lines.hold(mention.site()));
        !scopes.is_in_device_code(mention.site()) && !is_in_runtime_call
    })
}

/// The host changed its stand-in, and kernels read the real variable as it was declared.
pub fn stand_in_set(evidence: &Evidence) -> Vec<Lead> {
    let find = |seen: Seen| {
        let Fact::ReadAsDeclared { variable, .. } = seen.fact else { return None };
        evidence.seen().find(
            |it| matches!(it.fact, Fact::StandInChanged { variable: it } if it == variable),
        )?;
        let mut mentions = host_mentions(evidence, variable).peekable();
        let first = mentions.peek().copied();
        let site = mentions.find(|it| it.assigns()).or(first).map_or(seen.site, Mention::site);
        let cause = Cause::StandInUsed { variable: variable.clone(), effect: Effect::Write };
        Some(seen.explained(FindingKind::DeviceVariableOnHost, site, cause))
    };
    evidence.seen().filter_map(find).collect()
}

/// Every launch that read a `__constant__` without an initializer came before anything set it.
pub fn unset_constant(evidence: &Evidence) -> Vec<Lead> {
    let is_unset = |seen: &Seen| {
        let Fact::ReadAsDeclared { variable, .. } = seen.fact else { return false };
        // Most are the texts of `printf` and the math library's tables, which the source need not be read for.
        evidence.run.buffers.iter().any(|buffer| buffer.name == *variable)
            && evidence
                .scopes()
                .global(variable)
                .is_some_and(|it| it.storage == Storage::Constant && it.value.is_none())
    };
    evidence.seen().filter(is_unset).map(|seen| seen.lead(FindingKind::StaleUpload)).collect()
}
