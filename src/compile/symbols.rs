//! The names in compiled code.

use std::path::Path;

use anyhow::{Context, Result};
use object::{Object, ObjectSymbol};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub struct Symbols<'e>(pub object::File<'e>);

impl<'e> Symbols<'e> {
    pub fn of(elf: &'e [u8]) -> Result<Self> {
        Ok(Self(object::File::parse(elf)?))
    }

    pub fn exported(&self) -> impl Iterator<Item = &'e str> {
        self.0
            .dynamic_symbols()
            .filter(|symbol| !symbol.is_undefined())
            .filter_map(|symbol| symbol.name().ok())
    }

    pub fn imported(&self) -> impl Iterator<Item = &'e str> {
        self.0
            .dynamic_symbols()
            .filter(|symbol| symbol.is_undefined())
            .filter_map(|symbol| symbol.name().ok())
    }

    pub fn defined(&self) -> impl Iterator<Item = (&'e str, object::Symbol<'e, '_>)> {
        self.0
            .symbols()
            .filter(|symbol| !symbol.is_undefined())
            .filter_map(|symbol| Some((symbol.name().ok()?, symbol)))
    }
}

/// A symbol without what the host and the device mangle differently: linkage and anonymous namespaces.
/// As in `best<int, 128>(int const*, int*)`.
pub fn signature(symbol: &str) -> String {
    // With separate compilation, nvcc puts the file's identity before a static name.
    let symbol = symbol
        .strip_prefix("__nv_static_")
        .and_then(|rest| Some(&rest[rest.find("_Z")?..]))
        .unwrap_or(symbol);
    let demangled = symbol
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok())
        .flatten();
    let text = demangled.as_deref().unwrap_or(symbol);
    let text = text.strip_prefix("void ").unwrap_or(text).replace("(anonymous namespace)::", "");
    match text.split_once("::") {
        Some((internal, rest)) if internal.starts_with("_INTERNAL_") => rest.to_owned(),
        _ => text,
    }
}

/// A signature's name and its parameter list. An `extern "C"` name has none.
pub fn split_signature(signature: &str) -> (&str, &str) {
    let mut depth = 0;
    let opens_last_list = |&(_, letter): &(usize, char)| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0 && letter == '('
    };
    signature.split_at(
        signature.char_indices().rev().find(opens_last_list).map_or(signature.len(), |(at, _)| at),
    )
}

/// As in `best<int, 128>`. A library's kernel can have pages of template arguments, which are left out.
pub fn kernel_name(symbol: &str) -> String {
    const MAX_LETTERS: usize = 60;
    let signature = signature(symbol);
    let name = split_signature(&signature).0;
    match name.split_once('<') {
        Some((template, _)) if name.len() > MAX_LETTERS => {
            format!("{}<…>", template.rsplit("::").next().unwrap_or(template))
        }
        _ => name.to_owned(),
    }
}

/// A variable as the source names it, without the function that it is declared in.
pub fn plain_name(symbol: &str) -> String {
    let signature = signature(symbol);
    match symbol.starts_with("_ZZ") {
        true => signature.rsplit("::").next().unwrap_or_default().to_owned(),
        false => signature,
    }
}
