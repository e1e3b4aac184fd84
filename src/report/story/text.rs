//! A story for a terminal or a pipe.

use unicode_width::UnicodeWidthStr;

use super::Row;
use crate::report::text::{MUTED, PLAIN, STRONG, verdict_style, wrapped};
use crate::run::units::{count, printable};

/// Of a longer list of reads, so many are shown from its start and from its end.
const FIRST_LINKS: usize = 4;
const LAST_LINKS: usize = 2;
/// After so many rows of a story with many writes, the rest is left to the JSON and the TUI.
const MAX_ROWS: usize = 28;

pub fn rows(rows: &[Row], width: usize) -> String {
    let is_link = |row: &Row| matches!(row, Row::Link { .. });
    let stretches: Vec<_> = rows.chunk_by(|a, b| is_link(a) && is_link(b)).collect();
    let ending =
        stretches.iter().rposition(|it| matches!(it[0], Row::Gap)).filter(|&at| at > MAX_ROWS);
    let last_write =
        stretches.iter().take(MAX_ROWS).rposition(|it| matches!(it[0], Row::Sentence(_)));
    let left_out = match last_write.filter(|_| stretches.len() > MAX_ROWS + 8) {
        Some(start) => start..ending.unwrap_or(stretches.len()),
        None => 0..0,
    };
    let mut text = String::new();
    for (place, stretch) in stretches.into_iter().enumerate() {
        match stretch.len().saturating_sub(FIRST_LINKS + LAST_LINKS) {
            _ if left_out.contains(&place) && place > left_out.start => {}
            _ if left_out.contains(&place) => {
                text += &format!("{MUTED}… --json has more of them.{MUTED:#}\n")
            }
            0 | 1 => text.extend(stretch.iter().map(|row| one(row, stretch, width))),
            hidden => {
                text.extend(stretch[..FIRST_LINKS].iter().map(|row| one(row, stretch, width)));
                text += &format!("{MUTED}       … {} more{MUTED:#}\n", count(hidden as u64));
                text.extend(
                    stretch[FIRST_LINKS + hidden..].iter().map(|row| one(row, stretch, width)),
                );
            }
        }
    }
    text
}

/// Links line up with their `neighbours`.
fn one(row: &Row, neighbours: &[Row], width: usize) -> String {
    match row {
        Row::Title(title, is_right) => {
            let style = is_right.map_or(PLAIN, verdict_style).bold();
            format!("{style}{}{style:#}\n", wrapped(title, "", width).trim_end())
        }
        Row::Gap => "\n".to_owned(),
        Row::Sentence(sentence) => wrapped(sentence, "", width),
        Row::Summary(sentence) => wrapped(sentence, "  - ", width),
        Row::Source(number, code) => format!("{MUTED}{number:>5} │{MUTED:#} {}\n", printable(code)),
        Row::Link { number, value, remark } => {
            let widths = neighbours
                .iter()
                .map(|it| if let Row::Link { value, .. } = it { value.width() } else { 0 });
            let gap = " ".repeat(widths.max().unwrap_or(0) - value.width());
            let line = format!("{STRONG}{number:>5}{STRONG:#}  {}{gap}  ", printable(value));
            match remark.is_empty() {
                true => line.trim_end().to_owned() + "\n",
                false => format!("{line}{MUTED}{}{MUTED:#}\n", printable(remark)),
            }
        }
    }
}
