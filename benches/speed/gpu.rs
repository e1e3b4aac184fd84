//! The workbench beside nvcc and its builds.

use crate::common::{
    Sandbox, by_turns, empty_cache, here, json, median, milliseconds, nvcc, output, peak_megabytes,
    program, row, row_beside, run, workbench,
};
use crate::local::{LAUNCHES, long_program};

pub fn run_lesson() {
    let sandbox = Sandbox::new();
    let build = |variant| {
        nvcc(&sandbox, &here(&format!("kernels/01-oversized-block/{variant}.cu")), variant)
    };
    let ours =
        |n| milliseconds(|| output(workbench(&sandbox, &["run", "1", "--on", "gpu", "--set", n])));
    let cold = || {
        empty_cache(&sandbox);
        ours("n=30000")
    };
    let pair = by_turns(5, cold, || {
        milliseconds(|| ["broken", "fixed"].map(|variant| run(&sandbox, &build(variant))))
    });
    row_beside("`run lesson-1`, empty cache; nvcc twice and two runs", pair, "ms");
    for (what, set) in [("cached", "n=30000"), ("cached, ten times the atoms", "n=300000")] {
        let prebuilt = |variant| {
            program(&sandbox, sandbox.path().join(variant), &[])
                .env("WB_n", &set[2..])
                .output()
                .unwrap()
        };
        let pair = by_turns(7, || ours(set), || milliseconds(|| ["broken", "fixed"].map(prebuilt)));
        row_beside(&format!("`run lesson-1`, {what}; the two prebuilt programs"), pair, "ms");
    }
    sandbox.write("long.cu", long_program());
    let cold = || {
        empty_cache(&sandbox);
        milliseconds(|| output(workbench(&sandbox, &["check", "long.cu", "--on", "gpu"])))
    };
    row_beside(
        "`check --on gpu`, 5,000 lines, empty cache; nvcc and a run",
        by_turns(1, cold, || milliseconds(|| run(&sandbox, &nvcc(&sandbox, "long.cu", "long")))),
        "ms",
    );
}

pub fn nvcc_builder() {
    let (sandbox, path) = (Sandbox::new(), here("benches/simulator/sort.cu"));
    let ours = || milliseconds(|| output(workbench(&sandbox, &["check", &path, "--on", "gpu"])));
    let cold = || {
        empty_cache(&sandbox);
        ours()
    };
    let theirs = || milliseconds(|| run(&sandbox, &nvcc(&sandbox, &path, "sort")));
    row_beside(
        "`check --on gpu` of a Thrust program; nvcc and a run",
        by_turns(3, cold, theirs),
        "ms",
    );
    row("The same again, unchanged", ours(), "ms");
}

pub fn launches() {
    let sandbox = Sandbox::new();
    sandbox.write("launches.cu", LAUNCHES);
    let binary = nvcc(&sandbox, "launches.cu", "launches");
    let check = |count| {
        workbench(&sandbox, &["check", "launches.cu", "--on", "gpu", "--json", "--", count])
    };
    for (what, count, times) in [("10,000", "10000", 15), ("A million", "1000000", 3)] {
        let ours = || json(check(count))["runs"][0]["stdout"].as_str().unwrap().parse().unwrap();
        let pair =
            by_turns(times, ours, || output(program(&sandbox, &binary, &[count])).parse().unwrap());
        row_beside(&format!("{what} empty launches, traced; the nvcc build"), pair, "ms");
    }
    let [own, worker] = peak_megabytes(check("1000000"));
    row("A million launches: the workbench's peak memory", own, "MB");
    row_beside(
        "The same: the worker's; the nvcc build's",
        (worker, peak_megabytes(program(&sandbox, &binary, &["1000000"]))[0]),
        "MB",
    );
}

const TIMED_KERNEL: &str = "#include <cstdio>\n__global__ void work(float *a, int turns) { int i = blockIdx.x * 256 + threadIdx.x; float x = a[i];\n\
    for (int k = 0; k < turns; k++) x = sinf(x) + 1; a[i] = x; }\n\
    int main(int, char **argv) { float *a, ms; cudaMalloc(&a, 1 << 22); cudaMemset(a, 0, 1 << 22);\n\
    cudaEvent_t start, end; cudaEventCreate(&start); cudaEventCreate(&end); work<<<4096, 256>>>(a, 1); cudaDeviceSynchronize();\n\
    cudaEventRecord(start); work<<<4096, 256>>>(a, atoi(argv[1])); cudaEventRecord(end);\n\
    cudaEventSynchronize(end); cudaEventElapsedTime(&ms, start, end); printf(\"%f\", ms * 1000); }\n";

/// The first of four slow steps in a row.
fn cliff(microseconds: &[f64]) -> f64 {
    let slow = microseconds[microseconds.len() - 100..].iter().sum::<f64>() / 100.0 / 3.0;
    microseconds.windows(4).position(|steps| steps.iter().all(|&step| step > slow)).unwrap() as f64
}

pub fn timings() {
    let sandbox = Sandbox::new();
    sandbox.write("work.cu", TIMED_KERNEL);
    let binary = nvcc(&sandbox, "work.cu", "work");
    for turns in ["150", "1500", "15000"] {
        let traced = || {
            let calls = json(workbench(
                &sandbox,
                &["check", "work.cu", "--on", "gpu", "--json", "--", turns],
            ))["runs"][0]["calls"]
                .take();
            calls.as_array().unwrap().iter().rfind(|call| call["name"] == "work").unwrap()["gpu_ns"]
                .as_f64()
                .unwrap()
                / 1e3
        };
        let pair =
            by_turns(3, traced, || output(program(&sandbox, &binary, &[turns])).parse().unwrap());
        row_beside(
            &format!("A kernel of {turns} turns, in the trace; by events in the nvcc build"),
            pair,
            "µs",
        );
    }
    let binary = nvcc(&sandbox, &here("kernels/04-unsynchronized-launches/broken.cu"), "ising");
    let ours = || {
        let reports = json(workbench(&sandbox, &["run", "4", "--broken", "--on", "gpu", "--json"]))
            ["runs"][0]["reports"]
            .take();
        cliff(
            &reports[1]["values"]
                .as_array()
                .unwrap()
                .iter()
                .map(|value| value.as_f64().unwrap())
                .collect::<Vec<_>>(),
        )
    };
    let theirs = || {
        let text = String::from_utf8(
            program(&sandbox, &binary, &[]).env("WB_REPORTS", "1").output().unwrap().stdout,
        )
        .unwrap();
        cliff(
            &text
                .lines()
                .filter_map(|line| {
                    line.strip_prefix("report\tstep\t")?.split('\t').next()?.parse().ok()
                })
                .collect::<Vec<_>>(),
        )
    };
    row_beside("Lesson 4's cliff; in the nvcc build", by_turns(3, ours, theirs), "steps");
}

pub fn check() {
    let (sandbox, mut totals) = (Sandbox::new(), (0.0, 0.0));
    let paths = std::fs::read_dir("tests/data/programs")
        .unwrap()
        .map(|entry| here(entry.unwrap().path().to_str().unwrap()));
    for path in paths.filter(|path| path.ends_with(".cu")) {
        totals.0 += milliseconds(|| output(workbench(&sandbox, &["check", &path])));
        totals.1 += milliseconds(|| {
            nvcc(&sandbox, &path, "program");
            ["memcheck", "racecheck", "initcheck", "synccheck"].map(|tool| {
                output(program(&sandbox, "compute-sanitizer", &["--tool", tool, "./program"]))
            })
        });
    }
    row_beside(
        "`check` on the 14 beginners' programs, uncached; nvcc and four sanitizer tools",
        totals,
        "ms",
    );
}

/// Each program is about as large as a lesson is on the simulator.
pub fn profile() {
    let (sandbox, headers) = (Sandbox::new(), here("kernels/common"));
    let programs = [
        ("kernels/38-uncoalesced/broken.cu", "256"),
        ("kernels/39-array-of-structs/broken.cu", "200000"),
        ("tests/data/programs/smooth.good.cu", ""),
    ];
    for (name, size) in programs {
        let (path, sized) = (here(name), |mut command: std::process::Command| {
            command.env("WB_n", size);
            output(command)
        });
        let set = format!("n={}", if size.is_empty() { "0" } else { size });
        let ours = |place: &[&str]| {
            let arguments = [&["profile", &path, "-I", &headers, "--set", &set], place].concat();
            milliseconds(|| output(workbench(&sandbox, &arguments)))
        };
        let theirs = median((0..2).map(|_| {
            milliseconds(|| {
                nvcc(&sandbox, &path, "program");
                let text = sized(program(&sandbox, "ncu", &["--set", "full", "./program"]));
                assert!(text.contains("Memory Workload Analysis"), "{text}");
            })
        }));
        for (what, place) in [("counts alone", &["--on", "sim"][..]), ("with the GPU's times", &[])]
        {
            let cold = median((0..3).map(|_| {
                empty_cache(&sandbox);
                ours(place)
            }));
            let peer = "nvcc and `ncu --set full`";
            row_beside(
                &format!("`profile {name}`, {what}, empty cache; {peer}"),
                (cold, theirs),
                "ms",
            );
            row_beside("The same, cached", (median((0..3).map(|_| ours(place))), theirs), "ms");
        }
    }
}
