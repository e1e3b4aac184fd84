//! One warp's lanes, drawn onto the sectors or banks that they touch, or along a branch.
//! A lane is one letter: 0 to 9, and then a to v.

use std::collections::BTreeMap;

use super::notes::{Subject, several, unit, verb};
use super::{Row, Tone, paragraph, row};
use crate::run::AccessKind::*;
use crate::run::{
    Accesses, BANKS, Dim3, Request, SECTOR_BYTES, Split, WARP_LANES, WORD_BYTES, WarpId,
};

const UNUSED: char = '·';
const SEVERAL: char = '*';
/// A further word of the lane to its left.
const MORE: char = '─';

fn letter(lane: usize) -> char {
    char::from_digit(lane as u32, WARP_LANES as u32).unwrap_or('?')
}

/// Each word that is touched, with its letter.
fn words(request: &Request) -> BTreeMap<u32, char> {
    let mut words = BTreeMap::new();
    for lane in request.lanes() {
        let first = request.offsets[lane] / WORD_BYTES;
        words.entry(first).and_modify(|known| *known = SEVERAL).or_insert(letter(lane));
        words.extend((1..request.bytes / WORD_BYTES).map(|more| (first + more, MORE)));
    }
    words
}

fn toned(letters: impl IntoIterator<Item = char>) -> Row {
    let tone = |letter| if letter == UNUSED { Tone::Muted } else { Tone::Strong };
    let letters: Vec<_> = letters.into_iter().collect();
    letters
        .chunk_by(|a, b| tone(*a) == tone(*b))
        .map(|run| (String::from_iter(run), tone(run[0])))
        .collect()
}

fn sectors(request: &Request, room: usize) -> Vec<Row> {
    const WORDS: u32 = SECTOR_BYTES / WORD_BYTES;
    let words = words(request);
    let mut sectors: Vec<_> = words.keys().map(|word| word / WORDS).collect();
    sectors.dedup();
    let draw = |(place, &sector): (usize, &u32)| {
        let follows = place == 0 || sectors[place - 1] + 1 == sector;
        let letters =
            (0..WORDS).map(|word| words.get(&(sector * WORDS + word)).copied().unwrap_or(UNUSED));
        [row(if follows { "│" } else { "┊" }, Tone::Muted), toned(letters)].concat()
    };
    let drawn: Vec<_> = sectors.iter().enumerate().map(draw).collect();
    let across = (room / (WORDS as usize + 1)).clamp(1, 8);
    drawn.chunks(1 << across.ilog2()).map(<[Row]>::concat).collect()
}

/// A row for each wavefront.
fn banks(request: &Request) -> Vec<Row> {
    let mut rows = Vec::new();
    for phase in request.phases() {
        let mut wavefronts = Vec::<[char; BANKS as usize]>::new();
        for (word, letter) in words(&phase) {
            let bank = (word % BANKS) as usize;
            if wavefronts.iter().all(|wavefront| wavefront[bank] != UNUSED) {
                wavefronts.push([UNUSED; BANKS as usize]);
            }
            let mut cells = wavefronts.iter_mut().map(|wavefront| &mut wavefront[bank]);
            cells.find(|cell| **cell == UNUSED).into_iter().for_each(|cell| *cell = letter);
        }
        rows.extend(wavefronts.into_iter().map(toned));
    }
    rows
}

fn name(WarpId { block, warp }: WarpId, grid: Dim3) -> String {
    let Dim3 { x, y, z } = grid.index_of(block);
    match (grid.y, grid.z) {
        (1, 1) => format!("Warp {warp} of block {block}"),
        (_, 1) => format!("Warp {warp} of block ({x},{y})"),
        _ => format!("Warp {warp} of block ({x},{y},{z})"),
    }
}

/// A caption, the picture's rows and a legend.
pub struct Picture {
    caption: String,
    rows: Vec<Row>,
    legend: &'static str,
}

impl Picture {
    pub fn of(subject: &Subject, grid: Dim3, room: usize) -> Self {
        match *subject {
            Subject::Accesses(accesses) => Self::of_accesses(accesses, grid, room),
            Subject::Branch(split) => Self::of_branch(split, grid, room),
        }
    }

    fn of_accesses(accesses: &Accesses, grid: Dim3, room: usize) -> Self {
        let (worst, request) = (&accesses.worst, &accesses.worst.request);
        let against = match worst.cost > worst.least_cost {
            true => format!("; {} would do", worst.least_cost),
            false => String::new(),
        };
        let (who, cost) = (name(worst.warp, grid), several(worst.cost, unit(accesses)));
        let caption = format!("{who} {}s {} in {cost}{against}.", verb(accesses), accesses.array);
        match accesses.kind {
            SharedLoad | SharedStore | SharedAtomic => Self {
                rows: [vec![row("0 bank  8       16      24    31", Tone::Muted)], banks(request)]
                    .concat(),
                legend: "A row is a wavefront. 0-9 a-v: a lane's word  *: several lanes",
                caption,
            },
            _ => Self {
                rows: sectors(request, room),
                legend: "│ starts a sector, ┊ after a gap  0-9 a-v: a lane  *: several  ·: unused",
                caption,
            },
        }
    }

    fn of_branch(Split { warp, arrived, jumped, .. }: Split, grid: Dim3, room: usize) -> Self {
        let way = |label: &str, mask: u32| {
            let cell = |lane: usize| if mask >> lane & 1 == 1 { letter(lane) } else { UNUSED };
            let label = (room >= WARP_LANES + 10).then(|| (format!("  {label}"), Tone::Muted));
            toned((0..WARP_LANES).map(cell)).into_iter().chain(label).collect()
        };
        let (stayed, who) = (arrived & !jumped, name(warp, grid));
        Self {
            caption: format!(
                "{who} splits {} to {}, and runs each way in turn.",
                stayed.count_ones(),
                jumped.count_ones()
            ),
            rows: vec![way("arrive", arrived), way("one way", stayed), way("other", jumped)],
            legend: "0-9 a-v: an active lane  ·: an idle one",
        }
    }

    /// In at most so many rows. The legend gives way first.
    pub fn rows(self, room: usize, most: usize) -> Vec<Row> {
        let (mut rows, legend) = (
            paragraph(&self.caption, Tone::Plain, room),
            paragraph(self.legend, Tone::Muted, room),
        );
        let left = most.saturating_sub(rows.len()).max(2);
        if self.rows.len() > left {
            let more = format!("⋮ and {} more rows", self.rows.len() - left + 1);
            rows.extend(self.rows.into_iter().take(left - 1).chain([row(more, Tone::Muted)]));
        } else {
            let has_room = self.rows.len() + legend.len() <= left;
            rows.extend(self.rows.into_iter().chain(legend.into_iter().filter(|_| has_room)));
        }
        rows
    }
}
