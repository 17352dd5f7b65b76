//! Checks the program that users get, which is optimised and lies outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use terret_fixtures::TestHome;

use crate::{cargo, live, run_to_end, workspace};

pub(crate) fn run() -> Result<()> {
    let root = tempfile::tempdir()?;
    let mut install = cargo();
    install.args(["install", "--locked", "--path", "cli", "--root"]).arg(root.path());
    run_to_end(install.arg("--target-dir").arg(workspace().join("target")))?;
    let terret = root.path().join("bin").join("terret");
    live::run(None, Some(&terret))?;
    cut_samples_at_every_byte(&terret)?;
    // Only the test build can stop terret between its steps.
    let slow_tests = ["test", "--locked", "--workspace", "--test", "it", "--", "--ignored"];
    run_to_end(cargo().args(slow_tests).env("TERRET_LIVE_MODEL", sentence_model()?))?;
    run_to_end(
        cargo().args(["doc", "--locked", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"),
    )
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
    let home = TestHome::new(terret);
    let list = home.json(&["harness", "list"]);
    for id in list["harnesses"].as_array().into_iter().flatten().filter_map(|harness| harness["id"].as_str())
    {
        eprintln!("Checking {id} thoroughly");
        let check = home.terret(&["harness", "check", id, "--thorough"]);
        ensure!(check.code == Some(0), "{check}");
    }
    Ok(())
}
