//! Changes to a file that never add or remove a line.

use std::ops::Range;

use crate::source::token::Token;

#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Comments and directives between the tokens stay.
    pub fn blank(&mut self, tokens: &[Token]) {
        tokens.iter().for_each(|token| self.replace(token.span(), " "));
    }

    /// An edit that starts inside an earlier one is dropped.
    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, !span.is_empty()));
        let (mut result, mut done) = (String::with_capacity(text.len()), 0);
        for (span, new) in self.0 {
            if span.start >= done {
                let kept = &text[done..span.start];
                // A blanked stretch is one space, so that an edit to it leaves this side cached.
                let is_more_blank =
                    new == " " && result.ends_with(' ') && kept.trim_matches(' ').is_empty();
                if !is_more_blank {
                    result += kept;
                    result += &new.replace('\n', " ");
                }
                // Spliced, so that a directive goes on over them.
                result += &"\\\n".repeat(text[span.clone()].matches('\n').count());
                done = span.end;
            }
        }
        result + &text[done..]
    }
}
