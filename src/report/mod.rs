//! Runs as plain text and as JSON.

pub mod rows;
