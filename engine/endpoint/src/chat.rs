//! The Chat Completions format.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use terret_core::{Obstacle, PrepareError, Reply, Request, Usage, is_valid_model};

use crate::transport::Answer;

/// A server that names a later time is asked again before it.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(32 * 24);

pub(crate) fn question(model: &str, request: &Request) -> Value {
    json!({
        "model": model,
        "messages": [
            { "role": "system", "content": request.instructions },
            { "role": "user", "content": request.input.to_string() },
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": { "name": "payload", "strict": true, "schema": request.schema },
        },
        "stream": false,
    })
}

pub(crate) fn reply(answer: &Answer, asked_model: &str, now: Timestamp) -> Result<Reply, PrepareError> {
    let body: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
    if answer.status != 200 {
        return Err(refusal(answer, &body["error"], now));
    }
    let (choice, failed) = (&body["choices"][0], |cause: &str| PrepareError::Failed(cause.into()));
    let message = &choice["message"];
    if message["tool_calls"].get(0).is_some() || message["function_call"].is_object() {
        return Err(PrepareError::ToolCall);
    } else if choice["finish_reason"] == "length" {
        return Err(failed("the model's answer was cut off; give the server a larger context"));
    }
    let text = message["content"].as_str().ok_or_else(|| failed("the endpoint gave no chat completion"))?;

    let count = |pointer: &str| body["usage"].pointer(pointer).and_then(Value::as_u64).unwrap_or(0);
    // llama.cpp may name its model by the file's path.
    let model = body["model"].as_str().filter(|name| is_valid_model(name) && !name.starts_with('/'));
    let mut reply = Reply::default();
    reply.text = text.to_owned();
    reply.model = Some(model.unwrap_or(asked_model).to_owned());
    reply.usage = Usage::new(
        count("/prompt_tokens"),
        count("/prompt_tokens_details/cached_tokens"),
        count("/completion_tokens"),
    );
    Ok(reply)
}

/// The server's own message can quote the packet, and is not passed on.
fn refusal(answer: &Answer, error: &Value, now: Timestamp) -> PrepareError {
    let misdirected = |what: &str, remedy| {
        PrepareError::blocked(
            Obstacle::Unreachable,
            format!("the endpoint {what} (HTTP {})", answer.status),
            remedy,
        )
    };
    match answer.status {
        300..400 => misdirected(
            "points to another address, which terret does not follow",
            "grant again with the final address",
        ),
        404 | 405 => misdirected(
            "does not know the model or address",
            "check that the server has that model, and that the address ends as its manual says, often in /v1",
        ),
        402 | 429
            if let Some(end) = answer.retry_after.as_deref().and_then(|text| end_of_wait(text, now)) =>
        {
            PrepareError::over_quota_until(end)
        }
        _ if error["type"] == "exceed_context_size_error"
            || error["code"] == "context_length_exceeded"
            || error.to_string().contains("context size") =>
        {
            misdirected(
                "has too small a context for this packet",
                "give the server a larger context, or take four turns at a time with `terret capture recover`",
            )
        }
        status => PrepareError::from_status(
            status,
            "check the endpoint's key, or grant again and name its variable",
        ),
    }
}

/// `Retry-After` holds seconds or a date.
fn end_of_wait(header: &str, now: Timestamp) -> Option<Timestamp> {
    let wait = match header.trim().parse::<u32>() {
        Ok(seconds) => SignedDuration::from_secs(seconds.into()),
        Err(_) => jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?.duration_since(now),
    };
    now.checked_add(wait.clamp(SignedDuration::ZERO, LONGEST_WAIT)).ok()
}
