//! Work that no thread did: elements beyond the grid.
//!
//! To tell a grid that is too small from a buffer that is merely large, one thread just beyond the
//! grid runs on trial, and all that it writes is undone. If the kernel's own guard lets it work on
//! an element that no launch ever handles, the grid was too small.

use super::access::Access;
use super::block::{self, Stop};
use super::machine::{Machine, machine};
use super::memory::{RegionId, Space};
use super::shadow::{Cell, Manner, Time};
use crate::device::Address;
use crate::run::units::count;
use crate::run::{Dim3, FindingKind, Site};

const MAX_TRIAL_ACCESSES: usize = 100_000;
const MAX_TRIED_LAUNCHES: usize = 64;

#[derive(Default)]
pub struct Trial {
    accesses: Vec<(RegionId, Access)>,
    undo: Vec<(Address, Vec<u8>)>,
}

/// An element that a thread beyond the grid would have handled.
pub struct Gap {
    region: RegionId,
    access: Access,
    launch: Site,
    since: Time,
    message: String,
    /// The host has fetched the element, or can see it.
    is_used: bool,
}

impl Gap {
    fn cell(&self, machine: &Machine) -> Cell {
        let region = &machine.regions.all[self.region];
        region.shadow.at(self.access.address - region.start)
    }

    /// Whether the instruction in question has handled the element after all, in any launch.
    fn is_closed(&self, machine: &Machine) -> bool {
        let cell = self.cell(machine);
        (if self.access.writes { cell.write } else { cell.read }).place() == self.access.place
    }
}

impl Machine {
    pub fn try_access(&mut self, holder: Option<RegionId>, access: Access) {
        let (Some(id), Some(trial)) = (holder, &mut self.trial) else { block::stop(Stop::Abandon) };
        let region = &self.regions.all[id];
        let offset = access.address - region.start;
        let is_own =
            || trial.undo.iter().rev().take(64).any(|(address, _)| *address == access.address);
        let is_defined = region.space == Space::Shared
            || region.was_filled(offset)
            || region.shadow.at(offset).write.time() > 0;
        if trial.accesses.len() == MAX_TRIAL_ACCESSES || !(access.writes || is_defined || is_own())
        {
            block::stop(Stop::Abandon);
        }
        trial.accesses.push((id, access));
        if access.writes {
            // SAFETY: the access is in bounds.
            let before = unsafe {
                std::slice::from_raw_parts(access.address as *const u8, access.bytes as usize)
            };
            trial.undo.push((access.address, before.to_vec()));
        }
    }

    /// The host is copying these addresses.
    pub fn note_fetched(&mut self, range: std::ops::Range<Address>) {
        self.gaps.iter_mut().for_each(|gap| gap.is_used |= range.contains(&gap.access.address));
        let Some(id) = self.regions.holding(range.start) else { return };
        let Some(overlap) = self.regions.all[id].overlap.take() else { return };
        let region = &self.regions.all[id];
        let mut offsets = (range.start - region.start..range.end - region.start)
            .step_by(region.element_bytes(overlap.bytes) as usize);
        if let Some(bare) = offsets.find(|&offset| {
            !region.was_filled(offset) && region.shadow.at(offset).write.time() == 0
        }) {
            let (twice, never) = (
                self.element(id, overlap.address, overlap.bytes),
                self.element(id, region.start + bare, overlap.bytes),
            );
            self.report_at(FindingKind::GridTooSmall, overlap.place, |_| {
                format!("Several threads write {twice}, and none writes {never}, which the host then fetches. The index does not give each thread an element of its own.")
            });
        }
    }

    /// No launch can close these gaps any more: those of one region, or all.
    pub fn report_gaps(&mut self, only: Option<RegionId>) {
        let due: Vec<_> =
            self.gaps.extract_if(.., |gap| only.is_none_or(|id| id == gap.region)).collect();
        for gap in due {
            if gap.is_used || gap.cell(self).read.time() > gap.since {
                self.report(FindingKind::GridTooSmall, gap.launch, |_| gap.message);
            }
        }
    }
}

/// The accesses of a thread that the launch does not have, or `None` if it went astray.
fn try_thread(block: Dim3, thread: Dim3) -> Option<Vec<(RegionId, Access)>> {
    machine().trial = Some(Trial::default());
    let ended = block::run_alone(block, thread);
    let trial = machine().trial.take()?;
    for (address, before) in trial.undo.iter().rev() {
        // SAFETY: the bytes were read from there.
        unsafe { before.as_ptr().copy_to_nonoverlapping(*address as *mut u8, before.len()) };
    }
    ended.ok().map(|()| trial.accesses)
}

pub fn after_launch() {
    let now = machine();
    let gaps = std::mem::take(&mut now.gaps);
    now.gaps = gaps.into_iter().filter(|gap| !gap.is_closed(now)).collect();
    let (grid, block) = (now.launch.grid, now.launch.block);
    let shape = (now.launch.site.clone(), grid, block);
    if now.tried.len() == MAX_TRIED_LAUNCHES || now.tried.contains(&shape) {
        return;
    }
    now.tried.push(shape);
    let (origin, far) = (Dim3::new(0, 0, 0), |threads: u32| (1 << 30) / threads);
    let last = Dim3::new(block.x - 1, block.y - 1, block.z - 1);
    // Each is the first thread beyond the grid, one much further on, and the last of the next block.
    let beyond_blocks = [
        (Dim3 { x: grid.x, ..origin }, Dim3 { x: far(block.x), ..origin }),
        (Dim3 { y: grid.y, ..origin }, Dim3 { y: far(block.y), ..origin }),
        (Dim3 { z: grid.z, ..origin }, Dim3 { z: far(block.z), ..origin }),
    ];
    let beyond_blocks =
        beyond_blocks.map(|(next, far)| ((next, origin), (far, origin), Some((next, last))));
    let beyond_threads =
        ((origin, Dim3 { x: block.x, ..origin }), (origin, Dim3 { x: far(1), ..origin }), None);
    let gap = beyond_blocks.into_iter().chain([beyond_threads]).find_map(|(next, far, last)| {
        let gap = gap_in(&try_thread(next.0, next.1)?, machine())?;
        let is_guarded = try_thread(far.0, far.1)
            .is_some_and(|all| all.iter().all(|(_, access)| access.place != gap.access.place));
        // With no guard, a tail of less than a block shows that the count of blocks was rounded down.
        let is_tail =
            || gap.access.writes && last.is_some_and(|last| try_thread(last.0, last.1).is_none());
        (is_guarded || is_tail()).then_some(gap)
    });
    machine().gaps.extend(gap.map(|gap| describe(gap, machine())));
}

/// The first output that the launch left alone; or for a thread that only accumulates, the first such input.
fn gap_in(accesses: &[(RegionId, Access)], machine: &Machine) -> Option<Gap> {
    let global =
        || accesses.iter().filter(|(id, _)| machine.regions.all[*id].space != Space::Shared);
    let is_output = |access: &Access| access.writes && access.manner == Manner::Plain;
    let only_accumulates =
        global().any(|(_, access)| access.writes) && !global().any(|(_, access)| is_output(access));
    global()
        .filter(|(_, access)| if only_accumulates { !access.writes } else { is_output(access) })
        .find_map(|&(region, access)| {
            let is_used = only_accumulates || machine.regions.all[region].space.is_host_visible();
            let gap = Gap {
                region,
                access,
                launch: machine.launch.site.clone(),
                since: machine.time,
                message: String::new(),
                is_used,
            };
            let cell = gap.cell(machine);
            let latest = if access.writes { cell.write } else { cell.write.max(cell.read) };
            (latest.time() < machine.launch_start && !gap.is_closed(machine)).then_some(gap)
        })
}

fn describe(gap: Gap, machine: &Machine) -> Gap {
    let (region, access, launch) = (&machine.regions.all[gap.region], gap.access, &machine.launch);
    let size = region.element_bytes(access.bytes);
    let (elements, within) = (region.bytes / size, (access.address - region.start) % size);
    let is_handled = |index: &u64| {
        let cell = region.shadow.at(index * size + within);
        (if access.writes { cell.write } else { cell.read }).time() >= machine.launch_start
    };
    let message = format!(
        "The grid is too small: its {} threads {} only {} of the {} elements of `{}`. One more thread would have handled {}, and none ever does. Round the number of blocks up, and count every element.",
        count(launch.grid.count() * launch.block.count()),
        if access.writes { "write" } else { "read" },
        count((0..elements).filter(is_handled).count() as u64),
        count(elements),
        region.name,
        machine.element(gap.region, access.address, access.bytes),
    );
    Gap { message, ..gap }
}
