//! Colours for CUDA source. It goes by tokens, so half-written code looks right too.

use ratatui::style::{Modifier, Style};

use super::text::{Spans, span};
use super::theme;
use crate::source::token::{Kind, Token, tokenize};

const COMMENT: Style = theme::MUTED.add_modifier(Modifier::ITALIC);

/// One entry for each line of `text`.
pub fn highlight(text: &str) -> Vec<Spans> {
    let mut lines = vec![Spans::new()];
    let mut add = |piece: &str, style| {
        for (index, part) in piece.split('\n').enumerate() {
            lines.extend((index > 0).then(Spans::new));
            if let Some(line) = lines.last_mut().filter(|_| !part.is_empty()) {
                line.push(span(part, style));
            }
        }
    };
    let mut at = 0;
    for token in tokenize(text) {
        add(&text[at..token.start], COMMENT);
        add(token.text, style_of(&token, text));
        at = token.end();
    }
    add(&text[at..], COMMENT);
    lines.truncate(text.lines().count());
    lines
}

fn style_of(token: &Token, text: &str) -> Style {
    let word = token.text;
    match token.kind {
        Kind::Literal => theme::CAUTION,
        _ if token.directive.is_some_and(|start| token.start <= start + 1) => theme::VIOLET,
        Kind::Mark if in_launch_brackets(token, text) => theme::HEADING,
        Kind::Mark => theme::PLAIN,
        Kind::Word if word.starts_with("__") || word.starts_with("cuda") => theme::ACCENT,
        Kind::Word => match word {
            "threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "warpSize" => theme::HEADING,
            "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed"
            | "unsigned" | "auto" | "size_t" | "dim3" => theme::TEAL,
            "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break"
            | "continue" | "return" | "const" | "constexpr" | "static" | "extern" | "inline"
            | "volatile" | "struct" | "class" | "enum" | "template" | "typename" | "typedef"
            | "using" | "namespace" | "sizeof" | "new" | "delete" | "true" | "false"
            | "nullptr" => theme::VIOLET,
            _ => theme::PLAIN,
        },
    }
}

fn in_launch_brackets(token: &Token, text: &str) -> bool {
    let starts = token.start.saturating_sub(2)..=token.start;
    starts.into_iter().any(|start| matches!(text.get(start..start + 3), Some("<<<" | ">>>")))
}
