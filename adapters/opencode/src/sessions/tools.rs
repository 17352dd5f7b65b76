//! The files, commands and answers in a step's tool calls.

use terret_core::{Answer, Command, Turn};

use super::record::{Part, ToolState};

const PATCH_HEADINGS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Notes what one part did. Relative paths start at `folder`.
pub(super) fn describe(turn: &mut Turn, part: &Part, folder: &str) {
    match part.kind.as_str() {
        "patch" => part.files.iter().for_each(|file| turn.touch_in(Some(folder), file, true)),
        "tool" => describe_call(turn, part, folder),
        _ => {}
    }
}

fn describe_call(turn: &mut Turn, call: &Part, folder: &str) {
    let (input, outcome) = (&call.state.input, &call.state.metadata);
    let file = input.file_path.iter().chain(&input.path).map(String::as_str);
    match call.tool() {
        "bash" | "shell" => {
            input.command.iter().for_each(|line| turn.run(command(line, &call.state)));
        }
        _ if call.state.status != "completed" => {}
        "read" => file.for_each(|file| turn.touch_in(Some(folder), file, false)),
        "write" | "edit" | "multiedit" => file.for_each(|file| turn.touch_in(Some(folder), file, true)),
        "apply_patch" | "patch" => {
            let named = |line| PATCH_HEADINGS.iter().find_map(|heading| str::strip_prefix(line, heading));
            input
                .patch_text
                .lines()
                .filter_map(named)
                .for_each(|file| turn.touch_in(Some(folder), file.trim(), true));
        }
        "question" => {
            let pairs = input.questions.iter().zip(&outcome.answers);
            turn.answers.extend(
                pairs.filter_map(|(asked, answer)| Answer::from_json(asked["question"].as_str()?, answer)),
            );
        }
        _ => {}
    }
}

/// A call that failed without a code has the code 1, unless the user stopped or refused it.
fn command(line: &str, state: &ToolState) -> Command {
    let error = state.error.as_str().or(state.error["message"].as_str()).unwrap_or_default();
    let was_stopped = ["abort", "interrupt", "rejected", "declined"].iter().any(|word| error.contains(word));
    let mut command = Command::new(line, None);
    match state.metadata.exit {
        None if state.status == "error" && !was_stopped => command.end(Some(1), || error),
        code => command.end(code, || state.printed()),
    }
    command
}
