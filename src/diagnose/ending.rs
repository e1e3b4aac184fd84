//! How the program ended, and what it left undone.

use super::evidence::Evidence;
use super::finding::{Lead, Weight};
use super::{Cause, Crash};
use crate::run::{Ending, Fact, FindingKind, Pointer, Site};
use crate::source::INPUT_WORDS;
use crate::source::token::tokenize;

pub fn crash_or_hang(evidence: &Evidence) -> Vec<Lead> {
    let run = evidence.run;
    let latest = run.calls.iter().find(|call| call.unfinished).or(run.calls.last());
    let place = |site: &Option<Site>| {
        site.clone().or(latest.map(|call| call.site.clone())).unwrap_or(Site::main(1))
    };
    match run.ending {
        Ending::Crashed { signal, ref site, address } => {
            let site = place(site);
            let is_on_device =
                |it: &Pointer| evidence.buffer(*it).is_some_and(|it| it.memory.is_device_only());
            let crash = match (signal, address.filter(is_on_device)) {
                (_, Some(pointer)) => Crash::DeviceMemory {
                    pointer,
                    is_in_thrust: names(evidence, &site, &["thrust"]),
                },
                (libc::SIGFPE, _) => Crash::DividedByZero,
                (libc::SIGABRT, _) => Crash::Aborted,
                _ if address == Some(Pointer::Null) => Crash::NullPointer,
                (libc::SIGSEGV, _) => Crash::BadAddress,
                _ => Crash::Other,
            };
            let kind = match crash {
                Crash::DeviceMemory { .. } => FindingKind::HostReadsDeviceMemory,
                _ => FindingKind::HostCrash,
            };
            vec![evidence.lead(kind, &site, Cause::Crash(crash))]
        }
        Ending::TimedOut { seconds, ref site } => vec![hang(evidence, &place(site), seconds)],
        Ending::Exited { .. } | Ending::Stopped { .. } => Vec::new(),
    }
}

fn names(evidence: &Evidence, site: &Site, words: &[&str]) -> bool {
    tokenize(evidence.program.line(site).unwrap_or_default())
        .iter()
        .any(|it| words.contains(&it.text))
}

/// Time alone does not show that a program would never end, so without a cause this is only advice.
fn hang(evidence: &Evidence, site: &Site, seconds: u64) -> Lead {
    let waits_in =
        evidence.run.calls.iter().find(|call| call.unfinished).map(|call| call.name.clone());
    let reads_input = waits_in.is_none() && names(evidence, site, &INPUT_WORDS);
    let stuck = evidence.scopes().stuck_loop(Some(site));
    let has_cause = reads_input || stuck.is_some();
    let cause = Cause::Hang { seconds, waits_in, reads_input, stuck };
    evidence.lead(FindingKind::HostHang, site, cause).certain_if(has_cause, Weight::Advice)
}

pub fn unwaited_work(evidence: &Evidence) -> Vec<Lead> {
    let (queue, kind) = (&evidence.run.queue, FindingKind::UnwaitedWork);
    let has_events = evidence.run.calls.iter().any(|call| *call.name == *"cudaEventElapsedTime");
    match (&queue.at_last_clock, &queue.at_exit) {
        // A program that times the work with events means its own clock for the queueing.
        (Some(work), _) if !has_events => {
            vec![evidence.lead(kind, &work.site, Cause::TimerStopped { launches: work.launches })]
        }
        (None, Some(work)) if evidence.run.ending == Ending::default() => {
            let loses_output = evidence.seen().any(|seen| *seen.fact == Fact::LostOutput);
            let lead = evidence.lead(
                kind,
                &work.site,
                Cause::EndedUnwaited { launches: work.launches, loses_output },
            );
            vec![lead.certain_if(loses_output || queue.stall.is_some(), Weight::Advice)]
        }
        _ => Vec::new(),
    }
}
