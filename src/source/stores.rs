//! Where code assigns, as far as its tokens tell.

use super::token::{Token, after_subscripts, text};

/// Whether the tokens from `at` on begin with an assignment or an increment.
pub fn assigns(tokens: &[Token], at: usize) -> bool {
    match (text(tokens, at), text(tokens, at + 1)) {
        ("=", next) => next != "=",
        ("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^", "=") | ("+", "+") | ("-", "-") => true,
        _ => false,
    }
}

/// Whether the code stores through `name`, as in `name[i].x = …`, `*name += …` or `atomicAdd(&name[i], …)`.
pub fn stores_through(code: &[Token], name: &str) -> bool {
    let text = |at: usize| text(code, at);
    let is_declared = |at: usize| code[at - 1].is_word() && !matches!(text(at - 1), "else" | "do");
    (1..code.len()).filter(|&at| text(at) == name && !is_declared(at)).any(|at| {
        let (mut end, mut is_indirect) = (
            at + 1,
            text(at - 1) == "*" && at > 1 && matches!(text(at - 2), ";" | "{" | "}" | ")" | "else"),
        );
        loop {
            end = match (text(end), text(end + 1)) {
                ("[", _) => after_subscripts(code, end),
                ("-", ">") => end + 3,
                (".", _) if is_indirect => end + 2,
                _ => break,
            };
            is_indirect = true;
        }
        (is_indirect && assigns(code, end))
            || (at.saturating_sub(3)..at).any(|before| text(before).starts_with("atomic"))
    })
}

/// Whether the name at `at` is what an assignment changes, itself or one of its elements.
pub fn is_assigned(code: &[Token], at: usize) -> bool {
    assigns(code, after_subscripts(code, at + 1))
}
