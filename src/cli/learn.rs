//! "Your turn" from the shell.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::options::WhereArgs;
use super::{Global, print, print_json};
use crate::course::{Lesson, Variant};
use crate::engine::Control;
use crate::learner::{Attempts, Change, Learner, judge};
use crate::run::units::printable;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy a lesson's broken program for you to fix, and print the copy's path
    Start(LessonArg),
    /// Show the next hint for a lesson
    Hint(LessonArg),
    /// Show how a lesson's fixed program differs from the broken one
    Solution(LessonArg),
    /// Put the broken program back in your copy, keeping your edits in a backup
    Reset(LessonArg),
}

#[derive(clap::Args)]
pub struct LessonArg {
    /// As in lesson-3, 3 or shadowed-index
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
            let [broken, fixed] = Variant::BOTH.map(|variant| course.program(lesson, variant));
            let (broken, fixed) = (broken?, fixed?);
            let diff = similar::TextDiff::from_lines(&broken.main().text, &fixed.main().text);
            let diff = diff.unified_diff().header("broken.cu", "fixed.cu").to_string();
            format!("{diff}\n{}\n", lesson.rule.trim())
        }
    };
    learner.take_notice().inspect(|notice| tell(notice));
    print(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}

fn hints(seen: &[String], lesson: &Lesson) -> String {
    let total = lesson.hints.len();
    let numbered =
        |(hint, number): (&String, usize)| format!("Hint {number} of {total}: {}\n", hint.trim());
    let mut text: String = seen.iter().zip(1..).map(numbered).collect();
    if seen.len() == total {
        text +=
            &format!("No hints are left. `workbench solution {}` shows the fix.\n", lesson.id());
    }
    text
}

/// Judges the learner's attempt, or `file`. Exits with 0 if it solves the lesson, and 1 if not.
#[allow(dead_code)]
pub fn check(
    global: &Global,
    lesson: &str,
    file: Option<&Path>,
    place: &WhereArgs,
    json: bool,
) -> Result<ExitCode> {
    let engine = global.engine()?;
    let course = engine.course();
    let lesson = course.find(lesson)?;
    let id = lesson.id();
    let path = file.map(Path::to_owned).or_else(|| Attempts::of(course).started(lesson));
    let path = path.with_context(|| {
        format!("you have not started {id}. Run `workbench start {id}`, or name a file with --file")
    })?;
    let judgement = judge(&engine, lesson, &path, &place.options(), &Control::default())?;
    if judgement.solved() {
        let mut learner = Learner::open(course);
        learner.record(lesson, Change::Solved);
        learner.take_notice().inspect(|notice| tell(notice));
    }
    if json {
        print_json(
            &serde_json::json!({"solved": judgement.solved(), "reason": judgement.reason()}),
        )?;
    } else {
        print(&printable(&(judgement.reason() + "\n")))?;
    }
    Ok(ExitCode::from(u8::from(!judgement.solved())))
}

fn tell(message: &str) {
    anstream::eprintln!("{}", printable(message));
}
