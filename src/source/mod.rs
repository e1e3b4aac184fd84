//! A CUDA program as text: its files, its tokens and its top-level items.

mod program;
pub mod token;

pub use program::*;
