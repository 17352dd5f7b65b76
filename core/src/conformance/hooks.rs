//! The cases for an adapter that has hooks.

use serde::Deserialize;
use serde_json::{Value, json};

use super::scratch::Scratch;
use super::{Halt, Verdict, fail};
use crate::{HookCodec, Platform, Samples};

/// One item of `hooks.json`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    event: String,
    payload: Value,
    expected: Value,
}

pub(super) fn match_samples(codec: &dyn HookCodec, samples: &Samples) -> Verdict {
    let file = samples.file("hooks.json").ok_or(Halt::Skip("the samples have no hooks.json".into()))?;
    let samples: Vec<Sample> =
        serde_json::from_slice(file).or_else(|cause| fail(format!("hooks.json: {cause}")))?;
    let host = Scratch::new(Platform::Linux)?.host;
    if let Some(event) =
        codec.events().iter().find(|event| samples.iter().all(|sample| sample.event != **event))
    {
        return fail(format!("hooks.json has no payload of `{event}`"));
    }
    for (number, Sample { event, payload, expected }) in (1..).zip(&samples) {
        let decoded = json!(codec.decode(&host, event, payload));
        if decoded != *expected {
            return fail(format!("item {number} of hooks.json gives {decoded}"));
        }
    }
    Ok(())
}

pub(super) fn answer(codec: &dyn HookCodec) -> Verdict {
    const TEXT: &str = "Canary \"quoted\"\nand é";
    let host = Scratch::new(Platform::Linux)?.host;
    let junk = [
        json!(null),
        json!([]),
        json!("text"),
        json!({}),
        json!({ "session_id": 1, "cwd": {}, "prompt": [] }),
    ];
    for event in codec.events() {
        if junk
            .iter()
            .any(|payload| codec.decode(&host, event, payload).is_some_and(|events| !events.is_empty()))
        {
            return fail(format!("`{event}` makes an event of a payload that names no session"));
        }
        let (empty, full) = (codec.encode(event, None), codec.encode(event, Some(TEXT)));
        let is_json = |answer: &str| serde_json::from_str::<Value>(answer).is_ok();
        let holds_text =
            if is_json(&full) { full.contains(&json!(TEXT).to_string()) } else { full.contains(TEXT) };
        if codec.capacity(event) > 0 && (!holds_text || (is_json(&empty) && !is_json(&full))) {
            return fail(format!("the answer to `{event}` does not carry its text whole"));
        }
    }
    if codec.events().iter().all(|event| codec.capacity(event) == 0) {
        return fail("no event's answer reaches the model");
    }
    Ok(())
}
