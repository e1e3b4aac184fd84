//! A program's files cut into items, with the CUDA annotations on each.

use std::collections::{HashMap, HashSet};

use crate::source::item::{Item, Outline, outline};
use crate::source::token::{Token, directives, tokenize};
use crate::source::{Program, SourceFile};

pub struct ParsedFile<'p> {
    pub source: &'p SourceFile,
    pub tokens: Vec<Token<'p>>,
    /// The tokens outside directives, which items index.
    pub code: Vec<Token<'p>>,
    pub outline: Outline,
}

pub struct Parsed<'p> {
    pub files: Vec<ParsedFile<'p>>,
    /// The words in each macro's definitions.
    pub macros: HashMap<&'p str, Vec<&'p str>>,
}

#[derive(Clone, Copy, Default)]
pub struct Annotations {
    pub global: bool,
    /// `__device__` or `__constant__`.
    pub device: bool,
    pub host: bool,
    pub shared: bool,
}

impl Annotations {
    pub fn on_device(self) -> bool {
        self.global || self.device || self.shared
    }
}

impl<'p> Parsed<'p> {
    pub fn new(program: &'p Program) -> Self {
        let lexed: Vec<_> = program.files.iter().map(|file| tokenize(&file.text)).collect();
        let mut macros: HashMap<_, Vec<_>> = HashMap::new();
        let mut function_like = HashSet::new();
        for directive in lexed.iter().flat_map(|tokens| directives(tokens)) {
            if let [_, keyword, name, body @ ..] = directive
                && keyword.text == "define"
            {
                macros
                    .entry(name.text)
                    .or_default()
                    .extend(body.iter().filter(|t| t.is_word()).map(|t| t.text));
                if body.first().is_some_and(|open| open.text == "(" && open.start == name.end()) {
                    function_like.insert(name.text);
                }
            }
        }
        let parse = |(source, tokens): (_, Vec<Token<'p>>)| {
            let code: Vec<_> =
                tokens.iter().filter(|token| token.directive.is_none()).copied().collect();
            ParsedFile { source, outline: outline(&code, &function_like), tokens, code }
        };
        Self { files: program.files.iter().zip(lexed).map(parse).collect(), macros }
    }

    /// The words of `tokens`, and of every macro that they reach.
    pub fn words(&self, tokens: &[Token<'p>]) -> HashSet<&'p str> {
        let is_member = |at: usize| at > 0 && tokens[at - 1].text == ".";
        let own = (0..tokens.len()).filter(|&at| tokens[at].is_word() && !is_member(at));
        let mut pending: Vec<_> = own.map(|at| tokens[at].text).collect();
        let mut words = HashSet::new();
        while let Some(word) = pending.pop() {
            if words.insert(word) {
                pending.extend(self.macros.get(word).into_iter().flatten());
            }
        }
        words
    }

    pub fn annotations(&self, file: &ParsedFile<'p>, item: &Item) -> Annotations {
        let words = self.words(&file.code[item.head.clone()]);
        Annotations {
            global: words.contains("__global__"),
            device: words.contains("__device__") || words.contains("__constant__"),
            host: words.contains("__host__"),
            shared: words.contains("__shared__"),
        }
    }

    pub fn mentions(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.files
            .iter()
            .flat_map(|file| &file.tokens)
            .any(|token| token.is_word() && wanted(token.text))
    }
}

impl ParsedFile<'_> {
    pub fn head_has(&self, item: &Item, word: &str) -> bool {
        self.code[item.head.clone()].iter().any(|token| token.text == word)
    }
}
