//! Holds a run to the outcome that its lesson states.

use std::collections::BTreeSet;
use std::fmt::Debug;

use super::{Comparison, Outcome};
use crate::course::{Claim, Expected, ExpectedEnding, Experiment, Lesson, Variant};
use crate::run::units::number;
use crate::run::{Ending, ErrorCode, FindingKind, Source};

/// How the outcome differs from what is expected of it. Empty if it does not.
pub fn misses(
    lesson: &Lesson,
    experiment: Option<&Experiment>,
    variant: Variant,
    outcome: &Outcome,
) -> Vec<String> {
    let on_simulator = lesson.sim.expect.of(variant).filter(|_| outcome.run.source == Source::Sim);
    let expected = match experiment {
        Some(experiment) => experiment.expect.of(variant),
        None => on_simulator.or(lesson.expect.of(variant)),
    };
    let Some(Expected { ok, errors, wrong, finding, ending }) = expected else { return Vec::new() };
    let run = &outcome.run;
    let ended = match run.ending {
        Ending::Exited { .. } => ExpectedEnding::Exited,
        Ending::TimedOut { .. } => ExpectedEnding::TimedOut,
        Ending::Crashed { .. } | Ending::Stopped { .. } => ExpectedEnding::Crashed,
    };
    // A lesson may state what the GPU alone shows.
    let is_vague = *finding == Some(FindingKind::WrongResult) && run.second_opinion.is_some();
    let first = outcome
        .findings
        .first()
        .map(|first| if is_vague { FindingKind::WrongResult } else { first.kind });
    [
        differs("ok", Some(*ok), outcome.ok),
        differs(
            "errors",
            errors
                .as_ref()
                .map(|codes| codes.iter().map(|&code| as_in_cuda_13(ErrorCode(code)).0).collect()),
            run.failed_calls().map(|call| as_in_cuda_13(call.code).0).collect::<BTreeSet<_>>(),
        ),
        differs(
            "wrong",
            wrong.as_ref().map(|names| names.iter().collect()),
            run.checks
                .iter()
                .filter(|check| check.wrong > 0)
                .map(|check| &check.name)
                .collect::<BTreeSet<_>>(),
        ),
        differs(
            "finding",
            finding.map(|kind| kind.to_string()),
            first.map_or("none".to_owned(), |kind| kind.to_string()),
        ),
        differs("ending", *ending, ended),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// How the runs of both variants contradict a claim. `None` if they bear it out.
pub fn false_claim(claim: &Claim, runs: &Comparison) -> Option<String> {
    let Claim { figure, per, at_least, at_most } = claim;
    // The simulator has no times, and sizes of its own.
    let holds_anywhere = |name: &String| name.ends_with(".unchecked") || name.contains(".count.");
    if runs.outcomes[0].run.source == Source::Sim
        && ![figure].into_iter().chain(per).all(holds_anywhere)
    {
        return None;
    }
    let value = |name: &str| {
        let (label, within) = name.split_once('.')?;
        Some(runs.outcomes.iter().find(|it| it.label == label)?.run.figure(within)?.value())
    };
    let (name, got) = match per {
        Some(per) => {
            (format!("{figure} / {per}"), value(figure).zip(value(per)).map(|(a, b)| a / b))
        }
        None => (figure.clone(), value(figure)),
    };
    let Some(got) = got.filter(|got| !got.is_nan()) else {
        return Some(format!("a claim is about {name}, and the run has no such figure"));
    };
    let too_low = at_least.filter(|&least| got < least).map(|least| ("at least", least));
    let too_high = at_most.filter(|&most| got > most).map(|most| ("at most", most));
    let (side, bound) = too_low.or(too_high)?;
    Some(format!("{name} should be {side} {}, and is {}", number(bound), number(got)))
}

/// CUDA 12 answers an oversized launch with 9, and CUDA 13 with 1.
fn as_in_cuda_13(code: ErrorCode) -> ErrorCode {
    if code == ErrorCode::INVALID_CONFIGURATION { ErrorCode::INVALID_VALUE } else { code }
}

fn differs<T: PartialEq + Debug>(field: &str, expected: Option<T>, got: T) -> Option<String> {
    expected
        .filter(|expected| *expected != got)
        .map(|expected| format!("{field} should be {expected:?}, and is {got:?}"))
}
