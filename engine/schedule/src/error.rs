use terret_base::LONGEST_INTERVAL;
use terret_core::RunError;

use crate::Scheduler;

pub(crate) type Result<T> = std::result::Result<T, ScheduleError>;

/// Why a timer cannot be set, removed or examined. What a scheduler printed can quote the user's crontab, and is not passed on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ScheduleError {
    #[error("this machine has no scheduler that terret can use (tried {})", programs(.0))]
    NoScheduler(&'static [Scheduler]),
    #[error("a timer runs every 1 to {LONGEST_INTERVAL} minutes, and {0} is outside that")]
    Interval(u32),
    #[error("{scheduler} cannot be given the path `{path}`: {why}")]
    Path { scheduler: Scheduler, path: String, why: &'static str },
    #[error("`{0}` failed")]
    Refused(String),
    #[error("cannot use the scheduler: {0}")]
    Run(#[from] RunError),
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

impl From<std::io::Error> for ScheduleError {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}

fn programs(schedulers: &[Scheduler]) -> String {
    Vec::from_iter(schedulers.iter().map(|scheduler| format!("`{}`", scheduler.backend().program())))
        .join(" and ")
}
