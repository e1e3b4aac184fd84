//! Turns `kernel<<<grid, block>>>(arguments)` into C++, on tokens, so that macros and `<< <` work.

use crate::source::rewrite::Edits;
use crate::source::token::{Token, closing};

fn is_triple(tokens: &[Token], at: usize, mark: &str) -> bool {
    tokens.get(at..at + 3).is_some_and(|three| three.iter().all(|token| token.text == mark))
}

pub fn opens_launch(tokens: &[Token], at: usize) -> bool {
    at > 0 && tokens[at - 1].text != "operator" && is_triple(tokens, at, "<")
}

/// Pushes the configuration, then calls the kernel's stub as a function, so that overloads and
/// template deduction work as they do under nvcc.
pub fn rewrite_launches(tokens: &[Token], edits: &mut Edits) {
    for open in (0..tokens.len()).filter(|&at| opens_launch(tokens, at)) {
        let (Some(start), Some(close)) =
            (callee_start(tokens, open), configuration_end(tokens, open))
        else {
            continue;
        };
        let mut callee = String::new();
        for at in start..open {
            callee.extend((at > start && tokens[at - 1].end() < tokens[at].start).then_some(' '));
            callee += tokens[at].text;
        }
        edits.insert(tokens[start].start, "__cudaPushCallConfiguration(");
        edits.blank(&tokens[start..open + 3]);
        edits.blank(&tokens[close..close + 2]);
        edits.replace(tokens[close + 2].span(), format!(") ? (void)0 : {callee}"));
    }
}

fn configuration_end(tokens: &[Token], open: usize) -> Option<usize> {
    let mut at = open + 3;
    while !is_triple(tokens, at, ">") || is_triple(tokens, at + 1, ">") {
        match tokens.get(at)?.text {
            ";" => return None,
            "(" | "[" | "{" => at = closing(tokens, at)?,
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

/// Walks back over a name with its scopes, template arguments, subscripts and pasted parts.
fn callee_start(tokens: &[Token], open: usize) -> Option<usize> {
    let text = |at: usize, back: usize| at.checked_sub(back).map_or("", |at| tokens[at].text);
    let mut at = open;
    loop {
        match text(at, 1) {
            ">" => at = opening(tokens, at - 1, "<")?,
            "]" => at = opening(tokens, at - 1, "[")?,
            ")" => {
                at = opening(tokens, at - 1, "(")?;
                let is_macro = at > 0
                    && tokens[at - 1].is_word()
                    && !matches!(text(at, 1), "else" | "do" | "return");
                return Some(at - usize::from(is_macro));
            }
            "else" | "do" | "return" => return Some(at),
            _ if at > 0 && tokens[at - 1].is_word() => {
                at -= 1;
                match (text(at, 2), text(at, 1)) {
                    (":", ":") | ("#", "#") | ("-", ">") => at -= 2,
                    (_, ".") => at -= 1,
                    _ => return Some(at),
                }
            }
            _ => return (at < open).then_some(at),
        }
    }
}

fn opening(tokens: &[Token], close: usize, opener: &str) -> Option<usize> {
    let mut depth = 0;
    (0..=close).rev().take_while(|&at| tokens[at].text != ";").find(|&at| {
        depth +=
            i32::from(tokens[at].text == tokens[close].text) - i32::from(tokens[at].text == opener);
        depth == 0
    })
}
