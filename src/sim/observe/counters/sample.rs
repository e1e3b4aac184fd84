//! Which of a launch's blocks are counted.

/// The grid is cut into equal stretches, and one block stands for each.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    blocks: u64,
    stretch: u64,
    /// The other blocks do not run at all.
    pub skips_rest: bool,
}

impl Sample {
    pub fn of(blocks: u64, wanted: u64) -> Self {
        Self { blocks, stretch: blocks.div_ceil(wanted.max(1)).max(1), skips_rest: false }
    }

    /// For a launch of which only so many blocks would fit in the time.
    pub fn instead_of(blocks: u64, fitting: u64) -> Self {
        const FEWEST: u64 = 8;
        Self { skips_rest: true, ..Self::of(blocks, (fitting / 8).max(FEWEST)) }
    }

    pub fn size(&self) -> u64 {
        self.blocks.div_ceil(self.stretch)
    }

    /// Its place in its stretch is scattered, or a sample of a square grid could be one column.
    /// The first comes early, for a launch that is given up, and is not block 0, which often has extra work.
    pub fn block(&self, index: u64) -> u64 {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let start = index * self.stretch;
        let scattered = (index.wrapping_mul(GOLDEN) >> 24) + 1;
        start + scattered % self.stretch.min(self.blocks - start)
    }

    pub fn has(&self, block: u64) -> bool {
        self.block(block / self.stretch) == block
    }
}
