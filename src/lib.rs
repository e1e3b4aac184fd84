//! The workbench's library. Imports point one way, from the views down to [`run`].

pub mod cli;
pub mod compile;
pub mod course;
pub mod device;
pub mod diagnose;
pub mod engine;
pub mod explain;
pub mod learner;
pub mod report;
pub mod run;
pub mod runtime;
pub mod source;
pub mod trace;
pub mod tui;
pub mod worker;
