pub enum Start {
    Course,
    Present(Vec<u32>),
    File { path: std::path::PathBuf, include_dirs: Vec<std::path::PathBuf> },
}
pub fn run(
    _: crate::engine::Engine,
    _: crate::engine::RunOptions,
    _: Start,
) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("this build has no terminal interface. Use `workbench run`")
}
