//! Drawing that knows nothing of lessons or runs: colours, styled text, prose, code and charts.

mod canvas;
pub mod chart;
pub mod highlight;
pub mod prose;
pub mod text;
pub mod theme;

pub use canvas::*;
