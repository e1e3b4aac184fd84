//! Cuts a file into declarations by its brackets alone, so that macros and broken code do no harm.

use std::collections::HashSet;
use std::ops::Range;

use super::token::{Token, closing};

/// Namespaces and classes nested deeper than this are left uncut.
const MAX_NESTING: usize = 64;

/// Words whose brackets are not a parameter list.
const ATTRIBUTES: [&str; 9] = [
    "__align__",
    "__attribute__",
    "__cluster_dims__",
    "__declspec",
    "__launch_bounds__",
    "__maxnreg__",
    "alignas",
    "decltype",
    "noexcept",
];

/// Ranges and indices count tokens outside directives.
#[derive(Debug)]
pub struct Item {
    pub tokens: Range<usize>,
    /// Up to the first brace or `=`: where annotations stand.
    pub head: Range<usize>,
    /// The enclosing namespaces, as in `a::b::`.
    pub scope: String,
    pub is_template: bool,
    pub shape: Shape,
}

#[derive(Debug)]
pub enum Shape {
    /// `parameters` and `body` are the indices of the opening brackets.
    Function {
        parameters: usize,
        body: Option<usize>,
    },
    Class {
        members: Vec<Item>,
    },
    /// A macro that stands for whole declarations.
    MacroUse,
    /// Variables, enums, aliases and the rest.
    Other,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub items: Vec<Item>,
    pub namespaces: Vec<String>,
}

/// `macros` names the function-like macros that the program defines.
pub fn outline(code: &[Token], macros: &HashSet<&str>) -> Outline {
    let mut cutter = Cutter { code, macros, namespaces: Vec::new() };
    let items = cutter.items(0..code.len(), "", 0);
    Outline { items, namespaces: cutter.namespaces }
}

struct Cutter<'c> {
    code: &'c [Token<'c>],
    macros: &'c HashSet<&'c str>,
    namespaces: Vec<String>,
}

impl Cutter<'_> {
    fn text(&self, at: usize) -> &str {
        self.code.get(at).map_or("", |token| token.text)
    }

    /// An unclosed bracket runs to `end`.
    fn close(&self, open: usize, end: usize) -> usize {
        closing(&self.code[..end], open).unwrap_or(end)
    }

    fn items(&mut self, range: Range<usize>, scope: &str, depth: usize) -> Vec<Item> {
        let (mut items, mut at) = (Vec::new(), range.start);
        while at < range.end && depth < MAX_NESTING {
            if matches!(self.text(at), "public" | "protected" | "private")
                && self.text(at + 1) == ":"
            {
                at += 2;
            } else if matches!(self.text(at), ";" | "}") {
                at += 1;
            } else if let Some((name, open)) = self.block_at(at, range.end) {
                let close = self.close(open, range.end);
                let inner =
                    if name.is_empty() { scope.to_owned() } else { format!("{scope}{name}::") };
                self.namespaces.extend(name.split("::").map(str::to_owned));
                items.extend(self.items(open + 1..close, &inner, depth + 1));
                at = close + 1;
            } else {
                let item = self.item(at, range.end, scope, depth);
                at = item.tokens.end;
                items.push(item);
            }
        }
        items
    }

    /// The name and opening brace of a namespace or an `extern "C"` block.
    fn block_at(&self, at: usize, end: usize) -> Option<(String, usize)> {
        if self.text(at) == "extern" && self.text(at + 1).starts_with('"') {
            return (at + 2 < end && self.text(at + 2) == "{").then(|| (String::new(), at + 2));
        }
        let keyword = at + usize::from(self.text(at) == "inline");
        if self.text(keyword) != "namespace" {
            return None;
        }
        let open = (keyword + 1..end)
            .find(|&next| !self.code[next].is_word() && self.text(next) != ":")?;
        let name = self.code[keyword + 1..open].iter().map(|token| token.text).collect();
        (self.text(open) == "{").then_some((name, open))
    }

    fn item(&mut self, start: usize, end: usize, scope: &str, depth: usize) -> Item {
        let (mut at, mut shape, mut head_end) = (start, Shape::Other, None);
        let (mut is_class, mut is_data, mut in_initializers) = (false, false, false);
        while at < end {
            let previous = if at > start { self.text(at - 1) } else { "" };
            let undecided = matches!(shape, Shape::Other) && !is_data;
            match self.text(at) {
                ";" => break,
                "<" if undecided && previous != "operator" => at = self.angle_close(at, end),
                "typedef" | "using" | "enum" | "static_assert" if undecided => is_data = true,
                "struct" | "class" | "union" => is_class = previous != "enum",
                "operator" if undecided => {
                    // The operator's own marks, `()` among them, come before its parameters.
                    at = (at + 2..end).find(|&next| self.text(next) == "(").unwrap_or(end) - 1;
                }
                "=" if undecided => {
                    (is_data, is_class) = (true, false);
                    head_end.get_or_insert(at);
                }
                ":" if matches!(shape, Shape::Function { .. }) => {
                    in_initializers |= previous != ":" && self.text(at + 1) != ":";
                }
                "[" => at = self.close(at, end),
                "(" => {
                    let close = self.close(at, end);
                    let is_macro = self.macros.contains(previous);
                    if at == start + 1 && is_macro && self.text(close + 1) != "{" {
                        (shape, at) =
                            (Shape::MacroUse, close + usize::from(self.text(close + 1) == ";"));
                        break;
                    }
                    let is_attribute = ATTRIBUTES.contains(&previous)
                        || (is_macro && !matches!(self.text(close + 1), "{" | ";"));
                    if undecided && !is_attribute && self.text(at + 1) != "*" {
                        (shape, is_class) = (Shape::Function { parameters: at, body: None }, false);
                    }
                    at = close;
                }
                "{" => {
                    let (open, follows_name) = (at, !matches!(previous, ")" | "}" | "."));
                    head_end.get_or_insert(open);
                    at = self.close(open, end);
                    match &mut shape {
                        Shape::Function { .. } if in_initializers && follows_name => {}
                        Shape::Function { body, .. } => {
                            *body = Some(open);
                            break;
                        }
                        Shape::Other if is_class => {
                            shape = Shape::Class {
                                members: self.items(open + 1..at, scope, depth + 1),
                            };
                        }
                        _ => is_data = true,
                    }
                }
                _ => {}
            }
            at += 1;
        }
        let tokens = start..end.min(at + 1);
        let head = start..head_end.unwrap_or(tokens.end);
        Item {
            tokens,
            head,
            scope: scope.to_owned(),
            is_template: self.text(start) == "template",
            shape,
        }
    }

    /// The `>` that closes the `<` at `open`, or else `open` itself.
    fn angle_close(&self, open: usize, end: usize) -> usize {
        let (mut at, mut depth) = (open, 0);
        while at < end && !matches!(self.text(at), ";" | "{") {
            match self.text(at) {
                "<" => depth += 1,
                ">" if depth == 1 => return at,
                ">" => depth -= 1,
                "(" => at = self.close(at, end),
                _ => {}
            }
            at += 1;
        }
        open
    }
}

impl Item {
    /// The tokens that are the names of what the item declares.
    pub fn names(&self, code: &[Token]) -> Vec<usize> {
        if let Shape::Function { parameters, .. } = self.shape {
            return parameters.checked_sub(1).into_iter().collect();
        }
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        let is_enum = code[self.head.clone()].iter().any(|token| token.text == "enum");
        let (mut names, mut at, mut in_value, mut angles) =
            (Vec::new(), self.tokens.start, false, 0);
        while at < self.tokens.end {
            match text(at) {
                "{" if is_enum => {}
                "(" if text(at + 1) == "*" && !in_value => {
                    names.extend((at + 2 < self.tokens.end).then_some(at + 2));
                    at = closing(code, at).unwrap_or(self.tokens.end);
                }
                "(" | "[" | "{" if !matches!(self.shape, Shape::MacroUse) => {
                    at = closing(code, at).unwrap_or(self.tokens.end);
                }
                "<" if !in_value => angles += 1,
                ">" if !in_value => angles -= 1,
                "=" if angles == 0 => in_value = true,
                "," | "}" => in_value = false,
                word if code[at].is_word() && !in_value && angles == 0 && word != "final" => {
                    let ends_name = match text(at + 1) {
                        ":" => text(at + 2) != ":",
                        "(" => text(self.tokens.start) == "typedef" && text(at + 2) != "*",
                        "<" => at > 0 && matches!(text(at - 1), "struct" | "class"),
                        next => matches!(next, "=" | "," | ";" | "[" | "{" | "}" | ")" | "final"),
                    };
                    names.extend(ends_name.then_some(at));
                }
                _ => {}
            }
            at += 1;
        }
        names
    }
}
