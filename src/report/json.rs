//! The JSON that scripts rely on. `docs/cli.md` describes it.

use serde_json::{Value, json};

use super::words;
use crate::course::Lesson;
use crate::diagnose::Finding;
use crate::engine::{Checked, Comparison, Outcome};
use crate::run::{Call, Check, Op, Site};

pub const FORMAT: u32 = 1;

pub fn lesson(lesson: &Lesson, solved: bool) -> Value {
    let Lesson {
        number, name, title, symptom, chapter, topics, settings, teaches, budgets, ..
    } = lesson;
    json!({"id": lesson.id(), "number": number, "name": name, "title": title, "symptom": symptom,
        "chapter": chapter, "topics": topics, "teaches": teaches, "budgets": budgets, "settings": settings, "solved": solved})
}

pub fn comparison(lesson: Option<&Lesson>, comparison: &Comparison) -> Value {
    json!({"format": FORMAT, "lesson": lesson.map(Lesson::id), "note": comparison.note.as_ref().map(ToString::to_string), "runs": runs(&comparison.outcomes)})
}

pub fn checked(Checked { outcome, rehearsal, unchecked }: &Checked) -> Value {
    let mut own = outcome.clone();
    own.findings.retain(|finding| finding.source == outcome.run.source);
    let runs: Vec<_> = [&own].into_iter().chain(rehearsal).map(run).collect();
    let unchecked: Vec<_> = unchecked.iter().map(ToString::to_string).collect();
    json!({"format": FORMAT, "lesson": null, "file": outcome.program.main().name, "ok": outcome.ok,
        "findings": findings(outcome), "unchecked": unchecked, "runs": runs})
}

pub(super) fn findings(Outcome { run, findings, .. }: &Outcome) -> Vec<Value> {
    let one = |finding: &Finding| {
        let fields = json!({"kind": finding.kind, "severity": finding.severity, "source": finding.source,
            "message": words::message(finding, run), "lesson": finding.lesson});
        at(&finding.site, fields)
    };
    findings.iter().map(one).collect()
}

/// The fields of both objects.
pub fn joined(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

pub fn runs(outcomes: &[Outcome]) -> Vec<Value> {
    outcomes.iter().map(run).collect()
}

pub(super) fn at(site: &Site, fields: Value) -> Value {
    joined(fields, json!(site))
}

fn run(outcome @ Outcome { label, run, ok, .. }: &Outcome) -> Value {
    let error = |call: &Call| {
        at(
            &call.site,
            json!({"code": call.code, "name": call.code.name(), "call": call.name, "checked": call.checked,
            "count": call.count, "from_card": call.code_from_card}),
        )
    };
    let call = |call: &Call| {
        at(
            &call.site,
            json!({"name": call.name, "code": call.code, "count": call.count, "op": call.op,
            "gpu_ns": call.gpu_ns(), "timed": call.timed, "host_ns": run.total_ns.map(|_| call.host_ns)}),
        )
    };
    let check = |check: &Check| {
        at(
            &check.site,
            json!({"name": check.name, "total": check.total, "wrong": check.wrong, "nan": check.nan,
            "untouched": check.untouched, "first_wrong": check.first_wrong, "last_wrong": check.last_wrong}),
        )
    };
    json!({
        "variant": label, "source": run.source, "device": run.device.name, "recorded_on": run.recorded_on,
        "card": run.card, "settings": run.settings, "ok": ok, "ending": run.ending,
        "errors": run.failed_calls().filter(|call| call.op != Op::ReadError).map(error).collect::<Vec<_>>(),
        "checks": run.checks.iter().map(check).collect::<Vec<_>>(),
        "findings": findings(outcome),
        "simulated_with": run.second_opinion.as_ref().map(|opinion| &opinion.settings),
        "warnings": run.warnings, "stdout": run.stdout, "stderr": run.stderr,
        "times": run.times(), "reports": run.reports, "queue": run.queue, "buffers": run.buffers,
        "calls": run.calls.iter().map(call).collect::<Vec<_>>(),
    })
}
