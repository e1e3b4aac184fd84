//! Which reads fed a write: a walk back from it over a warp's notes, through registers, local
//! memory, calls and shuffles.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Role;
use super::notes::{Fed, Note, Notes, Step};
use super::wiring::Wire;
use crate::replay::kernels::Kernel;
use crate::sim::exec::{Action, Function, Mask, Private, has_lane, lanes};

const MAX_READS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Register { frame: u32, number: usize },
    LocalByte(u32),
}

/// For each [`Role`], the lanes whose value is needed.
type Needs = [Mask; 3];

const ROLES: [Role; 3] = [Role::Value, Role::Index, Role::Test];

/// What is needed as a value or an index, through something that only has this role, has this role.
fn demoted(needs: Needs, role: Role) -> Needs {
    let mut all = [0; 3];
    ROLES.into_iter().for_each(|own| all[own.max(role) as usize] |= needs[own as usize]);
    all
}

pub struct Walk<'w> {
    kernel: &'w Kernel,
    needs: FxHashMap<Holder, Needs>,
    /// The latest first.
    pub reads: Vec<Fed>,
    pub is_cut: bool,
}

impl<'w> Walk<'w> {
    /// The write is the step that the notes are in. `part` is the one of its registers that counts.
    pub fn back_from(kernel: &'w Kernel, notes: &Notes, lane: usize, part: usize) -> Self {
        let mut walk =
            Self { kernel, needs: FxHashMap::default(), reads: Vec::new(), is_cut: false };
        let (lane, Some(write)) = (1 << lane, notes.step) else { return walk };
        walk.need_sources(write, part, [lane, 0, 0]);
        // Only the tests since the thread was last at the write count, each at its latest.
        let mut tests = Some(FxHashSet::default());
        let mut writes_met = 0;
        for (step, note) in notes.list.iter().rev() {
            if let Note::Step(step) = note
                && step.lanes & lane != 0
                && (step.frame, step.function) == (write.frame, write.function)
            {
                writes_met += usize::from(step.step == write.step);
                tests = tests.filter(|_| writes_met < 2);
                if tests.as_mut().is_some_and(|seen| seen.insert(step.step))
                    && decides(
                        &kernel.build.code.functions[step.function as usize],
                        step.step,
                        write.step,
                    )
                {
                    walk.need_guard(*step, [0, 0, lane]);
                }
            }
            walk.pass(*step, note);
            if walk.reads.len() >= MAX_READS {
                walk.is_cut = true;
                return walk;
            }
        }
        walk.is_cut = notes.is_cut;
        walk
    }

    fn need(&mut self, holder: Holder, needs: Needs) {
        if needs != [0; 3] {
            let known = self.needs.entry(holder).or_default();
            known.iter_mut().zip(needs).for_each(|(known, more)| *known |= more);
        }
    }

    /// These lanes have just been given these values, so what they held before is not needed.
    fn take(&mut self, holders: impl Iterator<Item = Holder>, mask: Mask) -> Needs {
        let mut taken = [0; 3];
        for holder in holders {
            for (taken, needed) in
                taken.iter_mut().zip(self.needs.get_mut(&holder).into_iter().flatten())
            {
                (*taken, *needed) = (*taken | *needed & mask, *needed & !mask);
            }
        }
        taken
    }

    fn wire(&self, step: Step) -> Option<&'w Wire> {
        self.kernel.wiring.wire(step.function, step.step)
    }

    fn take_target(&mut self, step: Step, part: usize, mask: Mask) -> Needs {
        let targets = self.wire(step).and_then(|wire| wire.targets.get(part)).into_iter().flatten();
        self.take(targets.map(|&number| Holder::Register { frame: step.frame, number }), mask)
    }

    fn need_registers<'r>(
        &mut self,
        step: Step,
        numbers: impl IntoIterator<Item = &'r usize>,
        needs: Needs,
    ) {
        for &number in numbers {
            self.need(Holder::Register { frame: step.frame, number }, needs);
        }
    }

    fn need_guard(&mut self, step: Step, needs: Needs) {
        self.need_registers(
            step,
            self.wire(step).and_then(|wire| wire.guard.as_ref()),
            demoted(needs, Role::Test),
        );
    }

    fn need_sources(&mut self, step: Step, part: usize, needs: Needs) {
        let Some(wire) = self.wire(step) else { return };
        self.need_registers(step, wire.values.get(part).into_iter().flatten(), needs);
        self.need_registers(step, &wire.address, demoted(needs, Role::Index));
        self.need_guard(step, needs);
    }

    fn pass(&mut self, within: Step, note: &Note) {
        let bytes = |start: u32, count: u32| (start..start + count).map(Holder::LocalByte);
        let parts = |count: fn(&Wire) -> usize| self.wire(within).map_or(1, count).max(1) as u32;
        match *note {
            Note::Step(step) => {
                let action = &self.kernel.build.code.functions[step.function as usize].steps
                    [step.step as usize]
                    .action;
                // The notes of what happened within these steps have been dealt with.
                if !matches!(action, Action::Collective(_)) {
                    for part in 0..parts(|wire| wire.targets.len()) as usize {
                        let needs = self.take_target(step, part, step.mask);
                        self.need_sources(step, 0, needs);
                    }
                }
            }
            Note::Loaded(ref loaded) => {
                let needs = self.take_target(within, loaded.part, loaded.mask);
                for lane in
                    lanes(needs[0] | needs[1] | needs[2]).collect::<Vec<_>>().into_iter().rev()
                {
                    let role = ROLES
                        .into_iter()
                        .find(|role| has_lane(needs[*role as usize], lane))
                        .unwrap_or(Role::Test);
                    self.reads.push(Fed {
                        offset: loaded.offsets[lane],
                        bits: loaded.bits[lane],
                        role,
                        lane,
                        ..loaded.read
                    });
                }
                self.need_sources(within, 0, needs);
            }
            Note::Private(Private::Read(start), count, mask) => {
                let parts = parts(|wire| wire.targets.len());
                for part in 0..parts {
                    let needs = self.take_target(within, part as usize, mask);
                    bytes(start + part * count / parts, count / parts)
                        .for_each(|byte| self.need(byte, needs));
                    self.need_sources(within, 0, needs);
                }
            }
            Note::Private(Private::Write(start), count, mask) => {
                let parts = parts(|wire| wire.values.len());
                for part in 0..parts {
                    let needs = self.take(bytes(start + part * count / parts, count / parts), mask);
                    self.need_sources(within, part as usize, needs);
                }
            }
            Note::Private(Private::Copy { to, from }, count, mask) => {
                for (to, from) in bytes(to, count).zip(bytes(from, count)) {
                    let needs = self.take([to].into_iter(), mask);
                    self.need(from, needs);
                }
            }
            Note::Exchanged(step, ref sources) => {
                let needs = self.take_target(step, 0, step.mask);
                self.need_sources(
                    step,
                    0,
                    needs.map(|mask| lanes(mask).fold(0, |all, lane| all | sources[lane])),
                );
            }
        }
    }
}

/// Whether a thread at this step, if it is a branch, can finish without coming to the write.
fn decides(function: &Function, branch: u32, write: u32) -> bool {
    let steps = &function.steps;
    let is_branch = steps[branch as usize].guard.is_some()
        && !matches!(steps[branch as usize].action, Action::Compute(_) | Action::Transfer(_));
    let (mut pending, mut seen) =
        (Vec::from_iter(is_branch.then_some(branch)), FxHashSet::default());
    while let Some(at) = pending.pop() {
        let Some(step) = steps.get(at as usize).filter(|_| at != write && seen.insert(at)) else {
            continue;
        };
        match step.action {
            Action::Return | Action::Exit | Action::Trap(_) => return true,
            Action::Jump(target) | Action::Repeat { target, .. } => {
                pending.extend([target].into_iter().chain(step.guard.map(|_| at + 1)))
            }
            _ => pending.push(at + 1),
        }
    }
    false
}
