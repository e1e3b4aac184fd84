//! The wording of a run's calls, results and times, for the text view and the TUI alike.
//! Every string here is already printable.

use std::path::Path;

use crate::engine::Outcome;
use crate::run::units::{self, bytes, count, number, printable, time};
use crate::run::{
    Call, Check, CompilerMessage, Direction, Ending, FindingKind, Memory, Number, Op, Pointer,
    Report, Run, Sample, Settings, Site,
};

/// How a row went. Its sign carries the meaning, so colour never has to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Good,
    Bad,
    /// The program ended inside the call.
    Unfinished,
}

impl Mark {
    pub fn of(good: bool) -> Self {
        if good { Self::Good } else { Self::Bad }
    }

    pub fn sign(self) -> char {
        match self {
            Self::Good => '✓',
            Self::Bad => '✗',
            Self::Unfinished => '…',
        }
    }
}

/// How a whole run went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Right,
    /// No fault was seen, and nothing holds the result to a reference.
    Unproven,
    Wrong,
}

impl Standing {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome.ok {
            true if outcome.run.checks.is_empty() => Self::Unproven,
            true => Self::Right,
            false => Self::Wrong,
        }
    }

    pub fn sign(self) -> char {
        match self {
            Self::Right => Mark::Good.sign(),
            Self::Unproven => '○',
            Self::Wrong => Mark::Bad.sign(),
        }
    }

    pub fn caveat(self) -> Option<&'static str> {
        (self == Self::Unproven).then_some(
            "No fault seen does not mean right. To hold a result to a reference, include \"workbench.h\" and call `wb::check(\"name\", got, want, n)`.",
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRow {
    pub site: Site,
    /// As in `copy to device 352 KiB` or `step<<<352, 256>>> ×2,000`.
    pub what: String,
    pub mark: Mark,
    /// As in `✓ 0` or `✗ 700`.
    pub code: String,
    /// For a line beneath the row, as in `cudaErrorInvalidValue, unchecked`.
    pub detail: Option<String>,
    /// GPU time of a launch or copy, or the length of a wait. `None` when simulated or refused.
    pub time: Option<String>,
    /// Set-up or clean-up that went well, which a view with little room can leave out.
    pub routine: bool,
    pub is_launch: bool,
}

/// One row for each of `run.calls`, in the same order.
pub fn calls(run: &Run) -> Vec<CallRow> {
    run.calls.iter().map(|call| call_row(run, call)).collect()
}

fn call_row(run: &Run, call: &Call) -> CallRow {
    let mark = if call.unfinished { Mark::Unfinished } else { Mark::of(!call.failed()) };
    let mut what = action(run, call);
    if call.count > 1 {
        what += &format!(" ×{}", count(call.count));
    }
    if let Some(header) = call.site.header.as_deref().and_then(|path| Path::new(path).file_name()) {
        what += &format!(" ({})", header.display());
    }
    let is_work =
        matches!(call.op, Op::Launch(_) | Op::Copy(_) | Op::Wait | Op::ReadError | Op::Opaque);
    let waited = (call.op == Op::Wait && call.host_ns > 0).then_some(call.host_ns);
    CallRow {
        site: call.site.clone(),
        what: printable(&what),
        mark,
        code: match mark {
            Mark::Unfinished => mark.sign().to_string(),
            _ => format!("{} {}", mark.sign(), call.code.0),
        },
        is_launch: call.launch().is_some(),
        detail: detail(run, call),
        time: call.gpu_ns().or(waited).filter(|_| mark == Mark::Good).map(time),
        routine: mark == Mark::Good && !is_work && !matches!(call.op, Op::Fill { .. }),
    }
}

fn action(run: &Run, call: &Call) -> String {
    let named = |verb: &str, pointer: Pointer| match pointer {
        Pointer::Buffer { id, .. } | Pointer::Freed { id } | Pointer::Shadow { id } => {
            let name = run.buffer(id).map_or("", |buffer| &buffer.name);
            format!("{verb} {name}").trim_end().to_owned()
        }
        Pointer::Null => format!("{verb} null"),
        Pointer::Host => format!("{verb} a host pointer"),
    };
    match &call.op {
        Op::Allocate { memory, bytes: size, buffer, .. } => {
            let verb = match memory {
                Memory::Managed => "allocate managed",
                Memory::Pinned => "allocate pinned",
                Memory::Device | Memory::Symbol => "allocate",
            };
            let head = buffer.map(|id| named(verb, Pointer::Buffer { id, offset: 0 }));
            format!("{} {}", head.as_deref().unwrap_or(verb), bytes(*size))
        }
        Op::Free { pointer } => named("free", *pointer),
        Op::Fill { to, bytes: size, .. } => format!("{} {}", named("fill", *to), bytes(*size)),
        Op::Copy(copy) => {
            let manner = if copy.asynchronous { "async copy" } else { "copy" };
            let way = match copy.direction {
                Direction::HostToDevice => " to device",
                Direction::DeviceToHost => " to host",
                Direction::DeviceToDevice => " on device",
                Direction::HostToHost => " on host",
                Direction::Inferred | Direction::Invalid => "",
            };
            format!("{manner}{way} {}", bytes(copy.bytes))
        }
        Op::Launch(launch) => {
            let shared = match launch.shared_bytes {
                0 => String::new(),
                size => format!(", {size}"),
            };
            format!("{}<<<{}, {}{shared}>>>", call.name, launch.grid, launch.block)
        }
        Op::Wait | Op::ReadError | Op::Opaque | Op::Other => call.name.to_string(),
    }
}

fn detail(run: &Run, call: &Call) -> Option<String> {
    if call.unfinished {
        return Some("never returned".to_owned());
    }
    call.failed().then(|| {
        let mut detail = call.code.name().to_owned();
        if !call.checked {
            detail += ", unchecked";
        }
        if let Some(card) = run.card.filter(|_| call.code_from_card) {
            detail += &format!(", made by the {card} limits, not the driver");
        }
        detail
    })
}

/// As in `crashed with SIGSEGV on line 31`. `None` when the program exited with 0.
pub fn ending(run: &Run) -> Option<String> {
    (run.ending != Ending::default()).then(|| printable(&run.ending.to_string()))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckRow {
    pub name: String,
    pub mark: Mark,
    /// As in `90,000 of 90,000 wrong` or `all 90,000 right`.
    pub verdict: String,
    /// Where the wrong elements lie and what they are, as in `from [300] to [899], 600 untouched`.
    pub detail: Option<String>,
    /// The first wrong elements, or else the first element, as in `[0] got 1 want 1.012`.
    pub samples: Vec<String>,
}

/// One row for each of `run.checks`, in the same order.
pub fn checks(run: &Run) -> Vec<CheckRow> {
    run.checks.iter().map(check_row).collect()
}

fn check_row(check: &Check) -> CheckRow {
    let verdict = match (check.wrong, check.total) {
        (0, 1) => "right".to_owned(),
        (_, 1) => "wrong".to_owned(),
        (0, total) => format!("all {} right", count(total)),
        (wrong, total) => format!("{} of {} wrong", count(wrong), count(total)),
    };
    let mut details = Vec::new();
    if let (Some(first), Some(last)) = (check.first_wrong.first(), check.last_wrong)
        && (2..check.total).contains(&check.wrong)
    {
        details.push(format!("from [{}] to [{}]", count(first.index), count(last)));
    }
    for (amount, kind) in [(check.untouched, "untouched"), (check.nan, "NaN")] {
        match amount {
            0 => {}
            _ if check.total == 1 => details.push(kind.to_owned()),
            _ => details.push(format!("{} {kind}", count(amount))),
        }
    }
    let shown = match check.wrong {
        0 => check.samples.get(..1).unwrap_or_default(),
        _ => &check.first_wrong,
    };
    CheckRow {
        name: printable(&check.name),
        mark: Mark::of(check.wrong == 0),
        verdict,
        detail: (!details.is_empty()).then(|| details.join(", ")),
        samples: shown.iter().map(|sample| got_and_want(sample, check.total)).collect(),
    }
}

fn got_and_want(sample: &Sample, total: u64) -> String {
    let pair = format!("got {} want {}", number(sample.got.0), number(sample.want.0));
    if total == 1 { pair } else { format!("[{}] {pair}", count(sample.index)) }
}

/// A figure that the program reported, as in `bandwidth 55.1 GB/s`, or a curve's extent.
pub fn figure(report: &Report) -> String {
    let shown = |value: &Number| units::figure(value.0, &report.unit);
    let value = match report.values.as_slice() {
        [] => String::new(),
        [only] => shown(only),
        [first, .., last] => format!(
            "{} … {} ({} values)",
            shown(first),
            shown(last),
            count(report.values.len() as u64)
        ),
    };
    printable(&format!("{}  {value}", report.name))
}

/// As in `block=256 n=1000`.
pub fn settings(settings: &Settings) -> String {
    printable(
        &settings
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join(" "),
    )
}

pub fn message(message: &CompilerMessage) -> String {
    printable(
        &message
            .site
            .as_ref()
            .map_or(message.text.clone(), |site| format!("{site}: {}", message.text)),
    )
}

/// The row of [`times`] that these runs are about.
pub fn telling_time<'o>(runs: impl IntoIterator<Item = &'o Outcome>) -> &'static str {
    match runs.into_iter().find_map(|it| it.findings.first()).map(|it| it.kind) {
        Some(FindingKind::PageableCopies | FindingKind::RoundTrips) => "copies",
        Some(FindingKind::NoOverlap) => "waiting",
        _ => "kernel",
    }
}

/// A run in a few words: its worst symptom, and one row of its [`times`].
pub fn gist(outcome: &Outcome, time_of: &str) -> String {
    let run = &outcome.run;
    let error = run
        .failed_calls()
        .min_by_key(|call| call.first)
        .map(|call| format!("error {}", call.code.0));
    let wrong = checks(run)
        .into_iter()
        .find(|row| row.mark == Mark::Bad)
        .map(|row| format!("{} {}", row.name, row.verdict));
    let finding = || {
        outcome
            .findings
            .first()
            .filter(|_| !outcome.ok)
            .map(|finding| finding.kind.to_string().replace('-', " "))
    };
    let symptom = error.or(wrong).or_else(|| ending(run)).or_else(finding).unwrap_or_else(|| {
        if run.checks.is_empty() { "no fault seen" } else { "right" }.to_owned()
    });
    match times(run).iter().find(|row| row.name == time_of) {
        Some(row) => format!("{symptom}, {time_of} {}", row.text),
        None => symptom,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeRow {
    /// `kernel`, `copies`, `waiting` or `total`; `GPU` for the one row of a simulated run.
    pub name: &'static str,
    /// The length of the row's bar. `None` where there is no time to draw.
    pub ns: Option<u64>,
    /// As in `96 µs` or `never ran`.
    pub text: String,
}

pub fn times(run: &Run) -> Vec<TimeRow> {
    let timed = |name, ns| TimeRow { name, ns: Some(ns), text: time(ns) };
    let untimed = |name, text: &str| TimeRow { name, ns: None, text: text.to_owned() };
    let never_ran = (!run.any_kernel_ran()).then(|| untimed("kernel", "never ran"));
    let Some(times) = run.times() else {
        return never_ran.into_iter().chain([untimed("GPU", "no time: simulated")]).collect();
    };
    // A row's time may be scaled from a sample, and a fault takes the times not yet collected with it.
    let measured = |name, ns: Option<u64>, is_it: fn(&Op) -> bool| {
        let made = || run.calls.iter().filter(|call| is_it(&call.op) && !call.failed());
        let sign = match () {
            _ if made().any(|call| call.timed == 0) => "≥",
            _ if made().any(|call| call.timed < call.count) => "≈",
            _ => "",
        };
        ns.map(|ns| TimeRow { text: format!("{sign}{}", time(ns)), ..timed(name, ns) })
    };
    let kernel = measured("kernel", times.kernel_ns, |op| matches!(op, Op::Launch(_)));
    let lost = if run.failed_calls().any(|call| call.code.is_sticky()) {
        "never finished"
    } else {
        "not timed"
    };
    vec![
        never_ran.or(kernel).unwrap_or_else(|| untimed("kernel", lost)),
        measured(
            "copies",
            Some(times.copies_ns),
            |op| matches!(op, Op::Copy(copy) if copy.bytes > 0),
        )
        .expect("given a time"),
        timed("waiting", times.waiting_ns),
        timed("total", times.total_ns),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Card, Dim3, ErrorCode, Launch, Source};

    fn launch(code: ErrorCode) -> Call {
        let launch = Launch {
            grid: Dim3::new(4, 1, 1),
            block: Dim3::new(513, 1, 1),
            shared_bytes: 0,
            stream: 0,
            arguments: Vec::new(),
            kernel_max_threads: None,
        };
        Call { name: "step".into(), op: Op::Launch(launch), code, count: 2000, ..Call::default() }
    }

    #[test]
    fn a_refused_launch_is_folded_marked_unchecked_and_never_ran() {
        let refused = Call { code_from_card: true, ..launch(ErrorCode::INVALID_VALUE) };
        let run = Run {
            source: Source::Gpu,
            card: Some(Card::Gtx280),
            calls: vec![refused],
            total_ns: Some(1500),
            ..Run::default()
        };
        let row = &calls(&run)[0];
        assert_eq!((&*row.what, &*row.code), ("step<<<4, 513>>> ×2,000", "✗ 1"));
        assert_eq!(
            row.detail.as_deref(),
            Some("cudaErrorInvalidValue, unchecked, made by the GTX 280 limits, not the driver")
        );
        let texts: Vec<_> = times(&run).into_iter().map(|row| row.text).collect();
        assert_eq!(texts, ["never ran", "0 ns", "0 ns", "1.5 µs"]);
    }

    #[test]
    fn a_simulated_run_has_no_time() {
        let run = Run { calls: vec![launch(ErrorCode::SUCCESS)], ..Run::default() };
        assert!(times(&run).iter().all(|row| row.ns.is_none() && row.text.contains("simulated")));
        assert_eq!(calls(&run)[0].time, None);
    }

    #[test]
    fn a_check_says_how_many_are_wrong_and_where() {
        let row = check_row(&Check {
            total: 9000,
            wrong: 6000,
            untouched: 6000,
            first_wrong: vec![Sample { index: 3000, got: Number(1.0), want: Number(1.012) }],
            last_wrong: Some(8999),
            ..Check::default()
        });
        assert_eq!(row.verdict, "6,000 of 9,000 wrong");
        assert_eq!(row.detail.as_deref(), Some("from [3,000] to [8,999], 6,000 untouched"));
        assert_eq!(row.samples, ["[3,000] got 1 want 1.012"]);
    }
}
