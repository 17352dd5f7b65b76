use rmcp::model::{Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::json;
use terret_continuity::{Concern, Kind, TEXT_LIMIT};

pub(crate) const NAME: &str = "task_state";

const DESCRIPTION: &str = "The running task's ledger, which terret gives back after a compaction and hands to the next \
    agent. In long work, propose the objective, each hard constraint, correction and decision as it comes up, and the \
    next action. What you add is a candidate until the user sends back the confirmation that `protect` returns.";

const ACTIONS: &str = "show: the ledger. propose: add an item. protect: ask the user to confirm `items`, or a new item. \
    drop: retire `items`. off, delete: ask the user to end protection, or delete the ledger. approve_record: ask the user \
    to approve `record`. handoff: sum the task up for another agent. take: carry on another session's task.";

pub(crate) fn tool() -> Tool {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let word = |words: &[&str], description: &str| json!({ "type": "string", "enum": words, "description": description });
    let numbers = |description: &str| json!({ "type": "array", "items": { "type": "integer" }, "description": description });
    let actions =
        ["show", "propose", "protect", "drop", "off", "delete", "approve_record", "handoff", "take"];
    let properties = json!({
        "action": word(&actions, ACTIONS),
        "kind": word(&Kind::WORDS, "Of a new item. `file` is the file or version being worked on."),
        "text": text(&format!("A new item: one statement of up to {TEXT_LIMIT} characters. For take: a handoff that you were given.")),
        "reason": text("Why, for a decision."),
        "replaces": numbers("The items whose place the new one takes."),
        "clashes_with": numbers("The items that cannot hold together with the new one."),
        "concerns": word(&Concern::WORDS, "What is at stake in that clash, if it is one of these."),
        "items": numbers("For protect and drop."),
        "record": text("For approve_record: a record's reference."),
        "from": text("For take: a session of this project. Left out, the latest other one."),
        "handle": text("The task handle that terret gave you at the session's start, if any."),
    });
    let schema = json!({ "type": "object", "properties": properties, "required": ["action"] });
    // Whatever destroys something waits for the user's confirmation.
    Tool::new(NAME, DESCRIPTION, rmcp::model::object(schema))
        .annotate(ToolAnnotations::new().read_only(false).destructive(false).open_world(false))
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
