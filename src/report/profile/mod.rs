//! A profile in words and pictures, as rows that the terminal interface and plain text both show.

pub mod facts;
pub mod json;
pub mod lanes;
pub mod notes;
pub mod roofline;
pub mod table;
pub mod text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Muted,
    Strong,
    Good,
    Bad,
}

/// The pieces of a row. They can hold the user's text: pass each through `printable`.
pub type Row = Vec<(String, Tone)>;

fn row(text: impl Into<String>, tone: Tone) -> Row {
    vec![(text.into(), tone)]
}

fn paragraph(text: &str, tone: Tone, room: usize) -> Vec<Row> {
    super::text::wrapped(text, "", room).lines().map(|line| row(line, tone)).collect()
}

/// The terms of a profile, for a reader who is new to them.
pub const TERMS: &str = "A warp is 32 threads that run together, and each is one of its lanes. A request is one warp's load or store. Global memory serves it in sectors of 32 bytes. Shared memory serves it in wavefronts, each of which takes one word from each of 32 banks.";
