//! Where a user's work on a course is kept, and how files there are written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::advised;
use crate::course::Course;

/// A course's own folder in the user's data folder. It may not exist yet.
#[derive(Clone, Debug)]
pub struct Folder(Option<PathBuf>);

impl Folder {
    pub fn of(course: &Course) -> Self {
        let data = etcetera::choose_base_strategy().ok().map(|base| base.data_dir());
        let name = course.folder().map_or("built-in".to_owned(), course_name);
        Self(data.map(|data| data.join("cuda-workbench").join(name)))
    }

    pub fn path(&self) -> Result<&Path> {
        self.0.as_deref().context("there is no home folder. Set HOME to one")
    }

    /// Creates the folder, and keeps other workbenches out of it while the lock lives.
    pub fn lock(&self) -> Result<Lock> {
        let folder = self.path()?;
        advised(fs::create_dir_all(folder), "create", folder)?;
        let path = folder.join("lock");
        let file = File::options().create(true).append(true).open(&path);
        let _file = advised(file.and_then(|file| file.lock().map(|()| file)), "lock", &path)?;
        Ok(Lock { _file, draft: folder.join("draft") })
    }
}

/// Two teachers' folders may share a name, so the whole path goes into it.
fn course_name(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let hash = blake3::hash(folder.as_os_str().as_encoded_bytes()).to_hex();
    format!("{}-{}", folder.file_name().unwrap_or_default().display(), &hash[..8])
}

pub struct Lock {
    _file: File,
    /// One name for every draft, so that a kill in mid-save leaves nothing to pile up.
    draft: PathBuf,
}

impl Lock {
    /// Whatever happens, the file holds all of the old text or all of the new.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        let write = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut draft = File::create(&self.draft)?;
            draft.write_all(text.as_bytes())?;
            draft.sync_data()?;
            fs::rename(&self.draft, path)
        };
        let written = write().inspect_err(|_: &io::Error| drop(fs::remove_file(&self.draft)));
        advised(written, "write", path)
    }

    /// Moves `a.cu` to the first free name like `a.TAG-1.cu`.
    pub fn set_aside(&self, path: &Path, tag: &str) -> Result<PathBuf> {
        let ending = path.extension().unwrap_or_default().display();
        let aside = (1u64..)
            .map(|number| path.with_extension(format!("{tag}-{number}.{ending}")))
            .find(|name| name.symlink_metadata().is_err())
            .expect("some number is free");
        advised(fs::rename(path, &aside), "move", path)?;
        Ok(aside)
    }
}
