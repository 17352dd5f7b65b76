//! The payload. Its doc comments are published in its schema, and read by the preparing model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Area, Attribution, Confidence, ExcerptMode, Kind, NameKind, Role, Stage};

/// The value of `redactionVersion`.
pub const PAYLOAD_VERSION: u32 = 5;

/// What one range of turns is worth remembering. A hub sees nothing else of a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Payload {
    /// The harness that held the session.
    pub harness: String,
    /// The session.
    pub session_ref: String,
    /// The range's first turn.
    pub from_turn: u32,
    /// Its last turn.
    pub to_turn: u32,
    /// What the range is about, in up to 120 characters.
    pub title: String,
    /// What happened, in up to 1,000 characters.
    pub summary: String,
    /// Up to 30 choices that the human made or accepted. An evidence item must point at each.
    pub decisions: Vec<String>,
    /// Up to 30 checks that were reported as run or are still pending, worded as such.
    pub verification: Vec<String>,
    /// Up to 30 items. Each becomes one record.
    pub evidence: Vec<Evidence>,
    /// Why there is nothing to keep. Required when evidence is empty, and only then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_reason: Option<String>,
    /// The piece of work that this range starts or carries on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub episode: Option<Episode>,
    /// With aliases on, up to 50 private names that the texts mention. This list never leaves the machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<PrivateName>>,
    /// Always 5.
    pub redaction_version: u32,
}

impl Payload {
    /// Every text that its writer chose.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.title, &mut self.summary];
        texts.extend(self.decisions.iter_mut().chain(&mut self.verification).chain(&mut self.empty_reason));
        texts.extend(self.episode.iter_mut().map(|episode| &mut episode.title));
        for item in &mut self.evidence {
            texts.extend([&mut item.title, &mut item.statement, &mut item.item_ref, &mut item.work_context]);
            texts.extend(item.entities.iter_mut().flatten());
        }
        texts
    }
}

/// A person, customer or private system. The texts write {{name:0}} for the first, and so on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct PrivateName {
    /// The name as the session spells it, in up to 120 characters.
    pub name: String,
    /// What it stands for.
    pub kind: NameKind,
    /// A few words that tell it from another of the same name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// The alias of the entry in the packet's knownNames that is the very same thing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
}

/// One durable statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Evidence {
    /// What sort of statement it is.
    pub kind: Kind,
    /// Up to 120 characters.
    pub title: String,
    /// Up to 1,000 characters that stand on their own.
    pub statement: String,
    /// A name for the item, such as t1_retry, unique in the payload.
    pub item_ref: String,
    /// One sentence on the work that it arose in.
    pub work_context: String,
    /// Indexes into decisions, counting from 0.
    pub decision_refs: Vec<usize>,
    /// The messages that support it: one or more.
    pub sources: Vec<Citation>,
    /// Whose word or deed it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribution: Option<Attribution>,
    /// The sort of work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    /// How it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// Up to 20 names of the technologies, components and things that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entities: Option<Vec<String>>,
    /// The id of a related record that the packet showed and that this replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    /// The id of a related record that cannot hold together with this, where the session leaves open which is right.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disputes: Option<String>,
}

/// A message of the packet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Citation {
    /// The message's role.
    pub role: Role,
    /// The message's turn.
    pub turn: u32,
    /// The message's locator.
    pub locator: String,
    /// Always `synthesized`.
    pub excerpt_mode: ExcerptMode,
}

/// A piece of work that can span ranges.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Episode {
    /// Its name, in up to 120 characters.
    pub title: String,
    /// How far it has come.
    pub stage: Stage,
}
