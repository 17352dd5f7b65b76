//! A turn that is still being read: its replies and its tool calls.

use serde::Deserialize;
use serde_json::Value;
use terret_core::jsonl::parse;
use terret_core::{Answer, Command, Turn};

use super::entry::{Block, Entry, Message};

/// How long after a tool's result Pi may still pick up a message that waits.
const STEERING_MILLISECONDS: i64 = 1_000;

pub(super) struct Draft<'a> {
    pub(super) turn: Turn,
    cwd: Option<&'a str>,
    /// The time of the tool result that is the latest thing to have happened, if one is.
    working_at: Option<i64>,
    calls: Vec<(String, Action)>,
}

enum Action {
    Run(Command),
    File { path: String, changes: bool },
    Other,
}

impl<'a> Draft<'a> {
    pub(super) fn new(turn: Turn, cwd: Option<&'a str>) -> Self {
        Self { turn, cwd, working_at: None, calls: Vec::new() }
    }

    /// A message after a tool result steers the turn, unless Pi died there and was resumed later.
    pub(super) fn was_running_at(&self, typed: Option<i64>) -> bool {
        self.working_at.is_some_and(|at| typed.is_none_or(|typed| typed <= at + STEERING_MILLISECONDS))
    }

    /// The last reply decides, since one that failed may be tried again.
    pub(super) fn reply(&mut self, entry: &Entry) {
        let (message, turn) = (&entry.message, &mut self.turn);
        self.working_at = None;
        turn.complete = message.stop_reason == "stop";
        turn.assistant = if turn.complete { message.text().trim().to_owned() } else { String::new() };
        turn.reported_at = entry.timestamp.filter(|_| turn.complete);
        turn.model = message.model.clone().or(turn.model.take());
        turn.thinking = message.thinking_level.clone().or(turn.thinking.take());
        turn.usage += message.usage.into();
        // The calls of a reply that was cut off are never run.
        if !matches!(message.stop_reason, "aborted" | "error") {
            let calls = message.blocks().into_iter().filter(|block| block.r#type == "toolCall");
            self.calls.extend(calls.map(|call| (call.id.clone(), Action::of(&call))));
        }
    }

    pub(super) fn tool_result(&mut self, entry: &Entry) {
        let result = &entry.message;
        self.working_at = entry.timestamp.map(|time| time.as_millisecond());
        match self.calls.iter_mut().rfind(|(id, _)| *id == result.tool_call_id).map(|(_, action)| action) {
            Some(Action::Run(command)) => note_outcome(command, result),
            Some(action @ Action::File { .. }) if result.is_error => *action = Action::Other,
            Some(Action::File { .. }) => {}
            Some(Action::Other) | None => self.turn.answers.extend(answer(result)),
        }
    }

    pub(super) fn finish(self) -> Turn {
        let mut turn = self.turn;
        for (_, action) in self.calls {
            match action {
                Action::Run(command) => turn.run(command),
                Action::File { path, changes } => turn.touch_in(self.cwd, &path, changes),
                Action::Other => {}
            }
        }
        turn
    }
}

impl Action {
    fn of(call: &Block) -> Self {
        #[derive(Default, Deserialize)]
        struct Arguments {
            command: Option<String>,
            path: Option<String>,
        }
        let arguments = || parse::<Arguments>(call.arguments).unwrap_or_default();
        let file = |changes| arguments().path.map_or(Self::Other, |path| Self::File { path, changes });
        match call.name.as_str() {
            "bash" | "powershell" => {
                arguments().command.map_or(Self::Other, |line| Self::Run(Command::new(line, None)))
            }
            "read" => file(false),
            "write" | "edit" => file(true),
            _ => Self::Other,
        }
    }
}

/// There is no field for the code: a failure's text ends with it. One that the user stopped has none.
fn note_outcome(command: &mut Command, result: &Message) {
    if !result.is_error {
        command.exit_code = Some(0);
        return;
    }
    let text = result.text();
    let text = text.trim_end();
    let stated = text.rsplit_once("Command exited with code ");
    match stated.and_then(|(printed, code)| Some((printed, code.parse().ok()?))) {
        Some((printed, code)) => command.end(Some(code), || printed.trim().trim_start_matches("(no output)")),
        None if text.ends_with("Command aborted") => {}
        None => command.end(Some(1), || text),
    }
}

/// Pi itself asks no questions. The `question` extension that comes with it does.
fn answer(result: &Message) -> Option<Answer> {
    #[derive(Deserialize)]
    struct Details {
        question: String,
        #[expect(dead_code, reason = "it tells a question to the user from a search tool's")]
        options: Vec<String>,
        answer: Value,
    }
    let details: Details = parse(result.details)?;
    Answer::from_json(&details.question, &details.answer)
}
