fn main() -> std::process::ExitCode {
    cuda_workbench::cli::main()
}
