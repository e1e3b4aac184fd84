//! What stands beside each line of a kernel.

use super::{Row, Tone};
use crate::engine::Profile;
use crate::run::AccessKind::{self, *};
use crate::run::units::{count, printable, rounded};
use crate::run::{Accesses, KernelProfile, LineProfile, Site, Split, WARP_LANES};
use crate::source::Program;

/// A gap of more lines than this is left out of a listing.
const CONTEXT_LINES: u32 = 3;
/// A branch that idles less than this share of its kernel's lanes is an edge's guard, or the like.
const NOTABLE_IDLING: f64 = 0.1;

/// As in `512`, `8,190` or `7.08M`.
pub fn brief(number: u64) -> String {
    let short = [(" trillion", "T"), (" billion", "G"), (" million", "M")];
    match number {
        ..1_000_000 => count(number),
        _ => short
            .into_iter()
            .fold(rounded(number as f64), |text, (long, letter)| text.replace(long, letter)),
    }
}

pub fn verb(accesses: &Accesses) -> &'static str {
    match accesses.kind {
        GlobalLoad | SharedLoad | ConstantLoad => "load",
        GlobalStore | SharedStore => "store",
        GlobalAtomic | SharedAtomic => "update",
    }
}

pub fn unit(accesses: &Accesses) -> &'static str {
    match accesses.kind {
        GlobalLoad | GlobalStore => "sector",
        SharedLoad | SharedStore | SharedAtomic => "wavefront",
        GlobalAtomic | ConstantLoad => "turn",
    }
}

pub fn several(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", brief(number), if number == 1 { "" } else { "s" })
}

fn marked(is_wasteful: bool, text: String) -> Row {
    match is_wasteful {
        true => vec![("! ".to_owned(), Tone::Bad), (text, Tone::Bad)],
        false => vec![("· ".to_owned(), Tone::Muted), (text, Tone::Plain)],
    }
}

fn of_accesses(accesses: &Accesses) -> Row {
    let (traffic, name) = (accesses.traffic, format!("{} {}", verb(accesses), accesses.array));
    if matches!(accesses.kind, GlobalAtomic | SharedAtomic) {
        let text = format!(
            "{name}: {}, {} collide",
            several(traffic.lanes, "atomic"),
            brief(traffic.collisions)
        );
        return marked(2 * traffic.collisions >= traffic.lanes, text);
    }
    let against = match traffic.waste() {
        0 => "the fewest".to_owned(),
        _ => format!("{}× the fewest", rounded(traffic.excess())),
    };
    let (requests, cost) =
        (several(traffic.requests, "request"), several(traffic.cost, unit(accesses)));
    marked(traffic.is_wasteful(), format!("{name}: {requests}, {cost}, {against}"))
}

fn idles_notably(kernel: &KernelProfile, line: &LineProfile) -> bool {
    let turns = kernel.steps().instructions as f64 * WARP_LANES as f64;
    line.steps.idled_lanes as f64 >= NOTABLE_IDLING * turns
}

/// Empty for a line that does not matter.
pub fn notes(kernel: &KernelProfile, line: &LineProfile) -> Vec<Row> {
    let (mut rows, steps) = (line.accesses.iter().map(of_accesses).collect::<Vec<_>>(), line.steps);
    if steps.split_branches > 0 {
        let text = format!(
            "branch: splits a warp in {} of {}",
            brief(steps.split_branches),
            several(steps.branches, "test")
        );
        rows.push(marked(idles_notably(kernel, line), text));
    }
    if steps.local_loads + steps.local_stores > 0 {
        let text = format!(
            "local memory: {}, {}",
            several(steps.local_loads, "load"),
            several(steps.local_stores, "store")
        );
        rows.push(marked(true, text));
    }
    let lanes = steps.mean_lanes();
    let is_busy = 10 * steps.instructions >= kernel.steps().instructions;
    if steps.instructions > 0 && lanes < 30.0 && (is_busy || !rows.is_empty()) {
        rows.push(marked(
            is_busy && lanes <= 20.0,
            format!("{} of 32 lanes active", rounded(lanes)),
        ));
    }
    rows
}

/// What a line's picture shows.
pub enum Subject<'l> {
    Accesses(&'l Accesses),
    Branch(Split),
}

/// By its wastefulness, its being of the kind that is looked for, and its size. The greater is worse.
pub type Rank = (bool, bool, u64);

/// The line's worst waste, or else its busiest access, if possible of the `wanted` kind.
fn subject<'l>(
    kernel: &KernelProfile,
    line: &'l LineProfile,
    wanted: Option<AccessKind>,
) -> Option<(Subject<'l>, Rank)> {
    let of_accesses = |it: &'l Accesses| {
        let is_wasteful = it.traffic.is_wasteful();
        let size = if is_wasteful { it.traffic.waste() } else { it.traffic.cost };
        (Subject::Accesses(it), (is_wasteful, wanted == Some(it.kind), size))
    };
    let idled_warps = line.steps.idled_lanes / WARP_LANES as u64;
    let branch = line
        .split
        .map(|it| (Subject::Branch(it), (idles_notably(kernel, line), false, idled_warps)));
    line.accesses.iter().map(of_accesses).chain(branch).max_by_key(|it| it.1)
}

/// A line that has a picture.
pub struct Stop<'p> {
    pub kernel: &'p KernelProfile,
    pub line: &'p LineProfile,
    pub subject: Subject<'p>,
    pub rank: Rank,
}

pub fn stops(kernel: &KernelProfile, wanted: Option<AccessKind>) -> impl Iterator<Item = Stop<'_>> {
    kernel.lines.iter().filter_map(move |line| {
        let (subject, rank) = subject(kernel, line, wanted)?;
        Some(Stop { kernel, line, subject, rank })
    })
}

/// The kind of access that a program wastes most on, which its cure should be drawn with too.
pub fn worst_kind(profile: &Profile) -> Option<AccessKind> {
    let (heaviest, _) = *profile.by_weight().first()?;
    match stops(heaviest, None).max_by_key(|stop| stop.rank)?.subject {
        Subject::Accesses(accesses) => Some(accesses.kind),
        Subject::Branch(_) => None,
    }
}

/// A line of a kernel's listing.
pub enum Entry<'k> {
    Header(&'k str),
    Gap,
    Line(Site, Option<&'k LineProfile>),
}

/// The lines that ran, with the short stretches between them, of the files that have any note.
pub fn listing(kernel: &KernelProfile) -> Vec<Entry<'_>> {
    let (mut entries, mut last) = (Vec::new(), None::<&Site>);
    let files = kernel.lines.chunk_by(|a, b| a.site.header == b.site.header);
    let matters = |lines: &&[LineProfile]| lines.iter().any(|line| !notes(kernel, line).is_empty());
    for line in files.filter(matters).flatten() {
        let site = &line.site;
        match last.filter(|last| last.header == site.header) {
            Some(last) if site.line - last.line > CONTEXT_LINES + 1 => entries.push(Entry::Gap),
            Some(last) => {
                let between = |line| Entry::Line(Site { line, ..site.clone() }, None);
                entries.extend((last.line + 1..site.line).map(between));
            }
            None => entries.extend(site.header.as_deref().map(Entry::Header)),
        }
        entries.push(Entry::Line(site.clone(), Some(line)));
        last = Some(site);
    }
    entries
}

/// The spaces that all the listing's code begins with.
pub fn margin(kernel: &KernelProfile, program: &Program) -> usize {
    let indent = |line: &LineProfile| {
        let text = printable(program.line(&line.site)?);
        Some(text.len() - text.trim_start_matches(' ').len())
    };
    kernel.lines.iter().filter_map(indent).min().unwrap_or(0)
}

/// A line's printable code, without the margin.
pub fn code(program: &Program, site: &Site, margin: usize) -> String {
    const MAX_LETTERS: usize = 400;
    let text = printable(program.line(site).unwrap_or_default().trim_end());
    let spaces = text.len() - text.trim_start_matches(' ').len();
    text[spaces.min(margin)..].chars().take(MAX_LETTERS).collect()
}
