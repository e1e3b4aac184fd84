//! How the program ended, and what it left undone.

use super::evidence::{Evidence, line};
use crate::run::units::count;
use crate::run::{Ending, Finding, FindingKind, Pointer, Site};
use crate::source::INPUT_WORDS;
use crate::source::statements::{StuckLoop, stuck_loops};

const LOOP_LINES: u32 = 10;

pub fn crash_or_hang(evidence: &Evidence) -> Vec<Finding> {
    let run = evidence.run;
    let inside = run.calls.iter().find(|call| call.unfinished);
    let place = |site: &Option<Site>| {
        site.clone()
            .or(inside.or(run.calls.last()).map(|call| call.site.clone()))
            .unwrap_or(Site::main(1))
    };
    let (kind, site, what) = match &run.ending {
        Ending::Crashed { signal, site, address } => {
            let device_memory = address.filter(|&pointer| {
                evidence.buffer(pointer).is_some_and(|buffer| buffer.memory.is_device_only())
            });
            let last_words = run.stderr.lines().next_back().map_or(String::new(), |text| {
                format!(": {}", text.trim().chars().take(160).collect::<String>())
            });
            let what = match (*signal, device_memory) {
                // An `assert` on a result is the program's own check, and a kernel's fault comes first.
                (libc::SIGABRT, _) if run.observed.iter().any(Finding::is_error) || evidence.first_sticky().is_some() => return Vec::new(),
                (_, Some(pointer)) => format!("touches {} from the host. That is device memory: copy it with `cudaMemcpy` first.", evidence.name(pointer)),
                (libc::SIGFPE, _) => "divides an integer by zero, which the system calls a floating point exception.".to_owned(),
                (libc::SIGABRT, _) => format!("aborts{last_words}"),
                _ if *address == Some(Pointer::Null) => "follows a null pointer on the host.".to_owned(),
                (libc::SIGSEGV, _) => "touches host memory that is not the program's: a bad index or pointer, or an array too large for the stack.".to_owned(),
                _ => format!("is where it last was before it {}.", run.ending),
            };
            (
                if device_memory.is_some() {
                    FindingKind::HostReadsDeviceMemory
                } else {
                    FindingKind::HostCrash
                },
                place(site),
                what,
            )
        }
        Ending::TimedOut { seconds, site } => return vec![hang(evidence, place(site), *seconds)],
        Ending::Exited { .. } | Ending::Stopped { .. } => return Vec::new(),
    };
    vec![Finding::error(kind, site.clone(), format!("{} {what}", line(&site)))]
}

/// Time alone does not show that a program would never end, so without a cause this is only advice.
fn hang(evidence: &Evidence, site: Site, seconds: u64) -> Finding {
    let inside = evidence.run.calls.iter().find(|call| call.unfinished);
    let reads_input = evidence.tokens_on(&site).iter().any(|it| INPUT_WORDS.contains(&it.text));
    let stuck = stuck_counter(evidence, &site);
    let why = match (inside, &stuck) {
        (Some(call), Some(stuck)) => format!("in `{}`{stuck}", call.name),
        (Some(call), None) => format!(
            "in `{}`, waiting for a kernel that is endless or slow. --time-limit gives it longer",
            call.name
        ),
        (None, _) if reads_input => "waiting for input. Pipe some in".to_owned(),
        (None, Some(stuck)) => format!("in host code, with the GPU not to blame{stuck}"),
        (None, None) => {
            "in host code, with the GPU not to blame. If it is only slow, raise --time-limit".into()
        }
    };
    let message =
        format!("{} is where the program still was after {seconds} s: {why}.", line(&site));
    let has_cause = stuck.is_some() || (inside.is_none() && reads_input);
    (if has_cause { Finding::error } else { Finding::advice })(FindingKind::HostHang, site, message)
}

/// A `for` loop on this line or just above, whose step leaves its own counter alone.
fn stuck_counter(evidence: &Evidence, site: &Site) -> Option<String> {
    let near = site.line.saturating_sub(LOOP_LINES)..=site.line;
    let StuckLoop { line, tested, stepped } =
        stuck_loops(evidence.tokens(site)).rfind(|stuck| near.contains(&stuck.line))?;
    Some(format!(". The loop on line {line} tests `{tested}` and advances `{stepped}`"))
}

pub fn unwaited_work(evidence: &Evidence) -> Vec<Finding> {
    let queue = &evidence.run.queue;
    let stall = queue.stall.as_ref().map_or(String::new(), |stall| {
        format!(
            " After {} launches the queue was full, and each further one had to wait for a place.",
            count(stall.after_launches)
        )
    });
    let launches = |number: u64| {
        if number == 1 { "1 launch".to_owned() } else { format!("{} launches", count(number)) }
    };
    let has_events = evidence.run.calls.iter().any(|call| *call.name == *"cudaEventElapsedTime");
    let finding = match (&queue.at_last_clock, &queue.at_exit) {
        // A program that times the work with events means its own clock for the queueing.
        (Some(work), _) if !has_events => {
            let message = format!(
                "The timer stops with {} that nothing has waited for, the last from {}. It measures queueing, not work: call `cudaDeviceSynchronize` first.{stall}",
                launches(work.launches),
                work.site
            );
            Finding::error(FindingKind::UnwaitedWork, work.site.clone(), message)
        }
        (None, Some(work)) if evidence.run.ending == Ending::default() => {
            let prints = evidence.device_prints();
            let loss = if prints {
                "What the kernel prints is lost"
            } else {
                "A fault in it would go unseen"
            };
            let message = format!(
                "The program ends with {} that nothing has waited for. {loss}: call `cudaDeviceSynchronize` first.{stall}",
                launches(work.launches)
            );
            (if prints || queue.stall.is_some() { Finding::error } else { Finding::advice })(
                FindingKind::UnwaitedWork,
                work.site.clone(),
                message,
            )
        }
        _ => return Vec::new(),
    };
    vec![finding]
}
