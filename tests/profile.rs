//! The simulator's counts, held to a real card, and the advice that rests on them.

mod common;

use std::collections::BTreeMap;

use common::{Sandbox, data, in_parallel};
use serde_json::{Value, json};

fn profile(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let ran = sandbox.run(&[&["profile", "--json"], arguments].concat());
    assert_eq!(ran.status, Some(0), "{ran:#?}");
    ran.json()
}

/// A program with `a` and `c`, which are so many floats of zeros.
fn program(sandbox: &Sandbox, name: &str, floats: &str, kernels: &str, body: &str) {
    let text = format!(
        "#include <stdio.h>\n{kernels}\nint main() {{ float *a, *c; size_t bytes = 4ull * {floats};\n\
         cudaMalloc(&a, bytes); cudaMalloc(&c, bytes); cudaMemset(a, 0, bytes); cudaMemset(c, 0, bytes);\n\
         {body}\nreturn cudaDeviceSynchronize(); }}\n"
    );
    sandbox.write(name, text);
}

fn kinds(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

/// Each kernel's figures, by the names of the columns.
fn measured(probe: &str) -> BTreeMap<String, BTreeMap<String, f64>> {
    let text = std::fs::read_to_string(data(&format!("cuda-facts/{probe}-probe.tsv"))).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let columns = rows.next().unwrap();
    let figures = |row: Vec<&str>| {
        let cells = columns.iter().zip(&row).skip(1);
        (
            row[0].to_owned(),
            cells.map(|(name, cell)| (name.to_string(), cell.parse().unwrap())).collect(),
        )
    };
    rows.map(figures).collect()
}

#[test]
fn requests_sectors_and_wavefronts_are_those_of_nsight_compute() {
    let mut differences = Vec::new();
    for probe in ["counter", "shape"] {
        let path = data(&format!("cuda-facts/{probe}-probe.cu"));
        let (json, measured) = (profile(&Sandbox::new(), &[&path]), measured(probe));
        let kernels = json["kernels"].as_array().unwrap();
        assert_eq!(kernels.len(), measured.len());
        for kernel in kernels {
            let name = kernel["name"].as_str().unwrap();
            let counts = measured[name].iter().filter(|it| it.0.starts_with(['g', 's']));
            for (column, &want) in counts {
                let (group, field) = column.rsplit_once('_').unwrap();
                if kernel[group][field].as_f64() != Some(want) {
                    differences.push(format!("{name} {column} {}", kernel[group][field]));
                }
            }
        }
    }
    assert_eq!(differences, [""; 0]);
}

/// The probe uploads more than most of its kernels use, and the advice on that is left out.
fn of_pair_probe(kernel: &str) -> Value {
    let path = data("cuda-facts/pair-probe.cu");
    let mut json = profile(&Sandbox::new(), &[&path, "--", "1024", "1", kernel]);
    json["findings"].as_array_mut().unwrap().retain(|it| it["kind"] != "round-trips");
    json
}

#[test]
fn counts_and_advice_point_the_way_that_a_gpu_s_times_do() {
    let pairs = [
        ("product", "/global_load/sectors", "uncoalesced-access", "threadIdx.x` choose the column"),
        ("transpose", "/global_store/sectors", "uncoalesced-access", "through a tile"),
        ("field", "/global_load/sectors", "uncoalesced-access", "Split the struct"),
        ("chunks", "/global_load/sectors", "uncoalesced-access", "the long steps"),
        ("tile", "/shared_load/wavefronts", "bank-conflicts", "32 turns where 1 would do"),
        ("paths", "/instructions", "divergent-warps", "one way after the other"),
        ("alone", "/instructions", "divergent-warps", "to work alone"),
        ("histogram", "/global_atomic/updates", "contended-atomics", "its own copy"),
        ("sum", "/global_atomic/updates", "contended-atomics", "let one thread"),
        ("spread", "/threads", "too-few-threads", "256 threads for 1,048,576"),
        ("registers", "/spilled_bytes", "local-memory", "32 registers"),
        ("array", "/local/stores", "local-memory", "cannot stay in registers"),
    ];
    let times = measured("pair");
    in_parallel(&pairs, |&(pair, count, kind, words)| {
        let names = ["slow", "fast"].map(|speed| format!("{pair}_{speed}"));
        let [slow, fast] = names.each_ref().map(|name| of_pair_probe(name));
        let [slow_time, fast_time] = names.map(|name| times[&name]["microseconds_at_2048"]);
        assert!(slow_time > 1.5 * fast_time);
        let [of_slow, of_fast] =
            [&slow, &fast].map(|it| it["kernels"][0].pointer(count).unwrap().as_f64());
        let (more, fewer) = if pair == "spread" { (of_fast, of_slow) } else { (of_slow, of_fast) };
        assert!(more.unwrap() > 1.5 * fewer.unwrap(), "{pair}");
        assert_eq!(
            (kinds(&slow["findings"]), kinds(&fast["findings"])),
            (vec![kind], vec![]),
            "{pair}"
        );
        assert!(
            slow["findings"][0]["message"].as_str().unwrap().contains(words),
            "{:#}",
            slow["findings"]
        );
    });
}

#[test]
fn waste_that_is_cheap_or_has_no_simple_cure_gets_no_advice() {
    let fine =
        ["all_fields_fine", "shifted_fine", "many_bins_fine", "counter_fine", "halving_fine"];
    in_parallel(&[&fine[..], &["atomic_65536_bins", "atomic_shared_4_bins"]].concat(), |name| {
        let json = of_pair_probe(name);
        assert_eq!(json!([json["kernels"][0]["name"], json["findings"]]), json!([name, []]));
    });
}

#[test]
fn check_names_the_index_and_the_lesson_and_puts_the_largest_saving_first() {
    let (sandbox, path) = (Sandbox::new(), data("cuda-facts/counter-probe.cu"));
    let ran = sandbox.run(&["check", &path, "--json", "--", "256", "8"]);
    let first = &ran.json()["findings"][0];
    assert_eq!(
        json!([ran.status, first["severity"], first["lesson"]]),
        json!([0, "advice", "lesson-38"])
    );
    let message = first["message"].as_str().unwrap();
    assert!(
        message.contains("Take `col` from `threadIdx.x` and `row` from `threadIdx.y`"),
        "{message}"
    );
    let kernels = "__global__ void small(float *a, float *c) { int i = blockIdx.x * 256 + threadIdx.x; c[i * 8] = a[i * 8]; }\n\
        __global__ void large(float *c) { atomicAdd(c, 1.f); }";
    program(
        &sandbox,
        "two.cu",
        "(1 << 23)",
        kernels,
        "small<<<4096, 256>>>(a, c); large<<<4096, 256>>>(c); float h; cudaMemcpy(&h, c, 4, cudaMemcpyDeviceToHost);",
    );
    let json = sandbox.run(&["check", "two.cu", "--json"]).json();
    assert_eq!(kinds(&json["findings"]), ["contended-atomics", "uncoalesced-access"]);
}

#[test]
fn a_waste_too_small_to_matter_gets_advice_once_it_is_large() {
    let sandbox = Sandbox::new();
    let kernel = "__global__ void sum(float *c) { atomicAdd(c, 1.f); }";
    for (blocks, expected) in [(1, &[][..]), (500, &["contended-atomics"])] {
        let body = format!(
            "for (int i = 0; i < 100; i++) sum<<<{blocks}, 256>>>(c); float h; cudaMemcpy(&h, c, 4, cudaMemcpyDeviceToHost);"
        );
        program(&sandbox, "sum.cu", "1", kernel, &body);
        let json = sandbox.run(&["check", "sum.cu", "--json"]).json();
        assert_eq!(kinds(&json["findings"]), expected);
        // Only a few blocks of a few launches are counted.
        assert!(
            blocks == 1
                || json["findings"][0]["message"].as_str().unwrap().contains("about 12.8 million")
        );
    }
}

#[test]
fn local_memory_with_no_array_in_sight_is_not_blamed_on_one() {
    let sandbox = Sandbox::new();
    let kernel = "struct Ring { float slots[64]; };\n\
        __global__ void k(float *c) { int i = blockIdx.x * 256 + threadIdx.x; Ring ring = {}; ring.slots[i % 64] = 1; c[i] = ring.slots[i % 7]; }";
    program(&sandbox, "ring.cu", "(1 << 20)", kernel, "k<<<4096, 256>>>(c);");
    let findings = profile(&sandbox, &["ring.cu"])["findings"].take();
    let advice = findings.as_array().unwrap().iter().find(|it| it["kind"] == "local-memory");
    let message = advice.and_then(|it| it["message"].as_str()).unwrap_or_default();
    assert!(message.contains("A struct does") && !message.contains("Index it"), "{findings:#}");
}

#[test]
fn a_library_s_kernel_is_counted_and_gets_no_advice() {
    let sandbox = Sandbox::new();
    let code = "#include <thrust/device_vector.h>\n#include <thrust/transform.h>\n\
        struct Wide { float own, rest[15]; };\n\
        struct Pick { const Wide *all; __device__ float operator()(int i) const { return all[i].own; } };\n\
        int main() { Wide *all; cudaMalloc(&all, 64 << 20); cudaMemset(all, 0, 64 << 20); thrust::device_vector<float> out(1 << 20);\n\
        thrust::counting_iterator<int> first(0); thrust::transform(first, first + (1 << 20), out.begin(), Pick{all}); return out[5]; }";
    sandbox.write("pick.cu", code);
    let json = profile(&sandbox, &["pick.cu"]);
    let sectors =
        json["kernels"].as_array().unwrap().iter().map(|it| it["global_load"]["sectors"].as_u64());
    assert_eq!((sectors.max(), kinds(&json["findings"])), (Some(Some(1 << 20)), vec![]));
}

/// The expected loads are those in the machine code that ptxas 13.0 makes for an H100.
#[test]
fn shared_loads_are_joined_only_where_their_alignment_is_known() {
    let sandbox = Sandbox::new();
    for (width, requests, wavefronts) in [(4, 1, 4), (6, 2, 4), (5, 4, 4)] {
        let kernel = format!(
            "__global__ void k(const float *a, float *c) {{ __shared__ float s[32][{width}]; int t = threadIdx.x;\n\
             for (int i = t; i < 32 * {width}; i += 32) s[0][i] = a[i];\n__syncthreads();\n\
             c[t] = s[t][0] * s[t][1] + s[t][2] * s[t][3]; }}"
        );
        program(&sandbox, "k.cu", "256", &kernel, "k<<<1, 32>>>(a, c);");
        let loads = profile(&sandbox, &["k.cu"])["kernels"][0]["shared_load"].take();
        assert_eq!(
            loads,
            json!({"requests": requests, "wavefronts": wavefronts, "ideal_wavefronts": 4})
        );
    }
}

#[test]
fn copies_get_advice_only_where_the_kernels_use_little_of_them() {
    let sandbox = Sandbox::new();
    let kernel = "__global__ void step(float *a) { a[blockIdx.x * 256 + threadIdx.x] += 1; }";
    for (blocks, expected) in [(64, &["round-trips"][..]), (1 << 15, &[])] {
        let body = format!(
            "void *h = calloc(bytes, 1); cudaMemcpy(a, h, bytes, cudaMemcpyHostToDevice);\n\
             step<<<{blocks}, 256>>>(a); cudaMemcpy(h, a, bytes, cudaMemcpyDeviceToHost);"
        );
        program(&sandbox, "copies.cu", "(1 << 23)", kernel, &body);
        assert_eq!(kinds(&profile(&sandbox, &["copies.cu"])["findings"]), expected);
    }
}

#[test]
fn a_kernel_has_its_operations_bytes_lanes_and_occupancy() {
    let sandbox = Sandbox::new();
    let kernel = "__global__ void k(const float *a, float *c) {\n\
        extern __shared__ float unused[];\n\
        int i = blockIdx.x * 64 + threadIdx.x;\n\
        if (i % 4 == 0)\n\
        c[i] = fmaf(a[i], a[i + 1], 3);\n}";
    program(
        &sandbox,
        "k.cu",
        "4096",
        kernel,
        "k<<<10, 64, 40000>>>(a, c); k<<<10, 64, 40000>>>(a, c);",
    );
    let json = profile(&sandbox, &["k.cu"]);
    let kernel = &json["kernels"][0];
    assert_eq!(
        json!([
            json["format"],
            json["source"],
            kernel["launches"],
            kernel["operations"],
            kernel["data_bytes"],
            kernel["measured"]
        ]),
        json!([1, "sim", 2, {"single": 2 * 2 * 160, "double": 0}, 2 * 2 * 640 * 4, null])
    );
    assert_eq!(
        kernel["occupancy"],
        json!({"blocks": 5, "warps": 10, "most_warps": 64, "limited_by": "shared-memory"})
    );
    let line = |number: u64| {
        kernel["lines"].as_array().unwrap().iter().find(|it| it["line"] == number).unwrap()
    };
    assert_eq!(
        json!([line(5)["branches"], line(5)["split_branches"], line(6)["active_lanes"]]),
        json!([40, 40, 8.0])
    );
    assert_eq!(
        line(6)["global_store"],
        json!({"requests": 40, "sectors": 160, "ideal_sectors": 40})
    );
    let text = sandbox.run(&["profile", "k.cu", "--line", "5"]).stdout;
    assert!(text.contains("0···4···8···c···g···k···o···s···"), "{text}");
    let refused = sandbox.run(&["profile", "k.cu", "--line", "1"]);
    assert!(
        refused.status == Some(2) && refused.stderr.contains("Leave out --line"),
        "{refused:#?}"
    );
}

#[test]
fn a_launch_too_large_to_count_is_sampled_says_so_and_writes_no_file() {
    let sandbox = Sandbox::new();
    let kernel = "__global__ void product(const float *a, float *c, int n) {\n\
        int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y; float sum = 0;\n\
        for (int k = 0; k < n; k++) sum += a[y * n + k] * a[k * n + x];\nc[y * n + x] = sum; }";
    let body = "for (int i = 0; i < 3; i++) product<<<dim3(256, 256), dim3(16, 16)>>>(a, c, 4096);\n\
        FILE *out = fopen(\"result\", \"w\"); fputs(\"x\", out); fclose(out);";
    program(&sandbox, "large.cu", "4096 * 4096", kernel, body);
    let json = profile(&sandbox, &["large.cu", "--time-limit", "20"]);
    let (kernel, requests) = (&json["kernels"][0], 3 * 2 * 4096u64.pow(3) / 32);
    assert_eq!(
        json!([kernel["sampled"], kernel["launches"], json["findings"]]),
        json!([true, 3, []])
    );
    assert!(
        kernel["global_load"]["requests"].as_u64().unwrap().abs_diff(requests) < 100,
        "{kernel:#}"
    );
    assert!(json["caveats"][0].as_str().unwrap().contains("only a sample"));
    assert!(!sandbox.path().join("result").exists());
}

#[test]
fn a_profile_does_not_depend_on_the_cores() {
    let (sandbox, path) = (Sandbox::new(), data("cuda-facts/shape-probe.cu"));
    let on = |cores| {
        sandbox
            .command(&["profile", &path])
            .env("RAYON_NUM_THREADS", cores)
            .output()
            .unwrap()
            .stdout
    };
    let alone = String::from_utf8(on("1")).unwrap();
    assert!(alone.contains("two_paths") && alone.as_bytes() == on("5"));
}

#[test]
fn a_program_with_a_fault_or_no_kernel_says_so_and_its_text_stays_text() {
    let sandbox = Sandbox::new();
    let kernel = "__global__ void k(float *c) { c[threadIdx.x + 1] = 1; /* \x1b[2J */ }";
    program(&sandbox, "wrong.cu", "32", kernel, "k<<<1, 32>>>(c);");
    let text = sandbox.run(&["profile", "wrong.cu"]).stdout;
    assert!(
        text.contains("has errors") && text.contains("␛[2J") && !text.contains('\x1b'),
        "{text}"
    );
    program(&sandbox, "idle.cu", "32", "", "");
    assert!(sandbox.run(&["profile", "idle.cu"]).stdout.contains("No kernel ran"));
}

#[test]
fn compare_gives_both_programs_counts_and_their_ratios() {
    let sandbox = Sandbox::new();
    for (name, stride) in [("a.cu", 8), ("b.cu", 1)] {
        let kernel = format!(
            "__global__ void k(float *a, float *c) {{ c[threadIdx.x] = a[{stride} * threadIdx.x]; }}"
        );
        program(&sandbox, name, "4096", &kernel, "k<<<1, 256>>>(a, c);");
    }
    let json = sandbox.run(&["compare", "a.cu", "b.cu", "--json"]).json();
    assert_eq!(
        json["ratios"][0],
        json!({"count": "global-load-sectors", "first": 256, "second": 32, "ratio": 0.125})
    );
    assert!(sandbox.run(&["compare", "a.cu", "b.cu"]).stdout.contains("8× fewer"));
}

#[test]
fn a_lesson_s_profile_is_as_it_was() {
    let text = Sandbox::new().run(&["profile", "bank-conflicts", "--on", "sim"]).stdout;
    insta::assert_snapshot!(text);
}

#[test]
fn an_explanation_labels_the_counts_that_it_quotes_beside_a_gpu_s_run() {
    let text = Sandbox::new().run(&["handout", "38", "--answers", "--on", "recording"]).stdout;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let quoted = "loads 2,162,688 sectors, and the fixed one 327,680. (These counts are simulated, with n=256.)";
    assert!(text.contains(quoted), "{text}");
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_times_stand_beside_the_counts() {
    let sandbox = Sandbox::new();
    let kernel = "__global__ void copy(float4 *a, float4 *c) { int i = blockIdx.x * 256 + threadIdx.x; c[i] = a[i]; }";
    program(
        &sandbox,
        "copy.cu",
        "(1 << 26)",
        kernel,
        "for (int i = 0; i < 4; i++) copy<<<1 << 16, 256>>>((float4 *)a, (float4 *)c);",
    );
    let mut command = sandbox.command(&["profile", "copy.cu", "--json"]);
    let json =
        common::Ran::from(command.env_remove("CUDA_VISIBLE_DEVICES").output().unwrap()).json();
    let share = json["kernels"][0]["measured"]["share_of_bandwidth"].as_f64();
    assert!(
        json["timed_on"].is_string() && share.is_some_and(|it| it > 0.0 && it <= 1.0),
        "{json:#}"
    );
}
