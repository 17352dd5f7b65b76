//! Checks the program that users get, which is optimised and lies outside the checkout.

use std::path::Path;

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
    // These stop terret between its steps, which only the test build can do.
    run_to_end(cargo().args([
        "test",
        "--locked",
        "--workspace",
        "--test",
        "it",
        "--",
        "--ignored",
        "capture_kills",
    ]))?;
    run_to_end(
        cargo().args(["doc", "--locked", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"),
    )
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
