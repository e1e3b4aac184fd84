//! `why` beside `check`, and a step of a warp.

use crate::common::{
    Sandbox, Terminal, by_turns, empty_cache, here, median, milliseconds, output, peak_megabytes,
    row, row_beside, workbench,
};

/// The products have their size from an argument, and no reference to work out on the CPU.
const PATTERNS: &str = "tests/data/cuda-facts/counter-probe.cu";

pub fn why() {
    let (sandbox, path) = (Sandbox::new(), here(PATTERNS));
    for (name, kernel) in [("plain", "8"), ("tiled", "10")] {
        let command =
            |words: &[&str]| workbench(&sandbox, &[words, &["--", "512", kernel]].concat());
        let why = || command(&["why", &path, "c[200000]"]);
        assert!(output(why()).contains("1,024 reads went into it"));
        for is_cold in [false, true] {
            let timed = |command| {
                is_cold.then(|| empty_cache(&sandbox));
                milliseconds(|| output(command))
            };
            let pair =
                by_turns(7, || timed(why()), || timed(command(&["check", &path, "--on", "sim"])));
            let cache = if is_cold { "empty cache" } else { "cached" };
            row_beside(&format!("`why`, a {name} 512 x 512 product, {cache}; `check`"), pair, "ms");
        }
        row("The same: the workbench's peak memory", peak_megabytes(why())[0], "MB");
    }
}

pub fn steps() {
    let (sandbox, tiles) = (Sandbox::new(), here("tests/data/inside/tiles.cu"));
    // Lesson 3's warp takes thousands of steps, so this crosses from one window of them to the next.
    for (what, target, count) in
        [("lesson 17", "17", 40), ("lesson 3", "3", 1500), ("a tiled product", &tiles, 40)]
    {
        let mut terminal =
            Terminal::start(&workbench(&sandbox, &["debug", target, "--launch", "1"]), 120, 36);
        terminal.wait_for("step 1 of");
        let mut step = |key, number: usize| {
            let shown = if number < 1000 {
                format!("step {number} of")
            } else {
                format!("step 1,{:03} of", number - 1000)
            };
            milliseconds(|| {
                terminal.press(key, &shown);
                terminal.wait_for("* changed");
            })
        };
        let mut times: Vec<_> = (2..=count).map(|number| step("l", number)).collect();
        times.extend((1..count).rev().map(|number| step("h", number)));
        row(&format!("A step either way in {what}"), median(times.clone()), "ms");
        row("The slowest of them", times.into_iter().fold(0.0, f64::max), "ms");
    }
}
