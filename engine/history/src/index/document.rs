//! What of a turn is indexed.

use std::borrow::Cow;

use serde::Serialize;
use terret_text::{Analyzer, Passage};

use crate::Details;

/// A part of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Field {
    /// The request, or an answer to a question.
    User,
    /// The report, or a question.
    Assistant,
    /// The commands that were run.
    Command,
    /// The error lines of a command that failed.
    Error,
    /// The paths of the files that were read or changed.
    Path,
}

impl Field {
    /// Whether it was said, rather than done.
    pub(crate) fn is_said(self) -> bool {
        matches!(self, Self::User | Self::Assistant)
    }

    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A turn's searchable texts, in the order in which they are indexed.
pub(crate) fn texts<'a>(
    user: &'a str,
    assistant: &'a str,
    details: &'a Details,
) -> Vec<(Field, Cow<'a, str>)> {
    let mut texts = vec![(Field::User, user.into())];
    for pair in &details.answers {
        texts.extend([(Field::Assistant, (&pair.question).into()), (Field::User, (&pair.answer).into())]);
    }
    texts.push((Field::Assistant, assistant.into()));
    texts.extend(details.commands.iter().filter_map(|run| Some((Field::Error, run.error.as_ref()?.into()))));
    let commands: Vec<&str> = details.commands.iter().map(|run| run.command.as_str()).collect();
    let paths: Vec<&str> = details.files.iter().map(|file| file.path.as_str()).collect();
    texts.extend([(Field::Command, commands.join("\n").into()), (Field::Path, paths.join("\n").into())]);
    texts
}

/// A term that no text gives, and that filters look up.
#[derive(Clone, Copy)]
pub(crate) enum Tag<'a> {
    Touched(&'a str),
    Changed(&'a str),
    Branch(&'a str),
    /// The harness records no branch for each turn, so the session's counts.
    SessionsBranch,
}

impl Tag<'_> {
    /// A file is known by its name alone, so the finder must check its folder.
    pub(crate) fn term(self) -> String {
        let name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        let term = match self {
            Self::Touched(path) => format!("#touched:{}", name(path)),
            Self::Changed(path) => format!("#changed:{}", name(path)),
            Self::Branch(branch) => format!("#branch:{branch}"),
            Self::SessionsBranch => "#branch".to_owned(),
        };
        term.replace([' ', '\n'], "_")
    }
}

pub(crate) struct Part {
    /// The bit of its [`Field`], or none for the tags.
    pub(super) field: u8,
    pub(super) passage: Passage,
    pub(super) goes_on: bool,
}

/// A turn as passages. The last holds its tags.
pub(crate) struct Document {
    pub(super) parts: Vec<Part>,
    /// How many words were said.
    pub(crate) words: u32,
}

impl Document {
    pub(crate) fn new(analyzer: &mut Analyzer, user: &str, assistant: &str, details: &Details) -> Self {
        let mut document = Self { parts: Vec::new(), words: 0 };
        for (field, text) in texts(user, assistant, details) {
            let passages = analyzer.passages(&text);
            let count = passages.len();
            for (index, passage) in passages.into_iter().enumerate() {
                document.words += if field.is_said() { passage.words as u32 } else { 0 };
                document.parts.push(Part { field: field.bit(), passage, goes_on: index + 1 < count });
            }
        }
        let touched = details.files.iter().map(|file| Tag::Touched(&file.path));
        let changed = details.files.iter().filter(|file| file.changed).map(|file| Tag::Changed(&file.path));
        let branch = details.branch.as_deref().map_or(Tag::SessionsBranch, Tag::Branch);
        let terms = touched.chain(changed).chain([branch]).map(|tag| tag.term() + " ").collect();
        document.parts.push(Part { field: 0, passage: Passage { words: 0, terms }, goes_on: false });
        document
    }

    /// How many passages hold text.
    pub(crate) fn passages(&self) -> usize {
        self.parts.len() - 1
    }

    /// Roughly what it takes in memory.
    pub(crate) fn weight(&self) -> usize {
        self.parts.iter().map(|part| part.passage.terms.capacity() + size_of::<Part>()).sum()
    }
}
