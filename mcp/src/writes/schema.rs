use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::{Value, json};
use terret_model::{Attribution, Kind};

use crate::tools::writing;

pub(crate) const UPDATE: &str = "update_memory";
pub(crate) const CORRECT: &str = "correct_context_claim";

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

pub(crate) fn tools() -> [Tool; 2] {
    let request_id = text("Unique. A repeat does nothing.");
    let update = json!({
        "statement": text("Stands on its own. No code or secrets."),
        "kind": { "type": "string", "enum": Kind::ALL },
        "sources": {
            "type": "array",
            "items": { "type": "string" },
            "description": "Project files or turn references. Needed for the first four kinds.",
        },
        "supersedes": text("The record it replaces."),
        "disputes": text("A record it contradicts."),
        "requestId": request_id,
    });
    let correct = json!({
        "reference": { "type": "string" },
        "versionId": text("The current one, from inspecting it."),
        "userRequest": text("What the user asked for."),
        "statement": { "type": "string" },
        "attribution": { "type": "string", "enum": Attribution::ALL },
        "date": text("YYYY-MM-DD"),
        "requestId": request_id,
    });
    [
        writing(
            UPDATE,
            "Save a record when the user asks, or a finding that later work needs. It stays unreviewed. Returns the \
             closest records.",
            json!({ "type": "object", "properties": update, "required": ["statement", "kind"] }),
        ),
        writing(
            CORRECT,
            "Correct a record's statement, attribution or date, only when the user asks for that.",
            json!({ "type": "object", "properties": correct, "required": ["reference", "versionId", "userRequest"] }),
        ),
    ]
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Update {
    pub(super) statement: String,
    pub(super) kind: Kind,
    #[serde(default)]
    pub(super) sources: Vec<String>,
    pub(super) supersedes: Option<String>,
    pub(super) disputes: Option<String>,
    pub(super) request_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Correction {
    pub(super) reference: String,
    pub(super) version_id: String,
    pub(super) user_request: String,
    pub(super) statement: Option<String>,
    pub(super) attribution: Option<Attribution>,
    pub(super) date: Option<String>,
    pub(super) request_id: Option<String>,
}
