//! Watches the host. Device memory is closed to it, as on a real card. Memory that both sides see
//! is closed while queued work may use it: a touch is noted and let through, and counts as a fault
//! only if that work then does use the same bytes.

use std::ops::Range;

use super::LazySite;
use super::machine::Machine;
use super::memory::{OPEN, Space, page_bytes, protect};
use crate::device::Address;
use crate::run::FindingKind;
use crate::source::Program;

/// After this many the host is plainly at work on other memory, and is left to it.
const MAX_TOUCHES: usize = 128;

pub struct Guard {
    pub has_managed_variables: bool,
    /// With the rights that are left to the host.
    closed: Vec<(Range<Address>, i32)>,
    touches: Vec<EarlyTouch>,
    /// The number of the latest work in the queue.
    pub queued: u64,
}

struct EarlyTouch {
    address: Address,
    wrote: bool,
    queued: u64,
    site: LazySite,
}

impl Guard {
    pub fn new(program: &Program) -> Self {
        Self {
            has_managed_variables: program.mentions(&["__managed__"]),
            closed: Vec::new(),
            touches: Vec::new(),
            queued: 0,
        }
    }

    pub fn close(&mut self, range: Range<Address>, rights: i32) {
        let closing = (range, rights);
        if !closing.0.is_empty() && !self.closed.contains(&closing) {
            protect(closing.0.clone(), rights);
            self.closed.push(closing);
        }
    }

    pub fn open_all(&mut self) {
        self.closed.drain(..).for_each(|(range, _)| protect(range, OPEN));
    }

    pub fn forget_touches(&mut self) {
        self.touches.clear();
    }

    /// Tells whether the fault was the guard's doing. A page opens for reads first, so a second fault is a write.
    pub fn on_fault(&mut self, address: Address, locate: &dyn Fn() -> LazySite) -> bool {
        let page = address / page_bytes();
        let covers = |range: &Range<Address>| {
            (range.start / page_bytes()..=(range.end - 1) / page_bytes()).contains(&page)
        };
        let Some(&(_, rights)) = self.closed.iter().rfind(|(range, _)| covers(range)) else {
            return false;
        };
        let was_read = |touch: &EarlyTouch| {
            touch.address / page_bytes() == page && !touch.wrote && touch.queued == self.queued
        };
        let wrote = rights == libc::PROT_READ || self.touches.iter().any(was_read);
        protect(address..address + 1, if wrote { OPEN } else { libc::PROT_READ });
        if self.touches.len() < MAX_TOUCHES {
            self.touches.push(EarlyTouch { address, wrote, queued: self.queued, site: locate() });
        } else {
            self.open_all();
        }
        true
    }
}

impl Machine {
    pub fn open_device_memory(&self, is_open: bool) {
        protect(self.regions.used(Space::Device), if is_open { OPEN } else { libc::PROT_NONE });
    }

    /// Work `number` has just run. `uses` tells whether it wrote, and whether it read, an address.
    pub fn judge_touches(
        &mut self,
        number: u64,
        what: &dyn Fn(&Self) -> String,
        uses: &dyn Fn(&Self, Address) -> (bool, bool),
    ) {
        let is_early = |touch: &EarlyTouch| {
            let (wrote, read) = uses(self, touch.address);
            number <= touch.queued && (wrote || (read && touch.wrote))
        };
        // A write shows as a read first, so the later entry for an address is the true one.
        let Some(first) = self.guard.touches.iter().find(|touch| is_early(touch)) else { return };
        let Some(index) = self
            .guard
            .touches
            .iter()
            .rposition(|touch| touch.address == first.address && touch.queued == first.queued)
        else {
            return;
        };
        let touch = self.guard.touches.swap_remove(index);
        self.guard.touches.retain(|other| other.address != touch.address);
        let Some(id) = self
            .regions
            .holding(touch.address)
            .filter(|_| !self.reported.has(FindingKind::ReadTooEarly))
        else {
            return;
        };
        self.report(FindingKind::ReadTooEarly, (touch.site)().unwrap_or_else(|| self.launch.site.clone()), |machine| {
            format!(
                "The host {} `{}` at byte {} before {} has finished with it. That call only queues work: wait with `cudaDeviceSynchronize` or `cudaStreamSynchronize` first.",
                if touch.wrote { "writes" } else { "reads" },
                machine.region_name(id),
                touch.address - machine.regions.all[id].start,
                what(machine),
            )
        });
    }
}
