//! A verdict depends on what a program does, and not on how it is spelled.

mod common;

use std::collections::HashSet;

use common::{Sandbox, in_parallel, project};
use cuda_workbench::course::{Course, Variant};
use cuda_workbench::source::Program;
use cuda_workbench::source::scopes::Scopes;
use cuda_workbench::source::token::{Token, closing, text, tokenize};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// `edit` gives a token's new text, or `None` to keep it. Directives and comments stay as they are.
fn edited(source: &str, mut edit: impl FnMut(&[Token], usize) -> Option<String>) -> String {
    let (tokens, mut result, mut copied) = (tokenize(source), String::new(), 0);
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.directive.is_none()) {
        if let Some(new) = edit(&tokens, at) {
            result += &source[copied..token.start];
            result += &new;
            copied = token.end();
        }
    }
    result + &source[copied..]
}

/// Puts declarations after the last `#include`.
fn declaring(declarations: &str, source: &str) -> String {
    let include = source.rfind("#include").unwrap();
    let (head, rest) = source.split_at(include + source[include..].find('\n').unwrap() + 1);
    format!("{head}{declarations}\n{rest}")
}

fn with_other_names(source: &str, random: &mut TestRng) -> String {
    let scopes = Scopes::of(&Program::from_text("a.cu", source));
    let variables = scopes.variables.iter().filter(|it| it.site().header.is_none());
    let kernels = scopes.functions.iter().filter(|it| it.is_device).map(|it| &*it.name);
    let names: HashSet<_> = variables.map(|it| &*it.name).chain(kernels).collect();
    let (salt, mut struct_end) = (random.random::<u32>(), 0);
    edited(source, |tokens, at| {
        if tokens[at].text == "struct" {
            struct_end = closing(tokens, at + 2).unwrap();
        }
        let before = |back| text(tokens, at.wrapping_sub(back));
        let is_member = before(1) == "." || [before(2), before(1)] == ["-", ">"];
        let is_declared_member = at < struct_end && matches!(text(tokens, at + 1), ";" | "[");
        let new = || {
            format!(
                "v{}",
                &blake3::hash(format!("{salt}{}", tokens[at].text).as_bytes()).to_hex()[..6]
            )
        };
        (names.contains(tokens[at].text) && !is_member && !is_declared_member).then(new)
    })
}

fn with_line_breaks(source: &str, random: &mut TestRng) -> String {
    edited(source, |tokens, at| {
        let follows_space = source[..tokens[at].start].ends_with(' ');
        (follows_space && random.random_ratio(1, 3)).then(|| format!("\n{}", tokens[at].text))
    })
}

fn with_macros(source: &str, _: &mut TestRng) -> String {
    let source = source.replace("blockIdx.x * blockDim.x", "BLOCK_START").replace("256", "WIDTH");
    let source = source.replace("__syncthreads()", "MEET()").replace("__global__ void", "KERNEL");
    let macros = "#define BLOCK_START \\\n  (blockIdx.x * blockDim.x)\n#define WIDTH (16 * 16)\n\
        #define MEET() __syncthreads()\n#define KERNEL __global__ void";
    declaring(macros, &source)
}

fn with_typedefs(source: &str, _: &mut TestRng) -> String {
    let source = edited(source, |tokens, at| match tokens[at].text {
        kind @ ("int" | "float" | "double") if text(tokens, at + 1) != "main" => {
            Some(format!("my_{kind}"))
        }
        _ => None,
    });
    declaring("typedef int my_int;\ntypedef float my_float;\nusing my_double = double;", &source)
}

fn with_helpers(source: &str, _: &mut TestRng) -> String {
    let source = source.replace("blockIdx.x * blockDim.x + threadIdx.x", "my_place()");
    let source = source.replace("cudaMemcpy(", "my_copy(").replace("cudaMalloc(", "my_allocate(");
    let helpers = "__device__ unsigned my_place() { return blockIdx.x * blockDim.x + threadIdx.x; }
cudaError_t my_copy(void *to, const void *from, size_t size, cudaMemcpyKind way) {
  return cudaMemcpy(to, from, size, way);
}
template <class T> cudaError_t my_allocate(T **place, size_t size) {
  return cudaMalloc(place, size);
}";
    declaring(helpers, &source)
}

/// In an order in which each leaves something for the next.
const REWRITES: [fn(&str, &mut TestRng) -> String; 5] =
    [with_helpers, with_other_names, with_typedefs, with_macros, with_line_breaks];

/// Each lesson still shows what it states, and the judge still tells its two programs apart.
fn verdicts_hold(seed: u8, share_of_rewrites: f64) {
    let course = Course::open(None).unwrap();
    in_parallel(&course.lessons(), |lesson| {
        let (sandbox, stem) = (Sandbox::new(), lesson.stem());
        let yaml = format!("lessons/{stem}.yaml");
        sandbox.write(&yaml, std::fs::read(project(&yaml)).unwrap());
        let folder = lesson.programs_folder();
        let files = course.program(lesson, Variant::Broken).unwrap().files;
        for header in
            files[1..].iter().filter(|it| std::path::Path::new(&it.name).starts_with(&folder))
        {
            sandbox.write(&header.name, &header.text);
        }
        let texts = Variant::BOTH.map(|variant| {
            // Both are rewritten alike, as their author would.
            let key = [[seed; 16], [lesson.number as u8; 16]].concat();
            let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &key);
            let chosen =
                REWRITES.map(|rewrite| random.random_bool(share_of_rewrites).then_some(rewrite));
            let original = course.program(lesson, variant).unwrap().main().text.clone();
            let text =
                chosen.into_iter().flatten().fold(original, |text, rewrite| rewrite(&text, random));
            sandbox.write(&format!("kernels/{stem}/{variant}.cu"), &text);
            text
        });
        let ran = sandbox.run(&["--course", ".", "verify", "--on", "sim"]);
        assert!(
            ran.stdout.contains("1 as stated"),
            "seed {seed}: {}{}\n{}",
            ran.stdout,
            ran.stderr,
            texts[0]
        );
    });
}

#[test]
fn all_rewrites_together_change_no_verdict() {
    verdicts_hold(1, 1.0);
}

#[test]
fn some_of_the_rewrites_change_no_verdict() {
    verdicts_hold(2, 0.5);
}
