//! Options that several commands share.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use crate::course::Variant;
use crate::engine::{RunOptions, Subject, Sweep};
use crate::run::{Card, Settings, Source};
use crate::source::{Program, flags};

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

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding on its source
    #[default]
    Full,
    /// One line each, as in `file:line:column: error: text`, for editors
    Short,
    #[value(skip)]
    Json,
}

#[derive(Args)]
pub struct VariantArgs {
    /// Run only the lesson's broken program
    #[arg(long, conflicts_with = "fixed")]
    broken: bool,
    /// Run only the lesson's fixed program
    #[arg(long)]
    fixed: bool,
}

impl VariantArgs {
    pub fn chosen(&self) -> Vec<Variant> {
        match (self.broken, self.fixed) {
            (true, _) => vec![Variant::Broken],
            (_, true) => vec![Variant::Fixed],
            _ => Variant::BOTH.into(),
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
#[command(
    after_help = "nvcc's usual flags work too, such as -D, -I, -L, -l, -O, -std, -arch, -rdc=true, -Xcompiler, --extended-lambda and --use_fast_math."
)]
pub struct ProgramArgs {
    /// One word of nvcc's flags. [`mark_nvcc_flags`] puts each in this form.
    #[arg(long = "nvcc", hide = true)]
    pub flags: Vec<String>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
}

impl ProgramArgs {
    pub fn subject(&self, paths: &[PathBuf]) -> anyhow::Result<Subject> {
        Ok(Subject::new(paths[0].display(), Program::read(paths, &self.flags)?))
    }

    pub fn options(&self, place: &WhereArgs) -> RunOptions {
        RunOptions { arguments: self.arguments.clone(), ..place.options() }
    }
}

/// nvcc's flags, such as `-arch=sm_75`, do not follow clap's rules. So after a command that builds
/// a program, each is wrapped in an option that does. An unknown one is too, to get a fitting error.
pub fn mark_nvcc_flags(
    words: impl Iterator<Item = OsString>,
    root: &clap::Command,
) -> Vec<OsString> {
    let (mut marked, mut command, mut owed) = (Vec::new(), None, 0);
    let mut words = words.peekable();
    while let Some(word) = words.next_if(|word| word != "--") {
        let text = word.to_string_lossy();
        let builds = command.is_some_and(|it: &clap::Command| {
            it.get_arguments().any(|option| option.get_long() == Some("nvcc"))
        });
        // nvcc has a `--threads` too, which takes a number.
        let is_number = |word: &OsString| word.to_string_lossy().parse::<u32>().is_ok();
        let is_ours = text == "--threads" && !words.peek().is_some_and(is_number);
        if builds && owed == 0 && !is_ours {
            let is_strange =
                text.starts_with('-') && !text.starts_with("--") && !matches!(&*text, "-" | "-h");
            owed = flags::words_taken(&text).unwrap_or(is_strange.into());
        }
        command = command.or_else(|| root.find_subcommand(&word));
        marked.push(if owed > 0 { format!("--nvcc={text}").into() } else { word });
        owed = owed.saturating_sub(1);
    }
    marked.into_iter().chain(words).collect()
}
