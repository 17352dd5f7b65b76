use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::json;
use terret_continuity::{Concern, Kind};

pub(crate) const NAME: &str = "task_state";

const DESCRIPTION: &str = "This task's ledger, kept through compactions. In long work, propose its objective, \
    constraints, decisions and next action. protect, off, delete and approve_record give a sentence for the user to send \
    back. take carries on another session.";

pub(crate) fn tool() -> Tool {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let word = |words: &[&str]| json!({ "type": "string", "enum": words });
    let (any_text, numbers) =
        (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "integer" } }));
    let actions =
        ["show", "propose", "protect", "drop", "off", "delete", "approve_record", "handoff", "take"];
    let properties = json!({
        "action": word(&actions),
        "kind": word(&Kind::WORDS),
        "text": text("A new item, or a handoff to take"),
        "reason": any_text,
        "replaces": numbers,
        "clashesWith": numbers,
        "concerns": word(&Concern::WORDS),
        "items": numbers,
        "record": any_text,
        "from": text("Session to take"),
        "handle": text("From the session's start"),
    });
    let schema = json!({ "type": "object", "properties": properties, "required": ["action"] });
    // Whatever destroys something waits for the user's confirmation.
    crate::tools::writing(NAME, DESCRIPTION, schema)
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Show,
    Propose,
    Protect,
    Drop,
    Off,
    Delete,
    ApproveRecord,
    Handoff,
    Take,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Arguments {
    pub(super) action: Action,
    pub(super) kind: Option<Kind>,
    pub(super) text: Option<String>,
    pub(super) reason: Option<String>,
    #[serde(default)]
    pub(super) replaces: Vec<u32>,
    #[serde(default)]
    pub(super) clashes_with: Vec<u32>,
    pub(super) concerns: Option<Concern>,
    #[serde(default)]
    pub(super) items: Vec<u32>,
    pub(super) record: Option<String>,
    pub(super) from: Option<String>,
    pub(super) handle: Option<String>,
}
