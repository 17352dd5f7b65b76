//! The turn that is being read, and the rules that all of Kiro's stores share.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;
use terret_core::{Command, SessionInfo, Turn, TurnSink};

/// Engines V1 and V2 store these words of their own as ordinary prompts and replies.
const OWN_PROMPTS: [&str; 6] = [
    "You took too long to respond",
    "The generated tool was too large",
    "The user interrupted the tool execution",
    "I deny this tool request",
    "In a few words, summarize our conversation so far",
    "You have not called the summary tool yet",
];
const OWN_REPLIES: [&str; 3] =
    ["Tool uses were interrupted", "Response timed out", "Response was interrupted by the user"];

const ACKNOWLEDGEMENT: &str = "[STEERING steer-";

pub(super) fn is_typed(prompt: &str) -> bool {
    let prompt = prompt.trim();
    !prompt.is_empty() && !OWN_PROMPTS.iter().any(|start| prompt.starts_with(start))
}

/// The reply, or nothing if Kiro wrote it in the model's place.
pub(super) fn models_own(reply: &str) -> &str {
    if OWN_REPLIES.iter().any(|start| reply.trim_start().starts_with(start)) { "" } else { reply }
}

/// Hands a session's turns to the sink, one behind the reader.
pub(super) struct Turns<'a> {
    info: SessionInfo,
    sink: &'a mut dyn TurnSink,
    /// What the sink said, once it has been told of the session.
    is_wanted: Option<bool>,
    pub(super) open: Option<Draft>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(info: SessionInfo, sink: &'a mut dyn TurnSink) -> Self {
        Self { info, sink, is_wanted: None, open: None }
    }

    /// Describes the session, if that has not been done. The first turn does it too.
    pub(super) fn announce(&mut self) {
        self.is_wanted.get_or_insert_with(|| self.sink.session(self.info.clone()).is_continue());
    }

    pub(super) fn is_declined(&self) -> bool {
        self.is_wanted == Some(false)
    }

    pub(super) fn begin(&mut self, key: String, prompt: &str, at: Option<Timestamp>) -> &mut Draft {
        self.announce();
        self.close();
        let mut turn = Turn::new(key, prompt.trim());
        turn.at = at;
        self.open.insert(Draft {
            turn,
            ended_well: true,
            cwd: self.info.cwd.clone(),
            commands: HashMap::new(),
        })
    }

    pub(super) fn close(&mut self) {
        if let Some(draft) = self.open.take().filter(|_| !self.is_declined()) {
            self.sink.turn(draft.finish());
        }
    }

    /// A record that cannot be read may have been a prompt, whose answer is not the open turn's.
    pub(super) fn damage(&mut self) {
        if self.open.as_ref().is_some_and(Draft::is_complete) {
            self.close();
        }
    }

    pub(super) fn rewind(&mut self, key: &str) {
        self.announce();
        self.sink.rewind(key);
    }
}

pub(super) struct Draft {
    pub(super) turn: Turn,
    /// Nothing says that it was cancelled, failed, or still runs.
    pub(super) ended_well: bool,
    cwd: Option<String>,
    /// The index of each command, by the id of its call.
    commands: HashMap<String, usize>,
}

impl Draft {
    /// An assistant message. The last one is the report, unless a tool call follows it.
    pub(super) fn say(&mut self, text: &str, at: Option<Timestamp>) {
        (self.turn.assistant, self.turn.reported_at) = (without_acknowledgements(text), at);
    }

    pub(super) fn call(&mut self, id: &Value, tool: &Value, arguments: &Value) {
        self.say("", None);
        let changes = match tool.as_str().unwrap_or_default() {
            "execute_bash" | "execute_pwsh" | "execute_cmd" | "shell" => {
                return self.run(id, &arguments["command"]);
            }
            "read" | "read_file" | "fs_read" => false,
            "write" | "fs_write" | "fs_append" | "str_replace" | "delete_file" => true,
            _ => return,
        };
        for target in super::items(&arguments["operations"]).chain([arguments]) {
            if target["mode"] != "Directory" {
                self.touch(target.get("path").unwrap_or(&target["targetFile"]), changes);
            }
        }
    }

    /// Engine V3 writes a call again whenever its status changes.
    fn run(&mut self, id: &Value, command: &Value) {
        let Some(command) = command.as_str() else { return };
        let id = id.as_str().unwrap_or_default();
        if id.is_empty()
            || self.commands.get(id).is_none_or(|&index| self.turn.commands[index].command != command)
        {
            self.commands.insert(id.to_owned(), self.turn.commands.len());
            self.turn.run(Command::new(command, None));
        }
    }

    pub(super) fn touch(&mut self, path: &Value, changes: bool) {
        self.turn.touch_in(self.cwd.as_deref(), path.as_str().unwrap_or_default(), changes);
    }

    /// Notes a command's outcome, from a status that ends with its exit code.
    pub(super) fn exit(&mut self, id: &Value, status: &str, output: impl FnOnce() -> String) {
        let code = status.split_whitespace().next_back().and_then(|code| code.parse().ok());
        if let Some((&index, code)) = id.as_str().and_then(|id| self.commands.get(id)).zip(code) {
            self.turn.commands[index].end(Some(code), output);
        }
    }

    /// The same from the JSON that the shell tool of engines V1 and V2 returns.
    pub(super) fn shell_result(&mut self, id: &Value, result: &Value) {
        let field = |name: &str| result[name].as_str().unwrap_or_default();
        self.exit(id, field("exit_status"), || [field("stdout"), field("stderr")].join("\n"));
    }

    fn is_complete(&self) -> bool {
        self.ended_well && !self.turn.assistant.is_empty()
    }

    fn finish(mut self) -> Turn {
        self.turn.complete = self.is_complete();
        if !self.turn.complete {
            self.say("", None);
        }
        self.turn
    }
}

/// After steering, the model is told to write `[STEERING steer-ID: what it did]`.
fn without_acknowledgements(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once(ACKNOWLEDGEMENT) {
        let mut depth = 1;
        let is_end = |c: char| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            depth == 0
        };
        let Some(end) = rest.find(is_end) else { break };
        kept.push_str(before);
        text = &rest[end + 1..];
    }
    kept.push_str(text);
    kept.trim().to_owned()
}
