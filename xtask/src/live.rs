//! The tests that run the real harnesses, and a real PostgreSQL.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use terret_fixtures::{LiveProgram, Postgres, live_programs};

use crate::{cargo, run_to_end, workspace};

/// Runs the live tests, against this `terret` or else the test build.
pub(crate) fn run(filter: Option<&str>, terret: Option<&Path>) -> Result<()> {
    install_postgres()?;
    if filter.is_none() {
        run_to_end(cargo().args([
            "test",
            "--locked",
            "--workspace",
            "--test",
            "it",
            "--",
            "--ignored",
            "postgres",
        ]))?;
    }
    let mut test = cargo();
    // The same packages as the ordinary tests, so that nothing is built twice.
    test.args(["test", "--locked", "--workspace", "--test", "live", "--", "--ignored"]).args(filter);
    test.env("TERRET_LIVE_HARNESSES", install()?).envs(terret.map(|path| ("TERRET_LIVE_PROGRAM", path)));
    run_to_end(&mut test)
}

/// With apt, which needs root. The tests start servers of their own, so the package is told to make none.
pub(crate) fn install_postgres() -> Result<()> {
    if Postgres::programs().is_some() {
        return Ok(());
    }
    eprintln!("Installing PostgreSQL");
    let script = "apt-get update && apt-get install -y --no-install-recommends postgresql-common \
        && echo 'create_main_cluster = false' >> /etc/postgresql-common/createcluster.conf \
        && apt-get install -y --no-install-recommends postgresql";
    run_to_end(Command::new("sh").args(["-c", script]).env("DEBIAN_FRONTEND", "noninteractive"))
        .context("install PostgreSQL yourself, and put `initdb` on PATH")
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
