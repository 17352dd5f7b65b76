//! The events that a harness tells terret of, and the answers that it takes.

mod command;
mod event;

use serde_json::{Value, json};

pub use self::command::{HookCommand, Shell};
pub use self::event::{HookEvent, Moment, StartCause, TurnNews, TurnStep};
use crate::{Edit, Finding, Host, Installation};

/// Below the 10,000 characters, or 2,500 tokens, past which harnesses cut or drop an answer.
const USUAL_CAPACITY: usize = 9_500;

/// Wires `terret hook` into one harness, and translates between the two. It may read files, writes
/// none, and must be quick: the user is waiting.
///
/// The defaults speak the common shape of hooks, with its `session_id`, `cwd` and
/// `hookSpecificOutput`. A harness of that shape needs only the first two methods.
///
/// ```
/// use terret_core::edit::Format;
/// use terret_core::{Edit, HookCodec, HookCommand, Host, Installation, Moment, Shell};
///
/// struct QuillHooks;
///
/// impl HookCodec for QuillHooks {
///     fn events(&self) -> Vec<&str> { vec!["SessionStart", "UserPromptSubmit", "Stop"] }
///     fn edits(&self, _: &Host, quill: &Installation, command: &HookCommand) -> Vec<Edit> {
///         let hooks = command.groups(Format::Json, &self.events(), Shell::Posix, |_| 10);
///         vec![hooks.in_file(quill.home.join("settings.json"))]
///     }
/// }
///
/// let payload = serde_json::json!({ "session_id": "s1", "cwd": "/shop", "prompt": "Hello" });
/// let events = QuillHooks.decode(&Host::new("/home/ana"), "UserPromptSubmit", &payload).unwrap();
/// assert_eq!(events[0].moment, Moment::Prompt("Hello".into()));
/// ```
pub trait HookCodec: Send + Sync {
    /// The events that terret takes, under the harness's own names. The other methods get only these.
    fn events(&self) -> Vec<&str>;

    /// The edits that have the harness run this command at each of them.
    fn edits(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit>;

    /// What a payload says, in order, or `None` if it is not understood. The list is empty for what
    /// terret must pass over, such as a hook that another harness runs on this one's behalf.
    fn decode(&self, _host: &Host, event: &str, payload: &Value) -> Option<Vec<HookEvent>> {
        HookEvent::from_common(event, payload)
    }

    /// How many bytes of text the answer to this event can bring to the model. Where a session's
    /// start has none, terret keeps what it has to say for the next event that has some.
    fn capacity(&self, event: &str) -> usize {
        if matches!(event, "SessionStart" | "UserPromptSubmit" | "SubagentStart") {
            USUAL_CAPACITY
        } else {
            0
        }
    }

    /// What to print. Without text it is the empty answer, which changes nothing in the harness.
    fn encode(&self, event: &str, text: Option<&str>) -> String {
        common_answer(event, text)
    }

    /// What the user has to do or know once the hooks are new or changed, such as to approve them.
    fn next_step(&self) -> Option<String> {
        None
    }

    /// What keeps the hooks from running although they are written.
    fn diagnose(&self, _host: &Host, _installation: &Installation, _command: &HookCommand) -> Vec<Finding> {
        Vec::new()
    }
}

/// An answer of the common shape, as [`HookCodec::encode`] gives by default.
pub fn common_answer(event: &str, text: Option<&str>) -> String {
    let answer =
        |text| json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } });
    text.map_or(json!({}), answer).to_string()
}
