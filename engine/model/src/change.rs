//! Changes to a record, as a hub is asked for them and as a record remembers them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::Time;
use crate::{Area, Attribution, Deed, Kind, Origin, Record, Source};

/// A request to change one record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The record's id.
    pub id: String,
    /// What is to happen.
    pub action: Action,
    /// Who asks: the user, or an agent. A harness's key makes it an agent.
    pub by: Origin,
    /// Why. From an agent, what the user asked for.
    pub reason: Option<String>,
    /// If given, the change is refused unless this is the record's current version.
    pub version_id: Option<String>,
    /// If given, a second change with the same one does nothing.
    pub request_id: Option<String>,
}

impl Change {
    /// A change with no reason and no condition.
    pub fn new(id: &str, action: Action, by: Origin) -> Self {
        Self { id: id.to_owned(), action, by, reason: None, version_id: None, request_id: None }
    }

    /// Every text in which a name can stand.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let own: Vec<&mut String> = match &mut self.action {
            Action::Edit(edit) => edit.statement.iter_mut().collect(),
            Action::Approve(Some(sources)) | Action::Refresh(sources) => {
                sources.iter_mut().filter_map(Source::name_mut).collect()
            }
            _ => Vec::new(),
        };
        self.reason.iter_mut().chain(own)
    }
}

/// What can happen to a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// The user vouches for it, with its sources as they are now if they are given.
    Approve(Option<Vec<Source>>),
    /// It takes its sources as they are now, and keeps its status.
    Refresh(Vec<Source>),
    /// Some of its fields change. Its sources and status stay.
    Edit(Edit),
    /// It is doubted, or cannot hold together with the record that has this id.
    Dispute(Option<String>),
    /// It was wrong.
    Invalidate,
    /// It is true, but not wanted.
    Suppress,
    /// It is to lead its project's start pack, or no longer.
    Pin(bool),
    /// One of its sources has changed.
    MarkStale,
}

impl Action {
    /// Its word.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Approve(_) => "approve",
            Self::Refresh(_) => "refresh",
            Self::Edit(_) => "edit",
            Self::Dispute(_) => "dispute",
            Self::Invalidate => "invalidate",
            Self::Suppress => "suppress",
            Self::Pin(true) => "pin",
            Self::Pin(false) => "unpin",
            Self::MarkStale => "sweep",
        }
    }
}

/// New values for a record's fields. An agent may give only the first three.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are the record's")]
pub struct Edit {
    pub statement: Option<String>,
    pub attribution: Option<Attribution>,
    #[schemars(with = "Option<Time>")]
    pub occurred_at: Option<Timestamp>,
    pub kind: Option<Kind>,
    pub area: Option<Area>,
    pub supersedes: Option<String>,
}

/// What made one version of a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Revision {
    /// What was done.
    pub action: Deed,
    /// Who did it.
    pub by: Origin,
    /// Why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// All that is known of one record, as an export has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    /// Its current version.
    #[serde(flatten)]
    pub record: Record,
    /// The user has written, judged or changed it.
    #[serde(default)]
    pub reviewed: bool,
    /// A hash of its project's git origin, by which another base finds the project.
    #[serde(default)]
    pub origin_hash: Option<String>,
    /// Its earlier versions, the latest first.
    #[serde(default)]
    pub earlier_versions: Vec<Record>,
}

impl Exported {
    /// Every version, the current one first.
    pub fn versions_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        std::iter::once(&mut self.record).chain(&mut self.earlier_versions)
    }
}
