//! Checks the program that users get, which is optimised and lies outside the checkout.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use clap::ValueEnum as _;
use terret_fixtures::TestHome;

use crate::installs::Installer;
use crate::{cargo, live, promises, run_to_end, workspace};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these steps [default: all, in this order]
    #[arg(value_enum)]
    steps: Vec<Step>,
    /// Build without optimisation, to try the steps themselves
    #[arg(long)]
    debug: bool,
    /// Use this program in the steps after `git` and `crates` [default: the one that `git` installs]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Step {
    /// Licences, duplicates and sources of the dependencies (needs cargo-deny)
    Deny,
    /// `cargo install --git`, of what is committed
    Git,
    /// An install from what `cargo package` makes
    Crates,
    /// The archive, and `npx terret`
    Dist,
    /// The tests with the real harnesses
    Live,
    /// Every sample, cut at every byte
    Samples,
    /// The tests that are otherwise ignored
    Slow,
    /// The crates' documentation
    Rustdoc,
    /// The public crates' interface (needs cargo-semver-checks)
    Semver,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let installer = Installer { folder: folder.path(), is_debug: options.debug };
    let mut program = options.program.as_ref().map(fs_err::canonicalize).transpose()?;
    let mut terret = || -> Result<PathBuf> {
        let installed = program.take().map_or_else(|| installer.with_git(), Ok)?;
        Ok(program.insert(installed).clone())
    };
    for step in if options.steps.is_empty() { Step::value_variants() } else { &options.steps } {
        eprintln!("Step: {step:?}");
        match step {
            Step::Deny => promises::deny(),
            Step::Git if options.program.is_some() => installer.with_git().map(drop),
            Step::Git => terret().map(drop),
            Step::Crates => installer.with_crates(),
            Step::Dist => installer.with_release_of(&terret()?),
            Step::Live => live::run(None, Some(&terret()?)),
            Step::Samples => cut_samples_at_every_byte(&terret()?),
            Step::Slow => {
                // Only the test build can stop terret between its steps.
                let slow_tests = ["test", "--locked", "--workspace", "--test", "it", "--", "--ignored"];
                run_to_end(cargo().args(slow_tests).env("TERRET_LIVE_MODEL", sentence_model()?))
            }
            Step::Rustdoc => run_to_end(
                cargo()
                    .args(["doc", "--locked", "--workspace", "--no-deps"])
                    .env("RUSTDOCFLAGS", "-D warnings"),
            ),
            Step::Semver => promises::semver(None),
        }?;
    }
    Ok(())
}

/// Downloads the model that docs/recall.md names, as a user would.
fn sentence_model() -> Result<PathBuf> {
    let target = workspace().join("target");
    let (python, model) = (target.join("python"), target.join("sentence-model"));
    run_to_end(Command::new("python3").args(["-m", "venv"]).arg(&python))?;
    run_to_end(Command::new(python.join("bin/pip")).args(["install", "--quiet", "huggingface_hub"]))?;
    let files = ["sentence-transformers/all-MiniLM-L6-v2", "config.json", "vocab.txt", "model.safetensors"];
    run_to_end(
        Command::new(python.join("bin/hf")).arg("download").args(files).arg("--local-dir").arg(&model),
    )?;
    Ok(model)
}

fn cut_samples_at_every_byte(terret: &Path) -> Result<()> {
    let list = TestHome::new(terret).json(&["harness", "list"]);
    let ids = list["harnesses"].as_array().into_iter().flatten().filter_map(|harness| harness["id"].as_str());
    let ids = Mutex::new(ids);
    let check_the_rest = || {
        while let Some(id) = ids.lock().ok().and_then(|mut ids| ids.next()) {
            eprintln!("Checking {id} thoroughly");
            let check = TestHome::new(terret).terret(&["harness", "check", id, "--thorough"]);
            ensure!(check.code == Some(0), "{check}");
        }
        Ok(())
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let checkers: Vec<_> = (0..cores).map(|_| scope.spawn(check_the_rest)).collect();
        checkers
            .into_iter()
            .try_for_each(|checker| checker.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}
