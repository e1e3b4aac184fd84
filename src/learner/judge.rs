//! Holds an attempt against the fixed program, at several sizes and seeds.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::anyhow;

use super::flaw::{self, Flaw};
use super::spirit::{self, Nudge};
use crate::course::{Lesson, Setting, Variant};
use crate::engine::{Comparison, Control, Engine, EngineError, Outcome, RunOptions, Subject};
use crate::run::{Settings, Source};
use crate::source::Program;

#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// `None` when the attempt passes.
    pub flaw: Option<Flaw>,
    /// For one that passes, and lacks a good habit of the fixed program.
    pub nudge: Option<Nudge>,
    /// `attempt` beside `fixed`: at the trial that failed, or else at the last one. Always runs
    /// with their kernels on.
    pub comparison: Comparison,
    /// That trial's settings.
    pub trial: Settings,
    pub trials_passed: usize,
    /// Where trials ran, the simulator first.
    pub sources: Vec<Source>,
}

impl Judgement {
    pub fn solved(&self) -> bool {
        self.flaw.is_none()
    }

    /// Whether it passes in all but the budgets on its counts.
    pub fn is_right(&self) -> bool {
        matches!(self.flaw, None | Some(Flaw::OverBudget { .. }))
    }

    /// The verdict in a word or three.
    pub fn headline(&self, lesson: &Lesson) -> &'static str {
        match (self.solved(), self.is_right(), lesson.is_exercise()) {
            (true, _, true) if lesson.budgets.is_empty() => "Right",
            (true, _, true) => "Right and efficient",
            (true, _, false) => "Solved",
            (false, true, true) => "Right, and not yet efficient",
            (false, ..) => "Not solved",
        }
    }

    /// The verdict's grounds. It can hold the user's text: pass it through `printable`.
    pub fn reason(&self) -> String {
        let passed = self.trials_passed;
        let on_gpu = self.sources.contains(&Source::Gpu);
        let Some(flaw) = &self.flaw else {
            let place = if on_gpu { "the simulator and the GPU" } else { "the simulator" };
            let trials =
                if passed == 1 { "its trial".into() } else { format!("all {passed} trials") };
            let matches = format!("Your program gives the right results in {trials}, on {place}.");
            return self.nudge.map_or(matches.clone(), |nudge| format!("{nudge} {matches}"));
        };
        let settings: Vec<_> =
            self.trial.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let place = if on_gpu { "the GPU" } else { "the simulator" };
        match settings.is_empty() {
            true => format!("{flaw} (Seen on {place}.)"),
            false => format!("{flaw} (Seen on {place}, with {}.)", settings.join(", ")),
        }
    }
}

/// Judges the file at `path`, and stops at the first flaw. `options` gives the card and the time
/// limit; with `on: Sim` it leaves the GPU out, and with `on: Gpu` it insists on one.
/// An attempt that does not compile gives [`EngineError::Compile`].
pub fn judge(
    engine: &Engine,
    lesson: &Lesson,
    path: &Path,
    options: &RunOptions,
    control: &Control,
) -> Result<Judgement, EngineError> {
    if options.on == Some(Source::Recording) {
        return Err(
            anyhow!("a recording cannot judge an edit. Use --on sim, or leave --on out").into()
        );
    }
    judge_program(engine, lesson, engine.course().attempt(lesson, path)?, options, control)
}

/// How the judge goes wrong on a lesson's own programs, on the simulator. Empty if it does not.
pub fn misjudged(
    engine: &Engine,
    lesson: &Lesson,
    control: &Control,
) -> Result<Vec<String>, EngineError> {
    let options = RunOptions { on: Some(Source::Sim), ..RunOptions::default() };
    let verdict = |variant| {
        judge_program(engine, lesson, engine.course().program(lesson, variant)?, &options, control)
    };
    let (broken, fixed) = (verdict(Variant::Broken)?, verdict(Variant::Fixed)?);
    let [before, after] = Variant::BOTH.map(|variant| lesson.label(variant));
    let accepted = broken.solved().then(|| {
        format!("the judge accepts the {before} program. Add a trial that shows its fault")
    });
    let rejected = (!fixed.solved())
        .then(|| format!("the judge rejects the {after} program: {}", fixed.reason()));
    Ok(accepted.into_iter().chain(rejected).collect())
}

fn judge_program(
    engine: &Engine,
    lesson: &Lesson,
    attempt: Program,
    options: &RunOptions,
    control: &Control,
) -> Result<Judgement, EngineError> {
    let course = engine.course();
    let (broken, fixed) =
        (course.program(lesson, Variant::Broken)?, course.program(lesson, Variant::Fixed)?);
    let trier = Trier {
        kept_settings: spirit::kept_settings(&broken, &fixed),
        broken_text: broken.main().text.clone(),
        subjects: [
            Subject::new("attempt", attempt),
            Subject::new(lesson.label(Variant::Fixed), fixed),
        ],
        engine,
        lesson,
        options,
        control,
    };
    let mut judgement = Judgement::default();
    let mut trials = trials(lesson);
    trier.try_all(Source::Sim, &trials, &mut judgement)?;
    if judgement.solved() {
        trier.try_switches(&trials[0], &mut judgement)?;
    }
    let use_gpu = || options.on.map_or_else(|| engine.gpu().is_ok(), |on| on == Source::Gpu);
    if judgement.solved() && use_gpu() {
        // The lesson's own size is beyond the simulator, and some faults need it.
        trials.push(Settings::new());
        trials.dedup();
        match trier.try_all(Source::Gpu, &trials, &mut judgement) {
            Err(EngineError::CardCannotShow(_)) => judgement.sources.truncate(1),
            tried => tried?,
        }
    }
    Ok(judgement)
}

/// The lesson's trials, then one with a seed that nobody can know beforehand.
fn trials(lesson: &Lesson) -> Vec<Settings> {
    let mut trials = lesson.trials.clone();
    if trials.is_empty() {
        trials.push(Settings::new());
    }
    if let Some(seed) = lesson.settings.iter().find(|setting| setting.name == "seed") {
        let choices = seed.max.abs_diff(seed.min).saturating_add(1);
        let fresh = seed.min.wrapping_add_unsigned(RandomState::new().hash_one(()) % choices);
        let mut trial = trials[0].clone();
        trial.insert(seed.name.clone(), fresh);
        trials.push(trial);
    }
    trials
}

struct Trier<'a> {
    engine: &'a Engine,
    lesson: &'a Lesson,
    options: &'a RunOptions,
    control: &'a Control,
    /// The attempt, then the fixed program.
    subjects: [Subject; 2],
    broken_text: String,
    kept_settings: Vec<String>,
}

impl Trier<'_> {
    fn try_all(
        &self,
        source: Source,
        trials: &[Settings],
        judgement: &mut Judgement,
    ) -> Result<(), EngineError> {
        judgement.sources.push(source);
        let mut passed = Vec::new();
        for trial in trials {
            self.try_one(source, trial, judgement)?;
            if !judgement.solved() {
                return Ok(());
            }
            judgement.trials_passed += 1;
            passed.push((judgement.comparison.clone(), trial));
        }
        // Where the results come from, and how the work is spread, show only where there is much of it.
        let largest =
            passed.into_iter().max_by_key(|(comparison, _)| sides(comparison).1.run.effort.all);
        let Some((comparison, trial)) = largest else { return Ok(()) };
        let (attempt, fixed) = sides(&comparison);
        judgement.nudge = spirit::nudge(&attempt.run, &fixed.run);
        let flaw = if source == Source::Sim { self.try_altered(trial)? } else { None };
        let flaw = flaw
            .or_else(|| spirit::in_streams(self.lesson, &attempt.run))
            .or_else(|| spirit::in_work(&self.lesson.budgets, &attempt.run, &fixed.run));
        if let Some(flaw) = flaw {
            judgement.trials_passed -= 1;
            (judgement.flaw, judgement.comparison, judgement.trial) =
                (Some(flaw), comparison, trial.clone());
        }
        Ok(())
    }

    fn try_one(
        &self,
        source: Source,
        trial: &Settings,
        judgement: &mut Judgement,
    ) -> Result<(), EngineError> {
        judgement.trial = trial.clone();
        judgement.comparison = match self.run(&self.options_for(source, trial)) {
            Err(EngineError::GaveUp { reason, .. }) => {
                (judgement.flaw, judgement.comparison) =
                    (Some(Flaw::Unfinished { why: reason }), Comparison::default());
                return Ok(());
            }
            other => other?,
        };
        let (attempt, fixed) = sides(&judgement.comparison);
        if attempt.ok && !fixed.run.is_clean() {
            let (id, origin) = (self.lesson.id(), fixed.run.origin());
            return Err(anyhow!(
                "the solution of {id} fails too ({origin}), so it cannot judge yours. Try --on sim with no --card, or `workbench verify`"
            )
            .into());
        }
        judgement.flaw = flaw::in_results(attempt, &fixed.run)
            .or_else(|| flaw::in_reports(&attempt.run, &fixed.run, &self.broken_text))
            .or_else(|| spirit::in_settings(&attempt.run, &fixed.run, &self.kept_settings));
        if judgement.solved()
            && source == Source::Sim
            && let Some(in_state) = spirit::in_state(&attempt.run, &fixed.run)
        {
            // An array is left behind too when the host does the work, and that says more.
            judgement.flaw = self.try_altered(trial)?.or(Some(in_state));
        }
        Ok(())
    }

    /// Runs a trial with its kernels switched off, and then with their blocks in another order.
    fn try_altered(&self, trial: &Settings) -> Result<Option<Flaw>, EngineError> {
        let usual = self.options_for(Source::Sim, trial);
        let idle =
            self.run(&RunOptions { skip_kernels: true, is_judged: false, ..usual.clone() })?;
        let (attempt, fixed) = sides(&idle);
        if let Some(flaw) = flaw::in_origin(&attempt.run, &fixed.run) {
            return Ok(Some(flaw));
        }
        let backwards = self.run(&RunOptions { backwards: true, ..usual })?;
        let (attempt, fixed) = sides(&backwards);
        Ok((!attempt.run.is_clean() && fixed.run.is_clean()).then_some(Flaw::NeedsBlocksInOrder))
    }

    /// A setting with two values switches something, which it must do in the attempt too.
    fn try_switches(&self, trial: &Settings, judgement: &mut Judgement) -> Result<(), EngineError> {
        let is_switch =
            |it: &&Setting| it.max.abs_diff(it.min) == 1 && self.kept_settings.contains(&it.name);
        for setting in self.lesson.settings.iter().filter(is_switch) {
            let at = |value| {
                let mut trial = trial.clone();
                trial.insert(setting.name.clone(), value);
                self.run(&self.options_for(Source::Sim, &trial))
            };
            let (off, on) = (at(setting.min)?, at(setting.max)?);
            let is_heeded = |side: usize| {
                !spirit::has_same_calls(&off.outcomes[side].run, &on.outcomes[side].run)
            };
            if is_heeded(1) && !is_heeded(0) {
                judgement.flaw = Some(Flaw::IgnoredSetting { setting: setting.name.clone() });
            }
        }
        Ok(())
    }

    fn options_for(&self, source: Source, trial: &Settings) -> RunOptions {
        RunOptions {
            on: Some(source),
            settings: trial.clone(),
            is_judged: true,
            ..self.options.clone()
        }
    }

    fn run(&self, options: &RunOptions) -> Result<Comparison, EngineError> {
        self.engine.compare(Some(self.lesson), &self.subjects, options, self.control)
    }
}

fn sides(comparison: &Comparison) -> (&Outcome, &Outcome) {
    (&comparison.outcomes[0], &comparison.outcomes[1])
}
