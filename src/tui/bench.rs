//! Runs side by side, and the panes that show them. Lessons, attempts and files all use it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use super::app::Services;
use super::counts::Counts;
use super::keys::{self, Action, Binding};
use super::paint::text::{
    Lines, Spans, hang, muted, plain, shorten, span, spread, stack, titled, width,
};
use super::paint::{Canvas, prose, tab, take_bottom, take_top, theme};
use super::panes::threads::Cursor;
use super::panes::timeline::Window;
use super::panes::{self, code, curves, details, profile, summary, sweep, threads, timeline};
use super::task::Task;
use crate::course::Lesson;
use crate::engine::{Comparison, Note, Outcome, Profiles, RunOptions, Sweep};
use crate::report::profile::facts;
use crate::report::rows::{self, Standing};
use crate::run::Source;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Summary,
    Code,
    Calls,
    Results,
    Timeline,
    Curves,
    Threads,
    Profile,
    Output,
    Findings,
    Sweep,
}

#[derive(Default)]
pub struct Bench {
    pub lesson: Option<Arc<Lesson>>,
    pub options: RunOptions,
    pub runs: Task<Comparison>,
    /// The same programs on the simulator, run when their thread maps are first asked for.
    pub maps: Task<Comparison>,
    pub counts: Counts,
    pub sweep: Task<(Sweep, Vec<Comparison>)>,
    pub pane: Pane,
    /// The one side that fills the screen.
    zoomed: Option<usize>,
    pub cursor: Cursor,
    window: Window,
    laid_out: RefCell<Vec<LaidOut>>,
}

/// A side's lines, kept because a long listing takes longer to lay out than a key may.
struct LaidOut {
    key: (Pane, String, Rect),
    lines: Rc<[Line<'static>]>,
}

impl Bench {
    pub fn new(lesson: Option<&Lesson>, options: &RunOptions) -> Self {
        Self { lesson: lesson.cloned().map(Arc::new), options: options.clone(), ..Self::default() }
    }

    pub fn run_lesson(&mut self, services: &mut Services) {
        let (Some(lesson), options) = (self.lesson.clone(), self.options.clone()) else { return };
        self.runs.start(&mut services.jobs, move |engine, control| {
            engine.run_lesson(&lesson, &crate::course::Variant::BOTH, &options, control)
        });
    }

    pub fn run_sweep(&mut self, sweep: Sweep, services: &mut Services) {
        let (Some(lesson), options) = (self.lesson.clone(), self.options.clone()) else { return };
        (self.sweep, self.pane) = (Task::default(), Pane::Sweep);
        self.sweep.start(&mut services.jobs, move |engine, control| {
            engine
                .sweep(&lesson, &crate::course::Variant::BOTH, &options, &sweep, control)
                .map(|all| (sweep, all))
        });
    }

    pub fn want_maps(&mut self, services: &mut Services) {
        let Some(comparison) = self.runs.value().filter(|_| self.maps.is_untried()) else { return };
        let subjects: Vec<_> = comparison.outcomes.iter().map(Outcome::subject).collect();
        let lesson = self.lesson.clone();
        let options = RunOptions {
            on: Some(Source::Sim),
            thread_maps: true,
            rehearsal: lesson.is_none(),
            ..self.options.clone()
        };
        self.maps.start(&mut services.jobs, move |engine, control| {
            engine.compare(lesson.as_deref(), &subjects, &options, control)
        });
    }

    pub fn want_counts(&mut self, retimes: bool, services: &mut Services) {
        if let Some(runs) = self.runs.value() {
            self.counts.want(runs, self.lesson.clone(), &self.options, retimes, &mut services.jobs);
        }
    }

    fn want_what_is_shown(&mut self, services: &mut Services) {
        match self.pane {
            Pane::Threads => self.want_maps(services),
            Pane::Profile => self.want_counts(true, services),
            _ => {}
        }
    }

    /// Tells whether new runs have just come.
    pub fn poll(&mut self, services: &mut Services) -> bool {
        let is_fresh = self.runs.poll();
        if is_fresh {
            self.maps = Task::default();
            self.counts.forget();
            self.laid_out.take();
        }
        self.maps.poll();
        self.counts.poll();
        self.sweep.poll();
        self.want_what_is_shown(services);
        is_fresh
    }

    pub fn replace_runs(&mut self, comparison: Comparison) {
        self.runs.result = Some(Ok(comparison));
        self.laid_out.take();
    }

    fn each_side(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        pane: Pane,
        sides: &[Outcome],
        lines: impl Fn(&Outcome, Rect) -> Lines,
    ) {
        panes::each_side(canvas, area, sides, |side, room| {
            let (key, mut kept) = ((pane, side.label.clone(), room), self.laid_out.borrow_mut());
            if let Some(known) = kept.iter().find(|known| known.key == key) {
                return known.lines.clone();
            }
            kept.retain(|old| (old.key.0, &old.key.1) != (pane, &side.label));
            kept.push_mut(LaidOut { lines: lines(side, room).into(), key }).lines.clone()
        });
    }

    fn panes(&self) -> Vec<Pane> {
        use Pane::*;
        let applies = |pane: &Pane| match pane {
            Code => self.lesson.is_none(),
            Results => {
                self.lesson.is_some()
                    || self.runs.value().is_some_and(|runs| !runs.outcomes[0].run.checks.is_empty())
            }
            Curves => self.lesson.as_ref().is_some_and(|lesson| !lesson.plots.is_empty()),
            Sweep => !self.sweep.is_untried(),
            _ => true,
        };
        [Summary, Code, Calls, Results, Timeline, Curves, Threads, Profile, Output, Findings, Sweep]
            .into_iter()
            .filter(applies)
            .collect()
    }

    fn status(&self) -> Option<&str> {
        self.runs.status().or(self.sweep.status()).or(self.maps.status()).or(self
            .counts
            .task
            .status()
            .filter(|_| self.pane == Pane::Profile))
    }

    /// Those of the present pane come first.
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings: Vec<_> = self
            .status()
            .map(|_| keys::letter('x', "cancel", Action::Cancel))
            .into_iter()
            .collect();
        let along = [Action::Earlier, Action::Later];
        bindings.extend(match self.pane {
            Pane::Threads => vec![
                keys::vertical("threads"),
                keys::pair(['[', ']'], "elements", along),
                keys::letter('a', "array", Action::NextArray),
            ],
            Pane::Profile => self.profile_bindings(),
            Pane::Timeline => vec![
                keys::pair(['+', '-'], "zoom", [Action::Closer, Action::Further]),
                keys::pair(['[', ']'], "pan", along),
                keys::vertical("scroll").quiet(),
            ],
            _ => vec![keys::vertical("scroll").quiet()],
        });
        bindings.extend([
            Binding::new(
                "tab",
                "pane",
                &[(KeyCode::Tab, Action::NextPane), (KeyCode::BackTab, Action::PreviousPane)],
            ),
            keys::letter('r', "rerun", Action::Rerun),
        ]);
        bindings.extend(
            [
                keys::letter('z', "zoom in on one side", Action::Zoom),
                keys::letter('o', "the raw output", Action::Show(Pane::Output)),
                keys::letter('t', "the timeline", Action::Show(Pane::Timeline)),
                keys::letter('m', "the thread map", Action::Show(Pane::Threads)),
                keys::letter('p', "the profile", Action::Show(Pane::Profile)),
                keys::letter('f', "all the findings", Action::Show(Pane::Findings)),
            ]
            .map(Binding::quiet),
        );
        bindings
    }

    pub fn profile_bindings(&self) -> Vec<Binding> {
        let cursor = self.counts.cursor;
        vec![
            keys::vertical(if cursor.is_on_lines() { "line" } else { "scroll" }),
            keys::letter('a', cursor.next_view(), Action::NextView),
        ]
    }

    pub fn act_on_profile(&mut self, action: Action, services: &mut Services) -> bool {
        let is_taken = self.counts.cursor.act(action, services.drawn.grid);
        if is_taken {
            services.scroll = 0;
        }
        is_taken
    }

    pub fn act(&mut self, action: Action, services: &mut Services) -> bool {
        let panes = self.panes();
        let place = panes.iter().position(|&pane| pane == self.pane).unwrap_or(0);
        match action {
            Action::Cancel => {
                self.runs.cancel();
                self.maps.cancel();
                self.counts.task.cancel();
                self.sweep.cancel();
            }
            Action::NextPane => self.pane = panes[(place + 1) % panes.len()],
            Action::PreviousPane => self.pane = panes[(place + panes.len() - 1) % panes.len()],
            Action::Show(pane) => self.pane = if pane == self.pane { Pane::Summary } else { pane },
            Action::Zoom => {
                self.zoomed = Some(self.zoomed.map_or(0, |side| side + 1)).filter(|&side| side < 2)
            }
            _ if self.pane == Pane::Threads => return self.cursor.act(action, services.drawn.grid),
            _ if self.pane == Pane::Profile => return self.act_on_profile(action, services),
            _ => return self.pane == Pane::Timeline && self.window.act(action),
        }
        services.scroll = 0;
        self.want_what_is_shown(services);
        true
    }

    fn shown<'s, Side>(&self, all: &'s [Side]) -> &'s [Side] {
        self.zoomed.and_then(|side| all.get(side..=side)).unwrap_or(all)
    }

    fn origin_of_counts(&self) -> Spans {
        let Some(first) = self.counts.task.value().map(|it| &it.sides[0]) else {
            return Spans::new();
        };
        let origin = span(facts::origin(first).replace("NVIDIA ", ""), theme::bold(theme::CAUTION));
        let settings = &first.counted.run.settings;
        let settings =
            (!settings.is_empty()).then(|| plain(format!(" · {}", rows::settings(settings))));
        [origin].into_iter().chain(settings).collect()
    }

    /// Where the pane's runs came from, and what is under way.
    pub fn draw_origin(&self, canvas: &mut Canvas, row: Rect, pane: Pane) {
        let shown = match pane {
            Pane::Threads => self.maps.value(),
            Pane::Profile => None,
            Pane::Sweep => self.sweep.value().map(|(_, all)| &all[0]),
            _ => self.runs.value(),
        };
        let mut left = if pane == Pane::Profile { self.origin_of_counts() } else { Spans::new() };
        if let Some(comparison) = shown {
            let run = &comparison.outcomes[0].run;
            left.push(span(
                run.origin().replace("NVIDIA ", ""),
                theme::bold(if run.source == Source::Gpu { theme::GOOD } else { theme::CAUTION }),
            ));
            let is_resized = run.source == Source::Sim
                && self.lesson.as_ref().is_some_and(|lesson| !lesson.sim.set.is_empty());
            if pane != Pane::Sweep && (is_resized || !self.options.settings.is_empty()) {
                left.push(plain(format!(
                    " · {}",
                    rows::settings(if is_resized { &run.settings } else { &self.options.settings })
                )));
            }
            left.extend(comparison.note.as_ref().map(|note| match note {
                Note::GpuNotUsed(why) => muted(format!(" · {why}")),
                other => muted(format!(" · {other}")),
            }));
        }
        let status = self.runs.status().or(self.sweep.status()).or(match pane {
            Pane::Threads => self.maps.status(),
            Pane::Profile => self.counts.task.status(),
            _ => None,
        });
        let right = status.map(|status| span(format!("{status}…"), theme::HEADING));
        canvas.lines(
            row.inner(Margin::new(1, 0)),
            [spread(left, right.into_iter().collect(), usize::from(row.width) - 2)],
        );
    }

    /// The first give way, if the present one would not fit.
    fn draw_tabs(&self, canvas: &mut Canvas, row: Rect) {
        let (panes, room) = (self.panes(), usize::from(row.width));
        let button =
            |&pane: &Pane| (tab(&format!("{pane:?}"), pane == self.pane), Action::Show(pane));
        let mut buttons: Vec<_> = panes.iter().map(button).collect();
        let place = panes.iter().position(|&pane| pane == self.pane).unwrap_or(0);
        let fits = |first: &usize| {
            buttons[*first..=place].iter().map(|it| width(&it.0)).sum::<usize>() <= room
        };
        buttons.drain(..(0..place).find(fits).unwrap_or(place));
        canvas.buttons(row, buttons);
    }

    /// `verdict` stands under the pane. Left out, the first finding stands under the summary,
    /// and the simulator's under the thread map.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, verdict: Option<Lines>) {
        let [origin, rest] = take_top(area, 1);
        let [tabs, rest] = take_top(rest, 1);
        self.draw_origin(canvas, origin, self.pane);
        self.draw_tabs(canvas, tabs);
        let room = usize::from(area.width) - 2;
        let explained = match self.pane {
            Pane::Summary => self.runs.value(),
            Pane::Threads => self.maps.value(),
            _ => None,
        };
        let sides = explained.map_or(&[][..], |runs| self.shown(&runs.outcomes));
        let first = sides
            .iter()
            .find_map(|side| Some(details::finding(side.findings.first()?, &side.run, room)));
        let caveat = sides
            .iter()
            .find_map(|side| Standing::of(side).caveat())
            .filter(|_| self.pane == Pane::Summary);
        let more = if verdict.is_some() { "v more" } else { "f more" };
        let below = verdict
            .or(first)
            .or(caveat.map(|caveat| prose::ticked(caveat, room)))
            .unwrap_or_default();
        let mut below = shorten(below, if area.height > 26 { 4 } else { 2 }, more, room);
        if !self.counts.since_last_save.is_empty() {
            let changes = profile::spans(self.counts.since_last_save.clone());
            let label = vec![muted("Simulated counts since the last save. ")];
            below.extend(shorten(hang(vec![], [label, changes].concat(), room), 2, "p more", room));
        }
        let [rest, bottom] = take_bottom(rest, below.len());
        canvas.lines(bottom.inner(Margin::new(1, 0)), below);
        self.draw_pane(canvas, rest, self.pane);
    }

    pub fn draw_pane(&self, canvas: &mut Canvas, area: Rect, pane: Pane) {
        if pane == Pane::Sweep {
            return panes::when_ready(canvas, area, &self.sweep, |canvas, (swept, all)| {
                sweep::draw(canvas, area, swept, all)
            });
        }
        if pane == Pane::Profile && self.runs.value().is_some() {
            return panes::when_ready(
                canvas,
                area,
                &self.counts.task,
                |canvas, Profiles { sides, .. }| {
                    profile::draw(canvas, area, sides, self.shown(sides), self.counts.cursor)
                },
            );
        }
        let task = if pane == Pane::Threads && self.runs.value().is_some() {
            &self.maps
        } else {
            &self.runs
        };
        panes::when_ready(canvas, area, task, |canvas, comparison| {
            let (sides, plots) = (
                self.shown(&comparison.outcomes),
                self.lesson.as_ref().map_or(&[][..], |lesson| &lesson.plots),
            );
            match pane {
                Pane::Summary | Pane::Sweep | Pane::Profile => summary::draw(canvas, area, sides),
                Pane::Code => self.each_side(canvas, area, pane, sides, |side, room| {
                    code::listing(side.program.main(), None, Some(side), room.width.into())
                }),
                Pane::Calls => self.each_side(canvas, area, pane, sides, |side, room| {
                    details::all_calls(&side.run, room.width.into())
                }),
                Pane::Results => self.each_side(canvas, area, pane, sides, |side, room| {
                    details::results(&side.run, room)
                }),
                Pane::Timeline => timeline::draw(canvas, area, sides, self.window),
                Pane::Curves => self.each_side(canvas, area, pane, sides, |side, room| {
                    curves::plots(plots, side, &comparison.outcomes, room)
                }),
                Pane::Threads => {
                    threads::draw(canvas, area, &comparison.outcomes, sides, self.cursor)
                }
                Pane::Output => self.each_side(canvas, area, pane, sides, |side, room| {
                    details::output(&side.run, room.width.into())
                }),
                Pane::Findings => panes::page(canvas, area, |room| {
                    let simulated = self.maps.value().filter(|_| {
                        !comparison.outcomes.iter().any(|side| side.run.was_simulated())
                    });
                    let simulated = simulated
                        .map(|maps| titled("On the simulator", details::findings(maps, room)));
                    stack([details::findings(comparison, room), simulated.unwrap_or_default()])
                }),
            }
        });
    }
}
