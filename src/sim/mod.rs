//! The simulator: a runtime that stands in for NVIDIA's, an executor of PTX, and observers of that.

pub mod exec;
mod observe;
mod runtime;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use runtime::{Setup, Sim, info, on_fault};

/// A panic ends the worker, so a poisoned lock is never seen twice.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
