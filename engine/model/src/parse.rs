//! Reads a payload from text, with errors that repeat nothing of that text.

use serde_json::{Map, Value, json};
use serde_path_to_error::Segment;

use crate::{Invalid, PAYLOAD_VERSION, Payload, Problem};

/// The largest payload that is read.
pub const PAYLOAD_BYTES: usize = 1 << 20;

/// The fields that terret fills in for a model.
pub(crate) const RANGE_FIELDS: [&str; 5] =
    ["harness", "sessionRef", "fromTurn", "toTurn", "redactionVersion"];

/// The turns that a payload is about.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Range {
    /// The harness that held the session.
    pub harness: String,
    /// The session.
    pub session_ref: String,
    /// The first turn.
    pub from_turn: u32,
    /// The last turn.
    pub to_turn: u32,
}

impl Payload {
    /// Reads a whole payload. It is not yet validated.
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        from_object(object(text.trim_start_matches('\u{feff}'))?)
    }

    /// Reads a model's answer for a range. It may follow a reasoning model's thoughts, may stand in a Markdown
    /// fence, and need not name the range.
    pub fn parse_answer(text: &str, range: &Range) -> Result<Self, Invalid> {
        from_object(answer_object(text, range)?)
    }

    /// A payload that settles a range without keeping anything.
    pub fn empty(range: Range, reason: &str) -> Self {
        Self {
            harness: range.harness,
            session_ref: range.session_ref,
            from_turn: range.from_turn,
            to_turn: range.to_turn,
            title: "Nothing kept".into(),
            summary: "Nothing was kept from these turns.".into(),
            decisions: Vec::new(),
            verification: Vec::new(),
            evidence: Vec::new(),
            empty_reason: Some(reason.into()),
            episode: None,
            names: None,
            redaction_version: PAYLOAD_VERSION,
        }
    }
}

pub(crate) fn answer_object(text: &str, range: &Range) -> Result<Map<String, Value>, Invalid> {
    let thoughts =
        text.split_once("</think>").filter(|(before, _)| !before.trim_start().starts_with(['{', '`']));
    let text = thoughts.map_or(text, |(_, answer)| answer);
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let mut answer = object(fenced.map_or(text, |inside| inside.trim_start_matches(char::is_alphabetic)))?;
    let known =
        [json!(range.harness), json!(range.session_ref), json!(range.from_turn), json!(range.to_turn)];
    for (name, value) in RANGE_FIELDS.into_iter().zip(known.into_iter().chain([json!(PAYLOAD_VERSION)])) {
        if *answer.entry(name).or_insert(value.clone()) != value {
            return Err(Problem::new(name, "does not match the packet; leave it out").into());
        }
    }
    Ok(answer)
}

fn object(text: &str) -> Result<Map<String, Value>, Problem> {
    if text.len() > PAYLOAD_BYTES {
        return Err(Problem::new("payload", "is larger than 1 MiB"));
    }
    match serde_json::from_str(text) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(Problem::new("payload", "is not a JSON object")),
        Err(_) if text.trim().is_empty() => Err(Problem::new("payload", "is empty")),
        // Syntax errors name a place and a kind, never a value.
        Err(error) => Err(Problem::new("payload", format!("is not valid JSON: {error}"))),
    }
}

pub(crate) fn from_object(object: Map<String, Value>) -> Result<Payload, Invalid> {
    serde_path_to_error::deserialize(Value::Object(object)).map_err(|error| {
        let message = error.inner().to_string();
        let is_unknown_field = message.starts_with("unknown field");
        // The last step to an unknown field is its name, which the writer chose.
        let steps = error
            .path()
            .iter()
            .take(error.path().iter().count().saturating_sub(usize::from(is_unknown_field)));
        let path: String = steps
            .map(|step| match step {
                Segment::Seq { index } => format!("[{index}]"),
                Segment::Map { key } if key.chars().all(|c| c.is_ascii_alphabetic()) => format!(".{key}"),
                _ => String::new(),
            })
            .collect();
        // serde quotes the offending value first, and ends with its own words.
        let expected = message.rsplit_once(", expected ").map_or("another value", |(_, expected)| expected);
        let message = match message.strip_prefix("missing field ") {
            Some(name) => format!("lacks the field {name}"),
            None if is_unknown_field => format!("has an unknown field; expected {expected}"),
            None => format!("has the wrong type or value; expected {expected}"),
        };
        Problem::new(path.strip_prefix('.').unwrap_or("payload"), message).into()
    })
}
