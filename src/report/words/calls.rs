//! Calls that failed, and the faults that calls reported.

use std::sync::Arc;

use super::{Words, line};
use crate::diagnose::{Contradiction, Surfaced, Why};
use crate::run::units::{bytes, count};
use crate::run::{Breach, Call, Launch, Pointer, Site, Source};

impl Words<'_> {
    pub(super) fn failed_call(&self, call: &Call, why: &Why) -> String {
        let ending = match (call.checked, call.launch()) {
            (true, _) => "",
            (false, Some(_)) => " Nothing checked the launch, so the program went on.",
            (false, None) => " Nothing read the code, so the program went on.",
        };
        self.why(call, why) + ending
    }

    fn why(&self, call: &Call, why: &Why) -> String {
        let (at, code) = (&self.at, call.code);
        let fails = format!(
            "`{}` on {} fails with error {}, {}",
            call.name,
            call.site,
            code.0,
            code.name()
        );
        let of_launch = |part: fn(&Launch) -> u64| call.launch().map_or(0, part);
        let threads = count(of_launch(|launch| launch.block.count()));
        match *why {
            Why::NoCodeForCard => format!(
                "The launch on {} fails with error {}: {}. This device is sm_{}; build with -arch=native.",
                call.site,
                code.0,
                code.text(),
                self.run.device.compute
            ),
            Why::Limit { breach, looks_swapped } => {
                let swap = call.launch().filter(|_| looks_swapped).map(|launch| {
                    format!(" The grid is {}, which looks like a block's size: the order is <<<blocks, threads>>>.", launch.grid)
                });
                self.breach(breach) + &swap.unwrap_or_default()
            }
            Why::Registers { most } => format!(
                "{at} asks for {threads} threads in a block, but this kernel needs so many registers that a block has room for {}. Use smaller blocks.",
                count(most)
            ),
            Why::LaunchBounds { most } => {
                format!(
                    "{at} asks for {threads} threads in a block. This kernel's `__launch_bounds__` allow {}.",
                    count(most)
                )
            }
            Why::SharedWithOwnArrays => format!(
                "{at} asks for {} of shared memory, which with the kernel's own arrays is more than a block has.",
                bytes(of_launch(|launch| launch.shared_bytes))
            ),
            Why::NegativeSize { bytes: size } => format!(
                "{at} asks for {} bytes: the count overflowed a signed integer. As a `size_t` that is {}, so the answer is error 2, out of memory. Keep sizes in `size_t`.",
                count(size as i64),
                bytes(size)
            ),
            Why::NoMemory { bytes: size, is_on_device, ref user } => {
                let all = is_on_device.then(|| {
                    format!(" The device has {} in all.", bytes(self.run.device.memory_bytes))
                });
                let user = user.as_ref().map(|site| format!(" {} uses that pointer.", line(site)));
                let (all, user) = (all.unwrap_or_default(), user.unwrap_or_default());
                format!(
                    "{at} asks for {}, and gets error 2 and a null pointer.{all}{user}",
                    bytes(size)
                )
            }
            Why::NoSymbol => format!(
                "{at} fails with error 13: `{}` was not given a `__device__` or `__constant__` variable. Pass the variable itself, with no `&` and no quotes.",
                call.name
            ),
            Why::StandIn(pointer) => format!(
                "{at} uses the host's stand-in for the device variable {}. Use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`.",
                self.name(pointer)
            ),
            Why::Contradiction(it) => {
                format!("{} It fails with error {}.", self.contradiction(it), code.0)
            }
            Why::OpaqueArray(ref name) => format!(
                "{fails}: `{name}` is a `cudaArray`, which is a handle and no address. Use `cudaMemcpy2DToArray` or `cudaMemcpy2DFromArray`."
            ),
            Why::PastEnd { pointer, end } => {
                let size = self.run.buffer_at(pointer).map_or(0, |buffer| buffer.bytes);
                format!(
                    "{fails}: it covers {} bytes of {}, which has {}.",
                    count(end),
                    self.name(pointer),
                    count(size)
                )
            }
            Why::Freed(pointer) => format!("{fails}: {} has been freed.", self.name(pointer)),
            Why::Null => format!("{fails}: a pointer is null."),
            Why::NotAllocated => format!("{fails}: CUDA did not allocate that pointer."),
            Why::UnrecordedEvent { ref name } => {
                let event = name
                    .as_ref()
                    .map_or("one of its events".to_owned(), |name| format!("the event `{name}`"));
                format!("{fails}: {event} was never recorded. Call `cudaEventRecord` for it first.")
            }
            Why::Unknown => format!("{fails} ({}).", code.text()),
        }
    }

    fn breach(&self, breach: Breach) -> String {
        let card = match (self.run.card, self.run.source) {
            (Some(card), _) => format!("A {card}"),
            (None, Source::Sim) => "A current card".to_owned(),
            _ => "This card".to_owned(),
        };
        let too_many = |asked: String, what: &str, limit: String| {
            format!("{asked} {what}. {card} allows {limit}.")
        };
        let asks = match breach {
            Breach::EmptyBlock => "blocks of 0 threads.".to_owned(),
            Breach::EmptyGrid => "0 blocks; a division may have rounded down.".to_owned(),
            Breach::BlockThreads { asked, limit } => {
                too_many(count(asked), "threads in a block", count(limit))
            }
            Breach::BlockAxis { axis, asked, limit } => {
                too_many(count(asked), &format!("threads along a block's {axis}"), count(limit))
            }
            Breach::GridAxis { axis, asked, limit } => {
                too_many(count(asked), &format!("blocks along the grid's {axis}"), count(limit))
            }
            Breach::SharedBytes { asked, limit } => {
                too_many(count(asked), "bytes of shared memory a block", count(limit))
            }
        };
        format!("{} asks for {asks}", self.at)
    }

    pub(super) fn contradiction(
        &self,
        Contradiction { stated, is_from_device, is_to_device }: Contradiction,
    ) -> String {
        let side = |is_on_device| if is_on_device { "the device" } else { "the host" };
        let cure = match is_from_device || is_to_device {
            true => "The destination comes first; `cudaMemcpyDefault` lets the pointers decide.",
            false => "Pass the device pointer itself, and allocate it with `cudaMalloc` first.",
        };
        format!(
            "{} says cudaMemcpy{stated:?}, but its source is on {} and its destination on {}. {cure}",
            self.at,
            side(is_from_device),
            side(is_to_device)
        )
    }

    pub(super) fn wrapped_size(&self, size: u64, meant: u64) -> String {
        format!(
            "{} allocates {}, but the kernel works on {}: the count wrapped around in 32 bits. Keep sizes in `size_t`.",
            self.at,
            bytes(size),
            bytes(meant)
        )
    }

    pub(super) fn bad_argument(
        &self,
        name: Option<&str>,
        position: usize,
        pointer: Pointer,
    ) -> String {
        let parameter =
            name.map_or(format!("argument {}", position + 1), |name| format!("`{name}`"));
        let what = match pointer {
            Pointer::Shadow { .. } => format!(
                "the host's stand-in for the device variable {}. Name it in the kernel, or use `cudaGetSymbolAddress`",
                self.name(pointer)
            ),
            Pointer::Freed { .. } => format!("{}, which has been freed", self.name(pointer)),
            _ => "a pointer that is not to device memory. A kernel cannot follow a host pointer"
                .to_owned(),
        };
        format!("{} passes, as {parameter}, {what}.", self.at)
    }

    pub(super) fn allocated_into_stand_in(&self, variable: &str) -> String {
        format!(
            "{} stores an address in the host's stand-in for the `__device__` variable `{variable}`. The one that kernels see stays null: set it with `cudaMemcpyToSymbol`.",
            self.at
        )
    }

    pub(super) fn library_status(
        &self,
        function: &str,
        status: i32,
        name: Option<&str>,
        is_read: bool,
    ) -> String {
        let name = name.map_or(String::new(), |name| format!(", {name}"));
        let ending = if is_read { "" } else { " Nothing read the status, so the program went on." };
        format!("`{function}` on {} fails with status {status}{name}.{ending}", self.finding.site)
    }
}

pub fn surfaced(surfaced: &Option<Surfaced>) -> String {
    surfaced.as_ref().map_or(String::new(), |Surfaced { code, site }| {
        format!(" The launch itself succeeds; error {} first shows on {site}, and every later call repeats it.", code.0)
    })
}

pub fn sticky_error(
    reporter: &Call,
    first: &Option<(Arc<str>, Site)>,
    last: &Option<Site>,
) -> String {
    let culprit = match (first, last) {
        (None, _) => "an earlier kernel".to_owned(),
        (Some((name, site)), None) => format!("the kernel `{name}`, launched on {site}"),
        (Some((_, first)), Some(last)) => {
            format!("one of the kernels launched from {first} to {last}")
        }
    };
    format!(
        "`{}` on {} reports error {} ({}), but the fault is in {culprit}. The context is lost, so every later call repeats the code.",
        reporter.name,
        reporter.site,
        reporter.code.0,
        reporter.code.text()
    )
}
