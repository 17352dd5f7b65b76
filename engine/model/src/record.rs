use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Area, Attribution, Confidence, Episode, Kind, Origin, Role, Status};

/// One durable, sourced, versioned statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Record {
    /// Its globally unique id.
    pub id: String,
    /// The id of this version of it.
    pub version_id: String,
    /// What sort of statement it is.
    pub kind: Kind,
    /// A short name for it.
    pub title: Option<String>,
    /// The statement, which stands on its own.
    pub statement: String,
    /// The work that it arose in.
    pub work_context: Option<String>,
    /// Where it stands in review.
    pub status: Status,
    /// How it came to be.
    pub origin: Origin,
    /// Whose word or deed it is.
    pub attribution: Attribution,
    /// How it is known.
    pub confidence: Confidence,
    /// The sort of work.
    pub area: Area,
    /// Its project's id.
    pub project: Option<String>,
    /// That project's short name.
    pub project_label: Option<String>,
    /// The harness that it came from.
    pub harness: Option<String>,
    /// When it happened, if that is known.
    pub occurred_at: Option<Timestamp>,
    /// When the hub stored it.
    pub stored_at: Timestamp,
    /// What supports it.
    pub sources: Vec<Source>,
    /// The things that it is about.
    pub entities: Vec<String>,
    /// The piece of work that it belongs to.
    pub episode: Option<Episode>,
    /// The user wants it shown first.
    pub pinned: bool,
    /// The id of the record that it replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    /// The id of the record that replaces it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// The ids of the records that cannot hold together with it. Each of them names it too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputes: Vec<String>,
}

impl Record {
    /// An unreviewed record with no more than it must have. The hub gives it its ids.
    pub fn new(kind: Kind, statement: String, origin: Origin, now: Timestamp) -> Self {
        Self {
            id: String::new(),
            version_id: String::new(),
            kind,
            title: None,
            statement,
            work_context: None,
            status: Status::Contextual,
            origin,
            attribution: Attribution::Unknown,
            confidence: Confidence::Stated,
            area: Area::Other,
            project: None,
            project_label: None,
            harness: None,
            occurred_at: None,
            stored_at: now,
            sources: Vec::new(),
            entities: Vec::new(),
            episode: None,
            pinned: false,
            supersedes: None,
            superseded_by: None,
            disputes: Vec::new(),
        }
    }

    /// Every text in which a name can stand.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let episode = self.episode.iter_mut().map(|episode| &mut episode.title);
        let optional = self.title.iter_mut().chain(&mut self.work_context).chain(&mut self.project_label);
        let documents = self.sources.iter_mut().filter_map(|source| match source {
            Source::Document(document) => Some(&mut document.name),
            _ => None,
        });
        optional.chain([&mut self.statement]).chain(&mut self.entities).chain(episode).chain(documents)
    }

    /// The words by which it is found.
    pub fn searchable_text(&self) -> String {
        let paths = self.sources.iter().filter_map(|source| match source {
            Source::File(file) => Some(&file.path),
            Source::Document(document) => Some(&document.name),
            Source::Turn(_) => None,
        });
        let texts = self
            .title
            .iter()
            .chain([&self.statement])
            .chain(&self.work_context)
            .chain(&self.entities)
            .chain(paths);
        texts.map(String::as_str).collect::<Vec<_>>().join("\n")
    }

    /// The turns among its sources.
    pub fn turn_sources(&self) -> impl Iterator<Item = &TurnSource> {
        self.sources.iter().filter_map(|source| match source {
            Source::Turn(turn) => Some(turn),
            Source::File(_) | Source::Document(_) => None,
        })
    }
}

/// What supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Source {
    /// A message of a session.
    Turn(TurnSource),
    /// A file of the project.
    File(FileSource),
    /// A chunk of a document.
    Document(crate::DocumentSource),
}

/// A message that supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnSource {
    /// The harness that held the session.
    pub harness: String,
    /// The session.
    pub session_ref: String,
    /// The turn's number.
    pub turn: u32,
    /// Who said it.
    pub role: Role,
    /// When, if that was recorded.
    pub at: Option<Timestamp>,
    /// The message's id in the packet.
    pub locator: String,
    /// The turn's identity.
    pub turn_key: String,
    /// A hash of what the turn said when it was captured.
    pub turn_digest: String,
}

/// A file that supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSource {
    /// Its path from the top of the project, with `/` between the parts.
    pub path: String,
    /// The SHA-256 of its content, in hex.
    pub hash: String,
}
