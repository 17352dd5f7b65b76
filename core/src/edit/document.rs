//! A file that is terret's as a whole, until the user edits it.

use super::{EditError, EditErrorKind};
use crate::digest;

const SEAL: &str = "Written by terret, which leaves this file alone once you edit it. ";

/// What opens and closes the comment that holds the seal.
#[derive(Clone, Copy)]
pub(super) struct Comment(&'static str, &'static str);

pub(super) const MARKDOWN: Comment = Comment("<!-- ", " -->");
pub(super) const SCRIPT: Comment = Comment("// ", "");

impl Comment {
    fn sealed(self, content: &str) -> String {
        let (Self(open, close), content) = (self, content.trim_end());
        format!("{content}\n\n{open}{SEAL}{}{close}\n", &digest([content])[..12])
    }

    fn is_intact(self, text: &str) -> bool {
        let text = text.replace("\r\n", "\n");
        let content = text.rsplit_once(&format!("{}{SEAL}", self.0));
        content.is_some_and(|(content, _)| self.sealed(content).trim_end() == text.trim_end())
    }

    pub(super) fn is_edited(self, text: &str) -> bool {
        text.contains(SEAL) && !self.is_intact(text)
    }

    pub(super) fn apply(self, text: &str, content: &str) -> Result<String, EditError> {
        let wanted = self.sealed(content);
        if self.is_edited(text) || text.trim_end().lines().eq(wanted.lines()) {
            Ok(text.to_owned())
        } else if text.is_empty() || self.is_intact(text) {
            Ok(wanted)
        } else {
            Err(EditError::at(EditErrorKind::Foreign, text, 0, "terret did not write this file"))
        }
    }

    pub(super) fn remove(self, text: &str) -> String {
        if self.is_intact(text) { String::new() } else { text.to_owned() }
    }

    pub(super) fn own_lines(self, text: &str) -> &str {
        if self.is_intact(text) { text } else { "" }
    }
}
