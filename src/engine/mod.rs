//! From a request to diagnosed runs: picks the source, compiles, runs, diagnoses.

mod request;

use std::sync::Arc;

use crate::course::{Course, Lesson, Variant};
use crate::run::DeviceInfo;
pub use request::*;

/// Shared between threads. Its calls block, and programs run one at a time.
pub struct Engine {
    course: Arc<Course>,
}

impl Engine {
    /// Cheap: nothing is probed until a run needs it. `device` is the GPU's number.
    pub fn new(course: Arc<Course>, _device: u32) -> Self {
        Self { course }
    }

    pub fn course(&self) -> &Arc<Course> {
        &self.course
    }

    /// From now on, keeps a worker with an open context and precompiled headers ready. Returns at once.
    pub fn keep_warm(&self) {}

    /// The GPU, or one line on why it cannot be used.
    pub fn gpu(&self) -> Result<DeviceInfo, String> {
        Err("no engine".into())
    }

    pub fn run_lesson(
        &self,
        lesson: &Lesson,
        variants: &[Variant],
        options: &RunOptions,
        control: &Control,
    ) -> Result<Comparison, EngineError> {
        let subject = |&variant| Ok(Subject::new(variant, self.course.program(lesson, variant)?));
        let subjects = variants.iter().map(subject).collect::<anyhow::Result<Vec<_>>>()?;
        self.compare(Some(lesson), &subjects, options, control)
    }

    /// Runs the subjects one after the other, all from one source. A lesson brings its settings'
    /// ranges, simulator sizes, time limit, recordings and the findings that it is about.
    pub fn compare(
        &self,
        _lesson: Option<&Lesson>,
        _subjects: &[Subject],
        _options: &RunOptions,
        _control: &Control,
    ) -> Result<Comparison, EngineError> {
        Err(anyhow::anyhow!("no engine").into())
    }
}
