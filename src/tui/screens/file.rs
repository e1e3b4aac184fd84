//! The user's own program, run again on every save. The GPU's run shows first, and the simulator's findings join it.

use std::path::PathBuf;

use ratatui::layout::Rect;

use super::Screen;
use crate::engine::{Checked, Comparison, Note, Subject};
use crate::run::Source;
use crate::source::Program;
use crate::tui::app::Services;
use crate::tui::bench::Bench;
use crate::tui::events::Saves;
use crate::tui::keys::{self, Action, Binding};
use crate::tui::paint::text::{gap, muted, span, spread};
use crate::tui::paint::{Canvas, take_top, theme};
use crate::tui::task::Task;

pub struct OpenFile {
    /// The main file comes first.
    paths: Vec<PathBuf>,
    flags: Vec<String>,
    saves: Option<Saves>,
    bench: Bench,
    second_opinion: Task<Checked>,
    runs_made: usize,
}

impl OpenFile {
    pub fn new(paths: Vec<PathBuf>, flags: Vec<String>, services: &mut Services) -> Self {
        let mut saves = services.watch_saves();
        saves.iter_mut().for_each(|saves| paths.iter().for_each(|path| saves.watch(path)));
        let mut file = Self {
            bench: Bench::new(None, &services.options),
            second_opinion: Task::default(),
            runs_made: 0,
            paths,
            flags,
            saves,
        };
        file.run(services);
        file
    }

    fn run(&mut self, services: &mut Services) {
        let (paths, flags, options) =
            (self.paths.clone(), self.flags.clone(), self.bench.options.clone());
        self.second_opinion = Task::default();
        self.bench.counts.pause();
        self.bench.runs.start(&mut services.jobs, move |engine, control| {
            engine.keep_warm(false);
            let program = Program::read(&paths, &flags).map_err(anyhow::Error::from)?;
            engine.compare(
                None,
                &[Subject::new(paths[0].file_name().unwrap_or_default().display(), program)],
                &options,
                control,
            )
        });
    }
}

impl Screen for OpenFile {
    fn bindings(&self, _: &Services) -> Vec<Binding> {
        [
            self.bench.bindings(),
            vec![
                keys::letter('e', "edit", Action::Edit),
                keys::horizontal("pane").quiet(),
                keys::back("quit"),
            ],
        ]
        .concat()
    }

    fn act(&mut self, action: Action, services: &mut Services) -> bool {
        match action {
            Action::Back => services.is_done = true,
            Action::Edit => services.to_edit = Some(self.paths[0].clone()),
            Action::Rerun => self.run(services),
            Action::Next => return self.bench.act(Action::NextPane, services),
            Action::Previous => return self.bench.act(Action::PreviousPane, services),
            _ => return self.bench.act(action, services),
        }
        true
    }

    fn poll(&mut self, services: &mut Services) {
        if self.saves.as_ref().is_some_and(Saves::take) {
            self.run(services);
        }
        let is_fresh = self.bench.poll(services);
        self.runs_made += usize::from(is_fresh);
        if let Some(live) =
            self.bench.runs.value().filter(|_| is_fresh).map(|runs| runs.outcomes[0].clone())
        {
            let headers = live.program.files.iter().map(|file| PathBuf::from(&file.name));
            self.saves
                .iter_mut()
                .for_each(|saves| headers.clone().for_each(|header| saves.watch(&header)));
            if live.run.source == Source::Gpu && self.bench.options.on.is_none() {
                let options = self.bench.options.clone();
                self.second_opinion.start(&mut services.jobs, move |engine, control| {
                    Ok(engine.add_second_opinion(live, &options, control))
                });
            }
        }
        if self.second_opinion.poll()
            && let Some(checked) = self.second_opinion.value()
        {
            let note = checked.unchecked.first().cloned().or(Some(Note::AlsoSimulated));
            self.bench.replace_runs(Comparison { outcomes: vec![checked.outcome.clone()], note });
        }
        if self.second_opinion.status().is_none() && self.bench.options.on != Some(Source::Gpu) {
            self.bench.want_counts(false, services);
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Services) {
        let [header, area] = take_top(area, 1);
        let state = if self.second_opinion.status().is_some() {
            "the simulator is checking it too…"
        } else {
            "reruns on every save"
        };
        let name = vec![gap(1), span(self.paths[0].display().to_string(), theme::STRONG)];
        canvas.lines(
            header,
            [spread(
                name,
                vec![muted(format!("run {} · {state} ", self.runs_made))],
                header.width.into(),
            )],
        );
        self.bench.draw(canvas, area, None);
    }
}
