//! A function's parameters, as tokens.

use super::token::{Token, closing};

const QUALIFIERS: [&str; 8] = [
    "const",
    "volatile",
    "struct",
    "enum",
    "typename",
    "__restrict__",
    "__restrict",
    "__grid_constant__",
];
const TYPE_WORDS: [&str; 10] =
    ["bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "void"];

/// What stands between the commas of the brackets at `open`.
pub fn parameter_list<'t, 'a>(
    code: &'t [Token<'a>],
    open: usize,
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    code[open + 1..closing(code, open).unwrap_or(open + 1)].split(move |token| {
        depth += i32::from("([{<".contains(token.text))
            - i32::from(depth > 0 && ")]}>".contains(token.text));
        depth == 0 && token.text == ","
    })
}

/// A parameter without its default value and its array sizes.
pub fn declarator<'t, 'a>(parameter: &'t [Token<'a>]) -> &'t [Token<'a>] {
    parameter.split(|token| matches!(token.text, "=" | "[")).next().unwrap_or_default()
}

pub fn parameter_name<'a>(declarator: &[Token<'a>]) -> Option<&'a str> {
    // In `float (*rows)[4]` and `int (*op)(int)` the name closes the first bracket.
    let end =
        match declarator.windows(2).position(|pair| pair[0].text == "(" && pair[1].text == "*") {
            Some(open) => closing(declarator, open)?,
            None => declarator.len(),
        };
    let (name, before) = declarator[..end].split_last()?;
    let has_type = before.iter().any(|token| !QUALIFIERS.contains(&token.text));
    let is_type = TYPE_WORDS.contains(&name.text)
        || QUALIFIERS.contains(&name.text)
        || before.last()?.text == ":";
    (name.is_word() && has_type && !is_type).then_some(name.text)
}
