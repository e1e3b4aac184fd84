//! What observers see, before it is put into words.

use super::stamps::Stamp;
use crate::sim::exec::{BufferIndex, Mishap, PointId, Region};

/// A fact about one thread at one instruction.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub point: PointId,
    pub block: u32,
    pub thread: u16,
    pub fact: Fact,
}

#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub region: Region,
    pub offset: i64,
    /// Of the access.
    pub bytes: u32,
}

#[derive(Clone, Debug)]
pub enum Fact {
    Mishap(Mishap),
    Unwritten {
        element: Element,
        is_partly_written: bool,
    },
    Race {
        element: Element,
        rival: Stamp,
        kind: RaceKind,
    },
    /// One instruction reached both a struct's array and another of its members.
    LeftMember {
        buffer: BufferIndex,
        array: usize,
        other: usize,
        offset: u64,
    },
    NotFinite {
        element: Element,
        is_infinite: bool,
    },
    UnreadPartialResult {
        element: Element,
    },
    Endless,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RaceKind {
    Plain,
    /// Both accesses are `volatile`, which orders nothing.
    Volatile,
    /// Both are atomic, but one only within its block.
    NarrowScope,
    // The rest are idioms that work on today's cards.
    Lockstep,
    SameValue,
    Peek,
    VolatileBesideAtomic,
    UnfencedLock,
}

impl RaceKind {
    pub fn is_harmless(self) -> bool {
        !matches!(self, Self::Plain | Self::Volatile | Self::NarrowScope)
    }
}
