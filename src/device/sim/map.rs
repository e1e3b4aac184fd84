//! Draws which threads touch which elements, for the first launch from each line.

use super::access::Access;
use super::machine::{Launch, Machine};
use super::memory::{RegionId, Space};
use crate::device::Address;
use crate::run::{Site, ThreadMap, Touch};
use crate::trace::Entry;

const ROWS: u64 = 48;
const COLUMNS: u64 = 60;
/// Columns on each side for accesses out of bounds. Those further out land in the last.
const MARGIN: i64 = 15;
const MAX_LAUNCHES: usize = 8;
const MAX_BUFFERS: usize = 8;

pub struct Maps {
    is_wanted: bool,
    pub is_drawing: bool,
    drawn: Vec<Site>,
    /// Each with the size of an element.
    open: Vec<(RegionId, u64, ThreadMap)>,
}

impl Maps {
    pub fn new(is_wanted: bool) -> Self {
        Self { is_wanted, is_drawing: false, drawn: Vec::new(), open: Vec::new() }
    }

    pub fn begin(&mut self, launch: &Launch) {
        self.is_drawing =
            self.is_wanted && self.drawn.len() < MAX_LAUNCHES && !self.drawn.contains(&launch.site);
        self.drawn.extend(self.is_drawing.then(|| launch.site.clone()));
    }
}

impl Machine {
    pub fn draw(&mut self, id: RegionId, access: &Access, touch: Touch) {
        self.draw_as(id, access.address, access.bytes, self.block.thread as u64, touch);
    }

    /// `thread` is one of the present block's.
    pub fn draw_as(
        &mut self,
        id: RegionId,
        address: Address,
        bytes: u64,
        thread: u64,
        touch: Touch,
    ) {
        let (region, block) =
            (&self.regions.all[id], self.block_starts.len().saturating_sub(1) as u64);
        if !self.maps.is_drawing || (region.space == Space::Shared && block > 0) {
            return;
        }
        let known = self.maps.open.iter().position(|open| open.0 == id);
        let (_, size, map) = match known {
            Some(index) => &mut self.maps.open[index],
            None if self.maps.open.len() == MAX_BUFFERS => return,
            None => {
                let (size, map) = (region.element_bytes(bytes), self.blank_map(id, bytes));
                self.maps.open.push_mut((id, size, map))
            }
        };
        let element = (address.wrapping_sub(region.start) as i64).div_euclid(*size as i64);
        let column = element
            .div_euclid(map.elements_per_column as i64)
            .saturating_add(MARGIN)
            .clamp(0, i64::from(map.columns) - 1);
        let row = (block * u64::from(map.block_threads) + thread) / map.threads_per_row;
        map.rows[row as usize][column as usize].0 |= touch.0;
    }

    fn blank_map(&self, id: RegionId, access_bytes: u64) -> ThreadMap {
        let (region, launch) = (&self.regions.all[id], &self.launch);
        let (shared, elements) =
            (region.space == Space::Shared, region.bytes / region.element_bytes(access_bytes));
        let threads = launch.block.count() * if shared { 1 } else { launch.grid.count() };
        let (elements_per_column, threads_per_row) =
            (elements.div_ceil(COLUMNS).max(1), threads.div_ceil(ROWS));
        let columns = elements.div_ceil(elements_per_column) as u32 + 2 * MARGIN as u32;
        ThreadMap {
            kernel: self.kernel_name().to_owned(),
            launch: launch.site.clone(),
            buffer: self.region_name(id),
            block_threads: launch.block.count() as u32,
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
        }
    }

    pub fn hand_over_maps(&mut self) {
        self.maps.is_drawing = false;
        for (.., mut map) in self.maps.open.drain(..) {
            let (margin, columns) = (MARGIN as usize, map.columns as usize);
            let is_blank =
                |column: &usize| map.rows.iter().all(|row| row[*column] == Touch::default());
            let first = (0..margin).take_while(is_blank).count();
            let end = columns - (columns - margin..columns).rev().take_while(is_blank).count();
            map.rows.iter_mut().for_each(|row| *row = row[first..end].to_vec());
            map.first_element += first as i64 * map.elements_per_column as i64;
            map.columns = (end - first) as u32;
            self.trace.log(&Entry::ThreadMap(map));
        }
    }
}
