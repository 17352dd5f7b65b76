//! Reads what `gemini --output-format json` printed.

use serde_json::Value;
use terret_core::{Host, Obstacle, Output, PrepareError, Reply, Usage};

use super::{LOGIN_REMEDY, cannot_isolate, signed_out};

/// Gemini CLI's own error codes. Any above 99 is an HTTP status.
const NO_LOGIN: u64 = 41;
const NO_INPUT: u64 = 42;
const TURN_LIMIT: u64 = 53;

pub(super) enum Refusal {
    /// The provider did not accept the form of the request, and did no work.
    BadRequest,
    Other(PrepareError),
}

impl From<Refusal> for PrepareError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::BadRequest => Self::from_status(400, LOGIN_REMEDY),
            Refusal::Other(error) => error,
        }
    }
}

pub(super) fn reply(output: &Output, host: &Host) -> Result<Reply, Refusal> {
    let result = last_object(&output.stdout);
    if !output.success || result["error"].is_object() {
        return Err(refusal(&output.stderr, host));
    }
    if result["stats"]["tools"]["totalCalls"].as_u64().is_some_and(|calls| calls > 0) {
        return Err(Refusal::Other(PrepareError::ToolCall));
    }
    let no_result = || Refusal::Other(PrepareError::Failed("Gemini CLI gave no result".into()));
    let mut reply = Reply::default();
    reply.text = result["response"].as_str().ok_or_else(no_result)?.to_owned();
    for (model, stats) in result["stats"]["models"].as_object().into_iter().flatten() {
        let count = |name: &str| stats["tokens"][name].as_u64().unwrap_or(0);
        let output = count("candidates").saturating_add(count("thoughts"));
        reply.usage += Usage::new(count("prompt"), count("cached"), output);
        reply.model = Some(model.clone());
    }
    Ok(reply)
}

/// Warnings and stack traces can stand before it.
fn last_object(printed: &str) -> Value {
    let starts = printed.rmatch_indices('{').map(|(at, _)| at);
    let mut at_line_starts = starts.filter(|&at| at == 0 || printed[..at].ends_with('\n'));
    let parse = |at: usize| serde_json::Deserializer::from_str(&printed[at..]).into_iter().next()?.ok();
    at_line_starts.find_map(parse).unwrap_or_default()
}

/// What was printed can quote the provider's reply, and is not passed on.
fn refusal(stderr: &str, host: &Host) -> Refusal {
    let error = &last_object(stderr)["error"];
    let message = error["message"].as_str().unwrap_or(stderr).to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let failure = match error["code"].as_u64() {
        Some(TURN_LIMIT) => PrepareError::ToolCall,
        Some(NO_LOGIN) => signed_out(),
        Some(NO_INPUT) => {
            PrepareError::blocked(Obstacle::Missing, "Gemini CLI did not wait for its input", "sync again")
        }
        // Google answers a wrong key with 400.
        _ if mentions(&["api key not valid", "api_key_invalid", "api key expired"]) => {
            PrepareError::from_status(401, LOGIN_REMEDY)
        }
        Some(400) => return Refusal::BadRequest,
        Some(status @ 401..600) => PrepareError::from_status(status as u16, LOGIN_REMEDY),
        _ if mentions(&["quota", "exhausted", "rate limit"]) => PrepareError::over_quota(),
        _ if mentions(&["error authenticating", "default credentials"]) => signed_out(),
        _ if mentions(&["fetch failed", "econnrefused", "enotfound"]) => PrepareError::unreachable(),
        None if mentions(&["unknown argument", "fix the configuration"]) => cannot_isolate(),
        _ => PrepareError::Failed("Gemini CLI reported that the model call failed".into()),
    };
    Refusal::Other(failure.lifting_as_told(&message, host))
}
