//! Editors that change terret's own part of a user's file, and no other byte.
//!
//! They parse to find positions and then splice text, because every library that writes a whole
//! document back respells something. They work on strings and touch no file.
//!
//! ```
//! use terret_core::edit::{Change, Traces};
//!
//! let block = Change::Block { name: "terret".into(), text: "Recall first.".into() };
//! let mut traces = Traces::default();
//! let wired = block.apply("# Mine\r\n", &mut traces)?;
//! assert_eq!(wired, "# Mine\r\n\r\n<!-- terret:begin -->\r\nRecall first.\r\n<!-- terret:end -->\r\n");
//! assert_eq!(block.remove(&wired, &mut traces)?, "# Mine\r\n");
//! # Ok::<(), terret_core::edit::EditError>(())
//! ```

mod block;
mod document;
mod entry;
mod format;
mod hook_list;
mod json;
mod json_list;
mod json_syntax;
mod text;
mod toml;
mod yaml;
mod yaml_tree;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::entry::Entry;
pub use self::format::Format;
pub use self::hook_list::HookList;
pub use self::text::line_number;

/// What terret keeps in a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Change {
    /// The server's entry in a structured config.
    Entry(Entry),
    /// Another entry, such as one that has the harness load a file of hooks.
    Setting(Entry),
    /// Markdown between two marker comments, in a file of the user's.
    Block {
        /// The name in the markers.
        name: String,
        /// What stands between them.
        text: String,
    },
    /// A whole Markdown file. It is sealed with a hash, and left alone once the user has edited it.
    Document {
        /// The file's text.
        text: String,
    },
    /// A whole TypeScript or JavaScript file, such as a plugin, which is sealed likewise.
    Script {
        /// The file's text.
        text: String,
    },
    /// Items in the lists of hooks of a JSON config.
    Hooks(HookList),
}

impl Change {
    /// The text with terret's part present and current. Applying twice equals applying once.
    pub fn apply(&self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        let (bom, body) = text::split_bom(text);
        let edited = match self {
            Self::Entry(entry) | Self::Setting(entry) => entry.apply(body, traces)?,
            Self::Block { name, text } => block::apply(body, name, text, traces)?,
            Self::Document { text } => document::MARKDOWN.apply(body, text)?,
            Self::Script { text } => document::SCRIPT.apply(body, text)?,
            Self::Hooks(hooks) => hooks.apply(body, traces)?,
        };
        Ok(format!("{bom}{edited}"))
    }

    /// The text without what an `earlier` version of this change wrote, and this one does not.
    pub fn retire(&self, earlier: &Self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        let (bom, body) = text::split_bom(text);
        let edited = match (self, earlier) {
            (Self::Entry(entry), Self::Entry(earlier)) | (Self::Setting(entry), Self::Setting(earlier)) => {
                entry.retire(earlier, body, traces)?
            }
            (Self::Hooks(hooks), Self::Hooks(earlier)) => hooks.retire(earlier, body, traces)?,
            _ => body.to_owned(),
        };
        Ok(format!("{bom}{edited}"))
    }

    /// The text without terret's part.
    pub fn remove(&self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        let (bom, body) = text::split_bom(text);
        let edited = match self {
            Self::Entry(entry) | Self::Setting(entry) => entry.remove(body, traces)?,
            Self::Block { name, .. } => block::remove(body, name, traces)?,
            Self::Document { .. } => document::MARKDOWN.remove(body),
            Self::Script { .. } => document::SCRIPT.remove(body),
            Self::Hooks(hooks) => hooks.remove(body, traces)?,
        };
        Ok(format!("{bom}{edited}"))
    }

    /// terret's part of the text, for showing. Nothing of the user's is in it, since configs hold keys.
    pub fn own_lines(&self, text: &str) -> Result<String, EditError> {
        let (_, body) = text::split_bom(text);
        let lines = match self {
            Self::Entry(entry) | Self::Setting(entry) => entry.own_lines(body)?,
            Self::Block { name, .. } => block::find(body, name)?.map_or("", |range| &body[range]).to_owned(),
            Self::Document { .. } => document::MARKDOWN.own_lines(body).to_owned(),
            Self::Script { .. } => document::SCRIPT.own_lines(body).to_owned(),
            Self::Hooks(hooks) => hooks.own_lines(body)?,
        };
        Ok(lines.replace("\r\n", "\n"))
    }

    /// Whether the user has since edited this file of terret's, or wrapped one of these hooks.
    pub fn is_edited_by_user(&self, text: &str) -> bool {
        let (_, body) = text::split_bom(text);
        match self {
            Self::Document { .. } => document::MARKDOWN.is_edited(body),
            Self::Script { .. } => document::SCRIPT.is_edited(body),
            Self::Hooks(hooks) => hooks.is_wrapped(body),
            Self::Entry(_) | Self::Setting(_) | Self::Block { .. } => false,
        }
    }

    /// Names the part of the file. Two changes with one slot are versions of each other.
    pub fn slot(&self) -> String {
        match self {
            Self::Entry(entry) | Self::Setting(entry) => format!("entry {}", entry.key_path.join(".")),
            Self::Block { name, .. } => format!("block {name}"),
            Self::Document { .. } | Self::Script { .. } => "document".to_owned(),
            Self::Hooks(hooks) => format!("hooks {}", hooks.owner),
        }
    }
}

/// What edits did to a file that its text cannot show, kept so that removal is exact.
///
/// One value belongs to each file, whichever changes it holds. Removal works without it, and may
/// then leave an empty parent or a line end behind.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Traces {
    /// The objects, lists and fields that were made for terret's part, by key path.
    created: BTreeSet<String>,
    /// What stood in an object while it was empty, by key path.
    blanks: BTreeMap<String, String>,
    /// The file's last line had no line end, and was given one.
    closed_last_line: bool,
    /// How many appended sections the file holds.
    sections: u32,
}

fn trace_key(path: &[String]) -> String {
    serde_json::Value::from(path).to_string()
}

/// Why a file cannot be edited. The message quotes nothing from the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct EditError {
    /// The kind of problem.
    pub kind: EditErrorKind,
    /// Where, counting from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

impl EditError {
    fn at(kind: EditErrorKind, text: &str, offset: usize, message: impl Into<String>) -> Self {
        Self { kind, line: text::line_number(text, offset), message: message.into() }
    }
}

/// The kinds of [`EditError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditErrorKind {
    /// The file does not parse, or has a shape that cannot hold the entry.
    Syntax,
    /// A block's markers do not pair up.
    BrokenMarkers,
    /// Something that terret did not write has the name.
    Foreign,
}
