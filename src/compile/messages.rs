//! Reads the logs of g++, clang++ and NVRTC into messages on the program's own lines.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::run::{CompilerMessage, Site};
use crate::source::Program;
use crate::source::function::functions;

const MAX_MESSAGES: usize = 20;

/// `file:3:7: error: text` or `file(3): warning #177-D: text`. Without a severity it is a step
/// on the way to a template's error.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)(?::(\d+)(?::\d+)?|\((\d+)\)): +(?:(?:fatal |catastrophic )?(error|warning)[^:]*: )?(.*)$")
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
        for parts in log.lines().filter_map(|line| LINE.captures(line)) {
            let number =
                parts.get(2).or(parts.get(3)).and_then(|number| number.as_str().parse().ok());
            let site = number.and_then(|number| program.site(&parts[1], number));
            latest = site.clone().or(latest);
            let (list, site) = match parts.get(4).map(|severity| severity.as_str()) {
                Some("error") => (&mut messages.errors, latest.clone()),
                Some(_) if site.is_some() => (&mut messages.warnings, site),
                _ => continue,
            };
            let message = CompilerMessage { site, text: parts[5].to_owned() };
            if list.len() < MAX_MESSAGES && !list.contains(&message) {
                list.push(message);
            }
        }
        messages
    }
}

/// The first place where the file stops being C++. A missing brace sends a compiler's own
/// message far from the cause.
pub fn syntax_error(program: &Program) -> Option<CompilerMessage> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_cuda::LANGUAGE.into()).ok()?;
    let tree = parser.parse(&program.main().text, None)?;
    let mut node = tree.root_node();
    while !node.is_missing() {
        node = node.children(&mut node.walk()).find(|child| child.has_error())?;
    }
    let site = Site::main(node.start_position().row as u32 + 1);
    (node.kind() == "}").then(|| CompilerMessage {
        site: Some(site),
        text: "a `}` is missing on or above this line".to_owned(),
    })
}

/// The device compiler never sees a host function, so it only says that the name is unknown.
pub fn name_host_functions(
    program: &Program,
    mut errors: Vec<CompilerMessage>,
) -> Vec<CompilerMessage> {
    let functions = functions(program);
    for error in errors.iter_mut().filter(|error| {
        ["not declared", "undeclared", "undefined"].iter().any(|word| error.text.contains(word))
    }) {
        let in_device_code = error.site.as_ref().is_some_and(|site| {
            functions.iter().any(|function| function.is_device && function.holds(program, site))
        });
        let name = error.text.split(['\'', '"']).nth(1).unwrap_or_default();
        if in_device_code
            && functions.iter().any(|function| !function.is_device && function.name == name)
        {
            error.text = format!(
                "`{name}` is a host function, and device code cannot call it. Mark it `__host__ __device__`"
            );
        }
    }
    errors
}
