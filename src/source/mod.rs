//! A CUDA program as text: its files, its tokens and its top-level items.

pub mod calls;
pub mod dropped;
pub mod flags;
pub mod item;
pub mod parameters;
mod program;
pub mod rewrite;
pub mod scopes;
pub mod token;

pub use program::*;

pub fn parse(text: &str) -> Option<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_cuda::LANGUAGE.into()).ok()?;
    parser.parse(text, None)
}
