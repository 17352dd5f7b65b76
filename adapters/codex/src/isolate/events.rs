//! Reads what `codex exec --json` printed.

use serde_json::Value;
use terret_core::{Host, Obstacle, Output, PrepareError, Reply, Usage};

use super::LOGIN_REMEDY;
use super::private_home::cannot_isolate;

pub(super) fn reply(output: &Output, host: &Host) -> Result<Reply, PrepareError> {
    let mut reply = Reply::default();
    let (mut started, mut completed) = (false, false);
    for event in output.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        match (event["type"].as_str().unwrap_or_default(), event["item"]["type"].as_str()) {
            ("turn.started", _) => started = true,
            ("turn.failed", _) => {
                let message = event["error"]["message"].as_str().unwrap_or_default();
                return Err(failure(message).lifting_as_told(message, host));
            }
            ("turn.completed", _) => {
                let count = |name: &str| event["usage"][name].as_u64().unwrap_or(0);
                reply.usage =
                    Usage::new(count("input_tokens"), count("cached_input_tokens"), count("output_tokens"));
                completed = true;
            }
            (_, Some("agent_message")) => {
                reply.text = event["item"]["text"].as_str().unwrap_or_default().into()
            }
            // Items of type `error` are warnings.
            (_, None | Some("reasoning" | "error")) => {}
            (_, Some(_)) => return Err(PrepareError::ToolCall),
        }
    }
    if completed && output.success {
        Ok(reply)
    } else if started || output.success {
        Err(PrepareError::Failed("Codex ended without finishing its turn".into()))
    } else {
        Err(cannot_isolate())
    }
}

/// Codex reports failures only as prose, which can quote the provider's reply and is not passed on.
fn failure(message: &str) -> PrepareError {
    let message = message.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let status = ["unexpected status ", "last status: "]
        .iter()
        .find_map(|label| message.split_once(label)?.1.get(..3)?.parse().ok());
    if let Some(status) = status {
        PrepareError::from_status(status, "run `codex login`, or renew the provider's key")
    } else if mentions(&["usage limit", "quota", "rate limit", "out of credits"]) {
        PrepareError::over_quota()
    } else if mentions(&["missing environment variable", "sign in", "log in", "could not be refreshed"]) {
        PrepareError::blocked(Obstacle::Login, "Codex has no usable login", LOGIN_REMEDY)
    } else if mentions(&["connection failed", "error sending request", "high demand", "at capacity"]) {
        PrepareError::unreachable()
    } else {
        PrepareError::Failed("Codex reported that the model call failed".into())
    }
}
