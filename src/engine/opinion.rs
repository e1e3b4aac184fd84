//! A GPU shows that a lesson's result is wrong, and seldom why. The simulator then adds what it sees.

use super::{Control, Engine, Outcome, RunOptions};
use crate::course::Lesson;
use crate::run::{FindingKind, SecondOpinion, Settings, Source};
use crate::toolkit::{Needs, Toolkit};

/// The simulator's share of a run that has a GPU too, unless the user gives a time limit.
pub const SECOND_OPINION_SECONDS: u64 = 5;

impl Outcome {
    fn needs_opinion(&self, lesson: &Lesson) -> bool {
        let is_vague = |kind| matches!(kind, FindingKind::WrongResult | FindingKind::KernelFault);
        self.run.source != Source::Sim
            && self.run.second_opinion.is_none()
            && (lesson.uses_counts()
                || self.findings.first().is_some_and(|first| is_vague(first.kind)))
    }
}

impl Engine {
    /// The outcome stays as it is if the simulator cannot run the program. Nothing is fetched for this.
    pub(super) fn explain(
        &self,
        lesson: &Lesson,
        outcome: &mut Outcome,
        options: &RunOptions,
        control: &Control,
    ) {
        if !outcome.needs_opinion(lesson) || !matches!(Toolkit::find(Needs::default()), Ok(Some(_)))
        {
            return;
        }
        let mut settings = options.settings.clone();
        settings.retain(|name, value| lesson.sim.set.get(name).is_none_or(|small| *value < *small));
        let time_limit = options.time_limit.or(Some(SECOND_OPINION_SECONDS));
        let options = RunOptions { on: Some(Source::Sim), settings, time_limit, ..options.clone() };
        let subject = outcome.subject();
        let runs = self.execute(
            Source::Sim,
            Some(lesson),
            std::slice::from_ref(&subject),
            &options,
            control,
        );
        let Some(simulated) = runs.ok().and_then(|mut runs| runs.pop()) else { return };
        let mut run = std::mem::take(&mut outcome.run);
        let differs = |(name, value): &(String, i64)| run.settings.get(name) != Some(value);
        let settings: Settings = simulated.settings.into_iter().filter(differs).collect();
        run.second_opinion = Some(SecondOpinion {
            settings,
            observations: simulated.observations,
            profile: simulated.profile,
        });
        *outcome = self.outcome(Some(lesson), &subject, run);
    }
}
