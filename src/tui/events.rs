//! The threads that feed the event loop. Each blocks, so an idle workbench uses no CPU.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{EventKind, RecursiveMode, Watcher};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

pub enum Event {
    Input(crossterm::event::Event),
    /// Something in the background has news.
    Wake,
    Quit(i32),
}

static IS_AWAY: AtomicBool = AtomicBool::new(false);

/// While an editor has the terminal, Ctrl-C is the editor's.
pub fn while_away<T>(work: impl FnOnce() -> T) -> T {
    IS_AWAY.store(true, Ordering::SeqCst);
    let result = work();
    IS_AWAY.store(false, Ordering::SeqCst);
    result
}

pub fn forward_signals(events: Sender<Event>) -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP])?;
    let is_ours =
        |signal: &i32| !(matches!(*signal, SIGINT | SIGQUIT) && IS_AWAY.load(Ordering::SeqCst));
    std::thread::spawn(move || {
        signals.forever().filter(is_ours).try_for_each(|signal| events.send(Event::Quit(signal)))
    });
    Ok(())
}

/// After each event it waits for a word on the channel that it returns.
pub fn forward_input(events: Sender<Event>) -> Sender<()> {
    let (go_on, permission) = mpsc::channel();
    std::thread::spawn(move || {
        let next = || crossterm::event::read().map_or(Event::Quit(SIGHUP), Event::Input);
        while events.send(next()).is_ok() && permission.recv().is_ok() {}
    });
    go_on
}

/// Tells of saves. It watches folders, since many editors save by renaming a new file over the old.
pub struct Saves {
    watcher: notify::RecommendedWatcher,
    saved: Receiver<Vec<std::path::PathBuf>>,
    files: Vec<std::path::PathBuf>,
}

impl Saves {
    pub fn new(events: Sender<Event>) -> Result<Self> {
        let (sender, saved) = mpsc::channel();
        let on_change = move |change: notify::Result<notify::Event>| {
            let is_save = |change: &notify::Event| {
                matches!(
                    change.kind,
                    EventKind::Access(AccessKind::Close(AccessMode::Write))
                        | EventKind::Modify(ModifyKind::Name(RenameMode::To))
                )
            };
            if change.ok().filter(is_save).is_some_and(|change| sender.send(change.paths).is_ok()) {
                let _ = events.send(Event::Wake);
            }
        };
        let watcher = notify::recommended_watcher(on_change)
            .context("Saves cannot be watched, so press r after each")?;
        Ok(Self { watcher, saved, files: Vec::new() })
    }

    pub fn watch(&mut self, file: &Path) {
        let Some(file) = file.canonicalize().ok().filter(|file| !self.files.contains(file)) else {
            return;
        };
        if file
            .parent()
            .is_some_and(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive).is_ok())
        {
            self.files.push(file);
        }
    }

    /// Whether a watched file has been saved since the last call.
    pub fn take(&self) -> bool {
        self.saved.try_iter().flatten().filter(|path| self.files.contains(path)).count() > 0
    }
}
