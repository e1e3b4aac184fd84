use std::process::ExitCode;

use anyhow::Result;

use super::Global;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _global: &Global) -> Result<ExitCode> {
    match command {}
}
