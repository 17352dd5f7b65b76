//! The few fields of a chat that matter. Those whose shape varies stay raw.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use terret_core::jsonl::{lenient, parse};
use terret_core::{Usage, native_id};

type Raw<'a> = Option<&'a RawValue>;

/// A journal's first line, or the top of a document.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Header {
    session_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    project_hash: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) start_time: Option<Timestamp>,
    #[serde(deserialize_with = "lenient")]
    pub(super) kind: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) summary: Option<String>,
}

impl Header {
    /// `--session-id` can give sessions of two projects one name, so such a name gets a suffix.
    pub(super) fn native_id(&self) -> Option<String> {
        Some(native_id::qualified(self.session_id.as_ref()?, &self.project_hash))
    }
}

/// A message, or another line of a journal.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub(super) id: &'a str,
    pub(super) r#type: &'a str,
    #[serde(deserialize_with = "lenient")]
    pub(super) timestamp: Option<Timestamp>,
    content: Raw<'a>,
    display_content: Raw<'a>,
    /// Only a reply that really came from the model has one.
    #[serde(deserialize_with = "lenient")]
    pub(super) model: Option<String>,
    #[serde(deserialize_with = "lenient")]
    tokens: Tokens,
    #[serde(deserialize_with = "lenient")]
    pub(super) tool_calls: Vec<ToolCall<'a>>,
    #[serde(rename = "$rewindTo")]
    pub(super) rewind_to: Option<&'a str>,
    #[serde(rename = "$set")]
    set: Raw<'a>,
    #[serde(rename = "$patch")]
    patch: Option<IgnoredAny>,
    session_id: Option<IgnoredAny>,
}

impl Record<'_> {
    pub(super) fn is_known(&self) -> bool {
        let is_message = matches!(self.r#type, "user" | "gemini" | "info" | "warning" | "error");
        let is_edit = self.rewind_to.is_some() || self.set.is_some() || self.patch.is_some();
        (is_message && !self.id.is_empty()) || is_edit || self.session_id.is_some()
    }

    pub(super) fn title(&self) -> Option<String> {
        parse::<Header>(self.set)?.summary
    }

    /// What the model was sent, or what it said.
    pub(super) fn content(&self) -> Content {
        parse(self.content).unwrap_or(Content::Parts(Vec::new()))
    }

    /// The user's input before files and commands were expanded, where that differs.
    pub(super) fn display_content(&self) -> Option<Content> {
        parse(self.display_content)
    }

    pub(super) fn usage(&self) -> Usage {
        let Tokens { input, output, cached, thoughts } = self.tokens;
        Usage::new(input, cached, output.saturating_add(thoughts))
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input: u64,
    output: u64,
    cached: u64,
    thoughts: u64,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Content {
    Plain(String),
    Parts(Vec<Part>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Part {
    text: Option<String>,
    thought: bool,
    function_response: Option<IgnoredAny>,
}

impl Content {
    /// Its texts, without reasoning.
    pub(super) fn texts(&self) -> Vec<&str> {
        match self {
            Self::Plain(text) => vec![text],
            Self::Parts(parts) => {
                parts.iter().filter(|part| !part.thought).filter_map(|part| part.text.as_deref()).collect()
            }
        }
    }

    pub(super) fn has_tool_results(&self) -> bool {
        matches!(self, Self::Parts(parts) if parts.iter().any(|part| part.function_response.is_some()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct ToolCall<'a> {
    pub(super) name: String,
    pub(super) args: Raw<'a>,
    pub(super) status: &'a str,
    result: Raw<'a>,
}

impl ToolCall<'_> {
    /// What the tool told the model: its `output`, or its `error`.
    pub(super) fn response(&self, field: &str) -> Option<String> {
        let mut result: serde_json::Value = parse(self.result)?;
        serde_json::from_value(result.pointer_mut("/0/functionResponse/response")?.get_mut(field)?.take())
            .ok()
    }
}
