//! "Your turn" from the shell.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use serde_json::json;

use super::options::{Format, WhereArgs};
use super::output::{print, print_json, status, tell, width};
use super::threads::{Mapping, ThreadArgs};
use super::{Global, interruptible};
use crate::course::Lesson;
use crate::engine::{EngineError, Subject};
use crate::learner::{Attempts, Change, Judgement, Learner, judge};
use crate::report::rows::Mark;
use crate::report::{handout, json, messages, text};
use crate::run::units::printable;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy a lesson's broken program or an exercise's skeleton for you to edit, and print the copy's path
    Start(LessonArg),
    /// Show the next hint
    Hint(LessonArg),
    /// Show how the solution differs from the program that you started with
    Solution(LessonArg),
    /// Put the program that you started with back in your copy, keeping your edits in a backup
    Reset(LessonArg),
}

#[derive(clap::Args)]
pub struct LessonArg {
    /// As in lesson-3, 3, shadowed-index or exercise-1
    lesson: String,
}

pub fn run(command: Command, global: &Global) -> Result<ExitCode> {
    let course = global.course()?;
    let (Command::Start(arg) | Command::Hint(arg) | Command::Solution(arg) | Command::Reset(arg)) =
        &command;
    let lesson = course.find(&arg.lesson)?;
    let (id, mut learner) = (lesson.id(), Learner::open(&course));
    // Paths stand alone on standard output, for `$EDITOR "$(workbench start 3)"`.
    let text = match command {
        Command::Start(_) => {
            let path = Attempts::of(&course).start(lesson)?;
            if lesson.is_exercise() {
                tell(&format!(
                    "{}\n`workbench handout {id}` explains the idea.",
                    lesson.task.trim()
                ));
            }
            tell(&format!("Edit this file, then run `workbench check {id}`."));
            format!("{}\n", path.display())
        }
        Command::Reset(_) => {
            let reset = Attempts::of(&course).reset(lesson)?;
            if let Some(backup) = reset.backup {
                tell(&format!("Your edits are kept in {}", backup.display()));
            }
            format!("{}\n", reset.path.display())
        }
        Command::Hint(_) => hints(learner.next_hint(lesson), lesson),
        Command::Solution(_) => {
            learner.record(lesson, Change::SawSolution);
            format!("{}\n{}\n", handout::diff(&course, lesson)?, lesson.rule.trim())
        }
    };
    pass_on_notice(&mut learner);
    print(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}

fn hints(seen: &[String], lesson: &Lesson) -> String {
    let total = lesson.hints.len();
    let numbered =
        |(hint, number): (&String, usize)| format!("Hint {number} of {total}: {}\n", hint.trim());
    let mut text: String = seen.iter().zip(1..).map(numbered).collect();
    if seen.len() == total {
        text += &format!(
            "No hints are left. `workbench solution {}` shows one solution.\n",
            lesson.id()
        );
    }
    text
}

/// Judges the learner's attempt, or `file`. Exits with 0 if it solves the lesson, and 1 if not.
pub fn check(
    global: &Global,
    lesson: &str,
    file: Option<&Path>,
    place: &WhereArgs,
    format: Format,
    threads: &ThreadArgs,
) -> Result<ExitCode> {
    let engine = global.engine()?;
    let course = engine.course();
    let lesson = course.find(lesson)?;
    let id = lesson.id();
    let path = file.map(Path::to_owned).or_else(|| Attempts::of(course).started(lesson));
    let path = path.with_context(|| {
        format!("you have not started {id}. Run `workbench start {id}`, or name a file with --file")
    })?;
    let (options, control) = (&place.options(), &interruptible()?);
    let judged = judge(&engine, lesson, &path, options, control);
    let headline = judged.as_ref().map_or("Not solved", |it| it.headline(lesson));
    let is_right = judged.as_ref().is_ok_and(Judgement::is_right);
    let (verdict, reason, shown) = match judged {
        Ok(judgement) => {
            let subjects = &[Subject::new("attempt", course.attempt(lesson, &path)?)];
            let mapping =
                Mapping { engine: &engine, lesson: Some(lesson), subjects, options, control };
            let (mapped, maps) = match format {
                Format::Json => (threads.json(&mapping)?, String::new()),
                _ => (Default::default(), threads.text(&mapping)?),
            };
            let about = json!({"solved": judgement.solved(), "flaw": judgement.flaw, "nudge": judgement.nudge.filter(|_| judgement.solved()), "trial": judgement.trial, "trials_passed": judgement.trials_passed});
            let shown = if judgement.solved() || judgement.comparison.outcomes.is_empty() {
                String::new()
            } else if format == Format::Short {
                messages::short(&judgement.comparison.outcomes[0])
            } else {
                text::comparison(&id, &judgement.comparison, width()) + "\n"
            };
            (
                json::joined(
                    json::comparison(Some(lesson), &judgement.comparison),
                    json::joined(about, mapped),
                ),
                judgement.reason(),
                shown + &maps,
            )
        }
        Err(EngineError::Compile { program, errors }) => {
            let about = json!({"format": json::FORMAT, "lesson": id, "solved": false, "compile_errors": errors, "runs": []});
            (
                about,
                "Your program does not compile.".to_owned(),
                match format {
                    Format::Short => messages::short_compiler(&errors, true, &program),
                    _ => messages::compiler(&errors, true, &program),
                },
            )
        }
        Err(EngineError::GaveUp { reason: why, .. }) => (
            json!({"format": json::FORMAT, "lesson": id, "solved": false, "runs": []}),
            format!("Your program cannot be judged: {why}."),
            String::new(),
        ),
        Err(error) => return Err(error.into()),
    };
    let solved = verdict["solved"] == true;
    if solved {
        let mut learner = Learner::open(course);
        learner.record(lesson, Change::Solved);
        pass_on_notice(&mut learner);
    }
    if format == Format::Json {
        let is_efficient = (!lesson.budgets.is_empty()).then_some(solved);
        let grounds = json!({"right": is_right, "efficient": is_efficient, "reason": reason});
        print_json(&json::joined(verdict, grounds))?;
    } else {
        let (style, sign) = (text::verdict_style(solved).bold(), Mark::of(solved).sign());
        let takeaway = lesson.takeaway().filter(|_| solved);
        let paragraphs = [&*reason].into_iter().chain(takeaway);
        let grounds: String = paragraphs.map(|it| text::wrapped(it, "  ", width())).collect();
        print(&format!("{shown}{style}{sign} {headline}{style:#}\n{grounds}"))?;
    }
    Ok(status(solved))
}

pub fn pass_on_notice(learner: &mut Learner) {
    learner.take_notice().inspect(|notice| tell(notice));
}
