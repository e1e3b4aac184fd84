//! What the benchmarks share. Each runs from the top of the project, and prints Markdown rows.
#![allow(dead_code, reason = "each benchmark uses a different part")]

#[path = "../../tests/common/mod.rs"]
mod tests;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

#[allow(unused_imports, reason = "as above")]
pub use tests::{Sandbox, in_parallel, project as here, terminal::Terminal};

pub fn workbench(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = program(sandbox, tests::binary(), arguments);
    command
        .env("CUDA_HOME", tests::toolkit())
        .env("XDG_CACHE_HOME", sandbox.path().join("cache"))
        .env("CUDA_CACHE_PATH", sandbox.path().join("cache/driver"))
        .env("XDG_DATA_HOME", sandbox.path().join("data"));
    command
}

/// The release that `WORKBENCH_BASELINE` names, in place of this one.
pub fn baseline(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let path = std::env::var_os("WORKBENCH_BASELINE").expect("set WORKBENCH_BASELINE to a build");
    let mut command = program(sandbox, path, arguments);
    command.env("XDG_CACHE_HOME", sandbox.path().join("cache/baseline"));
    command
}

pub fn program(sandbox: &Sandbox, name: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(name);
    command.args(arguments).current_dir(sandbox.path()).stdin(Stdio::null());
    command
}

/// Builds `source` as `name` in the sandbox, as a user would.
pub fn nvcc(sandbox: &Sandbox, source: &str, name: &str) -> PathBuf {
    let nvcc = tests::toolkit().join("bin/nvcc");
    let built = program(
        sandbox,
        nvcc,
        &["-arch=native", "-w", "-I", &here("kernels/common"), source, "-o", name],
    )
    .status();
    assert!(built.unwrap().success(), "nvcc rejects {source}");
    sandbox.path().join(name)
}

pub fn empty_cache(sandbox: &Sandbox) {
    let _ = std::fs::remove_dir_all(sandbox.path().join("cache"));
}

/// Its output. Only a program's own failure, which is exit 1, may pass.
pub fn output(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn json(command: Command) -> serde_json::Value {
    serde_json::from_str(&output(command)).unwrap()
}

pub fn run(sandbox: &Sandbox, binary: &Path) -> String {
    output(program(sandbox, binary, &[]))
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The medians of two measurements taken by turns.
pub fn by_turns(
    times: usize,
    mut ours: impl FnMut() -> f64,
    mut theirs: impl FnMut() -> f64,
) -> (f64, f64) {
    let pairs: Vec<_> = (0..times).map(|_| (ours(), theirs())).collect();
    (median(pairs.iter().map(|pair| pair.0)), median(pairs.iter().map(|pair| pair.1)))
}

pub fn row(what: &str, value: f64, unit: &str) {
    println!("| {what} | {value:.1} {unit} |");
}

pub fn row_beside(what: &str, (ours, theirs): (f64, f64), unit: &str) {
    println!("| {what} | {ours:.1} {unit} | {theirs:.1} {unit} | {:.2}x |", theirs / ours);
}

/// The most that the workbench's own process held, and the most that its worker did.
pub fn peak_megabytes(mut command: Command) -> [f64; 2] {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let read = |process: &str, file: &str| {
        std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
    };
    let resident = |process: &str| {
        read(process, "statm")
            .split(' ')
            .nth(1)
            .and_then(|pages| pages.parse::<f64>().ok())
            .unwrap_or(0.0)
            * 4096e-6
    };
    let (id, mut peaks) = (child.id().to_string(), [0.0f64; 2]);
    while child.try_wait().unwrap().is_none() {
        let processes = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .map(|entry| entry.file_name().display().to_string());
        let workers = processes.filter(|process| {
            read(process, "stat").rsplit(") ").next().and_then(|rest| rest.split(' ').nth(1))
                == Some(&id)
        });
        peaks = [
            peaks[0].max(resident(&id)),
            workers.map(|worker| resident(&worker)).fold(peaks[1], f64::max),
        ];
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    peaks
}
