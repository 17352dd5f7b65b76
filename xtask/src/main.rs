//! Development chores: `cargo xtask --help`.
#![expect(
    clippy::disallowed_methods,
    clippy::print_stderr,
    reason = "chores run programs on the developer's machine"
)]

mod bench;
mod dist;
mod fuzz;
mod installs;
mod live;
mod new_adapter;
mod promises;
mod release_check;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;

/// Development chores.
#[derive(Parser)]
enum Chore {
    /// Measure the speed and quality of search, and print the tables for docs/benchmarks.md
    Bench(bench::Options),
    /// Run one program for the benchmark, and record what it used
    #[command(hide = true)]
    Measure(bench::Launch),
    /// Install the pinned harness CLIs under target/ (needs npm) and PostgreSQL, and run the tests that need them
    Live {
        /// Only the tests whose names contain this
        filter: Option<String>,
    },
    /// Scaffold an adapter crate that compiles and passes the conformance suite
    NewAdapter {
        /// The harness's id, such as `my-agent`
        name: String,
        /// Make it here, as a crate of its own [default: adapters/NAME, in this workspace]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
    /// Write the parts of the docs that are generated
    Docs,
    /// Make the archives, the npm package and their checksums under target/dist (needs npm)
    Dist(dist::Options),
    /// Fuzz the parsers and editors (needs cargo-fuzz and a nightly toolchain)
    Fuzz(fuzz::Options),
    /// Write this version's bases and hub dumps under cli/tests/frozen, which every later version must open (needs PostgreSQL)
    Freeze,
    /// Check that the public crates keep their interface (needs cargo-semver-checks)
    Semver {
        /// The git revision to compare with [default: the one that last froze a base]
        #[arg(long, value_name = "REVISION")]
        baseline: Option<String>,
    },
    /// Run what is too slow for every change: install a release build in each way, and run the main job with it
    ReleaseCheck(release_check::Options),
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Bench(options) => bench::run(&options),
        Chore::Measure(launch) => launch.run(),
        Chore::Live { filter } => live::run(filter.as_deref(), None),
        Chore::NewAdapter { name, dir } => new_adapter::run(&name, dir.as_deref()),
        Chore::Docs => run_to_end(
            cargo()
                .args(["test", "--workspace", "--test", "it", "--", "support_table", "reference::"])
                .env("TERRET_WRITE_DOCS", "1"),
        ),
        Chore::Dist(options) => dist::run(&options).map(drop),
        Chore::Fuzz(options) => fuzz::run(&options),
        Chore::Freeze => run_to_end(
            cargo()
                .args([
                    "test",
                    "--workspace",
                    "--test",
                    "it",
                    "--",
                    "--include-ignored",
                    "this_version_can_fill",
                ])
                .env("TERRET_FREEZE", "1"),
        ),
        Chore::Semver { baseline } => promises::semver(baseline.as_deref()),
        Chore::ReleaseCheck(options) => release_check::run(&options),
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
