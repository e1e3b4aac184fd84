//! Compiles programs and runs them in workers. Compiling and opening the device overlap.

use std::sync::{OnceLock, PoisonError};

use anyhow::anyhow;

use super::{Control, Engine, EngineError, Progress, RunOptions, Subject};
use crate::compile::{Backend, CompileError, Compiled, Image, toolkit};
use crate::course::{Lesson, Needs};
use crate::run::{DeviceInfo, Ending, Run, Source, units};
use crate::runtime::Conditions;
use crate::source::INPUT_WORDS;
use crate::worker::{Finished, Job, Stage, Worker};

const LESSON_SECONDS: u64 = 20;
const PROGRAM_SECONDS: u64 = 60;

pub fn backend(info: &DeviceInfo) -> Result<Backend, String> {
    let nvrtc =
        toolkit::find_nvrtc(Some(info.driver_cuda)).map_err(|error| format!("{error:#}"))?;
    Ok(Backend::Gpu { compute: info.compute, nvrtc })
}

/// Why this card cannot show the lesson at these settings.
fn shortfall(lesson: &Lesson, options: &RunOptions, info: &DeviceInfo) -> Option<String> {
    let experiment =
        lesson.experiments.iter().find(|experiment| experiment.set == options.settings);
    let Needs { separate_host_memory, cannot_run_sm, .. } = lesson.needs;
    let own_memory = if options.settings.contains_key("n") { 0 } else { lesson.needs.memory_mib };
    let bytes = experiment
        .map_or(0, |experiment| experiment.needs.memory_mib)
        .max(own_memory)
        .saturating_mul(1 << 20);
    let why = if bytes > info.memory_bytes {
        format!(
            "it has {} of memory, and this takes {}",
            units::bytes(info.memory_bytes),
            units::bytes(bytes)
        )
    } else if separate_host_memory && info.reads_host_memory {
        "its kernels can read ordinary host memory".to_owned()
    } else {
        format!(
            "it runs code for sm_{}",
            cannot_run_sm.filter(|&sm| Image::Cubin(sm).runs_on(info.compute))?
        )
    };
    Some(format!(
        "the {} cannot show this lesson, since {why}; `--on recording` shows it",
        info.name
    ))
}

impl Engine {
    pub(super) fn execute(
        &self,
        source: Source,
        lesson: Option<&Lesson>,
        subjects: &[Subject],
        options: &RunOptions,
        control: &Control,
    ) -> Result<Vec<Run>, EngineError> {
        if source == Source::Sim {
            let workers =
                subjects.iter().map(|_| Worker::start(None)).collect::<anyhow::Result<_>>()?;
            let compiled = self.compile(subjects, options, control, || Ok(Backend::Sim))?;
            return self.run_all(
                source,
                lesson,
                subjects,
                options,
                control,
                compiled.into_iter().zip::<Vec<_>>(workers),
            );
        }
        let mut workers = self.pool.take(subjects.len())?;
        workers[0].reach(Stage::DriverFound).map_err(EngineError::NoGpu)?;
        self.toolchain().map_err(|error| EngineError::NoGpu(error.to_string()))?;
        let compiled =
            self.compile(subjects, options, control, || backend(workers[0].reach(Stage::Probed)?));
        let unfit = workers[0]
            .reach(Stage::Probed)
            .ok()
            .zip(lesson)
            .and_then(|(info, lesson)| shortfall(lesson, options, info));
        let compiled = match unfit.map_or(compiled, |why| Err(EngineError::CardCannotShow(why))) {
            Err(error @ EngineError::NoGpu(_)) => return Err(error),
            Err(EngineError::Setup(error)) => {
                let why = workers[0].reach(Stage::Ready).err();
                return Err(EngineError::NoGpu(why.unwrap_or_else(|| format!("{error:#}"))));
            }
            Err(error) => {
                self.pool.put_back(workers);
                return Err(error);
            }
            Ok(compiled) => compiled,
        };
        // A context that is still opening, or closing, would disturb the first run's timings.
        workers
            .iter_mut()
            .try_for_each(|worker| worker.reach(Stage::Ready).map(drop))
            .map_err(EngineError::NoGpu)?;
        self.pool.settle();
        let runs = self.run_all(
            source,
            lesson,
            subjects,
            options,
            control,
            compiled.into_iter().zip(workers),
        );
        self.pool.refill();
        runs
    }

    /// `probe` runs while the host sides compile. Its error is why the GPU cannot be used.
    fn compile(
        &self,
        subjects: &[Subject],
        options: &RunOptions,
        control: &Control,
        probe: impl FnOnce() -> Result<Backend, String>,
    ) -> Result<Vec<Compiled>, EngineError> {
        control.report(Progress::Compiling);
        let (toolchain, backend) = (self.toolchain()?, OnceLock::<Result<Backend, String>>::new());
        let results: Vec<_> = std::thread::scope(|scope| {
            let compile = |subject: &Subject| {
                toolchain.compile(&subject.program, &options.defines, || {
                    backend.wait().clone().map_err(|why| anyhow!(why))
                })
            };
            let threads: Vec<_> =
                subjects.iter().map(|subject| scope.spawn(move || compile(subject))).collect();
            backend.get_or_init(probe);
            threads
                .into_iter()
                .map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        if control.is_cancelled() {
            return Err(EngineError::Cancelled);
        }
        backend.wait().clone().map_err(EngineError::NoGpu)?;
        let explain = |(result, subject): (Result<_, _>, &Subject)| {
            result.map_err(|error| match error {
                CompileError::Rejected(errors) => {
                    EngineError::Compile { program: subject.program.clone(), errors }
                }
                CompileError::Setup(error) => EngineError::Setup(error),
            })
        };
        results.into_iter().zip(subjects).map(explain).collect()
    }

    fn run_all(
        &self,
        source: Source,
        lesson: Option<&Lesson>,
        subjects: &[Subject],
        options: &RunOptions,
        control: &Control,
        ready: impl Iterator<Item = (Compiled, Worker)>,
    ) -> Result<Vec<Run>, EngineError> {
        let mut input = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let simulated_lesson = lesson.filter(|_| source == Source::Sim);
        let mut settings =
            simulated_lesson.map(|lesson| lesson.sim.set.clone()).unwrap_or_default();
        settings.extend(options.settings.clone());
        let usual_seconds =
            lesson.map_or(PROGRAM_SECONDS, |lesson| lesson.time_limit.unwrap_or(LESSON_SECONDS));
        let mut runs = Vec::new();
        for (subject, (compiled, mut worker)) in subjects.iter().zip(ready) {
            let job = Job {
                program: (*subject.program).clone(),
                conditions: Conditions {
                    source,
                    card: options.card,
                    skip_kernels: options.skip_kernels,
                    freeze_clocks: simulated_lesson.is_some(),
                },
                settings: settings.clone(),
                arguments: options.arguments.clone(),
                seconds: options.time_limit.unwrap_or(usual_seconds),
                thread_maps: options.thread_maps,
                rehearsal: options.rehearsal,
                compiled,
            };
            let go_on = |calls| {
                control.report(Progress::Running { label: subject.label.clone(), calls });
                !control.is_cancelled()
            };
            let reads_input = options.passes_input && subject.program.mentions(&INPUT_WORDS);
            let Finished { run, gave_up } = worker
                .run(&job, reads_input.then_some(&mut input), &go_on)?
                .ok_or(EngineError::Cancelled)?;
            // What the simulator found before it gave up is still worth showing.
            if let Ending::Stopped { reason } = &run.ending
                && gave_up
                && run.observed.is_empty()
            {
                return Err(EngineError::GaveUp(reason.clone()));
            }
            if source == Source::Gpu {
                self.pool.retire(worker);
            }
            runs.push(run);
        }
        Ok(runs)
    }
}
