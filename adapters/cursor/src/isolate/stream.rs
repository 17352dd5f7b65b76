//! Reads what `cursor-agent --print --output-format stream-json` printed.

use serde_json::Value;
use terret_core::jsonl::repaired;
use terret_core::{Obstacle, Output, PrepareError, Reply, Usage};

use super::{cannot_isolate, signed_out};

pub(super) fn reply(output: &Output) -> Result<Reply, PrepareError> {
    let (mut reply, mut result) = (Reply::default(), Value::Null);
    for line in output.stdout.lines().map(str::trim).filter(|line| line.starts_with('{')) {
        // An event that cannot be read may have been a tool call.
        let event: Value = serde_json::from_str(&repaired(line.as_bytes()))
            .map_err(|_| PrepareError::Failed("Cursor printed an event that cannot be read".into()))?;
        if is_tool_activity(&event) {
            return Err(PrepareError::ToolCall);
        }
        match event["type"].as_str() {
            Some("system") => reply.model = event["model"].as_str().map(Into::into).or(reply.model),
            Some("result") => result = event,
            _ => {}
        }
    }
    let succeeded = output.success && result["subtype"] == "success" && result["is_error"] != true;
    reply.text = result["result"].as_str().filter(|_| succeeded).ok_or_else(|| failure(output))?.to_owned();
    let count = |name: &str| result["usage"][name].as_u64().unwrap_or(0);
    let cached = count("cacheReadTokens");
    let input = count("inputTokens").saturating_add(cached).saturating_add(count("cacheWriteTokens"));
    reply.usage = Usage::new(input, cached, count("outputTokens"));
    Ok(reply)
}

/// A call that was refused counts too: the model was following something other than its task.
fn is_tool_activity(event: &Value) -> bool {
    let parts = event["message"]["content"].as_array().into_iter().flatten();
    let kinds = parts.map(|part| &part["type"]).chain([&event["type"], &event["subtype"]]);
    event["type"] == "interaction_query" || kinds.filter_map(Value::as_str).any(|kind| kind.contains("tool"))
}

pub(super) fn refuses_a_flag(output: &Output) -> bool {
    !output.success && output.stdout.trim().is_empty() && output.stderr.contains("unknown option")
}

/// What the program printed can quote the input, and is not passed on.
fn failure(output: &Output) -> PrepareError {
    let message = output.stderr.to_lowercase();
    // Once the model has begun, the call may have been charged, whatever ended it.
    let has_begun = ["\"assistant\"", "\"thinking\""].iter().any(|kind| output.stdout.contains(kind));
    let mentions = |phrases: &[&str]| !has_begun && phrases.iter().any(|phrase| message.contains(phrase));
    if refuses_a_flag(output) {
        cannot_isolate()
    } else if mentions(&["authentication required", "api key is invalid", "unauthenticated"]) {
        signed_out()
    } else if mentions(&["usage limit", "rate limit", "resource_exhausted"]) {
        PrepareError::over_quota()
    } else if mentions(&["cannot use this model"]) {
        let remedy =
            "choose another with `/model` in `cursor-agent`, or for capture alone with `terret config set`";
        PrepareError::blocked(Obstacle::Unreachable, "Cursor does not offer the chosen model", remedy)
    } else if mentions(&["econnrefused", "enotfound", "eai_again"]) {
        PrepareError::unreachable()
    } else {
        PrepareError::Failed("Cursor gave no result".into())
    }
}
