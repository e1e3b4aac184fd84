//! The host code around a call: its arguments, its function, and what that does with an array.

use super::evidence::Evidence;
use crate::run::{Call, Site};
use crate::source::function::parameter_list;
use crate::source::stores::stores_through;
use crate::source::token::{Token, closing};

pub const DESTINATION: usize = 0;
pub const SOURCE: usize = 1;

/// Library functions that fill an array, each with the position of that argument.
const FILLERS: [(&str, usize); 12] = [
    ("iota", 0),
    ("fill", 0),
    ("fill_n", 0),
    ("generate", 0),
    ("generate_n", 0),
    ("memcpy", 0),
    ("strcpy", 0),
    ("fread", 0),
    ("copy", 2),
    ("transform", 2),
    ("scanf", 1),
    ("fscanf", 2),
];

/// The array in an argument such as `md.force`, `&v[0]` or `v.data()`.
pub fn array_in<'a>(argument: &[Token<'a>]) -> Option<&'a str> {
    let before_index = argument.split(|token| matches!(token.text, "[" | "+")).next()?;
    before_index
        .iter()
        .rfind(|token| token.is_word() && !matches!(token.text, "data" | "begin"))
        .map(|token| token.text)
}

/// Whether the name at `at` is there only to be freed.
pub fn is_freed(code: &[Token], at: usize) -> bool {
    code[at.saturating_sub(3)..at].iter().any(|token| matches!(token.text, "free" | "delete"))
}

/// The part of `code` on the lines before this one, and the part on those after it.
pub fn around<'t, 'a>(code: &'t [Token<'a>], line: u32) -> [&'t [Token<'a>]; 2] {
    let through = code.partition_point(|token| token.line <= line);
    // The second keeps the `;` before it, so that each of its names has a token on its left.
    [&code[..code.partition_point(|token| token.line < line)], &code[through.saturating_sub(1)..]]
}

impl<'e> Evidence<'e> {
    pub fn argument(&self, call: &Call, position: usize) -> Option<&[Token<'e>]> {
        let tokens = self.tokens(&call.site);
        let first = tokens.partition_point(|token| token.line < call.site.line);
        let name = self.tokens_on(&call.site).iter().position(|token| *token.text == *call.name)?;
        parameter_list(tokens, first + name + 1).nth(position)
    }

    /// The array at one end of a copy.
    pub fn array(&self, call: &Call, end: usize) -> Option<&'e str> {
        array_in(self.argument(call, end)?)
    }

    /// The body of the host function that holds all these sites. Names mean nothing beyond it.
    pub fn body_holding(&self, sites: &[&Site]) -> Option<&[Token<'e>]> {
        let mut on_host = self.functions.iter().filter(|function| !function.is_device);
        let holder =
            on_host.find(|function| sites.iter().all(|site| function.holds(self.program, site)));
        holder.map(|function| &function.body[..])
    }

    /// The line on which the code first stores in the array, itself or through a function.
    pub fn changes(&self, code: &[Token], array: &str) -> Option<u32> {
        let through_call = |open: usize| {
            let name = code[open - 1].text;
            let position = parameter_list(code, open)
                .position(|argument| array_in(argument) == Some(array))?;
            match self.functions.iter().find(|function| function.name == name) {
                Some(function) => Some(
                    !function.is_kernel
                        && stores_through(&function.body, function.parameters.get(position)?.name),
                ),
                None => Some(FILLERS.contains(&(name, position))),
            }
        };
        let is_call = |at: &usize| code[*at].text == "(" && closing(code, *at).is_some();
        let is_extracted =
            code.windows(3).any(|at| [at[0].text, at[1].text, at[2].text] == [">", ">", array]);
        let is_changed = stores_through(code, array)
            || (is_extracted && code.iter().any(|token| token.text == "cin"))
            || (1..code.len()).filter(is_call).any(|open| through_call(open) == Some(true));
        code.iter().find(|token| is_changed && token.text == array).map(|token| token.line)
    }
}
