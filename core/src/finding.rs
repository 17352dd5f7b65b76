use serde::Serialize;

/// One thing that `terret doctor` saw.
///
/// ```
/// use terret_core::{Finding, Level};
///
/// let finding = Finding::warning("retention", "Quill deletes sessions after 7 days", "raise `keepDays`");
/// assert_eq!(finding.level, Level::Warning);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub level: Level,
    /// One word for scripts, such as `retention` or `switched-off`.
    pub topic: String,
    /// What was seen. It quotes no secret.
    pub message: String,
    /// What the user can do, unless all is well.
    pub remedy: Option<String>,
}

/// How much a [`Finding`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// It works.
    Ok,
    /// It works, with a catch.
    Warning,
    /// It does not work.
    Failure,
}

impl Finding {
    /// Something that works.
    pub fn ok(topic: &str, message: impl Into<String>) -> Self {
        Self { level: Level::Ok, topic: topic.to_owned(), message: message.into(), remedy: None }
    }

    /// Something that works with a catch.
    pub fn warning(topic: &str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Warning, remedy: Some(remedy.into()), ..Self::ok(topic, message) }
    }

    /// Something that does not work.
    pub fn failure(topic: &str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Failure, ..Self::warning(topic, message, remedy) }
    }

    /// The harness deletes sessions after this many days, under this setting of its own.
    pub fn retention(days: u64, setting: &str) -> Self {
        let message =
            format!("sessions are deleted after {days} days ({setting}); terret keeps those it has read");
        if days >= 30 {
            return Self::ok("retention", message);
        }
        Self::warning(
            "retention",
            message,
            "raise that setting, or run `terret history index` more often than that",
        )
    }
}
