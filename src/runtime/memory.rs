//! Allocations, copies and device variables.

use std::collections::BTreeMap;
use std::ffi::c_char;

use rustc_hash::FxHashMap;

use super::abi::{Caller, RawCopy, RawMemory, RawSite, text};
use super::{Runtime, runtime};
use crate::device::{Address, CopyRequest, DeviceResult};
use crate::run::{Buffer, BufferId, Direction, ErrorCode, Memory, Op, Pointer, Site, Transfer};
use crate::trace::{Entry, Extent, MAX_BUFFERS, Trace};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live(Memory),
    Freed,
    /// The host's copy of the device variable at this address.
    Shadow(Address),
}

#[derive(Clone, Copy)]
struct Range {
    id: BufferId,
    bytes: u64,
    state: State,
}

#[derive(Default)]
pub struct Buffers {
    ranges: BTreeMap<Address, Range>,
    /// Where each freed range starts, so that a loop's allocations share one entry and one range.
    freed: FxHashMap<BufferId, Address>,
    made_at: FxHashMap<(Site, u64), Vec<BufferId>>,
    count: usize,
}

impl Buffers {
    fn holding(&self, address: Address) -> Option<(u64, Range)> {
        let (start, range) = self.ranges.range(..=address).next_back()?;
        // The end of a buffer is a valid pointer too, as in `sum(first, first + n)`.
        let reach = range.bytes
            + u64::from(matches!(range.state, State::Live(kind) if kind.is_device_only()));
        (address - start < reach).then_some((address - start, *range))
    }

    pub fn classify(&self, address: Address) -> Pointer {
        match self.holding(address) {
            Some((offset, Range { id, state: State::Live(_), .. })) => {
                Pointer::Buffer { id, offset }
            }
            Some((_, Range { id, state: State::Freed, .. })) => Pointer::Freed { id },
            Some((_, Range { id, state: State::Shadow(_), .. })) => Pointer::Shadow { id },
            None => Pointer::outside_buffers(address),
        }
    }

    fn memory_at(&self, address: Address) -> Option<Memory> {
        match self.holding(address)?.1.state {
            State::Live(memory) => Some(memory),
            _ => None,
        }
    }

    fn live(&self) -> impl Iterator<Item = (Address, Memory, u64)> {
        self.ranges.iter().filter_map(|(&start, range)| match range.state {
            State::Live(memory) if memory != Memory::Symbol => Some((start, memory, range.bytes)),
            _ => None,
        })
    }

    pub fn bytes_held(&self) -> u64 {
        self.live().map(|(.., bytes)| bytes).sum()
    }

    fn add(&mut self, trace: &Trace, address: Address, buffer: Buffer) -> BufferId {
        let (bytes, state) = (buffer.bytes, State::Live(buffer.memory));
        let alike = self.made_at.entry((buffer.site.clone(), bytes)).or_default();
        let id = match alike.iter().rev().take(64).find(|id| self.freed.contains_key(id)) {
            Some(&id) => id,
            None if self.count == MAX_BUFFERS => BufferId(MAX_BUFFERS as u32 - 1),
            None => {
                trace.log(&Entry::Buffer(buffer));
                self.count += 1;
                *alike.push_mut(BufferId(self.count as u32 - 1))
            }
        };
        let stale = self.freed.remove(&id).into_iter();
        let covered = self.ranges.range(address..address + bytes).map(|(&start, _)| start);
        for start in stale.chain(covered).collect::<Vec<_>>() {
            if self.ranges.get(&start).is_some_and(|range| range.state == State::Freed) {
                self.ranges.remove(&start);
            }
        }
        self.ranges.insert(address, Range { id, bytes, state });
        id
    }

    fn release(&mut self, address: Address) {
        let Some(range) = self.ranges.get_mut(&address) else { return };
        self.freed.insert(range.id, address);
        if range.state == State::Live(Memory::Pinned) {
            // The host's allocator may hand the same addresses out again.
            self.ranges.remove(&address);
        } else {
            range.state = State::Freed;
        }
    }

    /// The device address and the size of the variable whose host copy is at `symbol`.
    fn symbol(&self, symbol: Address) -> DeviceResult<(Address, u64)> {
        match self.ranges.get(&symbol) {
            Some(&Range { state: State::Shadow(address), bytes, .. }) => Ok((address, bytes)),
            Some(&Range { state: State::Live(Memory::Managed), bytes, .. }) => Ok((symbol, bytes)),
            _ => Err(ErrorCode::INVALID_SYMBOL),
        }
    }
}

fn buffer(name: &str, site: &Site, memory: Memory, bytes: u64) -> Buffer {
    Buffer { name: name.to_owned(), site: site.clone(), memory, bytes, written_to: 0, read_to: 0 }
}

impl From<RawMemory> for Memory {
    fn from(raw: RawMemory) -> Self {
        [Self::Device, Self::Managed, Self::Pinned][raw as usize]
    }
}

impl Runtime {
    fn reach(&self, pointer: Pointer, bytes: u64, side: fn(&Extent) -> &crate::trace::Counter) {
        if let Pointer::Buffer { id, offset } = pointer {
            side(&self.trace.board().extents[id.0 as usize]).raise_to(offset.saturating_add(bytes));
        }
    }

    /// `refusal` is a code that the runtime gives without asking the device.
    fn copy(&mut self, caller: Caller, raw: &RawCopy, refusal: DeviceResult) -> ErrorCode {
        use Direction::*;
        let kinds = [HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Inferred];
        let direction = kinds.get(raw.kind as usize).copied().unwrap_or(Invalid);
        let (to, from) = (self.buffers.classify(raw.to), self.buffers.classify(raw.from));
        let (bytes, asynchronous) = (raw.bytes.saturating_mul(raw.rows), raw.asynchronous);
        let number = self.handles.stream_number(raw.stream);
        let op = Op::Copy(Transfer { to, from, bytes, direction, asynchronous, stream: number });
        let stream =
            refusal.and(self.handles.stream(raw.stream)).and_then(|stream| match direction {
                Invalid => Err(ErrorCode::INVALID_DIRECTION),
                _ if raw.bytes > raw.to_pitch.min(raw.from_pitch) => Err(ErrorCode::INVALID_PITCH),
                _ => Ok(stream),
            });
        let RawCopy { to_pitch, from_pitch, rows, .. } = *raw;
        let on = stream.ok().filter(|_| asynchronous);
        let request = CopyRequest {
            to: raw.to,
            from: raw.from,
            bytes: raw.bytes,
            rows,
            to_pitch,
            from_pitch,
            direction,
            stream: on,
        };
        let code = self.timed_call(caller, op, stream, |runtime, site| match bytes {
            0 => Ok(()),
            _ => runtime.device.copy(&request, site),
        });
        if code == ErrorCode::SUCCESS {
            self.reach(to, to_pitch.saturating_mul(rows), |extent| &extent.written_to);
            self.reach(from, from_pitch.saturating_mul(rows), |extent| &extent.read_to);
        }
        if code == ErrorCode::SUCCESS && self.conditions.skip_kernels && from == Pointer::Host {
            // SAFETY: the copy has just read these bytes.
            self.results.note_upload(unsafe {
                std::slice::from_raw_parts(raw.from as *const u8, raw.bytes as usize)
            });
        }
        // https://docs.nvidia.com/cuda/cuda-runtime-api/api-sync-behavior.html
        let ends = [raw.to, raw.from].map(|end| self.buffers.memory_at(end));
        let on_device = ends.iter().all(|end| end.is_some_and(Memory::is_device_only));
        if code.is_sticky()
            || (!code.is_failure() && if asynchronous { ends[0].is_none() } else { !on_device })
        {
            self.waited_for_all();
        }
        code
    }

    /// `cudaDeviceReset` frees all that the program holds.
    pub(super) fn free_everything(&mut self) {
        for (address, memory, _) in self.buffers.live().collect::<Vec<_>>() {
            // Registered host memory and managed variables are not the device's to free.
            if self.device.free(memory, address).is_ok() {
                self.buffers.release(address);
            }
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_allocate(
    caller: Caller,
    raw: RawMemory,
    out: Option<&mut Address>,
    bytes: u64,
) -> ErrorCode {
    let (runtime, memory) = (&mut *runtime(), Memory::from(raw));
    let place = runtime.calls.place(caller);
    let stored_in =
        runtime.buffers.classify(out.as_deref().map_or(0, |out| &raw const *out as u64));
    let start_ns = runtime.now_ns();
    let (name, site) = (&runtime.calls.next_target(place), runtime.calls.site(place));
    let result = match (&out, bytes) {
        (None, _) => Err(ErrorCode::INVALID_VALUE),
        (_, 0) => Ok(0),
        _ => runtime.device.allocate(memory, bytes, name, site),
    };
    let address = result.unwrap_or(0);
    let add = || runtime.buffers.add(runtime.trace, address, buffer(name, site, memory, bytes));
    let op = Op::Allocate { memory, bytes, buffer: (address != 0).then(add), stored_in };
    out.into_iter().for_each(|out| *out = address);
    let begun = super::Begun { start_ns, ..runtime.begin_at(place, &op) };
    runtime.end(begun, op, result.map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn wb_free(caller: Caller, memory: RawMemory, address: Address) -> ErrorCode {
    let runtime = &mut *runtime();
    let op = Op::Free { pointer: runtime.buffers.classify(address) };
    runtime.call(caller, op, |runtime| {
        if address != 0 {
            runtime.device.free(memory.into(), address)?;
            runtime.buffers.release(address);
            runtime.waited_for_all();
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_register_host(
    caller: Caller,
    address: Address,
    bytes: u64,
    pin: bool,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        runtime.device.register_host(address, pin.then_some(bytes))?;
        let place = runtime.calls.place(caller);
        let pinned = buffer(
            &runtime.calls.next_target(place),
            runtime.calls.site(place),
            Memory::Pinned,
            bytes,
        );
        match pin {
            true => drop(runtime.buffers.add(runtime.trace, address, pinned)),
            false => runtime.buffers.release(address),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_prefetch(
    caller: Caller,
    at: Address,
    bytes: u64,
    to_host: bool,
    stream: u64,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        runtime.device.prefetch(at, bytes, to_host, runtime.handles.stream(stream)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_copy(caller: Caller, copy: &RawCopy) -> ErrorCode {
    runtime().copy(caller, copy, Ok(()))
}

#[unsafe(no_mangle)]
extern "C" fn wb_copy_symbol(
    caller: Caller,
    copy: &RawCopy,
    to_symbol: bool,
    offset: u64,
) -> ErrorCode {
    let (runtime, mut copy) = (&mut *runtime(), *copy);
    let (wanted, kind) = (offset.saturating_add(copy.bytes), copy.kind);
    let (end, own_kind) = if to_symbol { (&mut copy.to, 1) } else { (&mut copy.from, 2) };
    let refusal = runtime.buffers.symbol(*end).and_then(|(address, bytes)| {
        *end = address.wrapping_add(offset);
        match kind {
            _ if wanted > bytes => Err(ErrorCode::INVALID_VALUE),
            0..=2 if kind != own_kind => Err(ErrorCode::INVALID_DIRECTION),
            _ => Ok(()),
        }
    });
    runtime.copy(caller, &copy, refusal)
}

#[unsafe(no_mangle)]
extern "C" fn wb_symbol(
    caller: Caller,
    symbol: Address,
    address: Option<&mut Address>,
    bytes: Option<&mut u64>,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        let found = runtime.buffers.symbol(symbol)?;
        address.into_iter().for_each(|out| *out = found.0);
        bytes.into_iter().for_each(|out| *out = found.1);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_fill(
    caller: Caller,
    address: Address,
    value: i32,
    bytes: u64,
    asynchronous: bool,
    stream: u64,
) -> ErrorCode {
    let runtime = &mut *runtime();
    let (to, place) = (runtime.buffers.classify(address), runtime.calls.place(caller));
    runtime.call(caller, Op::Fill { to, value, bytes }, |runtime| {
        let stream = Some(runtime.handles.stream(stream)?).filter(|_| asynchronous);
        if bytes > 0 {
            runtime.device.fill(address, value as u8, bytes, stream, runtime.calls.site(place))?;
            runtime.reach(to, bytes, |extent| &extent.written_to);
        }
        Ok(())
    })
}

/// Announces a device variable, and gives its device address.
#[unsafe(no_mangle)]
extern "C" fn wb_variable(
    site: RawSite,
    name: *const c_char,
    host_copy: Address,
    bytes: u64,
    managed: bool,
) -> Address {
    let (runtime, name) = (&mut *runtime(), text(name));
    // The device compiler drops a variable that no kernel uses. It still needs a home.
    let site = runtime.calls.resolve(site);
    let memory = if managed { Memory::Managed } else { Memory::Symbol };
    let found = runtime.device.variable(&name).map(|(address, _)| address);
    let address = found.or_else(|_| runtime.device.allocate(memory, bytes.max(1), &name, &site));
    let Ok(address) = address else { return host_copy };
    let id = runtime.buffers.add(runtime.trace, address, buffer(&name, &site, memory, bytes));
    runtime.buffers.ranges.insert(host_copy, Range { id, bytes, state: State::Shadow(address) });
    address
}
