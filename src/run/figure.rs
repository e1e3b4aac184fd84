//! The figures of a run, by the names with which a lesson quotes them and makes claims about them.

use std::fmt;

use super::units::{count, figure, number, time};
use super::{Call, Measure, Op, Run};

#[derive(Clone, Copy, Debug)]
pub enum Figure<'r> {
    Nanoseconds(u64),
    Count(u64),
    Setting(i64),
    Element(f64),
    Reported(f64, &'r str),
}

impl Figure<'_> {
    pub fn value(self) -> f64 {
        match self {
            Self::Nanoseconds(whole) | Self::Count(whole) => whole as f64,
            Self::Setting(value) => value as f64,
            Self::Element(value) | Self::Reported(value, _) => value,
        }
    }
}

impl fmt::Display for Figure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match *self {
            Self::Nanoseconds(ns) => time(ns),
            Self::Count(whole) => count(whole),
            Self::Setting(value) => count(value),
            Self::Element(value) => number(value),
            Self::Reported(value, unit) => figure(value, unit),
        })
    }
}

impl Run {
    /// Takes a name such as `kernel` or `check.pos.wrong`.
    pub fn figure(&self, name: &str) -> Option<Figure<'_>> {
        use Figure::*;
        Some(match *name.split('.').collect::<Vec<_>>() {
            ["kernel"] => Nanoseconds(self.times()?.kernel_ns?),
            ["copies"] => Nanoseconds(self.times()?.copies_ns),
            ["waiting"] => Nanoseconds(self.times()?.waiting_ns),
            ["total"] => Nanoseconds(self.times()?.total_ns),
            ["stall"] => Count(self.queue.stall.as_ref()?.after_launches),
            ["limit"] => Count(self.limits().block_threads.into()),
            ["unchecked"] => Count(self.unchecked_calls().count() as u64),
            ["count", name] if !self.counts().is_empty() => {
                Count(serde_json::from_value::<Measure>(name.into()).ok()?.of(self.counts()))
            }
            ["setting", name] => Setting(*self.settings.get(name)?),
            ["report", name] => {
                let report = self.report(name)?;
                Reported(report.values.last()?.0, &report.unit)
            }
            ["check", name, field] => {
                let check = self.check(name)?;
                let sample = check.first_wrong.first().or(check.samples.first());
                match field {
                    "wrong" => Count(check.wrong),
                    "total" => Count(check.total),
                    "untouched" => Count(check.untouched),
                    "got" => Element(sample?.got.0),
                    "want" => Element(sample?.want.0),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// The allocations, copies, fills, waits and launches whose failure the program would not see.
    pub fn unchecked_calls(&self) -> impl Iterator<Item = &Call> {
        let is_read_after = |launch: &Call| {
            let mut tests = self.calls.iter().filter(|it| it.op == Op::ReadError && it.checked);
            tests.any(|test| test.last > launch.last)
        };
        self.calls.iter().filter(move |call| match call.op {
            Op::Launch(_) => !is_read_after(call),
            Op::Allocate { .. } | Op::Copy(_) | Op::Fill { .. } | Op::Wait => !call.checked,
            _ => false,
        })
    }
}
