//! Who last touched each cell of memory. A cell is as large as the smallest access to its region,
//! and a line is 32 cells, so that what a warp does to neighbouring elements is one entry.

use crate::sim::exec::{
    Effect, LANES, Mask, Pattern, PointId, Shape, first_lane, lanes, last_lane,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub block: u32,
    /// Counts the block's barriers, warp operations and fences.
    pub epoch: u32,
    pub point: PointId,
    pub thread: u16,
}

/// Some cells of a line, whose stamps differ only in that the thread rises by `step` from each to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    pub cells: Mask,
    /// That of cell 0, whose thread may have wrapped below zero.
    pub first: Stamp,
    pub step: u16,
}

impl Run {
    #[inline(always)]
    pub fn at(&self, cell: usize) -> Stamp {
        Stamp {
            thread: self.first.thread.wrapping_add(self.step.wrapping_mul(cell as u16)),
            ..self.first
        }
    }

    #[inline(always)]
    fn single(cell: usize, stamp: Stamp) -> Self {
        Self { cells: 1 << cell, first: stamp, step: 0 }
    }

    /// Whether each cell that both have is the same thread's in both.
    #[inline(always)]
    pub fn has_threads_of(&self, other: &Self) -> bool {
        let common = self.cells & other.cells;
        let is_alike = |cell| self.at(cell).thread == other.at(cell).thread;
        self.first.block == other.first.block
            && is_alike(first_lane(common))
            && is_alike(last_lane(common))
    }

    /// One run for both, if their stamps lie on one line.
    #[inline(always)]
    fn joined(&self, other: &Self) -> Option<Self> {
        let (ours, theirs) = (first_lane(self.cells), first_lane(other.cells));
        let mut all = Self { cells: self.cells | other.cells, ..*self };
        if self.cells.is_power_of_two() && ours != theirs {
            let rise = other.at(theirs).thread.wrapping_sub(self.at(ours).thread) as i16;
            all.step = (rise / (theirs as i16 - ours as i16)) as u16;
            all.first.thread =
                self.at(ours).thread.wrapping_sub(all.step.wrapping_mul(ours as u16));
        }
        let fits = all.at(theirs) == other.at(theirs)
            && (other.cells.is_power_of_two() || all.step == other.step);
        fits.then_some(all)
    }
}

/// At most one stamp for each cell of a line.
#[derive(Default)]
pub struct Stamps {
    run: Run,
    /// Where the stamps are too uneven for the run, which then gives only the cells.
    each: Option<Box<[Stamp; LANES]>>,
}

impl Stamps {
    #[inline(always)]
    pub fn cells(&self) -> Mask {
        self.run.cells
    }

    #[inline(always)]
    pub fn as_run(&self) -> Option<&Run> {
        self.each.is_none().then_some(&self.run)
    }

    #[inline(always)]
    pub fn at(&self, cell: usize) -> Stamp {
        self.each.as_ref().map_or_else(|| self.run.at(cell), |each| each[cell % LANES])
    }

    pub fn get(&self, cell: usize) -> Option<Stamp> {
        (self.cells() >> cell & 1 != 0).then(|| self.at(cell))
    }

    #[inline(always)]
    fn set(&mut self, new: &Run) {
        let kept = Run { cells: self.run.cells & !new.cells, ..self.run };
        if kept.cells == 0 {
            *self = Self { run: *new, each: None };
        } else if let Some(all) = self.as_run().and_then(|_| kept.joined(new)) {
            self.run = all;
        } else {
            let each = self
                .each
                .get_or_insert_with(|| Box::new(std::array::from_fn(|cell| kept.at(cell))));
            lanes(new.cells).for_each(|cell| each[cell] = new.at(cell));
            self.run.cells |= new.cells;
        }
    }
}

#[derive(Default)]
pub struct Line {
    write: Stamps,
    read: Stamps,
    rare: Option<Box<Rare>>,
}

/// Many threads may read or update a cell at once. Two of them are enough to find a rival for any third.
#[derive(Default)]
struct Rare {
    earlier_read: Stamps,
    update: Stamps,
    earlier_update: Stamps,
}

impl Line {
    #[inline(always)]
    pub fn written(&self) -> Mask {
        self.write.cells() | self.rare.as_ref().map_or(0, |rare| rare.update.cells())
    }

    /// Each set of stamps that something with this effect could conflict with.
    #[inline(always)]
    pub fn each_rival(&self, effect: Effect, mut visit: impl FnMut(&Stamps)) {
        visit(&self.write);
        if effect != Effect::Read {
            visit(&self.read);
        }
        if let Some(rare) = &self.rare {
            if effect != Effect::Read {
                visit(&rare.earlier_read);
            }
            visit(&rare.update);
            visit(&rare.earlier_update);
        }
    }

    #[inline(always)]
    pub fn latest_updates(&self) -> Option<&Stamps> {
        self.rare.as_ref().map(|rare| &rare.update)
    }

    /// The latest of each effect.
    pub fn latest(&self) -> impl Iterator<Item = (Effect, &Stamps)> {
        let updates = self.rare.iter().map(|rare| (Effect::Update, &rare.update));
        [(Effect::Read, &self.read), (Effect::Write, &self.write)].into_iter().chain(updates)
    }

    /// The block's stamps from before `barrier` can race with nothing that it does from now on.
    #[inline(always)]
    pub fn record(&mut self, effect: Effect, new: &Run, barrier: u32) {
        let is_past = |stamp: Stamp| stamp.block == new.first.block && stamp.epoch < barrier;
        let displaces_nothing = |latest: &Stamps| {
            latest.cells() & new.cells == 0
                || latest.as_run().is_some_and(|run| is_past(run.first) || run.has_threads_of(new))
        };
        let (latest, earlier) = match effect {
            Effect::Write => return self.write.set(new),
            Effect::Read if displaces_nothing(&self.read) => return self.read.set(new),
            Effect::Read => (&mut self.read, &mut self.rare.get_or_insert_default().earlier_read),
            Effect::Update => {
                let rare = self.rare.get_or_insert_default();
                (&mut rare.update, &mut rare.earlier_update)
            }
        };
        // Of the two old stamps, the one that is harder to order with the new one stays.
        for cell in lanes(latest.cells() & new.cells) {
            let (old, own) = (latest.at(cell), new.at(cell));
            let distance = |stamp: Stamp| match stamp {
                _ if stamp.block != own.block => 3,
                _ if is_past(stamp) || stamp.thread == own.thread => 0,
                _ if stamp.thread / 32 == own.thread / 32 => 1,
                _ => 2,
            };
            if distance(old) > earlier.get(cell).map_or(0, distance) {
                earlier.set(&Run::single(cell, old));
            }
        }
        latest.set(new);
    }
}

/// Cuts a warp's access into runs, each with its line's number. Cells have `1 << shift` bytes.
#[inline(always)]
pub fn each_run(at: &Pattern, shift: u32, now: Stamp, mut visit: impl FnMut(usize, &Run)) {
    let cell_of = |lane: usize| (at.offset(lane) >> shift) as usize;
    let width = at.bytes >> shift;
    let mut rest = match at.shape {
        Shape::Uniform => 1 << first_lane(at.mask) | 1 << last_lane(at.mask),
        _ => at.mask,
    };
    while rest != 0 {
        let lane = first_lane(rest);
        let (line, cell) = (cell_of(lane) / LANES, cell_of(lane) % LANES);
        let stamp = Stamp { point: at.point, thread: at.thread(lane), ..now };
        if width > 1 {
            visit(line, &Run { cells: Mask::MAX >> (32 - width) << cell, first: stamp, step: 0 });
            rest &= rest - 1;
            continue;
        }
        let mut neighbours = rest >> lane & Mask::MAX >> cell;
        if at.shape != Shape::Contiguous {
            let follows = |step: &usize| {
                neighbours >> step & 1 != 0 && cell_of(lane + step) == cell_of(lane) + step
            };
            neighbours = Mask::MAX >> (31 - (1..LANES - lane).take_while(follows).count());
        }
        let first = Stamp { thread: stamp.thread.wrapping_sub(cell as u16), ..stamp };
        visit(line, &Run { cells: neighbours << cell, first, step: 1 });
        rest &= !(neighbours << lane);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn runs_hold_what_a_plain_array_would(
            runs in prop::collection::vec((any::<u32>(), 0..32usize, any::<bool>(), 0..3u16, 0..3u16, 0..2u16), 1..8)
        ) {
            let (mut stamps, mut plain) = (Stamps::default(), [None; LANES]);
            for (mask, cell, is_single, thread, step, point) in runs {
                let cells = if is_single { 1 << cell } else { mask | 1 << cell };
                let run = Run { cells, first: Stamp { thread, point, ..Stamp::default() }, step };
                stamps.set(&run);
                lanes(cells).for_each(|cell| plain[cell] = Some(run.at(cell)));
                prop_assert_eq!(std::array::from_fn(|cell| stamps.get(cell)), plain);
            }
        }
    }
}
