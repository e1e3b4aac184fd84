//! A C++ lexer that accepts anything. Compilers judge the text; we only need to find things in it.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A number, string or character.
    Literal,
    /// One character: `<<<` is three tokens.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub line: u32,
    /// The byte at which its preprocessor directive starts, if it is in one.
    pub directive: Option<usize>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }
}

/// Every token outside comments.
pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut at, mut line, mut line_is_empty, mut directive) = (0, 1, true, None);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = next_piece(rest, first);
        if first == '\n' {
            (line_is_empty, directive) = (true, None);
        } else if let Some(kind) = kind {
            if first == '#' && line_is_empty {
                directive = Some(at);
            }
            line_is_empty = false;
            tokens.push(Token { kind, text: &rest[..length], start: at, line, directive });
        }
        line += rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32;
        at += length;
    }
    tokens
}

/// The tokens of each preprocessor directive, `#` first.
pub fn directives<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.chunk_by(|a, b| a.directive == b.directive).filter(|run| run[0].directive.is_some())
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let opener = tokens.get(open)?.text;
    let closer = match opener {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        _ => return None,
    };
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += i32::from(tokens[at].text == opener) - i32::from(tokens[at].text == closer);
        depth == 0
    })
}

/// Empty past the end.
pub fn text<'a>(tokens: &[Token<'a>], at: usize) -> &'a str {
    tokens.get(at).map_or("", |token| token.text)
}

pub fn has(tokens: &[Token], word: &str) -> bool {
    tokens.iter().any(|token| token.text == word)
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// The kind and length of what `rest` starts with. Space and comments have no kind.
fn next_piece(rest: &str, first: char) -> (Option<Kind>, usize) {
    let through = |from: usize, end: &str| {
        rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
    };
    if rest.starts_with("\\\n") {
        (None, 2)
    } else if rest.starts_with("//") {
        let mut ends = rest.match_indices('\n').map(|(at, _)| at);
        (None, ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len()))
    } else if rest.starts_with("/*") {
        (None, through(2, "*/"))
    } else if first.is_ascii_whitespace() || first == '\x0b' {
        (None, first.len_utf8())
    } else if first == '"' || first == '\'' {
        (Some(Kind::Literal), quoted_length(rest, first))
    } else if first.is_ascii_digit() {
        let end = rest.find(|letter| !is_word_letter(letter) && letter != '.' && letter != '\'');
        (Some(Kind::Literal), end.unwrap_or(rest.len()))
    } else if is_word_letter(first) {
        let end = rest.find(|letter| !is_word_letter(letter)).unwrap_or(rest.len());
        if matches!(&rest[..end], "R" | "LR" | "uR" | "UR" | "u8R") && rest[end..].starts_with('"')
        {
            let open = through(end, "(");
            let delimiter = rest[end + 1..open].trim_end_matches('(');
            return (Some(Kind::Literal), through(open, &format!("){delimiter}\"")));
        }
        (Some(Kind::Word), end)
    } else {
        (Some(Kind::Mark), first.len_utf8())
    }
}

/// An unclosed quote ends with its line, as the apostrophe in `#error don't` must.
fn quoted_length(rest: &str, quote: char) -> usize {
    let mut letters = rest.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '\n' => return at,
            _ if letter == quote => return at + 1,
            _ => {}
        }
    }
    rest.len()
}
