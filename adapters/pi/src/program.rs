//! Starts `pi`, and asks it what it can do.

use terret_core::{Invocation, Job, Launcher, PrepareError};

pub(crate) fn invoke(launcher: Launcher) -> Result<Invocation, PrepareError> {
    let program = launcher.invoke(crate::PROGRAM)?;
    Ok(program.inherit(["PI_PACKAGE_DIR"]).variable("PI_OFFLINE", "1").variable("PI_TELEMETRY", "0"))
}

/// The help text. `None` when the program is not the coding agent, or does not start.
pub(crate) async fn help(launcher: Launcher<'_>, job: &Job<'_>) -> Result<Option<String>, PrepareError> {
    // `--help` runs the extensions in the agent folder, and writes to it.
    let help = invoke(launcher)?.variable(crate::HOME_VARIABLE, job.folder().join("agent")).args(["--help"]);
    Ok(Some(job.run(help).await?.stdout).filter(|text| text.starts_with("pi - AI coding assistant")))
}
