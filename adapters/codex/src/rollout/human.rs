//! Finds the person's own words in what Codex stored as a user message.

use serde_json::Value;
use terret_core::Answer;

const EDITOR_PREAMBLES: [&str; 2] = ["# Context from my IDE setup:", "# Files mentioned by the user:"];
const EDITOR_REQUEST: &str = "## My request for Codex:";
const INIT_PROMPT: &str = "Generate a file named AGENTS.md that serves as";
const REPLY_TAGS: (&str, &str) =
    ("<send_user_message_question_reply>", "</send_user_message_question_reply>");

pub(super) enum UserMessage {
    Typed(String),
    Answers(Vec<Answer>),
    /// Sent by a desktop automation.
    Automatic,
}

impl UserMessage {
    pub(super) fn classify(text: &str) -> Self {
        let text = text.trim();
        if let Some(answers) = answers(text) {
            Self::Answers(answers)
        } else if text.starts_with("<heartbeat") && text.ends_with('>') {
            Self::Automatic
        } else if text.starts_with(INIT_PROMPT) {
            Self::Typed("/init".into())
        } else if EDITOR_PREAMBLES.iter().any(|preamble| text.starts_with(preamble)) {
            Self::Typed(text.rsplit(EDITOR_REQUEST).next().unwrap_or(text).trim().into())
        } else {
            Self::Typed(text.into())
        }
    }
}

fn answers(text: &str) -> Option<Vec<Answer>> {
    let replies: Vec<Value> =
        serde_json::from_str(text.strip_prefix(REPLY_TAGS.0)?.strip_suffix(REPLY_TAGS.1)?).ok()?;
    replies.iter().map(|reply| Answer::from_json(reply["question"].as_str()?, &reply["answer"])).collect()
}

/// In the flat format, context is a user message like any other.
pub(super) fn is_flat_context(text: &str) -> bool {
    text.starts_with("<user_instructions>") || text.starts_with("<environment_context>")
}

pub(super) fn flat_cwd(context: &str) -> Option<&str> {
    Some(context.strip_prefix("<environment_context>")?.split_once("<cwd>")?.1.split_once("</cwd>")?.0)
}
