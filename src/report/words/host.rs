//! The host's side: how it ended, what it did not wait for, and the time that its copies take.

use super::{Words, counted};
use crate::diagnose::{Cost, Crash};
use crate::run::units::{bytes, count, time};
use crate::source::scopes::StuckLoop;

impl Words<'_> {
    pub(super) fn crash(&self, crash: &Crash) -> String {
        let what = match *crash {
            Crash::DeviceMemory { pointer, is_in_thrust } => {
                let cure = match is_in_thrust {
                    true => "Thrust takes a plain pointer for the host's: pass `thrust::device` first, or wrap it in a `thrust::device_ptr`",
                    false => "Copy it with `cudaMemcpy` first",
                };
                format!("touches {} from the host. That is device memory. {cure}.", self.name(pointer))
            }
Crash::DividedByZero => "divides an integer by zero, which the system calls a floating point exception.".to_owned(),
            Crash::Aborted => match self.run.stderr.lines().next_back() {
                Some(last_words) => format!("aborts: {}", last_words.trim().chars().take(160).collect::<String>()),
                None => "aborts.".to_owned(),
            },
            Crash::NullPointer => "follows a null pointer on the host.".to_owned(),
            Crash::BadAddress => "touches host memory that is not the program's: a bad index or pointer, or an array too large for the stack.".to_owned(),
            Crash::Other => format!("is where it last was before it {}.", self.run.ending),
        };
        format!("{} {what}", self.at)
    }

    pub(super) fn hang(
        &self,
        seconds: u64,
        waits_in: Option<&str>,
        reads_input: bool,
        stuck: Option<&StuckLoop>,
    ) -> String {
        let stuck = stuck.map(|StuckLoop { site, tested, stepped }| {
            format!(". The loop on {site} tests `{tested}` and advances `{stepped}`")
        });
        let why = match (waits_in, stuck) {
            (Some(call), Some(stuck)) => format!("in `{call}`{stuck}"),
            (Some(call), None) => format!(
                "in `{call}`, waiting for a kernel that is endless or slow. --time-limit gives it longer"
            ),
            (None, _) if reads_input => "waiting for input. Pipe some in".to_owned(),
            (None, Some(stuck)) => format!("in host code, with the GPU not to blame{stuck}"),
            (None, None) => {
                "in host code, with the GPU not to blame. If it is only slow, raise --time-limit"
                    .to_owned()
            }
        };
        format!("{} is where the program still was after {seconds} s: {why}.", self.at)
    }

    pub(super) fn timer_stopped(&self, launches: u64) -> String {
        format!(
            "The timer stops with {} that nothing has waited for, the last from {}. It measures queueing, not work: call `cudaDeviceSynchronize` first.{}",
            counted(launches, "launch", "launches"),
            self.finding.site,
            self.stall()
        )
    }

    pub(super) fn ended_unwaited(&self, launches: u64, loses_output: bool) -> String {
        format!(
            "The program ends with {} that nothing has waited for. {}: call `cudaDeviceSynchronize` first.{}",
            counted(launches, "launch", "launches"),
            if loses_output {
                "What the kernel prints is lost"
            } else {
                "A fault in it would go unseen"
            },
            self.stall()
        )
    }

    fn stall(&self) -> String {
        self.run.queue.stall.as_ref().map_or(String::new(), |stall| {
            format!(" After {} launches the queue was full, and each further one had to wait for a place.", count(stall.after_launches))
        })
    }
}

fn cost(cost: Option<Cost>) -> String {
    cost.map_or(String::new(), |cost| {
        format!(
            " These copies take {}, and the kernels {}.",
            time(cost.copying_ns),
            time(cost.computing_ns)
        )
    })
}

pub fn round_trips(
    buffer: &str,
    size: u64,
    times: u64,
    goes_back: bool,
    spent: Option<Cost>,
) -> String {
    format!(
        "`{buffer}` ({}) travels {} {} times.{} Leave it on the device between launches, and fetch it when the host needs it.",
        bytes(size),
        if goes_back { "to the device and back" } else { "to the host, unused," },
        count(times),
        cost(spent)
    )
}

pub fn pageable_copies(size: u64, copies: u64, spent: Option<Cost>) -> String {
    format!(
        "{} travels to and from pageable host memory, in {} copies, and each goes by way of a second array that the driver keeps.{} Allocate the host arrays with `cudaMallocHost`.",
        bytes(size),
        count(copies),
        cost(spent)
    )
}

pub fn needless_copies(size: u64, used: u64, spent: Option<Cost>) -> String {
    format!(
        "{} travels between the host and the device, and the kernels touch only about {}.{} Copy only the part that they use, and leave the rest where it is.",
        bytes(size),
        bytes(used),
        cost(spent)
    )
}
