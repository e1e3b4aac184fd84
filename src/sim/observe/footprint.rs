//! What one piece of a stream's work read and wrote, to hold against other streams and the host.

use std::ops::Range;

use super::record::Record;
use super::words::verb;
use crate::run::{Finding, FindingKind, Site};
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
    /// As in "the copy on line 12".
    pub what: String,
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
    pub fn race_with(&self, other: &Self, records: &[Record]) -> Option<Finding> {
        let pairs = self
            .tracks
            .iter()
            .flat_map(|ours| other.tracks.iter().map(move |theirs| (ours, theirs)));
        let mut rivals = pairs.filter(|(ours, theirs)| {
            ours.buffer == theirs.buffer
                && (ours.effect != theirs.effect || ours.effect == Effect::Write)
        });
        rivals.find_map(|(ours, theirs)| {
            let (offset, site) = ours.stretches.iter().find_map(|(own, site)| Some((theirs.first_in(own)?, site)))?;
            let record = &records[ours.buffer.0 as usize];
            let message = format!(
                "T{} {} `{}[{}]` while {} {} it in another stream, and no event or wait orders the two. The result depends on which comes first, even if it looks right in this run.",
                &self.what[1..],
                verb(ours.effect),
                record.name,
                offset / record.element_bytes(1),
                other.what,
                verb(theirs.effect)
            );
            Some(Finding::error(FindingKind::Race, site.clone(), message))
        })
    }
}
