//! What nvcc builds, runs: libraries, several files, flags, and the messages when it does not build.

mod common;

use std::path::PathBuf;

use common::{Ran, Sandbox, data, in_parallel};

fn programs_in(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(data(folder)).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|path| path.extension().unwrap() == "cu").collect();
    assert!(programs.len() > 10);
    programs
}

/// A line that ends in `// <- KIND` must carry the first finding.
fn prints_what_its_nvcc_build_printed(program: &PathBuf, on: &str) {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["check", program.to_str().unwrap(), "--json", "--on", on]);
    if on == "gpu" {
        command.env_remove("CUDA_VISIBLE_DEVICES");
    }
    let json = Ran::from(command.output().unwrap()).json();
    let read = |ending| std::fs::read_to_string(program.with_extension(ending)).unwrap();
    assert_eq!(json["runs"][0]["stdout"], read("txt"), "{program:?}: {}", json["error"]);
    let (text, first) = (read("cu"), &json["findings"][0]);
    for (line, text) in (1..).zip(text.lines()) {
        if let Some((_, kind)) = text.split_once("// <- ") {
            assert!(first["kind"] == kind && first["line"] == line, "{program:?}: {first}");
        }
    }
}

#[test]
fn each_program_prints_on_the_simulator_what_its_nvcc_build_printed() {
    in_parallel(&programs_in("builds"), |path| prints_what_its_nvcc_build_printed(path, "sim"));
}

/// One at a time, since some of them ask whether the GPU is busy.
#[test]
#[ignore = "needs a GPU"]
fn gpu_prints_what_each_nvcc_build_printed() {
    for program in [programs_in("builds"), programs_in("gpu-only")].concat() {
        prints_what_its_nvcc_build_printed(&program, "gpu");
    }
}

#[test]
fn what_the_simulator_lacks_is_named_after_the_output_so_far() {
    let cases = [
        ("tensor_cores", "squaring\n", "line 11 uses tensor cores"),
        ("texture_in_graph", "", "line 15 uses textures"),
        ("child_launch", "", "line 5 uses dynamic parallelism"),
    ];
    in_parallel(&cases, |&(name, output, lack)| {
        let ran = Sandbox::new().run(&["check", &data(&format!("gpu-only/{name}.cu"))]);
        let is_named = ran.stderr.contains(lack) && ran.stderr.contains("A GPU can run it");
        assert!(ran.status == Some(2) && ran.stdout.starts_with(output) && is_named, "{ran:#?}");
    });
}

#[test]
fn several_files_build_together_and_a_missing_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.cpp",
        "#include <cstdio>\nextern \"C\" int base(void);\nint run(int);\nint main() { printf(\"%d\", run(base())); }",
    );
    sandbox.write("base $(x).c", "int base(void) { int class = BASE; return class; }");
    sandbox.write("twice.cu", "__device__ int twice(int x) { return 2 * x; }");
    sandbox.write(
        "run.cu",
        "__device__ int twice(int);\n__managed__ int cell;\n__global__ void k() { cell = twice(cell) + threadIdx.x; }\n\
         int run(int x) { cell = x; k<<<1, 1>>>(); cudaDeviceSynchronize(); return cell; }",
    );
    let check = |more: &[&str]| {
        sandbox.run(&[&["check", "main.cpp", "base $(x).c", "-DBASE=21"], more].concat())
    };
    let whole = check(&["run.cu", "twice.cu", "-rdc=true", "-O2"]);
    assert!(whole.status == Some(0) && whole.stdout.starts_with("42"), "{whole:#?}");
    let (lone, unlinked) = (check(&[]), check(&["run.cu", "twice.cu"]));
    assert!(lone.stderr.contains("run.cu does"), "{lone:#?}");
    assert!(unlinked.stderr.contains("-rdc=true"), "{unlinked:#?}");
}

#[test]
fn a_program_that_does_not_build_is_told_why_on_its_line() {
    let cases = [
        ("int\u{a0}x;", "no-break"),
        ("const char *text = “hi”;", "curly quote"),
        ("%%writefile a.cu", "notebook"),
        ("// nvcc-flags: -Wall", "-Xcompiler"),
        ("__global__ void k() { printf(\"hi\"); }", "#include <stdio.h>"),
        ("__global__ void k(int *a) { *a = rand(); }", "rand"),
        ("__global__ void a() {} __global__ void b() { a(); }", "__global__"),
        ("void f() {} void g() { f<<<1, 1>>>(); }", "cannot be configured"),
        ("#include <no/such.hpp>", "no/such.hpp"),
    ];
    in_parallel(&cases, |(line, cause)| {
        let sandbox = Sandbox::new();
        sandbox.write("a.cu", format!("// first\n{line}\nint main() {{}}\n"));
        let ran = sandbox.run(&["check", "a.cu"]);
        let is_told = ran.stderr.contains(cause) && ran.stderr.contains("a.cu:2");
        assert!(ran.status == Some(2) && is_told, "{line}: {}", ran.stderr);
    });
}

#[test]
fn a_missing_library_is_named_and_no_flag_is_dropped_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", "extern \"C\" int cublasInit();\nint main() { return cublasInit(); }");
    sandbox.write("b.cu", "int main() {}");
    let (unlinked, named) =
        (sandbox.run(&["check", "a.cu"]), sandbox.run(&["check", "b.cu", "-o", "b"]));
    assert!(unlinked.stderr.contains("-lcublas"), "{unlinked:#?}");
    assert!((named.stdout + &named.stderr).contains("has no effect"));
}

#[test]
fn input_reaches_a_program_however_it_reads_it() {
    let ways = ["fopen(\"/dev/stdin\", \"r\")", "fdopen(0, \"r\")", "stdin"];
    in_parallel(&ways, |way| {
        let sandbox = Sandbox::new();
        let main = format!(
            "int main() {{ int n = 0; fscanf({way}, \"%d\", &n); printf(\"%d\", 2 * n); }}"
        );
        sandbox.write("a.cu", format!("#include <cstdio>\n{main}"));
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, b"21\n").unwrap();
        drop(writer);
        let output = sandbox.command(&["check", "a.cu"]).stdin(reader).output().unwrap();
        assert!(output.stdout.starts_with(b"42"), "{way}: {output:?}");
    });
}

#[test]
fn an_include_is_followed_through_a_linked_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("course/common.h", "const int ANSWER = 42;");
    sandbox
        .write("course/week/a.cu", "#include \"../common.h\"\nint main() { return ANSWER != 42; }");
    std::os::unix::fs::symlink("course/week", sandbox.path().join("now")).unwrap();
    let ran = sandbox.run(&["check", "now/a.cu"]);
    assert_eq!(ran.status, Some(0), "{ran:#?}");
}
