//! Code that is compiled for each set of vector instructions, and runs with the CPU's best.

use pulp::{Arch, Simd, WithSimd};

#[derive(Clone, Copy, Default)]
pub struct Vectors(Arch);

/// pulp takes closures too, but through `FnOnce`, whose shim is not inlined and so stays plain code.
struct Work<F>(F);

impl<R, F: FnMut() -> R> WithSimd for Work<F> {
    type Output = R;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) -> R {
        (self.0)()
    }
}

impl Vectors {
    /// Only what is inlined into `work` gains, so mark it and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnMut() -> R) -> R {
        self.0.dispatch(Work(work))
    }
}
