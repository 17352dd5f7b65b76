//! Runs a scheduler's own program.

use std::path::{Path, PathBuf};
use std::time::Duration;

use terret_core::{Host, Invocation, Job, Output, Runner};

use crate::error::{Result, ScheduleError};

const DEADLINE: Duration = Duration::from_secs(60);

/// The way to the user's service manager.
const SESSION: [&str; 2] = ["XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

pub(crate) struct Control<'a> {
    pub(crate) host: &'a Host,
    pub(crate) job: Job<'a>,
    pub(crate) program: PathBuf,
}

impl<'a> Control<'a> {
    pub(crate) fn new(host: &'a Host, runner: &'a Runner, program: &Path) -> Result<Self> {
        Ok(Self { host, job: runner.job(DEADLINE)?, program: program.to_owned() })
    }

    pub(crate) async fn run(&self, args: &[&str]) -> Result<Output> {
        Ok(self.job.run(Invocation::new(&self.program).args(args).inherit(SESSION)).await?)
    }

    pub(crate) async fn succeeds(&self, args: &[&str]) -> bool {
        self.run(args).await.is_ok_and(|output| output.success)
    }

    pub(crate) async fn require(&self, args: &[&str]) -> Result<()> {
        if self.run(args).await?.success { Ok(()) } else { Err(self.refusal(args)) }
    }

    pub(crate) fn refusal(&self, args: &[&str]) -> ScheduleError {
        let name = self.program.file_stem().unwrap_or_default().to_string_lossy();
        ScheduleError::Refused(format!("{name} {}", args.join(" ")))
    }
}
