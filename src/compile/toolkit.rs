//! Where NVRTC and nvcc are installed: a system toolkit, `CUDA_HOME`, conda or pip.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// The major versions that we can use, newest first.
const MAJORS: [u32; 2] = [13, 12];

const HOW_TO_GET: &str = "Install the CUDA toolkit, or `conda install -c conda-forge cuda-nvrtc`, or \
    `pip install nvidia-cuda-nvrtc` (`nvidia-cuda-nvrtc-cu12` for a CUDA 12 driver); or set CUDA_HOME";

/// The NVRTC library to use with a driver for CUDA `driver_cuda`, such as 13000.
/// A driver loads code from every NVRTC of its own major version or an older one.
pub fn find_nvrtc(driver_cuda: Option<u32>) -> Result<PathBuf> {
    let folders = library_folders();
    let candidates = folders.iter().flat_map(|folder| {
        MAJORS.map(|major| (major, folder.join(format!("libnvrtc.so.{major}"))))
    });
    let mut too_new = None;
    for (major, path) in candidates.filter(|(_, path)| path.is_file()) {
        match driver_cuda {
            Some(driver) if major > driver / 1000 => {
                too_new = too_new.or(Some((major, driver / 1000)))
            }
            _ => return Ok(path),
        }
    }
    match too_new {
        Some((nvrtc, driver)) => bail!(
            "NVRTC {nvrtc} is newer than the driver, which supports CUDA {driver}. Update the driver, or install NVRTC {driver} and set CUDA_HOME to it"
        ),
        None => bail!("NVRTC (libnvrtc.so.12 or .13) was not found. {HOW_TO_GET}"),
    }
}

pub fn find_nvcc() -> Result<PathBuf> {
    match roots().iter().map(|root| root.join("bin/nvcc")).find(|nvcc| nvcc.is_file()) {
        Some(nvcc) => Ok(nvcc),
        None => bail!(
            "nvcc was not found. Install the CUDA toolkit and put its bin folder on PATH, or set CUDA_HOME"
        ),
    }
}

/// The toolkit's headers that go with this NVRTC.
pub fn include_folders(nvrtc: &Path) -> Result<[PathBuf; 3]> {
    let root = nvrtc.ancestors().nth(2).unwrap_or(nvrtc);
    // pip keeps each part of CUDA 12 in a folder of its own.
    let near = [root.to_owned(), root.join(target_folder()), root.with_file_name("cuda_runtime")];
    let mut folders = near.into_iter().map(|folder| folder.join("include"));
    match folders.find(|folder| folder.join("cooperative_groups.h").is_file()) {
        Some(folder) => Ok([folder.join("cccl"), folder, root.with_file_name("cuda_cccl/include")]),
        None => bail!(
            "cooperative groups need the CUDA toolkit's headers, and {} has none. Install the whole toolkit (or conda's cuda-cudart-dev), or use `--on sim`",
            root.display()
        ),
    }
}

fn target_folder() -> String {
    format!("targets/{}-linux", env::consts::ARCH)
}

/// What the user named comes first.
fn roots() -> Vec<PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"]
        .into_iter()
        .filter_map(env::var_os)
        .map(PathBuf::from);
    let on_path = ["nvcc", "python3"]
        .into_iter()
        .filter_map(|tool| Some(which::which(tool).ok()?.parent()?.parent()?.to_owned()));
    let usual = ["/usr/local/cuda", "/opt/cuda", "/usr/local", "/usr"].map(PathBuf::from);
    let versioned = children(Path::new("/usr/local"), "cuda-");
    named
        .chain(on_path)
        .chain(usual)
        .chain(versioned)
        .chain(env::home_dir().map(|home| home.join(".local")))
        .collect()
}

fn library_folders() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for root in roots() {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        folders.extend([
            root.join("lib64"),
            root.join("lib"),
            root.join(target_folder()).join("lib"),
            root.join(multiarch),
        ]);
        for python in children(&root.join("lib"), "python3") {
            for packages in ["site-packages", "dist-packages"] {
                folders.extend(
                    ["cu13", "cuda_nvrtc"]
                        .map(|wheel| python.join(packages).join("nvidia").join(wheel).join("lib")),
                );
            }
        }
    }
    folders.extend(
        env::var_os("LD_LIBRARY_PATH")
            .iter()
            .flat_map(env::split_paths)
            .filter(|folder| folder.is_absolute()),
    );
    folders
}

/// The entries of `folder` whose names start with `prefix`, last name first.
pub fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}
