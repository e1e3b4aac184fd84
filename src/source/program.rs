//! A main file and the local headers that it reaches, held in memory.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::token::{Token, directives, tokenize};
use crate::run::Site;

pub const MAX_FILE_BYTES: u64 = 4 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 64;
pub const MAX_FILES: usize = 1000;

/// A program that has none of these does not read its standard input.
pub const INPUT_WORDS: [&str; 10] = [
    "scanf",
    "scanf_s",
    "cin",
    "wcin",
    "stdin",
    "getchar",
    "gets",
    "read",
    "STDIN_FILENO",
    "\"/dev/stdin\"",
];

const WORKBENCH_HEADER: &str = include_str!("../../kernels/common/workbench.h");

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cannot read {}: {cause}. Check the path and its permissions", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{} is larger than the limit of 4 MiB. Keep large data in a file that the program reads", .0.display())]
    TooLarge(PathBuf),
    #[error("{0} is more than {MAX_INCLUDE_DEPTH} includes deep. Flatten the chain of headers")]
    TooDeep(String),
    #[error("the program includes more than {MAX_FILES} local files. Check a smaller part of it")]
    TooManyFiles,
    #[error("{0} is outside the course. Move it into the course's kernels folder")]
    OutsideCourse(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// The path as messages show it.
    pub name: String,
    /// With `\n` line ends and no byte-order mark.
    pub text: String,
    /// For each line that includes a local header, that header's index in the program.
    pub includes: BTreeMap<u32, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// The main file comes first.
    pub files: Vec<SourceFile>,
}

/// Reads the file at a path, or gives `None` if there is none.
pub type Reader<'a> = &'a dyn Fn(&Path) -> Result<Option<String>, SourceError>;

impl Program {
    /// A program on disk.
    pub fn read(path: &Path, include_dirs: &[PathBuf]) -> Result<Self, SourceError> {
        let reader = |path: &Path| path.is_file().then(|| read_text(path)).transpose();
        Self::gather(path, read_text(path)?, include_dirs, &reader)
    }

    /// A program with no local header but `workbench.h`.
    pub fn from_text(name: &str, text: &str) -> Self {
        Self::gather(Path::new(name), text.to_owned(), &[], &|_| Ok(None))
            .expect("with no reader, no limit can be reached")
    }

    /// Follows includes as a compiler does: beside the includer, then in `include_dirs`.
    /// `workbench.h` is always found.
    pub fn gather(
        path: &Path,
        text: String,
        include_dirs: &[PathBuf],
        read: Reader,
    ) -> Result<Self, SourceError> {
        let mut program = Self { files: Vec::new() };
        program.add(path, text, include_dirs, read, 0)?;
        Ok(program)
    }

    fn add(
        &mut self,
        path: &Path,
        text: String,
        dirs: &[PathBuf],
        read: Reader,
        depth: usize,
    ) -> Result<usize, SourceError> {
        let (index, name) = (self.files.len(), path.display().to_string());
        if depth > MAX_INCLUDE_DEPTH {
            return Err(SourceError::TooDeep(name));
        } else if index == MAX_FILES {
            return Err(SourceError::TooManyFiles);
        }
        let includes: Vec<_> = directives(&tokenize(&text)).filter_map(Include::parse).collect();
        self.files.push(SourceFile { name, text, includes: BTreeMap::new() });
        for include in includes {
            let beside = path.parent().filter(|_| include.quoted);
            let folders = beside.into_iter().chain(dirs.iter().map(PathBuf::as_path));
            let built_in = (include.name == "workbench.h").then_some(Path::new(""));
            for candidate in
                built_in.into_iter().chain(folders).map(|folder| tidy(&folder.join(&include.name)))
            {
                let found =
                    match self.files.iter().position(|file| Path::new(&file.name) == candidate) {
                        Some(known) => Some(known),
                        None => {
                            let text = if built_in.is_some() {
                                Some(WORKBENCH_HEADER.to_owned())
                            } else {
                                read(&candidate)?
                            };
                            text.map(|text| self.add(&candidate, text, dirs, read, depth + 1))
                                .transpose()?
                        }
                    };
                if let Some(header) = found {
                    self.files[index].includes.insert(include.line, header);
                    break;
                }
            }
        }
        Ok(index)
    }

    pub fn main(&self) -> &SourceFile {
        &self.files[0]
    }

    /// Whether any of the words stands in the program, outside comments and strings.
    pub fn mentions(&self, words: &[&str]) -> bool {
        let is_in = |text: &str| tokenize(text).iter().any(|token| words.contains(&token.text));
        self.files
            .iter()
            .any(|file| words.iter().any(|word| file.text.contains(word)) && is_in(&file.text))
    }

    pub fn file_at(&self, site: &Site) -> Option<&SourceFile> {
        match &site.header {
            Some(header) => self.files.iter().find(|file| *file.name == **header),
            None => Some(self.main()),
        }
    }

    /// The site of a line in the file that a compiler or debugger calls `name`.
    pub fn site(&self, name: &str, line: u32) -> Option<Site> {
        let index = self.files.iter().position(|file| file.name == name)?;
        Some(self.site_in(index, line))
    }

    pub fn site_in(&self, file: usize, line: u32) -> Site {
        Site { header: (file > 0).then(|| self.files[file].name.as_str().into()), line }
    }

    pub fn line(&self, site: &Site) -> Option<&str> {
        self.file_at(site)?.text.lines().nth((site.line as usize).checked_sub(1)?)
    }
}

/// An `#include` directive.
pub struct Include {
    pub name: String,
    pub quoted: bool,
    pub line: u32,
}

impl Include {
    pub fn parse(directive: &[Token]) -> Option<Self> {
        let [hash, keyword, target @ ..] = directive else { return None };
        if keyword.text != "include" {
            return None;
        }
        let spelled: String = target.iter().map(|token| token.text).collect();
        let quoted = spelled.starts_with('"');
        let name = spelled.strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?;
        Some(Self { name: name.to_owned(), quoted, line: hash.line })
    }
}

/// Folds `.` and `..`, so that a header reached by two routes is one file.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// A text file as people save it, within the size limit.
pub fn read_text(path: &Path) -> Result<String, SourceError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| SourceError::Unreadable { path: path.to_owned(), cause })?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(SourceError::TooLarge(path.to_owned()));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
