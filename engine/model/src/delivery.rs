use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::schema::Time;
use crate::{Payload, Role};

/// A payload in the envelope that terret adds from history. It holds no session text and no path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// The payload.
    pub payload: Payload,
    /// The session's project, if it has one.
    pub project: Option<ProjectRef>,
    /// The range's turns.
    pub turns: Vec<TurnRef>,
    /// The packet's messages, which are all that the payload may cite.
    pub messages: Vec<MessageRef>,
    /// The ids of the records that the packet showed, which are all that the payload may supersede or dispute.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<String>,
    /// The accepted payloads whose place this one takes, if it was forced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Replacement>,
    /// Present if the payload is for a chunk of a document. The chunk then stands where a turn would.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<crate::DocumentEnvelope>,
}

/// What a forced payload replaces. It names receipts, so that it cannot undo a later one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    /// The receipts' ids.
    pub receipts: Vec<String>,
    /// The keys of their turns that no longer exist.
    pub gone_turns: Vec<String>,
}

/// An accepted range.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Holding {
    /// Its receipt's id.
    pub receipt_id: String,
    /// Its turns, in order.
    pub turns: Vec<TurnRef>,
}

impl Delivery {
    /// Names this payload for these turns. The same payload again has the same digest.
    pub fn content_digest(&self) -> String {
        let keys: Vec<&str> = self.turns.iter().map(|turn| turn.key.as_str()).collect();
        hex::encode(Sha256::digest(serde_json::json!([self.payload, keys]).to_string()))
    }

    /// The same, but a forced payload's also depends on what it replaces.
    pub fn digest(&self) -> String {
        match &self.replaces {
            None => self.content_digest(),
            Some(replaces) => {
                hex::encode(Sha256::digest(serde_json::json!([self.content_digest(), replaces]).to_string()))
            }
        }
    }
}

/// What a hub may know of a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectRef {
    /// Its opaque id.
    pub id: String,
    /// Its short name.
    pub label: String,
    /// A hash of its git origin, by which machines match projects.
    pub origin_hash: Option<String>,
}

/// A turn of a range.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TurnRef {
    /// Its number in the session, on the machine that captured it.
    pub turn: u32,
    /// Its identity.
    pub key: String,
    /// A hash of what it said when it was captured.
    pub digest: String,
}

/// A message of a packet, without its text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MessageRef {
    /// Its turn.
    pub turn: u32,
    /// Who said it.
    pub role: Role,
    /// When, if that was recorded.
    #[schemars(with = "Option<Time>")]
    pub at: Option<Timestamp>,
    /// Its opaque id.
    pub locator: String,
}

/// A hub's acknowledgement of one payload.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// Its id.
    pub receipt_id: String,
    /// The [`Delivery::digest`] of what was accepted.
    pub digest: String,
}
