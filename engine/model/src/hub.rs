//! What a hub and its clients say to each other.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::Time;
use crate::{
    Attribution, Confidence, Exported, Holding, Invalid, Kind, Origin, ProjectRef, Receipt, Record, Source,
};

/// How every key begins.
pub const KEY_PREFIX: &str = "terret_hub_";

/// The most bytes in a request's body.
pub const BODY_BYTES: usize = 4 << 20;

/// The headers that name the project of a call to `/mcp`: its id, its origin's hash, and its percent-encoded label.
pub const PROJECT_HEADERS: [&str; 3] = ["terret-project", "terret-origin", "terret-label"];

/// Whether a text has the form of a key.
pub fn is_key(text: &str) -> bool {
    text.strip_prefix(KEY_PREFIX)
        .is_some_and(|rest| rest.len() == 48 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Who a key is, and what its hub can do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// The user's name.
    pub user: String,
    /// The user's opaque id, which no other hub has.
    pub user_id: String,
    /// The key's id, which is no secret.
    pub key_id: String,
    /// The one harness that the key speaks for.
    pub harness: Option<String>,
    /// The key can change nothing.
    pub read_only: bool,
    /// The user's teams.
    pub teams: Vec<String>,
    /// What the hub offers. Later releases add to it.
    pub capabilities: Vec<String>,
    /// The hub's own version.
    pub version: String,
    /// The release that the operator wants clients to run.
    pub recommended_version: Option<String>,
}

/// Why a hub said no.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Refusal {
    /// A fixed word for programs. Later releases add to them.
    pub code: String,
    /// The cause, for people. It quotes no content.
    pub message: String,
    /// With `conflict`, the receipt of the payload that the hub holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// With `invalid`, the broken rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problems: Option<Invalid>,
}

/// Some turns.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Turns {
    /// Their keys.
    pub turn_keys: Vec<String>,
}

/// Accepted ranges, each whole.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Holdings {
    /// The ranges.
    pub holdings: Vec<Holding>,
}

/// A record that the user or an agent wrote.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Addition {
    /// The id that it is to have, if no record has had that.
    pub id: Option<String>,
    /// Its project.
    pub project: ProjectRef,
    /// What sort of statement it is.
    pub kind: Kind,
    /// The statement.
    pub statement: String,
    /// `user`, whose word needs no review, or `agent`. A harness's key makes it an agent.
    pub by: Origin,
    /// The agent's harness. A harness's key overrules it.
    pub harness: Option<String>,
    /// When it was written, if not just now.
    #[schemars(with = "Option<Time>")]
    pub at: Option<Timestamp>,
    /// What supports it.
    #[serde(default)]
    pub sources: Vec<Source>,
    /// The id of the record that it replaces.
    pub supersedes: Option<String>,
    /// The id of a record that cannot hold together with it.
    pub disputes: Option<String>,
    /// If given, a second addition with the same one does nothing.
    pub request_id: Option<String>,
}

impl Addition {
    /// The record, before a hub has given it its status.
    pub fn record(&self, now: Timestamp) -> Record {
        let mut record = Record::new(self.kind, self.statement.clone(), Origin::User, now);
        if self.by == Origin::User {
            record.attribution = Attribution::User;
        } else {
            (record.origin, record.harness) = (Origin::Agent, self.harness.clone());
            (record.attribution, record.confidence) = (Attribution::Assistant, Confidence::Reported);
        }
        (record.id, record.occurred_at) =
            (self.id.clone().unwrap_or_default(), Some(self.at.unwrap_or(now).min(now)));
        (record.project, record.project_label) =
            (Some(self.project.id.clone()), Some(self.project.label.clone()));
        (record.supersedes, record.disputes) =
            (self.supersedes.clone(), self.disputes.iter().cloned().collect());
        record.sources.clone_from(&self.sources);
        record
    }
}

/// A record after a write.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Written {
    /// The record as it is now.
    pub record: Record,
    /// What the write did.
    pub outcome: Outcome,
}

/// What a write did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// It made a record, or a new version.
    Stored,
    /// Nothing, since the record was already so.
    Unchanged,
    /// Nothing, since its request id had been used.
    Repeated,
    /// It waits in the client's outbox. No hub says this.
    #[schemars(skip)]
    Waiting,
}

/// A record with its earlier versions, and the range that it came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WholeRecord {
    /// The record.
    #[serde(flatten)]
    pub exported: Exported,
    /// The range's receipt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt_id: Option<String>,
    /// Its name in the range's payload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item_ref: Option<String>,
}

impl From<Exported> for WholeRecord {
    fn from(exported: Exported) -> Self {
        Self { exported, receipt_id: None, item_ref: None }
    }
}

/// Records and ranges from another memory.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Import {
    /// The records.
    pub records: Vec<WholeRecord>,
    /// Ranges that were captured there, and need not be paid for again.
    pub holdings: Vec<Holding>,
    /// The records keep their status. Otherwise, those that would be recalled become candidates.
    pub restores: bool,
}

/// What became of each imported record.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Imported {
    /// In their order.
    pub results: Vec<ImportResult>,
}

/// What became of one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ImportResult {
    /// It was stored, or with `restores` it went on from the version that the hub had.
    New,
    /// The user has it already, or has erased it. With `restores`, any versions that the hub lacked are kept as earlier ones.
    Known,
    /// It breaks these rules.
    Invalid(Invalid),
}

/// What is to be erased.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Erasure")]
pub struct Doomed {
    /// Sessions and documents, by their refs.
    pub sessions: Vec<String>,
    /// The keys of their turns, which may have been captured while a fork held them.
    pub turn_keys: Vec<String>,
    /// Projects, by id.
    pub projects: Vec<String>,
}

impl Doomed {
    /// The three lists as JSON, for `json_each`.
    pub fn parameters(&self) -> [String; 3] {
        [&self.sessions, &self.turn_keys, &self.projects]
            .map(|list| serde_json::Value::from(list.as_slice()).to_string())
    }
}

/// Two projects that are one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProjectLink {
    /// The id of the one that ends.
    pub from: String,
    /// The one that gets its records.
    pub into: ProjectRef,
}

/// How many records a request affected.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Affected {
    /// That number.
    pub records: usize,
}

/// A project as a hub knows it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HubProject {
    /// The id that its records carry.
    pub id: String,
    /// Its short name.
    pub label: String,
    /// The ids that the user's machines have for it.
    pub ids: Vec<String>,
    /// The hashes of its git origins.
    pub origin_hashes: Vec<String>,
}

/// A project whose approved records a team recalls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Share {
    /// The project.
    pub project: ProjectRef,
    /// The team's name.
    pub team: String,
}

/// The user's shares.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Shares {
    /// By project and team.
    pub shares: Vec<Share>,
}

/// Where a reader stands in the change feed.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct FeedRequest {
    /// From the last page. Without one, the feed starts from nothing.
    pub cursor: Option<String>,
}

/// One page of the change feed.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Feed {
    /// All that the reader may see. Whatever it has from a source that is not here, it must drop.
    pub sources: Vec<FeedSource>,
    /// The projects that the records name.
    pub projects: Vec<HubProject>,
    /// For the next page, or the next visit.
    pub cursor: String,
    /// There is another page now.
    pub more: bool,
}

/// What has changed in the user's own memory, or in one project that a teammate shares.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct FeedSource {
    /// Its opaque name.
    pub id: String,
    /// It starts from nothing, so the reader must first drop what it has of it.
    pub restarts: bool,
    /// New and changed records, as they are now.
    pub records: Vec<WholeRecord>,
    /// The ids of the records that were erased, or are no longer shared.
    pub gone: Vec<String>,
    /// Accepted ranges, as they are now. One without turns has been replaced.
    pub holdings: Vec<Holding>,
}
