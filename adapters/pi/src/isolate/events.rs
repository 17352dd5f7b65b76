//! Reads what `pi --mode json` printed. It exits with 0 even when the call failed.

use serde::Deserialize as _;
use serde_json::Value;
use terret_core::{Host, Obstacle, Output, PrepareError, Reply};

use super::LOGIN_REMEDY;
use crate::session::Tokens;

pub(super) fn reply(output: &Output, host: &Host) -> Result<Reply, PrepareError> {
    let events = output.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let messages: Vec<Value> = events
        .filter(|event| event["type"] == "message_end" && event["message"]["role"] == "assistant")
        .map(|mut event| event["message"].take())
        .collect();
    if messages.iter().flat_map(blocks).any(|block| block["type"] == "toolCall") {
        return Err(PrepareError::ToolCall);
    }
    let Some(last) = messages.last() else { return Err(failure(&output.stderr)) };
    match last["stopReason"].as_str() {
        Some("stop") => {}
        Some("length") => return Err(PrepareError::Failed("the model's answer was cut off".into())),
        _ => {
            let message = last["errorMessage"].as_str().unwrap_or_default();
            return Err(failure(message).lifting_as_told(message, host));
        }
    }

    let mut reply = Reply::default();
    let texts = blocks(last).iter().filter(|block| block["type"] == "text");
    reply.text = texts.filter_map(|block| block["text"].as_str()).collect();
    reply.model = last["model"].as_str().map(Into::into);
    for message in &messages {
        reply.usage += Tokens::deserialize(&message["usage"]).unwrap_or_default().into();
    }
    Ok(reply)
}

fn blocks(message: &Value) -> &[Value] {
    message["content"].as_array().map_or(&[], Vec::as_slice)
}

/// The message can quote the provider's reply, and is not passed on.
fn failure(message: &str) -> PrepareError {
    let message = message.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if mentions(&["no api key", "oauth refresh failed", "api key not valid"]) {
        PrepareError::blocked(Obstacle::Login, "Pi has no login that works", LOGIN_REMEDY)
    } else if mentions(&["usage limit", "credit balance", "insufficient_quota"]) {
        PrepareError::over_quota()
    } else if let Some(status) = status(&message) {
        PrepareError::from_status(status, LOGIN_REMEDY)
    } else if mentions(&["connection error", "fetch failed", "econnrefused", "enotfound"]) {
        PrepareError::unreachable()
    } else {
        PrepareError::Failed("Pi reported that the model call failed".into())
    }
}

/// Providers write `401: …`, `API error (401): …` or `{"error":{"code":401`.
fn status(message: &str) -> Option<u16> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(6).filter_map(|word| word.parse().ok()).find(|status| (400..600).contains(status))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_told_by_its_status_in_any_providers_spelling() {
        let obstacle = |message| match failure(message) {
            PrepareError::Blocked { obstacle, .. } => Some(obstacle),
            _ => None,
        };
        assert_eq!(obstacle("OpenAI API error (401): no"), Some(Obstacle::Login));
        assert_eq!(obstacle(r#"{"error":{"code":429,"message":"no"}}"#), Some(Obstacle::Quota));
        assert_eq!(obstacle("Connection error."), Some(Obstacle::Unreachable));
        assert_eq!(obstacle("400: the prompt has 500 tokens too many"), None);
    }
}
