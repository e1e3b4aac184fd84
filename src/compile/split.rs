//! One program becomes two, for the host compiler and the device compiler, with its line numbers.

use super::MATH_CONSTANTS_H;
use super::device_side::device_edits;
use super::edit::Edits;
use super::host_side::host_edits;
use super::launch::launched_host_functions;
use super::parsed::{Parsed, ParsedFile};
use super::unsupported::library_of;
use crate::run::CompilerMessage;
use crate::source::item::Shape;
use crate::source::token::directives;
use crate::source::{Include, Program};

/// Our `cuda_runtime.h` stands for all of these.
const RUNTIME_HEADERS: [&str; 14] = [
    "builtin_types.h",
    "cuda.h",
    "cuda_device_runtime_api.h",
    "cuda_profiler_api.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "device_atomic_functions.h",
    "device_functions.h",
    "device_launch_parameters.h",
    "driver_types.h",
    "math_constants.h",
    "math_functions.h",
    "vector_functions.h",
    "vector_types.h",
];

/// nvcc includes `<math.h>` for every program. It triples the host compile, so we do so on demand.
const MATH_NAMES: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot isfinite isinf isnan ldexp lgamma llrint llround log log10 \
    log1p log2 lrint lround modf nan nearbyint nextafter pow remainder rint round rsqrt signbit sin sincos sinh sqrt \
    tan tanh tgamma trunc HUGE_VAL HUGE_VALF INFINITY NAN M_E M_LN2 M_PI M_PI_2 M_PI_4 M_SQRT2";

/// A file's name in the build folder, and its text. The main file comes first.
pub type Files = Vec<(String, String)>;

pub struct Split {
    pub host: Files,
    pub device: Files,
    /// What goes before the host's main file. It changes seldom, so it can be precompiled.
    pub prelude: String,
    pub variables: Vec<String>,
    /// Then the device side waits for the host compiler to name the instances.
    pub has_kernel_templates: bool,
    pub uses_cooperative_groups: bool,
    /// What nvcc rejects, and neither side alone shows.
    pub errors: Vec<CompilerMessage>,
}

pub fn split(program: &Program) -> Split {
    let parsed = Parsed::new(program);
    let (mut host, mut device, mut variables) = (Vec::new(), Vec::new(), Vec::new());
    for ((index, file), mut device_edits) in
        parsed.files.iter().enumerate().zip(device_edits(&parsed))
    {
        let mut host_edits = host_edits(&parsed, file, &mut variables);
        redirect_includes(file, &mut host_edits, &mut device_edits);
        let quoted =
            file.source.name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let finish = |edits: Edits| {
            (
                file_name(index),
                format!("#line 1 \"{quoted}\"\n{}\n", edits.apply(&file.source.text)),
            )
        };
        host.push(finish(host_edits));
        device.push(finish(device_edits));
    }
    let has_kernel_templates = parsed.files.iter().any(|file| {
        let templates = file
            .outline
            .items
            .iter()
            .filter(|item| item.is_template && matches!(item.shape, Shape::Function { .. }));
        templates.into_iter().any(|item| parsed.annotations(file, item).global)
    });
    let uses_cooperative_groups = parsed.mentions(|word| word == "cooperative_groups");
    Split {
        host,
        device,
        prelude: prelude(&parsed),
        variables,
        has_kernel_templates,
        uses_cooperative_groups,
        errors: launched_host_functions(program, &parsed),
    }
}

fn file_name(index: usize) -> String {
    format!("__wb_{index}.h")
}

fn redirect_includes(file: &ParsedFile, host: &mut Edits, device: &mut Edits) {
    for directive in directives(&file.tokens) {
        let Some(include) = Include::parse(directive) else { continue };
        let span = directive[0].start..directive[directive.len() - 1].end();
        if let Some(&header) = file.source.includes.get(&include.line) {
            let local = format!("#include \"{}\"", file_name(header));
            host.replace(span.clone(), &local);
            device.replace(span, local);
        } else if include.name.starts_with("cooperative_groups") {
            host.replace(span, "#include \"host_groups.h\"");
        } else {
            if RUNTIME_HEADERS.contains(&include.name.as_str()) {
                host.replace(span.clone(), "");
            } else if library_of(&include.name).is_some() {
                // Fails only if `#if` leaves it standing, and even where the library is installed.
                host.replace(span.clone(), "#include <__wb_unsupported>");
            }
            device.replace(span, "");
        }
    }
}

fn prelude(parsed: &Parsed) -> String {
    let mut text = String::new();
    let is_math = |word: &str| {
        MATH_NAMES.split(' ').any(|name| word == name || word.strip_suffix('f') == Some(name))
    };
    let words: std::collections::HashSet<_> =
        parsed.files.iter().flat_map(|file| &file.tokens).map(|token| token.text).collect();
    if words.into_iter().any(is_math) {
        text += "#include <math.h>\n";
    }
    text += "#include \"cuda_runtime.h\"\n";
    if parsed.mentions(|word| word.starts_with("CUDART_")) {
        text += MATH_CONSTANTS_H;
    }
    leading_includes(parsed, 0, &mut Vec::new(), &mut text);
    text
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
                let name = &include.name;
                let is_ours = RUNTIME_HEADERS.contains(&name.as_str())
                    || name.starts_with("cooperative_groups");
                if !is_ours && library_of(name).is_none() {
                    // A missing one is reported at the program's own line. g++ lets it pass there
                    // if `__has_include` has asked for it by the very same name.
                    *text += &format!("#if __has_include(<./{name}>)\n#include <{name}>\n#endif\n");
                }
                true
            }
        }
    })
}
