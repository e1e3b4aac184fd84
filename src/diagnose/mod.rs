//! From what a run showed to its findings. An error is always something observed, or one of a few
//! compiler warnings; the source only explains it. No rule knows which lesson it is looking at.

mod advice;
mod cause;
mod copies;
mod ending;
mod evidence;
mod failures;
mod finding;
mod kernels;
mod launches;
mod lost_values;
mod ranking;
mod results;
mod short_copies;
mod speed;
mod uploads;
mod warnings;

use crate::run::Run;
use crate::source::Program;
pub use cause::*;
use evidence::Evidence;
use finding::Lead;
pub use finding::{Finding, Severity};
pub use speed::{Remedy, Waste, burden_of};

type Rule = fn(&Evidence) -> Vec<Lead>;

/// Likelier root causes come first.
const RULES: &[Rule] = &[
    kernels::shadowed_index,
    lost_values::unset_variable,
    lost_values::lost_parameter,
    lost_values::lost_allocation,
    lost_values::never_stored,
    warnings::overflow,
    failures::wrapped_size,
    failures::failed_calls,
    failures::library_statuses,
    launches::bad_pointers,
    uploads::stand_in_set,
    copies::contradicted_direction,
    copies::host_overrun,
    short_copies::short_copy,
    copies::mismatched_types,
    copies::memset_value,
    uploads::stale_upload,
    kernels::ignored_blocks,
    kernels::acts,
    kernels::unordered_work,
    kernels::gaps,
    uploads::unset_constant,
    warnings::wrong_format,
    launches::untouched_tail,
    launches::kernel_fault,
    ending::crash_or_hang,
    results::never_read,
    results::superseded,
    lost_values::fetched_unchanged,
    ending::unwaited_work,
    results::wrong_result,
    advice::advice,
];

/// The run's findings, root causes first, with repeats folded and consequences left out.
pub fn diagnose(run: &Run, program: &Program) -> Vec<Finding> {
    let evidence = Evidence::new(run, program);
    let rules: &[Rule] = if run.is_partly_run() { &[advice::advice] } else { RULES };
    let leads = rules.iter().flat_map(|rule| rule(&evidence)).collect();
    ranking::rank(leads, evidence.has_failed())
}
