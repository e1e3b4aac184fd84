//! The letter and the ink for some of an array's elements.

use std::ops::Range;

use crate::engine::Replayed;
use crate::replay::{Picture, Spot, Value};
use crate::report::pictures::{MAP_LEGEND, verdict_letter};
use crate::report::words::index;
use crate::run::Verdict;
use crate::run::units::{count, number};

const SHADES: [char; 5] = ['.', '░', '▒', '▓', '█'];
/// With more in view, only some elements of each cell are looked at. Every verdict always is.
const MAX_LOOKED_AT: u64 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colouring {
    Verdict,
    Writer,
    Reads,
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    Verdict(Verdict),
    /// From 0 for the least to 1 for the greatest.
    Level(f64),
    Block(u32),
    Muted,
}

impl Colouring {
    /// Those that tell something of this array, the most telling first.
    pub fn for_picture(picture: &Picture) -> Vec<Self> {
        let all = [
            (Self::Verdict, picture.is_checked()),
            (Self::Writer, picture.is_written),
            (Self::Reads, picture.most_reads > 0),
            (Self::Value, true),
        ];
        all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    pub fn legend(self, picture: &Picture) -> String {
        let ([low, high], shades) = (picture.range.map(number), String::from_iter(SHADES));
        match self {
            Self::Verdict => MAP_LEGEND.to_owned(),
            Self::Writer => "0–9 the writer's block, and close up its thread  ░ nobody".to_owned(),
            Self::Reads => {
                format!("Reads of each element: . none  ░ few  █ {}", count(picture.most_reads))
            }
            Self::Value => format!("Values: {low} {shades} {high}  N not finite"),
        }
    }
}

pub struct Painter<'p> {
    picture: &'p Picture,
    replayed: &'p Replayed,
    colouring: Colouring,
    width: u64,
    stride: usize,
}

/// A wrong element that no thread wrote is untouched, whatever it holds.
fn verdict(spot: Spot) -> Option<Verdict> {
    spot.verdict.map(|it| {
        if it != Verdict::Right && spot.writer.is_none() { Verdict::Untouched } else { it }
    })
}

fn shade(level: f64) -> (char, Ink) {
    let level = if level.is_finite() { level.clamp(0.0, 1.0) } else { 0.5 };
    (SHADES[(level * (SHADES.len() - 1) as f64).round() as usize], Ink::Level(level))
}

impl<'p> Painter<'p> {
    pub fn new(
        picture: &'p Picture,
        replayed: &'p Replayed,
        colouring: Colouring,
        width: u64,
        in_view: u64,
    ) -> Self {
        Self {
            picture,
            replayed,
            colouring,
            width,
            stride: (in_view / MAX_LOOKED_AT).isqrt() as usize + 1,
        }
    }

    fn indices(
        &self,
        ys: &Range<u64>,
        xs: &Range<u64>,
        stride: usize,
    ) -> impl Iterator<Item = u64> + Clone {
        let (width, length, xs) = (self.width, self.picture.length, xs.clone());
        let row = move |y| xs.clone().step_by(stride).map(move |x| y * width + x);
        ys.clone().step_by(stride).flat_map(row).filter(move |&index| index < length)
    }

    /// A fault anywhere among the elements shows.
    pub fn letter(&self, ys: &Range<u64>, xs: &Range<u64>) -> (String, Ink) {
        let (picture, spots) =
            (self.picture, self.indices(ys, xs, self.stride).map(|index| self.picture.spot(index)));
        let Some(first) = spots.clone().next() else { return (" ".to_owned(), Ink::Muted) };
        let mean =
            |of: fn(Spot) -> f64| spots.clone().map(of).sum::<f64>() / spots.clone().count() as f64;
        let (letter, ink) = match self.colouring {
            Colouring::Verdict => {
                let wrong = self.indices(ys, xs, 1).find(|&index| picture.is_wrong(index));
                match verdict(wrong.map_or(first, |index| picture.spot(index))) {
                    Some(verdict) => (verdict_letter(verdict), Ink::Verdict(verdict)),
                    None => ('·', Ink::Muted),
                }
            }
            Colouring::Writer => {
                match first.writer.filter(|_| spots.clone().all(|it| it.writer.is_some())) {
                    Some((_, thread)) => {
                        (char::from(b'0' + (thread.block % 10) as u8), Ink::Block(thread.block))
                    }
                    None => ('░', Ink::Muted),
                }
            }
            Colouring::Reads => match mean(|spot| spot.reads.into()) {
                0.0 => (SHADES[0], Ink::Muted),
                reads => shade(0.15 + 0.85 * reads / f64::from(picture.most_reads)),
            },
            Colouring::Value => match mean(|spot| spot.number) {
                mean if mean.is_finite() => {
                    shade((mean - picture.range[0]) / (picture.range[1] - picture.range[0]))
                }
                _ => ('N', Ink::Verdict(Verdict::Nan)),
            },
        };
        (letter.to_string(), ink)
    }

    /// Exactly `room` letters.
    pub fn written_out(&self, at: u64, room: usize) -> (String, Ink) {
        let (row, column) = (at / self.width, at % self.width);
        let (letter, ink) = self.letter(&(row..row + 1), &(column..column + 1));
        let spot = (at < self.picture.length).then(|| self.picture.spot(at));
        let text = match (self.colouring, spot) {
            (_, None) => String::new(),
            (Colouring::Verdict, Some(spot)) => {
                let mark = if verdict(spot) == Some(Verdict::Right) { " " } else { &letter };
                self.picture.value(at).fitted(room - 2) + mark
            }
            (Colouring::Writer, Some(spot)) => match spot.writer {
                Some((launch, thread)) => {
                    index(self.replayed.replay.launched(launch).block, thread.thread.into())
                }
                None => letter,
            },
            (Colouring::Reads, Some(spot)) => Value::Whole(spot.reads.into()).fitted(room - 1),
            (Colouring::Value, _) => self.picture.value(at).fitted(room - 1),
        };
        (format!("{text:>room$.room$}"), ink)
    }
}
