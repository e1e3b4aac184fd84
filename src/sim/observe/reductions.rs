//! Partial results that nobody added up.
//!
//! In a tree reduction one statement writes ever fewer elements, until it writes one. Each of the
//! others must be read again, or its share is lost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::sightings::Element;
use crate::sim::exec::{Access, Effect, Launch, PointId, Region, Strength, lanes};

/// A block that makes more accesses than this to what it has written is no plain tree.
const MAX_ACCESSES: u32 = 2048;

#[derive(Clone, Copy)]
struct Written {
    point: PointId,
    thread: u16,
    /// How many barriers came before.
    round: u32,
    bytes: u32,
    is_zero: bool,
    was_read: bool,
}

/// Follows the first block of a launch.
#[derive(Default)]
pub struct Reductions {
    regions: BTreeMap<Region, BTreeMap<u64, Written>>,
    accesses: u32,
    round: u32,
}

/// The statement that wrote the total, and each thread whose result was lost.
pub type Loss = (PointId, Vec<(u16, Element)>);

impl Reductions {
    pub fn pass_barrier(&mut self) {
        self.round += 1;
    }

    /// Tells whether it is worth going on.
    pub fn follow(&mut self, access: &Access) -> bool {
        let at = &access.at;
        if access.about.effect == Effect::Write
            && !matches!(access.about.strength, Strength::Atomic(_))
        {
            let written = self.regions.entry(access.region).or_default();
            for lane in lanes(at.mask) {
                let (point, thread, is_zero) =
                    (at.point, at.thread(lane), access.stored(lane) == 0);
                let entry = Written {
                    point,
                    thread,
                    round: self.round,
                    bytes: at.bytes,
                    is_zero,
                    was_read: false,
                };
                written.insert(at.offset(lane), entry);
            }
            self.accesses += 1;
        } else if let Some(written) = self.regions.get_mut(&access.region) {
            for start in lanes(at.mask).map(|lane| at.offset(lane)) {
                written
                    .range_mut(start..start + u64::from(at.bytes))
                    .for_each(|(_, it)| it.was_read = true);
            }
            self.accesses += 1;
        }
        self.accesses < MAX_ACCESSES
    }

    pub fn losses(&self, launch: &Launch) -> impl Iterator<Item = Loss> {
        self.regions.iter().filter_map(|(region, written)| loss_in(*region, written, launch))
    }
}

fn loss_in(region: Region, written: &BTreeMap<u64, Written>, launch: &Launch) -> Option<Loss> {
    let (threads, is_shared) = (launch.block.count(), matches!(region, Region::Shared(_)));
    // Of the last round's writes, the first in memory.
    let (&home, root) = written.iter().min_by_key(|(_, write)| Reverse(write.round))?;
    // An unrolled loop makes several instructions of one statement.
    let site = launch.point(root.point).site.as_ref()?;
    let is_in_tree = |write: &Written| {
        let about = launch.point(write.point);
        about.site.as_ref() == Some(site) && about.combines && !about.is_in_library
    };
    let tree = || written.iter().filter(|(_, write)| is_in_tree(write));
    let distinct =
        |part: fn(&Written) -> u32| tree().map(|(_, it)| part(it)).collect::<BTreeSet<_>>().len();
    // A loop that stops a round early leaves two. In global memory those may be for the host to add,
    // and a tree that does not end at its start may be a scan.
    let in_last_round = tree().filter(|(_, write)| write.round == root.round).count();
    let ends_in_one = match is_shared {
        true => in_last_round <= 2,
        false => in_last_round == 1 && tree().all(|(&offset, _)| offset >= home),
    };
    let is_tree = is_in_tree(root)
        && ends_in_one
        && distinct(|write| write.round) >= if threads < 8 { 2 } else { 3 }
        && distinct(|write| write.thread.into()) >= 3;
    // The first halving of an odd count drops the last thread's own value, unless that is padding.
    let is_odd_one_out = |write: &Written| {
        is_shared && threads % 2 == 1 && u64::from(write.thread) == threads - 1 && !write.is_zero
    };
    let unread = written.iter().filter(|&(&offset, write)| {
        !write.was_read && offset != home && (is_in_tree(write) || is_odd_one_out(write))
    });
    let lost = |(&offset, write): (&u64, &Written)| {
        (write.thread, Element { region, offset: offset as i64, bytes: write.bytes })
    };
    let unread: Vec<_> = unread.map(lost).collect();
    (is_tree && !unread.is_empty()).then_some((root.point, unread))
}
