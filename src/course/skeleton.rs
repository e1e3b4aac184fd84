//! A new lesson or exercise that works as it stands, for a teacher to change.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Course, Kind, file, schema};

/// The text of its YAML file, and its programs by their names.
fn template(kind: Kind) -> (&'static str, Vec<(&'static str, String)>) {
    match kind {
        Kind::Lesson => {
            let with = |blocks| include_str!("templates/lesson.cu").replace("BLOCKS", blocks);
            let programs =
                vec![("broken.cu", with("n / 256")), ("fixed.cu", with("(n + 255) / 256"))];
            (include_str!("templates/lesson.yaml"), programs)
        }
        Kind::Exercise => {
            let with = |body| include_str!("templates/exercise.cu").replace("BODY", body);
            let solution =
                "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) values[i] *= 2;";
            let programs = vec![
                ("skeleton.cu", with("  // Double this thread's element.")),
                ("solution.cu", with(solution)),
                ("exercise.h", include_str!("templates/exercise.h").to_owned()),
            ];
            (include_str!("templates/exercise.yaml"), programs)
        }
    }
}

/// Writes it into the course in `folder`, which need not exist yet. Gives the new files.
pub fn create(folder: &Path, kind: Kind, name: &str) -> Result<Vec<PathBuf>> {
    ensure!(
        file::is_name(name),
        "`{name}` cannot name the {kind}. Use lower-case letters, digits and hyphens, as in `lost-update`"
    );
    let known = if folder.join("lessons").is_dir() {
        Course::load(Some(folder))?.contents
    } else {
        Vec::new()
    };
    ensure!(
        known.iter().all(|lesson| lesson.name != name),
        "{} already has something called {name}. Choose another name",
        folder.display()
    );
    let numbers = known.iter().filter(|it| it.kind == kind).map(|it| it.number);
    let number = numbers.max().map_or(1, |last| last.saturating_add(1));
    let (stem, (yaml, programs)) = (format!("{number:02}-{name}"), template(kind));
    let [kernels, lessons] = ["kernels", "lessons"].map(|top| folder.join(top).join(kind.folder()));
    let mut files: Vec<_> =
        programs.into_iter().map(|(file, text)| (kernels.join(&stem).join(file), text)).collect();
    let yaml = yaml.replace("NUMBER", &number.to_string()).replace("NAME", name);
    files.push((lessons.join(format!("{stem}.yaml")), yaml));
    let schema_path = folder.join(format!("lessons/{kind}.schema.json"));
    if !schema_path.exists() {
        files.push((schema_path, schema(kind)));
    }
    let mut written = Vec::new();
    for (path, text) in files {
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
