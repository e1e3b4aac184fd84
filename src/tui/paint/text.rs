//! Styled lines, fitted to a width. Users' text enters the screen through [`span`].

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthChar;

use super::theme;
use crate::run::units::printable;

pub type Lines = Vec<Line<'static>>;
pub type Spans = Vec<Span<'static>>;

pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    let text = text.as_ref();
    let is_plain = !text.contains(char::is_control);
    Span::styled(if is_plain { text.to_owned() } else { printable(text).replace('\n', " ") }, style)
}

pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    span(text, theme::PLAIN)
}

pub fn muted(text: impl AsRef<str>) -> Span<'static> {
    span(text, theme::MUTED)
}

pub fn gap(width: usize) -> Span<'static> {
    Span::raw(" ".repeat(width))
}

pub fn blank() -> Line<'static> {
    Line::default()
}

pub fn width(spans: &[Span]) -> usize {
    spans.iter().map(Span::width).sum()
}

type Letter = (char, Style);

fn letters(spans: &[Span]) -> Vec<Letter> {
    spans.iter().flat_map(|span| span.content.chars().map(|letter| (letter, span.style))).collect()
}

fn join(letters: &[Letter]) -> Spans {
    let runs = letters.chunk_by(|a, b| a.1 == b.1);
    runs.map(|run| Span::styled(String::from_iter(run.iter().map(|at| at.0)), run[0].1)).collect()
}

/// How many of the letters fit.
fn fitting(letters: &[Letter], room: usize) -> usize {
    let mut used = 0;
    let fits = |letter: &&Letter| {
        used += letter.0.width().unwrap_or(0);
        used <= room
    };
    letters.iter().take_while(fits).count()
}

/// Cuts what does not fit, and shows the cut.
pub fn clip(spans: Spans, room: usize) -> Spans {
    if width(&spans) <= room {
        return spans;
    }
    let letters = letters(&spans);
    let mut kept = join(&letters[..fitting(&letters, room.saturating_sub(1))]);
    kept.extend((room > 0).then(|| muted("…")));
    kept
}

/// Exactly `room` wide.
pub fn pad(spans: Spans, room: usize) -> Spans {
    let mut spans = clip(spans, room);
    spans.push(gap(room.saturating_sub(width(&spans))));
    spans
}

/// One part at each end of the line. The left gives way.
pub fn spread(left: Spans, right: Spans, room: usize) -> Line<'static> {
    let left = pad(left, room.saturating_sub(width(&right) + 1));
    [left, vec![gap(1)], right].concat().into()
}

/// Breaks at spaces where it can. `lead` starts the first line, and the rest hang under its end.
pub fn hang(lead: Spans, body: Spans, room: usize) -> Lines {
    let indent = width(&lead);
    let room = room.saturating_sub(indent).max(1);
    if width(&body) <= room {
        return vec![[lead, body].concat().into()];
    }
    let (letters, mut lines, mut lead) = (letters(&body), Lines::new(), lead);
    let mut rest = &letters[..];
    while !rest.is_empty() {
        let most = fitting(rest, room).max(1);
        let text_starts = rest.iter().position(|letter| letter.0 != ' ').unwrap_or(0);
        let end = match rest.get(..=most) {
            Some(reach) => reach.iter().rposition(|letter| letter.0 == ' '),
            None => None,
        };
        let end = end.filter(|&end| end > text_starts).unwrap_or(most);
        lines.push([lead, join(&rest[..end])].concat().into());
        lead = vec![gap(indent)];
        rest = &rest[end..];
        rest = &rest[rest.iter().take_while(|letter| letter.0 == ' ').count()..];
    }
    lines
}

/// Plain text in one style, keeping its own line ends.
pub fn paragraph(text: &str, style: Style, room: usize) -> Lines {
    text.lines().flat_map(|line| hang(vec![], vec![span(line, style)], room)).collect()
}

/// Puts `lead` before the first line, and as much space before the others.
pub fn indent(lead: Spans, lines: Lines) -> Lines {
    let space = vec![gap(width(&lead))];
    let leads = std::iter::once(lead).chain(std::iter::repeat(space));
    leads.zip(lines).map(|(lead, line)| [lead, line.spans].concat().into()).collect()
}

/// The blocks that have anything in them, with an empty line between each two.
pub fn stack(blocks: impl IntoIterator<Item = Lines>) -> Lines {
    let blocks: Vec<_> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
    blocks.join(&blank())
}

pub fn titled(title: &str, mut body: Lines) -> Lines {
    if !body.is_empty() {
        body.insert(0, span(title, theme::HEADING).into());
    }
    body
}

/// At most `rows` lines. If any are left out, the last ends with `more`.
pub fn shorten(mut lines: Lines, rows: usize, more: &str, room: usize) -> Lines {
    if lines.len() > rows {
        lines.truncate(rows);
        if let Some(last) = lines.last_mut() {
            *last = spread(std::mem::take(&mut last.spans), vec![muted(more)], room);
        }
    }
    lines
}

/// A bar in eighths of a cell. Anything above zero shows.
pub fn bar(share: f64, room: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * room as f64 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(lines: Lines) -> Vec<String> {
        lines.iter().map(Line::to_string).collect()
    }

    #[test]
    fn lines_hang_under_their_lead_and_long_words_break() {
        let lines = hang(vec![plain("1. ")], vec![plain("one two abcdefghij")], 10);
        assert_eq!(texts(lines), ["1. one two", "   abcdefg", "   hij"]);
    }

    #[test]
    fn wide_letters_count_twice() {
        assert_eq!(Line::from(clip(vec![plain("日本語")], 5)).to_string(), "日本…");
    }
}
