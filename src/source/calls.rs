//! What only the text can say about a runtime call: its buffer's name, and whether its code is used.

use super::Program;
use super::token::{Token, closing, tokenize};
use crate::run::Site;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallText {
    /// A runtime function, or a macro that may hold one.
    pub function: String,
    pub site: Site,
    pub last_line: u32,
    pub in_macro: bool,
    /// The call is a statement of its own, so its code is thrown away.
    pub discarded: bool,
    /// The first argument without casts and `&`.
    pub target: String,
}

pub fn runtime_calls(program: &Program) -> Vec<CallText> {
    let mut calls = Vec::new();
    let mut macros = Vec::new();
    // Headers first: they define the macros that the main file uses.
    for (index, file) in program.files.iter().enumerate().rev() {
        let tokens = tokenize(&file.text);
        for (at, token) in tokens.iter().enumerate() {
            let is_runtime = token.text.starts_with("cu");
            if !(is_runtime || macros.contains(&token.text))
                || tokens.get(at + 1).is_none_or(|next| next.text != "(")
            {
                continue;
            }
            let Some(close) = closing(&tokens, at + 1) else { continue };
            if let Some(start) = token.directive {
                let first = tokens.partition_point(|token| token.start < start);
                macros.extend(
                    tokens
                        .get(first + 2)
                        .map(|name| name.text)
                        .filter(|name| !macros.contains(name)),
                );
            }
            calls.push(CallText {
                function: token.text.to_owned(),
                site: program.site_in(index, token.line),
                last_line: tokens[close].line,
                in_macro: token.directive.is_some(),
                discarded: is_statement(&tokens, at, close),
                target: target(&tokens[at + 2..close]),
            });
        }
    }
    calls
}

/// The variable that a line such as `thrust::device_vector<int> keys(n);` declares.
pub fn declared_on(line: &str) -> Option<String> {
    let tokens = tokenize(line);
    let declares = |at: &&[Token]| at[0].text == ">" && at[1].is_word();
    tokens.windows(2).find(declares).map(|at| at[1].text.to_owned())
}

fn is_statement(tokens: &[Token], name: usize, close: usize) -> bool {
    let before = name
        .checked_sub(1)
        .map(|at| &tokens[at])
        .filter(|before| before.directive == tokens[name].directive);
    let after = tokens.get(close + 1).filter(|after| after.directive == tokens[close].directive);
    before.is_none_or(|before| matches!(before.text, ";" | "{" | "}" | ")" | "else" | "do" | ","))
        && after.is_some_and(|after| matches!(after.text, ";" | ","))
}

fn target(mut tokens: &[Token]) -> String {
    // A cast to a pointer ends in `*)` or `*>`; whatever names the buffer follows it.
    let first_comma = tokens.iter().position(|token| token.text == ",");
    tokens = &tokens[..first_comma.unwrap_or(tokens.len())];
    if let Some(cast) =
        tokens.windows(2).rposition(|pair| pair[0].text == "*" && matches!(pair[1].text, ")" | ">"))
    {
        tokens = &tokens[cast + 2..];
    }
    tokens.iter().map(|token| token.text).filter(|text| !matches!(*text, "(" | ")" | "&")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_buffers_and_sees_which_codes_are_used() {
        let text = "void f() { cudaMalloc((void **)&d_a, 4);\n CHECK(cudaMalloc(&(s.b), 4));\n\
                    if (x) cudaMalloc(reinterpret_cast<void **>(&c[0]),\n 4); e = cudaFree(p); }";
        let calls = runtime_calls(&Program::from_text("a.cu", text));
        let seen: Vec<_> = calls
            .iter()
            .map(|call| (&*call.target, call.discarded, call.site.line, call.last_line))
            .collect();
        assert_eq!(
            seen,
            [("d_a", true, 1, 1), ("s.b", false, 2, 2), ("c[0]", true, 3, 4), ("p", false, 4, 4)]
        );
    }
}
