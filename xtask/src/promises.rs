//! Checks that need cargo tools of their own: the public crates' interface, and the dependencies.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::{cargo, run_to_end, workspace};

/// The crates that other programs are written against.
const PUBLIC: [&str; 2] = ["terret-core", "terret"];

/// Fails if the public crates have lost or changed anything since this revision, or since the last release.
pub(crate) fn semver(baseline: Option<&str>) -> Result<()> {
    let baseline = baseline.map_or_else(last_release, |revision| Ok(revision.to_owned()))?;
    let mut check = tool("semver-checks")?;
    check.args(["--baseline-rev", &baseline, "--release-type", "minor"]);
    run_to_end(check.args(PUBLIC.map(|name| format!("--package={name}"))))
}

/// Each release commits a base, so this needs no tag.
fn last_release() -> Result<String> {
    let mut git = Command::new("git");
    let log =
        git.args(["log", "-1", "--format=%H", "--", "cli/tests/frozen"]).current_dir(workspace()).output()?;
    ensure!(log.status.success() && !log.stdout.is_empty(), "git knows of no release; give --baseline");
    Ok(String::from_utf8(log.stdout)?.trim().to_owned())
}

pub(crate) fn deny() -> Result<()> {
    run_to_end(tool("deny")?.args(["--locked", "--workspace", "check", "licenses", "bans", "sources"]))
}

/// `cargo NAME`, if that is installed.
pub(crate) fn tool(name: &str) -> Result<Command> {
    let is_installed = cargo().args([name, "--version"]).output()?.status.success();
    ensure!(is_installed, "this needs `cargo install --locked cargo-{name}`");
    let mut command = cargo();
    command.arg(name);
    Ok(command)
}
