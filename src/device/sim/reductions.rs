//! Partial results that nobody added up.
//!
//! In a tree reduction one statement writes ever fewer words, until it writes one. Each of the
//! others must be read again, or its share is lost.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::machine::Machine;
use super::memory::{RegionId, Space};
use super::shadow::{Cell, Manner, Stamp};
use crate::device::Address;
use crate::run::{FindingKind, Touch};
use crate::source::stores::is_assigned;
use crate::source::token::tokenize;

/// In global memory the first block's tree lies at the start: two doubles for each of 1,024 threads.
const GLOBAL_CELLS: usize = 4096;

struct Loss {
    /// The write of the total.
    root: Stamp,
    element_bytes: u64,
    unread: Vec<(Address, Stamp)>,
}

/// Looks at the block that has just finished.
pub fn find_unread_partial_results(machine: &mut Machine) {
    let had_barrier = machine.block.barrier_time > machine.block.start;
    let arguments = machine.launch.values.iter().filter(|_| had_barrier);
    let global = arguments.filter_map(|value| machine.regions.holding(*value.first()? as Address));
    let regions: Vec<_> = machine.library.shared.clone().chain(global).collect();
    for id in regions {
        let Some(Loss { root, element_bytes, unread }) = loss_in(machine, id) else { continue };
        for &(address, write) in &unread {
            machine.draw_as(id, address, element_bytes, write.thread().into(), Touch::UNREAD);
        }
        machine.report_at(FindingKind::UnreadPartialResult, root.place(), |machine| {
            format!(
                "Thread {} of block 0 leaves a partial result in {} that no thread reads, so its share never reaches the total. Check where the halving starts and stops: it loses an element at any odd count, and this block has {} threads.",
                unread[0].1.thread(),
                machine.element(id, unread[0].0, element_bytes),
                machine.launch.block.count()
            )
        });
    }
}

fn loss_in(machine: &Machine, id: RegionId) -> Option<Loss> {
    let (region, threads) = (&machine.regions.all[id], machine.launch.block.count());
    let is_shared = region.space == Space::Shared;
    let written = || {
        let addresses = (region.start..).step_by(region.shadow.cell_bytes() as usize);
        addresses
            .zip(region.shadow.all())
            .take(if is_shared { usize::MAX } else { GLOBAL_CELLS })
            .filter(|(_, cell)| cell.write.time() >= machine.block.start)
    };
    // Of the last round's writes, the first in memory.
    let (home, root) = written()
        .map(|(address, cell)| (address, cell.write))
        .min_by_key(|(_, write)| Reverse(write.time()))?;
    let tree =
        || written().map(|(_, cell)| cell.write).filter(|write| write.place() == root.place());
    let distinct = |part: fn(Stamp) -> u32| tree().map(part).collect::<BTreeSet<_>>().len();
    // A loop that stops a round early leaves two. In global memory those may be for the host to add,
    // and a tree that does not end at its start may be a scan.
    let last_round: BTreeSet<_> = tree().filter(|write| write.time() == root.time()).collect();
    let starts_at_root =
        || written().all(|(address, cell)| address >= home || cell.write.place() != root.place());
    let is_tree = root.manner() == Manner::Plain
        && if is_shared {
            last_round.len() <= 2
        } else {
            last_round.len() == 1 && starts_at_root()
        }
        && distinct(Stamp::time) >= if threads < 8 { 2 } else { 3 }
        && distinct(Stamp::thread) >= 3;
    if !is_tree {
        return None;
    }
    let element_bytes =
        tree().filter(|&write| write == root).count() as u64 * region.shadow.cell_bytes();
    // The first halving of an odd count drops the last thread's own value, unless that is padding.
    let is_odd_one_out = |address: Address, cell: &Cell| {
        let length = region.shadow.cell_bytes().min(region.span().end.saturating_sub(address));
        // SAFETY: the bytes lie within the region.
        let value = unsafe { std::slice::from_raw_parts(address as *const u8, length as usize) };
        is_shared
            && threads % 2 == 1
            && u64::from(cell.write.thread()) == threads - 1
            && value.iter().any(|&byte| byte != 0)
    };
    let unread: Vec<_> = written()
        .filter(|(_, cell)| cell.read.time() == 0 && cell.write != root)
        .filter(|(address, cell)| {
            cell.write.place() == root.place() || is_odd_one_out(*address, cell)
        })
        .map(|(address, cell)| (address, cell.write))
        .collect();
    (!unread.is_empty() && accumulates(machine, id, root.place())).then_some(Loss {
        root,
        element_bytes,
        unread,
    })
}

/// Whether the statement folds a value into its element. One that only moves a winner, as an argmax
/// does, rightly leaves losers unread.
fn accumulates(machine: &Machine, id: RegionId, place: u64) -> bool {
    // A kernel knows a global buffer by another name than the host does.
    let name = (machine.regions.all[id].space == Space::Shared).then(|| machine.region_name(id));
    let line = tokenize(machine.program.line(&machine.site(place)).unwrap_or_default());
    line.split(|token| token.text == ";").any(|statement| {
        let is_element = |at: usize| {
            statement[at + 1].text == "["
                && is_assigned(statement, at)
                && name.as_ref().is_none_or(|name| name == statement[at].text)
        };
        let Some(target) = (0..statement.len().saturating_sub(1)).find(|&at| is_element(at)) else {
            return false;
        };
        let mentions =
            statement.iter().filter(|token| token.text == statement[target].text).count();
        let is_compound =
            statement.windows(2).any(|pair| "+*|&^".contains(pair[0].text) && pair[1].text == "=");
        mentions >= 3 || (mentions == 2 && is_compound)
    })
}
