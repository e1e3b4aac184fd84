//! Options that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::engine::{RunOptions, Subject, Sweep};
use crate::run::{Card, Settings, Source};
use crate::source::Program;

/// Where and how a program runs.
#[derive(Args, Clone, Default)]
pub struct WhereArgs {
    /// Where to run. Left out: the GPU, else a matching recording, else the simulator
    #[arg(long, value_name = "SOURCE")]
    pub on: Option<Source>,
    /// Put an older card's launch limits in front of the device
    #[arg(long)]
    pub card: Option<Card>,
    /// Stop a program after this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub time_limit: Option<u64>,
}

impl WhereArgs {
    pub fn options(&self) -> RunOptions {
        RunOptions {
            on: self.on,
            card: self.card,
            time_limit: self.time_limit,
            ..RunOptions::default()
        }
    }
}

#[derive(Args)]
pub struct SettingArgs {
    /// Change one of the lesson's settings; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = one_value)]
    set: Vec<(String, i64)>,
}

fn one_value(text: &str) -> Result<(String, i64), String> {
    let Sweep { setting, values } = text.parse()?;
    match values[..] {
        [value] => Ok((setting, value)),
        _ => Err("give one whole number, without commas; --sweep takes several".to_owned()),
    }
}

impl SettingArgs {
    pub fn settings(&self) -> Settings {
        self.set.iter().cloned().collect()
    }
}

/// How the user's own program is built and started.
#[derive(Args, Clone, Default)]
pub struct ProgramArgs {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
}

impl ProgramArgs {
    pub fn subject(&self, path: &Path) -> anyhow::Result<Subject> {
        Ok(Subject::new(path.display(), Program::read(path, &self.include_dirs)?))
    }

    pub fn options(&self, place: &WhereArgs) -> RunOptions {
        RunOptions {
            defines: self.defines.clone(),
            arguments: self.arguments.clone(),
            ..place.options()
        }
    }
}
