//! Counts what warps do: their instructions, their branches, and what their accesses cost.

mod profiler;
mod sample;
mod sectors;
mod summary;
mod tally;

pub use profiler::{Profiler, Treatment};
pub use sample::Sample;
pub use summary::summarize;
pub use tally::Tally;
