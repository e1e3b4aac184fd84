//! What the simulator saw threads do.

use super::Cause;
use super::evidence::{Evidence, Seen};
use super::finding::{Lead, Weight};
use crate::run::{
    Act, Argument, Cell, Cure, Deed, Effect, Fact, FindingKind, Gap, Home, Launched, Mishap, Race,
    RaceKind, Site,
};
use crate::source::scopes::{Form, Mention, Variable};

/// An index this far below zero was a large one that no longer fitted an `int`.
const WRAPPED_INDICES: std::ops::Range<i64> = i32::MIN as i64..i32::MIN as i64 / 2;

pub fn acts(evidence: &Evidence) -> Vec<Lead> {
    let lead = |(seen, act): (Seen, &Act)| {
        let mut act = act.clone();
        act.deed.cell_mut().into_iter().for_each(|cell| add_shape(evidence, cell, seen.site));
        let kind = kind_of(&act.deed);
        let plain = seen.explained(kind, seen.site, Cause::Seen(Fact::Act(act.clone())));
        Some(match &act.deed {
            Deed::Stray(cell) => match foreign_pitch(evidence, &act, cell) {
                Some(cause) => seen.explained(kind, seen.site, cause).cured_by(Some(Cure::Pitch)),
                None => plain.cured_by(cure_of_stray(&act, cell)),
            },
            Deed::Unwritten { cell, .. } => {
                let warm_up = Fact::OnlyWarmedUp { kernel: act.launch.kernel.clone() };
                let matters = cell.is_shared() || evidence.seen().all(|it| *it.fact != warm_up);
                explain_unwritten(evidence, seen, &act)
                    .unwrap_or(plain.certain_if(matters, Weight::Likely))
            }
            Deed::Race(race) => plain
                .cured_by(cure_of_race(evidence, &act, race))
                .certain_if(!race.kind.is_harmless(), Weight::Advice),
            Deed::Mishap(Mishap::HostPointer) => plain.cured_by(Some(Cure::DeepCopy)),
            // The program may throw the values away.
            Deed::Mishap(Mishap::AbsentSources { .. }) => plain.weighing(Weight::Likely),
            Deed::LeftMember { array, other, .. } => {
                // Code that walks through a whole struct, as a copy does, names no member.
                let members = &evidence.scopes().members;
                let names =
                    |name| members.iter().any(|(it, lines)| it == name && lines.hold(seen.site));
                (names(array) && !names(other))
                    .then_some(plain.cured_by(Some(Cure::LargerTable)))?
            }
            Deed::Mishap(Mishap::SkippedBarrier { elsewhere: false, .. }) => {
                // Current cards excuse a thread that has left by `return`. Its code is the same as
                // for one that falls off the kernel's end, so only the source tells the two apart.
                let is_known = evidence.scopes().function_at(seen.site).is_some();
                (is_known && early_return(evidence, &act, seen.site).is_none()).then_some(plain)?
            }
            _ => plain,
        })
    };
    evidence.acts().filter_map(lead).collect()
}

pub fn kind_of(deed: &Deed) -> FindingKind {
    use FindingKind::*;
    match deed {
        Deed::Stray(cell) if cell.home == Home::FreedBuffer => UseAfterFree,
        Deed::Stray(cell) if !cell.is_shared() && WRAPPED_INDICES.contains(&cell.index()) => {
            SignedOverflow
        }
        Deed::Stray(_) | Deed::LeftMember { .. } => OutOfBounds,
        Deed::Unwritten { .. } => UninitializedRead,
        Deed::Race(_) => Race,
        Deed::NotFinite { .. } => NotFinite,
        Deed::UnreadPartialResult(_) => UnreadPartialResult,
        Deed::Endless => KernelHang,
        Deed::Mishap(mishap) => match mishap {
            Mishap::StrayInHeap { is_freed: true, .. }
            | Mishap::BadFree { was_allocated: true } => UseAfterFree,
            Mishap::StrayLocal | Mishap::StrayInHeap { .. } | Mishap::FarFromBuffers => OutOfBounds,
            Mishap::DividedByZero => DivisionByZero,
            Mishap::OutsideOwnMask { .. }
            | Mishap::AbsentSources { .. }
            | Mishap::Stranded { .. } => BadWarpMask,
            Mishap::SkippedBarrier { .. } => DivergentBarrier,
            _ => KernelFault,
        },
    }
}

/// The compiled code knows only an array's bytes, and its declaration its dimensions.
fn add_shape(evidence: &Evidence, cell: &mut Cell, site: &Site) {
    let scopes = evidence.scopes();
    let is_shared = |it: &&Variable| it.name == cell.array && cell.is_shared();
    let declared =
        scopes.variable_at(&cell.array, site).or(scopes.device_variables().find(is_shared));
    let Some(array) = declared.filter(|it| it.form == Form::Array) else { return };
    let length = |it| u64::try_from(scopes.number(it)?).ok().filter(|&length| length > 0);
    let Some(lengths) = array.lengths.iter().map(length).collect::<Option<Vec<_>>>() else {
        return;
    };
    let elements = lengths.iter().fold(1u64, |all, &length| all.saturating_mul(length));
    if cell.array_bytes >= elements && cell.array_bytes.is_multiple_of(elements) {
        (cell.element_bytes, cell.inner_lengths) =
            (cell.array_bytes / elements, lengths[1..].to_vec());
    }
}

fn cure_of_stray(act: &Act, cell: &Cell) -> Option<Cure> {
    let threads = act.launch.grid.count().saturating_mul(act.launch.block.count());
    let Launched { grid, block, .. } = *act.launch;
    // The fewest elements for which this grid is the one that rounding up gives.
    let fewest =
        (0..3).map(|axis| u64::from(grid.along(axis) - 1) * u64::from(block.along(axis)) + 1);
    let fewest = fewest.fold(1, u64::saturating_mul);
    let has_spare_threads =
        (fewest..threads).contains(&(cell.array_bytes / cell.element_bytes.max(1)));
    match cell.index() {
        index if index >= 0 && cell.home == Home::SharedFromLaunch => Some(Cure::SharedBytes),
        _ if cell.home != Home::Buffer => None,
        // One below the start is a neighbour that is not there, and needs a guard of its own.
        ..-1 => Some(Cure::WrapIndex),
        index => (has_spare_threads && (0..threads as i64).contains(&index)).then_some(Cure::Guard),
    }
}

fn cure_of_race(evidence: &Evidence, act: &Act, race: &Race) -> Option<Cure> {
    let passes_on =
        race.site != race.rival_site && [act.effect, race.rival_effect] != [Effect::Write; 2];
    match race.kind {
        _ if race.has_bare_lock => None,
        RaceKind::Plain if race.is_tally => Some(Cure::Atomic),
        RaceKind::Plain | RaceKind::Volatile
            if race.rival.block != act.thread.block && passes_on =>
        {
            Some(Cure::SecondLaunch)
        }
        RaceKind::Lockstep => Some(Cure::Shuffle),
        RaceKind::Plain | RaceKind::Volatile
            if race.cell.is_shared() && act.effect != race.rival_effect =>
        {
            Some(cure_within_block(evidence, race))
        }
        _ => None,
    }
}

/// For a read and a write of shared memory.
fn cure_within_block(evidence: &Evidence, Race { cell, site, rival_site, .. }: &Race) -> Cure {
    let scopes = evidence.scopes();
    let is_next_step =
        |it: &Mention| it.site().line.abs_diff(site.line) == 1 && scopes.may_change(it, true);
    let is_unrolled = || {
        scopes.variable_at(&cell.array, site).is_some_and(|it| it.mentions.iter().any(is_next_step))
    };
    match scopes.loop_calls(site, "__syncthreads") {
        _ if site != rival_site => Cure::Barrier,
        Some(false) => Cure::Barrier,
        None if is_unrolled() => Cure::Shuffle,
        _ => Cure::ReadFirst,
    }
}

/// The last `return` that threads may have left by before they came to the site.
fn early_return<'e>(evidence: &'e Evidence, act: &Act, site: &Site) -> Option<&'e Site> {
    let scopes = evidence.scopes();
    let holder = scopes.function_at(site)?;
    let own = holder.returns.iter().map(|it| &it.0).rfind(|it| it.line <= site.line);
    let kernel = scopes.kernel(&act.launch.kernel, None);
    own.or_else(|| kernel?.returns.first().map(|it| &it.0).filter(|_| !holder.is_kernel))
}

/// The pitch, with the bytes that a row really has, of each buffer that has one.
fn pitches<'e>(evidence: &Evidence<'e>) -> impl Iterator<Item = (&'e String, u64, u64)> {
    evidence.seen().filter_map(|seen| match *seen.fact {
        Fact::Pitched { ref buffer, pitch, row_bytes } if pitch > row_bytes => {
            Some((buffer, pitch, row_bytes))
        }
        _ => None,
    })
}

fn is_given(evidence: &Evidence, act: &Act, number: u64) -> bool {
    let mut launches =
        evidence.accepted_launches().filter(|(call, _)| call.site == act.launch.site);
    launches.any(|(_, launch)| launch.arguments.contains(&Argument::Integer(number as i64)))
}

fn foreign_pitch(evidence: &Evidence, act: &Act, cell: &Cell) -> Option<Cause> {
    let is_plain = cell.home == Home::Buffer && pitches(evidence).all(|it| *it.0 != cell.array);
    let is_its_row = |row_bytes| cell.array_bytes.is_multiple_of(row_bytes);
    let (owner, pitch, _) =
        pitches(evidence).find(|it| is_its_row(it.2) && is_given(evidence, act, it.1))?;
    is_plain.then(|| Cause::ForeignPitch { act: act.clone(), owner: owner.clone(), pitch })
}

fn explain_unwritten(evidence: &Evidence, seen: Seen, act: &Act) -> Option<Lead> {
    let Deed::Unwritten { cell, short_fill, .. } = &act.deed else { return None };
    let (read, kind) = (seen.site.clone(), FindingKind::UninitializedRead);
    if let Some((filler, _)) = short_fill {
        let cause = Cause::ShortFill { act: act.clone(), read };
        return Some(seen.explained(FindingKind::PartialCopy, filler, cause));
    }
    let is_in_padding = |&(buffer, pitch, row): &(&String, u64, u64)| {
        *buffer == cell.array && cell.offset as u64 % pitch >= row
    };
    if let Some((_, pitch, row_bytes)) = pitches(evidence).find(is_in_padding) {
        let cause = Cause::IgnoredPitch { act: act.clone(), pitch, row_bytes };
        return Some(seen.explained(kind, seen.site, cause).cured_by(Some(Cure::Pitch)));
    }
    let is_short_of_threads = |(_, other): &(Seen, &Act)| {
        other.launch == act.launch
            && matches!(other.deed, Deed::Mishap(Mishap::SkippedBarrier { elsewhere: false, .. }))
    };
    let (barrier, _) = evidence.acts().find(is_short_of_threads).filter(|_| cell.is_shared())?;
    let left_at = early_return(evidence, act, barrier.site)?;
    Some(
        seen.explained(kind, left_at, Cause::EarlyReturn { act: act.clone(), read })
            .cured_by(Some(Cure::KeepThreads)),
    )
}

/// A whole warp races for one element, and its index hides another variable.
pub fn shadowed_index(evidence: &Evidence) -> Vec<Lead> {
    let find = |(seen, act): (Seen, &Act)| {
        let Deed::Race(Race { is_crowd: true, site, .. }) = &act.deed else { return None };
        let scopes = evidence.scopes();
        let is_in_kernel = |inner: &Variable| {
            scopes.kernel(&act.launch.kernel, None).is_some_and(|it| it.lines.hold(inner.site()))
        };
        let is_to_blame = |inner: &&Variable| {
            let Some(outer) = inner.hides.map(|id| &scopes.variables[id]) else { return false };
            // Where the race is in a function that the kernel calls, the outer variable must be idle.
            inner.mentions.iter().any(|it| it.statement.hold(site))
                || (is_in_kernel(inner)
                    && outer.mentions.is_empty()
                    && !scopes.function_at(site).is_some_and(|it| it.is_kernel))
        };
        let inner = scopes.device_variables().find(is_to_blame)?;
        let cause = Cause::ShadowedIndex {
            name: inner.name.clone(),
            outer: scopes.variables[inner.hides?].site().clone(),
            threads: act.launch.grid.count().saturating_mul(act.launch.block.count()),
        };
        Some(seen.explained(FindingKind::ShadowedIndex, inner.site(), cause))
    };
    evidence.acts().filter_map(find).collect()
}

pub fn ignored_blocks(evidence: &Evidence) -> Vec<Lead> {
    let seen = evidence.seen().filter(|seen| matches!(seen.fact, Fact::IgnoredBlocks { .. }));
    seen.map(|seen| seen.lead(FindingKind::GridTooSmall)).collect()
}

pub fn unordered_work(evidence: &Evidence) -> Vec<Lead> {
    let lead = |seen: Seen| match seen.fact {
        Fact::StreamRace { .. } => Some(seen.lead(FindingKind::Race).cured_by(Some(Cure::Event))),
        Fact::EarlyTouch { .. } => Some(seen.lead(FindingKind::ReadTooEarly)),
        _ => None,
    };
    evidence.seen().filter_map(lead).collect()
}

pub fn gaps(evidence: &Evidence) -> Vec<Lead> {
    let lead = |seen: Seen| {
        let Fact::Gap(gap) = seen.fact else { return None };
        let cause = if is_swapped(gap) {
            Cause::SwappedGrid(gap.clone())
        } else {
            Cause::Seen(seen.fact.clone())
        };
        let cure = Some(if is_swapped(gap) { Cure::SwapAxes } else { Cure::MoreBlocks });
        Some(seen.explained(FindingKind::GridTooSmall, seen.site, cause).cured_by(cure))
    };
    evidence.seen().filter_map(lead).collect()
}

/// The grid's other axis has just the number of blocks that this one needs.
fn is_swapped(Gap { launch, axis, wanted, .. }: &Gap) -> bool {
    let needed = wanted.div_ceil(launch.block.along(*axis).into());
    *axis < 2 && u64::from(launch.grid.along(1 - axis)) == needed
}
