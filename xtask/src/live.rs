//! The tests that run the real harnesses.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use terret_fixtures::{LiveProgram, live_programs};

use crate::{cargo, run_to_end, workspace};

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
    let root = workspace().join("target").join("harnesses");
    let bin = root.join("bin");
    std::fs::create_dir_all(&bin)?;
    for program in live_programs() {
        let folder = root.join(format!("{}-{}", program.name, program.version));
        let target = folder.join("node_modules").join(program.program.replace("{platform}", &platform()));
        let link = bin.join(&program.name);
        if link.exists() && std::fs::read_link(&link)? == target {
            continue;
        }
        fetch(&program, &folder)?;
        ensure!(target.is_file(), "{} has no `{}`", program.package, target.display());
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(target, link)?;
    }
    Ok(bin)
}

fn fetch(program: &LiveProgram, folder: &Path) -> Result<()> {
    let package = format!("{}@{}", program.package, program.version);
    eprintln!("Installing {package}");
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("package.json"), "{}")?;
    // Install scripts would run in the developer's own home.
    let mut npm = Command::new("npm");
    npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]);
    run_to_end(npm.arg(package.replace("{platform}", &platform())).current_dir(folder))
}

/// This machine, as npm's packages name it.
pub(crate) fn platform() -> String {
    use std::env::consts::{ARCH, OS};
    format!("{}-{}", OS.replace("macos", "darwin"), ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"))
}
