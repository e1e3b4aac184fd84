//! What the observers keep from one launch to the next, and their findings so far.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::coverage::{self, Gap, Probe};
use super::facts::{Element, Fact, Sighting};
use super::finite;
use super::footprint::{Footprint, Tracks};
use super::record::{Record, Users};
use super::shadow::Stretch;
use super::watch::{Role, Watch, Wishes};
use super::words::Words;
use crate::run::{Dim3, Finding, FindingKind, Severity, Site, ThreadMap};
use crate::sim::exec::{BufferIndex, Effect, Mishap, PointId, Region};
use crate::sim::locked;
use crate::source::Program;
use crate::trace::{Entry, Trace};

const MAX_FINDINGS: usize = 50;
const MAX_CLOSE_LOOKS: usize = 64;
const MAX_MAPPED_LAUNCHES: usize = 8;
/// A program with one of these means to have numbers that are not finite.
const DELIBERATE: [&str; 16] = [
    "INFINITY",
    "NAN",
    "HUGE_VAL",
    "HUGE_VALF",
    "infinity",
    "quiet_NaN",
    "nan",
    "nanf",
    "CUDART_INF",
    "CUDART_INF_F",
    "CUDART_NAN",
    "CUDART_NAN_F",
    "__int_as_float",
    "__longlong_as_double",
    "isnan",
    "isinf",
];

pub struct Ledger {
    /// Indexed by [`BufferIndex`].
    pub records: Vec<Record>,
    pub reporter: Reporter,
}

/// A launch, as findings name it.
pub struct Occasion<'o> {
    pub kernel: &'o str,
    pub site: &'o Site,
    /// Where its arguments point.
    pub pointers: &'o [(BufferIndex, u64)],
}

/// What the blocks of a launch saw, in their order.
#[derive(Default)]
pub struct Seen {
    pub sightings: Vec<Sighting>,
    pub probes: Vec<Probe>,
}

struct OpenGap {
    gap: Gap,
    finding: Finding,
    /// The host has fetched the element, or can see it.
    is_used: bool,
}

pub struct Reporter {
    trace: &'static Trace,
    program: &'static Program,
    reported: Vec<(FindingKind, Severity, Site)>,
    /// One race stands for all those of its severity on its region in its kernel.
    raced: FxHashSet<(String, Region, bool)>,
    /// The barriers that threads have been seen to skip, by kernel.
    skipped: FxHashSet<(String, PointId)>,
    gaps: Vec<OpenGap>,
    looked_at: Vec<(Site, Dim3, Dim3)>,
    /// `None` if no maps are wanted.
    mapped: Option<Vec<Site>>,
    expects_finite: bool,
}

impl Reporter {
    pub fn report(&mut self, finding: Finding) {
        let key = (finding.kind, finding.severity, finding.site.clone());
        if self.reported.len() < MAX_FINDINGS && !self.reported.contains(&key) {
            self.expects_finite &= finding.kind != FindingKind::NotFinite;
            self.trace.log(&Entry::Finding(finding));
            self.reported.push(key);
        }
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.reported.iter().any(|reported| reported.0 == kind)
    }

    pub fn wishes(&mut self, site: &Site, grid: Dim3, block: Dim3) -> Wishes {
        let shape = (site.clone(), grid, block);
        let close_look = self.looked_at.len() < MAX_CLOSE_LOOKS && !self.looked_at.contains(&shape);
        self.looked_at.extend(close_look.then_some(shape));
        let mapped = self
            .mapped
            .as_mut()
            .filter(|sites| sites.len() < MAX_MAPPED_LAUNCHES && !sites.contains(site));
        let map = mapped.map(|sites| sites.push(site.clone())).is_some();
        Wishes { footprint: false, close_look, map, finite_results: self.expects_finite }
    }

    /// Reports what a launch showed, and gives its footprint if that was wished for.
    pub fn conclude(&mut self, watch: &Watch, occasion: &Occasion, seen: &Seen) -> Footprint {
        let words = Words {
            watch,
            program: self.program,
            kernel: occasion.kernel,
            launched_at: occasion.site,
        };
        for sighting in &seen.sightings {
            let kernel = occasion.kernel.to_owned();
            let is_news = match sighting.fact {
                Fact::Race { element, kind, .. } => {
                    self.raced.insert((kernel, element.region, kind.is_harmless()))
                }
                Fact::NotFinite {
                    element: element @ Element { region: Region::Buffer(index), .. },
                    ..
                } => {
                    self.expects_finite
                        && finite::is_still_there(element, watch.launch.space.extent(index).bytes)
                }
                // Excusing a barrier means reading the source, which a loop of launches must not repeat.
                Fact::Mishap(Mishap::SkippedBarrier { elsewhere: false, .. }) => {
                    self.skipped.insert((kernel, sighting.point))
                }
                _ => true,
            };
            is_news
                .then(|| words.finding(sighting))
                .flatten()
                .into_iter()
                .for_each(|finding| self.report(finding));
        }
        self.look_for_gap(&words, occasion, &seen.probes);
        for (region, map) in std::mem::take(&mut *locked(&watch.maps)).finished() {
            let (kernel, launch) = (occasion.kernel.to_owned(), occasion.site.clone());
            self.trace.log(&Entry::ThreadMap(ThreadMap {
                kernel,
                launch,
                buffer: words.name(region),
                ..map
            }));
        }
        if watch.wishes.footprint { footprint(&words) } else { Footprint::default() }
    }

    fn look_for_gap(&mut self, words: &Words, occasion: &Occasion, probes: &[Probe]) {
        let starts =
            |buffer| occasion.pointers.iter().filter(|it| it.0 == buffer).map(|it| it.1).collect();
        let Some(gap) = coverage::gap(probes, words.watch.launch, &starts) else { return };
        let Some(watched) = words.watch.get(gap.buffer) else { return };
        if watched.role != Role::Stamped || !watched.shadow.was_touched(gap.offset) {
            let is_used = !gap.writes || watched.record.is_host_visible;
            self.gaps.push(OpenGap { gap, finding: words.gap(gap), is_used });
        }
    }
}

fn footprint(words: &Words) -> Footprint {
    let mut tracks = Vec::new();
    let is_private = |it: &Stretch| !words.watch.launch.point(it.point).is_system_wide;
    for (buffer, watched) in words.watch.touched() {
        for (effect, found) in [Effect::Read, Effect::Write, Effect::Update]
            .into_iter()
            .zip(watched.shadow.stretches())
        {
            let stretches = found
                .into_iter()
                .filter(is_private)
                .map(|stretch| (stretch.offsets, words.site(stretch.point)));
            tracks.push(Tracks { buffer, effect, stretches: stretches.collect() });
        }
    }
    Footprint { what: format!("the kernel `{}` on {}", words.kernel, words.launched_at), tracks }
}

impl Ledger {
    pub fn new(trace: &'static Trace, program: &'static Program, draws_maps: bool) -> Self {
        let reporter = Reporter {
            reported: Vec::new(),
            raced: FxHashSet::default(),
            skipped: FxHashSet::default(),
            gaps: Vec::new(),
            looked_at: Vec::new(),
            mapped: draws_maps.then(Vec::new),
            expects_finite: !program.mentions(&DELIBERATE),
            trace,
            program,
        };
        Self { records: Vec::new(), reporter }
    }

    /// `launch` is equal for launches with the same kernel, shape and arguments.
    pub fn note_written(&mut self, launch: u64, written: Vec<(BufferIndex, Vec<Range<u64>>)>) {
        for (index, ranges) in written {
            let record = &mut self.records[index.0 as usize];
            let is_only_user = [Users::None, Users::One(launch)].contains(&record.users);
            record.users = if is_only_user { Users::One(launch) } else { Users::Several };
            for range in ranges {
                record.defined.insert(range.clone());
                record.stored.insert(range);
            }
        }
    }

    pub fn note_fetched(&mut self, buffer: BufferIndex, offsets: &Range<u64>) {
        for open in &mut self.reporter.gaps {
            open.is_used |= open.gap.buffer == buffer && offsets.contains(&open.gap.offset);
        }
    }

    /// No launch can close these gaps any more: those of one buffer, or all.
    pub fn report_gaps(&mut self, only: Option<BufferIndex>) {
        let is_due = |open: &mut OpenGap| only.is_none_or(|buffer| buffer == open.gap.buffer);
        for OpenGap { gap, finding, is_used } in
            self.reporter.gaps.extract_if(.., is_due).collect::<Vec<_>>()
        {
            let record = &self.records[gap.buffer.0 as usize];
            let is_closed = if gap.writes {
                record.stored.has(gap.offset)
            } else {
                record.users == Users::Several
            };
            if is_used && !is_closed {
                self.reporter.report(finding);
            }
        }
    }
}
