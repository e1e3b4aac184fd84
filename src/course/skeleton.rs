//! A new lesson that works as it stands, for a teacher to change.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Course, file, schema};

/// Writes the lesson into the course in `folder`, which need not exist yet. Gives the new files.
pub fn create(folder: &Path, name: &str) -> Result<Vec<PathBuf>> {
    ensure!(
        file::is_name(name),
        "`{name}` cannot name a lesson. Use lower-case letters, digits and hyphens, as in `lost-update`"
    );
    let known = if folder.join("lessons").is_dir() {
        Course::load(Some(folder))?.lessons
    } else {
        Vec::new()
    };
    ensure!(
        known.iter().all(|lesson| lesson.name != name),
        "{} already has a lesson called {name}. Choose another name",
        folder.display()
    );
    let number = known.last().map_or(1, |last| last.number.saturating_add(1));
    let (stem, program) = (format!("{number:02}-{name}"), include_str!("skeleton.cu"));
    let lesson =
        include_str!("skeleton.yaml").replace("NUMBER", &number.to_string()).replace("NAME", name);
    let files = [
        (format!("kernels/{stem}/broken.cu"), program.replace("BLOCKS", "n / 256")),
        (format!("kernels/{stem}/fixed.cu"), program.replace("BLOCKS", "(n + 255) / 256")),
        (format!("lessons/{stem}.yaml"), lesson),
        ("lessons/lesson.schema.json".to_owned(), schema()),
    ];
    let mut written = Vec::new();
    for (name, text) in files {
        let path = folder.join(&name);
        if name.ends_with(".json") && path.exists() {
            continue;
        }
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::File::create_new(&path)?.write_all(text.as_bytes())
        };
        write().with_context(|| {
            format!(
                "cannot create {}. Move what is there, or choose another --course",
                path.display()
            )
        })?;
        written.push(path);
    }
    Ok(written)
}
