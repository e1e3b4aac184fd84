//! Fetching a part of the toolkit, with a stand-in for pip.

mod common;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use common::{Ran, Sandbox, eventually};

/// It counts its installs, and waits in the middle of one for as long as the file `hold` is there.
const PIP: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
case "$*" in *--version) exit 0;; *--require-hashes*) ;; *) exit 1;; esac
for target; do :; done
[ -e "$HOME/no-network" ] && { echo "ERROR: no route" >&2; exit 1; }
mkdir -p "$target/nvidia/cu13/include" "$target/nvidia/cu13/lib"
echo >> "$HOME/installs"
while [ -e "$HOME/hold" ]; do sleep 0.01; done
touch "$target/nvidia/cu13/include/cufft.h" "$target/nvidia/cu13/lib/libcufft.so.12"
"#;

/// A machine whose toolkit lacks cuFFT.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION 13000\n");
    for name in ["bin/nvcc", "include/crt/host_config.h", "lib/libcudart.so.13"] {
        sandbox.write(&format!("cuda/{name}"), "");
    }
    let pip = sandbox.write("pip.sh", PIP);
    std::fs::set_permissions(&pip, PermissionsExt::from_mode(0o755)).unwrap();
    symlink(pip, sandbox.write("bin/keep", "").with_file_name("pip")).unwrap();
    sandbox
}

fn setup(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(&["setup", "cufft"]);
    for (name, folder) in [("CUDA_HOME", "cuda"), ("PATH", "bin"), ("XDG_CACHE_HOME", "cache")] {
        command.env(name, sandbox.path().join(folder));
    }
    command.env("CXX", which::which("c++").unwrap());
    command.env_remove("WORKBENCH_OFFLINE").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn installs(sandbox: &Sandbox) -> usize {
    std::fs::read(sandbox.path().join("installs")).map_or(0, |lines| lines.len())
}

#[test]
fn sixty_at_once_fetch_once_and_a_killed_fetch_leaves_nothing_half_done() {
    let sandbox = machine();
    let hold = sandbox.write("hold", "");
    let mut killed = setup(&sandbox).spawn().unwrap();
    eventually(|| "pip's start".to_owned(), || installs(&sandbox) == 1);
    killed.kill().unwrap();
    killed.wait().unwrap();
    std::fs::remove_file(hold).unwrap();
    let crowd: Vec<_> = (0..60).map(|_| setup(&sandbox).spawn().unwrap()).collect();
    let results: Vec<Ran> =
        crowd.into_iter().map(|it| it.wait_with_output().unwrap().into()).collect();
    assert!(results.iter().all(|ran| ran.status == Some(0)), "{results:#?}");
    assert!(results.iter().any(|ran| ran.stderr.contains("NVIDIA's licence")));
    assert_eq!(installs(&sandbox), 2);
    let kept = std::fs::read_dir(sandbox.path().join("cache/workbench-toolkits")).unwrap();
    assert!(kept.flatten().all(|entry| !entry.file_name().to_string_lossy().starts_with("draft")));
}

#[test]
fn a_fetch_that_cannot_be_made_says_what_to_do() {
    let sandbox = machine();
    let refusal = |command: &mut Command| {
        let ran = Ran::from(command.output().unwrap());
        assert_eq!((ran.status, ran.stderr.matches("still run").count()), (Some(2), 1), "{ran:#?}");
        ran.stderr
    };
    assert!(refusal(setup(&sandbox).env("WORKBENCH_OFFLINE", "1")).contains("WORKBENCH_OFFLINE"));
    assert!(refusal(setup(&sandbox).env("PATH", "/nowhere")).contains("Install pip"));
    sandbox.write("no-network", "");
    assert!(refusal(&mut setup(&sandbox)).contains("no route"));
    assert_eq!(installs(&sandbox), 0);
}

#[test]
fn recordings_need_no_toolkit_and_fetch_none() {
    let sandbox = machine();
    let mut command = sandbox.command(&["run", "3"]);
    command.env_remove("CUDA_HOME").env_remove("WORKBENCH_OFFLINE");
    let ran = Ran::from(command.env("PATH", sandbox.path().join("bin")).output().unwrap());
    assert!(ran.status == Some(0) && ran.stdout.contains("recorded"), "{ran:#?}");
    assert_eq!(installs(&sandbox), 0);
}
