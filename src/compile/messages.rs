//! Reads the logs of g++, clang++, NVRTC and nvcc into messages on the program's own lines.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::run::{CompilerMessage, Concern, Site};
use crate::source::Program;

const MAX_MESSAGES: usize = 20;

/// `file:3:7: error: text` or `file(3): warning #177-D: text`. Without a severity it is a step
/// on the way to a template's error.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)(?::(\d+)(?::\d+)?|\((\d+)\)): +(?:(?:fatal |catastrophic )?(error|warning)[^:]*: )?(.*)$")
        .expect("a valid pattern")
});

/// An error from a tool that knows no line, as in `ptxas error   : text`.
static TOOL_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:(?:nvcc|ptxas|nvlink)\b.*?(?:error|fatal) *|\S*\bld(?:\.\w+)?(?:: error)?): (.*)$",
    )
    .expect("a valid pattern")
});

#[derive(Debug, Default)]
pub struct Messages {
    pub errors: Vec<CompilerMessage>,
    pub warnings: Vec<CompilerMessage>,
}

impl Messages {
    pub fn parse(log: &str, program: &Program) -> Self {
        let mut messages = Self::default();
        let mut latest: Option<Site> = None;
        for line in log.lines() {
            if let Some(parts) = TOOL_LINE.captures(line) {
                let room = messages.errors.len() < MAX_MESSAGES;
                messages
                    .errors
                    .extend(room.then(|| CompilerMessage::new(None, parts[1].to_owned())));
                continue;
            }
            let Some(parts) = LINE.captures(line) else { continue };
            let number =
                parts.get(2).or(parts.get(3)).and_then(|number| number.as_str().parse().ok());
            let site = number.and_then(|number| program.site(&parts[1], number));
            latest = site.clone().or(latest);
            let (list, site) = match parts.get(4).map(|severity| severity.as_str()) {
                Some("error") => (&mut messages.errors, latest.clone()),
                Some(_) if site.is_some() => (&mut messages.warnings, site),
                _ => continue,
            };
            let message =
                CompilerMessage { site, text: parts[5].to_owned(), concern: concern(line) };
            if list.len() < MAX_MESSAGES && !list.contains(&message) {
                list.push(message);
            }
        }
        messages
    }
}

/// NVIDIA's compiler gives each warning a number, and g++ and clang++ an option.
fn concern(line: &str) -> Option<Concern> {
    let has = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
    if has(&["warning #549-D"]) {
        Some(Concern::UsedBeforeSet)
    } else if has(&["warning #181-D", "[-Wformat=]", "[-Wformat]"]) {
        // The two types stand in quotes, and scanf's are pointers.
        let reals = ["\"double\"", "'double'", "'float'"].map(|real| line.matches(real).count());
        (reals.iter().sum::<usize>() == 1 && !has(&["long double", "*'", "*\""]))
            .then_some(Concern::RealForWhole)
    } else {
        let is_overflow = has(&["[-Woverflow]", "[-Winteger-overflow]", "[-Wconstant-conversion]"]);
        let is_of_int = has(&["'int'"]) && !has(&["double", "float", "char", "short"]);
        (is_overflow && is_of_int).then_some(Concern::IntOverflow)
    }
}
