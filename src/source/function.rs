//! The functions that a program defines, as rules about source need them.

use std::collections::HashSet;

use super::Program;
use super::item::{Shape, outline};
use super::token::{Token, closing, has, tokenize};
use crate::run::Site;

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

pub struct Function<'p> {
    pub name: &'p str,
    /// The index of its file in the program.
    pub file: usize,
    pub is_kernel: bool,
    pub is_device: bool,
    pub parameters: Vec<Parameter<'p>>,
    /// With its braces.
    pub body: Vec<Token<'p>>,
}

pub struct Parameter<'p> {
    pub name: &'p str,
    /// A pointer, an array or a reference.
    pub is_indirect: bool,
    pub is_reference: bool,
    pub is_const: bool,
}

impl Function<'_> {
    /// Where the body names a global, unless a parameter or a local hides it.
    pub fn uses_of_global(&self, name: &str) -> Vec<usize> {
        let before = |at: usize| self.body[at - 1];
        let uses: Vec<_> = (1..self.body.len())
            .filter(|&at| self.body[at].text == name && !matches!(before(at).text, "." | ">"))
            .collect();
        let is_type = |token: Token| {
            token.is_word() && !matches!(token.text, "else" | "return" | "do" | "sizeof")
        };
        let declares = |&at: &usize| {
            is_type(before(at))
                || (matches!(before(at).text, "*" | "&")
                    && at > 1
                    && TYPE_WORDS.contains(&before(at - 1).text))
        };
        let is_hidden = self.parameters.iter().any(|parameter| parameter.name == name)
            || uses.iter().any(declares);
        if is_hidden { Vec::new() } else { uses }
    }

    pub fn mentions(&self, word: &str) -> bool {
        has(&self.body, word)
    }

    /// Whether the site is on one of the body's lines.
    pub fn holds(&self, program: &Program, site: &Site) -> bool {
        let (Some(first), Some(last)) = (self.body.first(), self.body.last()) else { return false };
        (first.line..=last.line).contains(&site.line)
            && program.site_in(self.file, site.line) == *site
    }
}

/// Those outside classes.
pub fn functions(program: &Program) -> Vec<Function<'_>> {
    let mut functions = Vec::new();
    for (file, source) in program.files.iter().enumerate() {
        let code: Vec<_> =
            tokenize(&source.text).into_iter().filter(|token| token.directive.is_none()).collect();
        for item in outline(&code, &HashSet::new()).items {
            let Shape::Function { parameters: open @ 1.., body: Some(body) } = item.shape else {
                continue;
            };
            let has_any =
                |tokens: &[Token], words: &[&str]| words.iter().any(|word| has(tokens, word));
            let parameters = parameter_list(&code, open).map(|parameter| Parameter {
                name: parameter_name(declarator(parameter)).unwrap_or_default(),
                is_indirect: has_any(parameter, &["*", "&", "["]),
                is_reference: has(parameter, "&"),
                is_const: has(
                    parameter.split(|token| token.text == "*").next().unwrap_or_default(),
                    "const",
                ),
            });
            functions.push(Function {
                name: code[open - 1].text,
                is_kernel: has(&code[item.head.clone()], "__global__"),
                is_device: has_any(&code[item.head.clone()], &["__global__", "__device__"]),
                parameters: parameters.collect(),
                body: code[body..item.tokens.end].to_vec(),
                file,
            });
        }
    }
    functions
}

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
