//! The simulator: the program's kernels, compiled for the CPU, with every memory access watched.

use std::path::Path;
use std::sync::Arc;

use super::{Device, Observer};
use crate::run::{DeviceInfo, Site};

pub fn info() -> DeviceInfo {
    DeviceInfo {
        name: "Simulator".into(),
        compute: 90,
        multiprocessors: 4,
        memory_bytes: 8 << 30,
        ..DeviceInfo::default()
    }
}

pub struct Sim;

impl Sim {
    /// `files` are the names of the program's files, the main one first.
    pub fn open(
        _library: &Path,
        _files: &[String],
        _thread_maps: bool,
        _observer: Arc<dyn Observer>,
    ) -> anyhow::Result<Box<dyn Device>> {
        anyhow::bail!("the simulator is not built yet")
    }
}

/// For the worker's SIGSEGV handler. True means that the access may be tried again.
pub fn on_fault(_address: u64, _site: &dyn Fn() -> Option<Site>) -> bool {
    false
}
