//! Rules over a run and its source. No rule knows which lesson it is looking at.

use crate::run::{Finding, Run};
use crate::source::Program;

/// The run's findings, root causes first.
pub fn diagnose(run: &Run, _program: &Program) -> Vec<Finding> {
    run.observed.clone()
}
