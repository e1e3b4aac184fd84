//! Macros, includes and `#if`.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::{Walker, children};
use crate::source::flags::Meaning;
use crate::source::scopes::expression::{Expression, Names};
use crate::source::token::tokenize;
use crate::source::{Program, parse};

/// As nvcc has them while it compiles for the simulated card.
const PREDEFINED: [(&str, &str); 6] = [
    ("__CUDACC__", "1"),
    ("__CUDA_ARCH__", "900"),
    ("CUDART_VERSION", "13000"),
    ("CUDA_VERSION", "13000"),
    ("__cplusplus", "201703"),
    ("__linux__", "1"),
];

pub struct Macro {
    pub body: String,
    parameters: Option<String>,
    /// The body as a statement, and its tree.
    parsed: OnceCell<Option<(String, Tree)>>,
}

impl Macro {
    fn new(body: &str, parameters: Option<&str>) -> Self {
        let parameters = parameters.map(str::to_owned);
        Self { body: body.replace("\\\n", " "), parameters, parsed: OnceCell::new() }
    }

    pub fn value(&self, names: &dyn Names, parts_left: &mut u32) -> Option<Expression> {
        let parsed = self.parsed.get_or_init(|| {
            let text = format!("return {}\n;", self.body);
            parse(&text).map(|tree| (text, tree))
        });
        let (text, tree) = parsed.as_ref().filter(|_| self.parameters.is_none())?;
        let value = tree.root_node().named_child(0)?.named_child(0)?;
        Some(Expression::read(value, text, names, parts_left))
    }

    /// Those that are not its own parameters.
    pub fn words(&self) -> Vec<String> {
        let own = tokenize(self.parameters.as_deref().unwrap_or_default());
        let is_own = |word: &str| own.iter().any(|token| token.text == word);
        let words = tokenize(&self.body).into_iter().filter(|it| it.is_word() && !is_own(it.text));
        words.map(|token| token.text.to_owned()).collect()
    }
}

pub fn predefined(program: &Program) -> FxHashMap<String, Macro> {
    let flags = program.flags().unwrap_or_default();
    let given = flags.values(Meaning::Define).map(|it| it.split_once('=').unwrap_or((it, "1")));
    let all = PREDEFINED.into_iter().chain(given);
    all.map(|(name, body)| (name.to_owned(), Macro::new(body, None))).collect()
}

impl Walker<'_> {
    pub(super) fn directive(&mut self, node: Node) {
        let field = |name| node.child_by_field_name(name).map(|part| self.text(part));
        match node.kind() {
            "preproc_def" | "preproc_function_def" => {
                let defined = Macro::new(field("value").unwrap_or_default(), field("parameters"));
                self.macros.insert(field("name").unwrap_or_default().to_owned(), defined);
            }
            "preproc_call" if field("directive") == Some("#undef") => {
                self.macros.remove(field("argument").unwrap_or_default().trim());
            }
            "preproc_include" => {
                let includes = &self.program.files[self.file].includes;
                if let Some(&header) = includes.get(&self.lines(node).first.line) {
                    self.read_file(header);
                }
            }
            "preproc_if" | "preproc_elif" | "preproc_ifdef" | "preproc_elifdef" => {
                self.choose(node)
            }
            "preproc_else" => self.visit_children(node),
            _ => {}
        }
    }

    fn choose(&mut self, node: Node) {
        let parts = children(node);
        let Some((&test, rest)) = parts.split_first() else { return };
        let holds = if node.kind().ends_with("def") {
            let is_negated = node.child(0).is_some_and(|word| word.kind().ends_with("ndef"));
            self.is_macro(self.text(test)) != is_negated
        } else {
            // In `#if`, a name that is no macro stands for 0.
            self.value_of(test).number(&|_| Some(0)) != Some(0)
        };
        let otherwise = node.child_by_field_name("alternative");
        let chosen = rest.iter().filter(|part| (Some(**part) != otherwise) == holds);
        chosen.for_each(|part| self.visit(*part));
    }
}
