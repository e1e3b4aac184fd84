//! Holds an attempt against the fixed program, at several sizes and seeds.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::anyhow;

use super::flaw::{self, Flaw};
use crate::course::{Lesson, Variant};
use crate::engine::{Comparison, Control, Engine, EngineError, Outcome, RunOptions, Subject};
use crate::run::{Settings, Source};

#[derive(Clone, Debug)]
pub struct Judgement {
    /// `None` when the attempt passes.
    pub flaw: Option<Flaw>,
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

    /// The verdict's grounds. It can hold the user's text: pass it through `printable`.
    pub fn reason(&self) -> String {
        let passed = self.trials_passed;
        let on_gpu = self.sources.contains(&Source::Gpu);
        let Some(flaw) = &self.flaw else {
            let place = if on_gpu { "the simulator and the GPU" } else { "the simulator" };
            let trials =
                if passed == 1 { "its trial".into() } else { format!("all {passed} trials") };
            return format!("Your program matches the fixed one in {trials}, on {place}.");
        };
        let settings: Vec<_> =
            self.trial.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let place = if on_gpu { "the GPU" } else { "the simulator" };
        match settings.is_empty() {
            true => format!("On {place}: {flaw}"),
            false => format!("On {place}, with {}: {flaw}", settings.join(", ")),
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
    let course = engine.course();
    let court = Court {
        engine,
        lesson,
        options,
        control,
        subjects: [
            Subject::new("attempt", course.attempt(lesson, path)?),
            Subject::new(Variant::Fixed, course.program(lesson, Variant::Fixed)?),
        ],
        broken_text: course.program(lesson, Variant::Broken)?.main().text.clone(),
    };
    let mut judgement = Judgement {
        flaw: None,
        comparison: Comparison::default(),
        trial: Settings::new(),
        trials_passed: 0,
        sources: Vec::new(),
    };
    let mut trials = trials(lesson);
    court.hear(Source::Sim, &trials, &mut judgement)?;
    let use_gpu = || options.on.map_or_else(|| engine.gpu().is_ok(), |on| on == Source::Gpu);
    if judgement.solved() && use_gpu() {
        // The lesson's own size is beyond the simulator, and some faults need it.
        trials.push(Settings::new());
        trials.dedup();
        match court.hear(Source::Gpu, &trials, &mut judgement) {
            Err(EngineError::CardCannotShow(_)) => judgement.sources.truncate(1),
            heard => heard?,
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

struct Court<'a> {
    engine: &'a Engine,
    lesson: &'a Lesson,
    options: &'a RunOptions,
    control: &'a Control,
    /// The attempt, then the fixed program.
    subjects: [Subject; 2],
    broken_text: String,
}

impl Court<'_> {
    fn hear(
        &self,
        source: Source,
        trials: &[Settings],
        judgement: &mut Judgement,
    ) -> Result<(), EngineError> {
        judgement.sources.push(source);
        for trial in trials {
            let comparison = self.run(source, trial, false)?;
            let (attempt, fixed) = sides(&comparison);
            if attempt.ok && !fixed.run.is_clean() {
                let (id, origin) = (self.lesson.id(), fixed.run.origin());
                return Err(anyhow!(
                    "the fixed program of {id} fails too ({origin}), so it cannot judge yours. Try --on sim with no --card, or `workbench verify`"
                )
                .into());
            }
            judgement.flaw = flaw::in_results(attempt, &fixed.run)
                .or_else(|| flaw::in_reports(&attempt.run, &fixed.run, &self.broken_text));
            // Where a result comes from is the same on either device, so the GPU is spared this.
            if judgement.solved() && source == Source::Sim {
                let idle = self.run(source, trial, true)?;
                let (attempt, fixed) = sides(&idle);
                judgement.flaw = flaw::in_origin(&attempt.run, &fixed.run);
            }
            (judgement.comparison, judgement.trial) = (comparison, trial.clone());
            if !judgement.solved() {
                break;
            }
            judgement.trials_passed += 1;
        }
        Ok(())
    }

    fn run(
        &self,
        source: Source,
        trial: &Settings,
        skip_kernels: bool,
    ) -> Result<Comparison, EngineError> {
        let options = RunOptions {
            on: Some(source),
            settings: trial.clone(),
            skip_kernels,
            ..self.options.clone()
        };
        self.engine.compare(Some(self.lesson), &self.subjects, &options, self.control)
    }
}

fn sides(comparison: &Comparison) -> (&Outcome, &Outcome) {
    (&comparison.outcomes[0], &comparison.outcomes[1])
}
