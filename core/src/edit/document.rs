//! A Markdown file that is terret's as a whole, until the user edits it.

use super::{EditError, EditErrorKind};
use crate::digest;

const SEAL: &str = "<!-- Written by terret, which leaves this file alone once you edit it. ";

fn sealed(content: &str) -> String {
    let content = content.trim_end();
    format!("{content}\n\n{SEAL}{} -->\n", &digest([content])[..12])
}

fn is_intact(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.rsplit_once(SEAL).is_some_and(|(content, _)| sealed(content).trim_end() == text.trim_end())
}

pub(super) fn is_edited(text: &str) -> bool {
    text.contains(SEAL) && !is_intact(text)
}

pub(super) fn apply(text: &str, content: &str) -> Result<String, EditError> {
    let wanted = sealed(content);
    if is_edited(text) || text.trim_end().lines().eq(wanted.lines()) {
        Ok(text.to_owned())
    } else if text.is_empty() || is_intact(text) {
        Ok(wanted)
    } else {
        Err(EditError::at(EditErrorKind::Foreign, text, 0, "terret did not write this file"))
    }
}

pub(super) fn remove(text: &str) -> String {
    if is_intact(text) { String::new() } else { text.to_owned() }
}

pub(super) fn own_lines(text: &str) -> &str {
    if is_intact(text) { text } else { "" }
}
