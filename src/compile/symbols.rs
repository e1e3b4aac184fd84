//! Kernel names and line numbers, read from compiled libraries.

use std::path::Path;

use anyhow::{Result, anyhow};
use object::{Object, ObjectSymbol};
use serde::{Deserialize, Serialize};

use super::host_side::{KERNEL_MARK, VARIABLE_MARK};
use crate::run::Site;
use crate::source::Program;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelName {
    /// As in `best<int, 128>(int const*, int*)`: the same on the host and on the device.
    pub signature: String,
    /// As in `best<int, 128>`.
    pub name: String,
    /// C++ for the function's address, which instantiates a template.
    pub expression: String,
    /// Where the stub and its mark lie in the host library.
    pub stub_offset: u64,
    pub mark_offset: u64,
}

/// A symbol without what the two sides mangle differently: linkage and anonymous namespaces.
pub fn signature(symbol: &str) -> String {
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

/// The defined symbols of an ELF file, with their addresses.
pub fn defined_symbols(elf: &[u8]) -> Result<Vec<(String, u64)>> {
    let file = object::File::parse(elf)?;
    let defined = file.symbols().filter(|symbol| !symbol.is_undefined());
    Ok(defined
        .filter_map(|symbol| Some((symbol.name().ok()?.to_owned(), symbol.address())))
        .collect())
}

/// The kernels that the host compiler kept, each instance of a template among them.
pub fn kernels(symbols: &[(String, u64)]) -> Vec<KernelName> {
    let mark = format!("E{}{KERNEL_MARK}", KERNEL_MARK.len());
    let kernel = |(symbol, mark_offset): &(String, u64)| {
        let mangled = format!("_Z{}", symbol.strip_prefix("_ZZ")?.strip_suffix(&mark)?);
        let signature = signature(&mangled);
        let stub_offset = symbols
            .iter()
            .find(|(name, _)| *name == mangled || *name == signature)
            .map_or(0, |stub| stub.1);
        let (name, parameters) = signature.split_at(parameters_start(&signature));
        let expression = match parameters {
            "" => format!("&{name}"),
            _ => format!("static_cast<void (*){parameters}>(&{name})"),
        };
        Some(KernelName {
            name: name.to_owned(),
            expression,
            stub_offset,
            mark_offset: *mark_offset,
            signature,
        })
    };
    let mut kernels: Vec<_> = symbols.iter().filter_map(kernel).collect();
    kernels.sort_by(|a, b| a.signature.cmp(&b.signature));
    kernels
}

/// An `extern "C"` name has no parameter list.
fn parameters_start(signature: &str) -> usize {
    let mut depth = 0;
    let opens_last_list = |&(_, letter): &(usize, char)| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0 && letter == '('
    };
    signature.char_indices().rev().find(opens_last_list).map_or(signature.len(), |(at, _)| at)
}

/// Those of the announced `variables` that the preprocessor left standing.
pub fn variables(symbols: &[(String, u64)], variables: &[String]) -> Vec<String> {
    let index = |(symbol, _): &(String, u64)| {
        signature(symbol).rsplit_once(VARIABLE_MARK)?.1.parse::<usize>().ok()
    };
    let marked = symbols.iter().filter(|(symbol, _)| symbol.contains(VARIABLE_MARK));
    marked.filter_map(index).filter_map(|index| variables.get(index).cloned()).collect()
}

/// From an offset in a library to a line of the program.
pub struct LineTable {
    loader: addr2line::Loader,
    files: Vec<String>,
}

impl LineTable {
    pub fn open(library: &Path, program: &Program) -> Result<Self> {
        let loader = addr2line::Loader::new(library)
            .map_err(|error| anyhow!("cannot read {}: {error}", library.display()))?;
        Ok(Self { loader, files: program.files.iter().map(|file| file.name.clone()).collect() })
    }

    /// The innermost line of the program, through inlined calls. For a return address, pass the byte before it.
    pub fn site(&self, offset: u64) -> Option<Site> {
        let mut frames = self.loader.find_frames(offset).ok()?;
        while let Some(frame) = frames.next().ok()? {
            let Some(addr2line::Location { file: Some(path), line: Some(line), .. }) =
                frame.location
            else {
                continue;
            };
            let named = self
                .files
                .iter()
                .enumerate()
                .filter(|(_, name)| Path::new(path).ends_with(name.trim_start_matches("./")));
            if let Some((index, name)) = named.max_by_key(|(_, name)| name.len()) {
                return Some(Site { header: (index > 0).then(|| name.as_str().into()), line });
            }
        }
        None
    }
}
