//! A user's own program: on the GPU, and on the simulator for what a GPU cannot see.

use super::{Control, Engine, EngineError, Outcome, RunOptions, Subject, gpu_not_used};
use crate::run::{Ending, Finding, FindingKind, Run, Source};
use crate::toolkit::{self, Toolkit};
use crate::worker::Stage;

/// The simulator's share of a check that has a GPU too, unless the user gives a time limit.
const SECOND_OPINION_SECONDS: u64 = 5;
const ONLY_SIMULATED: &str = "No GPU saw the program, so nothing was timed: any time that it printed is modelled or is the simulator's own.";
const NOT_SIMULATED: &str = "races, stray indices, unwritten reads and the like";

#[derive(Clone, Debug)]
pub struct Checked {
    /// One for each device used. The first is the run whose output and side effects count.
    pub outcomes: Vec<Outcome>,
    /// Those of all the runs, root causes first, each with the device that saw it.
    pub findings: Vec<(Source, Finding)>,
    /// Sentences on what was left unchecked, and why.
    pub unchecked: Vec<String>,
}

impl Checked {
    pub fn passed(&self) -> bool {
        self.outcomes[0].run.is_clean()
            && !self.findings.iter().any(|(_, finding)| finding.is_error())
    }

    fn of(outcome: Outcome, unchecked: Vec<String>) -> Self {
        let findings =
            outcome.findings.iter().map(|finding| (outcome.run.source, finding.clone())).collect();
        Self { outcomes: vec![outcome], findings, unchecked }
    }
}

impl Engine {
    pub fn check(
        &self,
        subject: &Subject,
        options: &RunOptions,
        control: &Control,
    ) -> Result<Checked, EngineError> {
        let run_on = |source| {
            self.run_one(subject, &RunOptions { on: Some(source), ..options.clone() }, control)
        };
        let simulated = |why: Option<String>| {
            let notes = why.iter().map(|why| gpu_not_used(why)).chain([ONLY_SIMULATED.to_owned()]);
            Ok(Checked::of(run_on(Source::Sim)?, notes.collect()))
        };
        match options.on {
            Some(Source::Sim) => return simulated(None),
            Some(source) => {
                return Ok(Checked::of(
                    run_on(source)?,
                    vec![format!(
                        "Only the simulator sees {NOT_SIMULATED}; leave out --on to use it too."
                    )],
                ));
            }
            None => {}
        }
        if let Err(why) = self.pool.probe(Stage::DriverFound) {
            return simulated(Some(why));
        }
        // The rehearsal goes first, while files are as the program expects them, and while the context opens.
        if Toolkit::find(toolkit::Needs::default())?.is_none() {
            self.toolkit(self.needs(), control)?;
        }
        let rehearsal = match self.rehearse(subject, options, control) {
            Ok(outcome)
                if outcome.run.observed.iter().any(|seen| seen.kind == FindingKind::KernelHang) =>
            {
                return Ok(Checked::of(
                    outcome,
                    vec![gpu_not_used(
                        "a kernel that never ends would hold it, and might freeze the screen",
                    )],
                ));
            }
            rehearsal => rehearsal,
        };
        match run_on(Source::Gpu) {
            Err(EngineError::NoGpu(why)) => simulated(Some(why)),
            live => Ok(self.combine(live?, rehearsal)),
        }
    }

    /// For a program that has already run on the GPU.
    pub fn add_second_opinion(
        &self,
        live: Outcome,
        options: &RunOptions,
        control: &Control,
    ) -> Checked {
        let subject = live.subject();
        self.combine(live, self.rehearse(&subject, options, control))
    }

    fn run_one(
        &self,
        subject: &Subject,
        options: &RunOptions,
        control: &Control,
    ) -> Result<Outcome, EngineError> {
        Ok(self.compare(None, std::slice::from_ref(subject), options, control)?.outcomes.remove(0))
    }

    fn rehearse(
        &self,
        subject: &Subject,
        options: &RunOptions,
        control: &Control,
    ) -> Result<Outcome, EngineError> {
        let time_limit = options.time_limit.or(Some(SECOND_OPINION_SECONDS));
        self.run_one(
            subject,
            &RunOptions { on: Some(Source::Sim), rehearsal: true, time_limit, ..options.clone() },
            control,
        )
    }

    /// Of the rehearsal, only what it saw inside kernels counts: its host code may have gone another way.
    fn combine(&self, mut live: Outcome, rehearsal: Result<Outcome, EngineError>) -> Checked {
        let cut_short = |why: &str| {
            vec![format!(
                "The simulator did not get through the program, so {NOT_SIMULATED} may have gone unseen: {why}."
            )]
        };
        let mut second = match rehearsal {
            Ok(second) => second,
            Err(EngineError::Compile { errors, .. }) => {
                return Checked::of(
                    live,
                    cut_short(errors.first().map_or("", |error| &error.text)),
                );
            }
            Err(EngineError::GaveUp { reason, .. }) => {
                return Checked::of(live, cut_short(&reason));
            }
            Err(error) => return Checked::of(live, cut_short(&error.to_string())),
        };
        let unchecked = match &second.run.ending {
            Ending::Stopped { reason } => cut_short(reason),
            Ending::TimedOut { seconds, .. } => {
                cut_short(&format!("it had {seconds} s, and --time-limit gives it longer"))
            }
            ending
                if *ending != live.run.ending
                    && !second.run.observed.iter().any(Finding::is_error) =>
            {
                cut_short(&format!("there it {ending}"))
            }
            _ => Vec::new(),
        };
        let all = self.findings(
            None,
            &Run {
                observed: [&live.run.observed[..], &second.run.observed].concat(),
                ..live.run.clone()
            },
            &live.program,
        );
        let is_observed = |finding: &Finding| {
            second.run.observed.iter().any(|seen| seen.message == finding.message)
        };
        let (simulated, seen_live): (Vec<_>, Vec<_>) = all.iter().cloned().partition(is_observed);
        let findings = all
            .into_iter()
            .map(|finding| (if is_observed(&finding) { Source::Sim } else { Source::Gpu }, finding))
            .collect();
        (live.findings, second.findings) = (seen_live, simulated);
        Checked { outcomes: vec![live, second], findings, unchecked }
    }
}
