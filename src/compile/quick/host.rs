//! Builds the host side against NVIDIA's headers, as a library.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Context;
use tempfile::TempDir;

use super::split::Split;
use crate::compile::cache::{Built, Notes, digest};
use crate::compile::{CompileError, HOOKS, Job, link_flags};
use crate::source::Program;
use crate::source::flags::Meaning;

pub const PRELUDE: &str = "__wb_prelude.h";

pub fn standard<'j>(job: &'j Job) -> &'j str {
    job.flags.values(Meaning::Standard).last().unwrap_or("c++17")
}

/// Unoptimized unless the user says otherwise, as nvcc's host code is.
pub fn flags(job: &Job) -> Vec<String> {
    let level = job.flags.values(Meaning::Optimize).last().unwrap_or("0");
    let dialect = match job.flags.values(Meaning::Standard).last() {
        Some(chosen) => format!("-std={chosen}"),
        None => "-std=gnu++17".to_owned(),
    };
    [
        vec![dialect, format!("-O{level}"), "-pipe".to_owned(), "-Wformat".to_owned()],
        job.host_flags(),
    ]
    .concat()
}

pub fn build(job: &Job, split: &Split, precompiled: &Precompiled) -> Result<Built, CompileError> {
    let output = ["-shared", "-o", "host.so", "-x", "c++", &split.host[0].0].map(String::from);
    let arguments = [flags(job), link_flags(), output.into()].concat();
    let (headers, ready) =
        ([HOOKS, (PRELUDE, &split.prelude)], precompiled.get(job, &split.prelude));
    job.cache.get_or_build(
        ("host", job.compiler, job.toolkit.version, &arguments, headers, &split.host),
        |folder| {
            let files =
                split.host.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain(headers);
            let prelude = ["-include".into(), ready.unwrap_or(PRELUDE.into())];
            let warnings = job.compiler.run(
                folder,
                files,
                arguments.iter().map(PathBuf::from).chain(prelude),
                job.program,
            )?;
            let library =
                std::fs::read(folder.join("host.so")).context("the compiler wrote no library")?;
            Ok((library, Notes { warnings, folder: folder.to_owned(), ..Notes::default() }))
        },
    )
}

/// Preludes compiled ahead, for a workbench that stays open. Making one costs more than it saves
/// on a single build, so it happens in the background and no build waits for it.
#[derive(Default)]
pub struct Precompiled(Mutex<Option<HashMap<String, TempDir>>>);

impl Precompiled {
    pub fn switch_on(&self) {
        if let Ok(mut known) = self.0.lock() {
            known.get_or_insert_default();
        }
    }

    /// The header to include, if it is ready. The first request starts its compilation.
    fn get(&self, job: &Job, prelude: &str) -> Option<PathBuf> {
        let (mut guard, mut arguments) = (self.0.lock().ok()?, flags(job));
        let (known, key, done) =
            (guard.as_mut()?, digest((prelude, &arguments)), format!("{PRELUDE}.gch"));
        if let Some(folder) = known.get(&key) {
            return folder.path().join(done).exists().then(|| folder.path().join(PRELUDE));
        }
        let path = known.entry(key).or_insert(job.cache.scratch().ok()?).path().to_owned();
        let (prelude, compiler) = (prelude.to_owned(), job.compiler.clone());
        arguments.extend(["-x", "c++-header", PRELUDE, "-o", "draft"].map(String::from));
        std::thread::spawn(move || {
            // On failure builds go on without it, and report the cause themselves.
            if compiler
                .run(&path, [HOOKS, (PRELUDE, &prelude)], arguments, &Program::from_text("", ""))
                .is_ok()
            {
                let _ = std::fs::rename(path.join("draft"), path.join(done));
            }
        });
        None
    }
}
