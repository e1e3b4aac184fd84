//! Builds the device side into an image for the driver.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use super::cache::{Built, Cache, Notes, ToolStamp};
use super::messages::Messages;
use super::nvrtc::Nvrtc;
use super::symbols::{defined_symbols, signature};
use super::target::Image;
use super::toolkit::include_folders;
use super::{CompileError, DEVICE_LIBC_H, DeviceUnit};
use crate::source::token::tokenize;

/// NVRTC's own cache starts the driver, which takes longer than a compile, and we have a cache.
/// Kernels are assembled in parallel, which leaves their code as it is.
const QUICKER: [&str; 2] = ["--no-cache", "-Xptxas=--split-compile=0"];

/// Loading NVRTC is slow, and a cached image needs none of it.
static LOADED: OnceLock<Result<Nvrtc, String>> = OnceLock::new();

pub fn load(path: &Path) -> Result<&'static Nvrtc> {
    let loaded = LOADED.get_or_init(|| Nvrtc::open(path).map_err(|error| format!("{error:#}")));
    loaded.as_ref().map_err(|error| anyhow!("{error}"))
}

pub fn build(
    unit: &DeviceUnit,
    compute: u32,
    nvrtc_path: &Path,
    cache: &Cache,
) -> Result<Built, CompileError> {
    let groups =
        if unit.uses_cooperative_groups { include_str!("include/nvrtc_groups.h") } else { "" };
    let source = format!(
        "{groups}{DEVICE_LIBC_H}{}{}#include \"{}\"\n",
        include_str!("include/nvrtc_prelude.h"),
        unit.extras(),
        unit.files[0].0
    );
    let expressions: Vec<_> = unit
        .kernels
        .iter()
        .filter(|kernel| kernel.name.contains('<'))
        .map(|kernel| &*kernel.expression)
        .collect();
    let wanted = unit.target.image_for(compute);
    let inputs = (
        "gpu",
        ToolStamp::of(nvrtc_path),
        wanted,
        &source,
        &unit.files,
        &expressions,
        &unit.defines,
    );
    cache.get_or_build(inputs, |_| {
        let nvrtc = load(nvrtc_path)?;
        let image = match nvrtc.architectures()?.last() {
            // An NVRTC older than the card can still write PTX for the driver to finish.
            Some(&newest) if wanted == Image::Cubin(compute) && newest < compute => Image::Ptx(newest),
            _ => wanted,
        };
        let (architecture, output) = match image {
            Image::Cubin(sm) => (format!("-arch=sm_{sm}"), "CUBIN"),
            Image::Ptx(sm) => (format!("-arch=compute_{sm}"), "PTX"),
        };
        let mut options = vec![architecture.clone(), standard(unit).to_owned()];
        options.extend(unit.defines.iter().map(|define| format!("-D{define}")));
        if nvrtc.version()? >= (12, 9) {
            options.extend(QUICKER.map(String::from));
        }
        if unit.uses_cooperative_groups {
            options.extend(include_folders(nvrtc_path)?.iter().map(|folder| format!("-I{}", folder.display())));
        }
        let headers: Vec<_> = unit.files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        let compilation = nvrtc.compile(&source, &headers, &expressions, &options, output)?;
        let Messages { errors, mut warnings } = Messages::parse(&compilation.log, &unit.program);
        let Some(bytes) = compilation.image else {
            return Err(match errors.is_empty() {
                true if compilation.log.contains("--gpu-architecture") => anyhow!(
                    "this NVRTC cannot build for {architecture}. Name an architecture that it supports, or set CUDA_HOME to a toolkit that supports this one"
                ).into(),
                true => CompileError::Rejected(vec![crate::run::CompilerMessage { site: None, text: compilation.log.trim().to_owned() }]),
                false => CompileError::Rejected(errors),
            });
        };
        // The uses that NVRTC misses are in host code, which it never sees.
        warnings.retain(|warning| !(warning.text.starts_with("function") && warning.text.ends_with("never referenced")));
        let symbols = match image {
            Image::Cubin(_) => defined_symbols(&bytes)?.into_iter().map(|(name, _)| name).collect(),
            Image::Ptx(_) => ptx_symbols(&String::from_utf8_lossy(&bytes)),
        };
        let symbols = symbols.into_iter().map(|symbol| (signature(&symbol), symbol)).collect();
        Ok((bytes, Notes { warnings, symbols }))
    })
}

/// nvcc takes `{.x = 1}` as an extension of C++17, and NVRTC only as C++20.
fn standard(unit: &DeviceUnit) -> &'static str {
    let designates = |text: &str| {
        tokenize(text).windows(2).any(|pair| [pair[0].text, pair[1].text] == ["{", "."])
    };
    if unit.files.iter().any(|(_, text)| designates(text)) { "-std=c++20" } else { "-std=c++17" }
}

/// The names in lines such as `.visible .entry step(` and `.const .align 4 .b8 table[16];`.
fn ptx_symbols(ptx: &str) -> Vec<String> {
    let declares = |line: &&str| {
        line.starts_with('.')
            && [".entry ", ".global ", ".const "].iter().any(|space| line.contains(space))
    };
    let name = |line: &str| {
        let word = line
            .split_whitespace()
            .find(|word| !word.starts_with(|first: char| first == '.' || first.is_ascii_digit()))?;
        Some(word.split(['(', '[', ';']).next()?.to_owned())
    };
    ptx.lines().filter(declares).filter_map(name).collect()
}
