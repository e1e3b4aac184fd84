//! A lesson as Markdown, to print or to post.

use anyhow::Result;

use super::{figures, rows};
use crate::course::{Course, Lesson, Variant};
use crate::engine::Comparison;
use crate::run::units::printable;

fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

pub fn diff(course: &Course, lesson: &Lesson) -> Result<String> {
    let (broken, fixed) =
        (course.program(lesson, Variant::Broken)?, course.program(lesson, Variant::Fixed)?);
    let diff = similar::TextDiff::from_lines(&broken.main().text, &fixed.main().text);
    Ok(diff.unified_diff().header("broken.cu", "fixed.cu").to_string())
}

/// With `answers` it adds the cause, and the figures of those runs.
pub fn handout(course: &Course, lesson: &Lesson, answers: Option<&Comparison>) -> Result<String> {
    let broken = course.program(lesson, Variant::Broken)?;
    let numbered: String = broken
        .main()
        .text
        .lines()
        .zip(1..)
        .map(|(line, number)| format!("{}\n", format!("{number:>3}  {line}").trim_end()))
        .collect();
    let choices = || lesson.predict.choices.iter().zip(1..);
    let mut parts = vec![
        format!("# Lesson {}: {}", lesson.number, lesson.symptom),
        lesson.story.clone(),
        "## The program".to_owned(),
        fenced("cuda", &numbered),
        "## Predict".to_owned(),
        lesson.predict.question.clone(),
        choices().map(|(choice, number)| format!("{number}. {}\n", choice.text)).collect(),
    ];
    match answers {
        None => parts.extend([
            "## Your turn".to_owned(),
            format!(
                "Find the fault and fix it: `workbench start {0}`, then `workbench check {0}`.",
                lesson.id()
            ),
        ]),
        Some(comparison) => parts.extend([
            format!("## Answer: {}", lesson.title),
            choices()
                .map(|(choice, number)| {
                    format!(
                        "{number}. **{}.** {}\n",
                        if choice.right { "Right" } else { "Wrong" },
                        choice.reason
                    )
                })
                .collect(),
            format!("The runs ({}):", comparison.outcomes[0].run.origin()),
            comparison
                .outcomes
                .iter()
                .map(|outcome| format!("- {}: {}\n", outcome.label, rows::gist(outcome)))
                .collect(),
            figures::fill(&lesson.explanation, Some(comparison)),
            fenced("diff", &diff(course, lesson)?),
            format!("**Rule.** {}", lesson.rule),
            format!("**With NVIDIA's tools.** {}", lesson.tools),
            format!("**For the teacher.** {}", lesson.teacher_notes),
        ]),
    }
    Ok(printable(
        &(parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n") + "\n"),
    ))
}
