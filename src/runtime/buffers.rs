//! Which buffer an address is in.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::api::Address;
use crate::run::{Buffer, BufferId, Memory, Pointer, Site};
use crate::trace::{Entry, MAX_BUFFERS, Trace};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live(Memory),
    Freed,
    /// The host's stand-in for a device variable.
    Shadow,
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
    /// The name and kind of each, by its id.
    known: Vec<(String, Memory)>,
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
            Some((_, Range { id, state: State::Shadow, .. })) => Pointer::Shadow { id },
            None => Pointer::outside_buffers(address),
        }
    }

    pub fn memory_at(&self, address: Address) -> Option<Memory> {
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

    pub fn name(&self, id: BufferId) -> &str {
        &self.known[id.0 as usize].0
    }

    pub fn is_variable(&self, id: BufferId) -> bool {
        self.known[id.0 as usize].1 == Memory::Symbol
    }

    pub fn bytes_held(&self) -> u64 {
        self.live().map(|(.., bytes)| bytes).sum()
    }

    /// A `Symbol` is added by its stand-in.
    pub fn add(&mut self, trace: &Trace, address: Address, buffer: Buffer) -> BufferId {
        let bytes = buffer.bytes;
        let state = if buffer.memory == Memory::Symbol {
            State::Shadow
        } else {
            State::Live(buffer.memory)
        };
        let alike = self.made_at.entry((buffer.site.clone(), bytes)).or_default();
        let id = match alike.iter().rev().take(64).find(|id| self.freed.contains_key(id)) {
            Some(&id) => id,
            None if self.known.len() == MAX_BUFFERS => BufferId(MAX_BUFFERS as u32 - 1),
            None => {
                self.known.push((buffer.name.clone(), buffer.memory));
                trace.log(&Entry::Buffer(buffer));
                *alike.push_mut(BufferId(self.known.len() as u32 - 1))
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

    pub fn release(&mut self, address: Address) {
        let Some(range) = self.ranges.get_mut(&address) else { return };
        self.freed.insert(range.id, address);
        if range.state == State::Live(Memory::Pinned) {
            // The host's allocator may hand the same addresses out again.
            self.ranges.remove(&address);
        } else {
            range.state = State::Freed;
        }
    }

    pub fn release_all(&mut self) {
        self.live().collect::<Vec<_>>().into_iter().for_each(|(start, ..)| self.release(start));
    }

    /// What a call that takes a symbol reaches, `offset` bytes into it.
    pub fn symbol(&self, symbol: Address, offset: u64) -> Pointer {
        match self.ranges.get(&symbol) {
            Some(&Range { id, state: State::Shadow | State::Live(Memory::Managed), .. }) => {
                Pointer::Buffer { id, offset }
            }
            _ => self.classify(symbol),
        }
    }

    /// The program has learnt where a device variable really is.
    pub fn locate_symbol(&mut self, symbol: Address, address: Address) {
        if let Some(&range @ Range { state: State::Shadow, .. }) = self.ranges.get(&symbol) {
            self.ranges.insert(address, Range { state: State::Live(Memory::Symbol), ..range });
        }
    }
}

pub fn buffer(name: &str, site: &Site, memory: Memory, bytes: u64) -> Buffer {
    Buffer { name: name.to_owned(), site: site.clone(), memory, bytes, written_to: 0, read_to: 0 }
}
