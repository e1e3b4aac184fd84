//! Device code that is good C++, and that nvcc rejects all the same.

use crate::run::CompilerMessage;
use crate::source::Program;
use crate::source::function::functions;
use crate::source::stores::is_assigned;
use crate::source::token::tokenize;

pub fn errors(program: &Program) -> Vec<CompilerMessage> {
    let (functions, mut constants) = (functions(program), Vec::new());
    for tokens in program.files.iter().map(|file| tokenize(&file.text)) {
        let declarations = (0..tokens.len())
            .filter(|&at| tokens[at].text == "__constant__" && tokens[at].directive.is_none());
        constants.extend(declarations.filter_map(|at| {
            Some(
                tokens[at..]
                    .windows(2)
                    .find(|pair| matches!(pair[1].text, "[" | "=" | ";" | ","))?[0]
                    .text,
            )
        }));
    }
    let is_only_a_kernel = |name: &str| {
        functions
            .iter()
            .filter(|function| function.name == name)
            .map(|function| function.is_kernel)
            .reduce(|a, b| a && b)
            == Some(true)
    };
    let mut errors = Vec::new();
    for function in functions.iter().filter(|function| function.is_device) {
        let body = &function.body;
        let mut reject = |at: usize, why: &str| {
            errors.push(CompilerMessage {
                site: Some(program.site_in(function.file, body[at].line)),
                text: format!("`{}` {why}", body[at].text),
            });
        };
        let written = constants
            .iter()
            .flat_map(|name| function.uses_of_global(name))
            .filter(|&at| is_assigned(body, at));
        written.for_each(|at| {
            reject(at, "is `__constant__`, so device code cannot write it. Make it `__device__`")
        });
        let starts_call = |at: usize| {
            matches!(body[at - 1].text, ";" | "{" | "}" | ")" | "else")
                && body[at].is_word()
                && body[at + 1].text == "("
        };
        let called = (1..body.len().saturating_sub(1))
            .filter(|&at| starts_call(at) && is_only_a_kernel(body[at].text));
        called.for_each(|at| reject(at, "is a kernel, so device code cannot call it. Move the shared part to a `__device__` function"));
    }
    errors
}
