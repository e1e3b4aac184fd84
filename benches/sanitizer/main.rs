//! `cargo bench --bench sanitizer`, on a GPU: what Compute Sanitizer's four tools and the workbench
//! report for each broken program. The tools are slow, so they run at the lesson's simulator sizes.

#[path = "../common/mod.rs"]
mod common;

use std::sync::Mutex;

use common::{Sandbox, in_parallel, json, program, workbench};
use cuda_workbench::course::{Course, Variant};
use cuda_workbench::engine::nvcc::NvccBuild;

const TIMED_OUT: i32 = 124;

fn main() {
    let (course, rows) = (Course::open(None).unwrap(), Mutex::new(Vec::new()));
    let compute = json(workbench(&Sandbox::new(), &["doctor", "--json"]))["cards"][0]["compute"]
        .as_u64()
        .expect("this needs a GPU");
    let lessons: Vec<_> =
        course.lessons().into_iter().filter(|lesson| !lesson.uses_counts()).collect();
    in_parallel(&lessons, |lesson| {
        let (sandbox, id) = (Sandbox::new(), lesson.id());
        let build =
            NvccBuild::of(&course.program(lesson, Variant::Broken).unwrap(), compute as u32)
                .unwrap();
        let tool = |tool| {
            let seconds = if lesson.time_limit == Some(1) { "8" } else { "30" };
            let mut command = program(
                &sandbox,
                "timeout",
                &["-k", "1", seconds, "compute-sanitizer", "--print-limit", "1", "--tool", tool],
            );
            let ran = command
                .arg(build.binary())
                .envs(
                    lesson
                        .sim
                        .set
                        .iter()
                        .map(|(name, value)| (format!("WB_{name}"), value.to_string())),
                )
                .output()
                .unwrap();
            let text = String::from_utf8_lossy(&ran.stdout);
            let mut reports = text
                .lines()
                .filter_map(|line| line.strip_prefix("========= "))
                .filter(|line| !line.contains("COMPUTE-SANITIZER") && !line.contains("SUMMARY"));
            let first =
                reports.find(|line| !line.contains("Target application returned")).map(|line| {
                    line.split(" of size")
                        .next()
                        .unwrap_or(line)
                        .split(" (error")
                        .next()
                        .unwrap_or(line)
                });
            if first.is_none() && matches!(ran.status.code(), Some(TIMED_OUT | 137) | None) {
                "hangs".to_owned()
            } else {
                first.map_or("-".to_owned(), |line| {
                    line.replace("__", "").replace("Program hit ", "")
                })
            }
        };
        let ours = |on| {
            let command = workbench(&sandbox, &["run", &id, "--broken", "--on", on, "--json"]);
            let first = &json(command)["runs"][0]["findings"][0];
            let label =
                if on == "recording" && first["source"] == "sim" { " (simulated)" } else { "" };
            first["kind"].as_str().unwrap_or("-").to_owned() + label
        };
        let cells = [
            ["memcheck", "racecheck", "initcheck", "synccheck"].map(tool).join(" | "),
            ["recording", "sim"].map(ours).join(" | "),
        ];
        rows.lock()
            .unwrap()
            .push((lesson.number, format!("| {} | {} |", lesson.number, cells.join(" | "))));
    });
    let mut rows = rows.into_inner().unwrap();
    rows.sort();
    rows.iter().for_each(|(_, row)| println!("{row}"));
}
