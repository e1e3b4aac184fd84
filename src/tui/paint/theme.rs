//! The palette. Its mid-tones read on dark and light terminals alike, so nothing is detected and
//! the background is never painted. Every meaning has a mark or a word besides its colour.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::engine::Outcome;
use crate::report::rows::Standing;

const fn ink(index: u8) -> Style {
    Style::new().fg(Color::Indexed(index))
}

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = bold(PLAIN);
pub const MUTED: Style = ink(244);
pub const GOOD: Style = ink(29);
pub const BAD: Style = ink(167);
pub const CAUTION: Style = ink(166);
pub const ACCENT: Style = ink(32);
pub const VIOLET: Style = ink(134);
pub const TEAL: Style = ink(31);
pub const HEADING: Style = bold(ACCENT);
pub const SELECTED: Style = inverse(HEADING);

/// From cold to hot, for a share from 0 to 1.
pub fn level(share: f64) -> Style {
    const RAMP: [u8; 6] = [62, 32, 30, 64, 136, 166];
    ink(RAMP[(share * (RAMP.len() - 1) as f64).round() as usize])
}

/// Neighbours differ. The count is a prime, so that rows of blocks seldom repeat.
pub fn one_of_many(number: u32) -> Style {
    const INKS: [u8; 7] = [32, 166, 29, 134, 136, 31, 168];
    ink(INKS[number as usize % INKS.len()])
}

pub const fn bold(style: Style) -> Style {
    style.add_modifier(Modifier::BOLD)
}

pub const fn inverse(style: Style) -> Style {
    style.add_modifier(Modifier::REVERSED)
}

pub const fn verdict(ok: bool) -> Style {
    if ok { GOOD } else { BAD }
}

/// A tick or a cross, and a space.
pub fn mark(ok: bool) -> Span<'static> {
    Span::styled(if ok { "✓ " } else { "✗ " }, bold(verdict(ok)))
}

pub fn standing(side: &Outcome) -> Style {
    if Standing::of(side) == Standing::Unproven { ACCENT } else { verdict(side.ok) }
}

pub fn standing_mark(side: &Outcome) -> Span<'static> {
    Span::styled(format!("{} ", Standing::of(side).sign()), bold(standing(side)))
}
