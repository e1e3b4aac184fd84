//! Runs as plain text, Markdown and JSON, and the wording that the TUI shares with them.

pub mod data;
pub mod figures;
pub mod handout;
pub mod json;
pub mod messages;
pub mod pictures;
pub mod profile;
pub mod rows;
pub mod steps;
pub mod story;
pub mod text;
pub mod words;
