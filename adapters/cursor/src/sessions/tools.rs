//! The files, commands and answers in tool calls. The editor and the CLI name their tools differently.

use serde_json::Value;
use terret_core::{Answer, Command, Turn};

const PATH_FIELDS: [&str; 5] = ["path", "relativeWorkspacePath", "targetFile", "target_file", "file_path"];

/// A call whose result matters.
pub(super) enum Pending {
    /// The turn's command with this index.
    Command(usize),
    Questions(Vec<Value>),
}

pub(super) fn call(turn: &mut Turn, cwd: Option<&str>, tool: &str, arguments: &Value) -> Option<Pending> {
    let changes = match tool.strip_suffix("_v2").unwrap_or(tool) {
        "Shell" | "run_terminal_cmd" | "run_terminal_command" => {
            turn.run(Command::new(arguments["command"].as_str()?, None));
            return Some(Pending::Command(turn.commands.len() - 1));
        }
        "AskQuestion" | "ask_question" => {
            return arguments["questions"].as_array().cloned().map(Pending::Questions);
        }
        "Read" | "read_file" => false,
        "Write" | "StrReplace" | "Delete" | "write" | "search_replace" | "delete_file" => true,
        other if other.starts_with("edit_file") => true,
        _ => return None,
    };
    let path =
        PATH_FIELDS.iter().find_map(|field| arguments[field].as_str().filter(|path| !path.is_empty()))?;
    turn.touch_in(cwd, path, changes);
    None
}

impl Pending {
    /// The editor stores a result as an object, and the CLI as the text that the model saw.
    pub(super) fn resolve(self, turn: &mut Turn, result: &Value) {
        match self {
            Self::Command(index) => {
                let (code, output) = match result.as_str() {
                    Some(text) => stated_outcome(text),
                    None => (result["exitCode"].as_i64(), result["output"].as_str().unwrap_or_default()),
                };
                turn.commands[index].end(code, || output);
            }
            Self::Questions(questions) => {
                turn.answers.extend(questions.iter().filter_map(|question| answer(question, result)));
            }
        }
    }
}

/// `Exit code: N`, and later what was printed, in a code block.
fn stated_outcome(text: &str) -> (Option<i64>, &str) {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let fenced = rest.split_once("```\n").and_then(|(_, block)| Some(block.rsplit_once("```")?.0));
    (first.strip_prefix("Exit code: ").and_then(|code| code.trim().parse().ok()), fenced.unwrap_or(rest))
}

fn answer(question: &Value, result: &Value) -> Option<Answer> {
    let (chosen, typed) = match result.as_str() {
        Some(text) => stated_answer(text, question["id"].as_str()?)?,
        None => {
            let own =
                result["answers"].as_array()?.iter().find(|answer| answer["questionId"] == question["id"])?;
            let chosen = own["selectedOptionIds"].as_array().into_iter().flatten().filter_map(Value::as_str);
            (chosen.collect(), own["freeformText"].as_str().unwrap_or_default())
        }
    };
    let label = |id: &str| {
        question["options"].as_array()?.iter().find(|option| option["id"] == id)?["label"].as_str()
    };
    let parts = chosen.into_iter().filter_map(label).chain([typed]).filter(|part| !part.trim().is_empty());
    Answer::from_json(question["prompt"].as_str()?, &Value::from_iter(parts))
}

/// The chosen options' ids and the typed words in `Question ID: Selected option(s) A, B, freeform: WORDS`.
fn stated_answer<'a>(text: &'a str, id: &str) -> Option<(Vec<&'a str>, &'a str)> {
    let (_, rest) = text.split_once(&format!("\nQuestion {id}: "))?;
    let own = rest.split("\nQuestion ").next()?.trim();
    let Some(selection) = own.strip_prefix("Selected option(s) ") else {
        return (own != "No answer provided").then_some((Vec::new(), own));
    };
    let (chosen, typed) = selection.split_once(", freeform: ").unwrap_or((selection, ""));
    Some((chosen.split(", ").collect(), typed))
}
