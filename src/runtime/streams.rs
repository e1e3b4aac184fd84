//! Streams, events and waits. The program's handles are our own numbers, so that a stale or
//! uninitialized one gets an error code and never reaches the driver.

use rustc_hash::FxHashMap;

use super::abi::{Caller, RawScope};
use super::{Runtime, runtime};
use crate::device::{DeviceResult, Event, Scope, Stream};
use crate::run::{ErrorCode, Op};

/// Keeps handles clear of the small numbers that CUDA gives a meaning.
const FIRST_HANDLE: u64 = 0x5742_0000_0000;
const NON_BLOCKING: u32 = 1;

#[derive(Default)]
pub struct Handles {
    streams: FxHashMap<u64, Stream>,
    /// Each with the number of launches made before it was recorded.
    events: FxHashMap<u64, (Event, u64)>,
    streams_made: u64,
    events_made: u64,
}

impl Handles {
    pub fn stream(&self, handle: u64) -> DeviceResult<Stream> {
        match handle {
            0 => Ok(Stream::default()),
            _ => self.streams.get(&handle).copied().ok_or(ErrorCode::INVALID_HANDLE),
        }
    }

    pub fn stream_number(&self, handle: u64) -> u32 {
        if self.streams.contains_key(&handle) { (handle - FIRST_HANDLE) as u32 } else { 0 }
    }

    fn event(&mut self, handle: u64) -> DeviceResult<&mut (Event, u64)> {
        self.events.get_mut(&handle).ok_or(ErrorCode::INVALID_HANDLE)
    }
}

impl Runtime {
    pub(super) fn waited_for_all(&mut self) {
        self.waited_for(self.queue.made());
    }

    fn waited_for(&mut self, launches: u64) {
        self.queue.waited_for(launches);
        self.stopwatch.note_wait(&mut *self.device, self.trace.board());
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_wait(caller: Caller, scope: RawScope, handle: u64, only_ask: bool) -> ErrorCode {
    runtime().call(caller, if only_ask { Op::Other } else { Op::Wait }, |runtime| {
        let (scope, launches) = match scope {
            RawScope::Device => (Scope::Device, runtime.queue.made()),
            RawScope::Stream => {
                (Scope::Stream(runtime.handles.stream(handle)?), runtime.queue.made())
            }
            RawScope::Event => {
                runtime.handles.event(handle).map(|(it, made)| (Scope::Event(*it), *made))?
            }
        };
        let result =
            if only_ask { runtime.device.query(scope) } else { runtime.device.wait(scope) };
        if result != Err(ErrorCode::NOT_READY) {
            runtime.waited_for(launches);
        }
        result
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_create_stream(
    caller: Caller,
    out: &mut u64,
    flags: u32,
    priority: i32,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |Runtime { device, handles, .. }| {
        let stream = device.create_stream(flags & NON_BLOCKING != 0, priority)?;
        handles.streams_made += 1;
        *out = FIRST_HANDLE + handles.streams_made;
        handles.streams.insert(*out, stream);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_create_event(caller: Caller, out: &mut u64, flags: u32) -> ErrorCode {
    runtime().call(caller, Op::Other, |Runtime { device, handles, .. }| {
        let event = device.create_event(flags)?;
        handles.events_made += 1;
        *out = FIRST_HANDLE + handles.events_made;
        handles.events.insert(*out, (event, 0));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_destroy(caller: Caller, scope: RawScope, handle: u64) -> ErrorCode {
    let stale = ErrorCode::INVALID_HANDLE;
    runtime().call(caller, Op::Other, |Runtime { device, handles, .. }| match scope {
        RawScope::Event => device.destroy_event(handles.events.remove(&handle).ok_or(stale)?.0),
        _ => device.destroy_stream(handles.streams.remove(&handle).ok_or(stale)?),
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_record_event(caller: Caller, event: u64, stream: u64) -> ErrorCode {
    runtime().call(caller, Op::Other, |Runtime { device, handles, queue, .. }| {
        let (stream, (event, launches)) = (handles.stream(stream)?, handles.event(event)?);
        *launches = queue.made();
        device.record_event(*event, stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_stream_wait_event(caller: Caller, stream: u64, event: u64) -> ErrorCode {
    runtime().call(caller, Op::Other, |Runtime { device, handles, .. }| {
        device.stream_wait_event(handles.stream(stream)?, handles.event(event)?.0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_elapsed(caller: Caller, ms: &mut f32, start: u64, end: u64) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        let (start, (end, launches)) =
            (runtime.handles.event(start)?.0, *runtime.handles.event(end)?);
        *ms = runtime.device.elapsed_ms(start, end)?;
        runtime.waited_for(launches);
        Ok(())
    })
}
