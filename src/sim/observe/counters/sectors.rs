//! A set of a buffer's sectors, which takes room only where it has some.

use crate::run::SECTOR_BYTES;

const WORDS_IN_A_PAGE: usize = 64;

#[derive(Clone, Default)]
pub struct Sectors(Vec<Option<Box<[u64; WORDS_IN_A_PAGE]>>>);

impl Sectors {
    fn page(&mut self, page: usize) -> &mut [u64; WORDS_IN_A_PAGE] {
        if self.0.len() <= page {
            self.0.resize(page + 1, None);
        }
        self.0[page].get_or_insert_with(|| Box::new([0; WORDS_IN_A_PAGE]))
    }

    pub fn insert(&mut self, offset: u64) {
        let sector = (offset / u64::from(SECTOR_BYTES)) as usize;
        let word = sector / 64;
        self.page(word / WORDS_IN_A_PAGE)[word % WORDS_IN_A_PAGE] |= 1 << (sector % 64);
    }

    pub fn merge(&mut self, other: Self) {
        for (number, page) in other.0.into_iter().enumerate() {
            let Some(page) = page else { continue };
            self.page(number).iter_mut().zip(*page).for_each(|(own, more)| *own |= more);
        }
    }

    pub fn count(&self) -> u64 {
        let words = self.0.iter().flatten().flat_map(|page| page.iter());
        words.map(|word| u64::from(word.count_ones())).sum()
    }
}
