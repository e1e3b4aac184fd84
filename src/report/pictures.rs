//! Result maps and thread maps, fitted to a number of cells. Their letters carry the meaning.

use std::ops::Range;

use super::words::index;
use crate::run::units::{count, printable};
use crate::run::{Check, Dim3, ThreadMap, Touch, Verdict};

pub const MAP_LEGEND: &str = "█ right  × wrong  ░ untouched  N NaN";
pub const THREADS_LEGEND: &str = "r read  w written  █ both  ! race  X out of bounds  ? never read";

/// Which of `items` things fall in one of `cells` equal cells. Never empty unless `items` is 0.
pub fn share_of(cell: usize, cells: usize, items: usize) -> Range<usize> {
    let start = cell * items / cells;
    start..((cell + 1) * items / cells).max(start + 1).min(items)
}

/// A fault anywhere in a cell shows.
pub fn result_map(check: &Check, cells: usize) -> Vec<Verdict> {
    let all: Vec<_> = check.cells().collect();
    let worst = |cell| {
        all[share_of(cell, cells, all.len())]
            .iter()
            .copied()
            .find(|&verdict| verdict != Verdict::Right)
    };
    (0..cells).map(|cell| worst(cell).unwrap_or(Verdict::Right)).collect()
}

pub fn verdict_letter(verdict: Verdict) -> char {
    ['█', '×', 'N', '░'][verdict as usize]
}

pub fn touch_letter(touch: Touch) -> char {
    let letters = [(Touch::OUT_OF_BOUNDS, 'X'), (Touch::RACE, '!'), (Touch::UNREAD, '?')];
    match (
        letters.iter().find(|(bit, _)| touch.has(*bit)),
        touch.has(Touch::READ),
        touch.has(Touch::WRITE),
    ) {
        (Some((_, letter)), ..) => *letter,
        (_, true, true) => '█',
        (_, true, _) => 'r',
        (_, _, true) => 'w',
        _ => '·',
    }
}

/// A thread map at no more than a given size.
pub struct Fitted<'m> {
    pub map: &'m ThreadMap,
    pub rows: usize,
    pub columns: usize,
}

impl<'m> Fitted<'m> {
    pub fn new(map: &'m ThreadMap, rows: usize, columns: usize) -> Self {
        let own = (map.columns as usize).max(1);
        Self {
            map,
            rows: rows.min(map.rows.len()).max(1),
            // A whole number of letters for each of the map's columns keeps its slopes even.
            columns: if columns > own { columns - columns % own } else { columns.max(1) },
        }
    }

    pub fn title(&self) -> String {
        let kind = if self.map.shared { ", shared, block 0" } else { "" };
        printable(&format!(
            "{} in {} ({}{kind})",
            self.map.buffer, self.map.kernel, self.map.launch
        ))
    }

    pub fn touch(&self, row: usize, column: usize) -> Touch {
        let rows = self.map.rows[share_of(row, self.rows, self.map.rows.len())].iter();
        Touch(
            rows.flat_map(|row| &row[share_of(column, self.columns, row.len())])
                .fold(0, |all, touch| all | touch.0),
        )
    }

    pub fn threads(&self, rows: Range<usize>) -> Range<i64> {
        let share = |row| share_of(row, self.rows, self.map.rows.len());
        let at = |row: usize| (row as u64 * self.map.threads_per_row).min(self.map.threads) as i64;
        at(share(rows.start).start)..at(share(rows.end - 1).end)
    }

    /// As the findings name them: `0–63 of block 2`, or `0 of block 2 to 255 of block 5`.
    pub fn named_threads(&self, rows: Range<usize>) -> String {
        let (threads, each) = (self.threads(rows), u64::from(self.map.block_threads).max(1));
        let (grid, block) =
            self.map.shape.unwrap_or((Dim3::new(u32::MAX, 1, 1), Dim3::new(each as u32, 1, 1)));
        let [(first, from), (last, to)] = [threads.start, threads.end - 1]
            .map(|at| (index(block, at as u64 % each), index(grid, at as u64 / each)));
        match (first == last, from == to) {
            (true, true) => format!("{first} of block {from}"),
            (false, true) => format!("{first}–{last} of block {from}"),
            _ => format!("{first} of block {from} to {last} of block {to}"),
        }
    }

    pub fn elements(&self, columns: Range<usize>) -> Range<i64> {
        let share = |column| share_of(column, self.columns, self.map.columns as usize);
        let at = |column: usize| {
            self.map.first_element + column as i64 * self.map.elements_per_column as i64
        };
        let strays = |row| self.touch(row, columns.end - 1).has(Touch::OUT_OF_BOUNDS);
        let end = at(share(columns.end - 1).end);
        at(share(columns.start).start)..if (0..self.rows).any(strays) {
            end
        } else {
            end.min(self.map.elements as i64)
        }
    }
}

/// As in `256–511`.
pub fn span(range: &Range<i64>) -> String {
    if range.end - range.start > 1 {
        format!("{}–{}", count(range.start), count(range.end - 1))
    } else {
        count(range.start)
    }
}

/// The maps of one program that show most: those with a fault, then those of the array that the
/// run's failure is `about`, then those that are written.
pub fn ranked<'m>(maps: &'m [ThreadMap], about: Option<&str>) -> Vec<&'m ThreadMap> {
    let has = |map: &ThreadMap, bits: &[Touch]| {
        map.rows.iter().flatten().any(|touch| bits.iter().any(|&bit| touch.has(bit)))
    };
    let mut ranked: Vec<_> = maps.iter().collect();
    ranked.sort_by_key(|map| {
        (
            !has(map, &[Touch::RACE, Touch::OUT_OF_BOUNDS, Touch::UNREAD]),
            Some(&*map.buffer) != about,
            !has(map, &[Touch::WRITE]),
        )
    });
    ranked
}

/// The other program's map of the same array.
pub fn counterpart<'m>(map: &ThreadMap, others: &'m [ThreadMap]) -> Option<&'m ThreadMap> {
    let named = || others.iter().filter(|other| other.buffer == map.buffer);
    named()
        .filter(|other| other.kernel == map.kernel)
        .min_by_key(|other| other.launch.line.abs_diff(map.launch.line))
        .or(named().next())
}
