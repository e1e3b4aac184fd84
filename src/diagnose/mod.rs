//! Rules over a run and its source. No rule knows which lesson it is looking at.

mod advice;
mod copies;
mod ending;
mod evidence;
mod failures;
mod host_code;
mod index;
mod launches;
mod results;
mod sizes;
mod uploads;
mod variables;

use crate::run::{Finding, FindingKind, Run};
use crate::source::Program;
use evidence::Evidence;

type Rule = fn(&Evidence) -> Vec<Finding>;

/// Likelier root causes come first.
const RULES: &[Rule] = &[
    index::shadowed_index,
    variables::lost_value,
    variables::lost_in_helper,
    variables::unset_accumulator,
    failures::wrapped_size,
    failures::failed_calls,
    launches::bad_pointers,
    results::device_variable_in_host_code,
    copies::contradicted_direction,
    sizes::short_host_array,
    sizes::partial_copy,
    sizes::mismatched_types,
    copies::memset_value,
    uploads::stale_upload,
    launches::ignored_blocks,
    |evidence| evidence.run.observed.clone(),
    uploads::unset_constant,
    launches::untouched_tail,
    launches::kernel_fault,
    ending::crash_or_hang,
    results::not_copied_back,
    ending::unwaited_work,
    results::wrong_result,
];

/// The run's findings, root causes first, with repeats folded and consequences left out.
pub fn diagnose(run: &Run, program: &Program) -> Vec<Finding> {
    let evidence = Evidence::new(run, program);
    let mut all: Vec<_> = RULES.iter().flat_map(|rule| rule(&evidence)).collect();
    all.extend(advice::advice(&evidence));
    all.sort_by_key(|finding| finding.severity);
    let causes: Vec<_> =
        all.iter().filter(|finding| finding.is_error()).map(|finding| finding.kind).collect();
    let mut findings = Vec::<Finding>::new();
    for finding in all {
        let is_repeat =
            findings.iter().any(|seen| (seen.kind, &seen.site) == (finding.kind, &finding.site));
        if !is_repeat
            && !causes.iter().any(|&cause| cause != finding.kind && explains(cause, finding.kind))
        {
            findings.push(finding);
        }
    }
    findings
}

/// Whether an error of the first kind accounts for a finding of the second.
fn explains(cause: FindingKind, effect: FindingKind) -> bool {
    use FindingKind::*;
    let is_bad_pointer = matches!(
        cause,
        HostPointerArgument | DeviceVariableOnHost | FailedAllocation | SizeOverflow
    );
    let is_bad_access = matches!(cause, OutOfBounds | UseAfterFree | KernelFault);
    let lost_data = matches!(
        cause,
        RefusedLaunch
            | SwappedLaunch
            | WrongArchitecture
            | WrongCopyDirection
            | BadSymbolCopy
            | PartialCopy
            | MismatchedTypes
            | StaleUpload
            | UnreadError
            | FailedCall
            | GridTooSmall
    );
    match effect {
        WrongResult => cause != UnwaitedWork,
        PageableCopies | RoundTrips | PartialWarps => true,
        ResultNotCopiedBack | UnwaitedWork => {
            !matches!(cause, WrongResult | ResultNotCopiedBack | UnwaitedWork)
        }
        KernelFault => is_bad_pointer || matches!(cause, OutOfBounds | UseAfterFree),
        OutOfBounds => is_bad_pointer || cause == SignedOverflow,
        FailedAllocation => cause == SizeOverflow,
        StaleUpload => matches!(cause, BadSymbolCopy | DeviceVariableOnHost),
        Race => matches!(cause, ShadowedIndex | DivergentBarrier | BadWarpMask),
        HostHang => cause == KernelHang,
        GridTooSmall => is_bad_access || cause == ShadowedIndex,
        UninitializedRead => {
            lost_data
                || is_bad_pointer
                || is_bad_access
                || matches!(cause, Race | DivergentBarrier | ReadTooEarly)
        }
        NotFinite | DivisionByZero => {
            lost_data
                || is_bad_access
                || matches!(
                    cause,
                    ShadowedIndex | Race | UninitializedRead | MemsetNonzeroValue | ReadTooEarly
                )
        }
        HostCrash => lost_data || is_bad_pointer || cause == OutOfBounds,
        _ => false,
    }
}
