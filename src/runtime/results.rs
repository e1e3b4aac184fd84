//! What a program states through `workbench.h`: settings, checks and figures.

use std::ffi::{c_char, c_void};

use super::abi::{Class, RawSite, Scalar, text};
use super::runtime;
use crate::run::{Check, Number, Sample, Verdict};
use crate::trace::Entry;

const MAP_CELLS: usize = 256;
const SAMPLES: usize = 48;
const FIRST_WRONG: usize = 3;
const MAX_CHECKS: u32 = 1000;
const MAX_REPORTED_VALUES: u32 = 100_000;
/// A simulated run shows no figure in these units.
const TIME_UNITS: [&str; 5] = ["ns", "us", "µs", "ms", "s"];

#[derive(Default)]
pub struct Results {
    checks: u32,
    reported_values: u32,
    uploads: rustc_hash::FxHashSet<blake3::Hash>,
}

impl Results {
    pub fn note_upload(&mut self, bytes: &[u8]) {
        self.uploads.insert(blake3::hash(bytes));
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_param(name: *const c_char, value: i64) {
    runtime().trace.log(&Entry::Setting(text(name), value));
}

#[unsafe(no_mangle)]
extern "C" fn wb_report(name: *const c_char, value: f64, unit: *const c_char) {
    let (runtime, unit) = (&mut *runtime(), text(unit));
    let is_timed = TIME_UNITS.contains(&&*unit) || unit.ends_with("/s");
    if (runtime.is_live() || !is_timed) && runtime.results.reported_values < MAX_REPORTED_VALUES {
        runtime.results.reported_values += 1;
        runtime.trace.log(&Entry::Report { name: text(name), unit, value: Number(value) });
    }
}

/// # Safety
/// `got`, `want` and, unless it is null, `before` each hold `n` values of the type `scalar`.
#[unsafe(no_mangle)]
unsafe extern "C" fn wb_check(
    site: RawSite,
    name: *const c_char,
    scalar: Scalar,
    got: *const c_void,
    want: *const c_void,
    before: *const c_void,
    n: i64,
    tolerance: f64,
) -> u64 {
    let (n, width) = (n.max(0) as usize, scalar.bytes as usize);
    let arrays = [got, want, before];
    // SAFETY: `compare` asks only for indices below `n`, and for `before` only if there is one.
    let mut check = unsafe {
        match (scalar.class, width) {
            // The commonest type, and the one that comes in millions.
            (Class::Real, 4) => compare(n, tolerance, !before.is_null(), |array, index| {
                (*arrays[array].cast::<f32>().add(index)).into()
            }),
            _ => compare(n, tolerance, !before.is_null(), |array, index| {
                scalar.number(arrays[array].byte_add(index * width))
            }),
        }
    };
    let (runtime, wrong) = (&mut *runtime(), check.wrong);
    (check.name, check.site) = (text(name), runtime.calls.resolve(site));
    if runtime.conditions.skip_kernels {
        // SAFETY: as the caller promises.
        let reference = unsafe { std::slice::from_raw_parts(want.cast(), n * width) };
        check.want_was_uploaded = runtime.results.uploads.contains(&blake3::hash(reference));
    }
    if runtime.results.checks < MAX_CHECKS || (wrong > 0 && runtime.results.checks < 2 * MAX_CHECKS)
    {
        runtime.results.checks += 1;
        runtime.trace.log(&Entry::Check(check));
    }
    wrong
}

/// `value(array, index)` reads array 0, the result; 1, the reference; or 2, the values before.
fn compare(
    n: usize,
    tolerance: f64,
    has_before: bool,
    value: impl Fn(usize, usize) -> f64,
) -> Check {
    let sample = |index| Sample {
        index: index as u64,
        got: Number(value(0, index)),
        want: Number(value(1, index)),
    };
    let mut check = Check { total: n as u64, tolerance: Number(tolerance), ..Check::default() };
    let (cells, mut digest) = (n.min(MAP_CELLS), 0u64);
    for cell in 0..cells {
        let mut counts = [0u64; Verdict::ALL.len()];
        for index in cell * n / cells..(cell + 1) * n / cells {
            let (got, want) = (value(0, index), value(1, index));
            digest = digest.rotate_left(7).wrapping_add(want.to_bits());
            if (got - want).abs() <= tolerance * want.abs().max(1.0) {
                continue;
            }
            let verdict = match got {
                _ if got.is_nan() => Verdict::Nan,
                _ if has_before && got == value(2, index) => Verdict::Untouched,
                _ => Verdict::Wrong,
            };
            counts[verdict as usize] += 1;
            check.last_wrong = Some(index as u64);
            if check.first_wrong.len() < FIRST_WRONG {
                check.first_wrong.push(sample(index));
            }
        }
        check.wrong += counts.iter().sum::<u64>();
        check.nan += counts[Verdict::Nan as usize];
        check.untouched += counts[Verdict::Untouched as usize];
        let commonest =
            Verdict::ALL.into_iter().rev().max_by_key(|verdict| counts[*verdict as usize]);
        check.map.extend(commonest.map(Verdict::letter));
    }
    let samples = n.min(SAMPLES);
    check.samples = (0..samples).map(|number| sample(number * n / samples)).collect();
    check.want_digest = format!("{digest:016x}");
    check
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_wrong_element_is_told_apart() {
        let arrays = [[1.0, 5.0, f64::NAN, 0.0], [1.000_001, 2.0, 3.0, 4.0], [0.0; 4]];
        let check = compare(4, 1e-5, true, |array, index| arrays[array][index]);
        assert_eq!((check.wrong, check.nan, check.untouched, &*check.map), (3, 1, 1, ".xnu"));
        assert_eq!((check.first_wrong[0].index, check.last_wrong), (1, Some(3)));
    }
}
