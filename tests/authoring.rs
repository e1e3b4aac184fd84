//! A teacher's own course.

mod common;

use common::{Ran, Sandbox};

const LESSON: &str = "ma classe é/lessons/01-mine.yaml";
const BROKEN: &str = "ma classe é/kernels/01-mine/broken.cu";

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.run(&[&["--course", "ma classe é"], arguments].concat())
}

/// A new course, with one of its files changed.
fn course(file: &str, change: impl Fn(String) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(run(&sandbox, &["new", "mine"]).status, Some(0));
    sandbox.write(file, change(std::fs::read_to_string(sandbox.path().join(file)).unwrap()));
    sandbox
}

#[test]
fn a_new_lesson_verifies_however_it_is_saved_and_is_never_overwritten() {
    let sandbox = course(LESSON, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(run(&sandbox, &["verify"]).status, Some(0));
    assert_eq!(run(&sandbox, &["new", "mine"]).status, Some(2));
    assert!(run(&sandbox, &["new", "next"]).stdout.contains("02-next.yaml"));
}

#[test]
fn verify_fails_on_a_miss() {
    let ran = run(&course(LESSON, |text| text.replace("errors: []", "errors: [700]")), &["verify"]);
    assert!(ran.status == Some(1) && ran.stdout.contains("errors should be {700}"), "{ran:#?}");
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    let mistakes = [
        ("title:", "titel:", "01-mine.yaml:5:"),
        ("finding: grid-too-small", "finding: small", "01-mine.yaml:31:"),
        ("right: true, ", "", "01-mine.yaml:10: mark exactly one"),
        ("{n: 1000}", "{m: 1000}", "no setting called `m`"),
        ("name: mine", "name: ../../etc", "01-mine.yaml:4:"),
        ("format: 1", "format: 2", "Upgrade"),
    ];
    for (old, new, message) in mistakes {
        let ran = run(&course(LESSON, |text| text.replace(old, new)), &["list"]);
        assert!(ran.status == Some(2) && ran.stderr.contains(message), "{ran:#?}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let excesses = [
        ("[".repeat(50_000), "nests"),
        ("# a\n".repeat(100_000), "256 KiB"),
        (format!("a: &a x\nb: [{}]", "*a, ".repeat(500)), "aliases"),
    ];
    for (text, message) in excesses {
        assert!(
            run(&course(LESSON, |_| text.clone()), &["list"]).stderr.contains(message),
            "{message}"
        );
    }
    assert!(run(&course(BROKEN, |_| " ".repeat(5 << 20)), &["run", "1"]).stderr.contains("4 MiB"));
    let deep = course(BROKEN, |_| "#include \"0.h\"".to_owned());
    (0..70).for_each(|depth| {
        drop(deep.write(
            &BROKEN.replace("broken.cu", &format!("{depth}.h")),
            format!("#include \"{}.h\"", depth + 1),
        ))
    });
    assert!(run(&deep, &["run", "1"]).stderr.contains("includes deep"));
}

#[test]
fn a_lesson_cannot_name_a_file_outside_its_course() {
    for include in ["../../../secret.h", "/etc/passwd", "link.h"] {
        let sandbox = course(BROKEN, |text| format!("#include \"{include}\"\n{text}"));
        std::os::unix::fs::symlink(
            sandbox.write("secret.h", ""),
            sandbox.path().join(BROKEN).with_file_name("link.h"),
        )
        .unwrap();
        let ran = run(&sandbox, &["run", "1"]);
        assert!(ran.status == Some(2) && ran.stderr.contains("outside the course"), "{ran:#?}");
    }
}

#[test]
fn a_damaged_recording_is_reported_and_the_simulator_stands_in() {
    let sandbox = course(LESSON, |text| text.replace("The last few numbers", "\"\\e[2J\" #"));
    sandbox.write("ma classe é/lessons/recordings/01-mine.json", "{\"format\":1,\"runs\":[{");
    assert!(run(&sandbox, &["run", "1", "--on", "recording"]).stderr.contains("is damaged"));
    assert!(run(&sandbox, &["run", "1"]).stdout.contains("· simulated"));
    assert!(run(&sandbox, &["list"]).stdout.contains("␛[2J"));
}

#[test]
fn verify_fails_where_the_judge_cannot_tell_the_two_programs_apart() {
    let with_trials = |trials: &str| {
        let change =
            |text: String| format!("{}trials: {trials}\n", &text[..text.find("trials:").unwrap()]);
        run(&course(LESSON, change), &["verify"])
    };
    let ran = with_trials("[{n: 1024}]");
    assert!(ran.status == Some(1) && ran.stdout.contains("accepts the broken program"), "{ran:#?}");
    let fixed = BROKEN.replace("broken", "fixed");
    let only_for_the_default = |text: String| text.replace("i < n)", "i < n && i < 1000)");
    let sandbox = course(&fixed, only_for_the_default);
    let lesson = std::fs::read_to_string(sandbox.path().join(LESSON)).unwrap();
    sandbox.write(LESSON, lesson.replace("{n: 1000}", "{n: 1001}"));
    let ran = run(&sandbox, &["verify"]);
    assert!(ran.status == Some(1) && ran.stdout.contains("rejects the fixed program"), "{ran:#?}");
}

#[test]
fn a_recording_of_the_first_release_opens_and_gains_its_cause() {
    let course = common::data("format-1");
    let json = Sandbox::new()
        .run(&["--course", &course, "run", "5", "--on", "recording", "--json"])
        .json();
    let (broken, finding) = (&json["runs"][0], &json["runs"][0]["findings"][0]);
    assert_eq!(
        [&broken["source"], &finding["kind"], &finding["source"]],
        ["recording", "never-stored", "sim"]
    );
    assert_eq!(broken["checks"][0]["wrong"], 90_000);
}

#[test]
fn verify_holds_a_claim_to_the_run() {
    let folder = common::data("format-1");
    let sandbox = Sandbox::new();
    std::process::Command::new("cp")
        .args(["-r", &folder])
        .arg(sandbox.path().join("ma classe é"))
        .status()
        .unwrap();
    let name = "lessons/05-never-written-back.yaml";
    let lesson = std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    for (claim, answer) in [
        ("figure: broken.check.pos.wrong, per: broken.check.pos.total, at_least: 1", "1 as stated"),
        (
            "figure: broken.kernel, per: fixed.kernel, at_least: 50",
            "broken.kernel / fixed.kernel should be at least 50",
        ),
        ("figure: broken.unchecked, at_most: 0", "broken.unchecked should be at most 0"),
        ("figure: broken.kernal, at_most: 1", "the run has no such figure"),
        ("figure: broken.kernel", "give each claim `at_least` or `at_most`"),
    ] {
        sandbox.write(&format!("ma classe é/{name}"), format!("{lesson}claims: [{{{claim}}}]\n"));
        let ran = run(&sandbox, &["verify", "--on", "recording"]);
        assert!((ran.stdout.clone() + &ran.stderr).contains(answer), "{ran:#?}");
    }
}
