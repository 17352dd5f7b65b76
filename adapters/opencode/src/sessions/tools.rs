//! The files, commands and answers in a step's tool calls.

use std::path::Path;

use terret_core::{Answer, Command, Turn};

use super::record::Part;

const PATCH_HEADINGS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Notes what one part did. Relative paths start at `folder`.
pub(super) fn describe(turn: &mut Turn, part: &Part, folder: &str) {
    match part.kind.as_str() {
        "patch" => part.files.iter().for_each(|file| touch(turn, folder, file, true)),
        "tool" => describe_call(turn, part, folder),
        _ => {}
    }
}

fn describe_call(turn: &mut Turn, call: &Part, folder: &str) {
    let (input, outcome) = (&call.state.input, &call.state.metadata);
    let file = input.file_path.iter().chain(&input.path).map(String::as_str);
    match call.tool() {
        "bash" | "shell" => {
            turn.commands.extend(input.command.iter().map(|command| Command::new(command, outcome.exit)));
        }
        _ if call.state.status != "completed" => {}
        "read" => file.for_each(|file| touch(turn, folder, file, false)),
        "write" | "edit" | "multiedit" => file.for_each(|file| touch(turn, folder, file, true)),
        "apply_patch" | "patch" => {
            let named = |line| PATCH_HEADINGS.iter().find_map(|heading| str::strip_prefix(line, heading));
            input
                .patch_text
                .lines()
                .filter_map(named)
                .for_each(|file| touch(turn, folder, file.trim(), true));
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

pub(super) fn touch(turn: &mut Turn, folder: &str, file: &str, changed: bool) {
    // The store may come from Windows, whatever this platform is.
    let has_drive = file.get(1..2) == Some(":");
    let folder = if has_drive { "" } else { folder };
    turn.touch(&Path::new(folder).join(file.trim_start_matches("./")).to_string_lossy(), changed);
}
