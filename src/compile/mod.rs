//! From a program to a host library and a device image, both cached and with the source's line numbers.

mod cache;
mod compiler;
mod device_side;
mod edit;
mod gpu;
mod host;
mod host_side;
mod launch;
mod messages;
mod nvrtc;
mod parsed;
mod sim;
mod split;
mod symbols;
mod target;
pub mod toolkit;
mod unsupported;

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::run::CompilerMessage;
use crate::source::Program;
pub use cache::{Built, Cache, Notes};
pub use compiler::HostCompiler;
pub use gpu::load as load_nvrtc;
pub use symbols::{KernelName, LineTable, signature};
pub use target::{Image, Target, nvcc_flags};

/// `float4`, `dim3` and the like, for a C++ compiler.
const VECTOR_TYPES_H: &str = include_str!("include/vector_types.h");
/// The C library's types and constants, for device code, which has no system headers.
const DEVICE_LIBC_H: &str = include_str!("include/device_libc.h");
const MATH_CONSTANTS_H: &str = include_str!("include/math_constants.h");

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("the program does not compile")]
    Rejected(Vec<CompilerMessage>),
    #[error("{0:#}")]
    Setup(#[from] anyhow::Error),
}

/// What a device's compiler gets.
pub struct DeviceUnit {
    pub program: Program,
    /// Names and texts, the main file first, with host code and system includes blanked.
    pub files: split::Files,
    pub kernels: Vec<KernelName>,
    /// The qualified names of `__device__`, `__constant__` and `__managed__` variables.
    pub variables: Vec<String>,
    pub defines: Vec<String>,
    pub target: Target,
    /// Then the files still include `<cooperative_groups.h>`.
    pub uses_cooperative_groups: bool,
}

impl DeviceUnit {
    /// What follows either device's prelude. Few programs need it, and only those parse it.
    fn extras(&self) -> String {
        let uses = |word: &&str| self.files.iter().any(|(_, text)| text.contains(word));
        let headers = [
            (&["__wb_std"][..], include_str!("include/device_std.h")),
            (&["CUDART_"], MATH_CONSTANTS_H),
            (
                &["__shfl", "__ballot", "__any", "__all"],
                include_str!("include/old_warp_functions.h"),
            ),
        ];
        headers.iter().filter(|(words, _)| words.iter().any(uses)).map(|(_, text)| *text).collect()
    }
}

#[derive(Clone, Debug)]
pub enum Backend {
    Gpu { compute: u32, nvrtc: PathBuf },
    Sim,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Compiled {
    pub host: Built,
    pub device: Built,
    pub kernels: Vec<KernelName>,
    pub target: Target,
}

impl Compiled {
    pub fn warnings(&self) -> Vec<CompilerMessage> {
        let mut warnings =
            [&self.device, &self.host].map(|built| built.notes.warnings.clone()).concat();
        warnings.sort_by(|a, b| a.site.cmp(&b.site));
        warnings.dedup();
        warnings
    }
}

pub struct Toolchain {
    compiler: HostCompiler,
    cache: Cache,
    precompiled: host::Precompiled,
    precompiles: AtomicBool,
}

impl Toolchain {
    pub fn find() -> Result<Self> {
        let (compiler, cache) = (HostCompiler::find()?, Cache::open()?);
        Ok(Self {
            compiler,
            cache,
            precompiled: host::Precompiled::default(),
            precompiles: AtomicBool::new(false),
        })
    }

    pub fn compiler(&self) -> &HostCompiler {
        &self.compiler
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// From now on, precompiles the headers of the programs that it sees.
    pub fn precompile_headers(&self) {
        self.precompiles.store(true, Ordering::Relaxed);
    }

    /// `backend` may block while a card is probed; the host side does not wait for it.
    pub fn compile(
        &self,
        program: &Program,
        defines: &[String],
        backend: impl FnOnce() -> Result<Backend>,
    ) -> Result<Compiled, CompileError> {
        self.compile_both(program, defines, backend).map_err(|error| match error {
            CompileError::Rejected(errors) => {
                CompileError::Rejected(explain_errors(program, errors))
            }
            setup => setup,
        })
    }

    fn compile_both(
        &self,
        program: &Program,
        defines: &[String],
        backend: impl FnOnce() -> Result<Backend>,
    ) -> Result<Compiled, CompileError> {
        let split = split::split(program);
        if !split.errors.is_empty() {
            return Err(CompileError::Rejected(split.errors));
        }
        let mut unit = DeviceUnit {
            program: program.clone(),
            files: split.device.clone(),
            kernels: Vec::new(),
            variables: Vec::new(),
            defines: defines.to_vec(),
            target: Target::of(program),
            uses_cooperative_groups: split.uses_cooperative_groups,
        };
        let precompiled = self
            .precompiles
            .load(Ordering::Relaxed)
            .then(|| self.precompiled.get(&split.prelude, defines, &self.compiler, &self.cache));
        std::thread::scope(|scope| {
            let host = scope.spawn(|| {
                host::build(
                    program,
                    &split,
                    defines,
                    &self.compiler,
                    &self.cache,
                    precompiled.flatten(),
                )
            });
            let backend = backend()?;
            if matches!(backend, Backend::Sim) {
                // Built now, beside the host side, if the cache lacks it.
                sim::support(&unit, &self.compiler, &self.cache)?;
            }
            let is_independent =
                matches!(backend, Backend::Gpu { .. }) && !split.has_kernel_templates;
            let early = is_independent.then(|| self.build_device(&unit, &backend));
            let host = host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            let symbols = symbols::defined_symbols(
                &std::fs::read(&host.path).context("cannot read the compile cache")?,
            )?;
            if !symbols.iter().any(|(name, _)| name == "main") {
                let text = "the program has no `main` function. Give the workbench a whole program, in one .cu file and its headers";
                return Err(CompileError::Rejected(vec![CompilerMessage {
                    site: None,
                    text: text.to_owned(),
                }]));
            }
            unit.kernels = symbols::kernels(&symbols);
            unit.variables = symbols::variables(&symbols, &split.variables);
            let device = early.unwrap_or_else(|| self.build_device(&unit, &backend))?;
            Ok(Compiled { host, device, kernels: unit.kernels, target: unit.target })
        })
    }

    fn build_device(&self, unit: &DeviceUnit, backend: &Backend) -> Result<Built, CompileError> {
        match backend {
            Backend::Gpu { compute, nvrtc } => gpu::build(unit, *compute, nvrtc, &self.cache),
            Backend::Sim => {
                let support = sim::support(unit, &self.compiler, &self.cache)?;
                sim::build(unit, &support, &self.compiler, &self.cache)
            }
        }
    }
}

/// Puts the likely cause first: an unsupported feature, or else a missing brace.
fn explain_errors(program: &Program, errors: Vec<CompilerMessage>) -> Vec<CompilerMessage> {
    let refusals = unsupported::refusals(program, &errors);
    if refusals.is_empty() {
        messages::syntax_error(program)
            .into_iter()
            .chain(messages::name_host_functions(program, errors))
            .collect()
    } else {
        refusals
    }
}
