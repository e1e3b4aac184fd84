//! The simulator: the program's kernels, compiled for the CPU, with every memory access watched.
//! This file answers the runtime as a driver would; `tests/probe.rs` holds it to a real card.

mod access;
mod block;
mod coverage;
mod fiber;
mod guard;
mod hooks;
mod library;
mod machine;
mod map;
mod memory;
mod reductions;
mod report;
mod shadow;
mod streams;
mod work;

use std::ops::Range;
use std::path::Path;

use super::{
    Address, CopyRequest, Device, DeviceResult, Event, Kernel, LaunchRequest, Scope, Stream,
};
use crate::run::units::count;
use crate::run::{Argument, DeviceInfo, Direction, ErrorCode, Memory, Site};
use crate::source::Program;
use crate::trace::{Trace, give_up};
use library::Library;
use machine::{Launch, Machine, machine};
use memory::Space;
use streams::Streams;
use work::{Work, extent};

/// The most that compute capability 9.0 gives a block that asks for it.
const MAX_SHARED_BYTES: u64 = 232_448;
const THREADS_PER_MULTIPROCESSOR: i32 = 2048;
const INVALID: ErrorCode = ErrorCode::INVALID_VALUE;

/// Compute capability 9.0's, by the numbers of `cudaDeviceAttr`. Those that are left out are 0.
const ATTRIBUTES: [(i32, i32); 21] = [
    (9, 65_536),
    (10, 32),
    (11, i32::MAX),
    (12, 65_536),
    (13, 1_000_000),
    (14, 512),
    (15, 1),
    (19, 1),
    (31, 1),
    (36, 1_000_000),
    (37, 64),
    (39, THREADS_PER_MULTIPROCESSOR),
    (40, 2),
    (41, 1),
    (75, 9),
    (81, 233_472),
    (82, 65_536),
    (83, 1),
    (89, 1),
    (97, MAX_SHARED_BYTES as i32),
    (106, 32),
];

/// Finding a line is slow, so it waits until the line is needed.
pub type LazySite = Box<dyn FnOnce() -> Option<Site>>;

pub fn info() -> DeviceInfo {
    DeviceInfo {
        name: "Simulator".into(),
        compute: 90,
        multiprocessors: 4,
        memory_bytes: 8 << 30,
        ..DeviceInfo::default()
    }
}

/// For the worker's SIGSEGV handler. True means that the access may be tried again.
pub fn on_fault(address: Address, locate: &dyn Fn() -> LazySite) -> bool {
    if !machine::is_installed() {
        return false;
    }
    let machine = machine();
    if machine.is_running {
        let reason =
            format!("the kernel {} overran its stack, or a local array", machine.kernel_name());
        give_up(machine.trace, reason);
    }
    machine.guard.on_fault(address, locate)
}

pub struct Sim {
    info: DeviceInfo,
    streams: Streams,
    held_bytes: u64,
}

impl Sim {
    /// Once in a process. A launch that would take far more than `seconds` is refused.
    pub fn open(
        library: &Path,
        program: &Program,
        seconds: u64,
        thread_maps: bool,
        trace: &'static Trace,
    ) -> anyhow::Result<Self> {
        Machine::install(trace, program, Library::load(library, program)?, seconds, thread_maps);
        Ok(Self { info: info(), streams: Streams::new(), held_bytes: 0 })
    }

    /// Where the range lies: `None` in pageable memory. It is an error to cross a buffer's end.
    fn space_of(range: Range<Address>) -> DeviceResult<Option<Space>> {
        let regions = &machine().regions;
        match regions.holding(range.start).map(|id| &regions.all[id]) {
            Some(region) => region
                .holds(range.start, range.end - range.start)
                .then_some(Some(region.space))
                .ok_or(INVALID),
            None if range.start == 0 || regions.is_in_arena(range.start) => Err(INVALID),
            None => Ok(None),
        }
    }

    fn enqueue(&mut self, stream: Stream, work: Work, waits: bool) -> DeviceResult {
        self.streams.push(stream, work);
        if waits {
            return self.streams.wait(Scope::Stream(stream));
        }
        self.streams.leave_pending();
        Ok(())
    }
}

impl Device for Sim {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn attribute(&self, attribute: i32) -> DeviceResult<i32> {
        let listed = ATTRIBUTES
            .iter()
            .chain(&[(16, self.info.multiprocessors as i32)])
            .find(|known| known.0 == attribute)
            .map(|known| known.1);
        Ok(self.info.limits.attribute(attribute).or(listed).unwrap_or(0))
    }

    fn free_bytes(&mut self) -> DeviceResult<u64> {
        self.streams.health().map(|()| self.info.memory_bytes.saturating_sub(self.held_bytes))
    }

    fn set_limit(&mut self, _limit: i32, _value: u64) -> DeviceResult {
        self.streams.health()
    }

    fn allocate(
        &mut self,
        memory: Memory,
        bytes: u64,
        name: &str,
        _: &Site,
    ) -> DeviceResult<Address> {
        if bytes > self.free_bytes()? {
            return Err(ErrorCode::OUT_OF_MEMORY);
        }
        let space = match memory {
            Memory::Device | Memory::Symbol => Space::Device,
            Memory::Managed => Space::Managed,
            Memory::Pinned => Space::Pinned,
        };
        let machine = machine();
        let Some(address) = machine.regions.allocate(name, space, bytes) else {
            give_up(machine.trace, "it allocates more than the simulator has addresses for. Allocate once, outside the loop".to_owned());
        };
        machine.open_device_memory(false);
        self.held_bytes += if space == Space::Device { bytes } else { 0 };
        Ok(address)
    }

    fn free(&mut self, memory: Memory, address: Address) -> DeviceResult {
        self.streams.health()?;
        let id = machine().regions.holding(address).ok_or(INVALID)?;
        let &memory::Region { start, space, bytes, .. } = &machine().regions.all[id];
        let fits = if memory == Memory::Pinned {
            space == Space::Pinned
        } else {
            matches!(space, Space::Device | Space::Managed)
        };
        (fits && start == address).then_some(()).ok_or(INVALID)?;
        self.streams.wait(Scope::Device)?;
        machine().report_gaps(Some(id));
        machine().regions.free(id);
        self.held_bytes =
            self.held_bytes.saturating_sub(if space == Space::Device { bytes } else { 0 });
        Ok(())
    }

    fn register_host(&mut self, address: Address, bytes: Option<u64>) -> DeviceResult {
        const ALREADY_REGISTERED: ErrorCode = ErrorCode(712);
        const NOT_REGISTERED: ErrorCode = ErrorCode(713);
        self.streams.health()?;
        match (bytes, machine().regions.holding(address)) {
            (Some(bytes), None) => machine().regions.register(address, bytes),
            (Some(_), Some(_)) => return Err(ALREADY_REGISTERED),
            (None, Some(id)) if machine().regions.all[id].space == Space::Registered => {
                self.streams.wait(Scope::Device)?;
                machine().report_gaps(Some(id));
                machine().regions.free(id);
            }
            (None, _) => return Err(NOT_REGISTERED),
        }
        Ok(())
    }

    fn prefetch(&mut self, address: Address, bytes: u64, _: bool, _: Stream) -> DeviceResult {
        self.streams.health()?;
        let space = Self::space_of(address..address.saturating_add(bytes))?;
        matches!(space, Some(Space::Managed | Space::Variable)).then_some(()).ok_or(INVALID)
    }

    fn copy(&mut self, copy: &CopyRequest, site: &Site) -> DeviceResult {
        self.streams.health()?;
        let source = extent(copy.from, copy.from_pitch, copy);
        let (to, from) = (
            Self::space_of(extent(copy.to, copy.to_pitch, copy))?,
            Self::space_of(source.clone())?,
        );
        let is_possible = match copy.direction {
            Direction::HostToDevice => to.is_some(),
            Direction::DeviceToHost => from.is_some(),
            Direction::DeviceToDevice => to.is_some() && from.is_some(),
            _ => true,
        };
        is_possible.then_some(()).ok_or(INVALID)?;
        // https://docs.nvidia.com/cuda/cuda-runtime-api/api-sync-behavior.html
        let on_device =
            [to, from].iter().all(|end| end.is_some_and(|space| !space.is_host_visible()));
        let waits = to.is_none() || (copy.stream.is_none() && !on_device);
        // SAFETY: a bad host pointer ends the worker, as it would under the driver.
        let stage = || {
            unsafe {
                std::slice::from_raw_parts(
                    source.start as *const u8,
                    (source.end - source.start) as usize,
                )
            }
            .to_vec()
        };
        let work = Work::Copy(*copy, site.clone(), (from.is_none() && !waits).then(stage));
        self.enqueue(copy.stream.unwrap_or_default(), work, waits)
    }

    fn fill(
        &mut self,
        to: Address,
        value: u8,
        bytes: u64,
        stream: Option<Stream>,
        site: &Site,
    ) -> DeviceResult {
        self.streams.health()?;
        let range = to..to.saturating_add(bytes);
        let waits =
            Self::space_of(range.clone())?.ok_or(INVALID)?.is_host_visible() && stream.is_none();
        self.enqueue(stream.unwrap_or_default(), Work::Fill(range, value, site.clone()), waits)
    }

    fn variable(&mut self, name: &str) -> DeviceResult<(Address, u64)> {
        let mut variables = machine().regions.all[machine().library.variables.clone()].iter();
        variables
            .find(|region| region.name == name)
            .map(|region| (region.start, region.bytes))
            .ok_or(ErrorCode::INVALID_SYMBOL)
    }

    fn kernel(&mut self, signature: &str) -> DeviceResult<Kernel> {
        let index =
            machine().library.kernels.iter().position(|kernel| kernel.signature == signature);
        index.map(|index| Kernel(index as u64)).ok_or(ErrorCode::INVALID_DEVICE_FUNCTION)
    }

    fn kernel_attribute(&mut self, kernel: Kernel, attribute: i32) -> DeviceResult<i32> {
        let kernel = &machine().library.kernels[kernel.0 as usize];
        Ok(match attribute {
            0 => kernel.max_threads as i32,
            1 => kernel.static_shared_bytes as i32,
            5 | 6 => self.info.compute as i32,
            8 => kernel.max_dynamic_shared_bytes as i32,
            _ => 0,
        })
    }

    fn set_kernel_attribute(&mut self, kernel: Kernel, attribute: i32, value: i32) -> DeviceResult {
        let kernel = &mut machine().library.kernels[kernel.0 as usize];
        if attribute == 8 {
            let fits = |bytes: &u64| bytes + kernel.static_shared_bytes <= MAX_SHARED_BYTES;
            kernel.max_dynamic_shared_bytes =
                u64::try_from(value).ok().filter(fits).ok_or(INVALID)?;
        }
        Ok(())
    }

    fn occupancy(&mut self, kernel: Kernel, threads: i32, shared_bytes: u64) -> DeviceResult<i32> {
        let shared = shared_bytes
            .saturating_add(machine().library.kernels[kernel.0 as usize].static_shared_bytes);
        let by_threads = THREADS_PER_MULTIPROCESSOR.checked_div(threads).ok_or(INVALID)?;
        Ok(by_threads.min(32).min((MAX_SHARED_BYTES / shared.max(1)) as i32))
    }

    fn launch(&mut self, request: &LaunchRequest) -> DeviceResult {
        self.streams.health()?;
        let &LaunchRequest { grid, block, shared_bytes, .. } = request;
        let Machine { library, regions, .. } = machine();
        let kernel = &library.kernels[request.kernel.0 as usize];
        if kernel.static_shared_bytes > self.info.limits.shared_bytes {
            let reason = format!(
                "the kernel {} declares {} bytes of shared memory, and nvcc allows 49,152",
                kernel.name,
                count(kernel.static_shared_bytes)
            );
            give_up(machine().trace, reason);
        }
        if self.info.limits.breach(grid, block, 0).is_some()
            || block.count() > kernel.max_threads.into()
            || shared_bytes > kernel.max_dynamic_shared_bytes
        {
            return Err(INVALID);
        }
        let (mut values, mut pinned) = (Vec::new(), Vec::new());
        for ((&value, &bytes), argument) in
            request.values.iter().zip(request.sizes).zip(request.arguments)
        {
            let copy: &mut Vec<u128> = values.push_mut(vec![0; bytes.div_ceil(16) as usize]);
            // SAFETY: the stub passes each argument's address beside its size.
            unsafe {
                value.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), bytes as usize)
            };
            if let Argument::Pointer { element, .. } = argument
                && let Some(id) = regions.holding(copy[0] as Address)
            {
                regions.all[id].element = Some(*element);
                pinned.extend((regions.all[id].space == Space::Pinned).then_some(id));
            }
        }
        let launch = Launch {
            kernel: request.kernel.0 as usize,
            site: request.site.clone(),
            grid,
            block,
            shared_bytes,
            values,
        };
        self.enqueue(request.stream, Work::Launch(launch, pinned), false)
    }

    fn queue_was_full(&self) -> Option<bool> {
        Some(self.streams.was_full)
    }

    fn wait(&mut self, scope: Scope) -> DeviceResult {
        self.streams.wait(scope)
    }

    fn query(&mut self, scope: Scope) -> DeviceResult {
        self.streams.query(scope)
    }

    fn create_stream(&mut self, non_blocking: bool, _priority: i32) -> DeviceResult<Stream> {
        self.streams.health().map(|()| self.streams.create_stream(non_blocking))
    }

    fn destroy_stream(&mut self, stream: Stream) -> DeviceResult {
        self.streams.health().map(|()| self.streams.destroy_stream(stream))
    }

    fn stream_wait_event(&mut self, stream: Stream, event: Event) -> DeviceResult {
        self.streams.health().map(|()| self.streams.wait_for_event(stream, event))
    }

    fn create_event(&mut self, flags: u32) -> DeviceResult<Event> {
        const DISABLE_TIMING: u32 = 2;
        self.streams.health().map(|()| self.streams.create_event(flags & DISABLE_TIMING == 0))
    }

    fn destroy_event(&mut self, event: Event) -> DeviceResult {
        self.streams.health().map(|()| self.streams.destroy_event(event))
    }

    fn record_event(&mut self, event: Event, stream: Stream) -> DeviceResult {
        self.streams.health().map(|()| self.streams.record(event, stream))
    }

    fn elapsed_ms(&mut self, start: Event, end: Event) -> DeviceResult<f32> {
        self.streams
            .health()
            .and(self.streams.can_time(start))
            .and(self.streams.can_time(end))
            .map(|()| 0.0)
    }

    fn finish(&mut self) {
        if self.streams.wait(Scope::Device).is_ok() {
            machine().report_gaps(None);
        }
    }
}
