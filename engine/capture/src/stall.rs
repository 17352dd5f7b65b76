//! What keeps a harness's work pending.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use terret_core::{Obstacle, PrepareError};

/// How long a run that nobody attends leaves a quota alone, when the provider named no time.
const QUOTA_WAIT: SignedDuration = SignedDuration::from_mins(55);

/// Why a harness's work stays pending.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stall {
    /// What sort of reason it is.
    pub kind: StallKind,
    /// What happened.
    pub cause: String,
    /// What the user can do about it.
    pub remedy: String,
    /// When the provider said that its quota lifts. No run calls before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifts_at: Option<Timestamp>,
    /// Where it named no time: when the timer tries again. The user's own sync tries at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Timestamp>,
}

/// The sorts of [`Stall`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StallKind {
    /// The day's budget is spent, which is no fault.
    Budget,
    /// Another account would pay than the one agreed.
    Account,
    /// Calls keep failing.
    Failures,
    /// The harness could not ask its model.
    #[serde(untagged)]
    Blocked(Obstacle),
}

impl Stall {
    pub(crate) fn new(kind: StallKind, cause: String, remedy: impl Into<String>) -> Self {
        Self { kind, cause, remedy: remedy.into(), lifts_at: None, retry_at: None }
    }

    pub(crate) fn of(error: PrepareError, now: Timestamp) -> Self {
        let PrepareError::Blocked { obstacle, cause, remedy, lifts_at, .. } = error else {
            return Self::failures(error.to_string());
        };
        let retry_at =
            now.checked_add(QUOTA_WAIT).ok().filter(|_| obstacle == Obstacle::Quota && lifts_at.is_none());
        let remedy = if lifts_at.is_some() {
            format!("{remedy}, or try sooner with `terret capture resume`")
        } else {
            remedy
        };
        Self { lifts_at, retry_at, ..Self::new(StallKind::Blocked(obstacle), cause, remedy) }
    }

    pub(crate) fn failures(cause: String) -> Self {
        Self::new(StallKind::Failures, cause, "check that the harness and its model work, then sync again")
    }

    /// `unit` is `calls` or `tokens`.
    pub(crate) fn budget(limit: u64, unit: &str) -> Self {
        let cause = format!("today's budget of {limit} model {unit} is spent");
        Self::new(StallKind::Budget, cause, format!("wait until tomorrow, or grant more with --daily-{unit}"))
    }

    /// Whether it is a quota that is still to be left alone.
    pub(crate) fn still_holds(&self, now: Timestamp, is_attended: bool) -> bool {
        self.lifts_at.or(self.retry_at.filter(|_| !is_attended)).is_some_and(|time| now < time)
    }
}
