//! `why`, `debug` and the pictures of data.

mod common;

use std::collections::BTreeMap;

use common::terminal::Terminal;
use common::{Sandbox, data, in_parallel};
use serde_json::{Value, json};

fn ask(command: &str, file: &str, more: &[&str]) -> Value {
    let path = data(&format!("inside/{file}.cu"));
    Sandbox::new().run(&[&[command, &path, "--json"], more].concat()).json()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// The elements that fed the latest write, in the order of their names.
fn reads(story: &Value) -> Vec<&str> {
    let mut names: Vec<_> = list(&story["writes"][0]["reads"])
        .iter()
        .map(|it| it["element"].as_str().unwrap())
        .collect();
    names.sort_unstable();
    names
}

#[test]
fn a_write_has_its_thread_its_line_and_its_reads() {
    let story = ask("why", "paths", &["d_sums[70]"]);
    let write = &story["writes"][0];
    let facts = ["kernel", "line", "block", "thread", "value"].map(|key| write[key].clone());
    assert_eq!(json!(facts), json!(["pair", 9, [2, 0, 0], [6, 0, 0], 2810]));
    assert_eq!(reads(&story), ["d_in[140]", "d_in[141]"]);
    let read = list(&write["reads"]).iter().find(|it| it["index"] == 140).unwrap();
    assert_eq!(json!([read["buffer"], read["value"], read["line"]]), json!(["d_in", 1400, 9]));
    assert_eq!(json!([story["format"], story["source"]]), json!([1, "sim"]));
}

#[test]
fn only_the_reads_that_fed_a_value_are_listed() {
    let cases = [
        ("d_mixed[6]", "d_in[26]", "value"),
        ("d_mixed[40]", "d_in[101]", "value"),
        ("d_mixed[69]", "d_in[8]", "value"),
        ("d_mixed[116]", "d_in[220]", "test"),
        ("d_bodies[5].cell[1]", "table[1][2]", "value"),
        ("d_wide[3].y", "managed[3].z", "value"),
    ];
    in_parallel(&cases, |&(element, read, role)| {
        let story = ask("why", "paths", &[element]);
        assert_eq!(reads(&story), [read], "{element}");
        assert_eq!(story["writes"][0]["reads"][0]["role"], role, "{element}");
    });
}

#[test]
fn a_value_is_followed_through_the_host_the_copies_and_an_earlier_launch() {
    let story = ask("why", "paths", &["d_again[70]", "--follow", "1,1,1"]);
    let chain: Vec<_> = [&story]
        .into_iter()
        .chain(list(&story["followed"]))
        .map(|it| json!([it["buffer"], it["origin"]["kind"]]))
        .collect();
    let expected = json!([
        ["d_again", "upload"],
        ["d_copy", "copy"],
        ["d_sums", "kernel"],
        ["d_in", "upload"]
    ]);
    assert_eq!(json!(chain), expected);
    let host = &ask("why", "paths", &["d_wide[3].y", "--follow", "1"])["followed"][0];
    assert_eq!(json!([host["origin"]["kind"], host["value"]]), json!(["host", 3.5]));
}

#[test]
fn an_unwritten_element_has_the_threads_that_came_nearest() {
    let story = ask("why", "paths", &["d_mixed[100]"]);
    assert_eq!(
        json!([story["value"], story["writes"], story["origin"]["kind"]]),
        json!([null, [], "nothing"])
    );
    let nearest: Vec<_> =
        list(&story["nearest"]).iter().map(|it| json!([it["index"], it["thread"][0]])).collect();
    assert_eq!(json!(nearest), json!([[95, 31], [107, 11]]));
}

#[test]
fn four_bugs_with_no_finding_show_in_the_story_of_the_first_wrong_element() {
    // Two tiles of 16, where 40 elements need three. The last read comes from the second tile.
    let tiles = ask("why", "tiles", &["--follow", "64,1"]);
    assert_eq!(
        json!([tiles["element"], tiles["value"], tiles["check"]["want"]]),
        json!(["d_c[0]", 122, 155])
    );
    assert_eq!(reads(&tiles).len(), 2 * 32);
    let last = &tiles["followed"][1]["element"];
    assert!(last == "d_a[31]" || last == "d_b[1240]", "{last}");
    // The second operand is read along a row.
    let transposed = ask("why", "transposed", &[]);
    let of_b = list(&transposed["writes"][0]["reads"]).iter().filter(|it| it["buffer"] == "d_b");
    assert_eq!(
        of_b.map(|it| it["index"].as_u64().unwrap()).collect::<Vec<_>>(),
        Vec::from_iter(0..24)
    );
    // The pixel below is 60 further on, in an image that is 100 wide.
    assert!(reads(&ask("why", "blur", &[])).contains(&"d_in[60]"));
    // Two threads count the same item.
    let histogram = ask("why", "histogram", &[]);
    let counters =
        list(&histogram["writes"]).iter().filter(|it| it["reads"][0]["element"] == "d_data[100]");
    assert_eq!(counters.map(|it| it["block"][0].clone()).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_replay_gives_the_values_that_the_run_itself_checked() {
    // Races, atomics, many launches, shared memory, pinned memory, and a member of a struct.
    let lessons = ["3", "8", "12", "15", "17", "19", "20", "25", "40", "42"];
    in_parallel(&lessons, |lesson| {
        // In these two, the checked values never come from the device.
        for variant in ["--broken", "--fixed"]
            .into_iter()
            .filter(|it| !matches!((*lesson, *it), ("8" | "25", "--broken")))
        {
            let sandbox = Sandbox::new();
            let run = sandbox.run(&["run", lesson, variant, "--on", "sim", "--json"]).json();
            let check = &run["runs"][0]["checks"][0];
            let element = format!(
                "{}[{}]",
                check["name"].as_str().unwrap(),
                check["total"].as_u64().unwrap() * 2 / 3
            );
            let story = sandbox.run(&["why", lesson, variant, &element, "--json"]).json();
            assert!(story["value"].is_number(), "{lesson} {variant}: {story}");
            assert_eq!(story["value"], story["check"]["got"], "{lesson} {variant}");
        }
    });
}

#[test]
fn a_bad_question_gets_its_cause_and_a_way_on() {
    let (sandbox, path) = (Sandbox::new(), data("inside/paths.cu"));
    let cases: [(&[&str], &str); 8] = [
        (&["why", &path], "Name an element"),
        (&["why", &path, "out[3]"], "`d_sums`"),
        (&["why", &path, "d_sums[128]"], "has 128 elements"),
        (&["why", &path, "d_sums[i]"], "whole number"),
        (&["why", &path, "d_sums[1][2]"], "--width"),
        (&["why", &path, "d_sums[1]", "--follow", "3"], "It lists 2"),
        (&["debug", &path, "--json", "--line", "31"], "inside a kernel"),
        (&["debug", &path, "--json", "--block", "4"], "the grid is 4"),
    ];
    for (arguments, expected) in cases {
        let ran = sandbox.run(arguments);
        assert!(ran.status == Some(2) && ran.stderr.contains(expected), "{arguments:?}: {ran:#?}");
    }
}

/// With `-rdc`, nvcc builds the program in place of the quick builder.
#[test]
fn variables_are_what_printf_prints_at_the_same_place() {
    in_parallel(&[&[][..], &["-rdc=true"]], |flags| {
        let printed = ask("check", "variables", flags);
        let mut expected = BTreeMap::<_, Vec<f64>>::new();
        for line in printed["runs"][0]["stdout"].as_str().unwrap().lines() {
            let [line, lane, name, value] = line.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            expected
                .entry((line.parse::<u64>().unwrap(), lane.parse::<usize>().unwrap(), name))
                .or_default()
                .push(value.parse().unwrap());
        }
        assert!(expected.len() > 800);
        let film = ask("debug", "variables", flags);
        for ((line, lane, name), values) in expected {
            let steps = list(&film["steps"])
                .iter()
                .filter(|it| it["line"] == line && list(&it["lanes"]).contains(&json!(lane)));
            let shown = steps.map(|step| {
                let variable = list(&step["variables"])
                    .iter()
                    .find(|it| it["name"] == name && it["hidden"] == false)?;
                let value = &variable["values"][lane];
                value.as_f64().or(value.as_bool().map(f64::from))
            });
            assert_eq!(
                shown.collect::<Option<Vec<_>>>(),
                Some(values),
                "{name} on line {line} in lane {lane}"
            );
        }
    });
}

#[test]
fn a_long_warp_is_stepped_beyond_one_window_and_a_hidden_variable_is_kept() {
    let film = Sandbox::new().run(&["debug", "3", "--set", "n=300", "--json"]).json();
    let named = |step: &Value, hidden: bool| {
        let variable = list(&step["variables"])
            .iter()
            .find(|it| it["name"] == "i" && it["hidden"] == hidden)?;
        variable["values"][5].as_u64()
    };
    let pairs: Vec<_> = list(&film["steps"])
        .iter()
        .filter_map(|step| named(step, true).zip(named(step, false)))
        .collect();
    assert!(pairs.len() > 2048 && pairs.iter().all(|(outer, _)| *outer == pairs[0].0));
    assert!(pairs.array_windows().all(|[a, b]| b.1 - a.1 <= 1), "the inner `i` jumps");
    assert_eq!((pairs[0].1, pairs[pairs.len() - 1].1), (0, 900));
}

#[test]
fn a_warp_is_stepped_both_ways_and_between_warps_and_blocks() {
    let sandbox = Sandbox::new();
    let mut terminal =
        Terminal::start(&sandbox.command(&["debug", &data("inside/tiles.cu")]), 80, 24);
    terminal.wait_for("writes d_c[0] = 122");
    terminal.press("BB", "came to the barrier on line 16, with 32 of");
    terminal.press("h", "reads d_b[640] = 1, writes Bs[0][0] = 1");
    terminal.wait_for("1w");
    terminal.press("w", "warp 1 in product");
    terminal.wait_for("t=1");
    terminal.press("t2,2 9,1\r", "block (2,2), warp 0");
    terminal.press("Gl", "last line");
    terminal.press("gl", "step 2 of");
    terminal.press("<", "This is the first launch");
    terminal.send("q");
    assert_eq!(terminal.ends_cleanly(), 0);
}

#[test]
fn a_race_opens_with_both_threads_from_a_presented_recording() {
    let sandbox = Sandbox::new();
    let mut terminal =
        Terminal::start(&sandbox.command(&["present", "15", "--on", "recording"]), 120, 36);
    terminal.wait_for("recorded on");
    terminal.press("i", "tab other thread");
    let screen = terminal.text();
    assert!(screen.contains("simulated") && !screen.contains("recorded"), "{screen}");
    assert_eq!(screen.matches("In step").count(), 2, "{screen}");
    terminal.press("q", "recorded on");
}

#[test]
fn an_image_is_drawn_in_its_shape_and_enter_tells_the_story_of_an_element() {
    let sandbox = Sandbox::new();
    let mut terminal =
        Terminal::start(&sandbox.command(&["open", &data("inside/blur.cu")]), 80, 24);
    terminal.wait_for("run 1");
    terminal.press("m", "d_out: 60 rows of 100, by the launch");
    for columns in ["0–49", "0–24", "0–11", "0–6"] {
        terminal.press("+", &format!("columns {columns} "));
    }
    terminal.press("j]]", "Thread (2,1) of block");
    terminal.press("\r", "d_out[102] (row 1, column 2) is 57, and should be 4");
    terminal.press("jj\r", "brought it from the host");
    terminal.press("q", "3 reads went into it");
    terminal.press("i", "writes d_out[102] = 57");
    terminal.press("qq", "[Threads]");
    terminal.press("w60\r", "100 rows of 60, as given");
}

#[test]
fn maps_open_on_the_array_that_is_wrong() {
    let sandbox = Sandbox::new();
    let lesson = sandbox.run(&["run", "5", "--threads"]).stdout;
    assert!(
        lesson.find("d_pos in step").unwrap() < lesson.find("d_old in step").unwrap(),
        "{lesson}"
    );
    let own = sandbox.run(&["check", &data("inside/tiles.cu"), "--threads"]);
    assert_eq!(own.status, Some(1));
    assert!(own.stdout.contains("d_c: 40 rows of 40") && own.stdout.contains("┼"), "{own:#?}");
    assert_eq!(ask("check", "blur", &["--threads"])["thread_maps"][0]["source"], "sim");
}
