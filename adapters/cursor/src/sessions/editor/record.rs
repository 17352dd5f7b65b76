//! The few fields of the editor's rows that matter. It calls a conversation a composer, and a message a bubble.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;
use terret_core::jsonl::lenient;
use terret_core::sqlite::Row;

use crate::sessions::folders::path_from_uri;
use crate::sessions::{non_empty, time_from_milliseconds};

pub(super) fn parse_row<T: DeserializeOwned>(row: &Row) -> Option<T> {
    serde_json::from_str(&row.json(0)?).ok()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Head {
    #[serde(deserialize_with = "lenient")]
    pub(super) name: String,
    pub(super) created_at: Value,
    status: Value,
    generating_bubble_ids: Value,
    unfinished_run_at: Option<IgnoredAny>,
    workspace_identifier: Value,
    pub(super) subagent_info: Option<IgnoredAny>,
    #[serde(deserialize_with = "lenient")]
    pub(super) subagent_composer_ids: Vec<String>,
    #[serde(deserialize_with = "lenient")]
    pub(super) sub_composer_ids: Vec<String>,
    /// The messages that stand, in order.
    #[serde(deserialize_with = "lenient")]
    pub(super) full_conversation_headers_only: Vec<Box<RawValue>>,
    /// Older builds keep the messages themselves here.
    #[serde(deserialize_with = "lenient")]
    pub(super) conversation: Vec<Box<RawValue>>,
}

impl Head {
    /// Whether the latest run was stopped, or is still going.
    pub(super) fn is_unfinished(&self) -> bool {
        matches!(self.status.as_str(), Some("aborted" | "generating"))
            || self.generating_bubble_ids.get(0).is_some()
            || self.unfinished_run_at.is_some()
    }

    /// Whether the workspace lies on another machine, where a path means something else.
    pub(super) fn is_remote(&self) -> bool {
        self.workspace_identifier["uri"]["scheme"].as_str().is_some_and(|scheme| scheme != "file")
    }

    pub(super) fn folder(&self) -> Option<String> {
        self.workspace_identifier["uri"]["fsPath"].as_str().filter(|_| !self.is_remote()).and_then(non_empty)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    pub(super) bubble_id: String,
    #[serde(rename = "type", default, deserialize_with = "lenient")]
    pub(super) kind: u8,
    #[serde(default)]
    pub(super) grouping: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Bubble {
    /// 1 for the user, 2 for the assistant.
    #[serde(rename = "type", deserialize_with = "lenient")]
    pub(super) kind: u8,
    #[serde(deserialize_with = "lenient")]
    text: String,
    #[serde(deserialize_with = "lenient")]
    raw_text: String,
    created_at: Value,
    timestamp: Value,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_simulated_msg: bool,
    /// Only its header is left.
    #[serde(skip)]
    pub(super) is_lost: bool,
    pub(super) model_info: Value,
    pub(super) token_count: Value,
    #[serde(deserialize_with = "lenient")]
    pub(super) tool_former_data: Tool,
    pub(super) error_details: Option<IgnoredAny>,
    workspace_project_dir: Value,
    workspace_uris: Value,
}

impl Bubble {
    pub(super) fn lost_prompt() -> Self {
        Self { kind: 1, is_lost: true, ..Self::default() }
    }

    pub(super) fn text(&self) -> &str {
        if self.text.trim().is_empty() { &self.raw_text } else { &self.text }
    }

    pub(super) fn at(&self) -> Option<Timestamp> {
        time(&self.created_at).or_else(|| time(&self.timestamp))
    }

    pub(super) fn folder(&self) -> Option<String> {
        // Some builds name Cursor's own folder for the project here.
        let is_workspace = |folder: &String| !folder.replace('\\', "/").contains("/.cursor/projects/");
        self.workspace_project_dir
            .as_str()
            .and_then(non_empty)
            .filter(is_workspace)
            .or_else(|| path_from_uri(self.workspace_uris[0].as_str()?))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Tool {
    #[serde(deserialize_with = "lenient")]
    pub(super) name: String,
    params: Value,
    raw_args: Value,
    result: Value,
}

impl Tool {
    pub(super) fn arguments(&self) -> Value {
        let fields = [&self.raw_args, &self.params].map(unquoted).into_iter().filter_map(|form| match form {
            Value::Object(fields) => Some(fields),
            _ => None,
        });
        Value::Object(fields.flatten().collect())
    }

    pub(super) fn result(&self) -> Value {
        unquoted(&self.result)
    }
}

/// These fields usually hold JSON inside a string.
fn unquoted(value: &Value) -> Value {
    value.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| value.clone())
}

pub(super) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str().map_or_else(|| time_from_milliseconds(value.as_i64()), |text| text.parse().ok())
}
