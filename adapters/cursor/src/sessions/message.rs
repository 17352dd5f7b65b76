//! A message as the model saw it. Transcripts and CLI chats hold these, with different names for the parts.

use serde::Deserialize;
use serde_json::value::RawValue;
use terret_core::jsonl::{lenient, parse};

use super::human;
use super::turns::Turns;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part<'a> {
    #[serde(rename = "type", deserialize_with = "lenient")]
    kind: String,
    #[serde(deserialize_with = "lenient")]
    text: String,
    #[serde(alias = "name", deserialize_with = "lenient")]
    tool_name: String,
    #[serde(deserialize_with = "lenient")]
    tool_call_id: String,
    #[serde(borrow, alias = "input")]
    args: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
}

/// Takes in one message, and says whether its role is a known one.
pub(super) fn take(role: &str, content: Option<&RawValue>, turns: &mut Turns) -> bool {
    let parts: Vec<&RawValue> = parse(content).unwrap_or_default();
    let parts: Vec<Part> = parts.into_iter().filter_map(|part| parse(Some(part))).collect();
    let of_kind = |kinds: &'static [&str]| parts.iter().filter(|part| kinds.contains(&part.kind.as_str()));
    let text = || {
        parse::<String>(content).unwrap_or_else(|| {
            of_kind(&["text"]).map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n")
        })
    };
    match role {
        "user" => user(&text(), turns),
        "assistant" => {
            assistant(&text(), turns);
            for part in of_kind(&["tool_use", "tool-call"]) {
                turns.call(&part.tool_call_id, &part.tool_name, &parse(part.args).unwrap_or_default());
            }
        }
        "tool" => {
            for part in of_kind(&["tool-result"]) {
                turns.result(&part.tool_call_id, || parse(part.result).unwrap_or_default());
            }
        }
        other => return other == "system",
    }
    true
}

pub(super) fn user(text: &str, turns: &mut Turns) {
    let (typed, at) = human::unwrap(text);
    turns.user(typed, at);
}

pub(super) fn assistant(text: &str, turns: &mut Turns) {
    // Hidden reasoning leaves these lines at the end.
    let mut text = text.trim();
    while let Some(before) =
        text.strip_suffix("[REDACTED]").filter(|before| before.is_empty() || before.ends_with('\n'))
    {
        text = before.trim_end();
    }
    turns.say(text, None);
}
