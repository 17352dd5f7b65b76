//! What the schedulers have in common.

use std::fmt;
use std::path::PathBuf;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use terret_core::Platform;

use crate::control::Control;
use crate::entry::Entry;
use crate::error::Result;

/// A system's way to run a program now and then.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Scheduler {
    /// A user timer.
    Systemd,
    /// A launch agent.
    Launchd,
    /// A line in the user's crontab.
    Cron,
    /// A scheduled task.
    TaskScheduler,
}

impl Scheduler {
    /// Those that a platform may have, the best first.
    pub(crate) fn on(platform: Platform) -> &'static [Self] {
        match platform {
            Platform::MacOs => &[Self::Launchd, Self::Cron],
            Platform::Windows => &[Self::TaskScheduler],
            _ => &[Self::Systemd, Self::Cron],
        }
    }

    pub(crate) fn backend(self) -> &'static dyn Backend {
        match self {
            Self::Systemd => &crate::systemd::Systemd,
            Self::Launchd => &crate::launchd::Launchd,
            Self::Cron => &crate::cron::Cron,
            Self::TaskScheduler => &crate::task_scheduler::TaskScheduler,
        }
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Systemd => "systemd",
            Self::Launchd => "launchd",
            Self::Cron => "cron",
            Self::TaskScheduler => "Task Scheduler",
        })
    }
}

/// What has become of a timer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It is as it was set.
    Running,
    /// It is switched on, but someone has edited it.
    Changed,
    /// It is there, but switched off.
    Off,
    /// It is no longer there.
    Gone,
    /// The terret that it starts is no longer there.
    ProgramGone,
    /// It names the folder from which the base was moved.
    BaseMoved,
    /// Its scheduler does not answer here.
    OutOfReach,
}

#[async_trait]
pub(crate) trait Backend: Sync {
    /// The program that controls it.
    fn program(&self) -> &'static str;

    /// If it works for this user, the folder for its files. One that keeps none of ours gives the home.
    async fn probe(&self, control: &Control<'_>) -> Option<PathBuf>;

    /// The nearest interval that it can keep.
    fn rounded(&self, minutes: u32) -> u32 {
        minutes
    }

    /// Why it could not run this entry as it stands.
    fn objection(&self, _: &terret_core::Host, _: &Entry) -> Option<&'static str> {
        None
    }

    /// Replaces any entry of that name.
    async fn install(&self, control: &Control<'_>, entry: &Entry) -> Result<()>;

    /// Succeeds too if the entry, or the scheduler itself, is already gone.
    async fn remove(&self, control: &Control<'_>, entry: &Entry) -> Result<()>;

    async fn state(&self, control: &Control<'_>, entry: &Entry) -> Result<State>;
}
