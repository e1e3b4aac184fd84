//! Puts what was seen in a launch into words. The source can excuse a fact, or name its parts, but never makes one.

use super::coverage::Gap;
use super::facts::{Element, Fact, RaceKind, Sighting};
use super::stamps::Stamp;
use super::watch::Watch;
use crate::compile::plain_name;
use crate::run::units::{bytes, count};
use crate::run::{Dim3, Finding, FindingKind, Site};
use crate::sim::exec::{AddressSpace, BufferIndex, Effect, Mishap, PointId, Region};
use crate::source::Program;
use crate::source::function::functions;
use crate::source::token::{has, tokenize};

const UNNOTICED: &str = "A GPU seldom notices, and uses whatever lies there.";
/// An index this far below zero was a large one that no longer fitted an `int`.
const WRAPPED_INDICES: std::ops::Range<i64> = i32::MIN as i64..i32::MIN as i64 / 2;

pub struct Words<'w, 'launch> {
    pub watch: &'w Watch<'launch>,
    pub program: &'w Program,
    /// The kernel's name, and the line that launched it.
    pub kernel: &'w str,
    pub launched_at: &'w Site,
}

pub fn verb(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "reads",
        Effect::Write => "writes",
        Effect::Update => "updates",
    }
}

fn spelled(size: Dim3, number: u64) -> String {
    match (size.y, size.z, size.index_of(number)) {
        (1, 1, at) => count(at.x),
        (_, 1, at) => format!("({},{})", at.x, at.y),
        (.., at) => format!("({},{},{})", at.x, at.y, at.z),
    }
}

impl Words<'_, '_> {
    pub fn site(&self, point: PointId) -> Site {
        self.watch.launch.point(point).site.clone().unwrap_or_else(|| self.launched_at.clone())
    }

    fn verb(&self, point: PointId) -> &'static str {
        verb(self.watch.launch.point(point).effect)
    }

    /// As in `3 of block 0`.
    fn who(&self, block: u32, thread: u16) -> String {
        let launch = self.watch.launch;
        format!(
            "{} of block {}",
            spelled(launch.block, thread.into()),
            spelled(launch.grid, block.into())
        )
    }

    pub fn name(&self, region: Region) -> String {
        match region {
            Region::Buffer(index) => self.watch.records[index.0 as usize].name.clone(),
            Region::Shared(array) => plain_name(&self.watch.launch.code.shared[array].name),
        }
    }

    fn index(&self, element: Element) -> i64 {
        element.offset.div_euclid(self.watch.sizes(element).1 as i64)
    }

    /// As in `d_pos[12]`.
    fn element(&self, element: Element) -> String {
        format!("`{}[{}]`", self.name(element.region), self.index(element))
    }

    /// `None` where the fact turns out to be no fault.
    pub fn finding(&self, seen: &Sighting) -> Option<Finding> {
        let (site, who) = (self.site(seen.point), self.who(seen.block, seen.thread));
        let (kind, what) = match seen.fact {
            Fact::Mishap(Mishap::SkippedBarrier { present, elsewhere }) => {
                return self.skipped_barrier(seen, present, elsewhere);
            }
            Fact::Mishap(ref mishap) => self.mishap(seen.point, mishap),
            Fact::Race { element, rival, kind } => {
                return Some(self.race(seen, element, rival, kind));
            }
            Fact::Unwritten { element, is_partly_written } => {
                return Some(self.unwritten(seen, element, is_partly_written));
            }
            Fact::LeftMember { buffer, array, other, offset } => {
                (FindingKind::OutOfBounds, self.left_member(&site, buffer, [array, other], offset)?)
            }
            Fact::NotFinite { element, is_infinite } => {
                let (value, cause) = match is_infinite {
                    true => ("an infinity", "an overflow or a division by zero"),
                    false => (
                        "NaN",
                        "0/0, the root or logarithm of a negative number, or arithmetic on an infinity",
                    ),
                };
                let element = self.element(element);
                (
                    FindingKind::NotFinite,
                    format!(
                        "stores {value} in {element}, the first in this run. It comes from {cause}."
                    ),
                )
            }
            Fact::UnreadPartialResult { element } => (
                FindingKind::UnreadPartialResult,
                format!(
                    "leaves a partial result in {} that no thread reads, so its share never reaches the total. Check where the halving starts and stops: it loses an element at any odd count, and this block has {} threads.",
                    self.element(element),
                    self.watch.launch.block.count()
                ),
            ),
            Fact::Endless => {
                let message = format!(
                    "This loop in `{}` never ends. In block {}, everything that decides whether it goes round again has come back to values that it had before. On a GPU the next wait would hang.",
                    self.kernel,
                    spelled(self.watch.launch.grid, seen.block.into())
                );
                return Some(Finding::error(FindingKind::KernelHang, site, message));
            }
        };
        Some(Finding::error(kind, site, format!("Thread {who} {what}")))
    }

    /// What goes on from "Thread 3 of block 0".
    fn mishap(&self, point: PointId, mishap: &Mishap) -> (FindingKind, String) {
        use FindingKind::*;
        let verb = self.verb(point);
        let fault = |what: &str, code: u32| {
            (KernelFault, format!("{what}. A GPU stops the kernel with error {code}."))
        };
        match *mishap {
            Mishap::Stray { region, offset, bytes } => self.stray(verb, Element { region, offset, bytes }),
            Mishap::StrayLocal => (OutOfBounds, format!("{verb} outside its own local arrays and parameters. {UNNOTICED}")),
            Mishap::StrayInHeap { is_freed: true, .. } => {
                (UseAfterFree, format!("{verb} memory from `malloc` or `new` that has been freed. {UNNOTICED}"))
            }
            Mishap::StrayInHeap { offset, bytes, .. } => {
                (OutOfBounds, format!("{verb} byte {offset} of an allocation of {} bytes. {UNNOTICED}", count(bytes)))
            }
            Mishap::Wild { address } if AddressSpace::is_in_arena(address) => {
                (OutOfBounds, fault(&format!("{verb} far outside every buffer"), 700).1)
            }
            Mishap::Wild { address: ..0x1000_0000 } => fault(&format!("{verb} through a null pointer"), 700),
            Mishap::Wild { .. } => fault(&format!("{verb} through a pointer that is not to device memory"), 700),
            Mishap::Misaligned { bytes } => {
                fault(&format!("{verb} {bytes} bytes at an address that is not a multiple of {bytes}"), 716)
            }
            Mishap::BadFree { was_allocated: true } => (UseAfterFree, "frees memory that has already been freed.".to_owned()),
            Mishap::BadFree { .. } => (KernelFault, "frees a pointer that no `malloc` or `new` in a kernel gave out.".to_owned()),
            Mishap::BadCall => (KernelFault, "calls through a pointer that is not to a device function. The host's address of a function means nothing to a GPU.".to_owned()),
            Mishap::StackOverflow { limit } => fault(
                &format!("recurses deeper than its stack of {} allows; `cudaDeviceSetLimit` can raise `cudaLimitStackSize`", bytes(limit)),
                700,
            ),
            Mishap::DividedByZero => (DivisionByZero, "divides an integer by zero. A GPU goes on, with a meaningless result.".to_owned()),
            Mishap::OutsideOwnMask { members } => (
                BadWarpMask,
                format!("takes part in a warp operation whose mask, {members:#010x}, leaves it out. Every lane that makes the call must have its bit in the mask."),
            ),
            Mishap::Stranded { missing } => (
                BadWarpMask,
                format!("waits in a warp operation for thread {missing}, which its mask names and which never comes. Leave that lane out of the mask, or let it make the call too."),
            ),
            Mishap::FailedAssert { ref text } => fault(&format!("fails `assert({text})`"), 710),
            Mishap::Trapped => fault("reaches a trap, such as `__trap()` or a library's failed check", 719),
            Mishap::SkippedBarrier { .. } => unreachable!("it is about the block, and worded apart"),
        }
    }

    fn stray(&self, verb: &str, element: Element) -> (FindingKind, String) {
        let ((size, each), named) = (self.watch.sizes(element), self.element(element));
        let length = count(size / each);
        let why = match element.region {
            Region::Buffer(index) if self.watch.records[index.0 as usize].is_freed => {
                return (
                    FindingKind::UseAfterFree,
                    format!("{verb} {named}, but that buffer has been freed. {UNNOTICED}"),
                );
            }
            Region::Buffer(_) if WRAPPED_INDICES.contains(&self.index(element)) => {
                let text = format!(
                    "{verb} {named}. An index passed 2,147,483,647, the most that an `int` holds, and wrapped around. Work it out in `size_t` or `long long`."
                );
                return (FindingKind::SignedOverflow, text);
            }
            Region::Buffer(_) => format!("that buffer has {length} elements"),
            Region::Shared(array) if self.watch.launch.code.shared[array].bytes.is_none() => {
                format!(
                    "the launch gives it {} bytes of shared memory, room for {length}",
                    count(size)
                )
            }
            Region::Shared(_) => format!("that shared array has {length} elements"),
        };
        (FindingKind::OutOfBounds, format!("{verb} {named}, but {why}. {UNNOTICED}"))
    }

    /// Current cards excuse a thread that has left by `return`. Its code is the same as for one that
    /// falls off the kernel's end, so only the source tells the two apart.
    fn skipped_barrier(&self, seen: &Sighting, present: u32, elsewhere: bool) -> Option<Finding> {
        let site = self.watch.launch.point(seen.point).site.clone()?;
        let name = self.kernel.split('<').next()?.rsplit("::").next()?;
        let functions = functions(self.program);
        let involved: Vec<_> = functions
            .iter()
            .filter(|it| it.name == name || it.holds(self.program, &site))
            .collect();
        let returns_early = involved.iter().any(|function| {
            let is_early = |line| function.is_kernel || line < site.line;
            function.body.iter().any(|token| token.text == "return" && is_early(token.line))
        });
        let message = format!(
            "Only {present} of the block's {} threads reach this `__syncthreads()`; thread {} does not. Move it out of the branch or loop, to where every thread passes.",
            self.watch.launch.block.count(),
            self.who(seen.block, seen.thread)
        );
        let is_excused = !elsewhere && (returns_early || involved.is_empty());
        (!is_excused).then(|| Finding::error(FindingKind::DivergentBarrier, site, message))
    }

    /// Code that walks through a whole struct, as a copy does, names no member.
    fn left_member(
        &self,
        site: &Site,
        buffer: BufferIndex,
        members: [usize; 2],
        offset: u64,
    ) -> Option<String> {
        let layout = self.watch.records[buffer.0 as usize].element.as_ref()?;
        let ([array, other], line) =
            (members.map(|index| &layout.members[index]), tokenize(self.program.line(site)?));
        let is_subscripted =
            line.windows(2).any(|pair| pair[0].text == array.name && pair[1].text == "[");
        let each = array.element_bytes.filter(|_| is_subscripted && !has(&line, &other.name))?;
        Some(format!(
            "uses index {} of `{}`, which has {} elements. It lands in `{}`, another member of the same struct, so a GPU notices nothing.",
            (offset as i64 - array.offset as i64).div_euclid(each as i64),
            array.name,
            count(array.bytes / each),
            other.name
        ))
    }

    fn unwritten(&self, seen: &Sighting, element: Element, is_partly_written: bool) -> Finding {
        let (site, who, named) =
            (self.site(seen.point), self.who(seen.block, seen.thread), self.element(element));
        let why = match element.region {
            _ if is_partly_written => {
                "has been written only in part. The rest of its bytes hold whatever was there before"
            }
            Region::Shared(_) => {
                "no thread of this block has written yet. Write it first, and put `__syncthreads()` between"
            }
            Region::Buffer(_) => {
                "nothing has written. Fresh device memory holds whatever was there before"
            }
        };
        if let Region::Buffer(index) = element.region
            && let record = &self.watch.records[index.0 as usize]
            && let Some((end, filler)) = record.short_fill()
        {
            let message = format!(
                "This call covers {} of the buffer's {} bytes. On {site}, thread {who} then reads {named}, which nothing has written.",
                count(end),
                count(record.bytes)
            );
            return Finding::error(FindingKind::PartialCopy, filler.clone(), message);
        }
        Finding::error(
            FindingKind::UninitializedRead,
            site,
            format!("Thread {who} reads {named}, which {why}."),
        )
    }

    fn race(&self, seen: &Sighting, element: Element, rival: Stamp, kind: RaceKind) -> Finding {
        const DEPENDS: &str =
            "The result depends on which comes first, even if it looks right in this run.";
        let gap = if rival.block == seen.block {
            "no barrier stands between them"
        } else {
            "nothing inside a kernel orders two blocks"
        };
        let rest = match kind {
            RaceKind::Plain => format!(", and {gap}. {DEPENDS}"),
            RaceKind::Volatile => format!(", and {gap}: `volatile` puts nothing in order. {DEPENDS}"),
            RaceKind::NarrowScope => ". An atomic for one block, such as `atomicAdd_block`, is not atomic for another. Use the form without `_block`.".to_owned(),
            RaceKind::Lockstep => ". That trusts a warp's lanes to keep in step, which cards since 2017 do not promise. Put `__syncwarp()` between the read and the write, or use `__shfl_down_sync`.".to_owned(),
            RaceKind::SameValue => ". Both store the same value, so this is harmless as it stands. An atomic, or one thread alone, would make it certain.".to_owned(),
            RaceKind::Peek => ". The value that is read only decides a branch, so this is harmless if the program can bear an old value there.".to_owned(),
            RaceKind::VolatileBesideAtomic => ". One is atomic and the other `volatile`, so no value is torn, but either may come first. Check that both orders are right.".to_owned(),
            RaceKind::UnfencedLock => ". A lock stands between them, but no `__threadfence()` follows its taking, so the new owner may see old values. Add one after the `atomicCAS` loop.".to_owned(),
        };
        let message = format!(
            "Thread {} {} {} on {} while thread {} {} it on {}{rest}",
            self.who(seen.block, seen.thread),
            self.verb(seen.point),
            self.element(element),
            self.site(seen.point),
            self.who(rival.block, rival.thread),
            self.verb(rival.point),
            self.site(rival.point)
        );
        // In shared memory the cure is a barrier, and the reader is where it is missed.
        let at_rival = matches!(element.region, Region::Shared(_))
            && self.watch.launch.point(rival.point).effect == Effect::Read;
        let site = self.site(if at_rival { rival.point } else { seen.point });
        (if kind.is_harmless() { Finding::advice } else { Finding::error })(
            FindingKind::Race,
            site,
            message,
        )
    }

    pub fn gap(&self, gap: Gap) -> Finding {
        let launch = self.watch.launch;
        let is_flat = launch.grid.count() * launch.block.count() == gap.covered;
        let along =
            if is_flat { String::new() } else { format!(" along {}", ["x", "y", "z"][gap.axis]) };
        let is_rounded_down = gap.wanted - gap.covered < launch.block.along(gap.axis).into();
        let message = format!(
            "The grid is too small: it has {} threads{along}, where the kernel has work for {}. One more thread would have {} {}, and none ever does. {}",
            count(gap.covered),
            count(gap.wanted),
            if gap.writes { "written" } else { "read" },
            self.element(Element {
                region: Region::Buffer(gap.buffer),
                offset: gap.offset as i64,
                bytes: gap.bytes
            }),
            if is_rounded_down && is_flat {
                "Round the number of blocks up."
            } else {
                "Work out the number of blocks from that count, and round it up."
            }
        );
        Finding::error(FindingKind::GridTooSmall, self.launched_at.clone(), message)
    }
}
