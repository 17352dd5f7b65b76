//! The commands, edits and answered questions of one turn.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;
use terret_core::jsonl::parse;
use terret_core::{Answer, Command, Turn};

use super::record::{Item, Payload, text_parts};

const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

const REFUSED_PATCH: &str = "apply_patch verification failed";

/// Current files describe each command and edit as an item. Older ones have only the model's calls,
/// which current files repeat, so calls count only where there are no items.
#[derive(Clone, Default)]
pub(super) struct Tools {
    steps: Vec<(Source, Step)>,
    waiting: HashMap<String, Waiting>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Item,
    Call,
}

#[derive(Clone)]
enum Step {
    Run(Command),
    /// An edit that failed has no paths.
    Edit {
        folder: Option<String>,
        paths: Vec<String>,
    },
}

/// A call whose output has not been seen.
#[derive(Clone)]
enum Waiting {
    Step(usize),
    Questions(Value),
}

impl Tools {
    pub(super) fn item(&mut self, item: &Item) {
        match item.kind {
            "CommandExecution" if parse(item.source) != Some("user_shell") => {
                let Some(line) = parse(item.command).and_then(|command| command_line(&command)) else {
                    return;
                };
                let code = match parse(item.status) {
                    Some("declined") => None,
                    status => parse(item.exit_code).or((status == Some("failed")).then_some(1)),
                };
                let mut command = Command::new(line, None);
                command.end(code, || parse::<String>(item.aggregated_output).unwrap_or_default());
                self.add(Source::Item, Step::Run(command));
            }
            "FileChange" => {
                let is_applied = !matches!(parse(item.status), Some("failed" | "declined"));
                let paths = if is_applied { item.changed_paths() } else { Vec::new() };
                self.add(Source::Item, Step::Edit { folder: None, paths });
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
                    self.add(Source::Call, Step::Run(Command::new(line, None)))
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
            Waiting::Step(index) => match (&mut self.steps[index].1, outcome(&text)) {
                (Step::Run(command), (code, printed)) => command.end(code, || printed),
                (Step::Edit { paths, .. }, (code, _)) => {
                    if code.map_or_else(|| text.starts_with(REFUSED_PATCH), |code| code != 0) {
                        paths.clear();
                    }
                }
            },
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
        let has_item = |is_kind: fn(&Step) -> bool| {
            self.steps.iter().any(|(source, step)| *source == Source::Item && is_kind(step))
        };
        let calls_run = !has_item(|step| matches!(step, Step::Run(_)));
        let calls_edit = !has_item(|step| matches!(step, Step::Edit { .. }));
        for (source, step) in self.steps {
            match step {
                Step::Run(command) if source == Source::Item || calls_run => turn.run(command),
                Step::Edit { folder, paths } if source == Source::Item || calls_edit => {
                    paths.iter().for_each(|path| turn.touch_in(folder.as_deref(), path, true));
                }
                _ => {}
            }
        }
    }

    fn patch(&mut self, patch: &str, cwd: Option<&str>) -> Waiting {
        let paths = patch
            .lines()
            .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
        let paths = paths.map(|path| path.trim().to_owned()).collect();
        self.add(Source::Call, Step::Edit { folder: cwd.map(Into::into), paths })
    }

    fn add(&mut self, source: Source, step: Step) -> Waiting {
        self.steps.push((source, step));
        Waiting::Step(self.steps.len() - 1)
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

/// The exit code, and what was printed. That is decoded only for a failure.
fn outcome(output: &str) -> (Option<i64>, Cow<'_, str>) {
    #[derive(serde::Deserialize)]
    struct Structured<'a> {
        metadata: Value,
        #[serde(borrow)]
        output: Option<&'a RawValue>,
    }
    if let Ok(Structured { metadata, output }) = serde_json::from_str(output) {
        let code = metadata["exit_code"].as_i64();
        return (code, parse::<String>(output.filter(|_| code != Some(0))).unwrap_or_default().into());
    }
    let (header, printed) = output.split_once("\nOutput:").unwrap_or((output, ""));
    let code = header
        .lines()
        .find_map(|line| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: ")));
    (code.and_then(|code| code.trim().parse().ok()), printed.into())
}
