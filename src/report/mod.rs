//! Runs as plain text and as JSON.
