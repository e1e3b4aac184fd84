//! The last write to each word of a buffer, and one read since.

use std::ops::Range;

use memmap2::{Advice, MmapMut, MmapOptions};

/// Counts up at each new block, barrier and warp operation. 0 is never.
pub type Time = u32;
pub const LAST_TIME: Time = (1 << 30) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Plain,
    /// An atomic whose value is only complete once all have been made, such as `atomicAdd`.
    Accumulates,
    /// An atomic that programs rightly peek at with a plain read, such as `atomicMax` or `atomicCAS`.
    Signals,
    Volatile,
}

impl Manner {
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Accumulates | Self::Signals)
    }
}

/// One access in 64 bits: when, by which thread of its block, how, and from where in the library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u64);

impl Stamp {
    const PLACE_MASK: u64 = (1 << 22) - 1;

    pub fn new(time: Time, thread: u32) -> Self {
        Self(u64::from(time) << 34 | u64::from(thread) << 24)
    }

    pub fn made(self, manner: Manner, place: u64) -> Self {
        Self(self.0 | (manner as u64) << 22 | place & Self::PLACE_MASK)
    }

    pub fn time(self) -> Time {
        (self.0 >> 34) as Time
    }

    pub fn thread(self) -> u32 {
        (self.0 >> 24) as u32 & 1023
    }

    pub fn manner(self) -> Manner {
        [Manner::Plain, Manner::Accumulates, Manner::Signals, Manner::Volatile]
            [(self.0 >> 22) as usize & 3]
    }

    pub fn place(self) -> u64 {
        self.0 & Self::PLACE_MASK
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Cell {
    pub write: Stamp,
    pub read: Stamp,
}

/// A cell for each word, or for each byte once anything has touched part of a word. Its pages cost
/// memory only when they are used.
pub struct Shadow {
    bytes: u64,
    shift: u32,
    cells: Option<MmapMut>,
}

/// Huge pages save most of the time of a first touch, but would waste memory in a vast, sparse buffer.
pub const DENSE_BYTES: u64 = 64 << 20;

impl Shadow {
    pub fn new(bytes: u64) -> Self {
        Self { bytes, shift: 2, cells: None }
    }

    pub fn cell_bytes(&self) -> u64 {
        1 << self.shift
    }

    /// Empty until the first access.
    pub fn all(&self) -> &[Cell] {
        // SAFETY: the mapping is aligned to a page, and any bits are a valid cell.
        self.cells.as_ref().map_or(&[], |map| unsafe { map.align_to().1 })
    }

    pub fn at(&self, offset: u64) -> Cell {
        self.all().get((offset >> self.shift) as usize).copied().unwrap_or_default()
    }

    /// `range` lies within the buffer.
    #[inline(always)]
    pub fn cells(&mut self, range: Range<u64>) -> &mut [Cell] {
        if self.cells.is_none() || (range.start | range.end) & (self.cell_bytes() - 1) != 0 {
            self.refine(if (range.start | range.end).is_multiple_of(4) { self.shift } else { 0 });
        }
        let (first, end) =
            ((range.start >> self.shift) as usize, (range.end >> self.shift) as usize);
        let map = self.cells.as_mut().expect("refine made it");
        // SAFETY: as in `all`.
        let all = unsafe {
            std::slice::from_raw_parts_mut(map.as_mut_ptr().cast(), map.len() / size_of::<Cell>())
        };
        &mut all[first..end]
    }

    #[cold]
    fn refine(&mut self, shift: u32) {
        let length = (self.bytes.next_multiple_of(4) >> shift) as usize * size_of::<Cell>();
        let map = MmapOptions::new()
            .len(length)
            .no_reserve_swap()
            .map_anon()
            .expect("address space for a shadow");
        if self.bytes <= DENSE_BYTES {
            let _ = map.advise(Advice::HugePage);
        }
        let coarse = std::mem::replace(self, Self { bytes: self.bytes, shift, cells: Some(map) });
        for (word, cell) in (0..).zip(coarse.all()).filter(|(_, cell)| **cell != Cell::default()) {
            self.cells(word * 4..word * 4 + 4).fill(*cell);
        }
    }
}
