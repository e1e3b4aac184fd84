//! A module's directives, variables and function heads.

use super::body::{self, Lines};
use super::tokens::{Parsed, Token, Tokens};
use super::{Function, Initial, Module, Space, Type, Variable};

pub fn parse(text: &str) -> Parsed<Module<'_>> {
    let (mut tokens, mut module, mut lines) =
        (Tokens::new(text), Module::default(), Lines::default());
    let mut is_external = false;
    while tokens.next != Token::End {
        let Some(directive) = tokens.dotted() else { return tokens.lacks("a directive") };
        match directive {
            "version" | "address_size" => drop(tokens.immediate()?),
            "target" => {
                while {
                    module.is_unoptimized |= tokens.word()? == "debug";
                    tokens.skip(',')
                } {}
            }
            "file" => {
                let number = tokens.integer()? as u32;
                let Token::Text(name) = tokens.take() else { return tokens.lacks("a file's name") };
                module.files.insert(number, name);
                while tokens.skip(',') {
                    tokens.integer()?;
                }
            }
            "section" => {
                let name = tokens.dotted().unwrap_or_default();
                module.sections.push((name, tokens.braced_text()?));
            }
            "pragma" | "alias" => tokens.skip_past(';')?,
            "extern" | "visible" | "weak" | "common" => {}
            "entry" | "func" => {
                module.functions.extend(function(&mut tokens, directive == "entry", &mut lines)?)
            }
            _ => {
                let Some(space) = Space::named(directive) else { return tokens.lacks("a space") };
                module.variables.push(Variable { is_external, ..variable(&mut tokens, space)? });
                tokens.expect(';')?;
            }
        }
        is_external = directive == "extern";
    }
    module.locations = lines.locations;
    Ok(module)
}

/// What follows the space, up to the semicolon or comma.
pub fn variable<'t>(tokens: &mut Tokens<'t>, space: Space) -> Parsed<Variable<'t>> {
    let (mut alignment, mut element, mut is_managed, mut count) = (None, None, false, 1u64);
    let mut describes_target = false;
    while let Some(word) = tokens.dotted() {
        match word {
            "align" => {
                let bytes = tokens.integer()?.clamp(1, 1 << 16) as u64;
                alignment = alignment.or((!describes_target).then_some(bytes));
            }
            "attribute" => {
                tokens.expect('(')?;
                is_managed = tokens.dotted() == Some("managed");
                tokens.skip_past(')')?;
            }
            "ptr" => describes_target = true,
            "v2" => count = 2,
            "v4" => count = 4,
            _ => element = element.or(Type::named(word)),
        }
    }
    let Some(element) = element else { return tokens.lacks("a type") };
    let name = tokens.word()?;
    while tokens.skip('[') {
        let lengths = tokens.list(']', Tokens::integer)?;
        count = count.saturating_mul(lengths.first().map_or(0, |&length| length as u64));
    }
    let initial = match tokens.skip('=') {
        true if tokens.skip('{') => tokens.list('}', initial)?,
        true => vec![initial(tokens)?],
        false => Vec::new(),
    };
    Ok(Variable {
        alignment: alignment.unwrap_or(element.bytes().into()),
        bytes: count.max(initial.len() as u64).saturating_mul(element.bytes().into()),
        is_external: false,
        name,
        space,
        element,
        is_managed,
        initial,
    })
}

/// A number, an address such as `generic(table)+4`, or a byte of one as in `0xFF00(table)`.
fn initial<'t>(tokens: &mut Tokens<'t>) -> Parsed<Initial<'t>> {
    if matches!(tokens.next, Token::Word(_)) {
        return address(tokens, None);
    }
    let value = tokens.immediate()?;
    if !tokens.skip('(') {
        return Ok(Initial::Value(value));
    }
    let byte = address(tokens, Some(value.bits_as(Type::B64).trailing_zeros() / 8 % 8))?;
    tokens.expect(')').map(|()| byte)
}

fn address<'t>(tokens: &mut Tokens<'t>, byte: Option<u32>) -> Parsed<Initial<'t>> {
    let mut symbol = tokens.word()?;
    if tokens.skip('(') {
        symbol = tokens.word()?;
        tokens.expect(')')?;
    }
    Ok(Initial::Address { symbol, offset: tokens.offset()?, byte })
}

fn parameters<'t>(tokens: &mut Tokens<'t>) -> Parsed<Vec<Variable<'t>>> {
    if !tokens.skip('(') {
        return Ok(Vec::new());
    }
    tokens.list(')', |tokens| match tokens.dotted() {
        Some("param") => variable(tokens, Space::Parameter),
        _ => tokens.lacks("a parameter"),
    })
}

/// `None` for a mere declaration.
fn function<'t>(
    tokens: &mut Tokens<'t>,
    is_kernel: bool,
    lines: &mut Lines,
) -> Parsed<Option<Function<'t>>> {
    let mut function = Function { is_kernel, variables: parameters(tokens)?, ..Default::default() };
    function.results = function.variables.len();
    function.name = tokens.word()?;
    function.variables.extend(parameters(tokens)?);
    function.parameters = function.variables.len() - function.results;
    while let Some(directive) = tokens.dotted() {
        let mut product = 1u32;
        while matches!(tokens.next, Token::Number(_)) {
            product = product.saturating_mul(tokens.integer()? as u32);
            tokens.skip(',');
        }
        match directive {
            "maxntid" | "reqntid" => function.max_threads = Some(product),
            "pragma" => tokens.skip_past(';')?,
            _ => {}
        }
    }
    if tokens.skip(';') {
        return Ok(None);
    }
    tokens.expect('{')?;
    body::parse(tokens, &mut function, lines)?;
    Ok(Some(function))
}
