//! Declarations, statements and loops in a function's body.

use std::ops::Range;

use super::stores::assigns;
use super::token::{Token, closing, has, text};

/// Whether the name at `at` is declared there as a plain value, as in `float x = …`.
pub fn declares(body: &[Token], at: usize) -> bool {
    at > 0
        && body[at].is_word()
        && body[at - 1].is_word()
        && !matches!(text(body, at - 1), "else" | "return" | "do")
        && matches!(text(body, at + 1), "=" | ";")
}

pub fn statement_end(body: &[Token], at: usize) -> usize {
    (at..body.len()).find(|&end| text(body, end) == ";").unwrap_or(body.len())
}

/// The whole of the loop that begins at `at`.
pub fn loop_at(body: &[Token], at: usize) -> Option<Range<usize>> {
    let after_head = match text(body, at) {
        "for" | "while" => closing(body, at + 1)? + 1,
        "do" => at + 1,
        _ => return None,
    };
    let stop = (after_head..body.len()).find(|&next| matches!(text(body, next), "{" | ";"))?;
    match text(body, after_head) {
        "for" => Some(at..loop_at(body, after_head)?.end),
        _ if text(body, at) == "do" => Some(at..statement_end(body, closing(body, stop)?)),
        _ => Some(at..closing(body, stop).unwrap_or(stop)),
    }
}

pub struct StuckLoop<'a> {
    pub line: u32,
    pub tested: &'a str,
    pub stepped: &'a str,
}

/// The `for` loops that advance one variable, and test another that they never change.
pub fn stuck_loops<'a>(code: &[Token<'a>]) -> impl DoubleEndedIterator<Item = StuckLoop<'a>> {
    (0..code.len()).filter(|&at| code[at].text == "for").filter_map(|at| {
        let close = closing(code, at + 1)?;
        let [_, test, step] =
            code[at + 2..close].split(|token| token.text == ";").collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (tested, stepped) =
            (test.first()?.text, step.iter().find(|token| token.is_word())?.text);
        let is_changed = |next: usize| {
            text(code, next) == tested
                && (assigns(code, next + 1) || matches!(text(code, next - 1), "+" | "-" | "&"))
        };
        let is_stuck = !has(test, stepped)
            && !has(step, tested)
            && !(close..loop_at(code, at)?.end).any(is_changed);
        is_stuck.then_some(StuckLoop { line: code[at].line, tested, stepped })
    })
}
