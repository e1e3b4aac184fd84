//! Reaches any moment of a simulated run again, from its tape: to tell where a value came from, to
//! follow a warp line by line, and to draw an array. The program itself does not run again.

mod arrays;
mod checks;
mod film;
mod kernels;
mod memory;
mod picture;
mod shape;
mod stage;
mod value;
mod why;

use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use crate::compile::Compiled;
use crate::run::units::{bytes, count};
use crate::run::{Launched, Thread};
use crate::source::Program;
use crate::tape::{self, BufferNumber, Event, Tape};
pub use arrays::{Array, Element};
pub use checks::Expectation;
pub use film::{
    Aim, Crowd, Doing, Film, FilmEnding, Goal, Mark, SharedArray, Stop, Touch, Variable,
};
use kernels::Kernels;
use memory::Checkpoints;
pub use picture::{Picture, Spot};
pub use shape::Width;
pub use stage::Patience;
pub use value::Value;
pub use why::{Link, Moment, Near, Origin, Question, Read, Role, Story, Write};

/// Of the device memory that a program has in use at once. A replay holds a few copies of it.
const MAX_MEMORY_BYTES: u64 = 1 << 30;

pub struct Replay {
    tape: Tape,
    kernels: Kernels,
    /// By their numbers.
    buffers: Vec<Array>,
    /// How far into each buffer anything ever writes.
    reaches: Vec<u64>,
    /// The event of each launch.
    launches: Vec<usize>,
    checkpoints: Mutex<Checkpoints>,
    /// By the event of the check that each leads to.
    gathered: Vec<(usize, checks::Bridge)>,
}

/// One thread of one launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    /// How many launches ran before its own.
    pub launch: usize,
    pub launched: Arc<Launched>,
    pub thread: Thread,
}

impl Replay {
    /// `compiled` must have its unoptimized build.
    pub fn new(
        tape: Tape,
        compiled: &Compiled,
        program: &Program,
        patience: &Patience,
    ) -> Result<Self> {
        if matches!(tape.events.last(), Some(Event::Cut)) {
            bail!(
                "it is too large to replay: it moves more than {}, or makes more than {} copies and launches. Use a smaller size",
                bytes(tape::MAX_BYTES),
                count(tape::MAX_EVENTS as u64)
            );
        }
        let (reaches, most_held) = memory::reaches(&tape.events);
        if most_held > MAX_MEMORY_BYTES {
            bail!(
                "it is too large to replay: it fills {} of device memory, and the limit is {}. Use a smaller size",
                bytes(most_held),
                bytes(MAX_MEMORY_BYTES)
            );
        }
        let kernels = Kernels::new(&tape, compiled, program)?;
        let is_launch = |event: &usize| matches!(tape.events[*event], Event::Launch(_));
        let replay = Self {
            gathered: Vec::new(),
            launches: (0..tape.events.len()).filter(is_launch).collect(),
            buffers: arrays::of_buffers(&tape, &kernels),
            checkpoints: Mutex::default(),
            tape,
            kernels,
            reaches,
        };
        Ok(Self { gathered: replay.find_gathered(patience)?, ..replay })
    }

    pub fn launch_count(&self) -> usize {
        self.launches.len()
    }

    pub fn launched(&self, launch: usize) -> &Arc<Launched> {
        &self.launch(launch).launched
    }

    fn launch(&self, number: usize) -> &tape::Launch {
        match &self.tape.events[self.launches[number]] {
            Event::Launch(launch) => launch,
            _ => unreachable!("only launches are listed"),
        }
    }

    /// How many launches come before this event.
    fn launches_before(&self, event: usize) -> usize {
        self.launches.partition_point(|&launch| launch < event)
    }

    pub fn actor(&self, launch: usize, thread: Thread) -> Actor {
        Actor { launch, launched: self.launched(launch).clone(), thread }
    }

    /// The first launch of this shape in which the thread did wrong, or else the first of the shape.
    pub fn suspect(&self, launched: &Launched, thread: Thread) -> Option<Actor> {
        let mut alike = (0..self.launch_count()).filter(|&it| **self.launched(it) == *launched);
        let guilty = alike.clone().find(|&it| self.launch(it).suspects.contains(&thread));
        Some(self.actor(guilty.or(alike.next())?, thread))
    }

    /// The user knows best how long a row is.
    pub fn set_width(&mut self, elements: u64) {
        let undeclared = self
            .buffers
            .iter_mut()
            .filter(|it| it.inner_lengths.is_empty() && it.length() > elements);
        undeclared.for_each(|array| array.width = Some(Width::Given(elements)));
    }

    pub fn buffer(&self, number: BufferNumber) -> &Array {
        &self.buffers[number as usize]
    }
}

impl tape::Launch {
    /// `None` if it did not touch the buffer. The range is empty if it only read.
    fn written(&self, buffer: BufferNumber) -> Option<&std::ops::Range<u64>> {
        self.uses.iter().find(|(used, _)| *used == buffer).map(|(_, written)| written)
    }
}
