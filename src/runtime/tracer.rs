//! Writes each call into the trace: before it goes to the back end, and after.

use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::{Buffers, buffer};
use super::callers::Callers;
use super::calls::{Callee, Calls, Place};
use super::entry::Function;
use super::kernels::{Kernel, Kernels};
use super::queue::Queue;
use super::results::Results;
use super::stopwatch::{Lap, Stopwatch};
use super::{Backend, Conditions, host_memory};
use crate::api::{self, Address, End, Request, Rows, Scope, Stream};
use crate::compile::{Compiled, Debugging, Parameter, plain_name};
use crate::run::units::count;
use crate::run::{
    Argument, Buffer, Element, ErrorCode, Finding, FindingKind, Launch, Limits, Memory, Number, Op,
    Pointer, Site, Transfer,
};
use crate::source::Program;
use crate::trace::{Counter, Entry, Extent, Trace};

thread_local! {
    /// The call that set this thread's last error.
    static LAST_FAILED: Cell<Option<usize>> = const { Cell::new(None) };
}

pub struct Tracer {
    pub trace: &'static Trace,
    pub conditions: Conditions,
    pub callers: Callers,
    pub buffers: Buffers,
    pub queue: Queue,
    pub results: Results,
    backend: Backend,
    compiled: &'static Compiled,
    calls: Calls,
    kernels: Kernels,
    stopwatch: Option<Stopwatch>,
    started: Instant,
    /// Streams are numbered as they are first used.
    streams: FxHashMap<Stream, u32>,
    /// The number of launches made before each event was recorded.
    events: FxHashMap<u64, u64>,
    /// Managed variables, each by the pointer that the runtime is yet to set.
    unplaced: Vec<(Address, Buffer)>,
    /// While a stream is being captured into a graph, launches do not run.
    captures: u32,
    has_opaque_calls: bool,
    /// The host's ends of copies that were found to have room.
    measured: FxHashSet<(Place, Address, u64)>,
    reported_at: FxHashSet<Place>,
}

/// A return address.
pub enum Origin {
    Call(usize),
    /// Of the `<<<>>>`, and already known to be on a line of the program's own.
    Chevrons(usize),
}

/// A call under way.
pub struct Begun {
    pub request: Request,
    pub site: Site,
    pub buffer_name: String,
    pub kernel: Option<&'static Kernel>,
    /// The code, where the call is not to be passed on.
    pub settled: Option<ErrorCode>,
    place: Place,
    op: Op,
    index: usize,
    lap: Option<Lap>,
    start_ns: u64,
}

impl Tracer {
    pub fn new(
        backend: Backend,
        trace: &'static Trace,
        program: &'static Program,
        compiled: &'static Compiled,
        conditions: Conditions,
    ) -> Result<Self> {
        host_memory::IS_FOLLOWED.store(matches!(backend, Backend::Sim(_)), Ordering::Relaxed);
        Ok(Self {
            callers: Callers::new(Debugging::open(&compiled.host, program)?),
            buffers: Buffers::default(),
            queue: Queue::new(trace.board()),
            results: Results::default(),
            calls: Calls::new(program, trace),
            kernels: Kernels::default(),
            stopwatch: if let Backend::Gpu(gpu) = backend {
                Some(Stopwatch::new(gpu))
            } else {
                None
            },
            started: Instant::now(),
            streams: FxHashMap::from_iter([(Stream::LEGACY, 0)]),
            events: FxHashMap::default(),
            unplaced: Vec::new(),
            captures: 0,
            has_opaque_calls: false,
            measured: FxHashSet::default(),
            reported_at: FxHashSet::default(),
            trace,
            conditions,
            backend,
            compiled,
        })
    }

    pub fn is_live(&self) -> bool {
        self.stopwatch.is_some()
    }

    /// A simulated run has no times.
    fn now_ns(&self) -> u64 {
        if self.is_live() { self.started.elapsed().as_nanos() as u64 } else { 0 }
    }

    pub fn close(&mut self) {
        let board = self.trace.board();
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.collect(board));
        board.total_ns.set(self.now_ns());
        board.device_bytes_held.set(self.buffers.bytes_held());
    }

    /// The back end has just taken the request.
    pub fn note_registration(&mut self, request: Request) {
        match request {
            Request::RegisterKernel { stub, name, .. } => {
                self.kernels.register(stub, api::text(name))
            }
            Request::GetKernel { out, stub } => self.kernels.add_handle(api::read(out), stub),
            Request::RegisterVariable { host, name, bytes, is_managed, .. } => {
                // Those that libraries declare are of no interest.
                let Some(site) = self.callers.debugging.declaration(self.callers.offset(host))
                else {
                    return;
                };
                let memory = if is_managed { Memory::Managed } else { Memory::Symbol };
                let variable = buffer(&plain_name(&api::text(name)), &site, memory, bytes);
                match is_managed {
                    true => self.unplaced.push((host, variable)),
                    false => drop(self.buffers.add(self.trace, host, variable)),
                }
            }
            _ => {
                for (pointer, variable) in
                    self.unplaced.extract_if(.., |(at, _)| api::read::<Address>(*at) != 0)
                {
                    self.buffers.add(self.trace, api::read(pointer), variable);
                }
            }
        }
    }

    pub fn begin(&mut self, function: &Function, request: Request, origin: Origin) -> Begun {
        let kernel = match request {
            Request::Launch(launch) => self.kernels.get(launch.kernel, &self.callers),
            _ => None,
        };
        let (caller, spelled) = match origin {
            Origin::Call(returns_to) => (self.callers.find(returns_to), Some(&*function.name)),
            Origin::Chevrons(caller) => (caller, None),
        };
        let callee = match kernel {
            Some(kernel) => {
                Callee { identity: kernel.stub as usize, name: &kernel.name, function: spelled }
            }
            None => Callee {
                identity: std::ptr::from_ref(function) as usize,
                name: &function.name,
                function: spelled,
            },
        };
        let place = self.calls.place(&callee, caller, || self.callers.site(caller));
        let site = self.calls.site(place).clone();
        let (op, index) = (self.describe(request, kernel, &site), 0);
        let buffer_name = match request {
            Request::Allocate { .. } | Request::Pin { .. } => self.calls.next_target(place),
            _ => String::new(),
        };
        let mut begun = Begun {
            request,
            site,
            buffer_name,
            kernel,
            settled: None,
            place,
            op,
            index,
            lap: None,
            start_ns: 0,
        };
        begun.index = self.calls.index(place, &begun.op, ErrorCode::SUCCESS, false);
        self.prepare(&mut begun);
        self.calls.enter(begun.index);
        Begun { start_ns: self.now_ns(), ..begun }
    }

    fn classify(&mut self, address: Address, site: &Site) -> Pointer {
        let known = self.buffers.classify(address);
        if let (Pointer::Host | Pointer::Freed { .. }, true, Backend::Gpu(gpu)) =
            (known, self.has_opaque_calls, self.backend)
            && let Ok((start, bytes, memory)) = gpu.allocation_at(address)
        {
            self.buffers.add(self.trace, start, buffer("buffer", site, memory, bytes));
            return self.buffers.classify(address);
        }
        known
    }

    fn stream_number(&mut self, stream: Stream) -> u32 {
        let next = self.streams.len() as u32;
        *self.streams.entry(stream).or_insert(next)
    }

    fn describe(&mut self, request: Request, kernel: Option<&Kernel>, site: &Site) -> Op {
        match request {
            Request::Launch(launch) => {
                let parameters =
                    kernel.map_or(&[][..], |kernel| &kernel.parameters).iter().enumerate();
                let arguments = parameters.map(|(position, parameter)| match parameter {
                    Parameter::Pointer { to, is_read_only } => Argument::Pointer {
                        to: self.classify(
                            api::read(launch.argument(position, 8).as_ptr() as Address),
                            site,
                        ),
                        element: Element { bytes: to.bytes as u32, is_real: to.is_real },
                        read_only: *is_read_only,
                    },
                    Parameter::Number(scalar) => {
                        match launch.argument(position, scalar.bytes as usize) {
                            bytes if scalar.is_real => Argument::Real(Number(scalar.number(bytes))),
                            bytes => Argument::Integer(scalar.integer(bytes)),
                        }
                    }
                    &Parameter::Struct { bytes } => Argument::Struct { bytes },
                });
                let (arguments, api::Launch { grid, block, shared_bytes, .. }) =
                    (arguments.collect(), launch);
                let stream = self.stream_number(launch.stream);
                Op::Launch(Launch {
                    grid,
                    block,
                    shared_bytes,
                    stream,
                    arguments,
                    kernel_max_threads: None,
                })
            }
            Request::Copy(copy) => {
                let mut end = |end, rows: Rows| match copy.symbol {
                    Some((named, offset)) if named == end => {
                        self.buffers.symbol(rows.start, offset)
                    }
                    _ => self.classify(rows.start, site),
                };
                let (to, from) = (end(End::To, copy.to), end(End::From, copy.from));
                let (bytes, direction, stream) =
                    (copy.to.total(), copy.direction, self.stream_number(copy.stream));
                Op::Copy(Transfer {
                    to,
                    from,
                    bytes,
                    direction,
                    asynchronous: copy.is_asynchronous,
                    stream,
                })
            }
            Request::Allocate { memory, out, bytes, rows, .. } => Op::Allocate {
                memory,
                bytes: bytes.saturating_mul(rows),
                buffer: None,
                stored_in: self.buffers.classify(out),
            },
            Request::Free { address, .. } => Op::Free { pointer: self.classify(address, site) },
            Request::Fill { to, value, .. } => {
                Op::Fill { to: self.classify(to.start, site), value, bytes: to.total() }
            }
            Request::Wait(_) | Request::Reset => Op::Wait,
            Request::ReadError { .. } => Op::ReadError,
            Request::Opaque => Op::Opaque,
            _ => Op::Other,
        }
    }

    /// Whether `--card` refuses a launch that the device itself would take.
    fn card_refuses(&self, request: Request) -> bool {
        let (Request::Launch(launch), Some(card)) = (request, self.conditions.card) else {
            return false;
        };
        let breaks = |limits: Limits| {
            limits.breach(launch.grid, launch.block, launch.shared_bytes).is_some()
        };
        breaks(card.limits()) && !breaks(Limits::default())
    }

    fn prepare(&mut self, begun: &mut Begun) {
        let board = self.trace.board();
        let timed_on = match begun.request {
            // An empty grid makes the runtime itself refuse, so that its last error is set.
            Request::Launch(launch) if self.card_refuses(begun.request) => {
                let stub = begun.kernel.map_or(launch.kernel, |kernel| kernel.stub);
                let code =
                    Function::named("cudaLaunchKernel").ask(&[stub, 0, 0, 0, 0, launch.values]);
                return begun.settled = Some(ErrorCode(code as i32));
            }
            Request::Launch(_) if self.conditions.skip_kernels => {
                return begun.settled = Some(ErrorCode::SUCCESS);
            }
            Request::Launch(launch) => {
                begun
                    .kernel
                    .filter(|_| self.is_live() && self.captures == 0)
                    .map(Kernel::max_threads);
                launch.stream
            }
            Request::Copy(copy) => {
                self.hold_to_host_memory(begun, copy);
                copy.stream
            }
            Request::Reset => return self.stopwatch.iter_mut().for_each(|it| it.finish(board)),
            Request::ReadError { clears } => {
                let failed = if clears { LAST_FAILED.take() } else { LAST_FAILED.get() };
                let checked = failed.filter(|_| self.calls.uses_code(begun.place));
                return checked.into_iter().for_each(|failed| board.tallies[failed].checked.set(1));
            }
            _ => return,
        };
        let stopwatch = self.stopwatch.as_mut().filter(|_| self.captures == 0);
        begun.lap = stopwatch.and_then(|stopwatch| stopwatch.start(board, begun.index, timed_on));
    }

    /// A download that would overrun the host's buffer is cut short, so that the run can go on.
    fn hold_to_host_memory(&mut self, begun: &mut Begun, mut copy: api::Copy) {
        let (&Op::Copy(Transfer { to, from, .. }), false) = (&begun.op, self.is_live()) else {
            return;
        };
        for (pointer, end, rows) in [(to, End::To, copy.to), (from, End::From, copy.from)] {
            let key = (begun.place, rows.start, rows.span());
            if pointer != Pointer::Host
                || copy.symbol.is_some_and(|it| it.0 == end)
                || self.measured.contains(&key)
            {
                continue;
            }
            let object = host_memory::object_at(rows.start, &self.callers);
            let Some((room, object)) = object
                .map(|it| (it.start + it.bytes - rows.start, it))
                .filter(|it| it.0 < rows.span())
            else {
                self.measured.insert(key);
                continue;
            };
            if end == End::To && rows.count == 1 {
                (copy.to.bytes, copy.from.bytes) = (room, room);
                begun.request = Request::Copy(copy);
            }
            let message = format!(
                "This copy {} {} bytes of host memory, but {} has only {} from there on. A GPU's driver does not notice, and goes on into whatever lies beyond.",
                if end == End::To { "writes" } else { "reads" },
                count(rows.span()),
                object.name.map_or("the host's allocation".to_owned(), |name| format!("`{name}`")),
                count(room)
            );
            if self.reported_at.insert(begun.place) {
                self.trace.log(&Entry::Finding(Finding::error(
                    FindingKind::OutOfBounds,
                    begun.site.clone(),
                    message,
                )));
            }
        }
    }

    pub fn end(&mut self, function: &Function, mut begun: Begun, mut code: ErrorCode) {
        let end_ns = self.now_ns();
        if let Some((stopwatch, lap)) = self.stopwatch.as_mut().zip(begun.lap.take()) {
            stopwatch.stop(lap, code == ErrorCode::SUCCESS);
        }
        if let Some(statuses) = self.compiled.statuses_of(&function.name) {
            self.note_status(function, &begun, std::mem::take(&mut code), statuses);
        }
        if code == ErrorCode::SUCCESS {
            self.note_success(&mut begun, end_ns);
        } else if let Op::Launch(launch) = &mut begun.op {
            launch.kernel_max_threads = begun.kernel.and_then(Kernel::max_threads);
        } else if code.is_sticky() && begun.op != Op::ReadError {
            self.waited_for(self.queue.made());
        }
        if let Request::Capture { begins } = begun.request {
            self.captures = if begins {
                self.captures + u32::from(!code.is_failure())
            } else {
                self.captures.saturating_sub(1)
            };
        }
        let index = match (code, &begun.op) {
            (ErrorCode::SUCCESS, op) if !matches!(op, Op::Allocate { .. }) => begun.index,
            (_, op) => self.calls.index(begun.place, op, code, self.card_refuses(begun.request)),
        };
        self.calls.leave(index, end_ns - begun.start_ns);
        if self.is_live() {
            self.trace.visit(index, begun.start_ns, end_ns);
        }
        if code.is_failure() && begun.op != Op::ReadError {
            LAST_FAILED.set(Some(index));
        }
    }

    /// A library's status is no CUDA error code, so it is a finding and leaves the call's own code alone.
    fn note_status(
        &mut self,
        function: &Function,
        begun: &Begun,
        status: ErrorCode,
        names: &[(i32, String)],
    ) {
        if status == ErrorCode::SUCCESS || !self.reported_at.insert(begun.place) {
            return;
        }
        let name = names
            .iter()
            .find(|known| known.0 == status.0)
            .map_or(String::new(), |known| format!(", {}", known.1));
        let (kind, ending) = match self.calls.uses_code(begun.place) {
            true => (FindingKind::FailedCall, ""),
            false => {
                (FindingKind::UnreadError, " Nothing read the status, so the program went on.")
            }
        };
        let message = format!(
            "`{}` on {} fails with status {}{name}.{ending}",
            function.name, begun.site, status.0
        );
        self.trace.log(&Entry::Finding(Finding::error(kind, begun.site.clone(), message)));
    }

    fn waited_for(&mut self, launches: u64) {
        self.queue.waited_for(launches);
        if let Some(stopwatch) = self.stopwatch.as_mut().filter(|_| self.captures == 0) {
            stopwatch.note_wait(self.trace.board());
        }
    }

    fn reach(&self, pointer: Pointer, rows: Rows, side: fn(&Extent) -> &Counter) {
        if let Pointer::Buffer { id, offset } = pointer {
            let end = offset.saturating_add(rows.pitch.saturating_mul(rows.count));
            side(&self.trace.board().extents[id.0 as usize]).raise_to(end);
        }
    }

    fn note_success(&mut self, begun: &mut Begun, end_ns: u64) {
        let (all, name, site) = (self.queue.made(), &begun.buffer_name, &begun.site);
        match (begun.request, &mut begun.op) {
            (Request::Launch(_), _) if self.captures == 0 => {
                let was_full = if let Backend::Sim(sim) = self.backend {
                    Some(sim.queue_was_full())
                } else {
                    None
                };
                self.queue.launched(begun.index, end_ns - begun.start_ns, was_full);
            }
            (
                Request::Allocate { memory, out, rows, pitch_out, .. },
                Op::Allocate { bytes, buffer: id, .. },
            ) => {
                *bytes = pitch_out.map_or(*bytes, |pitch| api::read::<u64>(pitch) * rows);
                let address = Some(api::read(out)).filter(|&address| address != 0 && *bytes > 0);
                *id = address.map(|address| {
                    self.buffers.add(self.trace, address, buffer(name, site, memory, *bytes))
                });
            }
            (Request::Pin { address, bytes }, _) => {
                self.buffers.add(self.trace, address, buffer(name, site, Memory::Pinned, bytes));
            }
            (Request::Unpin { address } | Request::Free { address, stream: Some(_), .. }, _) => {
                self.buffers.release(address)
            }
            (Request::Free { address: address @ 1.., .. }, _) => {
                self.buffers.release(address);
                self.waited_for(all);
            }
            (Request::Copy(copy), &mut Op::Copy(Transfer { to, from, .. })) => {
                self.note_copy(copy, to, from)
            }
            (Request::Fill { to: rows, .. }, &mut Op::Fill { to, .. }) => {
                self.reach(to, rows, |extent| &extent.written_to)
            }
            (Request::SymbolAddress { out, symbol }, _) => {
                self.buffers.locate_symbol(symbol, api::read(out))
            }
            (Request::RecordEvent { event, .. }, _) => drop(self.events.insert(event, all)),
            (
                Request::Wait(Scope::Event(event))
                | Request::Query(Scope::Event(event))
                | Request::ElapsedTime { end: event, .. },
                _,
            ) => self.waited_for(self.events.get(&event).copied().unwrap_or(0)),
            (Request::Wait(_) | Request::Query(_), _) => self.waited_for(all),
            (Request::Reset, _) => {
                self.buffers.release_all();
                self.waited_for(all);
            }
            // It may have waited, and nothing is to be blamed on a guess.
            (Request::Opaque, _) => {
                self.has_opaque_calls = true;
                self.queue.waited_for(all);
            }
            (Request::Properties { out, .. }, _) => {
                let layout = self.conditions.card.and_then(|_| self.callers.debugging.properties());
                self.conditions
                    .card
                    .zip(layout)
                    .inspect(|(card, layout)| api::write_limits(out, layout, card.limits()));
            }
            (Request::Attribute { out, attribute, .. }, _) => {
                let of_card =
                    self.conditions.card.and_then(|card| card.limits().attribute(attribute));
                of_card.map(|value| api::write(out, value));
            }
            _ => {}
        }
    }

    fn note_copy(&mut self, copy: api::Copy, to: Pointer, from: Pointer) {
        self.reach(to, copy.to, |extent| &extent.written_to);
        self.reach(from, copy.from, |extent| &extent.read_to);
        if self.conditions.skip_kernels && from == Pointer::Host {
            self.results.note_upload(api::host_bytes(copy.from.start, copy.from.bytes));
        }
        // https://docs.nvidia.com/cuda/cuda-runtime-api/api-sync-behavior.html
        let memory = |end, rows: Rows| match copy.symbol {
            Some((named, _)) if named == end => Some(Memory::Symbol),
            _ => self.buffers.memory_at(rows.start),
        };
        let ends = [memory(End::To, copy.to), memory(End::From, copy.from)];
        let on_device = ends.iter().all(|end| end.is_some_and(Memory::is_device_only));
        if if copy.is_asynchronous { ends[0].is_none() } else { !on_device } {
            self.waited_for(self.queue.made());
        }
    }
}
