//! What the quick builder might build, but not as nvcc does.

use std::collections::HashMap;

use super::launch::opens_launch;
use super::parsed::{Parsed, ParsedFile};
use super::split::RUNTIME_HEADERS;
use crate::compile::Job;
use crate::source::flags::Meaning;
use crate::source::item::Shape;
use crate::source::token::{directives, has, text};

/// Only nvcc defines these on both sides, or gives them their meaning.
const NVCC_WORDS: [&str; 7] = [
    "__CUDACC",
    "__NVCC",
    "__CUDA_API_VER",
    "__CUDA_ARCH_LIST__",
    "__managed__",
    "NDEBUG",
    "__has_include",
];

/// How the names of the special functions begin, which `host.h` leaves out.
const SPECIAL_FUNCTIONS: [&str; 12] = [
    "assoc_l",
    "comp_ellint",
    "cyl_",
    "ellint_",
    "expint",
    "hermite",
    "laguerre",
    "legendre",
    "riemann_zeta",
    "sph_",
    "__STDCPP_WANT_MATH",
    "__cpp_lib_math",
];

pub fn has_any(job: &Job, parsed: &Parsed) -> bool {
    let is_toolkits =
        |name: String| !RUNTIME_HEADERS.contains(&&*name) && !is_system_header(job, &name);
    let needs_nvcc = |flag: &crate::source::flags::Flag| match flag.meaning {
        Meaning::Library => !matches!(flag.value.as_deref(), Some("m" | "pthread" | "cudart")),
        Meaning::Define => flag.value.as_ref().is_some_and(|name| name.contains("CUDA")),
        meaning => matches!(
            meaning,
            Meaning::HostOptions | Meaning::LinkerOptions | Meaning::DebugDevice | Meaning::Other
        ),
    };
    job.toolkit.nvrtc.is_none()
        || job.program.units.len() > 1
        || job.program.has_computed_include()
        || job.flags.0.iter().any(needs_nvcc)
        || job.program.system_includes().any(is_toolkits)
        || parsed.mentions(|word| {
            NVCC_WORDS.iter().chain(&SPECIAL_FUNCTIONS).any(|start| word.starts_with(start))
        })
        || parsed.files.iter().any(names_beta_function)
        || parsed.files.iter().any(defines_device_code_in_macro)
        || confuses_launch_and_call(parsed)
}

/// `beta` is a special function and also a common name. Only a global one, or a call, can meet the function.
fn names_beta_function(file: &ParsedFile) -> bool {
    let mut depth = 0;
    (0..file.code.len()).any(|at| {
        let word = file.code[at].text;
        depth += i32::from(matches!(word, "{" | "(")) - i32::from(matches!(word, "}" | ")"));
        matches!(word, "beta" | "betaf" | "betal")
            && (depth == 0 || text(&file.code, at + 1) == "(")
    })
}

/// Debian keeps the toolkit's headers among the system's, so there only the name tells.
fn is_system_header(job: &Job, name: &str) -> bool {
    let is_nvidias = ["cu", "thrust/", "cooperative_groups", "mma.h", "nv", "npp"]
        .iter()
        .any(|start| name.starts_with(start));
    job.toolkit.header(name).is_none_or(|path| path.starts_with("/usr/include") && !is_nvidias)
}

fn defines_device_code_in_macro(file: &ParsedFile) -> bool {
    directives(&file.tokens).any(|line| {
        (has(line, "__global__") || has(line, "__device__")) && (has(line, "{") || has(line, ";"))
    })
}

/// After the rewrite, launching a host function and calling a kernel would both be ordinary calls.
fn confuses_launch_and_call(parsed: &Parsed) -> bool {
    let (mut is_kernel, mut declarations) = (HashMap::<&str, bool>::new(), Vec::new());
    for file in &parsed.files {
        for item in &file.outline.items {
            if let Shape::Function { parameters: open @ 1.., .. } = item.shape {
                *is_kernel.entry(file.code[open - 1].text).or_default() |=
                    parsed.annotations(file, item).global;
                declarations.push(std::ptr::from_ref(&file.code[open]));
            }
        }
    }
    parsed.files.iter().any(|file| {
        let code = &file.code;
        (0..code.len()).any(|at| match is_kernel.get(code[at].text) {
            Some(false) => opens_launch(code, at + 1),
            Some(true)
                if !opens_launch(code, at + 1)
                    && !matches!(text(code, at.wrapping_sub(1)), "." | ">") =>
            {
                let arguments = (at + 1..code.len()).take_while(|&next| {
                    !matches!(text(code, next), "(" | ";") && !opens_launch(code, next)
                });
                let open =
                    if text(code, at + 1) == "<" { at + 1 + arguments.count() } else { at + 1 };
                text(code, open) == "(" && !declarations.contains(&std::ptr::from_ref(&code[open]))
            }
            _ => false,
        })
    })
}
