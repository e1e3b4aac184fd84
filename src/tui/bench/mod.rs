//! Runs side by side, and the panes that show them. Lessons, attempts and files all use it.

mod counts;
mod draw;
mod maps;

use std::cell::RefCell;
use std::sync::Arc;

use crossterm::event::KeyCode;

use super::app::Services;
use super::inspector::{Inspector, Sitting, Subject};
use super::keys::{self, Action, Binding};
use super::panes::timeline::Window;
use super::task::Task;
use crate::course::{FirstPane, Lesson};
use crate::diagnose::Finding;
use crate::engine::{Comparison, Outcome, RunOptions, Sweep};
use crate::run::Source;
use crate::toolkit::{Needs, Toolkit};
use counts::Counts;
use draw::LaidOut;
use maps::Maps;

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
    pub maps: Maps,
    /// One for each side of `runs`.
    sittings: Vec<Arc<Sitting>>,
    /// The one that the cursor is on in the Findings pane.
    finding: usize,
    pub counts: Counts,
    pub sweep: Task<(Sweep, Vec<Comparison>)>,
    pub pane: Pane,
    /// The one that tells a lesson's story.
    first_pane: Pane,
    /// The first side is the learner's, and the other side's code would give the answer away.
    is_attempt: bool,
    /// The one side that fills the screen.
    zoomed: Option<usize>,
    window: Window,
    laid_out: RefCell<Vec<LaidOut>>,
}

impl Bench {
    pub fn new(lesson: Option<&Lesson>, options: &RunOptions) -> Self {
        Self { lesson: lesson.cloned().map(Arc::new), options: options.clone(), ..Self::default() }
    }

    pub fn for_attempt(lesson: &Lesson, options: &RunOptions) -> Self {
        Self { is_attempt: true, pane: Pane::Code, ..Self::new(Some(lesson), options) }
    }

    pub fn open_on(&mut self, pane: FirstPane) {
        self.first_pane = match pane {
            FirstPane::Summary => Pane::Summary,
            FirstPane::Results => Pane::Results,
            FirstPane::Threads => Pane::Threads,
            FirstPane::Timeline => Pane::Timeline,
            FirstPane::Curves => Pane::Curves,
            FirstPane::Profile => Pane::Profile,
            FirstPane::Output => Pane::Output,
        };
        self.pane = self.first_pane;
    }

    pub fn is_on_first_pane(&self) -> bool {
        self.pane == self.first_pane && self.runs.value().is_some()
    }

    /// A first pane that these runs would leave empty, or that would start a download, gives way.
    fn settle_first_pane(&mut self) {
        let Some(run) = self.runs.value().map(|runs| &runs.outcomes[0].run) else { return };
        let lacks_toolkit = || !matches!(Toolkit::find(Needs::default()), Ok(Some(_)));
        let plots = self.lesson.iter().flat_map(|lesson| &lesson.plots);
        let settled = match self.first_pane {
            Pane::Timeline if run.total_ns.is_none() => Pane::Summary,
            Pane::Curves if plots.take(1).any(|plot| run.report(&plot.y).is_none()) => {
                Pane::Summary
            }
            Pane::Threads if run.source == Source::Recording && lacks_toolkit() => Pane::Results,
            _ => return,
        };
        if self.pane == self.first_pane {
            self.pane = settled;
        }
        self.first_pane = settled;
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
        if let Some(runs) = self.runs.value().filter(|_| self.maps.task.is_untried()) {
            self.maps.start(
                runs,
                self.lesson.clone(),
                self.options.clone(),
                self.sittings.clone(),
                &mut services.jobs,
            );
        }
    }

    /// The runs' own, and the simulator's if that has seen the programs only for their maps.
    fn finding_lists(&self) -> Vec<(&'static str, &Comparison)> {
        let Some(runs) = self.runs.value() else { return Vec::new() };
        let is_news = !runs.outcomes.iter().any(|side| side.run.was_simulated());
        let simulated =
            self.maps.comparison().filter(|_| is_news).map(|maps| ("On the simulator", maps));
        [("", runs)].into_iter().chain(simulated).collect()
    }

    /// Each with its side.
    fn findings(&self) -> Vec<(usize, &Finding)> {
        let sides =
            self.finding_lists().into_iter().flat_map(|(_, list)| list.outcomes.iter().enumerate());
        sides.flat_map(|(index, side)| side.findings.iter().map(move |it| (index, it))).collect()
    }

    /// Opens the story of what the cursor is on in this pane, or with `steps` its warp.
    pub fn look_inside(&self, pane: Pane, steps: bool, services: &mut Services) {
        let side = self.zoomed.unwrap_or(0).min(self.sittings.len().saturating_sub(1));
        let chosen = self.findings().get(self.finding).copied().filter(|_| pane == Pane::Findings);
        let element = self.maps.subject(services.drawn.grid).filter(|_| pane == Pane::Threads);
        let subject = element
            .unwrap_or(Subject::Finding(chosen.map(|(_, finding)| Box::new(finding.clone()))));
        match self
            .sittings
            .get(chosen.map_or(side, |(side, _)| side))
            .filter(|_| self.runs.value().is_some())
        {
            Some(sitting) => Inspector::open(sitting.clone(), subject, steps, services),
            None => services.notice = Some("There is no run to look inside yet.".to_owned()),
        }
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
            let sitting = |side: &Outcome| {
                Arc::new(Sitting::new(self.lesson.clone(), side.subject(), self.options.clone()))
            };
            self.sittings =
                self.runs.value().iter().flat_map(|runs| &runs.outcomes).map(sitting).collect();
            self.finding = 0;
            self.settle_first_pane();
            self.maps.forget();
            self.counts.forget();
            self.laid_out.take();
        }
        self.maps.poll(&mut services.jobs);
        self.counts.poll();
        self.sweep.poll();
        self.want_what_is_shown(services);
        is_fresh
    }

    pub fn replace_runs(&mut self, comparison: Comparison) {
        self.runs.result = Some(Ok(comparison));
        self.laid_out.take();
    }

    fn panes(&self) -> Vec<Pane> {
        use Pane::*;
        let applies = |pane: &Pane| match pane {
            Code => self.lesson.is_none() || self.is_attempt,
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
            Pane::Threads if self.maps.is_typing() => return self.maps.bindings(),
            Pane::Threads => [vec![keys::enter("why", Action::Why)], self.maps.bindings()].concat(),
            Pane::Findings => vec![keys::vertical("choose"), keys::enter("why", Action::Why)],
            Pane::Results => {
                vec![keys::enter("why", Action::Why), keys::vertical("scroll").quiet()]
            }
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
            keys::letter('i', "step", Action::Step),
        ]);
        bindings.extend(
            [
                keys::letter('y', "why the first wrong element is wrong", Action::Why),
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
            Action::Why | Action::Step => {
                self.look_inside(self.pane, action == Action::Step, services)
            }
            Action::Pick(finding) if self.pane == Pane::Findings => self.finding = finding,
            _ if self.pane == Pane::Findings => {
                self.finding = keys::moved(action, self.finding, self.findings().len(), 3)
                    .unwrap_or(self.finding)
            }
            _ if self.pane == Pane::Threads => return self.maps.act(action, services),
            _ if self.pane == Pane::Profile => return self.act_on_profile(action, services),
            _ => return self.pane == Pane::Timeline && self.window.act(action),
        }
        services.scroll = 0;
        self.want_what_is_shown(services);
        true
    }
}
