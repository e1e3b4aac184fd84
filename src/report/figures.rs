//! Puts a comparison's figures into a lesson's prose.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::rows;
use crate::engine::Comparison;
use crate::run::SecondOpinion;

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
            filled.extend([&text[done..whole.start()], &run.figure(&found[2])?.to_string()]);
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
