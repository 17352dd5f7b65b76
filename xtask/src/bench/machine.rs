//! The conditions that the benchmark runs under.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::process::{Sandbox, stdout_of};
use super::tools::Tool;

/// A command that runs its further arguments with no network but loopback, if this machine allows that.
pub(super) fn without_network() -> Option<Command> {
    let unshare = |flags: &[&str]| {
        let mut command = Command::new("unshare");
        command.args(flags).args([
            "sh",
            "-c",
            r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#,
            "sh",
        ]);
        command
    };
    let ways: [&[&str]; 2] = [&["--net"], &["--net", "--map-root-user"]];
    ways.into_iter().find(|flags| stdout_of(unshare(flags).arg("true")).is_ok()).map(unshare)
}

/// The hardware, and each tool's version.
pub(super) fn describe(tools: &[&dyn Tool], work: &Path) -> Result<String> {
    let home = tempfile::tempdir_in(work)?;
    let sandbox = Sandbox::new(work, home.path())?;
    let mut commands: Vec<_> = tools.iter().map(|tool| tool.version(&sandbox)).collect();
    if let Ok(program) = which::which("rg") {
        let mut ripgrep = sandbox.command(program);
        ripgrep.arg("--version");
        commands.push(ripgrep);
    }
    let mut versions = Vec::new();
    for mut command in commands {
        let said = String::from_utf8(stdout_of(&mut command)?)?;
        versions.push(said.split_whitespace().take(2).collect::<Vec<_>>().join(" "));
    }
    let processors = fs_err::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let processor = model.map_or(std::env::consts::ARCH, |(_, name)| name);
    let cores = std::thread::available_parallelism()?;
    Ok(format!("{} on {}, with {cores} cores of {processor}.", versions.join(", "), std::env::consts::OS))
}
