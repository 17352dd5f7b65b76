use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Something that happened in a session, in terms that name no harness.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookEvent {
    /// What happened.
    pub moment: Moment,
    /// The session's native id. For a sub-agent, that of the session which started it.
    pub session: String,
    /// The session's working directory. terret follows its links before it acts.
    pub folder: PathBuf,
    /// It comes from a sub-agent, so a prompt is not the user's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_subagent: bool,
    /// The harness has no global instructions, so this start is to bring terret's guidance.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wants_guidance: bool,
    /// For a harness that tells of no compaction: any name for the latest one that its transcript shows.
    /// A new name counts as a start with [`StartCause::Compaction`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_compaction: Option<String>,
    /// For a harness that may keep no transcript: what history is to learn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub news: Option<TurnNews>,
}

/// One step of a turn, for history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TurnNews {
    /// The harness's id for the turn. With one, a payload that comes twice counts once.
    pub turn: Option<String>,
    /// The step.
    pub step: TurnStep,
}

impl TurnNews {
    /// Pairs the two.
    pub fn new(turn: Option<&str>, step: TurnStep) -> Self {
        Self { turn: turn.map(Into::into), step }
    }
}

/// What a turn has come to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum TurnStep {
    /// The user asked.
    Asked {
        /// The Nth turn with this stem has the [key](crate::Turn::key) `STEM-N`, counting from 1. The
        /// adapter's transcripts must give it the same.
        stem: String,
        /// Their words.
        text: String,
    },
    /// The assistant said this. The last such text is the report.
    Replied(String),
    /// It ended well, which alone makes it complete.
    Succeeded,
    /// It was stopped, or failed.
    Failed,
}

/// What a [`HookEvent`] tells of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Moment {
    /// The model's context begins, or begins anew.
    SessionStart(StartCause),
    /// This prompt was submitted.
    Prompt(String),
    /// The assistant has said something, or a tool has ended. It is a chance to make up for a start whose
    /// answer did not reach the model.
    Progress,
    /// A compaction begins. It may yet fail.
    BeforeCompaction,
    /// A compaction has ended. What the model is to know goes with [`StartCause::Compaction`], which
    /// may come before or after this.
    AfterCompaction,
    /// A sub-agent starts. The answer goes to it.
    SubagentStart,
    /// A sub-agent has ended.
    SubagentStop,
    /// The assistant has ended its turn.
    TurnEnd,
    /// The session is closed.
    SessionEnd,
}

/// Why a model's context begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StartCause {
    /// The session is new.
    Startup,
    /// An earlier one goes on, or is forked.
    Resume,
    /// A summary has taken the place of the conversation.
    Compaction,
    /// The user has cleared the conversation.
    Clear,
}

impl HookEvent {
    /// An event of the session's own agent.
    pub fn new(moment: Moment, session: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        Self {
            moment,
            session: session.into(),
            folder: folder.into(),
            from_subagent: false,
            wants_guidance: false,
            last_compaction: None,
            news: None,
        }
    }

    /// Another moment of the same session.
    #[must_use]
    pub fn at(&self, moment: Moment) -> Self {
        Self { moment, ..self.clone() }
    }

    /// Reads a payload of the common shape, as [`HookCodec::decode`](crate::HookCodec::decode) does by default.
    pub fn from_common(event: &str, payload: &Value) -> Option<Vec<Self>> {
        let text = |name: &str| payload[name].as_str().filter(|text| !text.is_empty());
        let moment = match event {
            "SessionStart" => Moment::SessionStart(match text("source") {
                Some("resume" | "fork") => StartCause::Resume,
                Some("compact") => StartCause::Compaction,
                Some("clear") => StartCause::Clear,
                _ => StartCause::Startup,
            }),
            "UserPromptSubmit" => Moment::Prompt(payload["prompt"].as_str()?.to_owned()),
            "PreCompact" => Moment::BeforeCompaction,
            "PostCompact" => Moment::AfterCompaction,
            "SubagentStart" => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            "Stop" => Moment::TurnEnd,
            "SessionEnd" => Moment::SessionEnd,
            _ => return None,
        };
        let from_subagent = text("agent_id").is_some() || event.starts_with("Subagent");
        Some(vec![Self { from_subagent, ..Self::new(moment, text("session_id")?, text("cwd")?) }])
    }
}
