//! Builds the host side as a shared library that calls back into the worker.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use anyhow::Context;
use tempfile::TempDir;

use super::cache::{Built, Cache, Notes, digest};
use super::compiler::HostCompiler;
use super::split::Split;
use super::{CompileError, VECTOR_TYPES_H};
use crate::run::KNOWN_CODES;
use crate::source::Program;

/// Unoptimized, as nvcc's host code is by default.
const FLAGS: [&str; 8] =
    ["-std=gnu++17", "-O0", "-g1", "-fPIC", "-pipe", "-pthread", "-D__WORKBENCH__", "-I."];

/// The runtime notes when the program reads a clock, to catch a timer stopped before the work is done.
const CLOCKS: [&str; 5] = [
    "clock",
    "clock_gettime",
    "gettimeofday",
    "_ZNSt6chrono3_V212steady_clock3nowEv",
    "_ZNSt6chrono3_V212system_clock3nowEv",
];

/// An exception that leaves `main` ends the program as C++ says, and never reaches the worker's frames.
const CALL_MAIN: &str = "extern \"C\" int wb_call_main(int (*__main)(int, char **, char **), int __count, char **__words, \
    char **__environment) noexcept { return __main(__count, __words, __environment); }\n";

static ERROR_CODES_H: LazyLock<String> = LazyLock::new(|| {
    let names: String =
        KNOWN_CODES.iter().map(|known| format!("  {} = {},\n", known.name, known.code.0)).collect();
    format!("enum cudaError {{\n{names}}};\n")
});

fn headers(prelude: &str) -> [(&'static str, &str); 7] {
    [
        ("cuda_runtime.h", include_str!("include/cuda_runtime.h")),
        ("runtime_types.h", include_str!("include/runtime_types.h")),
        ("runtime_bridge.h", include_str!("include/runtime_bridge.h")),
        ("host_groups.h", include_str!("include/host_groups.h")),
        ("vector_types.h", VECTOR_TYPES_H),
        ("error_codes.h", &ERROR_CODES_H),
        ("prelude.h", prelude),
    ]
}

pub fn build(
    program: &Program,
    split: &Split,
    defines: &[String],
    compiler: &HostCompiler,
    cache: &Cache,
    precompiled: Option<PathBuf>,
) -> Result<Built, CompileError> {
    let mut arguments: Vec<String> = FLAGS.map(String::from).into();
    arguments.extend(defines.iter().map(|define| format!("-D{define}")));
    // Without -Bsymbolic, a global called `index` or `step` would resolve to the C library's.
    arguments.extend(["-shared", "-Wl,-Bsymbolic", "-o", "host.so", "main.cpp"].map(String::from));
    arguments.extend(CLOCKS.map(|clock| format!("-Wl,--wrap={clock}")));
    // The default linker takes longer over the C++ library's symbols than the compiler takes over a lesson.
    arguments.extend(which::which("ld.gold").is_ok().then(|| "-fuse-ld=gold".to_owned()));
    let headers = headers(&split.prelude);
    let main = format!("{CALL_MAIN}#include \"{}\"\n", split.host[0].0);
    cache.get_or_build(("host", compiler, &arguments, headers, &split.host), |folder| {
        let own = split.host.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let files = own.chain(headers).chain([("main.cpp", main.as_str())]);
        let prelude = ["-include".into(), precompiled.unwrap_or("prelude.h".into())];
        let warnings = compiler.run(
            folder,
            files,
            arguments.iter().map(PathBuf::from).chain(prelude),
            program,
        )?;
        let library =
            std::fs::read(folder.join("host.so")).context("the compiler wrote no library")?;
        Ok((library, Notes { warnings, ..Notes::default() }))
    })
}

/// Preludes compiled ahead, for a workbench that stays open. Making one costs more than it saves
/// on a single build, so it happens in the background and no build waits for it.
#[derive(Default)]
pub struct Precompiled(Mutex<HashMap<String, TempDir>>);

impl Precompiled {
    /// The header to include, if it is ready. The first request starts its compilation.
    pub fn get(
        &self,
        prelude: &str,
        defines: &[String],
        compiler: &HostCompiler,
        cache: &Cache,
    ) -> Option<PathBuf> {
        let key = digest((prelude, defines));
        let mut known = self.0.lock().ok()?;
        if let Some(folder) = known.get(&key) {
            return folder
                .path()
                .join("prelude.h.gch")
                .exists()
                .then(|| folder.path().join("prelude.h"));
        }
        let folder = cache.scratch().ok()?;
        let path = folder.path().to_owned();
        known.insert(key, folder);
        let (prelude, compiler) = (prelude.to_owned(), compiler.clone());
        let defines = defines.iter().map(|define| format!("-D{define}"));
        let output = ["-x", "c++-header", "prelude.h", "-o", "draft"];
        let arguments: Vec<_> =
            FLAGS.into_iter().chain(output).map(String::from).chain(defines).collect();
        std::thread::spawn(move || {
            // On failure builds go on without it, and report the cause themselves.
            if compiler
                .run(&path, headers(&prelude), arguments, &Program::from_text("", ""))
                .is_ok()
            {
                let _ = std::fs::rename(path.join("draft"), path.join("prelude.h.gch"));
            }
        });
        None
    }
}
