//! Sizes such as `rows * columns * sizeof(float)`, compared by their factors.

use super::token::{Token, closing};

/// Variables defined by variables are followed this far, so `n = n * 2` ends.
const MAX_DEPTH: u32 = 3;

/// The expression that `name` is given, if the code gives it only one.
pub fn definition<'t, 'a>(code: &'t [Token<'a>], name: &str) -> Option<&'t [Token<'a>]> {
    let is_given =
        |at: &usize| code[at - 2].text == name && code[at - 1].text == "=" && code[*at].text != "=";
    let [at] = (2..code.len()).filter(is_given).collect::<Vec<_>>()[..] else { return None };
    code[at..].split(|token| matches!(token.text, ";" | ",")).next()
}

/// The factors of a plain product, with variables that hold a product written out.
pub fn factors(code: &[Token], size: &[Token]) -> Option<Vec<String>> {
    expand(code, size, MAX_DEPTH)
}

fn expand(code: &[Token], size: &[Token], depth: u32) -> Option<Vec<String>> {
    let mut found = Vec::new();
    for factor in size.split(|token| token.text == "*") {
        let product = definition(code, factor.first()?.text)
            .filter(|value| factor.len() == 1 && value.iter().any(|token| token.text == "*"));
        match product {
            Some(product) => found.extend(expand(code, product, depth.checked_sub(1)?)?),
            None if factor.len() == 1
                || (factor[0].text == "sizeof" && closing(factor, 1) == Some(factor.len() - 1)) =>
            {
                found.push(factor.iter().map(|token| token.text).collect());
            }
            None => return None,
        }
    }
    Some(found)
}

/// The one factor that `larger` has over `smaller`.
pub fn extra_factor(mut larger: Vec<String>, smaller: &[String]) -> Option<String> {
    for factor in smaller {
        larger.remove(larger.iter().position(|other| other == factor)?);
    }
    larger.pop().filter(|_| larger.is_empty())
}
