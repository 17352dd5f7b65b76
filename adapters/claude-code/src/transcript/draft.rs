//! A turn that is still being read: its messages, its tool calls, and the choice of its report.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};
use terret_core::jsonl::parse;
use terret_core::{Answer, Command, Turn, Usage};

use super::record::{Block, Message, Record, TurnPosition, blocks};

/// In old releases, only these words tell a declined or stopped call from a failed one.
const STOPPED_BY_USER: [&str; 2] = ["The user doesn't want to", "[Request interrupted by user"];

pub(super) struct Draft {
    pub(super) turn: Turn,
    /// Where its prompt stands in the file.
    pub(super) offset: u64,
    /// A `!command` or a lost prompt ended it.
    pub(super) is_closed: bool,
    position: Option<TurnPosition>,
    replies: Vec<Reply>,
    /// The reply that is the latest thing to have happened, if a reply is.
    latest: Option<usize>,
    calls: Vec<Call>,
}

/// One API message, which is stored as one record for each of its blocks.
#[derive(Default)]
struct Reply {
    id: Option<String>,
    text: String,
    at: Option<Timestamp>,
    stop_reason: Option<String>,
    /// It called a tool or was cut off, so its text is narration.
    is_unfinished: bool,
    usage: Usage,
}

impl Reply {
    fn is_closing(&self) -> bool {
        !self.is_unfinished && !self.text.trim().is_empty()
    }
}

struct Call {
    id: String,
    action: Action,
}

enum Action {
    Run(Command),
    File { path: String, changes: bool },
    Ask,
    Other,
}

impl Draft {
    pub(super) fn new(turn: Turn, offset: u64, position: Option<TurnPosition>) -> Self {
        Self {
            turn,
            offset,
            is_closed: false,
            position,
            replies: Vec::new(),
            latest: None,
            calls: Vec::new(),
        }
    }

    /// Prompts that waited in the queue are delivered together, and answered as one.
    pub(super) fn takes_queued(&self, prompt: &Record) -> bool {
        parse(prompt.prompt_source) == Some("queued")
            && self.replies.is_empty()
            && self.position == prompt.turn_position
    }

    pub(super) fn activity(&mut self) {
        self.latest = None;
    }

    pub(super) fn interrupt(&mut self) {
        // In old releases, only this marker tells a cut-off message from a finished one.
        if let Some(reply) = self.latest.take().map(|index| &mut self.replies[index]) {
            reply.is_unfinished |= reply.stop_reason.is_none();
        }
    }

    pub(super) fn assistant(&mut self, record: &Record, message: &Message) {
        // A message's records stand close together, with at most tool results between them.
        let known =
            self.replies.last().filter(|last| message.id.is_some() && last.id.as_deref() == message.id);
        if known.is_none() {
            self.replies.push(Reply { id: message.id.map(Into::into), ..Reply::default() });
        }
        let index = self.replies.len() - 1;
        let reply = &mut self.replies[index];
        for block in blocks(message.content) {
            match block.r#type {
                "text" => reply.text.push_str(block.text.as_deref().unwrap_or_default()),
                "tool_use" => {
                    reply.is_unfinished = true;
                    self.calls
                        .push(Call { id: block.id.unwrap_or_default().into(), action: Action::of(&block) });
                }
                _ => {}
            }
        }
        reply.is_unfinished |= record.is_aborted_mid_stream || message.stop_reason == Some("tool_use");
        if reply.is_unfinished {
            reply.text = String::new();
        }
        reply.stop_reason = message.stop_reason.map(Into::into).or(reply.stop_reason.take());
        (reply.at, reply.usage) = (record.time(), message.usage());
        self.turn.model = message.model.as_deref().map(Into::into).or(self.turn.model.take());
        self.turn.thinking = record.effort.map(Into::into).or(self.turn.thinking.take());
        self.latest = Some(index);
    }

    pub(super) fn tool_results(&mut self, record: &Record, content: &[Block]) {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Details {
            answers: Map<String, Value>,
            background_task_id: Option<String>,
        }
        let details = || parse::<Details>(record.tool_use_result).unwrap_or_default();

        self.activity();
        for result in content.iter().filter(|block| block.r#type == "tool_result") {
            let failed = result.is_error == Some(true);
            let call = self.calls.iter_mut().rev().find(|call| Some(call.id.as_str()) == result.tool_use_id);
            match call.map(|call| &mut call.action) {
                Some(Action::Run(_)) if record.tool_denial_kind.is_some() => {}
                Some(Action::Run(command)) if failed => note_failure(command, result),
                Some(Action::Run(command)) => {
                    command.exit_code = details().background_task_id.is_none().then_some(0)
                }
                Some(action @ Action::File { .. }) if failed => *action = Action::Other,
                Some(Action::Ask) | None => {
                    let answers = details().answers;
                    self.turn
                        .answers
                        .extend(answers.iter().filter_map(|(asked, given)| Answer::from_json(asked, given)));
                }
                Some(Action::File { .. } | Action::Other) => {}
            }
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        let latest = self.latest.map(|index| &self.replies[index]);
        latest.is_some_and(|reply| reply.is_closing() && reply.stop_reason.as_deref() != Some("max_tokens"))
    }

    pub(super) fn finish(self) -> Turn {
        let complete = self.is_complete();
        let mut turn = self.turn;
        turn.complete = complete;
        self.replies.iter().for_each(|reply| turn.usage += reply.usage);
        // There are several after a background task reports back, and the last alone is often an afterthought.
        let closing: Vec<&Reply> = self.replies.iter().filter(|reply| reply.is_closing()).collect();
        turn.reported_at = closing.last().and_then(|reply| reply.at);
        turn.assistant = closing.iter().map(|reply| reply.text.trim()).collect::<Vec<_>>().join("\n\n");
        for call in self.calls {
            match call.action {
                Action::Run(command) => turn.run(command),
                Action::File { path, changes } => turn.touch(&path, changes),
                Action::Ask | Action::Other => {}
            }
        }
        turn
    }
}

impl Action {
    fn of(call: &Block) -> Self {
        #[derive(Default, Deserialize)]
        struct Input {
            command: Option<String>,
            #[serde(alias = "notebook_path")]
            file_path: Option<String>,
        }
        let input = || parse::<Input>(call.input).unwrap_or_default();
        let file = |changes| input().file_path.map_or(Self::Other, |path| Self::File { path, changes });
        match call.name.unwrap_or_default() {
            "Bash" | "PowerShell" => {
                input().command.map_or(Self::Other, |line| Self::Run(Command::new(line, None)))
            }
            "Read" => file(false),
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => file(true),
            "AskUserQuestion" => Self::Ask,
            _ => Self::Other,
        }
    }
}

/// There is no field for the code: the text starts with `Exit code N`, unless the command never ended.
fn note_failure(command: &mut Command, result: &Block) {
    let text = blocks(result.content).into_iter().find_map(|block| block.text).unwrap_or_default();
    if STOPPED_BY_USER.iter().any(|start| text.starts_with(start)) {
        return;
    }
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    match first.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok()) {
        Some(code) => command.end(Some(code), || rest),
        None => command.end(Some(1), || &text),
    }
}
