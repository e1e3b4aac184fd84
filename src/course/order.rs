//! The order in which a course is taken, where that is not the order of its numbers.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Lesson;

pub const FILE: &str = "lessons/order.json";
const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Order {
    format: u32,
    #[serde(default)]
    order: Vec<String>,
}

/// What the file leaves out comes last, in the order that it had.
pub fn apply(text: &str, contents: &mut [Lesson]) -> Result<()> {
    let Order { format, order } = serde_json::from_str(text).with_context(|| {
        format!(r#"{FILE} should look like {{"format": 1, "order": ["exercise-1", "lesson-1"]}}"#)
    })?;
    ensure!(
        format == FORMAT,
        "{FILE} is in format {format}, from a newer workbench. Upgrade this one"
    );
    let ids: Vec<_> = contents.iter().map(Lesson::id).collect();
    for id in &order {
        ensure!(ids.contains(id), "{FILE} names `{id}`, which the course lacks. Take it out");
    }
    contents.sort_by_cached_key(|lesson| {
        let own = lesson.id();
        order.iter().position(|id| *id == own).unwrap_or(usize::MAX)
    });
    Ok(())
}
