//! A set of a buffer's bytes. Whole pages cost one word, so a plainly filled buffer costs next to nothing.

use std::ops::Range;

const PAGE: u64 = 4096;

#[derive(Clone)]
enum Page {
    Empty,
    Full,
    Mixed { count: u32, bits: Box<[u64; PAGE as usize / 64]> },
}

#[derive(Clone, Default)]
pub struct ByteSet {
    /// Those after the last are empty.
    pages: Vec<Page>,
    count: u64,
}

/// The pieces of a range that fall in each `unit`, with the unit's number.
fn pieces(range: Range<u64>, unit: u64) -> impl Iterator<Item = (usize, Range<u64>)> {
    let units = if range.is_empty() { 0..0 } else { range.start / unit..range.end.div_ceil(unit) };
    units.map(move |number| {
        let start = number * unit;
        (number as usize, range.start.max(start) - start..range.end.min(start + unit) - start)
    })
}

fn words(range: Range<u64>) -> impl Iterator<Item = (usize, u64)> {
    pieces(range, 64)
        .map(|(word, bits)| (word, u64::MAX >> (64 - (bits.end - bits.start)) << bits.start))
}

impl ByteSet {
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn insert(&mut self, range: Range<u64>) {
        self.pages.resize(self.pages.len().max(range.end.div_ceil(PAGE) as usize), Page::Empty);
        for (number, within) in pieces(range, PAGE) {
            let page = &mut self.pages[number];
            if let Page::Empty = page {
                *page = match within == (0..PAGE) {
                    true => Page::Full,
                    false => Page::Mixed { count: 0, bits: Box::new([0; PAGE as usize / 64]) },
                };
                self.count += if within == (0..PAGE) { PAGE } else { 0 };
            }
            let Page::Mixed { count, bits } = page else { continue };
            for (word, mask) in words(within) {
                let added = (mask & !bits[word]).count_ones();
                bits[word] |= mask;
                *count += added;
                self.count += u64::from(added);
            }
            if u64::from(*count) == PAGE {
                *page = Page::Full;
            }
        }
    }

    pub fn count_in(&self, range: Range<u64>) -> u64 {
        let in_page = |(number, within): (usize, Range<u64>)| match self.pages.get(number) {
            None | Some(Page::Empty) => 0,
            Some(Page::Full) => within.end - within.start,
            Some(Page::Mixed { bits, .. }) => {
                words(within).map(|(word, mask)| u64::from((bits[word] & mask).count_ones())).sum()
            }
        };
        pieces(range, PAGE).map(in_page).sum()
    }

    pub fn has_all(&self, range: Range<u64>) -> bool {
        self.count_in(range.clone()) == range.end - range.start
    }

    pub fn has(&self, offset: u64) -> bool {
        self.has_all(offset..offset + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_agrees_with_a_list_of_flags(ends in prop::collection::vec((0..13_000u64, 0..6000u64), 1..12)) {
            let (mut set, mut flags) = (ByteSet::default(), vec![false; 19_000]);
            for (start, length) in ends {
                let plain = start as usize..(start + length) as usize;
                let expected = flags[plain.clone()].iter().filter(|flag| **flag).count();
                prop_assert_eq!(set.count_in(start..start + length), expected as u64);
                set.insert(start..start + length);
                flags[plain].fill(true);
            }
            prop_assert_eq!(set.count(), flags.iter().filter(|flag| **flag).count() as u64);
        }
    }
}
