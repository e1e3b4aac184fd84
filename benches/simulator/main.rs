//! `cargo bench --bench simulator [-- PART…]`: the simulator with all its checks, as a whole process,
//! beside its peers. The parts `patterns` and `first` need `WORKBENCH_BASELINE`.

#[path = "../common/mod.rs"]
mod common;

use std::process::Command;

use common::{
    Sandbox, baseline, by_turns, empty_cache, here, median, milliseconds, output, peak_megabytes,
    program, row, row_beside, workbench,
};

const TILED_PRODUCT: &str = "10";

const PATTERNS: &str = "tests/data/cuda-facts/counter-probe.cu";

/// The tiled product of the patterns, in OpenCL.
const PEER_KERNEL: &str = "kernel void k(global const float *a, global const float *b, global float *c) {
  local float p[32][32], q[32][32];
  int n = get_global_size(0), tx = get_local_id(0), ty = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int m = 0; m < n; m += 32) {
    p[ty][tx] = a[row * n + m + tx];
    q[ty][tx] = b[(m + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k++) sum += p[ty][k] * q[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}";

type Release = fn(&Sandbox, &[&str]) -> Command;

fn check(release: Release, sandbox: &Sandbox, file: &str, arguments: &[&str]) -> Command {
    let path = here(file);
    let words = ["check", &path, "--on", "sim", "--time-limit", "600", "--"];
    release(sandbox, &[&words, arguments].concat())
}

/// The milliseconds that a right program takes, and the first line that it prints.
fn timed(command: Command) -> (f64, String) {
    let mut printed = String::new();
    let time = milliseconds(|| printed = output(command));
    assert!(
        ["no fault seen", "no error found"].iter().any(|clean| printed.contains(clean)),
        "{printed}"
    );
    (time, printed.lines().next().unwrap().to_owned())
}

fn patterns() {
    let (sandbox, releases) = (Sandbox::new(), [workbench, baseline]);
    let run = |release, n, kernel: &str| timed(check(release, &sandbox, PATTERNS, &[n, kernel]));
    let _compiled = releases.map(|release| run(release, "32", "0"));
    let mut ratios = Vec::new();
    for kernel in 0..11 {
        // The last three are matrix products, whose work grows with the cube.
        let (n, kernel) = (if kernel < 8 { "6144" } else { "640" }, kernel.to_string());
        let ours = median((0..3).map(|_| run(workbench, n, &kernel).0));
        let (theirs, printed) = run(baseline, n, &kernel);
        assert_eq!(run(workbench, n, &kernel).1, printed);
        let name = printed.split(' ').next().unwrap();
        row_beside(&format!("`{name}`, {n}; the baseline"), (ours, theirs), "ms");
        ratios.push(theirs / ours);
    }
    let mean_logarithm = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    row("Their geometric mean", mean_logarithm.exp(), "x");
}

fn first() {
    let (sandbox, path) = (Sandbox::new(), here("tests/data/programs/smooth.good.cu"));
    let cold = |release: Release| {
        empty_cache(&sandbox);
        timed(release(&sandbox, &["check", &path, "--on", "sim"])).0
    };
    let pair = by_turns(5, || cold(workbench), || cold(baseline));
    row_beside("`check`, empty cache; the baseline", pair, "ms");
}

fn oclgrind() {
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", PEER_KERNEL);
    let arrays = format!("<size={} fill=0.75>\n", 4 * 320 * 320).repeat(3);
    sandbox.write("k.sim", format!("k.cl\nk\n320 320 1\n32 32 1\n{arrays}"));
    let ours = || timed(check(workbench, &sandbox, PATTERNS, &["320", TILED_PRODUCT])).0;
    let theirs = milliseconds(|| {
        let ran = program(&sandbox, "oclgrind-kernel", &["--data-races", "k.sim"]).output();
        let ran = ran.expect("install Oclgrind");
        assert!(ran.status.success() && ran.stderr.is_empty(), "{ran:?}");
    });
    row_beside("Tiled product, 320; Oclgrind", (median((0..9).map(|_| ours())), theirs), "ms");
}

fn cores() {
    let sandbox = Sandbox::new();
    let product = |n| check(workbench, &sandbox, PATTERNS, &[n, TILED_PRODUCT]);
    timed(product("32"));
    let mut alone = product("1536");
    alone.env("RAYON_NUM_THREADS", "1");
    let (all, one) = (timed(product("1536")), timed(alone));
    assert_eq!(all.1, one.1);
    row_beside("Tiled product, 1536, on every core; on one", (all.0, one.0), "ms");
}

fn memory() {
    let sandbox = Sandbox::new();
    let [own, worker] = peak_megabytes(check(workbench, &sandbox, PATTERNS, &["8192", "0"]));
    // The program has three arrays on the device, and one on the host.
    let allocated = (4 * (4 << 26)) as f64 / 1e6;
    row_beside("Vector add, 2^26: peak memory; the program's own", (own + worker, allocated), "MB");
}

fn varied() {
    let sandbox = Sandbox::new();
    let kinds = ["atomics", "divergence", "bytes", "doubles", "shuffles", "in-place"];
    let run =
        |file, kind| median((0..3).map(|_| timed(check(workbench, &sandbox, file, &[kind])).0));
    kinds.into_iter().for_each(|kind| row(kind, run("benches/simulator/varied.cu", kind), "ms"));
    row("Thrust's sort, 2^20", run("benches/simulator/sort.cu", ""), "ms");
}

fn main() {
    let parts: [(&str, fn()); 6] = [
        ("patterns", patterns),
        ("first", first),
        ("oclgrind", oclgrind),
        ("cores", cores),
        ("memory", memory),
        ("varied", varied),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, measure) in parts {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            measure();
        }
    }
}
