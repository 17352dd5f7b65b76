//! The few fields of a transcript line that matter. Those whose shape varies by record stay raw.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use terret_core::Usage;
use terret_core::jsonl::{lenient, parse};

type Raw<'a> = Option<&'a RawValue>;

/// Lines that are not part of the conversation, though some hold copies of prompts.
const BOOKKEEPING: [&str; 14] = [
    "queue-operation",
    "last-prompt",
    "call-started",
    "declined-call",
    "cost-state",
    "agent-name",
    "mode",
    "permission-mode",
    "tools-used",
    "atis-latch",
    "summary",
    "system",
    "api-request",
    "file-history",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    User,
    Assistant,
    Attachment,
    Title,
    Ignored,
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    r#type: &'a str,
    pub(super) uuid: Option<&'a str>,
    pub(super) parent_uuid: Option<&'a str>,
    pub(super) logical_parent_uuid: Option<&'a str>,
    pub(super) session_id: Option<&'a str>,
    pub(super) request_session_id: Option<&'a str>,
    #[serde(deserialize_with = "lenient")]
    pub(super) effort: Option<&'a str>,
    #[serde(deserialize_with = "lenient")]
    pub(super) forked_from: Option<ForkedFrom<'a>>,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_sidechain: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_meta: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_compact_summary: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_api_error_message: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_aborted_mid_stream: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) origin: Option<Origin<'a>>,
    #[serde(deserialize_with = "lenient")]
    pub(super) turn_position: Option<TurnPosition>,
    timestamp: Raw<'a>,
    pub(super) cwd: Raw<'a>,
    git_branch: Raw<'a>,
    pub(super) entrypoint: Raw<'a>,
    pub(super) prompt_source: Raw<'a>,
    pub(super) custom_title: Raw<'a>,
    pub(super) attachment: Raw<'a>,
    pub(super) tool_use_result: Raw<'a>,
    pub(super) tool_denial_kind: Raw<'a>,
    pub(super) message: Option<Message<'a>>,
}

impl Record<'_> {
    pub(super) fn kind(&self) -> Kind {
        match self.r#type {
            "user" => Kind::User,
            "assistant" => Kind::Assistant,
            "attachment" => Kind::Attachment,
            "custom-title" => Kind::Title,
            other if BOOKKEEPING.iter().any(|known| other.starts_with(known)) => Kind::Ignored,
            _ => Kind::Unknown,
        }
    }

    /// Whether the record's parent says where the conversation stands. Others are only ever parents.
    pub(super) fn is_chained(&self) -> bool {
        matches!(self.r#type, "user" | "assistant" | "attachment" | "system")
    }

    pub(super) fn time(&self) -> Option<Timestamp> {
        parse(self.timestamp)
    }

    pub(super) fn branch(&self) -> Option<String> {
        parse::<String>(self.git_branch).filter(|branch| !branch.is_empty() && branch != "HEAD")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ForkedFrom<'a> {
    pub(super) session_id: &'a str,
}

#[derive(Deserialize)]
pub(super) struct Origin<'a> {
    pub(super) kind: &'a str,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TurnPosition {
    turn_index: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Message<'a> {
    pub(super) id: Option<&'a str>,
    pub(super) model: Option<Cow<'a, str>>,
    pub(super) stop_reason: Option<&'a str>,
    pub(super) content: Raw<'a>,
    usage: Raw<'a>,
}

impl Message<'_> {
    pub(super) fn usage(&self) -> Usage {
        #[derive(Default, Deserialize)]
        struct Tokens {
            input_tokens: Option<u64>,
            output_tokens: Option<u64>,
            cache_read_input_tokens: Option<u64>,
            cache_creation_input_tokens: Option<u64>,
        }
        let tokens: Tokens = parse(self.usage).unwrap_or_default();
        let inputs =
            [tokens.input_tokens, tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens];
        let input = inputs.into_iter().flatten().fold(0, u64::saturating_add);
        Usage::new(input, tokens.cache_read_input_tokens.unwrap_or(0), tokens.output_tokens.unwrap_or(0))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Block<'a> {
    pub(super) r#type: &'a str,
    pub(super) text: Option<String>,
    pub(super) id: Option<&'a str>,
    pub(super) name: Option<&'a str>,
    pub(super) input: Raw<'a>,
    pub(super) tool_use_id: Option<&'a str>,
    pub(super) is_error: Option<bool>,
    pub(super) content: Raw<'a>,
}

/// A message's content, which is a list of blocks or else one string.
pub(super) fn blocks(content: Raw<'_>) -> Vec<Block<'_>> {
    match content {
        Some(raw) if raw.get().starts_with('"') => {
            vec![Block { r#type: "text", text: parse(content), ..Block::default() }]
        }
        _ => parse(content).unwrap_or_default(),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Attachment<'a> {
    pub(super) r#type: &'a str,
    pub(super) command_mode: Option<&'a str>,
    pub(super) origin: Option<Origin<'a>>,
    pub(super) prompt: Raw<'a>,
}
