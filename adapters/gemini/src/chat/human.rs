//! Tells the human's words from all else that Gemini CLI stores as a `user` message.

use terret_core::digest;

use super::record::{Content, Record};

const MACHINE_OPENINGS: [&str; 7] = [
    "<session_context>",
    "<state_snapshot>",
    "I ran the following shell command:\n",
    "User has manually exited Plan Mode.",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "Background execution update:",
];

const REFERENCED_FILES: &str = "\n--- Content from referenced files ---";

pub(super) enum Said {
    /// A request.
    Prompt {
        words: String,
        /// The model was sent something else, as when a hook makes it try again under the old prompt.
        may_be_retry: bool,
    },
    /// Typed while the turn ran.
    Hint(String),
    Nothing,
}

pub(super) struct UserMessage {
    pub(super) said: Said,
    /// Names what the model was sent, which a copy keeps.
    pub(super) likeness: String,
    /// A copy keeps no display form.
    pub(super) may_be_copy: bool,
}

impl UserMessage {
    /// `None` for one that only carries the results of tools.
    pub(super) fn of(record: &Record) -> Option<Self> {
        let (content, shown) = (record.content(), record.display_content());
        let said = match content.texts().into_iter().find_map(hint) {
            Some(hint) => Said::Hint(hint.to_owned()),
            None if content.has_tool_results() => return None,
            None => prompt(cleaned(&content), shown.as_ref().map(cleaned)),
        };
        Some(Self { said, likeness: digest(content.texts()), may_be_copy: shown.is_none() })
    }
}

fn prompt(sent: String, shown: Option<String>) -> Said {
    let may_be_retry =
        shown.as_ref().is_some_and(|shown| !shown.starts_with('/') && !sent.starts_with(shown));
    let words = shown.unwrap_or(sent);
    if words.is_empty() || MACHINE_OPENINGS.iter().any(|opening| words.starts_with(opening)) {
        return Said::Nothing;
    }
    Said::Prompt { words, may_be_retry }
}

fn hint(text: &str) -> Option<&str> {
    Some(text.strip_prefix("User steering update:\n<user_input>\n")?.rsplit_once("\n</user_input>")?.0)
}

/// The human's words in a prompt as a hook gets it.
pub(crate) fn typed(prompt: &str) -> &str {
    let text = prompt.split(REFERENCED_FILES).next().unwrap_or_default();
    after_hook_context(text).unwrap_or(text).trim()
}

fn cleaned(content: &Content) -> String {
    let text: String = match content {
        Content::Plain(text) => text.split(REFERENCED_FILES).next().unwrap_or_default().to_owned(),
        Content::Parts(_) => {
            let parts = content.texts().into_iter().take_while(|part| *part != REFERENCED_FILES);
            parts.filter(|part| after_hook_context(part) != Some("")).collect()
        }
    };
    after_hook_context(&text).unwrap_or(&text).trim().to_owned()
}

/// A hook's text has its `<` escaped, so the first one starts the closing tag.
fn after_hook_context(text: &str) -> Option<&str> {
    text.strip_prefix("<hook_context>")?.split_once('<')?.1.strip_prefix("/hook_context>")
}
