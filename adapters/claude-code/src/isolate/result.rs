//! Reads what `claude -p --output-format json` printed.

use serde_json::Value;
use terret_core::{Host, Output, PrepareError, Reply, Usage};

use super::{cannot_isolate, signed_out};

pub(super) fn reply(output: &Output, host: &Host) -> Result<Reply, PrepareError> {
    let printed: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    // With the user's `verbose` setting on, the result is the last of a list of messages.
    let result = printed.as_array().and_then(|messages| messages.last()).unwrap_or(&printed);
    if result["type"] != "result" {
        let refused_flags =
            !output.success && output.stdout.is_empty() && output.stderr.contains("unknown option");
        return Err(if refused_flags {
            cannot_isolate()
        } else {
            PrepareError::Failed("Claude Code gave no result".into())
        });
    }
    if result["stop_reason"] == "tool_use" || result["subtype"] == "error_max_turns" {
        return Err(PrepareError::ToolCall);
    }
    let text = result["result"].as_str().unwrap_or_default();
    if result["is_error"] == true || !output.success {
        let status = result["api_error_status"].as_u64().and_then(|status| status.try_into().ok());
        return Err(failure(status, text).lifting_as_told(text, host));
    }

    let count = |name: &str| result["usage"][name].as_u64().unwrap_or(0);
    let cached = count("cache_read_input_tokens");
    let input =
        count("input_tokens").saturating_add(cached).saturating_add(count("cache_creation_input_tokens"));
    let mut reply = Reply::default();
    reply.text = text.to_owned();
    reply.model = result["modelUsage"].as_object().and_then(|models| models.keys().next().cloned());
    reply.usage = Usage::new(input, cached, count("output_tokens"));
    Ok(reply)
}

/// The message can quote the provider's reply, and is not passed on.
fn failure(status: Option<u16>, message: &str) -> PrepareError {
    let message = message.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if mentions(&["credit balance", "usage limit", "hit your limit"]) {
        PrepareError::over_quota()
    } else if let Some(status) = status {
        PrepareError::from_status(status, "run `claude auth login`, or renew the key")
    } else if mentions(&["not logged in", "/login"]) {
        signed_out()
    } else if mentions(&["connection refused", "connection error", "unable to connect"]) {
        PrepareError::unreachable()
    } else {
        PrepareError::Failed("Claude Code reported that the model call failed".into())
    }
}
