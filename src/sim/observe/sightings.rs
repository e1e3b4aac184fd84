//! What observers see, in a launch's own numbers for instructions and regions.

use super::stamps::Stamp;
use crate::run::{Mishap, RaceKind};
use crate::sim::exec::{BufferIndex, PointId, Region, Shape};

/// A fact about one thread at one instruction.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub point: PointId,
    pub block: u32,
    pub thread: u16,
    pub sight: Sight,
}

#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub region: Region,
    pub offset: i64,
    /// Of the access.
    pub bytes: u32,
}

#[derive(Clone, Debug)]
pub enum Sight {
    /// Beside a region, or in one that has been freed.
    Stray(Element),
    Mishap(Mishap),
    Unwritten {
        element: Element,
        is_partly_written: bool,
    },
    Race {
        element: Element,
        rival: Stamp,
        kind: RaceKind,
        shape: Shape,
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
