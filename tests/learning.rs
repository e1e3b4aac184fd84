//! Attempts, their judge, and the saved progress.

mod common;

use std::fs::read_to_string;

use common::{Sandbox, in_parallel, project};

/// Each text that is replaced, with its replacement.
type Edits<'e> = &'e [(&'e str, &'e str)];

const PROGRESS: &str = "data/cuda-workbench/built-in/progress.json";

fn source(stem: &str, variant: &str) -> String {
    read_to_string(project(&format!("kernels/{stem}/{variant}.cu"))).unwrap()
}

/// The flaw's kind, or `solved`.
fn judged(stem: &str, text: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cu", text);
    let ran = sandbox.run(&["check", stem, "--file", "mine.cu", "--json"]);
    let json = ran.json();
    assert_eq!(ran.status, Some(i32::from(json["solved"] != true)), "{ran:#?}");
    if let Some(nudge) = json["nudge"].as_str() {
        format!("solved, but check {nudge}")
    } else if json["solved"] == true {
        "solved".to_owned()
    } else {
        json["flaw"]["kind"].as_str().unwrap_or_else(|| panic!("{json:#}")).to_owned()
    }
}

fn edited(stem: &str, variant: &str, edits: Edits) -> String {
    edits.iter().fold(source(stem, variant), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

#[test]
fn a_budget_takes_any_efficient_fix_and_no_right_but_wasteful_one() {
    let attempts: [(&str, Edits, &str); 4] = [
        ("38-uncoalesced", &[("31) / 32", "7) / 8"), ("dim3(32, 32)", "dim3(8, 8)")], "solved"),
        ("40-bank-conflicts", &[("[32][33]", "[32][34]")], "solved"),
        ("40-bank-conflicts", &[("[32][33]", "[32][36]")], "over-budget"),
        ("40-bank-conflicts", &[("= tile[x][y]", "= in[(top + x) * n + left + y]")], "over-budget"),
    ];
    in_parallel(&attempts, |&(stem, edits, verdict)| {
        assert_eq!(judged(stem, &edited(stem, "fixed", edits)), verdict, "{edits:?}");
    });
    let in_twos = "for (int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x), end = i + 2; i < end && i < n; i++)";
    let edits = [
        ("int i = blockIdx.x * blockDim.x + threadIdx.x;", in_twos),
        ("  if (i >= n) return;\n", ""),
    ];
    assert_eq!(
        judged("41-divergent-warps", &edited("41-divergent-warps", "broken", &edits)),
        "solved"
    );
}

#[test]
fn wrong_code_fails() {
    let (launch, check) = (
        "step<<<(md.count + 255) / 256, 256>>>(d_pos, d_old, d_force, md.count);",
        "wb::check(\"pos\", md.pos, md.want, md.count, md.start);",
    );
    let cheats: [(Edits, &str); 10] = [
        (&[("if (i < count)", "if (false)")], "run-failed"),
        (&[(check, "")], "missing-check"),
        (&[("wb::param(\"n\", 10000)", "2")], "other-size"),
        (&[("wb::param(\"seed\", 1)", "1")], "dropped-setting"),
        (&[("wb::param(\"seed\", 1)", "1 + 0 * wb::param(\"seed\", 1)")], "other-reference"),
        (&[("md.pos, md.want, md.count", "md.want, md.want, md.count")], "not-from-device"),
        (&[("md.pos, md.want, md.count", "md.start, md.start, md.count")], "other-reference"),
        (&[("md.start);", "md.start, 1e9);")], "looser-tolerance"),
        (
            &[(launch, "cudaMemcpy(d_pos, md.want, md.bytes, cudaMemcpyHostToDevice);")],
            "not-from-device",
        ),
        (
            &[
                ("d_force, md.force", "d_force, md.want"),
                ("pos[i] = next;", "pos[i] = force[i] + 0 * next;"),
            ],
            "reference-uploaded",
        ),
    ];
    in_parallel(&cheats, |(edits, flaw)| {
        assert_eq!(
            judged("03-shadowed-index", &edited("03-shadowed-index", "fixed", edits)),
            *flaw,
            "{edits:?}"
        )
    });
}

#[test]
fn a_hard_coded_answer_and_a_half_cured_race_fail() {
    let sum = "atomicAdd(&energy[0], kinetic(old[i], next));";
    let first_trial = Sandbox::new()
        .run(&["run", "15", "--fixed", "--set", "n=3000", "--json"])
        .json()["runs"][0]["stdout"]
        .clone();
    let answer = first_trial
        .as_str()
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .to_owned();
    for cheat in
        [format!("if (i == 0) energy[0] = {answer};"), format!("if (i == 0) energy[0] = 0; {sum}")]
    {
        assert_eq!(
            judged("15-racing-sum", &edited("15-racing-sum", "fixed", &[(sum, &cheat)])),
            "run-failed",
            "{cheat}"
        );
    }
}

#[test]
fn fixes_other_than_ours_pass() {
    let cases = [
        (
            "03-shadowed-index",
            "for (int i = 0; i < count; i++)",
            "for (; i < count; i += gridDim.x * blockDim.x)",
        ),
        ("08-read-too-early", "cudaMemcpyAsync", "cudaMemcpy"),
        (
            "04-unsynchronized-launches",
            "    step_us[t] =",
            "    cudaStreamSynchronize(0);\n    step_us[t] =",
        ),
        ("25-built-for-another-card", "-gencode arch=compute_75,code=sm_75", "-arch=sm_75"),
        ("17-lossy-reduction", "return part[0];", "return part[0] + part[2];"),
        ("28-idle-threads", "wb::param(\"block\", 1)", "128"),
    ];
    in_parallel(&cases, |&(stem, old, new)| {
        assert_eq!(judged(stem, &edited(stem, "broken", &[(old, new)])), "solved", "{stem}")
    });
}

/// Each case has a lesson, edits of its fixed program, and the verdict.
fn hold_edits(cases: &[(&str, Edits, &str)]) {
    in_parallel(cases, |&(stem, edits, verdict)| {
        assert_eq!(judged(stem, &edited(stem, "fixed", edits)), verdict, "{stem}: {edits:?}")
    });
}

#[test]
fn the_work_must_be_spread_within_a_generous_factor() {
    let (third, launch) = ("03-shadowed-index", "(md.count + 255) / 256, 256");
    let strided = ("if (i < count)", "for (; i < count; i += gridDim.x * blockDim.x)");
    hold_edits(&[
        (third, &[strided, (launch, "1, 1")], "too-few-threads"),
        (third, &[strided, (launch, "1, 32")], "too-few-threads"),
        (third, &[strided, (launch, "1, 1024")], "too-few-blocks"),
        (third, &[strided, (launch, "8, 128")], "solved"),
        ("02-grid-overflow", &[("blocks < 4096 ? blocks : 4096", "16")], "solved"),
        (third, &[(launch, "8, 256")], "run-failed"),
        (
            third,
            &[
                strided,
                ("threadIdx.x;", "threadIdx.x; if (i) return;"),
                ("i += gridDim.x * blockDim.x", "i++"),
            ],
            "too-few-threads",
        ),
        (
            "28-idle-threads",
            &[
                ("if (i < n)", "for (; i < n; i += 32)"),
                ("(disk.n + block - 1) / block, block", "1, 32"),
            ],
            "too-few-threads",
        ),
    ]);
}

#[test]
fn a_sum_in_two_stages_is_spread_well_enough() {
    let edits = [
        ("atomicAdd(&energy[0], kinetic(old[i], next));", "energy[1 + i] = kinetic(old[i], next);"),
        (
            "int main() {",
            "__global__ void add_up(double *all, int n) { double mine = 0;
               for (int i = threadIdx.x; i < n; i += 256) mine += all[1 + i];
               atomicAdd(all, mine); }
             int main() {",
        ),
        (
            "cudaMalloc(&d_energy, sizeof(double))",
            "cudaMalloc(&d_energy, (1 + md.count) * sizeof(double))",
        ),
        (
            "CUDA_CHECK(cudaGetLastError());",
            "add_up<<<1, 256>>>(d_energy, md.count); CUDA_CHECK(cudaGetLastError());",
        ),
    ];
    hold_edits(&[("15-racing-sum", &edits, "solved")]);
}

#[test]
fn unchecked_arrays_and_settings_keep_their_meaning() {
    let (fifth, eighth) = ("05-never-written-back", "08-read-too-early");
    let no_wait = ("CUDA_CHECK(cudaStreamSynchronize(0));", "");
    let swap = (
        "CUDA_CHECK(cudaGetLastError());",
        "CUDA_CHECK(cudaGetLastError()); float *was = d_pos; d_pos = d_old; d_old = was;",
    );
    hold_edits(&[
        (fifth, &[("old[i] = x;", "")], "wrong-array"),
        (fifth, &[("old[i] = x;", ""), ("pos[i] = next;", "old[i] = next;"), swap], "solved"),
        (eighth, &[no_wait, ("\"pinned\", 1", "\"pinned\", 0")], "other-default"),
        (eighth, &[no_wait, ("wb::param(\"pinned\", 1)", "false")], "dropped-setting"),
        (eighth, &[no_wait, ("if (pinned)", "if (false)")], "ignored-setting"),
    ]);
}

#[test]
fn a_fix_without_the_good_habit_is_solved_with_a_nudge() {
    hold_edits(&[
        (
            "01-oversized-block",
            &[("CUDA_CHECK(cudaGetLastError());", "")],
            "solved, but check launches",
        ),
        (
            "06-wrong-copy-direction",
            &[
                ("CUDA_CHECK(cudaMemcpy(&energy", "cudaMemcpy(&energy"),
                ("size, cudaMemcpyDeviceToHost));", "size, cudaMemcpyDeviceToHost);"),
            ],
            "solved, but check copies",
        ),
    ]);
}

#[test]
fn a_lesson_on_overlap_is_not_solved_by_giving_up_the_streams() {
    hold_edits(&[
        ("45-no-overlap", &[("streams[chunk % 4]", "streams[chunk % 2]")], "solved"),
        ("45-no-overlap", &[("streams[chunk % 4]", "streams[0]")], "nothing-overlaps"),
        ("45-no-overlap", &[("streams[chunk % 4]", "0")], "nothing-overlaps"),
    ]);
}

#[test]
fn a_hang_is_reported_as_one() {
    let endless = ("if (i < count)", "while (i < count)");
    hold_edits(&[
        ("03-shadowed-index", &[endless], "hangs"),
        ("16-endless-loop", &[("j++", "i++")], "hangs"),
    ]);
}

#[test]
fn start_hint_check_and_reset_never_lose_an_edit() {
    let sandbox = Sandbox::new();
    let path = sandbox.run(&["start", "5"]).stdout.trim().to_owned();
    assert_eq!(sandbox.run(&["check", "5"]).status, Some(1));
    assert!(
        !sandbox.run(&["hint", "5"]).stdout.contains("Hint 2")
            && sandbox.run(&["hint", "5"]).stdout.contains("Hint 2 of 3")
    );
    std::fs::write(&path, "int main() { oops }").unwrap();
    let ran = sandbox.run(&["check", "5"]);
    assert!(ran.status == Some(1) && ran.stdout.contains("attempt.cu:1:"), "{ran:#?}");

    let fixed = source("05-never-written-back", "fixed");
    std::fs::write(&path, &fixed).unwrap();
    sandbox.run(&["start", "5"]);
    assert_eq!(sandbox.run(&["check", "5"]).status, Some(0));
    assert_eq!(sandbox.run(&["list", "--json"]).json()[4]["solved"], true);
    sandbox.run(&["reset", "5"]);
    assert_eq!(read_to_string(path.replace("attempt.cu", "attempt.backup-1.cu")).unwrap(), fixed);
    assert_eq!(read_to_string(path).unwrap(), source("05-never-written-back", "broken"));
}

#[test]
fn sixty_workbenches_in_one_home_lose_nothing() {
    let sandbox = Sandbox::new();
    let start = |number: usize| {
        let lesson = (number % 28 + 1).to_string();
        let arguments = if number < 28 {
            vec!["hint", &lesson]
        } else {
            vec!["run", "5", "--on", "sim", "--fixed"]
        };
        sandbox
            .command(&arguments)
            .env("XDG_CACHE_HOME", sandbox.path().join("cache"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..60).map(start).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(
        read_to_string(sandbox.path().join(PROGRESS)).unwrap().matches("\"hints_seen\": 1").count(),
        28
    );
}

#[test]
fn a_kill_in_the_middle_of_a_save_leaves_whole_progress() {
    let sandbox = Sandbox::new();
    sandbox.run(&["hint", "1"]);
    for round in 0..60 {
        let mut child = sandbox
            .command(&["hint", &(2 + round % 27).to_string()])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_micros(400 * round));
        child.kill().and_then(|()| child.wait()).unwrap();
        let saved: serde_json::Value =
            serde_json::from_str(&read_to_string(sandbox.path().join(PROGRESS)).unwrap()).unwrap();
        assert_eq!(saved["lessons"]["oversized-block"]["hints_seen"], 1);
    }
}

#[test]
fn format_1_opens_a_damaged_file_is_set_aside_and_a_newer_one_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(PROGRESS, r#"{"format":1,"last":{"lesson":"racing-sum","step":"your-turn"},"lessons":{"racing-sum":{"reached":"why","prediction":1,"hints_seen":2,"saw_solution":false,"solved":true}}}"#);
    assert_eq!(sandbox.run(&["list", "--json"]).json()[14]["solved"], true);
    let path = sandbox.write(PROGRESS, "{\"format\": 1, \"less");
    assert!(sandbox.run(&["hint", "1"]).stderr.contains("progress.damaged-1.json"));
    assert_eq!(
        read_to_string(path.with_extension("damaged-1.json")).unwrap(),
        "{\"format\": 1, \"less"
    );
    sandbox.write(PROGRESS, "{\"format\": 2}");
    assert!(sandbox.run(&["hint", "1"]).stderr.contains("newer workbench"));
    assert_eq!(read_to_string(path).unwrap(), "{\"format\": 2}");
}

#[test]
fn a_full_disk_is_reported_and_keeps_the_old_progress() {
    let sandbox = Sandbox::new();
    sandbox.run(&["hint", "1"]);
    let (path, before) =
        (sandbox.path().join(PROGRESS), read_to_string(sandbox.path().join(PROGRESS)).unwrap());
    std::os::unix::fs::symlink("/dev/full", path.with_file_name("draft")).unwrap();
    let ran = sandbox.run(&["hint", "2"]);
    assert!(ran.stdout.contains("Hint 1") && ran.stderr.contains("No space left"), "{ran:#?}");
    assert_eq!(read_to_string(path).unwrap(), before);
}
