//! Launches that were refused, that were given the wrong pointers, or that faulted.

use super::evidence::{Evidence, line};
use super::failures::plain_failure;
use crate::run::units::{bytes, count};
use crate::run::{
    Argument, Breach, Call, ErrorCode, Finding, FindingKind, Launch, Op, Pointer, Source,
};
use crate::source::stores::stores_through;

pub fn refusal(evidence: &Evidence, call: &Call, launch: &Launch) -> (FindingKind, String) {
    let (run, at, threads) = (evidence.run, line(&call.site), launch.block.count());
    let card = match (run.card, run.source) {
        (Some(card), _) => format!("A {card}"),
        (None, Source::Sim) => "A current card".to_owned(),
        _ => "This card".to_owned(),
    };
    if matches!(call.code, ErrorCode::NO_KERNEL_IMAGE | ErrorCode(222)) {
        let text = format!(
            "The launch on {} fails with error {}: {}. This device is sm_{}; build with -arch=native.",
            call.site,
            call.code.0,
            call.code.text(),
            run.device.compute
        );
        return (FindingKind::WrongArchitecture, text);
    }
    let breach = run.limits().breach(launch.grid, launch.block, launch.shared_bytes);
    let text = match breach {
        Some(Breach::EmptyBlock) => format!("{at} asks for blocks of 0 threads."),
        Some(Breach::EmptyGrid) => {
            format!("{at} asks for 0 blocks; a division may have rounded down.")
        }
        Some(Breach::BlockThreads { asked, limit }) => format!(
            "{at} asks for {} threads in a block. {card} allows {}.",
            count(asked),
            count(limit)
        ),
        Some(Breach::BlockAxis { axis, asked, limit }) => format!(
            "{at} asks for {} threads along a block's {axis}. {card} allows {}.",
            count(asked),
            count(limit)
        ),
        Some(Breach::GridAxis { axis, asked, limit }) => format!(
            "{at} asks for {} blocks along the grid's {axis}. {card} allows {}.",
            count(asked),
            count(limit)
        ),
        Some(Breach::SharedBytes { asked, limit }) => format!(
            "{at} asks for {} bytes of shared memory a block. {card} allows {}.",
            count(asked),
            count(limit)
        ),
        None => match launch.kernel_max_threads.filter(|&most| threads > most.into()) {
            Some(most) => format!(
                "{at} asks for {} threads in a block. This kernel's launch bounds or registers allow {}.",
                count(threads),
                count(most)
            ),
            None if launch.shared_bytes > 0 && call.code == ErrorCode::INVALID_VALUE => {
                format!(
                    "{at} asks for {} of shared memory, which with the kernel's own arrays is more than a block has.",
                    bytes(launch.shared_bytes)
                )
            }
            None => return plain_failure(evidence, call),
        },
    };
    let could_be_block = |size: u64| size.is_multiple_of(32) && (64..=1024).contains(&size);
    let is_block_fault = matches!(breach, Some(Breach::EmptyBlock | Breach::BlockThreads { .. }));
    if is_block_fault
        && could_be_block(launch.grid.count())
        && !(1..=2048).contains(&threads) | !threads.is_multiple_of(32)
        && threads.abs_diff(run.limits().block_threads.into()) > 1
    {
        return (
            FindingKind::SwappedLaunch,
            format!(
                "{text} The grid is {}, which looks like a block's size: the order is <<<blocks, threads>>>.",
                launch.grid
            ),
        );
    }
    (FindingKind::RefusedLaunch, text)
}

/// The sentence that says where a fault came to light.
fn surfaced(evidence: &Evidence) -> String {
    evidence.first_sticky().map_or(String::new(), |call| {
        format!(" The launch itself succeeds; error {} first shows on {}, and every later call repeats it.", call.code.0, call.site)
    })
}

/// The launches that no successful wait has cleared.
fn suspects<'e>(evidence: &Evidence<'e>) -> Vec<(&'e Call, &'e Launch)> {
    let waits = |call: &&Call| match &call.op {
        Op::Wait => matches!(&*call.name, "cudaDeviceSynchronize" | "cudaThreadSynchronize"),
        Op::Copy(copy) => !copy.asynchronous && copy.to == Pointer::Host,
        _ => false,
    };
    let cleared = evidence
        .run
        .calls
        .iter()
        .filter(|call| !call.failed() && !call.unfinished)
        .filter(waits)
        .map(|call| call.last)
        .max();
    evidence.accepted_launches().filter(|(call, _)| Some(call.last) > cleared).collect()
}

pub fn bad_pointers(evidence: &Evidence) -> Vec<Finding> {
    let run = evidence.run;
    let has_seen = |kind| run.observed.iter().any(|finding| finding.kind == kind);
    let faulted = evidence.first_sticky().is_some_and(|call| call.code != ErrorCode::ASSERT)
        || (evidence.first_sticky().is_none() && has_seen(FindingKind::KernelFault));
    let (suspects, mut findings) =
        (if faulted { suspects(evidence) } else { Vec::new() }, Vec::new());
    for (call, launch) in evidence.accepted_launches() {
        let is_suspect = suspects.iter().any(|suspect| std::ptr::eq(suspect.0, call));
        for (position, argument) in launch.arguments.iter().enumerate() {
            let &Argument::Pointer { to, .. } = argument else { continue };
            let (kind, what) = match to {
                Pointer::Host if is_suspect => (
                    FindingKind::HostPointerArgument,
                    "a pointer that is not to device memory. A kernel cannot follow a host pointer"
                        .to_owned(),
                ),
                Pointer::Shadow { .. } if is_suspect => (
                    FindingKind::DeviceVariableOnHost,
                    format!(
                        "the host's stand-in for the device variable {}. Name it in the kernel, or use `cudaGetSymbolAddress`",
                        evidence.name(to)
                    ),
                ),
                Pointer::Freed { .. } if !has_seen(FindingKind::UseAfterFree) => (
                    FindingKind::UseAfterFree,
                    format!("{}, which has been freed", evidence.name(to)),
                ),
                _ => continue,
            };
            let message = format!(
                "{} passes, as {}, {what}.{}",
                line(&call.site),
                evidence.parameter(call, position),
                surfaced(evidence)
            );
            findings.push(Finding::error(kind, call.site.clone(), message));
        }
    }
    for call in run.calls.iter().filter(|_| faulted) {
        let Op::Allocate { stored_in: stored_in @ Pointer::Shadow { .. }, .. } = call.op else {
            continue;
        };
        if evidence.buffer(stored_in).is_some_and(|variable| variable.written_to == 0) {
            let message = format!(
                "{} stores an address in the host's stand-in for the `__device__` variable {}. The one that kernels see stays null: set it with `cudaMemcpyToSymbol`.{}",
                line(&call.site),
                evidence.name(stored_in),
                surfaced(evidence)
            );
            findings.push(Finding::error(
                FindingKind::DeviceVariableOnHost,
                call.site.clone(),
                message,
            ));
        }
    }
    findings
}

/// Traces a sticky error back from the call that reported it.
pub fn kernel_fault(evidence: &Evidence) -> Vec<Finding> {
    let is_located =
        evidence.run.observed.iter().any(|finding| finding.kind == FindingKind::KernelFault);
    let Some(reporter) = evidence.first_sticky().filter(|_| !is_located) else { return Vec::new() };
    let suspects = suspects(evidence);
    let (site, culprit) = match &suspects[..] {
        [] => (&reporter.site, "an earlier kernel".to_owned()),
        [(only, _), rest @ ..] if rest.iter().all(|other| other.0.site == only.site) => {
            (&only.site, format!("the kernel `{}`, launched on {}", only.name, only.site))
        }
        [(first, _), .., (last, _)] => (
            &first.site,
            format!("one of the kernels launched from {} to {}", first.site, last.site),
        ),
        [_] => unreachable!("one suspect matches the second arm"),
    };
    let code = reporter.code;
    let message = format!(
        "`{}` on {} reports error {} ({}), but the fault is in {culprit}. The context is lost, so every later call repeats the code.",
        reporter.name,
        reporter.site,
        code.0,
        code.text()
    );
    vec![Finding::error(FindingKind::KernelFault, site.clone(), message)]
}

/// Many blocks, and a kernel that cannot tell them apart.
pub fn ignored_blocks(evidence: &Evidence) -> Vec<Finding> {
    let find = |(call, launch): (&Call, &Launch)| {
        let kernel = evidence
            .kernel(call)
            .filter(|kernel| launch.grid.count() > 1 && kernel.mentions("threadIdx"))?;
        // Any call or macro might look at the block for it.
        let calls_out = kernel.body.windows(2).any(|pair| {
            pair[0].is_word()
                && pair[1].text == "("
                && !matches!(pair[0].text, "if" | "for" | "while")
        });
        let macros = evidence.program.files.iter().any(|file| {
            file.text.lines().any(|line| line.contains("#define") && line.contains("blockIdx"))
        });
        let stores =
            kernel.parameters.iter().any(|parameter| stores_through(&kernel.body, parameter.name));
        let message = format!(
            "{} launches {} blocks, but `{}` never reads `blockIdx`. Every block works on the same first {} elements, and none on the rest.",
            line(&call.site),
            count(launch.grid.count()),
            kernel.name,
            count(launch.block.count())
        );
        (stores && !calls_out && !macros && !kernel.mentions("blockIdx"))
            .then(|| Finding::error(FindingKind::GridTooSmall, call.site.clone(), message))
    };
    evidence.accepted_launches().filter_map(find).collect()
}

/// A checked result that is untouched from exactly where the threads ran out.
pub fn untouched_tail(evidence: &Evidence) -> Vec<Finding> {
    let tails = evidence
        .run
        .checks
        .iter()
        .filter(|check| check.wrong > 0 && check.wrong == check.untouched);
    let find = |check: &crate::run::Check| {
        let first = check.first_wrong.first()?.index;
        let (call, _) =
            evidence.accepted_launches().find(|(_, launch)| launch.threads() == first)?;
        let message = format!(
            "The grid is too small: {} starts {} threads for {} elements. `{}` is untouched from [{}] on.",
            call.site,
            count(first),
            count(check.total),
            check.name,
            count(first)
        );
        Some(Finding::error(FindingKind::GridTooSmall, call.site.clone(), message))
    };
    tails.filter_map(find).collect()
}
