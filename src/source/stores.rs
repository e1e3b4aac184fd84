//! Where code assigns, as far as its tokens tell.

use super::token::{Token, closing};

/// Whether the tokens from `at` on begin with an assignment or an increment.
pub fn assigns(tokens: &[Token], at: usize) -> bool {
    let text = |offset: usize| tokens.get(at + offset).map_or("", |token| token.text);
    match (text(0), text(1)) {
        ("=", next) => next != "=",
        ("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^", "=") | ("+", "+") | ("-", "-") => true,
        _ => false,
    }
}

/// Whether the code stores through `name`, as in `name[i].x = …`, `*name += …` or `atomicAdd(&name[i], …)`.
pub fn stores_through(code: &[Token], name: &str) -> bool {
    let text = |at: usize| code.get(at).map_or("", |token| token.text);
    let is_declared = |at: usize| code[at - 1].is_word() && !matches!(text(at - 1), "else" | "do");
    (1..code.len()).filter(|&at| text(at) == name && !is_declared(at)).any(|at| {
        let (mut end, mut is_indirect) = (
            at + 1,
            text(at - 1) == "*" && at > 1 && matches!(text(at - 2), ";" | "{" | "}" | ")" | "else"),
        );
        loop {
            end = match (text(end), text(end + 1)) {
                ("[", _) => closing(code, end).map_or(code.len(), |close| close + 1),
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
    let mut end = at + 1;
    while code.get(end).is_some_and(|token| token.text == "[") {
        end = closing(code, end).map_or(code.len(), |close| close + 1);
    }
    assigns(code, end)
}
