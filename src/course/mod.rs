//! Lessons and their programs, embedded in the binary or read from a teacher's folder.

mod lesson;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use include_dir::{Dir, include_dir};

use crate::source::{Program, SourceError, read_text};
pub use lesson::*;

static LESSONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");
static KERNELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

#[derive(Debug)]
pub struct Course {
    /// `None` for the built-in course.
    folder: Option<PathBuf>,
    lessons: Vec<Lesson>,
}

impl Course {
    /// The course in `folder`, or the built-in one.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let mut course = Self { folder: folder.map(Path::to_owned), lessons: Vec::new() };
        let names: Vec<PathBuf> = match folder {
            Some(folder) => std::fs::read_dir(folder.join("lessons"))?
                .flatten()
                .map(|entry| entry.file_name().into())
                .collect(),
            None => LESSONS.files().map(|file| file.path().to_owned()).collect(),
        };
        for name in
            names.iter().filter(|name| name.extension().is_some_and(|ending| ending == "yaml"))
        {
            let text = course.read(&Path::new("lessons").join(name))?.unwrap_or_default();
            course
                .lessons
                .push(serde_yaml::from_str(&text).with_context(|| name.display().to_string())?);
        }
        course.lessons.sort_by_key(|lesson| lesson.number);
        Ok(course)
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// In order of number.
    pub fn lessons(&self) -> &[Lesson] {
        &self.lessons
    }

    /// Takes `lesson-3`, `3` or `shadowed-index`.
    pub fn find(&self, query: &str) -> Result<&Lesson> {
        let named = |lesson: &&Lesson| {
            [lesson.id(), lesson.number.to_string(), lesson.name.clone()]
                .iter()
                .any(|name| name == query)
        };
        self.lessons.iter().find(named).ok_or_else(|| anyhow!("no lesson is called {query}"))
    }

    pub fn program(&self, lesson: &Lesson, variant: Variant) -> Result<Program> {
        let path = PathBuf::from(format!("kernels/{}/{variant}.cu", lesson.stem()));
        let text = self.read(&path)?.with_context(|| format!("{} is missing", path.display()))?;
        Ok(Program::gather(&path, text, &["kernels/common".into()], &|path| self.read(path))?)
    }

    /// A learner's own file, with the lesson's headers whatever lies beside it.
    pub fn attempt(&self, lesson: &Lesson, path: &Path) -> Result<Program> {
        let folders = [format!("kernels/{}", lesson.stem()).into(), "kernels/common".into()];
        let in_course =
            |path: &Path| if path.starts_with("kernels") { self.read(path) } else { Ok(None) };
        Ok(Program::gather(path, read_text(path)?, &folders, &in_course)?)
    }

    /// A file by its path from the top of the course, such as `lessons/recordings/01-oversized-block.json`.
    pub fn read(&self, path: &Path) -> Result<Option<String>, SourceError> {
        if let Some(folder) = &self.folder {
            let path = folder.join(path);
            return path.is_file().then(|| read_text(&path)).transpose();
        }
        let file = [("lessons", &LESSONS), ("kernels", &KERNELS)]
            .into_iter()
            .find_map(|(top, dir)| dir.get_file(path.strip_prefix(top).ok()?));
        Ok(file.and_then(|file| file.contents_utf8()).map(str::to_owned))
    }
}
