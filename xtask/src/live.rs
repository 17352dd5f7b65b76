//! The tests that run the real harnesses.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{cargo, run_to_end, workspace};

/// The versions that "verified live" refers to.
const PACKAGES: [&str; 2] = ["@openai/codex@0.177.3", "@anthropic-ai/claude-code@2.1.358"];

/// Runs the live tests, against this `terret` or else the test build.
pub(crate) fn run(filter: Option<&str>, terret: Option<&Path>) -> Result<()> {
    let mut test = cargo();
    // The same packages as the ordinary tests, so that nothing is built twice.
    test.args(["test", "--locked", "--workspace", "--test", "live", "--", "--ignored"]).args(filter);
    test.env("TERRET_LIVE_HARNESSES", install()?).envs(terret.map(|path| ("TERRET_LIVE_PROGRAM", path)));
    run_to_end(&mut test)
}

/// Returns the folder with the programs.
fn install() -> Result<PathBuf> {
    let folder = workspace().join("target").join("harnesses");
    let (stamp, wanted) = (folder.join("installed"), PACKAGES.join("\n"));
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        eprintln!("Installing {}", PACKAGES.join(" and "));
        // Claude Code's install script only links its native program. It gets a home of its own all the same.
        std::fs::create_dir_all(folder.join("install-home"))?;
        std::fs::write(folder.join("package.json"), "{}")?;
        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"])
            .args(PACKAGES);
        run_to_end(npm.current_dir(&folder))?;
        let mut link = Command::new("node");
        link.arg("node_modules/@anthropic-ai/claude-code/install.cjs")
            .env("HOME", folder.join("install-home"));
        run_to_end(link.current_dir(&folder))?;
        std::fs::write(stamp, wanted)?;
    }
    Ok(folder.join("node_modules").join(".bin"))
}
