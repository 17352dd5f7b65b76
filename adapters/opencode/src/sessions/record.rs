//! The JSON of messages and their parts. The generations differ little, so one shape serves them all.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;
use terret_core::jsonl::{self, lenient};
use terret_core::{Reading, Usage};

/// Parses one record, and counts it.
pub(super) fn parse<T: DeserializeOwned>(json: Option<&str>, reading: &mut Reading) -> Option<T> {
    reading.bytes_read += json.map_or(0, str::len) as u64;
    let object = json.filter(|json| json.trim_start().starts_with('{'));
    let record = object.and_then(|json| serde_json::from_str(json).ok());
    reading.bad_records += u64::from(record.is_none());
    record
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    #[serde(deserialize_with = "lenient")]
    pub(super) time: Times,
    #[serde(deserialize_with = "lenient")]
    pub(super) finish: String,
    pub(super) error: Option<IgnoredAny>,
    #[serde(deserialize_with = "lenient")]
    tokens: Tokens,

    // Version 1.
    #[serde(deserialize_with = "lenient")]
    pub(super) role: String,
    #[serde(rename = "parentID", deserialize_with = "lenient")]
    pub(super) parent_id: String,
    /// On a user's message this is an object, which reads as `false`.
    #[serde(rename = "summary", deserialize_with = "lenient")]
    pub(super) is_summary: bool,
    #[serde(rename = "modelID", deserialize_with = "lenient")]
    model_id: Option<String>,

    // Version 2.
    #[serde(deserialize_with = "lenient")]
    pub(super) text: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) content: Vec<Part>,
    #[serde(deserialize_with = "lenient")]
    pub(super) snapshot: Snapshot,
    #[serde(deserialize_with = "lenient")]
    pub(super) reason: String,
    pub(super) metadata: Value,
    pub(super) location: Value,
    #[serde(deserialize_with = "lenient")]
    pub(super) subpath: String,
    model: Value,
}

impl Message {
    pub(super) fn model(&self) -> Option<String> {
        self.model_id.clone().or_else(|| self.model["id"].as_str().map(Into::into))
    }

    pub(super) fn usage(&self) -> Usage {
        self.tokens.usage()
    }
}

/// In milliseconds since the epoch.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Times {
    pub(super) created: Option<i64>,
    pub(super) updated: Option<i64>,
    pub(super) completed: Option<i64>,
}

/// OpenCode counts cached input and reasoning apart from the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Tokens {
    input: u64,
    output: u64,
    reasoning: u64,
    cache: Cache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cache {
    read: u64,
    write: u64,
}

impl Tokens {
    pub(crate) fn usage(&self) -> Usage {
        let input = self.input.saturating_add(self.cache.read).saturating_add(self.cache.write);
        Usage::new(input, self.cache.read, self.output.saturating_add(self.reasoning))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Snapshot {
    pub(super) files: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Part {
    #[serde(rename = "type", deserialize_with = "lenient")]
    pub(super) kind: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) text: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) synthetic: bool,
    #[serde(deserialize_with = "lenient")]
    ignored: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) overflow: bool,
    #[serde(deserialize_with = "lenient")]
    pub(super) files: Vec<String>,
    #[serde(deserialize_with = "lenient")]
    tool: Option<String>,
    #[serde(deserialize_with = "lenient")]
    name: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) state: ToolState,
}

impl Part {
    pub(super) fn tool(&self) -> &str {
        self.tool.as_deref().unwrap_or(&self.name)
    }
}

/// The text in these parts, without what OpenCode or a plugin added.
pub(super) fn spoken(parts: &[Part]) -> String {
    let spoken = parts.iter().filter(|part| part.kind == "text" && !part.synthetic && !part.ignored);
    spoken.map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n")
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolState {
    pub(super) status: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) input: ToolInput,
    #[serde(deserialize_with = "lenient")]
    pub(super) metadata: ToolOutcome,
    pub(super) error: Value,
    /// Version 1's text, and version 2's list of texts.
    output: Option<Box<RawValue>>,
    content: Option<Box<RawValue>>,
}

impl ToolState {
    /// What a command printed. Version 2 adds a last text of its own, with the code.
    pub(super) fn printed(&self) -> String {
        jsonl::parse(self.output.as_deref()).unwrap_or_else(|| {
            let mut texts: Vec<Part> = jsonl::parse(self.content.as_deref()).unwrap_or_default();
            texts.pop_if(|last| last.text.starts_with("Exited with code "));
            spoken(&texts)
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ToolInput {
    pub(super) command: Option<String>,
    pub(super) file_path: Option<String>,
    pub(super) path: Option<String>,
    pub(super) patch_text: String,
    pub(super) questions: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolOutcome {
    pub(super) exit: Option<i64>,
    pub(super) answers: Vec<Value>,
}
