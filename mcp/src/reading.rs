//! The two tools that only read.

use std::fmt::Display;

use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::{Value, json};
use terret_context::{Budget, ContextError, Inspection, REFERENCE_LIMIT, Recall};
use terret_model::{Area, Kind, Origin, Status};

use crate::tools::read_only;

pub(crate) const GET_WORK_CONTEXT: &str = "get_work_context";
pub(crate) const INSPECT_CONTEXT_EVIDENCE: &str = "inspect_context_evidence";

#[derive(Deserialize)]
pub(crate) struct References {
    references: Vec<String>,
    budget: Option<usize>,
}

impl References {
    pub(crate) fn inspect(&self, recall: &Recall) -> Result<Inspection, ContextError> {
        recall.inspect(&self.references, self.budget.map_or(Ok(Budget::INSPECTION), Budget::new)?)
    }
}

pub(crate) fn get_work_context() -> Tool {
    let described = |kind: &str, description: &str| json!({ "type": kind, "description": description });
    let properties = json!({
        "question": described("string", "Short; names the feature, file or error. No code or secrets"),
        "query": described("string", "More terms: synonyms, names"),
        "mode": one_of(["search", "inventory"]),
        "detail": one_of(["compact", "full"]),
        "limit": described("integer", "Cards, up to 60"),
        "budget": described("integer", "Tokens"),
        "area": one_of(Area::ALL),
        "kind": one_of(Kind::ALL),
        "origin": one_of(Origin::ALL),
        "status": one_of(Status::ALL.iter().filter(|status| status.is_recalled())),
        "since": described("string", "2026-11-02 or 7d"),
        "until": { "type": "string" },
        "minScore": described("number", "0 to 1; 0 shows weak matches"),
        "includeBackground": described("boolean", "Preferences, profile"),
        "cursor": { "type": "string" },
    });
    read_only(
        GET_WORK_CONTEXT,
        "Recall what any agent decided, tried or ruled out in this project, with sources. Call before real work and at \
         each new topic, usually with a question alone. Name a file to learn who changed it, or an error for its fix.",
        json!({ "type": "object", "properties": properties, "required": ["question"] }),
    )
}

pub(crate) fn inspect_context_evidence() -> Tool {
    let references = json!({ "type": "array", "items": { "type": "string" }, "description": format!("Up to {REFERENCE_LIMIT}, exactly as given") });
    read_only(
        INSPECT_CONTEXT_EVIDENCE,
        "Check a recalled item: a record with its sources, or a turn with its neighbours.",
        json!({ "type": "object", "properties": { "references": references, "budget": { "type": "integer" } }, "required": ["references"] }),
    )
}

fn one_of(words: impl IntoIterator<Item = impl Display>) -> Value {
    json!({ "type": "string", "enum": words.into_iter().map(|word| word.to_string()).collect::<Vec<_>>() })
}
