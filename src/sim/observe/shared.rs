//! The stamps on one shared array, since its block's latest barrier.
//!
//! Between two barriers most arrays are only read, or only updated, and that can be no race. So such
//! accesses are merely listed, and become stamps only if another kind follows.

use super::stamps::{Line, Run, Stamp, each_run};
use crate::sim::exec::{Effect, LANES, Mask, Pattern, PointId, Shape, first_lane};

const MAX_LISTED: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    None,
    Only(Effect),
    Mixed,
}

struct Listed {
    epoch: u32,
    point: PointId,
    warp: u8,
    mask: Mask,
    shape: Shape,
    bytes: u8,
    /// The first lane's offset, or for a scattered access the index of all its offsets.
    place: u32,
}

pub struct SharedShadow {
    pub shift: u32,
    cells: u64,
    lines: Vec<Line>,
    /// The lines that have stamps.
    stamped: Vec<usize>,
    is_stamped: Vec<bool>,
    used: Use,
    listed: Vec<Listed>,
    scattered: Vec<[u32; LANES]>,
    /// The cells that the block has written, and how many those are.
    defined: Vec<Mask>,
    defined_count: u64,
}

impl SharedShadow {
    pub fn new(bytes: u64, shift: u32) -> Self {
        let count = (bytes >> shift).div_ceil(LANES as u64) as usize;
        Self {
            cells: bytes >> shift,
            lines: (0..count).map(|_| Line::default()).collect(),
            stamped: Vec::new(),
            is_stamped: vec![false; count],
            used: Use::None,
            listed: Vec::new(),
            scattered: Vec::new(),
            defined: vec![0; count],
            defined_count: 0,
            shift,
        }
    }

    pub fn pass_barrier(&mut self) {
        for line in self.stamped.drain(..) {
            (self.lines[line], self.is_stamped[line]) = (Line::default(), false);
        }
        self.listed.clear();
        self.scattered.clear();
        self.used = Use::None;
    }

    pub fn start_block(&mut self) {
        self.pass_barrier();
        self.defined.fill(0);
        self.defined_count = 0;
    }

    #[inline(always)]
    pub fn is_all_defined(&self) -> bool {
        self.defined_count == self.cells
    }

    #[inline(always)]
    pub fn defined(&self, line: usize) -> Mask {
        self.defined[line]
    }

    pub fn is_defined(&self, offset: u64) -> bool {
        let cell = (offset >> self.shift) as usize;
        self.defined[cell / LANES] >> (cell % LANES) & 1 != 0
    }

    #[inline(always)]
    pub fn define(&mut self, line: usize, cells: Mask) {
        self.defined_count += u64::from((cells & !self.defined[line]).count_ones());
        self.defined[line] |= cells;
    }

    /// Lists the access, if nothing since the barrier can race with it.
    #[inline(always)]
    pub fn list(&mut self, effect: Effect, at: &Pattern, epoch: u32) -> bool {
        if self.used != Use::Only(effect) && (self.used != Use::None || effect == Effect::Write) {
            return false;
        }
        self.used = Use::Only(effect);
        let mut place = at.offsets[first_lane(at.mask)];
        if at.shape == Shape::Scattered {
            place = self.scattered.len() as u32;
            self.scattered.push(*at.offsets);
        }
        let Pattern { point, warp, mask, shape, .. } = *at;
        self.listed.push(Listed {
            epoch,
            point,
            warp: warp as u8,
            mask,
            shape,
            bytes: at.bytes as u8,
            place,
        });
        self.listed.len() < MAX_LISTED
    }

    /// Turns the listed accesses into stamps.
    #[inline(always)]
    pub fn stamp_listed(&mut self, now: Stamp) {
        if let Use::Only(effect) = std::mem::replace(&mut self.used, Use::Mixed) {
            self.stamp_all(effect, now);
        }
    }

    fn stamp_all(&mut self, effect: Effect, now: Stamp) {
        let mut listed = std::mem::take(&mut self.listed);
        for Listed { epoch, point, warp, mask, shape, bytes, place } in listed.drain(..) {
            let along = |lane: usize| {
                (lane as u32).wrapping_sub(first_lane(mask) as u32).wrapping_mul(bytes.into())
            };
            let offsets = match shape {
                Shape::Uniform => [place; LANES],
                Shape::Contiguous => std::array::from_fn(|lane| place.wrapping_add(along(lane))),
                Shape::Scattered => self.scattered[place as usize],
            };
            let at = Pattern {
                point,
                warp: warp.into(),
                mask,
                shape,
                bytes: bytes.into(),
                base: 0,
                offsets: &offsets,
            };
            each_run(&at, self.shift, Stamp { epoch, ..now }, |line, run: &Run| {
                self.line(line).record(effect, run, 0)
            });
        }
        self.listed = listed;
    }

    #[inline(always)]
    pub fn line(&mut self, line: usize) -> &mut Line {
        if !std::mem::replace(&mut self.is_stamped[line], true) {
            self.stamped.push(line);
        }
        &mut self.lines[line]
    }
}
