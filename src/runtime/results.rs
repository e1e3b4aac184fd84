//! What a program states through `workbench.h`: settings, checks and figures.

use super::{Backend, runtime, tracer};
use crate::api::{Address, host_bytes, text};
use crate::compile::Scalar;
use crate::run::{Check, Number, Sample, Verdict};
use crate::tape;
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
extern "C" fn wb_param(name: Address, value: i64) {
    tracer().trace.log(&Entry::Setting(text(name), value));
}

#[unsafe(no_mangle)]
extern "C" fn wb_report(name: Address, value: f64, unit: Address) {
    let (tracer, unit) = (&mut *tracer(), text(unit));
    let is_timed = TIME_UNITS.contains(&&*unit) || unit.ends_with("/s");
    if (tracer.is_live() || !is_timed) && tracer.results.reported_values < MAX_REPORTED_VALUES {
        tracer.results.reported_values += 1;
        tracer.trace.log(&Entry::Report { name: text(name), unit, value: Number(value) });
    }
}

/// `got`, `want` and, unless it is null, `before` each hold `n` values of the type `scalar`.
#[unsafe(no_mangle)]
extern "C" fn wb_check(
    _unused: i32,
    name: Address,
    scalar: Scalar,
    got: Address,
    want: Address,
    before: Address,
    n: i64,
    tolerance: f64,
) -> u64 {
    let (n, width) = (n.max(0) as usize, scalar.bytes as usize);
    let arrays = [got, want, before]
        .map(|at| if at == 0 { &[] } else { host_bytes(at, (n * width) as u64) });
    let mut check = match (scalar.is_real, width) {
        // The commonest type, and the one that comes in millions.
        (true, 4) => compare(n, tolerance, before != 0, |array, index| {
            f32::from_le_bytes(arrays[array].as_chunks().0[index]).into()
        }),
        _ => compare(n, tolerance, before != 0, |array, index| {
            scalar.number(&arrays[array][index * width..][..width])
        }),
    };
    let caller = tracer().callers.on_stack();
    (check.name, check.site) = (text(name), tracer().callers.site(caller));
    if let Backend::Sim(sim) = runtime().backend {
        let Check { name, site, total: count, tolerance, .. } = check.clone();
        sim.note_check(tape::Check { name, site, address: got, scalar, count, tolerance }, arrays);
    }
    let (tracer, wrong) = (&mut *tracer(), check.wrong);
    if tracer.conditions.skip_kernels {
        check.want_was_uploaded = tracer.results.uploads.contains(&blake3::hash(arrays[1]));
    }
    if tracer.results.checks < MAX_CHECKS || (wrong > 0 && tracer.results.checks < 2 * MAX_CHECKS) {
        tracer.results.checks += 1;
        tracer.trace.log(&Entry::Check(check));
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
            let verdict = Verdict::of(got, want, tolerance, || has_before.then(|| value(2, index)));
            if verdict == Verdict::Right {
                continue;
            }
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
