//! Checking the user's own programs, and their attempts at lessons.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::options::{ProgramArgs, WhereArgs};
use super::output::{print, print_json, status, width};
use super::{Global, interruptible, learn};
use crate::engine::{Checked, EngineError, RunOptions};
use crate::report::text::{self, verdict_style, wrapped};
use crate::report::{json, messages, rows};
use crate::run::units::printable;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run your own CUDA program and name its faults, or judge your fix of a lesson
    ///
    /// The program runs with your own rights. Exit 0: no error, or solved. Exit 1: an error
    /// finding, a failed program, or not solved. Exit 2: it could not be built or run.
    Check {
        /// A .cu file, or a lesson
        #[arg(value_name = "FILE.cu|LESSON")]
        target: PathBuf,
        /// For a lesson: judge this file in place of the copy that `start` made
        #[arg(long)]
        file: Option<PathBuf>,
        #[command(flatten)]
        place: WhereArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        program: ProgramArgs,
    },
    /// Run two programs of your own side by side
    Compare {
        /// The program on the left
        a: PathBuf,
        /// The program on the right
        b: PathBuf,
        #[command(flatten)]
        place: WhereArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        program: ProgramArgs,
    },
}

pub fn run(command: Command, global: &Global) -> Result<ExitCode> {
    match command {
        Command::Check { target, file, place, json, program } => {
            let is_lesson = !target.to_string_lossy().contains(['.', '/'])
                && (!target.is_file() || global.course()?.find(&target.to_string_lossy()).is_ok());
            if is_lesson {
                return learn::check(
                    global,
                    &target.to_string_lossy(),
                    file.as_deref(),
                    &place,
                    json,
                );
            }
            ensure!(
                file.is_none(),
                "--file goes with a lesson, as in `workbench check lesson-3 --file mine.cu`"
            );
            check_file(
                &target,
                &RunOptions { passes_input: true, ..program.options(&place) },
                &program,
                json,
                global,
            )
        }
        Command::Compare { a, b, place, json, program } => {
            let options = RunOptions { passes_input: true, ..program.options(&place) };
            let subjects = [program.subject(&a)?, program.subject(&b)?];
            let comparison =
                global.engine()?.compare(None, &subjects, &options, &interruptible()?)?;
            if json {
                print_json(&json::comparison(None, &comparison))
            } else {
                print(&text::comparison("compare", &comparison, width()))
            }?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn check_file(
    path: &Path,
    options: &RunOptions,
    program: &ProgramArgs,
    as_json: bool,
    global: &Global,
) -> Result<ExitCode> {
    let (engine, subject) = (global.engine()?, program.subject(path)?);
    let checked = engine.check(&subject, options, &interruptible()?);
    if let (true, Err(error)) = (as_json, &checked) {
        let messages = if let EngineError::Compile { errors, .. } = error {
            errors.clone()
        } else {
            Vec::new()
        };
        print_json(
            &json!({"format": json::FORMAT, "ok": false, "error": error.to_string(), "compile_errors": messages, "runs": []}),
        )?;
    }
    let checked = checked?;
    if as_json {
        print_json(&json::checked(&checked))
    } else {
        print(&report(&checked, engine.course()))
    }?;
    Ok(status(checked.passed()))
}

fn report(checked: &Checked, course: &crate::course::Course) -> String {
    let (run, program) = (&checked.outcomes[0].run, &checked.outcomes[0].program);
    let mut text: String = [&run.stdout, &run.stderr]
        .into_iter()
        .filter(|text| !text.is_empty())
        .map(|text| printable(text.strip_suffix('\n').unwrap_or(text)) + "\n")
        .collect();
    text += if text.is_empty() { "" } else { "\n" };
    text.extend(
        checked
            .findings
            .iter()
            .map(|(source, finding)| messages::finding(finding, *source, program, course)),
    );
    text += &messages::compiler(&run.warnings, false, program);
    let errors = match checked.findings.iter().filter(|(_, finding)| finding.is_error()).count() {
        0 => "no error found".to_owned(),
        1 => "1 error".to_owned(),
        errors => format!("{errors} errors"),
    };
    let ending = rows::ending(run).map_or(String::new(), |ending| format!("; {ending}"));
    let origins: Vec<_> = checked.outcomes.iter().map(|outcome| outcome.run.origin()).collect();
    let (style, sign) =
        (verdict_style(checked.passed()).bold(), rows::Mark::of(checked.passed()).sign());
    text += &format!(
        "{style}{sign} {}: {errors}{ending}{style:#} ({})\n",
        printable(&program.main().name),
        printable(&origins.join(", and "))
    );
    text + &checked
        .unchecked
        .iter()
        .map(|sentence| wrapped(sentence, "  ", width()))
        .collect::<String>()
}
