//! Reads what `kiro-cli chat --output-format stream-json` printed.

use serde_json::Value;
use terret_core::{Obstacle, Output, PrepareError, Reply};

use super::{ENGINE, cannot_isolate, signed_out};

pub(super) fn reply(output: &Output) -> Result<Reply, PrepareError> {
    let failed = |cause: &str| PrepareError::Failed(cause.into());
    let (mut end, mut has_begun) = (Value::Null, false);
    for line in output.stdout.lines().map(str::trim).filter(|line| line.starts_with('{')) {
        // An event that cannot be read may have been a tool call.
        let event: Value =
            serde_json::from_str(line).map_err(|_| failed("Kiro printed an event that cannot be read"))?;
        let (kind, data) = (event["type"].as_str().unwrap_or_default(), &event["data"]);
        if data["update"]["sessionUpdate"].as_str().is_some_and(|update| update.starts_with("tool_call")) {
            return Err(PrepareError::ToolCall);
        }
        match kind {
            "runStarted" if data["engine"].as_str().is_some_and(|engine| engine != ENGINE) => {
                return Err(failed("Kiro ran another engine than the one that can be isolated"));
            }
            "sessionUpdate" => {
                has_begun |= data["update"]["sessionUpdate"]
                    .as_str()
                    .is_some_and(|update| update.starts_with("agent_"));
            }
            "runFinished" => end = data.clone(),
            _ => {}
        }
    }
    let succeeded = output.success && end["status"] == "success";
    match end["finalText"].as_str().filter(|_| succeeded) {
        Some(_) if end["finalTextTruncated"] == true => Err(failed("Kiro cut the answer short")),
        Some(text) => {
            let mut reply = Reply::default();
            reply.text = text.to_owned();
            Ok(reply)
        }
        // Once the model has begun, the call may have been charged, whatever ended it.
        None => Err(obstacle(&output.stderr)
            .filter(|_| !has_begun)
            .unwrap_or_else(|| failed("Kiro gave no result"))),
    }
}

/// What the program printed can quote the input, and is not passed on.
fn obstacle(stderr: &str) -> Option<PrepareError> {
    let message = stderr.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if mentions(&["unexpected argument", "invalid value", "--agent-engine"]) {
        Some(cannot_isolate("this Kiro refuses the engine or the flags that isolate it"))
    } else if mentions(&["the model '"]) && mentions(&["is not available"]) {
        let remedy = "choose another with `kiro-cli settings chat.defaultModel`, or for capture alone with `terret config set`";
        Some(PrepareError::blocked(Obstacle::Unreachable, "Kiro does not offer the chosen model", remedy))
    } else if mentions(&["not logged in", "authentication failed"]) {
        Some(signed_out())
    } else if mentions(&["limit reached", "rate limit"]) {
        Some(PrepareError::over_quota())
    } else {
        mentions(&["dispatch failure"]).then(PrepareError::unreachable)
    }
}
