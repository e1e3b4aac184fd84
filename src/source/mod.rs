//! A CUDA program as text: its files, its tokens and its top-level items.

pub mod calls;
pub mod dropped;
pub mod flags;
pub mod function;
pub mod item;
pub mod products;
mod program;
pub mod rewrite;
pub mod statements;
pub mod stores;
pub mod token;

pub use program::*;
