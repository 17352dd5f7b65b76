//! Reads what `opencode run --format json` printed.

use serde::Deserialize as _;
use serde_json::Value;
use terret_core::{Host, Obstacle, Output, PrepareError, Reply};

use super::lockdown::cannot_isolate;
use super::login;
use crate::sessions::Tokens;

pub(super) fn reply(output: &Output, host: &Host) -> Result<Reply, PrepareError> {
    let mut reply = Reply::default();
    let (mut started, mut finish) = (false, Value::Null);
    for event in output.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let part = &event["part"];
        match event["type"].as_str().unwrap_or_default() {
            "step_start" => {
                // Only an answer that was cut off goes on in the next step.
                if finish.take() != "length" {
                    reply.text.clear();
                }
                started = true;
            }
            "text" => reply.text.push_str(part["text"].as_str().unwrap_or_default()),
            "tool_use" => return Err(PrepareError::ToolCall),
            "error" => {
                return Err(failure(&event["error"], started).lifting_as_told(&advice(&event["error"]), host));
            }
            "step_finish" => {
                reply.usage += Tokens::deserialize(&part["tokens"]).unwrap_or_default().usage();
                finish = part["reason"].clone();
            }
            _ => {}
        }
    }
    if finish == "stop" && output.success {
        Ok(reply)
    } else if started || output.success {
        Err(PrepareError::Failed("OpenCode ended without finishing its turn".into()))
    } else {
        Err(cannot_isolate())
    }
}

/// An error's message can quote the provider's reply, and is not passed on.
fn failure(error: &Value, started: bool) -> PrepareError {
    let status = error["status"].as_u64().or(error["data"]["statusCode"].as_u64());
    if let Some(status) = status.and_then(|status| u16::try_from(status).ok()).filter(|status| *status >= 400)
    {
        return PrepareError::from_status(status, login::REMEDY);
    }
    let unknown_model = || {
        let remedy =
            "check `model` in OpenCode's global config; a provider that a plugin adds cannot be used";
        PrepareError::blocked(Obstacle::Unreachable, "OpenCode cannot reach that model", remedy)
    };
    let message = error["data"]["message"].as_str().unwrap_or_default().to_lowercase();
    match error["type"].as_str().or(error["name"].as_str()).unwrap_or_default() {
        "provider.auth" | "ProviderAuthError" => signed_out(),
        "provider.rate-limit" | "provider.quota" => PrepareError::over_quota(),
        "provider.transport" => PrepareError::unreachable(),
        "provider.no-route" => unknown_model(),
        // Version 1 starts a step only once the provider has answered.
        "APIError" if !started => PrepareError::unreachable(),
        "UnknownError" if !started && message.contains("refresh") => signed_out(),
        "UnknownError" if !started && message.contains("getaddrinfo") => PrepareError::unreachable(),
        "UnknownError" if !started => unknown_model(),
        _ => PrepareError::Failed("OpenCode reported that the model call failed".into()),
    }
}

/// What the provider said about trying again.
fn advice(error: &Value) -> String {
    let details = error.get("data").unwrap_or(error);
    match details["responseHeaders"]["retry-after"].as_str() {
        Some(seconds) => format!("retry after {seconds}s"),
        None => details["message"].as_str().unwrap_or_default().to_owned(),
    }
}

fn signed_out() -> PrepareError {
    PrepareError::blocked(Obstacle::Login, "OpenCode has no usable login", login::REMEDY)
}
