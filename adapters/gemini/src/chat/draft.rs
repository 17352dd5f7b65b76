//! A turn that is still being read: its replies and their tool calls.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use terret_core::jsonl::parse;
use terret_core::{Answer, Command, Turn, Usage};

use super::record::{Record, ToolCall};

pub(super) struct Draft {
    pub(super) turn: Turn,
    /// Where its prompt stands in the journal.
    pub(super) offset: u64,
    prompt_id: String,
    /// How much of the turn's text is the prompt, without later hints.
    prompt_length: usize,
    replies: Vec<Reply>,
    /// The replies that now come belong to a prompt that was lost.
    is_closed: bool,
}

struct Reply {
    id: String,
    at: Option<Timestamp>,
    model: Option<String>,
    /// Empty beside a tool call, where text is narration.
    report: String,
    /// It has neither text nor calls, which the CLI takes for a failed request.
    is_blank: bool,
    usage: Usage,
    actions: Vec<Action>,
}

enum Action {
    Run(Command),
    File { path: String, changes: bool },
    Ask(Vec<Answer>),
}

impl Draft {
    pub(super) fn new(turn: Turn, prompt_id: &str, offset: u64) -> Self {
        Self {
            prompt_length: turn.user.len(),
            turn,
            offset,
            prompt_id: prompt_id.to_owned(),
            replies: Vec::new(),
            is_closed: false,
        }
    }

    pub(super) fn was_opened_by(&self, words: &str) -> bool {
        self.turn.user[..self.prompt_length] == *words
    }

    /// Whether its prompt has this id, and no reply.
    pub(super) fn is_unanswered(&self, prompt_id: &str) -> bool {
        self.prompt_id == prompt_id && self.replies.iter().all(|reply| reply.is_blank)
    }

    pub(super) fn add_reply(&mut self, record: &Record, follows_damage: bool) {
        self.is_closed |= follows_damage && self.replies.last().is_some_and(|last| !last.report.is_empty());
        if !self.is_closed {
            self.replies.push(Reply::of(record));
        }
    }

    /// Takes the later state of a reply, if that is one of its own.
    pub(super) fn revise(&mut self, record: &Record) {
        if let Some(reply) = self.replies.iter_mut().rfind(|reply| reply.id == record.id) {
            *reply = Reply::of(record);
        }
    }

    pub(super) fn finish(self, cwd: Option<&str>) -> Turn {
        let mut turn = self.turn;
        for reply in self.replies {
            turn.complete = !reply.report.is_empty();
            turn.reported_at = reply.at.filter(|_| turn.complete);
            (turn.assistant, turn.model) = (reply.report, reply.model);
            turn.usage += reply.usage;
            for action in reply.actions {
                match action {
                    Action::Run(command) => turn.run(command),
                    Action::File { path, changes } => turn.touch_in(cwd, &path, changes),
                    Action::Ask(answers) => turn.answers.extend(answers),
                }
            }
        }
        turn
    }
}

impl Reply {
    fn of(record: &Record) -> Self {
        let text =
            if record.tool_calls.is_empty() { record.content().texts().concat() } else { String::new() };
        Self {
            id: record.id.to_owned(),
            at: record.timestamp,
            model: record.model.clone(),
            report: text.trim().to_owned(),
            is_blank: text.trim().is_empty() && record.tool_calls.is_empty(),
            usage: record.usage(),
            actions: record.tool_calls.iter().filter_map(Action::of).collect(),
        }
    }
}

impl Action {
    fn of(call: &ToolCall) -> Option<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Arguments {
            command: Option<String>,
            #[serde(alias = "absolute_path")]
            file_path: Option<String>,
            is_background: bool,
            questions: Vec<Value>,
        }
        let Arguments { command, file_path, is_background, questions } = parse(call.args)?;
        let succeeded = call.status == "success";
        match call.name.as_str() {
            "run_shell_command" if call.status == "error" => Some(Self::Run(
                Command::new(command?, Some(1)).with_output(&call.response("error").unwrap_or_default()),
            )),
            "run_shell_command" => {
                let mut command = Command::new(command?, None);
                if succeeded
                    && !is_background
                    && let Some(output) = call.response("output")
                {
                    command.end(exit_code(&output), || printed(&output));
                }
                Some(Self::Run(command))
            }
            "read_file" if succeeded => Some(Self::File { path: file_path?, changes: false }),
            "write_file" | "replace" if succeeded => Some(Self::File { path: file_path?, changes: true }),
            "ask_user" => Some(Self::Ask(answers(&questions, &call.response("output")?))),
            _ => None,
        }
    }
}

/// The status is `success` however the command ended. Only a line near the end of the output tells.
fn exit_code(output: &str) -> Option<i64> {
    let closing =
        ["Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "</untrusted_context>"];
    let footer = output.lines().rev().take_while(|line| closing.iter().any(|start| line.starts_with(start)));
    let field = |name: &str| footer.clone().find_map(|line| line.strip_prefix(name));
    match field("Exit Code: ") {
        Some(code) => code.trim().parse().ok(),
        None => (field("Signal: ").is_none() && !output.contains("Command was ")).then_some(0),
    }
}

/// What the command itself printed, without the CLI's fields around it.
fn printed(output: &str) -> &str {
    let body = output.rsplit_once("\nExit Code: ").map_or(output, |(body, _)| body);
    let body = body.split_once("Output: ").map_or(body, |(_, printed)| printed);
    body.trim_end_matches("\nError: (none)").trim_start_matches("(empty)")
}

/// The output holds the answers under the numbers of their questions.
fn answers(questions: &[Value], output: &str) -> Vec<Answer> {
    let output: Value = serde_json::from_str(output).unwrap_or_default();
    let pair = |(number, question): (usize, &Value)| {
        Answer::from_json(question["question"].as_str()?, &output["answers"][number.to_string()])
    };
    questions.iter().enumerate().filter_map(pair).collect()
}
