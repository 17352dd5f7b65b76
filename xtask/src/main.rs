//! Development chores: `cargo xtask --help`.
#![expect(
    clippy::disallowed_methods,
    clippy::print_stderr,
    reason = "chores run programs on the developer's machine"
)]

mod live;
mod release_check;

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;

/// Development chores.
#[derive(Parser)]
enum Chore {
    /// Install the pinned harness CLIs under target/ (needs npm), and run the tests that need them
    Live {
        /// Only the tests whose names contain this
        filter: Option<String>,
    },
    /// Run what is too slow for every change: install a release build, and run the main job with it
    ReleaseCheck,
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Live { filter } => live::run(filter.as_deref(), None),
        Chore::ReleaseCheck => release_check::run(),
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(workspace());
    command
}

fn run_to_end(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.status().with_context(|| format!("cannot start `{program}`; is it installed?"))?;
    ensure!(status.success(), "`{program}` failed ({status})");
    Ok(())
}
