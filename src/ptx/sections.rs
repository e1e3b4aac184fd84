//! Assembles a module's debugging sections into the bytes that DWARF's readers take.

use rustc_hash::FxHashMap;

use super::Module;
use super::tokens::{Parsed, Token, Tokens};

/// Labels and symbols have no addresses yet, so each gets a number that says what it is.
const SYMBOL: u64 = 1 << 62;

pub struct Sections<'t> {
    bytes: FxHashMap<&'t str, Vec<u8>>,
    symbols: Vec<&'t str>,
}

/// The function's index and the instruction's, for a label's number.
pub fn instruction_at(address: u64) -> Option<(usize, usize)> {
    let function = (address >> 32).checked_sub(1).filter(|_| address < SYMBOL)?;
    Some((function as usize, address as u32 as usize))
}

impl<'t> Sections<'t> {
    pub fn of(module: &Module<'t>) -> Parsed<Self> {
        let mut labels = FxHashMap::default();
        for (number, function) in (1u64..).zip(&module.functions) {
            let numbered = |&(name, index): &(&'t str, usize)| (name, number << 32 | index as u64);
            labels.extend(function.labels.iter().map(numbered));
        }
        let mut all = Self { bytes: FxHashMap::default(), symbols: Vec::new() };
        for &(name, text) in &module.sections {
            let bytes = all.assemble(text, &labels)?;
            all.bytes.entry(name).or_default().extend(bytes);
        }
        Ok(all)
    }

    fn assemble(&mut self, text: &'t str, labels: &FxHashMap<&str, u64>) -> Parsed<Vec<u8>> {
        let (mut tokens, mut bytes, mut width) = (Tokens::new(text), Vec::new(), 1);
        while tokens.next != Token::End {
            let value = match tokens.next {
                Token::Number(_) | Token::Mark('-') => tokens.integer()? as u64,
                _ => match tokens.take() {
                    Token::Dotted(size @ ("b8" | "b16" | "b32" | "b64")) => {
                        width = size[1..].parse::<usize>().unwrap_or(8) / 8;
                        continue;
                    }
                    Token::Mark(',') => continue,
                    Token::Word(_) if tokens.skip(':') => continue,
                    // Another section, whose start is 0.
                    Token::Dotted(_) => tokens.offset()? as u64,
                    Token::Word(name) if let Some(&label) = labels.get(name) => label,
                    Token::Word(name) => {
                        tokens.offset()?;
                        self.symbols.push(name);
                        SYMBOL + self.symbols.len() as u64 - 1
                    }
                    _ => return tokens.lacks("a section's data"),
                },
            };
            bytes.extend(&value.to_le_bytes()[..width]);
        }
        Ok(bytes)
    }

    /// `name` has its dot.
    pub fn bytes(&self, name: &str) -> &[u8] {
        self.bytes.get(name.trim_start_matches('.')).map_or(&[], Vec::as_slice)
    }

    pub fn symbol_at(&self, address: u64) -> Option<&'t str> {
        self.symbols.get(address.checked_sub(SYMBOL)? as usize).copied()
    }
}
