//! The command line: one file for each group of commands.

mod author;
mod explain;
mod interactive;
mod learn;
mod options;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::course::Course;
use crate::engine::Engine;
use crate::run::units::printable;

/// Learn why CUDA programs fail: run a broken program beside its fix.
///
/// With no command, it opens the course in the terminal.
#[derive(Parser)]
#[command(name = "workbench", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    global: Global,
    #[command(flatten)]
    home: interactive::HomeArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Load lessons from this folder in place of the built-in course
    #[arg(long, global = true, value_name = "DIR")]
    course: Option<PathBuf>,
    /// The GPU to use
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    device: u32,
}

impl Global {
    fn course(&self) -> Result<Course> {
        Course::open(self.course.as_deref())
    }

    fn engine(&self) -> Result<Engine> {
        Ok(Engine::new(Arc::new(self.course()?), self.device))
    }
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Learn(learn::Command),
    Explain(explain::ExplainArgs),
    #[command(flatten)]
    Interactive(interactive::Command),
    #[command(flatten)]
    Author(author::Command),
}

pub fn main() -> ExitCode {
    let Cli { command, global, home } = Cli::parse();
    let result = match command {
        None => interactive::home(home, &global),
        Some(Command::Learn(command)) => learn::run(command, &global),
        Some(Command::Explain(args)) => explain::run(args, &global),
        Some(Command::Interactive(command)) => interactive::run(command, &global),
        Some(Command::Author(command)) => author::run(command, &global),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {}", printable(&format!("{error:#}")));
        ExitCode::from(2)
    })
}

/// Writes to standard output. Colour is dropped when it is piped, and a closed pipe is no error.
fn print(text: &str) -> Result<()> {
    use std::io::Write;
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}
