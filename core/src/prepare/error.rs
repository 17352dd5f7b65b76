use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Host, RunError};

/// Why a preparation gave no answer. The messages are the adapter's own words: what a program
/// printed can hold source text or a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PrepareError {
    /// The model was not reached, or refused before doing any work. Nothing was spent.
    #[error("{cause}")]
    #[non_exhaustive]
    Blocked {
        /// The kind of obstacle.
        obstacle: Obstacle,
        /// What happened.
        cause: String,
        /// What the user can do about it.
        remedy: String,
        /// When a quota lifts, if the provider said.
        lifts_at: Option<Timestamp>,
    },
    /// The deadline passed. The call may have been charged.
    #[error("the model gave no answer before the deadline")]
    Timeout,
    /// The model tried to call a tool, so its answer is not used.
    #[error("the model tried to call a tool")]
    ToolCall,
    /// Any other failure. The call may have been charged.
    #[error("{0}")]
    Failed(String),
}

impl PrepareError {
    /// A failure that spent nothing.
    pub fn blocked(obstacle: Obstacle, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Blocked { obstacle, cause: cause.into(), remedy: remedy.into(), lifts_at: None }
    }

    /// The failure that an HTTP status from the model's provider stands for.
    pub fn from_status(status: u16, login_remedy: &str) -> Self {
        let cause = |what: &str| format!("the provider {what} (HTTP {status})");
        match status {
            401 | 403 => Self::blocked(Obstacle::Login, cause("rejected the login"), login_remedy),
            402 | 429 => Self::over_quota(),
            404 => Self::blocked(
                Obstacle::Unreachable,
                cause("does not know the model or address"),
                "check the model and provider in the harness's settings, and any model in `terret config show`",
            ),
            500.. => Self::blocked(Obstacle::Unreachable, cause("is unavailable"), "try again later"),
            _ => Self::Failed(cause("refused the request")),
        }
    }

    /// The account has reached a limit.
    pub fn over_quota() -> Self {
        Self::blocked(
            Obstacle::Quota,
            "the account is over its quota or rate limit",
            "wait until the limit lifts",
        )
    }

    /// The account has reached a limit that lifts at this time.
    pub fn over_quota_until(time: Timestamp) -> Self {
        Self::over_quota().lifting_at(Some(time))
    }

    /// The same failure. If it is a quota, it lifts when the harness's `message` says, as in
    /// "try again in 20 min" or "resets 3pm".
    #[must_use]
    pub fn lifting_as_told(self, message: &str, host: &Host) -> Self {
        self.lifting_at(super::quota::end_told_in(message, host))
    }

    /// When the quota lifts, if this is one and the provider said.
    pub fn lifts_at(&self) -> Option<Timestamp> {
        match self {
            Self::Blocked { lifts_at, .. } => *lifts_at,
            _ => None,
        }
    }

    fn lifting_at(mut self, time: Option<Timestamp>) -> Self {
        if let Self::Blocked { obstacle: Obstacle::Quota, lifts_at, .. } = &mut self {
            *lifts_at = time.or(*lifts_at);
        }
        self
    }

    /// No connection to the provider could be made.
    pub fn unreachable() -> Self {
        Self::blocked(Obstacle::Unreachable, "the provider cannot be reached", "check the network and proxy")
    }

    pub(super) fn missing(program: &str) -> Self {
        let remedy = format!("install `{program}` and put it on PATH");
        Self::blocked(Obstacle::Missing, format!("`{program}` was not found"), remedy)
    }

    /// The same failure in a step that calls no model, where nothing can have been spent.
    #[must_use]
    pub fn before_any_call(self) -> Self {
        let remedy = "check that the harness starts in a terminal";
        match self {
            Self::Blocked { .. } => self,
            Self::Timeout => Self::blocked(Obstacle::Missing, "the harness's program did not answer", remedy),
            other => Self::blocked(Obstacle::Missing, other.to_string(), remedy),
        }
    }
}

impl From<RunError> for PrepareError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Start { .. } => {
                Self::blocked(Obstacle::Missing, error.to_string(), "reinstall that program")
            }
            RunError::Private(_) => Self::blocked(
                Obstacle::CannotIsolate,
                error.to_string(),
                "check the base's disk and permissions",
            ),
            RunError::Timeout => Self::Timeout,
            RunError::Forbidden(_) => Self::ToolCall,
            RunError::Flood | RunError::Pipe(_) => Self::Failed(error.to_string()),
        }
    }
}

/// What stands between a preparation and the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Obstacle {
    /// The program is not installed, or does not start.
    Missing,
    /// The user is signed out, or the login was rejected.
    Login,
    /// The account is over a limit.
    Quota,
    /// This version or set-up of the harness cannot be isolated.
    CannotIsolate,
    /// The provider is down or out of reach.
    Unreachable,
}
