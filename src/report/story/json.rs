//! A story for scripts.

use serde_json::{Value as Json, json};

use crate::replay::{Actor, Element, Link, Near, Origin, Read, Story, Value, Write};
use crate::report::json::joined;
use crate::run::{Dim3, Number, Site, Thread, Verdict};

/// A real number that is whole has no point, so that a script need not know the type.
pub fn value(value: &Value) -> Json {
    const EXACT: f64 = (1u64 << 53) as f64;
    match *value {
        Value::Whole(whole) => i64::try_from(whole).map_or(json!(whole as u64), Json::from),
        Value::Real(real) if real.fract() == 0.0 && real.abs() < EXACT => json!(real as i64),
        Value::Real(real) => json!(Number(real)),
        Value::Truth(truth) => json!(truth),
        Value::Pointer(ref text) => json!(text),
    }
}

pub fn actor(Actor { launch, launched, thread }: &Actor) -> Json {
    json!({
        "kernel": launched.kernel,
        "launch": launch + 1,
        "launch_line": launched.site.line,
        "block": triple(launched.grid, thread.block.into()),
        "thread": triple(launched.block, thread.thread.into()),
    })
}

pub fn triple(size: Dim3, number: u64) -> [u32; 3] {
    let Dim3 { x, y, z } = size.index_of(number);
    [x, y, z]
}

pub fn element(element: &Element) -> Json {
    json!({"element": element.name, "buffer": element.array, "index": element.index})
}

fn link(link: &Link) -> Json {
    joined(
        element(&link.element),
        json!({"value": link.question.as_ref().map(|_| value(&link.value))}),
    )
}

fn at(site: &Site, object: Json) -> Json {
    joined(json!(site), object)
}

fn write(write: &Write) -> Json {
    let read = |read: &Read| {
        let reader = Thread { thread: read.thread, ..write.actor.thread };
        let thread = triple(write.actor.launched.block, reader.thread.into());
        at(&read.site, joined(link(&read.link), json!({"role": read.role, "thread": thread})))
    };
    let own = json!({
        "effect": write.effect,
        "value": value(&write.value),
        "reads": write.reads.iter().map(read).collect::<Vec<_>>(),
        "has_more_reads": write.has_more_reads,
    });
    at(&write.site, joined(actor(&write.actor), own))
}

fn origin(origin: &Origin) -> Json {
    match origin {
        Origin::Kernel(before) => json!({"kind": "kernel", "from": before.as_ref().map(link)}),
        Origin::Upload(site, from) => {
            at(site, json!({"kind": "upload", "from": from.as_ref().map(link)}))
        }
        Origin::Copy(site, from) => at(site, json!({"kind": "copy", "from": link(from)})),
        Origin::Fill(site, _) => at(site, json!({"kind": "memset"})),
        Origin::Host => json!({"kind": "host"}),
        Origin::Declaration => json!({"kind": "declaration"}),
        Origin::Nothing { .. } => json!({"kind": "nothing"}),
    }
}

pub fn story(story: &Story) -> Json {
    let near = |near: &Near| {
        let what = joined(element(&near.element), json!({"effect": near.effect}));
        at(&near.site, joined(actor(&near.actor), what))
    };
    let check = story.expectation.as_ref().map(|it| {
        let [got, want] = [it.got, it.want].map(|number| value(&Value::Real(number)));
        json!({"name": it.check, "index": it.index, "got": got, "want": want, "right": it.verdict == Verdict::Right})
    });
    let own = json!({
        "value": story.value.as_ref().map(value),
        "check": check,
        "origin": origin(&story.origin),
        "write_count": story.write_count,
        "writes": story.writes.iter().map(write).collect::<Vec<_>>(),
        "nearest": story.nearest.iter().map(near).collect::<Vec<_>>(),
    });
    joined(element(&story.element), own)
}
