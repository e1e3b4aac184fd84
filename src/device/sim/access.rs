//! The checks on each read and write of a kernel. This is the simulator's hot path.

use super::block::{self, Stop, WARP};
use super::fiber::STACK_BYTES;
use super::machine::Machine;
use super::memory::{RegionId, Space};
use super::shadow::{Cell, Manner, Stamp, Time};
use crate::device::Address;
use crate::run::{ErrorCode, Touch};

/// No read has this manner, so in a cell's `read` it marks a plain write that an atomic has followed.
const DISPLACED_WRITE: Manner = Manner::Accumulates;

#[derive(Clone, Copy)]
pub struct Access {
    pub address: Address,
    pub bytes: u64,
    /// The return address, as an offset in the library. 0 for a copy.
    pub place: u64,
    pub manner: Manner,
    pub writes: bool,
}

/// An earlier access that nothing orders before this one.
#[derive(Clone, Copy)]
pub struct Rival {
    pub stamp: Stamp,
    pub wrote: bool,
}

#[derive(Default)]
pub struct Written {
    latest: Option<Access>,
    /// A race only if the write changes this value: many threads may well set one flag.
    race: Option<(Rival, u64)>,
    /// A word that is not finite, its write and its bits. Its thread may yet put it right.
    not_finite: Option<(Address, Access, u32)>,
}

/// # Safety
/// The access was in bounds, and is of at most 8 bytes.
unsafe fn value_at(access: &Access) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: as the caller promises.
    unsafe {
        (access.address as *const u8)
            .copy_to_nonoverlapping(bytes.as_mut_ptr(), access.bytes as usize)
    };
    u64::from_le_bytes(bytes)
}

/// An infinity or arithmetic's own NaN, as a float or as the high half of a double.
#[inline(always)]
fn is_not_finite(address: Address, bits: u32) -> bool {
    bits & 0x7fbf_ffff == 0x7f80_0000 || (bits & 0x7ff7_ffff == 0x7ff0_0000 && address % 8 == 4)
}

impl Machine {
    #[inline(always)]
    pub fn access(&mut self, access: Access) {
        if access.writes {
            self.settle();
        }
        if access.address.wrapping_sub(self.block.stack) < STACK_BYTES {
            return;
        }
        self.steps += 1;
        let id = self.regions.near(access.address);
        if self.regions.all[id].holds(access.address, access.bytes)
            && self.trial.is_none()
            && !self.maps.is_drawing
        {
            self.check(id, access);
        } else {
            self.unusual_access(access);
        }
    }

    #[inline(never)]
    fn unusual_access(&mut self, access: Access) {
        if block::is_built_in(access.address) {
            return;
        }
        let holder = self
            .regions
            .holding(access.address)
            .filter(|&id| self.regions.all[id].holds(access.address, access.bytes));
        let is_argument =
            |value: &Vec<u128>| value.as_ptr_range().contains(&(access.address as *const u128));
        if holder.is_none()
            && (self.library.is_unwatched(access.address)
                || self.launch.values.iter().any(is_argument))
        {
            return;
        } else if self.trial.is_some() {
            return self.try_access(holder, access);
        }
        let (id, touch) = (
            holder.unwrap_or(self.regions.near(access.address)),
            if access.writes { Touch::WRITE } else { Touch::READ },
        );
        if id == 0 {
            self.report_wild_access(access);
            block::stop(Stop::Fault(ErrorCode::ILLEGAL_ADDRESS));
        }
        self.draw(
            id,
            &access,
            if holder.is_some() { touch } else { Touch(touch.0 | Touch::OUT_OF_BOUNDS.0) },
        );
        if holder.is_some() {
            return self.check(id, access);
        }
        self.report_stray_access(id, access);
        // The gaps in the arena may be touched, as a GPU's neighbouring memory may. The library's may not be there.
        if !self.regions.is_in_arena(access.address)
            && !self.library.is_padding(access.address, access.bytes)
        {
            block::stop(Stop::Fault(ErrorCode::ILLEGAL_ADDRESS));
        }
    }

    /// Looks at the value of the latest write, now that it is in memory.
    #[inline(always)]
    pub fn settle(&mut self) {
        let Some(access) = self.written.latest.take() else { return };
        // SAFETY: `check` notes only accesses in bounds, and a race only for small ones.
        if let Some((rival, before)) = self.written.race.take() {
            if unsafe { value_at(&access) } != before
                || (rival.wrote
                    && rival.stamp.time() < self.block.start
                    && self.stores_a_blocks_result(access.place))
            {
                self.report_race(access, rival);
            } else if rival.wrote && rival.stamp.place() == access.place {
                let id = self.regions.near(access.address);
                // A flag has one home, or few.
                if self.regions.all[id].bytes >= 8 * access.bytes
                    && access.address != self.regions.all[id].start
                {
                    self.regions.all[id].overlap.get_or_insert(access);
                }
            }
        }
        for word in 0..(access.bytes / 4).min(16) {
            // SAFETY: likewise.
            let bits =
                unsafe { (access.address as *const u32).add(word as usize).read_unaligned() };
            let address = access.address + 4 * word;
            if is_not_finite(address, bits)
                && self.written.not_finite.is_none()
                && (self.library.take_float_trouble)()
            {
                self.written.not_finite = Some((address, access, bits));
            }
        }
    }

    /// The present thread is about to finish or to wait, so others may see what it has stored.
    #[inline(always)]
    pub fn settle_thread(&mut self) {
        self.settle();
        // SAFETY: the write was in bounds.
        if let Some((address, access, bits)) = self.written.not_finite.take()
            && is_not_finite(address, unsafe { (address as *const u32).read_unaligned() })
        {
            self.report_not_finite(access, matches!(bits & 0x7fff_ffff, 0x7f80_0000 | 0x7ff0_0000));
        }
    }

    /// Holds an access in bounds against the shadow, and notes it there.
    #[inline(always)]
    pub fn check(&mut self, id: RegionId, access: Access) {
        let order = Order {
            launch_start: self.launch_start,
            concurrent: &self.concurrent,
            block: &self.block,
        };
        let region = &mut self.regions.all[id];
        let offset = access.address - region.start;
        // Each block has shared memory of its own.
        let floor = Stamp::new(if region.space == Space::Shared { self.block.start } else { 1 }, 0);
        let stamp = self.block.now.made(access.manner, access.place);
        let (mut rival, mut was_written) = (None, false);
        for Cell { write, read } in region.shadow.cells(offset..offset + access.bytes) {
            if *write >= floor {
                was_written = true;
                if !order.is_before(*write) && conflicts(*write, true, &access, self.block.thread) {
                    rival = Some(Rival { stamp: *write, wrote: true });
                }
            }
            let read_is_rival = *read >= floor && !order.is_before(*read);
            if access.writes {
                if read_is_rival && rival.is_none() {
                    let wrote = read.manner() == DISPLACED_WRITE;
                    rival = (wrote || conflicts(*read, false, &access, self.block.thread))
                        .then_some(Rival { stamp: *read, wrote });
                }
                // Atomics do not race with each other, so what came before them must stay in sight.
                *read = match access.manner {
                    Manner::Plain => Stamp::default(),
                    Manner::Volatile if !read_is_rival => Stamp::default(),
                    _ if access.manner.is_atomic()
                        && write.manner() == Manner::Plain
                        && write.time() >= self.launch_start.max(floor.time()) =>
                    {
                        write.made(DISPLACED_WRITE, 0)
                    }
                    _ => *read,
                };
                *write = stamp;
            } else if !read_is_rival {
                // Of readers that nothing orders, the first is kept: it is the one that a later thread's write can hurt.
                *read = stamp;
            }
        }
        let reads = !access.writes || access.manner == Manner::Accumulates;
        self.has_consequences |= reads || access.manner != Manner::Plain;
        if reads && !was_written && access.place != 0 && !region.was_filled(offset) {
            self.report_unwritten(id, access);
        }
        if access.writes && access.place != 0 {
            self.written.latest = Some(access);
            if let Some(rival) = rival.take_if(|_| access.bytes <= 8 && !access.manner.is_atomic())
            {
                // SAFETY: it is in bounds, and small.
                self.written.race = Some((rival, unsafe { value_at(&access) }));
            }
        }
        if let Some(rival) = rival {
            self.report_race(access, rival);
        }
    }
}

struct Order<'m> {
    launch_start: Time,
    concurrent: &'m [super::machine::Concurrent],
    block: &'m block::Block,
}

impl Order<'_> {
    /// Whether CUDA promises that the stamped access comes before what the present thread does now.
    #[inline(always)]
    fn is_before(&self, earlier: Stamp) -> bool {
        let (time, block) = (earlier.time(), self.block);
        if time < self.launch_start {
            !self.concurrent.iter().any(|work| work.times.contains(&time))
        } else if time < block.start {
            time < block.acquired
        } else {
            let theirs = earlier.thread() as usize;
            time < block.barrier_time
                || theirs == block.thread
                || time < block.acquired
                || (theirs / WARP == block.thread / WARP
                    && time < block.warp_times[theirs].min(block.warp_times[block.thread]))
        }
    }
}

/// Whether two accesses that nothing orders, one of them a write, are a race.
fn conflicts(earlier: Stamp, earlier_wrote: bool, access: &Access, thread: usize) -> bool {
    let (theirs, ours) = (earlier.manner(), access.manner);
    let same_warp = earlier.thread() as usize / WARP == thread / WARP;
    match (earlier_wrote, access.writes) {
        (true, true) => match (theirs, ours) {
            (Manner::Plain, Manner::Volatile) | (Manner::Volatile, _) if same_warp => false,
            (Manner::Plain, _) | (_, Manner::Plain) | (Manner::Volatile, Manner::Volatile) => true,
            _ => false,
        },
        _ => {
            let (reader, writer) = if earlier_wrote { (ours, theirs) } else { (theirs, ours) };
            match (reader, writer) {
                (_, Manner::Signals)
                | (Manner::Volatile, Manner::Volatile | Manner::Accumulates) => false,
                (Manner::Volatile, _) | (_, Manner::Volatile) => !same_warp,
                _ => true,
            }
        }
    }
}
