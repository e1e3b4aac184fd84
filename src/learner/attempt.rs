//! The learner's own copy of each broken program.

use std::path::PathBuf;

use anyhow::Result;

use super::folder::Folder;
use crate::course::{Course, Lesson, Variant};
use crate::source::read_text;

/// No call here ever destroys a file that the learner has edited.
pub struct Attempts<'c> {
    course: &'c Course,
    folder: Folder,
}

#[derive(Debug)]
pub struct Reset {
    pub path: PathBuf,
    /// Where the learner's edits went. `None` if there were none.
    pub backup: Option<PathBuf>,
}

impl<'c> Attempts<'c> {
    pub fn of(course: &'c Course) -> Self {
        Self { course, folder: Folder::of(course) }
    }

    /// Each attempt has a folder to itself, so that watching the folder sees only its saves.
    fn path(&self, lesson: &Lesson) -> Result<PathBuf> {
        Ok(self.folder.path()?.join(&lesson.name).join("attempt.cu"))
    }

    /// The attempt's path, if it has been started.
    pub fn started(&self, lesson: &Lesson) -> Option<PathBuf> {
        self.path(lesson).ok().filter(|path| path.exists())
    }

    /// The attempt's path. The first call copies the broken program there.
    pub fn start(&self, lesson: &Lesson) -> Result<PathBuf> {
        if let Some(path) = self.started(lesson) {
            return Ok(path);
        }
        let (path, lock) = (self.path(lesson)?, self.folder.lock()?);
        if !path.exists() {
            lock.write(&path, &self.broken_text(lesson)?)?;
        }
        Ok(path)
    }

    /// Puts the broken program back, and keeps the learner's edits beside it.
    pub fn reset(&self, lesson: &Lesson) -> Result<Reset> {
        let (path, broken) = (self.path(lesson)?, self.broken_text(lesson)?);
        let lock = self.folder.lock()?;
        let edited = path.exists() && read_text(&path).ok().is_none_or(|text| text != broken);
        let backup = edited.then(|| lock.set_aside(&path, "backup")).transpose()?;
        lock.write(&path, &broken)?;
        Ok(Reset { path, backup })
    }

    fn broken_text(&self, lesson: &Lesson) -> Result<String> {
        Ok(self.course.program(lesson, Variant::Broken)?.main().text.clone())
    }
}
