//! The counts of whole programs, one against the other.

use super::notes::brief;
use super::{Row, Tone};
use crate::run::units::{count, rounded};
use crate::run::{KernelProfile, Measure};

/// Those that make a kernel slower as they rise, the most telling first.
const COSTS: [Measure; 9] = [
    Measure::GlobalLoadSectors,
    Measure::GlobalStoreSectors,
    Measure::SharedWavefronts,
    Measure::GlobalAtomics,
    Measure::AtomicCollisions,
    Measure::LocalRequests,
    Measure::SplitBranches,
    Measure::Instructions,
    Measure::Launches,
];
const SIZES: [Measure; 5] = [
    Measure::GlobalLoadRequests,
    Measure::GlobalStoreRequests,
    Measure::SharedAtomics,
    Measure::Operations,
    Measure::Threads,
];
/// A smaller change is not worth telling.
const NOTABLE_RATIO: f64 = 1.05;

pub fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::Launches => "launches",
        Measure::Blocks => "blocks",
        Measure::Threads => "threads",
        Measure::Instructions => "warp instructions",
        Measure::Operations => "floating-point operations",
        Measure::SplitBranches => "warp splits",
        Measure::GlobalLoadRequests => "global load requests",
        Measure::GlobalLoadSectors => "sectors loaded",
        Measure::IdealGlobalLoadSectors => "sectors that its loads need",
        Measure::GlobalStoreRequests => "global store requests",
        Measure::GlobalStoreSectors => "sectors stored",
        Measure::IdealGlobalStoreSectors => "sectors that its stores need",
        Measure::SharedWavefronts => "shared wavefronts",
        Measure::IdealSharedWavefronts => "wavefronts that its requests need",
        Measure::GlobalAtomics => "global atomics",
        Measure::SharedAtomics => "shared atomics",
        Measure::AtomicCollisions => "colliding atomics",
        Measure::LocalRequests => "local memory requests",
    }
}

#[derive(Clone, Copy)]
pub struct Change {
    pub measure: Measure,
    pub before: u64,
    pub after: u64,
}

impl Change {
    fn factor(self) -> f64 {
        self.before.max(self.after) as f64 / self.before.min(self.after) as f64
    }

    /// `None` where it is neither better nor worse.
    fn is_better(self) -> Option<bool> {
        (COSTS.contains(&self.measure) && self.factor() >= NOTABLE_RATIO)
            .then_some(self.after < self.before)
    }

    fn ratio(self) -> String {
        match (self.before, self.after) {
            (before, after) if before == after => "the same".to_owned(),
            (0, _) => "new".to_owned(),
            (_, 0) => "gone".to_owned(),
            _ if self.factor() < 1.005 => "about the same".to_owned(),
            (before, after) => format!(
                "{}× {}",
                rounded(self.factor()),
                if after < before { "fewer" } else { "more" }
            ),
        }
    }

    fn tone(self) -> Tone {
        self.is_better()
            .map_or(Tone::Muted, |is_better| if is_better { Tone::Good } else { Tone::Bad })
    }
}

/// Without the counts that are 0 in both.
pub fn changes(before: &[KernelProfile], after: &[KernelProfile]) -> Vec<Change> {
    let change =
        |measure: Measure| Change { measure, before: measure.of(before), after: measure.of(after) };
    COSTS.into_iter().chain(SIZES).map(change).filter(|it| it.before.max(it.after) > 0).collect()
}

/// For one program or two, each with its label. The ratios are of the second to the first.
pub fn table(sides: &[(&str, &[KernelProfile])], room: usize) -> Vec<Row> {
    const NAME: usize = 26;
    let (Some(first), Some(last)) = (sides.first(), sides.last()) else { return Vec::new() };
    let cell = (room.saturating_sub(NAME + 16) / sides.len()).clamp(8, 18);
    let figure =
        |number: u64| if count(number).len() < cell { count(number) } else { brief(number) };
    let label = |side: &(&str, _)| {
        let ending: String =
            side.0.chars().skip(side.0.chars().count().saturating_sub(cell - 1)).collect();
        (format!("{ending:>cell$}"), Tone::Strong)
    };
    let heading = [(" ".repeat(NAME), Tone::Plain)].into_iter().chain(sides.iter().map(label));
    let line = |change: Change| {
        let figures = sides
            .iter()
            .map(|side| (format!("{:>cell$}", figure(change.measure.of(side.1))), Tone::Plain));
        let ratio = (sides.len() > 1).then(|| (format!("  {}", change.ratio()), change.tone()));
        [(format!("{:NAME$}", name(change.measure)), Tone::Muted)]
            .into_iter()
            .chain(figures)
            .chain(ratio)
            .collect()
    };
    [heading.collect()].into_iter().chain(changes(first.1, last.1).into_iter().map(line)).collect()
}

/// What an edit made better and worse. Empty if it did neither.
pub fn since(before: &[KernelProfile], after: &[KernelProfile]) -> Row {
    const MOST: usize = 2;
    let mut all = changes(before, after);
    all.sort_by_key(|change| std::cmp::Reverse(change.before.abs_diff(change.after)));
    let part = |(is_better, word, tone)| {
        let own = all.iter().filter(|change| change.is_better() == Some(is_better)).take(MOST);
        let named: Vec<_> = own.map(|it| format!("{} {}", name(it.measure), it.ratio())).collect();
        (!named.is_empty()).then(|| (format!("{word}: {}. ", named.join(", ")), tone))
    };
    [(true, "Better", Tone::Good), (false, "Worse", Tone::Bad)]
        .into_iter()
        .filter_map(part)
        .collect()
}
