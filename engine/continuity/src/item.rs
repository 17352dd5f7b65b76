//! What a ledger holds.

use std::fmt::{self, Display};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::line::masked_line;
use crate::{Member, Result, TaskError};

/// The most characters of an item's text.
pub(crate) const TEXT_LIMIT: usize = 500;
pub(crate) const REASON_LIMIT: usize = 300;

/// What sort of item it is. They are restored in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the words say it")]
pub enum Kind {
    Objective,
    Constraint,
    Correction,
    Decision,
    /// The file or version that is being worked on.
    File,
    Question,
    NextAction,
}

impl Kind {
    /// Every kind, as it is typed.
    pub const WORDS: [&str; 7] =
        ["objective", "constraint", "correction", "decision", "file", "question", "next_action"];

    /// Whether it bounds what an agent may do.
    pub(crate) fn is_binding(self) -> bool {
        matches!(self, Self::Constraint | Self::Correction)
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Self::WORDS[*self as usize].replace('_', " "))
    }
}

/// What is at stake in a clash that the user has to settle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the words say it")]
pub enum Concern {
    Goal,
    Scope,
    Permission,
    Irreversible,
}

impl Concern {
    /// Every concern, as it is typed.
    pub const WORDS: [&str; 4] = ["goal", "scope", "permission", "irreversible"];
}

/// The way by which a change came.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    /// A command that the user ran.
    Terminal,
    /// A confirmation that the user sent as a prompt.
    Chat,
    /// An agent's call, whoever it claims to speak for.
    Agent,
    /// A capsule, whatever it claims was verified.
    Handoff,
}

impl Via {
    pub(crate) fn is_user(self) -> bool {
        matches!(self, Self::Terminal | Self::Chat)
    }
}

/// Where a change came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The way.
    pub via: Via,
    /// The session that it arose in. Forgetting that session erases the item.
    pub session: Option<Member>,
    /// The other sessions that a capsule drew on. Forgetting any of them erases the item too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
}

impl Source {
    pub(crate) fn new(via: Via, session: Option<Member>) -> Self {
        Self { via, session, also: Vec::new() }
    }

    pub(crate) fn session_refs(&self) -> impl Iterator<Item = &String> {
        self.session.iter().map(|session| &session.session_ref).chain(&self.also)
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.via, &self.session) {
            (Via::Terminal | Via::Chat, _) => f.write_str("the user"),
            (Via::Agent, Some(session)) => f.write_str(&session.harness),
            (Via::Agent, None) => f.write_str("an agent"),
            (Via::Handoff, _) => f.write_str("a handoff"),
        }
    }
}

/// Where an item stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It is restored.
    Active,
    /// A later item took its place.
    Replaced,
    /// It no longer applies.
    Dropped,
    /// Its text is gone.
    Erased,
}

/// An item, before it is in a ledger.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "the fields are those of `Item`")]
pub struct Draft {
    pub kind: Kind,
    pub text: String,
    pub reason: Option<String>,
    pub replaces: Vec<u32>,
    pub clashes_with: Vec<u32>,
    pub concerns: Option<Concern>,
}

impl Draft {
    /// One that bears on no other item.
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            reason: None,
            replaces: Vec::new(),
            clashes_with: Vec::new(),
            concerns: None,
        }
    }

    /// Masked, on one line and within the limits.
    pub(crate) fn checked(&self) -> Result<Self> {
        let within = |what, text: &str, limit| {
            let line = masked_line(text);
            if line.chars().count() > limit { Err(TaskError::TooLong { what, limit }) } else { Ok(line) }
        };
        let text = within("text", &self.text, TEXT_LIMIT)?;
        let reason = within("reason", self.reason.as_deref().unwrap_or_default(), REASON_LIMIT)?;
        if text.is_empty() {
            return Err(TaskError::Empty);
        }
        Ok(Self { text, reason: Some(reason).filter(|reason| !reason.is_empty()), ..self.clone() })
    }
}

/// One thing that a task must not forget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Item {
    /// Its name in the task, counting from 1.
    pub number: u32,
    /// What sort of item it is.
    pub kind: Kind,
    /// One masked line. Empty once it is erased.
    pub text: String,
    /// Why, above all for a decision.
    pub reason: Option<String>,
    /// Where it stands.
    pub status: Status,
    /// It is the user's own word, and not only a candidate.
    pub verified: bool,
    /// Where it came from.
    pub source: Source,
    /// When.
    pub at: Timestamp,
    /// The items whose place it takes. A candidate only clashes with a verified one.
    pub replaces: Vec<u32>,
    /// The items that cannot hold together with it.
    pub clashes_with: Vec<u32>,
    /// What is at stake in that clash.
    pub concerns: Option<Concern>,
}

impl Item {
    /// Its text, with its reason.
    pub fn statement(&self) -> String {
        self.reason.iter().fold(self.text.clone(), |text, reason| format!("{text} (reason: {reason})"))
    }

    pub(crate) fn is_active(&self) -> bool {
        self.status == Status::Active
    }
}
