//! What sets a document's payload apart. Its range names the document and chunk, and its items cite passages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::parse::{answer_object, from_object};
use crate::{Invalid, Payload, Problem, Range};

/// Fields that only a session has use for. A model is not asked for them, and they stay empty.
const SESSION_FIELDS: [&str; 2] = ["decisions", "verification"];
const SESSION_ITEM_FIELDS: [&str; 2] = ["decisionRefs", "sources"];

/// The part of the envelope that only a document's payload has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DocumentEnvelope {
    /// The file's name, without its folder.
    pub name: String,
    /// What supports each evidence item, in their order.
    pub support: Vec<Support>,
}

/// What supports one item.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Support {
    /// The passages that it cites, counting from 1 in the chunk.
    pub passages: Vec<u32>,
    /// It lacks evidence or a clear owner.
    pub candidate: bool,
}

/// A chunk of a document that supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DocumentSource {
    /// The file's name, without its folder.
    pub name: String,
    /// The file's opaque id, which outlasts edits.
    pub document_ref: String,
    /// The chunk's number when it was captured.
    pub chunk: u32,
    /// The chunk's identity, which is a hash of its text.
    pub chunk_key: String,
    /// The passages, counting from 1 in the chunk.
    pub passages: Vec<u32>,
}

impl std::fmt::Display for DocumentSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "document {}, chunk {}", self.name, self.chunk)
    }
}

/// The schema of what a model writes for a chunk.
pub fn document_answer_schema(with_names: bool) -> Value {
    let without = |object: &mut Value, fields: [&str; 2]| {
        if let Some(properties) = object["properties"].as_object_mut() {
            properties.retain(|name, _| !fields.contains(&name.as_str()));
            object["required"] = properties.keys().cloned().collect();
        }
    };
    let mut schema = crate::answer_schema(with_names);
    schema["description"] = json!("What one chunk of a document is worth remembering.");
    let item = &mut schema["properties"]["evidence"]["items"];
    item["properties"]["passages"] = json!({
        "description": "The numbers of the passages that support it.",
        "type": "array",
        "items": { "type": "integer" },
    });
    without(item, SESSION_ITEM_FIELDS);
    without(&mut schema, SESSION_FIELDS);
    schema
}

impl Payload {
    /// Reads a model's answer for a chunk of so many passages, with the passages that each item cites.
    pub fn parse_document_answer(
        text: &str,
        range: &Range,
        passages: usize,
    ) -> Result<(Self, Vec<Vec<u32>>), Invalid> {
        let (mut answer, mut cited) = (answer_object(text, range)?, Vec::new());
        answer.extend(SESSION_FIELDS.map(|name| (name.to_owned(), json!([]))));
        let items = answer.get_mut("evidence").and_then(Value::as_array_mut).into_iter().flatten();
        for (index, item) in items.filter_map(Value::as_object_mut).enumerate() {
            let numbers =
                serde_json::from_value::<Vec<u32>>(item.remove("passages").unwrap_or_default()).ok();
            let is_known = |number: &u32| (1..=passages).contains(&(*number as usize));
            let mut numbers = numbers.filter(|numbers| numbers.iter().all(is_known)).ok_or_else(|| {
                Problem::new(
                    format!("evidence[{index}].passages"),
                    "must list numbers of the input's passages",
                )
            })?;
            numbers.sort_unstable();
            numbers.dedup();
            cited.push(numbers);
            item.extend(SESSION_ITEM_FIELDS.map(|name| (name.to_owned(), json!([]))));
        }
        Ok((from_object(answer)?, cited))
    }
}
