//! A profile for scripts. `docs/profiling.md` describes it.

use serde_json::{Value, json};

use super::facts::{self, Pace};
use super::table;
use crate::course::Lesson;
use crate::engine::{Profile, Profiles};
use crate::report::json::{FORMAT, at, findings, joined};
use crate::run::AccessKind::{self, *};
use crate::run::{Accesses, KernelProfile, LineProfile, Steps, Traffic};

fn traffic(kind: AccessKind, it: Traffic) -> Value {
    match kind {
        GlobalLoad | GlobalStore => {
            json!({"requests": it.requests, "sectors": it.cost, "ideal_sectors": it.least_cost})
        }
        SharedLoad | SharedStore => {
            json!({"requests": it.requests, "wavefronts": it.cost, "ideal_wavefronts": it.least_cost})
        }
        GlobalAtomic | SharedAtomic => {
            json!({"requests": it.requests, "updates": it.lanes, "collisions": it.collisions})
        }
        ConstantLoad => json!({"requests": it.requests, "turns": it.cost}),
    }
}

fn counts(steps: Steps, of: impl Fn(AccessKind) -> Traffic) -> Value {
    let of = |kind| traffic(kind, of(kind));
    json!({
        "global_load": of(GlobalLoad), "global_store": of(GlobalStore), "global_atomic": of(GlobalAtomic),
        "shared_load": of(SharedLoad), "shared_store": of(SharedStore), "shared_atomic": of(SharedAtomic),
        "constant_load": of(ConstantLoad),
        "local": {"loads": steps.local_loads, "stores": steps.local_stores},
        "instructions": steps.instructions, "active_lanes": steps.mean_lanes(),
        "branches": steps.branches, "split_branches": steps.split_branches,
        "operations": {"single": steps.single_operations, "double": steps.double_operations},
    })
}

fn line(line: &LineProfile) -> Value {
    let accesses = |it: &Accesses| {
        joined(json!({"kind": it.kind, "array": it.array}), traffic(it.kind, it.traffic))
    };
    let accesses: Vec<_> = line.accesses.iter().map(accesses).collect();
    joined(
        at(&line.site, counts(line.steps, |kind| line.traffic(kind))),
        json!({"accesses": accesses}),
    )
}

fn kernel(profile: &Profile, kernel: &KernelProfile) -> Value {
    let (launch, resources) = (&kernel.launch, kernel.resources);
    let measured = Pace::of(profile, kernel).map(|it| {
        json!({"ns": it.ns, "bytes_per_second": it.bytes_per_second, "operations_per_second": it.operations_per_second, "share_of_bandwidth": it.share_of_bandwidth})
    });
    let whole = json!({
        "name": launch.kernel, "launches": kernel.launches, "launch": launch.site, "grid": launch.grid, "block": launch.block,
        "blocks": kernel.blocks, "counted_blocks": kernel.counted_blocks, "sampled": kernel.is_sampled(), "threads": kernel.threads,
        "data_bytes": kernel.data_bytes(), "requested_bytes": facts::requested_bytes(kernel), "operations_per_byte": facts::intensity(kernel),
        "measured": measured, "lines": kernel.lines.iter().map(line).collect::<Vec<_>>(),
    });
    joined(joined(whole, json!(resources)), counts(kernel.steps(), |kind| kernel.traffic(kind)))
}

fn side(profile: &Profile) -> Value {
    let counted = &profile.counted;
    json!({
        "variant": counted.label, "source": counted.run.source, "settings": counted.run.settings,
        "timed_on": profile.live.as_ref().map(|live| &live.device.name), "ending": counted.run.ending,
        "kernels": profile.kernels().iter().map(|it| kernel(profile, it)).collect::<Vec<_>>(),
        "findings": findings(counted), "caveats": facts::caveats(profile),
    })
}

/// Each side's profile, and for two the ratios of the second's counts to the first's.
pub fn sides(Profiles { sides, .. }: &Profiles) -> Value {
    let ratio = |change: table::Change| {
        let ratio = (change.before > 0).then(|| change.after as f64 / change.before as f64);
        json!({"count": change.measure, "first": change.before, "second": change.after, "ratio": ratio})
    };
    let ratios = match &sides[..] {
        [first, second] => table::changes(first.kernels(), second.kernels()),
        _ => Vec::new(),
    };
    json!({"profiles": sides.iter().map(side).collect::<Vec<_>>(), "ratios": ratios.into_iter().map(ratio).collect::<Vec<_>>()})
}

/// The first side's fields stand at the top.
pub fn profiles(lesson: Option<&Lesson>, profiles: &Profiles) -> Value {
    let note = profiles.note.as_ref().map(ToString::to_string);
    let top = joined(
        json!({"format": FORMAT, "lesson": lesson.map(Lesson::id), "note": note}),
        side(&profiles.sides[0]),
    );
    if profiles.sides.len() > 1 { joined(top, sides(profiles)) } else { top }
}
