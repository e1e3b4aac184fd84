//! A user's own program: on the GPU, and on the simulator for what a GPU cannot see.

use super::{Control, Engine, EngineError, Outcome, RunOptions, Subject};
use crate::run::{Ending, Finding, Run, Source};
use crate::worker::Stage;

/// The simulator's share of a check that has a GPU too, unless the user gives a time limit.
const SECOND_OPINION_SECONDS: u64 = 5;
const ONLY_SIMULATED: &str =
    "Nothing was timed, and NVIDIA's compiler and driver did not see the program.";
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
        let subjects = std::slice::from_ref(subject);
        let run_on = |source, options: &RunOptions| {
            let options = RunOptions { on: Some(source), ..options.clone() };
            self.compare(None, subjects, &options, control)
                .map(|mut comparison| comparison.outcomes.remove(0))
        };
        let simulated = |notes: Vec<String>| {
            Ok(Checked::of(
                run_on(Source::Sim, options)?,
                [notes, vec![ONLY_SIMULATED.to_owned()]].concat(),
            ))
        };
        let without_gpu = |why| simulated(vec![format!("The GPU was not used: {why}.")]);
        match options.on {
            Some(Source::Sim) => return simulated(Vec::new()),
            Some(source) => {
                return Ok(Checked::of(
                    run_on(source, options)?,
                    vec![format!(
                        "Only the simulator sees {NOT_SIMULATED}; leave out --on to use it too."
                    )],
                ));
            }
            None => {}
        }
        if let Err(why) = self.pool.probe(Stage::DriverFound) {
            return without_gpu(why);
        }
        // The rehearsal goes first, while files are as the program expects them, and while the context opens.
        let time_limit = options.time_limit.or(Some(SECOND_OPINION_SECONDS));
        let rehearsal =
            run_on(Source::Sim, &RunOptions { rehearsal: true, time_limit, ..options.clone() });
        let mut live = match run_on(Source::Gpu, options) {
            Err(EngineError::NoGpu(why)) => return without_gpu(why),
            live => live?,
        };
        let cut_short = |why: String| {
            vec![format!(
                "The simulator did not get through the program, so {NOT_SIMULATED} may have gone unseen: {why}."
            )]
        };
        let mut second = match rehearsal {
            Ok(second) => second,
            Err(EngineError::Compile { errors, .. }) => {
                return Ok(Checked::of(
                    live,
                    cut_short(errors.first().map(|error| error.text.clone()).unwrap_or_default()),
                ));
            }
            Err(EngineError::GaveUp(why)) => return Ok(Checked::of(live, cut_short(why))),
            Err(error) => return Ok(Checked::of(live, cut_short(error.to_string()))),
        };
        let unchecked = match &second.run.ending {
            Ending::Stopped { reason } => cut_short(reason.clone()),
            ending if *ending != live.run.ending && second.run.observed.is_empty() => {
                cut_short(format!("its run ended otherwise ({ending})"))
            }
            _ => Vec::new(),
        };
        let all = self.findings(
            None,
            &Run { observed: second.run.observed.clone(), ..live.run.clone() },
            &subject.program,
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
        Ok(Checked { outcomes: vec![live, second], findings, unchecked })
    }
}
