//! The terminal interface: one channel of events, an update for each, and views that only read.

mod app;
mod bench;
mod dialog;
mod events;
mod inspector;
mod journal;
mod keys;
mod paint;
mod panes;
mod screens;
mod task;
mod terminal;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result, ensure};

use crate::engine::{Engine, Replayed, RunOptions};
use crate::replay::Aim;
use crate::run::Source;
use app::{App, Services};
use events::Event;
use journal::Journal;
use terminal::Terminal;

pub enum Start {
    Course,
    /// The lessons' numbers.
    Present(Vec<u32>),
    File {
        paths: Vec<PathBuf>,
        flags: Vec<String>,
    },
    /// Two aims for a race.
    Steps(Arc<Replayed>, Vec<Aim>),
}

pub fn run(engine: Engine, options: RunOptions, start: Start) -> Result<ExitCode> {
    let (sender, events) = mpsc::channel();
    events::forward_signals(sender.clone())?;
    // Declared before the terminal, so that the terminal is given back before runs are waited for.
    let journal = if matches!(start, Start::Course) {
        Journal::open(engine.course().clone(), sender.clone())
    } else {
        Journal::unsaved()
    };
    let mut app =
        App::new(Services::new(Arc::new(engine), options, journal, sender.clone()), start);
    let mut terminal = Terminal::open()?;
    // crossterm hears of resizes only once it has been asked for input, and none may be missed.
    crossterm::event::poll(std::time::Duration::ZERO)?;
    terminal.draw(|buffer| app.draw(buffer))?;
    let next_input = events::forward_input(sender);
    let wants_gpu = app.services.options.on.is_none_or(|on| on == Source::Gpu);
    app.services.jobs.spawn(move |engine| engine.keep_warm(wants_gpu));
    while let Ok(event) = events.recv() {
        match event {
            Event::Quit(signal) => return Ok(ExitCode::from(128 + signal as u8)),
            Event::Input(input) => {
                app.on_input(input);
                if let Some(path) = app.services.to_edit.take() {
                    terminal::release();
                    app.services.notice =
                        events::while_away(|| edit(&path)).err().map(|error| format!("{error:#}"));
                    terminal.hold()?;
                }
                // Only now may the next key be read: until here it was the editor's.
                let _ = next_input.send(());
            }
            Event::Wake => app.poll(),
        }
        if app.services.is_done {
            break;
        }
        terminal.draw(|buffer| app.draw(buffer))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn edit(path: &Path) -> Result<()> {
    let setting = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.trim().is_empty()));
    let fallback = || {
        ["editor", "nano", "vi"]
            .into_iter()
            .find(|name| which::which(name).is_ok())
            .map(str::to_owned)
    };
    let setting = setting
        .or_else(fallback)
        .context("No editor was found. Set EDITOR, or open the file in any other window.")?;
    let words = if Path::new(&setting).is_file() {
        vec![setting.clone()]
    } else {
        shlex::split(&setting).unwrap_or_default()
    };
    let (program, arguments) = words
        .split_first()
        .with_context(|| format!("Cannot make sense of the editor `{setting}`. Mend EDITOR."))?;
    let status = Command::new(program).args(arguments).arg(std::path::absolute(path)?).status();
    let status =
        status.with_context(|| format!("Set EDITOR to an editor; `{program}` did not start"))?;
    ensure!(status.success(), "The editor ended with {status}.");
    Ok(())
}
