//! Recovers what the human typed from a `user` message, to which Pi adds files and skills.

pub(super) fn words(message: &str) -> String {
    let mut text = message;
    while let Some(rest) = after_file(text) {
        text = rest;
    }
    skill_command(text).as_deref().unwrap_or(text).trim().to_owned()
}

/// What follows a leading `@file` argument. A text file's body has lines of its own, and an image has none.
fn after_file(text: &str) -> Option<&str> {
    let (_, body) = text.strip_prefix("<file name=\"")?.split_once("\">")?;
    let close = if body.starts_with('\n') { "\n</file>" } else { "</file>" };
    let mut rests = body.match_indices(close).map(|(at, _)| &body[at + close.len()..]);
    rests.find(|rest| rest.is_empty() || rest.starts_with('\n')).map(|rest| rest.get(1..).unwrap_or(""))
}

fn skill_command(text: &str) -> Option<String> {
    let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
    let arguments = match rest.split_once("\n</skill>\n\n") {
        Some((_, arguments)) => arguments,
        None => rest.trim_end().ends_with("\n</skill>").then_some("")?,
    };
    Some(format!("/skill:{name} {arguments}"))
}
