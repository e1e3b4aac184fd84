//! Where toolkits are installed: by NVIDIA's installer, a distribution, conda, pip or a cluster's modules.

use std::env;
use std::path::{Path, PathBuf};

use super::fetch;

/// Each is a set of folders that may make up one toolkit. What the user named comes first.
pub fn candidates() -> impl Iterator<Item = Vec<PathBuf>> {
    let variables = [
        "CUDA_HOME",
        "CUDA_PATH",
        "CUDA_ROOT",
        "CUDA_DIR",
        "EBROOTCUDA",
        "CONDA_PREFIX",
        "VIRTUAL_ENV",
    ];
    let named = variables
        .into_iter()
        .filter_map(env::var_os)
        .filter_map(|folder| std::path::absolute(folder).ok());
    let on_path = ["nvcc", "python3"].into_iter().filter_map(|tool| which::which(tool).ok());
    let linked = on_path.flat_map(|tool| [tool.canonicalize().unwrap_or_default(), tool]);
    let beside_tools = linked.filter_map(|tool| Some(tool.parent()?.parent()?.to_owned()));
    let usual = ["/usr/local/cuda", "/opt/cuda", "/usr/local", "/usr"].map(PathBuf::from);
    let searched: Vec<_> =
        env::var_os("LD_LIBRARY_PATH").iter().flat_map(env::split_paths).collect();
    let beside_libraries = searched
        .into_iter()
        .filter(|folder| folder.is_absolute())
        .filter_map(|folder| Some(folder.parent()?.to_owned()));
    let roots = named
        .chain(beside_tools)
        .chain(usual)
        .chain(children(Path::new("/usr/local"), "cuda-"))
        .chain(env::home_dir().map(|home| home.join(".local")))
        .chain(beside_libraries);
    let fetched = [13, 12].into_iter().filter_map(|major| fetch::folder(major, "cuda").ok());
    let with_packages = |root: PathBuf| {
        let pythons = children(&root.join("lib"), "python3");
        let packages = pythons
            .into_iter()
            .flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
        std::iter::once(vec![root]).chain(packages.map(|folder| pip_prefixes(&folder)))
    };
    roots.flat_map(with_packages).chain(fetched.map(|folder| pip_prefixes(&folder)))
}

/// pip keeps all of CUDA 13 in one folder, and each part of CUDA 12 in its own.
pub fn pip_prefixes(packages: &Path) -> Vec<PathBuf> {
    let (nvidia, whole) = (packages.join("nvidia"), packages.join("nvidia/cu13"));
    if whole.is_dir() { vec![whole] } else { children(&nvidia, "") }
}

fn folders(prefixes: &[PathBuf], names: &[&str]) -> Vec<PathBuf> {
    let target = format!(
        "targets/{}-linux",
        if cfg!(target_arch = "aarch64") { "sbsa" } else { env::consts::ARCH }
    );
    let tops = prefixes.iter().flat_map(|prefix| [prefix.join(&target), prefix.clone()]);
    tops.flat_map(|top| names.iter().map(move |name| top.join(name)))
        .filter(|folder| folder.is_dir())
        .collect()
}

pub fn include_folders(prefixes: &[PathBuf]) -> Vec<PathBuf> {
    folders(prefixes, &["include", "include/cccl"])
}

pub fn library_folders(prefixes: &[PathBuf]) -> Vec<PathBuf> {
    folders(prefixes, &["lib64", "lib", &format!("lib/{}-linux-gnu", env::consts::ARCH)])
}

/// The entries of `folder` whose names start with `prefix`, last name first.
pub fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut found: Vec<_> = named.map(|entry| entry.path()).collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}
