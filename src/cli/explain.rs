use std::process::ExitCode;

use anyhow::Result;

use super::Global;

#[derive(clap::Args)]
pub struct ExplainArgs {}

pub fn run(_args: ExplainArgs, _global: &Global) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
