//! What one piece of a stream's work read and wrote, to hold against other streams and the host.

use std::ops::Range;

use super::record::Record;
use crate::run::{Fact, Observation, Site, Work};
use crate::sim::exec::{BufferIndex, Effect};

/// One kind of access to one buffer.
pub struct Tracks {
    pub buffer: BufferIndex,
    pub effect: Effect,
    /// Rising offsets, each with the line that touched them.
    pub stretches: Vec<(Range<u64>, Site)>,
}

#[derive(Default)]
pub struct Footprint {
    /// `None` for work that touches no memory.
    pub work: Option<Work>,
    pub tracks: Vec<Tracks>,
}

impl Tracks {
    fn first_in(&self, offsets: &Range<u64>) -> Option<u64> {
        let (own, _) = self
            .stretches
            .get(self.stretches.partition_point(|(own, _)| own.end <= offsets.start))?;
        (own.start < offsets.end).then(|| own.start.max(offsets.start))
    }
}

impl Footprint {
    /// Whether this work conflicts with a read or a write of one byte.
    pub fn conflicts_at(&self, buffer: BufferIndex, offset: u64, writes: bool) -> bool {
        let mut rivals = self
            .tracks
            .iter()
            .filter(|it| it.buffer == buffer && (writes || it.effect != Effect::Read));
        rivals.any(|tracks| tracks.first_in(&(offset..offset + 1)).is_some())
    }

    /// `other` is in another stream, and nothing orders the two.
    pub fn race_with(&self, other: &Self, records: &[Record]) -> Option<Observation> {
        let pairs = self
            .tracks
            .iter()
            .flat_map(|ours| other.tracks.iter().map(move |theirs| (ours, theirs)));
        let mut rivals = pairs.filter(|(ours, theirs)| {
            ours.buffer == theirs.buffer
                && (ours.effect != theirs.effect || ours.effect == Effect::Write)
        });
        rivals.find_map(|(ours, theirs)| {
            let (offset, site) = ours
                .stretches
                .iter()
                .find_map(|(own, site)| Some((theirs.first_in(own)?, site)))?;
            let fact = Fact::StreamRace {
                cell: records[ours.buffer.0 as usize].cell(offset as i64, 1),
                ours: (self.work.clone()?, ours.effect),
                theirs: (other.work.clone()?, theirs.effect),
            };
            Some(Observation { site: site.clone(), fact })
        })
    }
}
