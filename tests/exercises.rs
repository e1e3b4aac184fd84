//! The exercises, in which the learner writes the code.

mod common;

use std::fs::{read_dir, read_to_string};
use std::path::Path;

use common::{Sandbox, data, in_parallel, project};
use cuda_workbench::course::{Course, Kind};
use serde_json::json;

#[test]
fn another_solution_passes_and_a_serial_or_slow_one_does_not() {
    let course = Course::open(None).unwrap();
    in_parallel(&course.all(Kind::Exercise), |exercise| {
        let folder = data(&format!("exercises/{}", exercise.stem()));
        let files: Vec<_> = read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() >= 2 + usize::from(!exercise.budgets.is_empty()), "{files:?}");
        for path in files {
            let file = path.to_str().unwrap();
            let json =
                Sandbox::new().run(&["check", &exercise.id(), "--file", file, "--json"]).json();
            let flaws: &[&str] = match path.file_stem().unwrap().to_str().unwrap() {
                "serial" => &["too-few-threads", "too-few-blocks"],
                "cpu" => &["not-from-device"],
                "slow" => &["over-budget"],
                "any-order" => &["needs-blocks-in-order"],
                _ => &["none"],
            };
            let flaw = json["flaw"]["kind"].as_str().unwrap_or("none");
            assert!(flaws.contains(&flaw), "{file}: {}", json["reason"]);
            assert_eq!(json["solved"], flaw == "none", "{file}");
            assert_eq!(json["right"], ["none", "over-budget"].contains(&flaw), "{file}");
        }
    });
}

#[test]
fn an_exercise_is_started_checked_hinted_solved_and_reset() {
    let sandbox = Sandbox::new();
    let started = sandbox.run(&["start", "first-kernel"]).stdout;
    let path = Path::new(started.trim());
    for header in ["exercise.h", "exercises.h", "scenario.h", "workbench.h"] {
        assert!(path.with_file_name(header).exists(), "{header}");
    }
    let untouched = sandbox.run(&["check", "exercise-1"]);
    assert!(
        untouched.status == Some(1) && untouched.stdout.contains("No kernel was launched"),
        "{untouched:#?}"
    );
    assert!(sandbox.run(&["hint", "exercise-1"]).stdout.starts_with("Hint 1 of 3"));
    assert!(sandbox.run(&["solution", "exercise-1"]).stdout.contains("+++ solution.cu"));

    // The checks are the course's, whatever becomes of the copy beside the attempt.
    std::fs::write(path.with_file_name("exercise.h"), "int main() {}").unwrap();
    std::fs::copy(project("kernels/exercises/01-first-kernel/solution.cu"), path).unwrap();
    assert!(sandbox.run(&["check", "exercise-1"]).stdout.starts_with("✓ Right\n"));
    let list = sandbox.run(&["list", "--exercises", "--json"]).json();
    assert_eq!(
        json!([list[0]["id"], list[0]["solved"], list[13]["name"]]),
        json!(["exercise-1", true, "compaction"])
    );
    assert_eq!(sandbox.run(&["list", "--json"]).json()[0]["solved"], false);

    assert!(sandbox.run(&["reset", "exercise-1"]).stderr.contains("attempt.backup-1.cu"));
    assert!(read_to_string(path).unwrap().contains("TODO"));
}

#[test]
fn a_beginners_slip_gets_a_plain_answer() {
    let slips = [
        ("01-first-kernel", "<<<1, n>>>", "", "three brackets"),
        ("01-first-kernel", "<<<1, n>>>", "<<1, n>>", "three brackets"),
        ("01-first-kernel", "<<<1, n>>>", "<<<n, 1>>>", "blocks of one thread each"),
        ("01-first-kernel", "threadIdx.x", "threadIdx", "each hold three numbers"),
        ("03-there-and-back", "cudaMalloc(&", "cudaMalloc(", "the pointer's address"),
        ("03-there-and-back", "cudaFree(d_out)", "cudaGetLastError()", "never freed"),
    ];
    in_parallel(&slips, |(stem, right, slip, answer)| {
        let sandbox = Sandbox::new();
        let text =
            read_to_string(project(&format!("kernels/exercises/{stem}/solution.cu"))).unwrap();
        sandbox.write("mine.cu", text.replace(right, slip));
        let json = sandbox.run(&["check", &stem[3..], "--file", "mine.cu", "--json"]).json();
        assert!(json.to_string().contains(answer), "{slip}: {json}");
    });
}

#[test]
fn a_new_exercise_verifies_with_no_quiz_and_no_broken_program() {
    let sandbox = Sandbox::new();
    let run = |arguments: &[&str]| sandbox.run(&[&["--course", "ma classe é"], arguments].concat());
    assert!(run(&["new", "--exercise", "mine"]).stdout.contains("exercises/01-mine.yaml"));
    assert!(run(&["verify"]).stdout.contains("1 as stated, 0 missed"));
    assert!(run(&["present"]).stderr.contains("takes only lessons"));

    assert!(run(&["new", "other"]).stdout.contains("lessons/01-other.yaml"));
    let first = || run(&["list"]).stdout.lines().nth(1).unwrap().to_owned();
    assert!(first().contains("lesson-1"));
    sandbox.write(
        "ma classe é/lessons/order.json",
        "\u{feff}{\"format\": 1,\r\n\"order\": [\"exercise-1\"]}",
    );
    assert!(first().contains("exercise-1"));
    sandbox.write("ma classe é/lessons/order.json", r#"{"format": 1, "order": ["lesson-2"]}"#);
    assert!(run(&["list"]).stderr.contains("names `lesson-2`, which the course lacks"));
}
