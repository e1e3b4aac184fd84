//! The system's C++ compiler.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow};

use super::CompileError;
use super::cache::{ToolStamp, no_room};
use super::messages::Messages;
use crate::run::CompilerMessage;
use crate::source::Program;

/// Bounds on a compiler that a hostile template or include sends astray.
const MAX_CPU_SECONDS: u64 = 120;
const MAX_DATA_BYTES: u64 = 8 << 30;

#[derive(Clone, Debug, Hash)]
pub struct HostCompiler {
    path: PathBuf,
    /// The rest of `$CXX`, as in `ccache g++`.
    leading_arguments: Vec<String>,
    stamp: ToolStamp,
}

impl HostCompiler {
    /// `$CXX`, or else `c++`.
    pub fn find() -> Result<Self> {
        let setting = std::env::var("CXX")
            .ok()
            .filter(|setting| !setting.trim().is_empty())
            .unwrap_or("c++".into());
        let mut words = match Path::new(&setting).is_file() {
            true => vec![setting.clone()],
            false => shlex::split(&setting).unwrap_or_default(),
        };
        let path = words.first().and_then(|name| which::which(name).ok()).with_context(|| {
            format!("no C++ compiler was found as `{setting}`. Install g++ or clang++ (`sudo apt install g++`), or set CXX to one")
        })?;
        Ok(Self { stamp: ToolStamp::of(&path), path, leading_arguments: words.split_off(1) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The first line of `--version`.
    pub fn version(&self) -> Result<String> {
        let output = self.command().arg("--version").output()?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned())
    }

    /// The compiler itself, for nvcc, which takes no wrapper such as `ccache` before it.
    pub fn executable(&self) -> PathBuf {
        let wrapped = self.leading_arguments.iter().find(|word| !word.starts_with('-'));
        wrapped.and_then(|name| which::which(name).ok()).unwrap_or_else(|| self.path.clone())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        limit(&mut command).args(&self.leading_arguments);
        command
    }

    /// Writes `files` into `folder` and runs the compiler there. Returns its warnings.
    pub fn run<'f>(
        &self,
        folder: &Path,
        files: impl IntoIterator<Item = (&'f str, &'f str)>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        program: &Program,
    ) -> Result<Vec<CompilerMessage>, CompileError> {
        self.finish(self.start(folder, files, arguments)?, folder, program)
    }

    pub fn start<'f>(
        &self,
        folder: &Path,
        files: impl IntoIterator<Item = (&'f str, &'f str)>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Child> {
        write_all(folder, files)?;
        let mut command = self.command();
        command.args(arguments).current_dir(folder).env("TMPDIR", folder);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        command.spawn().with_context(|| {
            format!("cannot run {}. Set CXX to a working C++ compiler", self.path.display())
        })
    }

    /// Closes its input, and waits for it.
    pub fn finish(
        &self,
        compiler: Child,
        folder: &Path,
        program: &Program,
    ) -> Result<Vec<CompilerMessage>, CompileError> {
        let output = compiler.wait_with_output().context("cannot wait for the compiler")?;
        outcome(
            &self.path,
            output.status,
            &String::from_utf8_lossy(&output.stderr),
            folder,
            program,
        )
    }
}

/// The default linker takes longer over the C++ library's symbols than the compiler takes over a lesson.
pub fn quick_linker() -> Option<String> {
    which::which("ld.gold").is_ok().then(|| "-fuse-ld=gold".to_owned())
}

pub fn write_all<'f>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'f str, &'f str)>,
) -> Result<()> {
    files
        .into_iter()
        .try_for_each(|(name, text)| std::fs::write(folder.join(name), text))
        .with_context(|| no_room(folder))
}

pub fn limit(compiler: &mut Command) -> &mut Command {
    let limit = |resource, most| {
        // SAFETY: a plain system call. It fails only where a lower limit already stands.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    };
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe {
        compiler.env("LC_ALL", "C").stdin(Stdio::null()).pre_exec(move || {
            limit(libc::RLIMIT_CPU, MAX_CPU_SECONDS);
            limit(libc::RLIMIT_DATA, MAX_DATA_BYTES);
            Ok(())
        })
    }
}

/// The warnings of a compiler that succeeded.
pub fn outcome(
    compiler: &Path,
    status: ExitStatus,
    log: &str,
    folder: &Path,
    program: &Program,
) -> Result<Vec<CompilerMessage>, CompileError> {
    let messages = Messages::parse(log, program);
    if status.success() {
        Ok(messages.warnings)
    } else if log.contains("No space left on device") {
        Err(anyhow!(no_room(folder)).into())
    } else if messages.errors.is_empty() {
        let summary: Vec<_> = log.lines().take(10).collect();
        Err(anyhow!("{} failed ({status}):\n{}", compiler.display(), summary.join("\n")).into())
    } else {
        Err(CompileError::Rejected(messages.errors))
    }
}
