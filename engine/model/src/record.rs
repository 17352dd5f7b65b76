use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::Time;
use crate::{Area, Attribution, Confidence, Episode, Kind, Origin, Revision, Role, Status};

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// One durable, sourced, versioned statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    #[schemars(with = "Option<Time>")]
    pub occurred_at: Option<Timestamp>,
    /// When the hub stored it.
    #[schemars(with = "Time")]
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
    /// When the user last said that it holds, if that was after it was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Time>")]
    pub checked_at: Option<Timestamp>,
    /// An agent has corrected it at the user's request, and the user has not looked at it since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub corrected_by_agent: bool,
    /// The teammate whose record it is. The reader's own have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// What made this version of the one before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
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
            checked_at: None,
            corrected_by_agent: false,
            author: None,
            revision: None,
        }
    }

    /// The id in a record's id or reference, whatever signature follows it.
    pub fn id_in(reference: &str) -> String {
        let reference = reference.trim().to_ascii_lowercase();
        match reference.strip_prefix("record:") {
            Some(rest) => rest.chars().take_while(char::is_ascii_alphanumeric).collect(),
            None => reference,
        }
    }

    /// Whether an agent claims something that needs a source, and gives none.
    pub fn lacks_source(&self) -> bool {
        self.origin == Origin::Agent && self.sources.is_empty() && self.kind.needs_source()
    }

    /// Whether it is old enough to ask the user if it still holds. Age changes nothing else.
    pub fn needs_recheck(&self, now: Timestamp) -> bool {
        let days = match self.kind {
            Kind::Outcome | Kind::Activity => return false,
            Kind::Fact | Kind::Failure => 90,
            _ => 365,
        };
        let since = self.checked_at.or(self.occurred_at).unwrap_or(self.stored_at);
        self.status.is_recalled() && now.duration_since(since) > DAY * days
    }

    /// Every text in which a name can stand.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let episode = self.episode.iter_mut().map(|episode| &mut episode.title);
        let optional = self.title.iter_mut().chain(&mut self.work_context).chain(&mut self.project_label);
        let reason = self.revision.iter_mut().flat_map(|revision| &mut revision.reason);
        let documents = self.sources.iter_mut().filter_map(Source::name_mut);
        optional
            .chain([&mut self.statement])
            .chain(&mut self.entities)
            .chain(episode)
            .chain(reason)
            .chain(documents)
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

    /// The keys of the turns and chunks among its sources.
    pub fn cited_keys(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().filter_map(|source| match source {
            Source::Turn(turn) => Some(&turn.turn_key),
            Source::Document(document) => Some(&document.chunk_key),
            Source::File(_) => None,
        })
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Source {
    /// A message of a session.
    Turn(TurnSource),
    /// A file of the project.
    File(FileSource),
    /// A chunk of a document.
    Document(crate::DocumentSource),
}

impl Source {
    /// The text of it in which a private name can stand.
    pub(crate) fn name_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Document(document) => Some(&mut document.name),
            Self::Turn(_) | Self::File(_) => None,
        }
    }
}

/// A message that supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    #[schemars(with = "Option<Time>")]
    pub at: Option<Timestamp>,
    /// The message's id in the packet.
    pub locator: String,
    /// The turn's identity.
    pub turn_key: String,
    /// A hash of what the turn said when it was captured.
    pub turn_digest: String,
}

/// A file that supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileSource {
    /// Its path from the top of the project, with `/` between the parts.
    pub path: String,
    /// The SHA-256 of its content, in hex.
    pub hash: String,
}
