//! The few fields of a rollout line that matter. Those whose shape varies by record stay raw.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use terret_core::jsonl::{lenient, parse};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Meta,
    TurnContext,
    Event,
    /// What the model saw or said. Its messages repeat the events', mixed with injected text.
    ResponseItem,
    /// A response item of the oldest format, which has no events.
    FlatItem,
    Ignored,
    Unknown,
}

pub(super) struct Record<'a> {
    pub(super) kind: Kind,
    pub(super) ordinal: Option<u64>,
    timestamp: Option<&'a str>,
    pub(super) payload: Payload<'a>,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    timestamp: Option<&'a str>,
    ordinal: Option<u64>,
    id: Option<IgnoredAny>,
    #[serde(borrow)]
    payload: Option<Payload<'a>>,
}

impl<'a> Record<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let Envelope { kind, timestamp, ordinal, id, mut payload } = serde_json::from_str(line).ok()?;
        let kind = match kind {
            Some("session_meta") => Kind::Meta,
            Some("turn_context") => Kind::TurnContext,
            Some("event_msg") => Kind::Event,
            Some("response_item") => Kind::ResponseItem,
            Some(
                "message"
                | "function_call"
                | "function_call_output"
                | "custom_tool_call"
                | "custom_tool_call_output"
                | "local_shell_call",
            ) => {
                payload = serde_json::from_str(line).ok();
                Kind::FlatItem
            }
            Some(
                "compacted"
                | "world_state"
                | "token_usage_record"
                | "inter_agent_communication_metadata"
                | "reasoning",
            ) => Kind::Ignored,
            Some(_) => Kind::Unknown,
            None if id.is_some() => Kind::Meta,
            None => Kind::Ignored,
        };
        Some(Self { kind, ordinal, timestamp, payload: payload.unwrap_or_default() })
    }

    pub(super) fn time(&self) -> Option<Timestamp> {
        self.timestamp?.parse().ok()
    }
}

type Raw<'a> = Option<&'a RawValue>;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Payload<'a> {
    #[serde(rename = "type")]
    pub(super) kind: &'a str,
    #[serde(rename = "kind")]
    pub(super) message_kind: Raw<'a>,
    #[serde(alias = "turnId")]
    pub(super) turn_id: Raw<'a>,
    pub(super) turn_attribution: Raw<'a>,
    pub(super) message: Raw<'a>,
    pub(super) phase: Raw<'a>,
    pub(super) delivery: Raw<'a>,
    pub(super) role: Raw<'a>,
    pub(super) content: Raw<'a>,
    pub(super) item: Option<Item<'a>>,
    pub(super) error: Raw<'a>,
    pub(super) num_turns: Raw<'a>,
    pub(super) goal: Raw<'a>,
    pub(super) info: Raw<'a>,
    pub(super) cwd: Raw<'a>,
    pub(super) model: Raw<'a>,
    pub(super) effort: Raw<'a>,
    pub(super) name: Raw<'a>,
    pub(super) call_id: Raw<'a>,
    pub(super) arguments: Raw<'a>,
    pub(super) input: Raw<'a>,
    pub(super) action: Raw<'a>,
    pub(super) output: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Item<'a> {
    #[serde(rename = "type")]
    pub(super) kind: &'a str,
    pub(super) content: Raw<'a>,
    pub(super) text: Raw<'a>,
    pub(super) phase: Raw<'a>,
    pub(super) delivery: Raw<'a>,
    pub(super) command: Raw<'a>,
    pub(super) exit_code: Raw<'a>,
    pub(super) aggregated_output: Raw<'a>,
    pub(super) source: Raw<'a>,
    pub(super) status: Raw<'a>,
    changes: Raw<'a>,
}

impl Item<'_> {
    /// The paths of a `FileChange`, with the targets of moves.
    pub(super) fn changed_paths(&self) -> Vec<String> {
        #[derive(Deserialize)]
        struct Change {
            move_path: Option<String>,
        }
        let changes: BTreeMap<String, Change> = parse(self.changes).unwrap_or_default();
        changes.into_iter().flat_map(|(path, change)| [Some(path), change.move_path]).flatten().collect()
    }
}

/// The text parts of a message's `content`, joined.
pub(super) fn text_parts(content: Raw<'_>, separator: &str) -> String {
    #[derive(Deserialize)]
    struct Part<'a> {
        #[serde(rename = "type")]
        kind: &'a str,
        text: Option<String>,
    }
    let parts: Vec<Part> = parse(content).unwrap_or_default();
    let texts =
        parts.into_iter().filter(|part| matches!(part.kind, "text" | "Text" | "input_text" | "output_text"));
    texts.filter_map(|part| part.text).collect::<Vec<_>>().join(separator)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    pub(super) id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub(super) timestamp: Option<Timestamp>,
    pub(super) cwd: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub(super) git: Git,
    pub(super) source: Value,
    pub(super) forked_from_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub(super) history_base: Option<HistoryBase>,
}

#[derive(Default, Deserialize)]
pub(super) struct Git {
    pub(super) branch: Option<String>,
    pub(super) repository_url: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct HistoryBase {
    pub(super) thread_id: String,
    pub(super) end_ordinal_exclusive: u64,
}

/// The metadata in a file's first line, which the flat format writes without an envelope.
pub(super) fn meta(line: &str) -> Option<Meta> {
    #[derive(Deserialize)]
    struct Wrapped {
        payload: Meta,
    }
    serde_json::from_str(line)
        .map(|wrapped: Wrapped| wrapped.payload)
        .or_else(|_| serde_json::from_str(line))
        .ok()
}

#[derive(Deserialize)]
pub(super) struct Attribution {
    pub(super) turn_trigger: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Goal {
    pub(super) objective: String,
    #[serde(default)]
    pub(super) created_at: i64,
}

#[derive(Deserialize)]
pub(super) struct TokenInfo {
    pub(super) total_token_usage: Tokens,
    pub(super) last_token_usage: Tokens,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    pub(super) input_tokens: u64,
    pub(super) cached_input_tokens: u64,
    pub(super) output_tokens: u64,
    pub(super) total_tokens: u64,
}
