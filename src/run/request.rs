//! One warp's request to memory, and how a card serves it. `tests/data/cuda-facts` holds these rules
//! to what Nsight Compute counts.

use serde::{Deserialize, Serialize};

pub const WARP_LANES: usize = 32;
/// Global memory moves in whole sectors, and a cache looks up one line at a time.
pub const SECTOR_BYTES: u32 = 32;
const CACHE_LINE_BYTES: u32 = 128;
/// Shared memory's words take turns among its banks, and a bank gives one word in each wavefront.
pub const BANKS: u32 = 32;
pub const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// One bit for each lane that takes part.
    pub mask: u32,
    /// What each lane moves. It is a power of two, and the offsets are multiples of it.
    pub bytes: u32,
    /// From the start of the array.
    pub offsets: [u32; WARP_LANES],
}

/// The offsets of some lanes, rising.
pub struct Sorted {
    offsets: [u32; WARP_LANES],
    length: usize,
}

impl Sorted {
    pub fn offsets(&self) -> &[u32] {
        &self.offsets[..self.length]
    }

    /// How many aligned pieces of this size, a power of two, they fall in.
    fn pieces(&self, bytes: u32) -> u64 {
        let offsets = self.offsets();
        let steps = offsets.iter().zip(offsets.iter().skip(1)).filter(|(a, b)| *a ^ *b >= bytes);
        steps.count() as u64 + u64::from(self.length > 0)
    }

    pub fn addresses(&self) -> u64 {
        self.pieces(1)
    }

    pub fn sectors(&self) -> u64 {
        self.pieces(SECTOR_BYTES)
    }

    pub fn cache_lines(&self) -> u64 {
        self.pieces(CACHE_LINE_BYTES)
    }

    /// In one turn, an atomic update can be made at each address of one sector.
    pub fn atomic_turns(&self) -> u64 {
        let crowd = |sector: &[u32]| sector.chunk_by(|a, b| a == b).map(<[_]>::len).max();
        let sectors = self.offsets().chunk_by(|a, b| a ^ b < SECTOR_BYTES);
        sectors.filter_map(crowd).sum::<usize>() as u64
    }
}

impl Request {
    pub fn has(&self, lane: usize) -> bool {
        self.mask >> lane & 1 == 1
    }

    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..WARP_LANES).filter(|&lane| self.has(lane))
    }

    pub fn sorted(&self) -> Sorted {
        let mut sorted = Sorted { offsets: self.offsets, length: WARP_LANES };
        if self.mask != u32::MAX {
            sorted.length = self.mask.count_ones() as usize;
            self.lanes().zip(&mut sorted.offsets).for_each(|(lane, to)| *to = self.offsets[lane]);
        }
        sorted.offsets[..sorted.length].sort_unstable();
        sorted
    }

    /// What so many different elements would take if they lay side by side.
    pub fn fewest_sectors(&self, addresses: u64) -> u64 {
        (addresses * u64::from(self.bytes)).div_ceil(SECTOR_BYTES.into())
    }

    /// Shared memory serves wide elements for half or a quarter of a warp at a time. It serves
    /// twice as many lanes if they come in twos that want one element.
    pub fn phases(&self) -> impl Iterator<Item = Self> {
        let comes_in_twos = |apart: usize| {
            let is_alike = |lane: usize| self.offsets[lane] == self.offsets[lane ^ apart];
            self.lanes().all(|lane| !self.has(lane ^ apart) || is_alike(lane))
        };
        let count = match self.bytes / WORD_BYTES {
            0 | 1 => 1,
            words if comes_in_twos(1) || comes_in_twos(2) => words / 2,
            words => words,
        };
        let width = WARP_LANES as u32 / count;
        let masks = (0..count).map(move |phase| u32::MAX >> (32 - width) << (phase * width));
        masks.map(|mask| Self { mask: self.mask & mask, ..*self }).filter(|it| it.mask != 0)
    }

    /// For one phase: the most words that are wanted from one bank. Lanes that load or store one
    /// word share it, and atomic updates do not.
    pub fn wavefronts(&self, shares_words: bool) -> u64 {
        let mut wanted = [0u8; BANKS as usize];
        let mut last = None;
        for offset in self.sorted().offsets() {
            let word = offset / WORD_BYTES;
            let is_new = last.replace(word) != Some(word) || !shares_words;
            wanted[(word % BANKS) as usize] += u8::from(is_new);
        }
        wanted.into_iter().max().unwrap_or(0).into()
    }

    /// The distance in bytes that most lanes have from the lane before them, if most have one.
    pub fn stride(&self) -> Option<i64> {
        let offsets: Vec<_> = self.lanes().map(|lane| i64::from(self.offsets[lane])).collect();
        let steps: Vec<_> = offsets.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let is_common =
            |step: &i64| 3 * steps.iter().filter(|it| *it == step).count() >= 2 * steps.len();
        steps.iter().copied().find(is_common)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn sectors_are_those_of_the_bytes_and_never_below_the_fewest(
            mask in 1u32..,
            shift in 0u32..5,
            elements in prop::array::uniform32(0u32..200),
        ) {
            let request = Request { mask, bytes: 1 << shift, offsets: elements.map(|it| it << shift) };
            let bytes = |lane: usize| request.offsets[lane]..request.offsets[lane] + request.bytes;
            let sectors: BTreeSet<_> = request.lanes().flat_map(bytes).map(|at| at / 32).collect();
            let sorted = request.sorted();
            prop_assert_eq!(sorted.sectors(), sectors.len() as u64);
            prop_assert!(request.fewest_sectors(sorted.addresses()) <= sorted.sectors());
            prop_assert_eq!(request.phases().fold(0, |all, phase| all ^ phase.mask), mask);
        }
    }
}
