//! Draws which threads touch which elements.

use super::sightings::Element;
use crate::run::{ThreadMap, Touch};
use crate::sim::exec::{Launch, Region};

const ROWS: u64 = 48;
const COLUMNS: u64 = 60;
/// Columns on each side for accesses out of bounds. Those further out land in the last.
const MARGIN: i64 = 15;
const MAX_REGIONS: usize = 8;

/// Each map with its region and the size of an element.
#[derive(Default)]
pub struct Maps(Vec<(Region, u64, ThreadMap)>);

impl Maps {
    /// `sizes` gives the bytes of the region and of one element. Shared arrays are drawn for block 0.
    pub fn draw(
        &mut self,
        launch: &Launch,
        (block, thread): (u32, u16),
        element: Element,
        sizes: (u64, u64),
        touch: Touch,
    ) {
        let shared = matches!(element.region, Region::Shared(_));
        let (_, size, map) = match self.0.iter().position(|open| open.0 == element.region) {
            _ if shared && block > 0 => return,
            Some(index) => &mut self.0[index],
            None if self.0.len() == MAX_REGIONS => return,
            None => {
                self.0.push_mut((element.region, sizes.1, blank(launch, shared, sizes.0 / sizes.1)))
            }
        };
        let index = element.offset.div_euclid(*size as i64);
        let column = index.div_euclid(map.elements_per_column as i64).saturating_add(MARGIN);
        let row = (u64::from(block) * u64::from(map.block_threads) + u64::from(thread))
            / map.threads_per_row;
        map.rows[row as usize][column.clamp(0, i64::from(map.columns) - 1) as usize].0 |= touch.0;
    }

    /// Without the margins that stayed empty, and as yet without their names.
    pub fn finished(self) -> impl Iterator<Item = (Region, ThreadMap)> {
        self.0.into_iter().map(|(region, _, mut map)| {
            let (margin, columns) = (MARGIN as usize, map.columns as usize);
            let is_blank =
                |column: &usize| map.rows.iter().all(|row| row[*column] == Touch::default());
            let first = (0..margin).take_while(is_blank).count();
            let end = columns - (columns - margin..columns).rev().take_while(is_blank).count();
            map.rows.iter_mut().for_each(|row| *row = row[first..end].to_vec());
            map.first_element += first as i64 * map.elements_per_column as i64;
            map.columns = (end - first) as u32;
            (region, map)
        })
    }
}

fn blank(launch: &Launch, shared: bool, elements: u64) -> ThreadMap {
    let threads = launch.block.count() * if shared { 1 } else { launch.grid.count() };
    let (elements_per_column, threads_per_row) =
        (elements.div_ceil(COLUMNS).max(1), threads.div_ceil(ROWS));
    let columns = elements.div_ceil(elements_per_column) as u32 + 2 * MARGIN as u32;
    ThreadMap {
        block_threads: launch.block.count() as u32,
        shape: Some((launch.grid, launch.block)),
        first_element: -MARGIN * elements_per_column as i64,
        rows: vec![
            vec![Touch::default(); columns as usize];
            threads.div_ceil(threads_per_row) as usize
        ],
        shared,
        elements,
        threads,
        elements_per_column,
        threads_per_row,
        columns,
        ..ThreadMap::default()
    }
}
