//! What is kept of a warp's steps.

use std::collections::VecDeque;

use super::Role;
use crate::ptx::Type;
use crate::sim::exec::{LANES, Mask, PointId, Private, Region};

#[derive(Clone, Copy)]
pub struct Step {
    pub function: u32,
    pub step: u32,
    pub frame: u32,
    /// Those that came to it, and those that its guard let through.
    pub lanes: Mask,
    pub mask: Mask,
}

/// What happens within a step is noted after it.
pub enum Note {
    Step(Step),
    Loaded(Box<Loaded>),
    Private(Private, u32, Mask),
    Exchanged(Step, Box<[Mask; LANES]>),
}

pub struct Loaded {
    pub part: usize,
    pub mask: Mask,
    pub read: Fed,
    pub offsets: [i64; LANES],
    pub bits: [u64; LANES],
}

#[derive(Clone, Copy)]
pub struct Fed {
    pub region: Region,
    pub offset: i64,
    pub kind: Type,
    pub bits: u64,
    pub point: PointId,
    pub tick: u64,
    pub is_stray: bool,
    pub role: Role,
    pub warp: u16,
    pub lane: usize,
}

#[derive(Default)]
pub struct Notes {
    /// Each with the step that it is part of.
    pub list: VecDeque<(Step, Note)>,
    pub step: Option<Step>,
    pub bytes: usize,
    pub is_cut: bool,
}
