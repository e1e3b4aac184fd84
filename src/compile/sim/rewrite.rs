//! The changes to device code that no macro can make. None adds or removes a line.

use std::ops::Range;

use crate::compile::edit::Edits;
use crate::source::token::{Token, closing, tokenize};

pub fn rewrite(text: &str) -> String {
    let tokens = tokenize(text);
    let mut edits = Edits::default();
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "__shared__" => shared(&tokens, at, &mut edits),
            "__global__" => early_returns(&tokens, at, &mut edits),
            "__launch_bounds__" => drop(launch_bounds(&tokens, at, &mut edits)),
            "asm" | "__asm__" => edits.replace(token.span(), "__wb_ptx"),
            "__device__" if declares_variable(&tokens[at..]) => {
                edits.replace(token.span(), "__wb_apart");
            }
            _ => {}
        }
    }
    edits.apply(text)
}

/// The tokens from `at` that lie in the same directive as it, or like it in none.
fn onward<'t, 'a>(
    tokens: &'t [Token<'a>],
    at: usize,
) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let directive = tokens[at].directive;
    let reach =
        move |(_, token): &(usize, &Token)| directive.is_none() || token.directive == directive;
    let rest = (at..).zip(&tokens[at..]).take_while(reach);
    rest.filter(move |(_, token)| token.directive == directive)
}

/// `__shared__` expands to `static`, and `extern __shared__ T name[]` becomes a reference to the
/// launch's dynamic shared memory.
fn shared(tokens: &[Token], at: usize, edits: &mut Edits) {
    let beside = |token: &&Token| token.is_word() && token.directive == tokens[at].directive;
    let before = tokens[..at].iter().rev().take_while(beside);
    let words: Vec<_> = before.chain(tokens[at..].iter().take_while(beside)).collect();
    let storage = words.iter().filter(|word| matches!(word.text, "static" | "extern"));
    storage.for_each(|word| edits.replace(word.span(), ""));
    if !words.iter().any(|word| word.text == "extern") {
        return;
    }
    edits.replace(tokens[at].span(), "");
    let declaration = onward(tokens, at).take_while(|(_, token)| token.text != ";");
    let end = declaration.last().map_or(at, |(last, _)| last) + 1;
    let opens = |place: usize| place < end && tokens[place].text == "[";
    let mut place = at + 1;
    while place < end {
        let name = &tokens[place];
        place += 1;
        if name.is_word() && (opens(place) || place == end) {
            while opens(place) {
                place = closing(tokens, place).map_or(end, |close| close + 1);
            }
            let after = tokens[place - 1].end();
            edits.replace(name.span(), format!("(&{})", name.text));
            edits.replace(after..after, format!(" = __wb::DynamicShared{{\"{}\"}}", name.text));
        }
    }
}

/// The braces of the function whose declaration includes the token at `at`.
fn body(tokens: &[Token], at: usize) -> Option<Range<usize>> {
    let (open, _) = onward(tokens, at).find(|(_, token)| matches!(token.text, "{" | ";"))?;
    Some(open..closing(tokens, open)?)
}

/// A thread that returns early is excused from later barriers; one that skips them in a branch is not.
fn early_returns(tokens: &[Token], at: usize, edits: &mut Edits) {
    let Some(body) = body(tokens, at) else { return };
    // A `return;` that ends the kernel is not early.
    let statements = &tokens[body.start..body.end - 1];
    for pair in statements.windows(2).filter(|pair| pair[0].text == "return" && pair[1].text == ";")
    {
        edits.replace(pair[0].span(), "{ wb_sim_return(); return");
        edits.replace(pair[1].span(), "; }");
    }
}

/// Moves the bounds into the kernel's body, where template parameters have their values.
fn launch_bounds(tokens: &[Token], at: usize, edits: &mut Edits) -> Option<()> {
    let close = closing(tokens, at + 1)?;
    let start = tokens[body(tokens, close)?.start].end();
    let spaced = |pair: &[Token]| {
        format!("{}{}", if pair[0].end() < pair[1].start { " " } else { "" }, pair[1].text)
    };
    let bounds: String = tokens[at..=close].windows(2).map(spaced).collect();
    edits.insert(start, format!(" __wb_bounds{}", bounds.trim_start()));
    Some(())
}

fn declares_variable(from_keyword: &[Token]) -> bool {
    let mut attribute_end = 0;
    for (at, token) in onward(from_keyword, 0) {
        match token.text {
            _ if at < attribute_end => {}
            "__align__" | "alignas" | "__attribute__" => {
                attribute_end = closing(from_keyword, at + 1).map_or(0, |close| close + 1);
            }
            "(" | "operator" => return false,
            ";" | "=" | "[" | "{" => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn squeezed(text: &str) -> String {
        rewrite(text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn dynamic_shared_memory_becomes_a_reference() {
        assert_eq!(
            squeezed("extern volatile __shared__ T a[], b[][4];"),
            r#"volatile T (&a)[] = __wb::DynamicShared{"a"}, (&b)[][4] = __wb::DynamicShared{"b"};"#
        );
        assert_eq!(squeezed("static __shared__ int s[4];"), "__shared__ int s[4];");
    }

    #[test]
    fn only_early_returns_of_kernels_are_marked() {
        assert_eq!(
            squeezed(
                "void f() { return; } __global__ void k() { if (a) return; else b(); return; }"
            ),
            "void f() { return; } __global__ void k() { if (a) { wb_sim_return(); return; } else b(); return; }"
        );
    }

    #[test]
    fn device_variables_are_told_from_functions() {
        assert_eq!(
            squeezed("__device__ __align__(8) int a[2];"),
            "__wb_apart __align__(8) int a[2];"
        );
        for function in [
            "__device__ int f(int x = 1);",
            "__device__ V &operator=(V);",
            "#define D __device__\nint a;",
        ] {
            assert_eq!(rewrite(function), function);
        }
    }

    #[test]
    fn lines_survive_launch_bounds() {
        let rewritten = rewrite("__global__ void __launch_bounds__(1 << N, // why\n 2)\nk() {\n}");
        assert_eq!(rewritten.lines().nth(2), Some("k() { __wb_bounds(1 << N, 2)"));
    }
}
