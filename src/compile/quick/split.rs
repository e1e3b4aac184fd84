//! One program becomes two, for the host compiler and the device compiler, with its line numbers.

use std::collections::BTreeSet;

use super::device_side::device_edits;
use super::host_side::host_edits;
use super::parsed::Parsed;
use crate::source::Include;
use crate::source::item::Shape;
use crate::source::rewrite::{header_name, with_line};
use crate::source::token::Token;

/// What these declare for device code, NVRTC has built in.
pub const RUNTIME_HEADERS: [&str; 10] = [
    "builtin_types.h",
    "cuda.h",
    "cuda_profiler_api.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "device_launch_parameters.h",
    "driver_types.h",
    "math_constants.h",
    "vector_functions.h",
    "vector_types.h",
];

/// How the names of `std::stoi` and its like begin. They take a tenth of the time of a build with
/// `<iostream>`, so a program that names none goes without them.
const TEXT_CONVERSIONS: [&str; 7] = ["stoi", "stol", "stou", "stof", "stod", "to_wstring", "wcsto"];

/// A file's name in the build folder, and its text. The main file comes first.
pub type Files = Vec<(String, String)>;

pub struct Split {
    pub host: Files,
    pub device: Files,
    /// What goes before the host's main file. It changes seldom, so it can be precompiled.
    pub prelude: String,
    /// The number types that it keeps in a `std::vector`, if the prelude declares that.
    pub vectors: BTreeSet<String>,
    /// The qualified names of `__device__` and `__constant__` variables.
    pub variables: Vec<String>,
    pub has_kernel_templates: bool,
}

pub fn split(parsed: &Parsed) -> Split {
    let (mut host, mut device, mut variables) = (Vec::new(), Vec::new(), Vec::new());
    for ((index, file), mut device_edits) in
        parsed.files.iter().enumerate().zip(device_edits(parsed))
    {
        let mut host_edits = host_edits(parsed, file, &mut variables);
        host_edits.redirect_includes(file.source, |_, _, _| {});
        device_edits.redirect_includes(file.source, |edits, span, _| edits.replace(span, ""));
        host.push((header_name(index), with_line(file.source, host_edits)));
        device.push((header_name(index), with_line(file.source, device_edits)));
    }
    let has_kernel_templates = parsed.files.iter().any(|file| {
        let functions =
            file.outline.items.iter().filter(|item| matches!(item.shape, Shape::Function { .. }));
        functions.filter(|item| item.is_template).any(|item| parsed.annotations(file, item).global)
    });
    let mut prelude = include_str!("host.h").to_owned();
    let converts_text = |word: &str| TEXT_CONVERSIONS.iter().any(|start| word.starts_with(start));
    if !parsed.mentions(converts_text) {
        prelude += "#undef _GLIBCXX_USE_C99_STDLIB\n#undef _GLIBCXX_USE_C99_WCHAR\n";
    }
    leading_includes(parsed, 0, &mut Vec::new(), &mut prelude);
    let has_vector = prelude.contains(&guarded_include("vector"));
    let vectors = if has_vector { vector_elements(parsed) } else { BTreeSet::new() };
    Split { host, device, prelude, vectors, variables, has_kernel_templates }
}

fn vector_elements(parsed: &Parsed) -> BTreeSet<String> {
    const NUMBERS: [&str; 7] = ["char", "short", "int", "unsigned", "long", "float", "double"];
    let fours = parsed.files.iter().flat_map(|file| file.tokens.array_windows());
    let element = |four: &[Token; 4]| match four.each_ref().map(|token| token.text) {
        ["vector", "<", element, ">"] if NUMBERS.contains(&element) => Some(element.to_owned()),
        _ => None,
    };
    fours.filter_map(element).collect()
}

/// A missing header is reported at the program's own line. g++ lets it pass there if
/// `__has_include` has asked for it by the very same name.
pub fn guarded_include(name: &str) -> String {
    format!("#if __has_include(<./{name}>)\n#include <{name}>\n#endif\n")
}

/// Adds the system headers that come before anything that could change their meaning.
/// Tells whether the whole file was made of such includes.
fn leading_includes(
    parsed: &Parsed,
    index: usize,
    seen: &mut Vec<usize>,
    text: &mut String,
) -> bool {
    let file = &parsed.files[index];
    seen.push(index);
    file.tokens.chunk_by(|a, b| a.directive == b.directive).all(|run| {
        let Some(include) = run[0].directive.and_then(|_| Include::parse(run)) else {
            return run[0].directive.is_some()
                && run.get(2).is_some_and(|word| word.text == "once");
        };
        match file.source.includes.get(&include.line) {
            Some(header) => seen.contains(header) || leading_includes(parsed, *header, seen, text),
            None => {
                *text += &guarded_include(&include.name);
                true
            }
        }
    })
}
