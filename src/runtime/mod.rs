//! The CUDA runtime API, once, over any [`Device`]: the last-error slot, handles, and the trace.

mod abi;
mod calls;
mod clocks;
mod launch;
mod memory;
mod queries;
mod queue;
mod results;
mod stopwatch;
mod streams;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::compile::Compiled;
use crate::device::{Device, DeviceResult, Stream};
use crate::run::{Card, ErrorCode, Op, Pointer, Site, Source};
use crate::source::Program;
use crate::trace::Trace;
use abi::Caller;
use calls::{Calls, Place};

/// How a program is to be run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conditions {
    pub source: Source,
    pub card: Option<Card>,
    /// Launches report success and do nothing.
    pub skip_kernels: bool,
    /// The host's clocks stand still, so that a simulated run is the same every time.
    pub freeze_clocks: bool,
}

pub struct Runtime {
    device: Box<dyn Device>,
    trace: &'static Trace,
    conditions: Conditions,
    calls: Calls,
    buffers: memory::Buffers,
    kernels: launch::Kernels,
    handles: streams::Handles,
    queue: queue::Queue,
    stopwatch: stopwatch::Stopwatch,
    results: results::Results,
    started: Instant,
    last_error: ErrorCode,
    /// The call that set `last_error`.
    last_failed: Option<usize>,
    latest_launch: ErrorCode,
}

static RUNTIME: OnceLock<Mutex<Runtime>> = OnceLock::new();

/// Must come before the program's library is loaded, since its initializers make calls.
pub fn install(
    mut device: Box<dyn Device>,
    trace: &'static Trace,
    program: Program,
    compiled: &Compiled,
    conditions: Conditions,
) {
    trace.warm_up();
    let runtime = Runtime {
        kernels: launch::Kernels::load(&mut *device, compiled),
        stopwatch: stopwatch::Stopwatch::new(&mut *device, conditions.source == Source::Gpu),
        calls: Calls::new(program, trace),
        buffers: memory::Buffers::default(),
        handles: streams::Handles::default(),
        queue: queue::Queue::new(trace.board()),
        results: results::Results::default(),
        started: Instant::now(),
        last_error: ErrorCode::SUCCESS,
        last_failed: None,
        latest_launch: ErrorCode::SUCCESS,
        device,
        trace,
        conditions,
    };
    RUNTIME.get_or_init(|| Mutex::new(runtime));
}

fn runtime() -> MutexGuard<'static, Runtime> {
    let installed = RUNTIME.get().expect("the worker installs the runtime first");
    let mut runtime = installed.lock().unwrap_or_else(PoisonError::into_inner);
    runtime.device.enter();
    runtime
}

/// `None` while a call is under way, as it may be when a signal arrives.
fn idle_runtime() -> Option<MutexGuard<'static, Runtime>> {
    RUNTIME.get()?.try_lock().ok()
}

/// The program has ended: lets the queued work run, and collects its times.
pub fn finish() {
    close(true);
}

/// The program is about to be killed: collects the times of the work that is done.
pub fn salvage() {
    close(false);
}

fn close(waits: bool) {
    let Some(mut runtime) = idle_runtime() else { return };
    let Runtime { device, stopwatch, trace, .. } = &mut *runtime;
    device.enter();
    if waits {
        device.finish();
    }
    stopwatch.collect(&mut **device, trace.board());
    let board = runtime.trace.board();
    board.total_ns.set(runtime.now_ns());
    board.device_bytes_held.set(runtime.buffers.bytes_held());
}

/// What the address of a segmentation fault was, if that can be told.
pub fn pointer_at(address: u64) -> Option<Pointer> {
    Some(idle_runtime()?.buffers.classify(address))
}

/// A call under way.
struct Begun {
    place: Place,
    index: usize,
    start_ns: u64,
}

impl Runtime {
    fn is_live(&self) -> bool {
        self.conditions.source == Source::Gpu
    }

    /// A simulated run has no times.
    fn now_ns(&self) -> u64 {
        if self.is_live() { self.started.elapsed().as_nanos() as u64 } else { 0 }
    }

    /// Traces `work` as one call.
    fn call(
        &mut self,
        caller: Caller,
        op: Op,
        work: impl FnOnce(&mut Self) -> DeviceResult,
    ) -> ErrorCode {
        let begun = self.begin(caller, &op);
        let result = work(self);
        self.end(begun, op, result)
    }

    /// Traces `work`, and times what it puts on `stream`.
    fn timed_call(
        &mut self,
        caller: Caller,
        op: Op,
        stream: DeviceResult<Stream>,
        work: impl FnOnce(&mut Self, &Site) -> DeviceResult,
    ) -> ErrorCode {
        let begun = self.begin(caller, &op);
        let result = stream.and_then(|stream| self.timed(&begun, stream, work));
        self.end(begun, op, result)
    }

    fn timed(
        &mut self,
        begun: &Begun,
        stream: Stream,
        work: impl FnOnce(&mut Self, &Site) -> DeviceResult,
    ) -> DeviceResult {
        let site = self.calls.site(begun.place).clone();
        let lap = self.stopwatch.start(&mut *self.device, self.trace.board(), begun.index, stream);
        let result = work(self, &site);
        self.stopwatch.stop(&mut *self.device, lap, stream, result.is_ok());
        result
    }

    fn begin(&mut self, caller: Caller, op: &Op) -> Begun {
        let place = self.calls.place(caller);
        self.begin_at(place, op)
    }

    fn begin_at(&mut self, place: Place, op: &Op) -> Begun {
        let index = self.calls.index(place, op, ErrorCode::SUCCESS, false);
        self.calls.enter(index);
        Begun { place, index, start_ns: self.now_ns() }
    }

    fn end(&mut self, begun: Begun, op: Op, result: DeviceResult) -> ErrorCode {
        self.end_as(begun, &op, result.err().unwrap_or_default(), false)
    }

    fn end_as(&mut self, begun: Begun, op: &Op, code: ErrorCode, from_card: bool) -> ErrorCode {
        let index = match code {
            ErrorCode::SUCCESS => begun.index,
            _ => self.calls.index(begun.place, op, code, from_card),
        };
        let end_ns = self.now_ns();
        self.calls.leave(index, end_ns - begun.start_ns);
        if self.is_live() {
            self.trace.visit(index, begun.start_ns, end_ns);
        }
        if code.is_failure() && *op != Op::ReadError {
            (self.last_error, self.last_failed) = (code, Some(index));
        }
        code
    }

    fn read_last_error(&mut self, caller: Caller, clear: bool) -> ErrorCode {
        let code = self.last_error;
        let is_used = self.calls.uses_code(caller);
        if let Some(failed) = self.last_failed.filter(|_| is_used) {
            self.trace.board().tallies[failed].checked.set(1);
        }
        if clear {
            (self.last_error, self.last_failed) = (ErrorCode::SUCCESS, None);
        }
        self.call(caller, Op::ReadError, |_| Err(code))
    }
}
