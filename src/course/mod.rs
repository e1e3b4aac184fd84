//! Lessons and their programs, embedded in the binary or read from a teacher's folder.

mod file;
mod lesson;
pub mod skeleton;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use include_dir::{Dir, include_dir};

use crate::run::{Cure, FindingKind};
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
        let course = Self::load(folder)?;
        ensure!(
            !course.lessons.is_empty(),
            "the course has no .yaml file in its lessons folder. `workbench new NAME` writes one"
        );
        Ok(course)
    }

    fn load(folder: Option<&Path>) -> Result<Self> {
        let mut course = Self { folder: folder.map(Path::to_owned), lessons: Vec::new() };
        let mut names: Vec<PathBuf> = match folder {
            Some(folder) => std::fs::read_dir(folder.join("lessons"))
                .with_context(|| format!("{} has no lessons folder. Give --course the folder that holds lessons/ and kernels/", folder.display()))?
                .flatten()
                .map(|entry| entry.file_name().into())
                .collect(),
            None => LESSONS.files().map(|file| file.path().to_owned()).collect(),
        };
        // Editors keep their drafts in hidden files.
        names.retain(|name| {
            name.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
                && !name.as_os_str().as_encoded_bytes().starts_with(b".")
        });
        names.sort();
        let parse = |name: &PathBuf| {
            let path = Path::new("lessons").join(name);
            let shown = folder.unwrap_or(Path::new("")).join(&path);
            file::parse(&shown.display().to_string(), &course.read(&path)?.unwrap_or_default())
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        let parts = std::thread::scope(|scope| {
            let parts = names.chunks(names.len().div_ceil(threads).max(8));
            let parts: Vec<_> = parts
                .map(|part| scope.spawn(|| part.iter().map(parse).collect::<Vec<_>>()))
                .collect();
            parts
                .into_iter()
                .flat_map(|part| part.join().expect("parsing does not panic"))
                .collect::<Result<Vec<_>>>()
        });
        course.lessons = parts?;
        course.lessons.sort_by_key(|lesson| lesson.number);
        for (index, lesson) in course.lessons.iter().enumerate() {
            if let Some(twin) = course.lessons[..index]
                .iter()
                .find(|other| other.number == lesson.number || other.name == lesson.name)
            {
                bail!(
                    "the lessons {} and {} share a number or a name. Change one",
                    twin.stem(),
                    lesson.stem()
                );
            }
        }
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
        let query = query.to_lowercase();
        let number = query.trim_start_matches("lesson").trim_start_matches('-').parse().ok();
        let named = |lesson: &&Lesson| {
            number == Some(lesson.number) || query == lesson.name || query == lesson.stem()
        };
        self.lessons.iter().find(named).ok_or_else(|| {
            let likeness = |lesson: &Lesson| {
                let is_part = query.len() > 2 && lesson.name.contains(&query);
                let by_id = if number.is_none() {
                    strsim::normalized_damerau_levenshtein(&query, &lesson.id())
                } else {
                    0.0
                };
                strsim::normalized_damerau_levenshtein(&query, &lesson.name)
                    .max(by_id)
                    .max(f64::from(is_part) * 0.8)
            };
            let nearest =
                self.lessons.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            match nearest.filter(|lesson| likeness(lesson) >= 0.5) {
                Some(lesson) => anyhow!(
                    "no lesson is called `{query}`. Did you mean {} ({})?",
                    lesson.name,
                    lesson.id()
                ),
                None => anyhow!(
                    "no lesson is called `{query}`. `workbench list` shows all {}",
                    self.lessons.len()
                ),
            }
        })
    }

    /// The first lesson about this kind of finding.
    pub fn teaching(&self, kind: FindingKind, cure: Option<Cure>) -> Option<&Lesson> {
        let has_the_cure = |lesson: &Lesson| lesson.cure.is_none() || lesson.cure == cure;
        self.lessons.iter().find(|lesson| lesson.teaches.contains(&kind) && has_the_cure(lesson))
    }

    pub fn program(&self, lesson: &Lesson, variant: Variant) -> Result<Program> {
        let path = PathBuf::from(format!("kernels/{}/{variant}.cu", lesson.stem()));
        let text = self.read(&path)?.with_context(|| {
            format!(
                "{} is missing from the course. Write it, or mend the lesson's number and name",
                path.display()
            )
        })?;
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
            let outside = || SourceError::OutsideCourse(path.display().to_string());
            let (Ok(top), Ok(real)) = (folder.canonicalize(), folder.join(path).canonicalize())
            else {
                // A teacher's lesson may use the built-in scenarios.
                return match path.components().all(|part| matches!(part, Component::Normal(_))) {
                    true => {
                        Ok(path.starts_with("kernels/common").then(|| embedded(path)).flatten())
                    }
                    false => Err(outside()),
                };
            };
            return if real.starts_with(top) {
                real.is_file().then(|| read_text(&real)).transpose()
            } else {
                Err(outside())
            };
        }
        Ok(embedded(path))
    }
}

/// The JSON schema of a lesson file.
pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Lesson).as_value())
}

fn embedded(path: &Path) -> Option<String> {
    let file = [("lessons", &LESSONS), ("kernels", &KERNELS)]
        .into_iter()
        .find_map(|(top, dir)| dir.get_file(path.strip_prefix(top).ok()?));
    file?.contents_utf8().map(str::to_owned)
}
