//! Puts a comparison's figures into a lesson's prose.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::rows;
use crate::engine::Comparison;
use crate::run::units::{count, figure, number, time};
use crate::run::{Measure, Run, SecondOpinion};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(broken|fixed)\.([\w.-]+)\}").expect("a valid pattern"));

/// A paragraph is left out when one of its figures is not in these runs.
pub fn fill(prose: &str, comparison: Option<&Comparison>) -> String {
    let paragraph = |text: &str| {
        let (mut filled, mut done, mut label) = (String::new(), 0, None);
        for found in PLACEHOLDER.captures_iter(text) {
            let (whole, run) = (
                found.get(0)?,
                &comparison?.outcomes.iter().find(|outcome| outcome.label == found[1])?.run,
            );
            filled.extend([
                &text[done..whole.start()],
                &value(run, &found[2].split('.').collect::<Vec<_>>())?,
            ]);
            if found[2].starts_with("count.") {
                label = run.second_opinion.as_ref().map(label_of_counts);
            }
            done = whole.end();
        }
        Some(filled + &text[done..] + &label.unwrap_or_default())
    };
    prose.trim().split("\n\n").filter_map(paragraph).collect::<Vec<_>>().join("\n\n")
}

/// A GPU counts nothing, so beside its run the counts must say where they come from.
fn label_of_counts(opinion: &SecondOpinion) -> String {
    match opinion.settings.is_empty() {
        true => " (These counts are simulated.)".to_owned(),
        false => {
            format!(" (These counts are simulated, with {}.)", rows::settings(&opinion.settings))
        }
    }
}

fn value(run: &Run, path: &[&str]) -> Option<String> {
    Some(match *path {
        ["kernel"] => time(run.times()?.kernel_ns?),
        ["copies"] => time(run.times()?.copies_ns),
        ["waiting"] => time(run.times()?.waiting_ns),
        ["total"] => time(run.times()?.total_ns),
        ["stall"] => count(run.queue.stall.as_ref()?.after_launches),
        ["limit"] => count(run.limits().block_threads),
        ["count", name] if !run.counts().is_empty() => {
            count(serde_json::from_value::<Measure>(name.into()).ok()?.of(run.counts()))
        }
        ["setting", name] => count(*run.settings.get(name)?),
        ["report", name] => run
            .report(name)
            .and_then(|report| Some(figure(report.values.last()?.0, &report.unit)))?,
        ["check", name, field] => {
            let check = run.check(name)?;
            let sample = check.first_wrong.first().or(check.samples.first());
            match field {
                "wrong" => count(check.wrong),
                "total" => count(check.total),
                "untouched" => count(check.untouched),
                "got" => number(sample?.got.0),
                "want" => number(sample?.want.0),
                _ => return None,
            }
        }
        _ => return None,
    })
}
