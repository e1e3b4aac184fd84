//! What threads did.

use super::{Words, capitalized, counted, element, verb};
use crate::run::units::{bytes, count};
use crate::run::{
    Act, Cell, Cure, Deed, Dim3, Effect, FindingKind, Gap, Home, Launched, Mishap, Race, RaceKind,
    Site, Thread, Work,
};

const UNNOTICED: &str = "A GPU seldom notices, and uses whatever lies there.";
const DEPENDS: &str =
    "The result depends on which comes first, even if it looks right in this run.";
const AXES: [&str; 3] = ["x", "y", "z"];

/// A block's or a thread's, as in `3` or `(3,1)`.
pub fn index(size: Dim3, number: u64) -> String {
    match (size.y, size.z, size.index_of(number)) {
        (1, 1, at) => count(at.x),
        (_, 1, at) => format!("({},{})", at.x, at.y),
        (.., at) => format!("({},{},{})", at.x, at.y, at.z),
    }
}

/// As in `thread 3 of block 0`.
pub fn who(launch: &Launched, thread: Thread) -> String {
    let (own, block) =
        (index(launch.block, thread.thread.into()), index(launch.grid, thread.block.into()));
    format!("thread {own} of block {block}")
}

fn work(work: &Work) -> String {
    match work {
        Work::Launch(launch) => format!("the kernel `{}` on {}", launch.kernel, launch.site),
        Work::Copy(site) => format!("the copy on {site}"),
        Work::Fill(site) => format!("the memset on {site}"),
    }
}

/// As in `thread 3 of block 0 reads `a[7]``.
fn access(act: &Act) -> String {
    let place = act.deed.cell().map_or(String::new(), element);
    format!("{} {} {place}", who(&act.launch, act.thread), verb(act.effect))
}

impl Words<'_> {
    pub(super) fn act(&self, act: &Act) -> String {
        let (at, thread, threads) =
            (&self.at, who(&act.launch, act.thread), act.launch.block.count());
        match &act.deed {
            Deed::Stray(cell) => {
                format!("On {}, {}{}", self.finding.site, access(act), self.stray(cell))
            }
            Deed::Race(race) => self.race(act, race),
            Deed::Mishap(Mishap::SkippedBarrier { present, .. }) => format!(
                "Only {present} of the block's {threads} threads reach the `__syncthreads()` on {}; {thread} does not. Move it out of the branch or loop, to where every thread passes.",
                self.finding.site
            ),
            Deed::Mishap(other) => {
                format!("On {}, {thread} {}", self.finding.site, mishap(other, verb(act.effect)))
            }
            Deed::Unwritten { cell, is_partly_written, .. } => {
                let why = match cell.is_shared() {
                    _ if *is_partly_written => {
                        "has been written only in part. The rest of its bytes hold whatever was there before"
                    }
                    true if act.effect == Effect::Update => {
                        "no thread of this block has set yet. Shared memory does not start at zero: set it first, and put `__syncthreads()` between"
                    }
                    true => {
                        "no thread of this block has written yet. Shared memory starts as whatever was there before"
                    }
                    false => {
                        "nothing has written. Fresh device memory holds whatever was there before: copy to it or set it first"
                    }
                };
                format!("On {}, {}, which {why}.", self.finding.site, access(act))
            }
            Deed::LeftMember { array, length, index, other } => format!(
                "On {}, {thread} uses index {index} of `{array}`, which has {} elements. It lands in `{other}`, another member of the same struct, so a GPU notices nothing.",
                self.finding.site,
                count(*length)
            ),
            Deed::NotFinite { cell, is_infinite } => {
                let (value, cause) = match is_infinite {
                    true => ("an infinity", "an overflow or a division by zero"),
                    false => (
                        "NaN",
                        "0/0, the root or logarithm of a negative number, or arithmetic on an infinity",
                    ),
                };
                format!(
                    "On {}, {thread} stores {value} in {}, the first in this run. It comes from {cause}.",
                    self.finding.site,
                    element(cell)
                )
            }
            Deed::UnreadPartialResult(cell) => format!(
                "{at} leaves a partial result in {} that no thread reads, so its share never reaches the total. Check where the halving starts and stops: it loses an element at any odd count, and this block has {threads} threads.",
                element(cell)
            ),
            Deed::Endless => format!(
                "The loop on {} in `{}` never ends. In block {}, everything that decides whether it goes round again has come back to values that it had before. On a GPU the next wait would hang.",
                self.finding.site,
                act.launch.kernel,
                index(act.launch.grid, act.thread.block.into())
            ),
        }
    }

    /// What goes on from the access.
    fn stray(&self, cell: &Cell) -> String {
        if self.finding.kind == FindingKind::SignedOverflow {
            return ". An index passed 2,147,483,647, the most that an `int` holds, and wrapped around. Work it out in `size_t` or `long long`.".to_owned();
        }
        let elements = cell.array_bytes / cell.element_bytes.max(1);
        let rows = elements / cell.inner_lengths.iter().product::<u64>();
        let size = match cell.inner_lengths.is_empty() {
            true => counted(elements, "element", "elements"),
            false => counted(rows, "row", "rows"),
        };
        let why = match cell.home {
            Home::FreedBuffer => "that buffer has been freed".to_owned(),
            _ if cell.offset < 0 => format!("that lies before the start of an array of {size}"),
            Home::Buffer => format!("that buffer has {size}"),
            Home::Shared => format!("that shared array has {size}"),
            Home::SharedFromLaunch => format!(
                "the launch gives it {} bytes of shared memory, room for {size}. The third number in `<<<>>>` sets those bytes",
                count(cell.array_bytes)
            ),
        };
        let next = match self.finding.cure {
            Some(Cure::Guard) => {
                "The grid has more threads than that: guard the access with a test such as `i < n`. If there is one, check how the index is worked out."
            }
            _ if cell.is_shared() => {
                "Past the end of a block's shared memory, a GPU may stop the kernel with error 700."
            }
            _ => UNNOTICED,
        };
        format!(", but {why}. {next}")
    }

    fn race(&self, act: &Act, race: &Race) -> String {
        let is_same_block = race.rival.block == act.thread.block;
        let gap = if self.finding.cure == Some(Cure::Atomic) {
            "nothing makes them take turns"
        } else if is_same_block {
            "no barrier stands between them"
        } else {
            "nothing inside a kernel orders two blocks"
        };
        let cure = match self.finding.cure {
            _ if race.has_bare_lock => {
                " A lock made with `atomicCAS` orders nothing by itself: call `__threadfence()` after taking it, and before giving it back."
            }
            Some(Cure::Atomic) => {
                " Where many threads update one place, use an atomic such as `atomicAdd`."
            }
            Some(Cure::SecondLaunch) => {
                " To put the blocks in order, end the kernel there and launch another."
            }
            Some(Cure::ReadFirst) => {
                " Read into a local variable first, then call `__syncthreads()`, and only then write."
            }
            Some(Cure::Shuffle) => {
                " Even one warp's threads need `__syncwarp()` between each read and each write, or can use `__shfl_down_sync`. Several warps need `__syncthreads()`."
            }
            Some(Cure::Barrier) => {
                " Put `__syncthreads()` between the two. In a loop, one is needed between each round and the next as well."
            }
            _ if [act.effect, race.rival_effect] == [Effect::Write; 2] => {
                " Give each thread a place of its own, or combine their values with an atomic such as `atomicAdd`."
            }
            _ => "",
        };
        let rest = match race.kind {
            RaceKind::Plain => format!(", and {gap}. {DEPENDS}{cure}"),
            RaceKind::Volatile => format!(", and {gap}: `volatile` puts nothing in order. {DEPENDS}{cure}"),
            RaceKind::NarrowScope => ". An atomic for one block, such as `atomicAdd_block`, is not atomic for another. Use the form without `_block`.".to_owned(),
            RaceKind::Lockstep => ". That trusts a warp's lanes to keep in step, which cards since 2017 do not promise. Put `__syncwarp()` between the read and the write, or use `__shfl_down_sync`.".to_owned(),
            RaceKind::SameValue => ". Both store the same value, so this is harmless as it stands. An atomic, or one thread alone, would make it certain.".to_owned(),
            RaceKind::Peek => ". The value that is read only decides a branch, so this is harmless if the program can bear an old value there.".to_owned(),
            RaceKind::VolatileBesideAtomic => ". One is atomic and the other `volatile`, so no value is torn, but either may come first. Check that both orders are right.".to_owned(),
            RaceKind::UnfencedLock => ". A lock stands between them, but no `__threadfence()` follows its taking, so the new owner may see old values. Add one after the `atomicCAS` loop.".to_owned(),
        };
        let (rival, their_verb) = (who(&act.launch, race.rival), verb(race.rival_effect));
        format!(
            "{} on {} while {rival} {their_verb} it on {}{rest}",
            capitalized(&access(act)),
            race.site,
            race.rival_site
        )
    }

    pub(super) fn early_return(&self, act: &Act, read: &Site) -> String {
        format!(
            "The threads that return on {} never write their part of the shared array. On {read}, {}, which is still unwritten. Let every thread stay and store a value there, such as 0, and guard only the accesses to global memory.",
            self.finding.site,
            access(act)
        )
    }

    pub(super) fn short_fill(&self, act: &Act, read: &Site) -> String {
        let Deed::Unwritten { cell, short_fill: Some((_, end)), .. } = &act.deed else {
            unreachable!("the rule has seen it");
        };
        format!(
            "{} covers {} of the {} bytes of `{}`. On {read}, {}, which nothing has written.",
            self.at,
            count(*end),
            count(cell.array_bytes),
            cell.array,
            access(act)
        )
    }

    pub(super) fn foreign_pitch(&self, act: &Act, owner: &str, pitch: u64) -> String {
        format!(
            "On {}, {}, past its end. Its rows have no padding, but it is indexed with the pitch of `{owner}`, which is {} bytes from row to row. Allocate it with `cudaMallocPitch` too, or index it by its own width.",
            self.finding.site,
            access(act),
            count(pitch)
        )
    }

    pub(super) fn ignored_pitch(&self, act: &Act, pitch: u64, row_bytes: u64) -> String {
        format!(
            "On {}, {}, which is padding: a row has {} bytes, but rows are {} bytes apart. Step from row to row by the pitch that `cudaMallocPitch` gave, in bytes.",
            self.finding.site,
            access(act),
            count(row_bytes),
            count(pitch)
        )
    }

    pub(super) fn ignored_blocks(&self, launch: &Launched, buffer: &str) -> String {
        if launch.block.count() == 1 {
            return format!(
                "{} launches {} blocks of one thread each, and all work on the same element of `{buffer}`, since `{}` never reads `blockIdx`. Between `<<<` and `>>>` the blocks come first, and the threads of a block second.",
                self.at,
                count(launch.grid.count()),
                launch.kernel
            );
        }
        format!(
            "{} launches {} blocks, but `{}` never reads `blockIdx`. Every block works on the same first {} elements of `{buffer}`, and none on the rest.",
            self.at,
            count(launch.grid.count()),
            launch.kernel,
            count(launch.block.count())
        )
    }

    pub(super) fn untouched_tail(&self, check: &str, threads: u64, total: u64) -> String {
        format!(
            "The grid is too small: {} starts {} threads for {} elements. `{check}` is untouched from [{1}] on.",
            self.finding.site,
            count(threads),
            count(total)
        )
    }

    pub(super) fn early_touch(&self, cell: &Cell, effect: Effect, queued: &Work) -> String {
        format!(
            "On {}, the host {} `{}` before {} has finished with it. That call only queues work: wait with `cudaDeviceSynchronize` or `cudaStreamSynchronize` first.",
            self.finding.site,
            verb(effect),
            cell.array,
            work(queued)
        )
    }
}

/// What goes on from "thread 3 of block 0".
pub fn mishap(mishap: &Mishap, verb: &str) -> String {
    let fault =
        |what: &str, code: u32| format!("{what}. A GPU stops the kernel with error {code}.");
    match *mishap {
        Mishap::StrayLocal => format!("{verb} outside its own local arrays and parameters. {UNNOTICED}"),
        Mishap::StrayInHeap { is_freed: true, .. } => format!("{verb} memory from `malloc` or `new` that has been freed. {UNNOTICED}"),
        Mishap::StrayInHeap { offset, bytes, .. } => format!("{verb} byte {offset} of an allocation of {} bytes. {UNNOTICED}", count(bytes)),
        Mishap::FarFromBuffers => fault(&format!("{verb} far outside every buffer"), 700),
        Mishap::NullPointer => fault(&format!("{verb} through a null pointer"), 700),
        Mishap::HostPointer => {
            fault(&format!("{verb} through a pointer that is not to device memory"), 700)
                + " A copy of a struct or of an array of pointers does not bring along what those point to."
        }
        Mishap::Misaligned { bytes } => fault(&format!("{verb} {bytes} bytes at an address that is not a multiple of {bytes}"), 716),
        Mishap::BadFree { was_allocated: true } => "frees memory that has already been freed.".to_owned(),
        Mishap::BadFree { .. } => "frees a pointer that no `malloc` or `new` in a kernel gave out.".to_owned(),
        Mishap::BadCall => "calls through a pointer that is not to a device function. The host's address of a function means nothing to a GPU.".to_owned(),
        Mishap::StackOverflow { limit } => fault(
            &format!("recurses deeper than its stack of {} allows; `cudaDeviceSetLimit` can raise `cudaLimitStackSize`", bytes(limit)),
            700,
        ),
        Mishap::DividedByZero => "divides an integer by zero. A GPU goes on, with a meaningless result.".to_owned(),
        Mishap::OutsideOwnMask { members } => format!("takes part in a warp operation whose mask, {members:#010x}, leaves it out. Every lane that makes the call must have its bit in the mask."),
        Mishap::AbsentSources { source } => format!("shuffles a value from lane {source}, which is not in the mask, and so does every other lane here. Such a value is undefined: the lanes that give must make the call too, and be in the mask."),
        Mishap::Stranded { missing } => format!("waits in a warp operation for thread {missing}, which its mask names and which never comes. Leave that lane out of the mask, or let it make the call too."),
        Mishap::FailedAssert { ref text } => fault(&format!("fails `assert({text})`"), 710),
        Mishap::Trapped => fault("reaches a trap, such as `__trap()` or a library's failed check", 719),
        Mishap::SkippedBarrier { .. } => unreachable!("it is about the block, and worded apart"),
    }
}

pub fn gap(Gap { launch, cell, effect, axis, covered, wanted }: &Gap) -> String {
    let is_flat = launch.grid.count() * launch.block.count() == *covered;
    let along = if is_flat { String::new() } else { format!(" along {}", AXES[*axis]) };
    let cure = match wanted - covered < launch.block.along(*axis).into() {
        true => "Round the number of blocks up.",
        false => {
            "Work out the number of blocks from that count, and round it up. Or let each thread take several elements, in a grid-stride loop."
        }
    };
    format!(
        "The grid on {} is too small: it has {} threads{along}, where the kernel has work for {}. One more thread would have {} {}, and none ever does. {cure}",
        launch.site,
        count(*covered),
        count(*wanted),
        if *effect == Effect::Write { "written" } else { "read" },
        element(cell)
    )
}

pub fn swapped_grid(Gap { launch, axis, covered, wanted, .. }: &Gap) -> String {
    format!(
        "The grid on {} covers {} of the {} {} along {}. Its {} has just the {} blocks that {4} needs, so the two look swapped: x comes first in a `dim3`.",
        launch.site,
        count(*covered),
        count(*wanted),
        ["columns", "rows"][*axis],
        AXES[*axis],
        AXES[1 - axis],
        count(launch.grid.along(1 - axis))
    )
}

pub fn stream_race(cell: &Cell, ours: &(Work, Effect), theirs: &(Work, Effect)) -> String {
    format!(
        "{} {} {} while {} {} it in another stream, and no event or wait orders the two. {DEPENDS} Put both in one stream, or use `cudaStreamWaitEvent`.",
        capitalized(&work(&ours.0)),
        verb(ours.1),
        element(cell),
        work(&theirs.0),
        verb(theirs.1)
    )
}
