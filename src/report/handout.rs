//! A lesson or an exercise as Markdown, to print or to post.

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
    let [before, after] = Variant::BOTH.map(|variant| format!("{}.cu", lesson.label(variant)));
    Ok(diff.unified_diff().header(&before, &after).to_string())
}

fn page(parts: &[String]) -> String {
    printable(&(parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n") + "\n"))
}

pub fn exercise(course: &Course, exercise: &Lesson, with_solution: bool) -> Result<String> {
    let code =
        |variant| anyhow::Ok(fenced("cuda", &course.program(exercise, variant)?.main().text));
    let mut parts = vec![
        format!("# Exercise {}: {}", exercise.number, exercise.title),
        exercise.story.clone(),
        "## Your turn".to_owned(),
        exercise.task.clone(),
        code(Variant::Broken)?,
        format!(
            "Run `workbench start {0}`, edit the file, then run `workbench check {0}`.",
            exercise.id()
        ),
    ];
    if with_solution {
        parts.extend(["## One solution".to_owned(), code(Variant::Fixed)?, exercise.rule.clone()]);
    }
    Ok(page(&parts))
}

/// With `answers` it adds the cause, and the figures of those runs.
pub fn lesson(course: &Course, lesson: &Lesson, answers: Option<&Comparison>) -> Result<String> {
    let broken = course.program(lesson, Variant::Broken)?;
    let numbered: String = broken
        .main()
        .text
        .lines()
        .zip(1..)
        .map(|(line, number)| format!("{}\n", format!("{number:>3}  {line}").trim_end()))
        .collect();
    let choices =
        || lesson.shown_choices().into_iter().map(|at| &lesson.predict.choices[at]).zip(1..);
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
                .map(|outcome| {
                    format!(
                        "- {}: {}\n",
                        outcome.label,
                        rows::gist(outcome, rows::telling_time(&comparison.outcomes))
                    )
                })
                .collect(),
            figures::fill(&lesson.explanation, Some(comparison)),
            fenced("diff", &diff(course, lesson)?),
            format!("**Rule.** {}", lesson.rule),
            format!("**With NVIDIA's tools.** {}", lesson.tools),
            format!("**For the teacher.** {}", lesson.teacher_notes),
        ]),
    }
    Ok(page(&parts))
}
