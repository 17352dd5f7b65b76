//! The commands, edits and answered questions of one turn.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;
use terret_core::jsonl::parse;
use terret_core::{Answer, Command, Turn};

use super::record::{Item, Payload, text_parts};

const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Current files describe each command and edit as an item. Older ones have only the model's calls,
/// which current files repeat, so calls count only where there are no items.
#[derive(Clone, Default)]
pub(super) struct Tools {
    item_commands: Vec<Command>,
    item_paths: Vec<String>,
    call_commands: Vec<Command>,
    /// The paths of each patch; a patch that failed has none.
    call_patches: Vec<Vec<String>>,
    waiting: HashMap<String, Waiting>,
}

/// A call whose output has not been seen.
#[derive(Clone)]
enum Waiting {
    Command(usize),
    Patch(usize),
    Questions(Value),
}

impl Tools {
    pub(super) fn item(&mut self, item: &Item) {
        match item.kind {
            "CommandExecution" if parse(item.source) != Some("user_shell") => {
                let line = parse(item.command).and_then(|command| command_line(&command));
                self.item_commands.extend(line.map(|line| Command::new(line, parse(item.exit_code))));
            }
            "FileChange" if !matches!(parse(item.status), Some("failed" | "declined")) => {
                self.item_paths.extend(item.changed_paths());
            }
            _ => {}
        }
    }

    pub(super) fn call(&mut self, call: &Payload, cwd: Option<&str>) {
        let arguments = || -> Value {
            let encoded = parse::<String>(call.arguments).and_then(|json| serde_json::from_str(&json).ok());
            encoded.or_else(|| parse(call.action)).unwrap_or_default()
        };
        let waiting = match parse(call.name).unwrap_or("shell") {
            "apply_patch" => {
                let patch = parse(call.input).or_else(|| arguments()["input"].as_str().map(String::from));
                self.patch(&patch.unwrap_or_default(), cwd)
            }
            "shell" | "shell_command" | "exec_command" | "container.exec" => {
                let arguments = arguments();
                let command = arguments.get("cmd").unwrap_or(&arguments["command"]);
                if command[0] == "apply_patch" {
                    self.patch(command[1].as_str().unwrap_or_default(), arguments["workdir"].as_str().or(cwd))
                } else {
                    let Some(line) = command_line(command) else { return };
                    self.call_commands.push(Command::new(line, None));
                    Waiting::Command(self.call_commands.len() - 1)
                }
            }
            "request_user_input" => Waiting::Questions(arguments()["questions"].clone()),
            _ => return,
        };
        self.waiting.extend(parse(call.call_id).map(|id| (id, waiting)));
    }

    /// Takes a call's output, and returns the human's answers if that is what it holds.
    pub(super) fn output(&mut self, output: &Payload) -> Vec<Answer> {
        let Some(waiting) = parse::<&str>(output.call_id).and_then(|id| self.waiting.remove(id)) else {
            return Vec::new();
        };
        let text = parse(output.output).unwrap_or_else(|| text_parts(output.output, "\n"));
        match waiting {
            Waiting::Command(index) => self.call_commands[index].exit_code = exit_code(&text),
            Waiting::Patch(index) if exit_code(&text).is_some_and(|code| code != 0) => {
                self.call_patches[index].clear()
            }
            Waiting::Patch(_) => {}
            Waiting::Questions(questions) => {
                let replies: Value = serde_json::from_str(&text).unwrap_or_default();
                let answer = |asked: &Value| {
                    Answer::from_json(
                        asked["question"].as_str()?,
                        &replies["answers"][asked["id"].as_str()?]["answers"],
                    )
                };
                return questions.as_array().into_iter().flatten().filter_map(answer).collect();
            }
        }
        Vec::new()
    }

    pub(super) fn describe(self, turn: &mut Turn) {
        turn.commands = if self.item_commands.is_empty() { self.call_commands } else { self.item_commands };
        let paths = if self.item_paths.is_empty() { self.call_patches.concat() } else { self.item_paths };
        paths.iter().for_each(|path| turn.touch(path, true));
    }

    fn patch(&mut self, patch: &str, cwd: Option<&str>) -> Waiting {
        let paths = patch
            .lines()
            .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
        let folder = Path::new(cwd.unwrap_or_default());
        self.call_patches.push(paths.map(|path| folder.join(path.trim()).display().to_string()).collect());
        Waiting::Patch(self.call_patches.len() - 1)
    }
}

/// The script of `[shell, "-lc", script]`, or else the words as given.
fn command_line(command: &Value) -> Option<String> {
    let Some(words) = command.as_array() else { return command.as_str().map(Into::into) };
    let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
    match words.as_slice() {
        [_, "-lc" | "-c" | "-Command", script] => Some((*script).into()),
        _ => Some(words.join(" ")),
    }
}

fn exit_code(output: &str) -> Option<i64> {
    #[derive(serde::Deserialize)]
    struct Structured {
        metadata: Value,
    }
    if let Ok(structured) = serde_json::from_str::<Structured>(output) {
        return structured.metadata["exit_code"].as_i64();
    }
    let mut header = output.lines().take_while(|line| *line != "Output:");
    let code = header
        .find_map(|line| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: ")));
    code?.trim().parse().ok()
}
