//! The stamps on one buffer during one launch, with the means to undo that launch.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::byte_set::ByteSet;
use super::stamps::Line;
use crate::sim::exec::{ALL, Bytes, LANES, Mask, PointId, first_lane};
use crate::sim::locked;

const LINES_IN_CHUNK: usize = 128;
/// Fewer are quicker to go through than to hand out.
const CHUNKS_FOR_A_CORE: usize = 64;

struct Chunk {
    lines: Vec<Mutex<Line>>,
    /// Its bytes before the launch. `None` if nothing had written them, so that they were 0.
    before: Option<Vec<u8>>,
}

pub struct Shadow<'s> {
    /// A cell has `1 << shift` bytes.
    pub shift: u32,
    memory: Bytes<'s>,
    defined: &'s ByteSet,
    chunks: Vec<OnceLock<Box<Chunk>>>,
}

/// Bytes that one instruction touched in one way.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub offsets: Range<u64>,
    pub point: PointId,
}

/// Adds the line's cells to a rising list of stretches.
fn extend(
    stretches: &mut Vec<Stretch>,
    start: u64,
    shift: u32,
    mut cells: Mask,
    point: impl Fn(usize) -> PointId,
) {
    while cells != 0 {
        let first = first_lane(cells);
        let end = first as u32 + (cells >> first).trailing_ones();
        let (offsets, point) =
            (start + ((first as u64) << shift)..start + (u64::from(end) << shift), point(first));
        match stretches.last_mut() {
            Some(last) if last.offsets.end == offsets.start && last.point == point => {
                last.offsets.end = offsets.end
            }
            _ => stretches.push(Stretch { offsets, point }),
        }
        cells &= ALL.unbounded_shl(end);
    }
}

impl<'s> Shadow<'s> {
    pub fn new(memory: Bytes<'s>, defined: &'s ByteSet, shift: u32) -> Self {
        let count = memory.len().div_ceil(((LINES_IN_CHUNK * LANES) as u64) << shift);
        Self { shift, memory, defined, chunks: (0..count).map(|_| OnceLock::new()).collect() }
    }

    fn line_start(&self, line: usize) -> u64 {
        (((line * LANES) as u64) << self.shift).min(self.memory.len())
    }

    fn offsets(&self, chunk: usize) -> Range<u64> {
        self.line_start(chunk * LINES_IN_CHUNK)..self.line_start((chunk + 1) * LINES_IN_CHUNK)
    }

    fn bytes(&self, chunk: usize) -> Bytes<'s> {
        let offsets = self.offsets(chunk);
        self.memory.part(offsets.start, offsets.end - offsets.start)
    }

    /// This must come before the line's first change, so that its chunk is saved in time.
    #[inline(always)]
    pub fn line(&self, line: usize) -> &Mutex<Line> {
        let number = line / LINES_IN_CHUNK;
        let chunk = self.chunks[number].get_or_init(|| {
            let offsets = self.offsets(number);
            let lines = (offsets.end - offsets.start).div_ceil((LANES as u64) << self.shift);
            let before = (self.defined.count_in(offsets) > 0).then(|| self.bytes(number).to_vec());
            Box::new(Chunk { lines: (0..lines).map(|_| Mutex::default()).collect(), before })
        });
        &chunk.lines[line % LINES_IN_CHUNK]
    }

    #[inline(always)]
    pub fn line_at(&self, offset: u64) -> &Mutex<Line> {
        self.line((offset >> self.shift) as usize / LANES)
    }

    fn has(&self, offset: u64, cells: impl Fn(&Line) -> Mask) -> bool {
        cells(&locked(self.line_at(offset))) >> ((offset >> self.shift) % LANES as u64) & 1 != 0
    }

    pub fn was_written(&self, offset: u64) -> bool {
        self.has(offset, Line::written)
    }

    pub fn was_touched(&self, offset: u64) -> bool {
        self.has(offset, |line| line.latest().fold(0, |all, (_, stamps)| all | stamps.cells()))
    }

    pub fn undo(self) {
        for (number, chunk) in self.chunks.iter().enumerate() {
            match chunk.get().map(|chunk| &chunk.before) {
                Some(Some(before)) => self.bytes(number).copy_from_slice(before),
                Some(None) => self.bytes(number).fill(0),
                None => {}
            }
        }
    }

    /// All that the launch did to the buffer, as reads, writes and updates.
    pub fn stretches(&self) -> [Vec<Stretch>; 3] {
        let mut found: [Vec<Stretch>; 3] = Default::default();
        for (number, chunk) in self.chunks.iter().enumerate() {
            for (line, stamps) in
                (number * LINES_IN_CHUNK..).zip(chunk.get().into_iter().flat_map(|it| &it.lines))
            {
                for (effect, stamps) in locked(stamps).latest() {
                    let point = |cell| stamps.at(cell).point;
                    extend(
                        &mut found[effect as usize],
                        self.line_start(line),
                        self.shift,
                        stamps.cells(),
                        point,
                    );
                }
            }
        }
        found
    }

    pub fn into_written(mut self) -> Vec<Range<u64>> {
        let chunks = std::mem::take(&mut self.chunks).into_iter().enumerate();
        let touched: Vec<_> =
            chunks.filter_map(|(number, chunk)| Some((number, chunk.into_inner()?))).collect();
        let written = |(number, chunk): (usize, Box<Chunk>)| {
            let mut found = Vec::new();
            for (line, mut stamps) in (number * LINES_IN_CHUNK..).zip(chunk.lines) {
                let cells = stamps.get_mut().map_or(0, |line| line.written());
                extend(&mut found, self.line_start(line), self.shift, cells, |_| 0);
            }
            found.into_iter().map(|stretch| stretch.offsets)
        };
        match touched.len() > CHUNKS_FOR_A_CORE {
            true => touched
                .into_par_iter()
                .with_min_len(CHUNKS_FOR_A_CORE)
                .flat_map_iter(written)
                .collect(),
            false => touched.into_iter().flat_map(written).collect(),
        }
    }
}
