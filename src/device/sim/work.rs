//! What a stream holds: launches, copies and fills.

use std::ops::Range;

use super::access::Access;
use super::machine::{self, Launch, Machine, machine};
use super::memory::{RegionId, Space};
use super::shadow::{DENSE_BYTES, Manner, Stamp};
use crate::device::{Address, CopyRequest, DeviceResult};
use crate::run::Site;

pub enum Work {
    /// With the pinned buffers among its arguments.
    Launch(Launch, Vec<RegionId>),
    /// A copy from pageable memory takes its bytes at once, as the driver's does.
    Copy(CopyRequest, Site, Option<Vec<u8>>),
    Fill(Range<Address>, u8, Site),
}

pub fn extent(start: Address, pitch: u64, copy: &CopyRequest) -> Range<Address> {
    start..start.saturating_add(pitch.saturating_mul(copy.rows - 1)).saturating_add(copy.bytes)
}

impl Work {
    pub fn describe(&self, machine: &Machine) -> String {
        match self {
            Self::Launch(launch, _) => format!(
                "the kernel `{}` on {}",
                machine.library.kernels[launch.kernel].name, launch.site
            ),
            Self::Copy(_, site, _) => format!("the copy on {site}"),
            Self::Fill(_, _, site) => format!("the memset on {site}"),
        }
    }

    /// The addresses that a copy or fill writes, and that it reads.
    fn ends(&self) -> [Range<Address>; 2] {
        match self {
            Self::Launch(..) => [0..0, 0..0],
            Self::Copy(copy, _, staged) => [
                extent(copy.to, copy.to_pitch, copy),
                if staged.is_some() { 0..0 } else { extent(copy.from, copy.from_pitch, copy) },
            ],
            Self::Fill(to, ..) => [to.clone(), 0..0],
        }
    }

    /// Closes to the host what this work may use.
    pub fn guard(&self, machine: &mut Machine) {
        let Machine { guard, regions, library, .. } = machine;
        if let Self::Launch(_, pinned) = self {
            guard.close(regions.used(Space::Managed), libc::PROT_NONE);
            let variables = library.variables.clone().filter(|_| guard.has_managed_variables);
            let ids: Vec<_> = pinned.iter().copied().chain(variables).collect();
            ids.into_iter().for_each(|id| guard.close(regions.all[id].span(), libc::PROT_NONE));
        }
        for (end, rights) in self.ends().into_iter().zip([libc::PROT_NONE, libc::PROT_READ]) {
            if regions
                .holding(end.start)
                .is_some_and(|id| matches!(regions.all[id].space, Space::Managed | Space::Pinned))
            {
                guard.close(end, rights);
            }
        }
    }

    /// With `among_streams`, a copy leaves stamps, so that it can race with work in other streams.
    pub fn run(&self, number: u64, among_streams: bool) -> DeviceResult {
        let [to, from] = self.ends();
        match self {
            Self::Launch(launch, _) => machine::run(launch.clone())?,
            Self::Fill(_, value, site) => {
                machine().note_transfer(site, &to, &from, among_streams);
                // SAFETY: `Sim::fill` found the range within a buffer, and a free waits for the queue.
                unsafe { (to.start as *mut u8).write_bytes(*value, (to.end - to.start) as usize) };
            }
            Self::Copy(copy, site, staged) => {
                machine().note_transfer(site, &to, &from, among_streams && copy.rows == 1);
                let source = staged.as_ref().map_or(copy.from, |bytes| bytes.as_ptr() as Address);
                for row in 0..copy.rows {
                    let (to, from) =
                        (copy.to + row * copy.to_pitch, source + row * copy.from_pitch);
                    // SAFETY: likewise. A bad host pointer ends the worker, as it would under the driver.
                    unsafe { (from as *const u8).copy_to(to as *mut u8, copy.bytes as usize) };
                }
            }
        }
        let uses = |machine: &Machine, address: Address| match machine.regions.holding(address) {
            Some(id) if matches!(self, Self::Launch(..)) => {
                let cell =
                    machine.regions.all[id].shadow.at(address - machine.regions.all[id].start);
                (
                    cell.write.time() >= machine.launch_start,
                    cell.read.time() >= machine.launch_start,
                )
            }
            _ => (to.contains(&address), from.contains(&address)),
        };
        machine().judge_touches(number, &|machine| self.describe(machine), &uses);
        Ok(())
    }
}

impl Machine {
    fn note_transfer(
        &mut self,
        site: &Site,
        to: &Range<Address>,
        from: &Range<Address>,
        leaves_stamps: bool,
    ) {
        self.note_fetched(from.clone());
        self.launch_start = self.tick();
        (self.launch.site, self.block.now, self.block.thread) =
            (site.clone(), Stamp::new(self.time, 0), 0);
        self.block.start = self.time;
        for (range, writes) in [(from, false), (to, true)] {
            let Some(id) = self.regions.holding(range.start).filter(|_| !range.is_empty()) else {
                continue;
            };
            let (region, bytes) = (&mut self.regions.all[id], range.end - range.start);
            if writes {
                region.fill(range.start - region.start..range.end - region.start);
                region.filled_by = Some(site.clone());
            }
            if leaves_stamps && bytes <= DENSE_BYTES && region.space == Space::Device {
                self.check(
                    id,
                    Access { address: range.start, bytes, place: 0, manner: Manner::Plain, writes },
                );
            }
        }
    }
}
