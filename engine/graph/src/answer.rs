//! What the graph answers, in the shape of its JSON.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

/// What a graph holds.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub(crate) built: bool,
    pub(crate) folder: String,
    pub(crate) built_at: Option<Timestamp>,
    pub(crate) files: usize,
    pub(crate) languages: BTreeMap<&'static str, usize>,
    pub(crate) symbols: usize,
    pub(crate) links: usize,
    pub(crate) changed_files: usize,
    pub(crate) problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Problem {
    pub(crate) path: String,
    pub(crate) reason: String,
}

/// What a build did.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Built {
    pub(crate) parsed: usize,
    pub(crate) removed: usize,
    /// The folders and ignore files that could not be read.
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub(crate) status: Status,
}

/// The answer to a question about symbols.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    #[serde(flatten)]
    pub(crate) finding: Finding,
    pub(crate) built_at: Timestamp,
    pub(crate) changed_files: usize,
}

impl Answer {
    /// Whether a name that had to mean one symbol meant none, or several.
    pub fn is_unresolved(&self) -> bool {
        matches!(self.finding, Finding::Ambiguous { .. } | Finding::Unknown { .. })
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "result", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Finding {
    Matches {
        name: String,
        ambiguous: bool,
        symbols: Listed<Symbol>,
    },
    Ambiguous {
        name: String,
        candidates: Listed<Symbol>,
    },
    Unknown {
        name: String,
        similar: Listed<Symbol>,
    },
    /// Each step is used by the one before it. There are none if nothing links the two.
    Path {
        from: Symbol,
        to: Symbol,
        reversed: bool,
        steps: Vec<Neighbour>,
    },
    Explanation {
        symbol: Symbol,
        members: Listed<Symbol>,
        uses: Listed<Neighbour>,
        used_by: Listed<Neighbour>,
    },
    Impact {
        symbol: Symbol,
        depth: usize,
        goes_deeper: bool,
        dependents: Listed<Dependent>,
        records: Listed<RelatedRecord>,
        sessions: Listed<RelatedSession>,
    },
}

/// The first items of a list, and how many it has.
#[derive(Debug, Serialize)]
pub(crate) struct Listed<T> {
    pub(crate) total: usize,
    pub(crate) items: Vec<T>,
}

impl<T> Listed<T> {
    pub(crate) fn first(mut items: Vec<T>, limit: usize) -> Self {
        let total = items.len();
        items.truncate(limit);
        Self { total, items }
    }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Symbol {
    #[serde(skip)]
    pub(crate) number: i64,
    /// Names it alone in a further question.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) end_line: usize,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Neighbour {
    #[serde(flatten)]
    pub(crate) symbol: Symbol,
    /// The line of the first reference, in the file of the symbol that makes it.
    pub(crate) reference_line: usize,
    pub(crate) certain: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Dependent {
    /// It is certain only if every link on the way is.
    #[serde(flatten)]
    pub(crate) neighbour: Neighbour,
    pub(crate) distance: usize,
    /// The name of the symbol that it uses.
    pub(crate) through: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct RelatedRecord {
    pub(crate) id: String,
    pub(crate) kind: terret_model::Kind,
    pub(crate) status: terret_model::Status,
    pub(crate) at: Option<Timestamp>,
    pub(crate) statement: String,
    pub(crate) why: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RelatedSession {
    pub(crate) session_ref: String,
    pub(crate) harness: String,
    pub(crate) title: String,
    pub(crate) turn: u32,
    pub(crate) at: Option<Timestamp>,
    pub(crate) path: String,
}
