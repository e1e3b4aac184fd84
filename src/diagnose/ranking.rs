//! Leaves one finding for each cause, the root causes first.

use super::finding::{Lead, Weight};
use super::{Cause, Crash, Finding, Severity};
use crate::run::{Act, Cure, Deed, Fact, FindingKind};

pub fn rank(leads: Vec<Lead>, has_failed: bool) -> Vec<Finding> {
    // These say only that the program failed, and not why.
    let is_symptom = |lead: &Lead| {
        matches!(lead.finding.cause, Cause::WrongResult { .. } | Cause::Crash(Crash::Aborted))
    };
    let is_explained = leads.iter().any(|lead| lead.weight == Weight::Certain && !is_symptom(lead));
    let first = |weight| leads.iter().position(|lead| lead.weight == weight);
    let blamed =
        first(Weight::Likely).or(first(Weight::Faint)).filter(|_| has_failed && !is_explained);
    let weigh = |(place, Lead { finding, weight }): (usize, Lead)| {
        let severity = match weight {
            _ if blamed == Some(place) => Severity::Error,
            Weight::Certain => Severity::Error,
            Weight::Advice | Weight::Likely => Severity::Advice,
            Weight::Faint => return None,
        };
        Some(Finding { severity, ..finding })
    };
    let mut all: Vec<_> = leads.into_iter().enumerate().filter_map(weigh).collect();
    all.sort_by_key(|finding| finding.severity);
    let errors: Vec<_> = all.iter().filter(|it| it.is_error()).cloned().collect();
    let mut findings = Vec::<Finding>::new();
    for (place, finding) in all.into_iter().enumerate() {
        // Of two that could each explain the other, the earlier stays.
        let is_cause = |(own, error): (usize, &Finding)| {
            own != place
                && accounts_for(error, &finding)
                && (own < place || !accounts_for(&finding, error))
        };
        let is_repeat = findings.iter().any(|earlier| has_same_cause(earlier, &finding));
        if !is_repeat && !errors.iter().enumerate().any(is_cause) {
            findings.push(finding);
        }
    }
    findings
}

fn accounts_for(error: &Finding, other: &Finding) -> bool {
    match (&error.cause, &other.cause) {
        _ if !error.is_error() => false,
        // An `assert` on a result is the program's own check.
        (_, Cause::Crash(Crash::Aborted)) => error.kind != FindingKind::WrongResult,
        (Cause::Crash(Crash::Aborted), _) => false,
        (Cause::Seen(Fact::IgnoredBlocks { .. }), _) if other.kind == FindingKind::Race => true,
        // An index that runs off the end of one row lands in the next, and at last outside.
        _ if (error.kind, other.kind) == (FindingKind::OutOfBounds, FindingKind::Race) => {
            let writes_twice = |act: &Act| matches!(&act.deed, Deed::Race(race) if race.site == race.rival_site && !race.is_tally && act.effect == race.rival_effect);
            error.cure == Some(Cure::Guard) && act_of(other).is_some_and(writes_twice)
        }
        _ => error.kind != other.kind && explains(error.kind, other.kind),
    }
}

fn act_of(finding: &Finding) -> Option<&Act> {
    match &finding.cause {
        Cause::Seen(Fact::Act(act))
        | Cause::EarlyReturn { act, .. }
        | Cause::ForeignPitch { act, .. }
        | Cause::IgnoredPitch { act, .. } => Some(act),
        _ => None,
    }
}

fn has_same_cause(one: &Finding, other: &Finding) -> bool {
    use FindingKind::*;
    if one.kind != other.kind {
        return false;
    }
    // A second finding of these kinds is nearly always the first one's mistake again.
    let comes_once = matches!(
        one.kind,
        PartialCopy | GridTooSmall | NeverStored | ShadowedIndex | DeviceVariableOnHost
    );
    let acts = act_of(one).zip(act_of(other)).filter(|(a, b)| a.launch.kernel == b.launch.kernel);
    let is_same_slip = acts.is_some_and(|(a, b)| match (&a.deed, &b.deed) {
        (Deed::Stray(x), Deed::Stray(y)) => {
            (a.thread == b.thread && x.index() == y.index())
                || (x.array == y.array && (x.offset < 0) == (y.offset < 0))
        }
        (Deed::Unwritten { cell: x, .. }, Deed::Unwritten { cell: y, .. }) => {
            x.array == y.array || (x.is_shared() && y.is_shared())
        }
        (Deed::Race(x), Deed::Race(y)) => {
            x.cell.array == y.cell.array || (x.cell.is_shared() && y.cell.is_shared())
        }
        (Deed::Mishap(x), Deed::Mishap(y)) => {
            std::mem::discriminant(x) == std::mem::discriminant(y)
        }
        _ => false,
    });
    one.site == other.site || comes_once || is_same_slip
}

/// Whether an error of the first kind accounts for a finding of the second.
fn explains(cause: FindingKind, effect: FindingKind) -> bool {
    use FindingKind::*;
    let is_bad_pointer = matches!(
        cause,
        HostPointerArgument | DeviceVariableOnHost | FailedAllocation | SizeOverflow
    );
    let is_bad_access = matches!(cause, OutOfBounds | UseAfterFree | KernelFault);
    let lost_data = matches!(
        cause,
        RefusedLaunch
            | SwappedLaunch
            | WrongArchitecture
            | WrongCopyDirection
            | BadSymbolCopy
            | PartialCopy
            | MismatchedTypes
            | StaleUpload
            | UnreadError
            | FailedCall
            | GridTooSmall
    );
    match effect {
        WrongResult => cause != UnwaitedWork,
        _ if effect.is_about_speed() => true,
        UnwaitedWork if cause == ResultNotCopiedBack => true,
        ResultNotCopiedBack | UnwaitedWork | OverwrittenResult => {
            !matches!(cause, WrongResult | ResultNotCopiedBack | UnwaitedWork | HostCrash)
        }
        NeverStored => {
            lost_data
                || is_bad_pointer
                || is_bad_access
                || matches!(cause, UninitializedRead | ResultByValue)
        }
        // A pointer that a helper kept to itself is null or wild everywhere else.
        FailedCall | UnreadError | WrongCopyDirection | HostPointerArgument => {
            cause == ResultByValue
        }
        KernelFault => {
            is_bad_pointer
                || matches!(cause, OutOfBounds | UseAfterFree | SignedOverflow | ResultByValue)
        }
        OutOfBounds => is_bad_pointer || cause == SignedOverflow,
        FailedAllocation => cause == SizeOverflow,
        StaleUpload => matches!(cause, BadSymbolCopy | DeviceVariableOnHost),
        Race => matches!(cause, ShadowedIndex | DivergentBarrier | BadWarpMask),
        HostHang => cause == KernelHang,
        GridTooSmall => is_bad_access || cause == ShadowedIndex,
        UninitializedRead => {
            lost_data
                || is_bad_pointer
                || is_bad_access
                || matches!(cause, Race | DivergentBarrier | ReadTooEarly)
        }
        NotFinite | DivisionByZero => {
            lost_data
                || is_bad_access
                || matches!(
                    cause,
                    ShadowedIndex | Race | UninitializedRead | MemsetNonzeroValue | ReadTooEarly
                )
        }
        HostCrash => lost_data || is_bad_pointer || cause == OutOfBounds,
        _ => false,
    }
}
