/// The simulator's cores make and drop many small things at once. A worker also keeps its own data
/// apart from the heap of the program that it runs, which that program may overrun.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cuda_workbench::cli::main()
}
