//! One warp's way through a launch, line by line, with its variables. The warp's block runs the
//! unoptimized build, since only that keeps the source's variables and the order of its lines.

mod camera;
mod locals;
mod script;

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::stage::{Cast, Patience};
use super::{Actor, Array, Element, Replay, Value};
use crate::ptx::Format;
use crate::run::{Cell, Effect, Mishap, Site, Thread};
use crate::sim::exec::{LANES, Mask, Region, argument, has_lane};
use crate::sim::locked;
use camera::Camera;
pub use script::Script;

/// So many stops are kept whole at a time.
const WINDOW: usize = 1024;
const MAX_STOPS: usize = 1 << 20;

/// The warp is that of the thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    pub launch: usize,
    pub thread: Thread,
    pub goal: Goal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Stop(usize),
    /// The warp's stop on the line after so many earlier ones, or else its last there.
    Line(Site, usize),
    /// The thread's first stop on the line, or else the warp's. It is best where the thread touches this byte of this array, or does wrong.
    Deed(Site, Option<(String, i64)>),
}

impl Goal {
    pub fn at_cell(site: &Site, cell: Option<&Cell>) -> Self {
        Self::Deed(site.clone(), cell.map(|cell| (cell.array.clone(), cell.offset)))
    }
}

pub struct Film {
    pub actor: Actor,
    /// Those of the warp's lanes that the block has threads for.
    pub lanes: Mask,
    /// One for each stop.
    pub marks: Vec<Mark>,
    pub ending: FilmEnding,
    /// The number of the first stop that is kept whole.
    first: usize,
    stops: Vec<Stop>,
    /// `None` if the warp never reaches its goal.
    pub reached: Option<usize>,
    pub shared: Vec<Array>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FilmEnding {
    Finished,
    /// By a fault, or in a loop that never ends.
    Stopped,
    /// The warp goes on beyond the last mark.
    Cut,
}

/// A line that some lanes have just run.
#[derive(Clone, Debug)]
pub struct Mark {
    pub site: Site,
    pub lanes: Mask,
    pub has_barrier: bool,
}

/// How things stand after a line.
#[derive(Clone, Default)]
pub struct Stop {
    pub function: Arc<str>,
    /// Where the lanes are that did not run the line. Those that are nowhere have finished.
    pub others: Vec<Crowd>,
    pub threads_at_barrier: u32,
    pub variables: Vec<Variable>,
    /// In the order of [`Film::shared`].
    pub shared: Vec<Arc<SharedArray>>,
    pub touches: Vec<Touch>,
    /// Each with its lane.
    pub mishaps: Vec<(usize, Mishap)>,
}

#[derive(Clone, Debug)]
pub struct Crowd {
    pub lanes: Mask,
    pub site: Option<Site>,
    pub doing: Doing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doing {
    /// They will run this line when their turn comes.
    Ready,
    AtBarrier,
    /// They wait in a shuffle, a vote or a `__syncwarp`.
    Awaiting,
}

/// One number of a local variable, across the lanes.
#[derive(Clone)]
pub struct Variable {
    /// As in `i` or `p.x`.
    pub name: Arc<str>,
    /// Of its declaration.
    pub line: u32,
    /// An inner variable has the same name.
    pub is_hidden: bool,
    /// The lanes that have given it a value, and those whose value the line has changed.
    pub known: Mask,
    pub changed: Mask,
    format: Format,
    bytes: u32,
    bits: Arc<[u64; LANES]>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct SharedArray {
    bytes: Vec<u8>,
    is_written: Vec<bool>,
}

/// One lane's access to one number of global or shared memory.
#[derive(Clone, Debug)]
pub struct Touch {
    pub lane: usize,
    pub effect: Effect,
    region: Region,
    pub offset: i64,
    pub bytes: u32,
    is_real: bool,
    /// What was read or stored, or an update's operand. `None` beside the array.
    bits: Option<u64>,
}

impl Touch {
    pub fn shared_array(&self) -> Option<usize> {
        if let Region::Shared(array) = self.region { Some(array) } else { None }
    }
}

impl SharedArray {
    /// `None` until a thread of the block has written it.
    pub fn value(&self, element: &Element) -> Option<Value> {
        let place = element.offset as usize..element.offset as usize + element.bytes as usize;
        let bits = argument(&self.bytes, place.start as u32, element.bytes);
        self.is_written
            .get(place)?
            .contains(&true)
            .then(|| Value::of(element.format, element.bytes, bits))
    }
}

impl Film {
    /// `None` outside the window. Another film of the same warp has it.
    pub fn stop(&self, number: usize) -> Option<&Stop> {
        self.stops.get(number.checked_sub(self.first)?)
    }

    /// Whether a film centred here should be made, before the window's edge is met.
    pub fn is_near_edge(&self, number: usize) -> bool {
        let (start, end) = (self.first, self.first + self.stops.len());
        (start > 0 && number < start + WINDOW / 4)
            || (end < self.marks.len() && number + WINDOW / 4 > end)
    }

    pub fn warp(&self) -> u16 {
        self.actor.thread.thread / LANES as u16
    }

    pub fn thread(&self, lane: usize) -> Thread {
        Thread { thread: self.warp() * LANES as u16 + lane as u16, ..self.actor.thread }
    }
}

impl Replay {
    pub fn film(&self, aim: &Aim, patience: &Patience) -> Result<Film> {
        let centre = if let Goal::Stop(stop) = aim.goal { stop } else { 0 };
        let film = self.shoot(aim, centre, patience)?;
        match film.reached.filter(|&stop| film.stop(stop).is_none()) {
            Some(stop) => self.shoot(aim, stop, patience),
            None => Ok(film),
        }
    }

    fn shoot(&self, aim: &Aim, centre: usize, patience: &Patience) -> Result<Film> {
        let (taped, actor) = (self.launch(aim.launch), self.actor(aim.launch, aim.thread));
        let (build, script) = self.kernels.of(taped).unoptimized.as_ref().with_context(|| {
            format!(
                "`{}` is a library's kernel, and has no line of your own to step through",
                taped.launched.kernel
            )
        })?;
        let (memory, block) =
            (self.memory_before(self.launches[aim.launch], patience)?, u64::from(aim.thread.block));
        let threads = taped.launched.block.count()
            - u64::from(aim.thread.thread) / LANES as u64 * LANES as u64;
        let film = Mutex::new(Some(Film {
            lanes: !Mask::MAX.unbounded_shl(threads as u32),
            marks: Vec::new(),
            ending: FilmEnding::Stopped,
            first: centre.saturating_sub(WINDOW / 2),
            stops: Vec::new(),
            reached: None,
            shared: (0..build.shared.len()).map(|index| build.shared_array(index, taped)).collect(),
            actor,
        }));
        let cast = Cast::new(self, taped, &memory, patience).with_stand_in(block, &build.code);
        let watch = |number| {
            let blank = locked(&film).take_if(|_| number == block)?;
            Some(Camera::new(self, cast.launch_of(block), script, &aim.goal, blank))
        };
        let collect = |_, camera: Camera| locked(&film).replace(camera.finish()).is_some();
        cast.play(watch, collect)?;
        let film = locked(&film).take().filter(|film| !film.marks.is_empty());
        film.with_context(|| {
            format!(
                "the launch of `{}` ended before this warp could run a line",
                taped.launched.kernel
            )
        })
    }

    pub fn can_step(&self, launch: usize) -> bool {
        self.kernels.of(self.launch(launch)).unoptimized.is_some()
    }

    /// The first launch that can be stepped through, or with a `site` the first whose code has that line.
    pub fn launch_with(&self, site: Option<&Site>) -> Option<usize> {
        let has_it = |launch: &usize| {
            let unoptimized = self.kernels.of(self.launch(*launch)).unoptimized.as_ref();
            unoptimized.is_some_and(|(_, script)| {
                site.is_none_or(|site| script.has(site) || self.launched(*launch).site == *site)
            })
        };
        (0..self.launch_count()).find(has_it)
    }

    /// `None` in a lane that has given it no value.
    pub fn variable_value(&self, film: &Film, variable: &Variable, lane: usize) -> Option<Value> {
        let value =
            || self.value(variable.format, variable.bytes, variable.bits[lane], &film.shared);
        has_lane(variable.known, lane).then(value)
    }

    /// The value is `None` beside the array.
    pub fn touched(&self, film: &Film, touch: &Touch) -> Vec<(Element, Option<Value>)> {
        let elements =
            self.array_touched(film, touch).elements_in(touch.offset, touch.bytes, touch.is_real);
        let valued = |(element, within): (Element, u32)| {
            let value = touch.bits.map(|bits| {
                self.value(element.format, element.bytes, bits >> (8 * within), &film.shared)
            });
            (element, value)
        };
        elements.into_iter().map(valued).collect()
    }

    fn array_touched<'a>(&'a self, film: &'a Film, touch: &Touch) -> &'a Array {
        match touch.region {
            Region::Shared(array) => &film.shared[array],
            Region::Buffer(index) => self.buffer(index.0),
        }
    }
}
