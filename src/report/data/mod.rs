//! An array drawn in its own shape, in letters that carry the meaning without their colours.

mod axis;
mod cells;
pub mod text;

use std::ops::Range;

use super::story;
use super::words::{capitalized, counted, who};
use crate::engine::Replayed;
use crate::replay::{Picture, Value, Width};
use crate::run::Verdict;
use crate::run::units::count;
pub use axis::Slot;
pub use cells::{Colouring, Ink};

/// The letters that an element takes when it is written out.
const NUMBER_ROOM: usize = 8;
pub const LABEL_ROOM: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub colouring: Colouring,
    /// Each step halves what is shown, about the element at `centre`.
    pub zoom: u32,
    pub centre: u64,
    /// The user's, in place of the array's own.
    pub width: Option<u64>,
}

/// A row with its label, and one cell for each of the columns.
pub type Row = (Slot, String, Vec<(String, Ink)>);

pub struct Drawing {
    pub columns: Vec<Slot>,
    pub rows: Vec<Row>,
    /// Which columns are shown, for a heading.
    pub across: String,
    pub row_length: u64,
    /// Every element is written out, so there is no closer view.
    pub is_closest: bool,
}

/// How an array's elements are laid out in rows.
#[derive(Clone, Copy)]
pub struct Shape {
    /// `None` for an array with one dimension, which is folded to fit.
    pub known: Option<Width>,
    pub width: u64,
    pub height: u64,
}

impl Shape {
    pub fn of(picture: &Picture, given: Option<u64>) -> Self {
        let (length, known) =
            (picture.length.max(1), given.map(Width::Given).or(picture.array.width));
        let folded = if length <= 128 { 8 } else { length.isqrt().next_power_of_two() };
        let width = known.map_or(folded, Width::elements).min(length);
        Self { known, width, height: length.div_ceil(width) }
    }
}

pub fn title(picture: &Picture, width: Option<u64>) -> String {
    let (Shape { known, width, height }, element) = (Shape::of(picture, width), picture.element(0));
    let member = element.name.rsplit_once(']').map_or("", |(_, member)| member);
    let first = if picture.length < picture.array.length() { "the first " } else { "" };
    let rows = format!("{first}{} of {}", counted(height, "row", "rows"), count(width));
    let shape = match known {
        None => format!("{first}{} elements, folded", count(picture.length)),
        Some(Width::Given(_)) => format!("{rows}, as given"),
        Some(Width::Declared(_)) => format!("{rows}, as declared"),
        Some(Width::Pitch(_)) => format!("{rows}, by its pitch"),
        Some(Width::Launch(_)) => format!("{rows}, by the launch"),
    };
    format!("{}{member}: {shape}", picture.array.name)
}

pub fn legend(picture: &Picture, view: View) -> String {
    let has_lines = Shape::of(picture, view.width).known.is_some();
    view.colouring.legend(picture) + if has_lines { "  ┼ blocks" } else { "" }
}

/// So many of `all`, about `centre`.
pub fn window(all: u64, shown: u64, centre: u64) -> Range<u64> {
    let shown = shown.max(1).min(all);
    let start = centre.saturating_sub(shown / 2).min(all - shown);
    start..start + shown
}

/// Where one block's elements end and the next one's begin, along these elements.
fn block_edges(picture: &Picture, indices: impl Iterator<Item = u64>) -> Vec<u64> {
    let block = |index| {
        let spot = picture.spot(index);
        if picture.is_written { spot.writer } else { spot.reader }.map(|(_, thread)| thread.block)
    };
    let blocks: Vec<_> = indices.take_while(|&index| index < picture.length).map(block).collect();
    (1..).zip(blocks.array_windows()).filter(|(_, [a, b])| a != b).map(|(edge, _)| edge).collect()
}

/// In at most so many rows and columns of letters, the labels included.
pub fn draw(
    picture: &Picture,
    replayed: &Replayed,
    view: View,
    rows: usize,
    columns: usize,
) -> Drawing {
    let Shape { known, width, height } = Shape::of(picture, view.width);
    let (rows, columns) =
        (rows.max(1) as u64, columns.saturating_sub(LABEL_ROOM).max(NUMBER_ROOM + 1) as u64);
    let closest = [columns / (NUMBER_ROOM as u64 + 1), rows];
    let xs = window(width, width.unbounded_shr(view.zoom).max(closest[0]), view.centre % width);
    let ys = window(height, height.unbounded_shr(view.zoom).max(closest[1]), view.centre / width);
    let [wide, high] = [&xs, &ys].map(|it| it.end - it.start);
    let is_closest = wide <= closest[0] && high <= closest[1];
    let [x_edges, y_edges] = match known {
        Some(_) => [
            block_edges(picture, 0..width),
            block_edges(picture, (0..height).map(|row| row * width)),
        ],
        None => Default::default(),
    };
    let (across, down) = if is_closest {
        let down = axis::single_slots(ys.clone(), &y_edges);
        let down = if down.len() as u64 > rows { axis::single_slots(ys, &[]) } else { down };
        (axis::single_slots(xs.clone(), &x_edges), down)
    } else {
        // A letter is about twice as high as it is wide. To fill the room, either side may double.
        let keeps_shape = known.is_some() && view.zoom == 0;
        let room_across =
            if keeps_shape { columns.min((4 * rows * wide / high).max(16)) } else { columns };
        let room_down =
            if keeps_shape { rows.min((columns * high / wide).max(4)) } else { rows.min(high) };
        (
            axis::slots(xs.clone(), room_across as usize, &x_edges),
            axis::slots(ys, room_down as usize, &y_edges),
        )
    };
    let painter = cells::Painter::new(picture, replayed, view.colouring, width, wide * high);
    let cell = |row: &Slot, column: &Slot| match (row, column) {
        (Slot::Line, Slot::Line) => ("┼".to_owned(), Ink::Muted),
        (Slot::Line, _) => ("─".repeat(if is_closest { NUMBER_ROOM } else { 1 }), Ink::Muted),
        (_, Slot::Line) => ("│".to_owned(), Ink::Muted),
        (Slot::Elements(ys), Slot::Elements(xs)) if is_closest => {
            painter.written_out(ys.start * width + xs.start, NUMBER_ROOM)
        }
        (Slot::Elements(ys), Slot::Elements(xs)) => painter.letter(ys, xs),
    };
    let mut labelled = None;
    let row = |slot: Slot| {
        let first = if let Slot::Elements(ys) = &slot { Some(ys.start) } else { None };
        let label = first.filter(|&first| labelled.replace(first) != Some(first));
        let label = label.map(|first| {
            Value::Whole((first * if known.is_some() { 1 } else { width }).into())
                .fitted(LABEL_ROOM - 1)
        });
        let cells = across.iter().map(|column| cell(&slot, column)).collect();
        (slot, format!("{:>1$} ", label.unwrap_or_default(), LABEL_ROOM - 1), cells)
    };
    let rows = down.into_iter().map(row).collect();
    let span = super::pictures::span(&(xs.start as i64..xs.end as i64));
    let across_words = if known.is_some() {
        format!("row ↓  columns {span} →")
    } else {
        format!("index ↓  plus {span} →")
    };
    Drawing { columns: across, rows, across: across_words, row_length: width, is_closest }
}

/// One element in sentences, with its threads named as the findings name them.
pub fn describe(picture: &Picture, replayed: &Replayed, index: u64) -> String {
    let spot = picture.spot(index);
    let verdict = match spot.verdict {
        None => "",
        Some(Verdict::Right) => ", which is right",
        Some(_) => ", which is wrong",
    };
    let name = |(launch, thread)| who(replayed.replay.launched(launch), thread);
    let writer = spot.writer.map_or("No thread".to_owned(), |it| capitalized(&name(it)));
    let readers = match (spot.reader, spot.reads) {
        (None, _) => "none read it".to_owned(),
        (Some(reader), 1) => format!("{} read it", name(reader)),
        (Some(_), reads) => format!("it was read {} times", count(reads)),
    };
    format!(
        "{} is {}{verdict}. {writer} wrote it, and {readers}.",
        story::element(&picture.element(index)),
        picture.value(index)
    )
}
