//! The simulated card's memory: buffers far apart, at addresses that are never used twice.

use std::collections::BTreeMap;
use std::ops::Range;

use super::access::Access;
use super::shadow::{DENSE_BYTES, Shadow};
use crate::device::Address;
use crate::run::{Element, Site};

/// No two buffers share a granule, so one look in a table finds an address's buffer.
const GRANULE: u64 = 1 << 15;
const AREA_BYTES: u64 = 1 << 39;
/// A buffer is followed by a gap of its own size, up to this, so that an overrun is laid at its door.
const MAX_GAP: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Device,
    Managed,
    Pinned,
    /// A `__device__`, `__constant__` or `__managed__` variable.
    Variable,
    Shared,
    /// The program's own memory, after `cudaHostRegister`.
    Registered,
}

impl Space {
    pub fn is_host_visible(self) -> bool {
        matches!(self, Self::Managed | Self::Pinned | Self::Registered)
    }
}

pub type RegionId = usize;

pub struct Region {
    pub name: String,
    pub space: Space,
    pub start: Address,
    /// 0 once freed.
    pub bytes: u64,
    pub is_freed: bool,
    /// Known once the region has been a kernel's argument.
    pub element: Option<Element>,
    pub shadow: Shadow,
    /// A write that only repeated another thread's. It is harmless, unless other elements go unwritten.
    pub overlap: Option<Access>,
    /// The host may have written all of it.
    pub is_filled: bool,
    /// Else the stretches that copies and memsets wrote: the end of each, by its start.
    filled: BTreeMap<u64, u64>,
    /// The latest of those copies and memsets.
    pub filled_by: Option<Site>,
}

impl Region {
    pub fn new(name: &str, space: Space, start: Address, bytes: u64) -> Self {
        Self {
            name: name.to_owned(),
            space,
            start,
            bytes,
            is_freed: false,
            element: None,
            overlap: None,
            shadow: Shadow::new(bytes),
            is_filled: !matches!(space, Space::Device | Space::Shared),
            filled: BTreeMap::new(),
            filled_by: None,
        }
    }

    pub fn span(&self) -> Range<Address> {
        self.start..self.start + self.bytes
    }

    #[inline(always)]
    pub fn holds(&self, address: Address, bytes: u64) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset < self.bytes && bytes <= self.bytes - offset
    }

    pub fn fill(&mut self, mut range: Range<u64>) {
        while let Some((&start, &end)) =
            self.filled.range(..=range.end).next_back().filter(|(_, end)| **end >= range.start)
        {
            range = range.start.min(start)..range.end.max(end);
            self.filled.remove(&start);
        }
        self.is_filled |= range == (0..self.bytes);
        self.filled.insert(range.start, range.end);
    }

    pub fn was_filled(&self, offset: u64) -> bool {
        self.is_filled
            || self.filled.range(..=offset).next_back().is_some_and(|(_, &end)| offset < end)
    }

    /// Where the host stopped, if all that it wrote is a start of at most half the region.
    pub fn short_fill(&self) -> Option<u64> {
        self.filled.get(&0).copied().filter(|&end| self.filled.len() == 1 && end <= self.bytes / 2)
    }

    /// `access_bytes` stands in where the element's type is not known.
    pub fn element_bytes(&self, access_bytes: u64) -> u64 {
        self.element
            .map(|element| u64::from(element.bytes))
            .filter(|&bytes| bytes > 0)
            .unwrap_or(access_bytes.max(1))
    }
}

#[derive(Default)]
struct Area {
    start: Address,
    granules: Vec<u32>,
}

pub struct Regions {
    /// The first is empty, and stands for memory that is in no region.
    pub all: Vec<Region>,
    /// Device, managed and pinned memory, one after the other, then the kernels' library.
    areas: [Area; 4],
    registered: Vec<RegionId>,
}

impl Regions {
    pub fn new(library: Address) -> std::io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: it reserves fresh addresses, and no memory.
        let start = unsafe {
            libc::mmap(std::ptr::null_mut(), 4 * AREA_BYTES as usize, libc::PROT_NONE, flags, -1, 0)
        };
        if start == libc::MAP_FAILED {
            return Err(std::io::Error::last_os_error());
        }
        let first = (start as Address).next_multiple_of(2 << 20);
        let starts = [first, first + AREA_BYTES, first + 2 * AREA_BYTES, library];
        Ok(Self {
            all: vec![Region::new("", Space::Device, 0, 0)],
            areas: starts.map(|start| Area { start, granules: Vec::new() }),
            registered: Vec::new(),
        })
    }

    /// The region that holds the address, or that lies just beside it. Registered memory is left out.
    #[inline(always)]
    pub fn near(&self, address: Address) -> RegionId {
        let area =
            &self.areas[(address.wrapping_sub(self.areas[0].start) / AREA_BYTES).min(3) as usize];
        area.granules
            .get((address.wrapping_sub(area.start) / GRANULE) as usize)
            .map_or(0, |&id| id as usize)
    }

    pub fn holding(&self, address: Address) -> Option<RegionId> {
        let mut candidates =
            std::iter::once(self.near(address)).chain(self.registered.iter().copied());
        candidates.find(|&id| self.all[id].holds(address, 1))
    }

    pub fn is_in_arena(&self, address: Address) -> bool {
        address.wrapping_sub(self.areas[0].start) < 3 * AREA_BYTES
    }

    /// All that has been handed out in `Device`, `Managed` or `Pinned` space.
    pub fn used(&self, space: Space) -> Range<Address> {
        let area = &self.areas[space as usize];
        area.start..area.start + area.granules.len() as u64 * GRANULE
    }

    /// The new memory is open to reads and writes. `None` when the addresses have run out.
    pub fn allocate(&mut self, name: &str, space: Space, bytes: u64) -> Option<Address> {
        let (used, id) = (self.used(space), self.all.len() as u32);
        let start = used.end + GRANULE;
        let end = (start + bytes + bytes.min(MAX_GAP)).next_multiple_of(GRANULE) + GRANULE;
        (end - used.start <= AREA_BYTES).then_some(())?;
        self.areas[space as usize].granules.resize(((end - used.start) / GRANULE) as usize, id);
        protect(used.end..end, OPEN);
        if (2 << 20..=DENSE_BYTES).contains(&bytes) {
            advise(start..start + bytes, libc::MADV_HUGEPAGE);
        }
        self.all.push(Region::new(name, space, start, bytes));
        Some(start)
    }

    pub fn free(&mut self, id: RegionId) {
        let region = &mut self.all[id];
        if region.space != Space::Registered {
            advise(region.span(), libc::MADV_DONTNEED);
        }
        (region.bytes, region.is_freed, region.shadow) = (0, true, Shadow::new(0));
        self.registered.retain(|&registered| registered != id);
    }

    pub fn register(&mut self, address: Address, bytes: u64) {
        self.registered.push(self.all.len());
        self.all.push(Region::new("registered host memory", Space::Registered, address, bytes));
    }

    /// A variable of the library, which the prelude has aligned to twice a granule.
    pub fn add_variable(&mut self, region: Region) -> RegionId {
        let (area, id) = (&mut self.areas[3], self.all.len());
        let first = ((region.start - area.start) / GRANULE) as usize;
        let end = (region.span().end - area.start).div_ceil(GRANULE) as usize;
        area.granules.resize(area.granules.len().max(end + 1), 0);
        area.granules[first..end].fill(id as u32);
        for beside in [first.saturating_sub(1), end] {
            if area.granules[beside] == 0 {
                area.granules[beside] = id as u32;
            }
        }
        self.all.push(region);
        id
    }
}

pub const OPEN: i32 = libc::PROT_READ | libc::PROT_WRITE;

pub fn page_bytes() -> u64 {
    // SAFETY: it only reads a constant of the system.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// Applies to every page that the range touches.
pub fn protect(range: Range<Address>, rights: i32) {
    if !range.is_empty() {
        let start = range.start / page_bytes() * page_bytes();
        // SAFETY: callers pass only the simulated card's memory, to which Rust holds no references.
        unsafe { libc::mprotect(start as _, (range.end - start) as usize, rights) };
    }
}

fn advise(range: Range<Address>, advice: i32) {
    // SAFETY: as in `protect`.
    unsafe { libc::madvise(range.start as _, (range.end - range.start) as usize, advice) };
}
