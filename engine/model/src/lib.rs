//! Payloads and records, and the rules that a payload must meet. Clients and hubs share them.

mod change;
mod delivery;
mod document;
mod envelope;
pub mod hub;
mod parse;
mod payload;
mod record;
mod schema;
mod validate;
mod words;

pub use change::{Action, Change, Edit, Exported, Revision};
pub use delivery::{Delivery, Holding, MessageRef, ProjectRef, Receipt, Replacement, TurnRef};
pub use document::{DocumentEnvelope, DocumentSource, Support, document_answer_schema};
pub use envelope::{check_ids, clean_label};
pub use parse::{PAYLOAD_BYTES, Range};
pub use payload::{Citation, Episode, Evidence, PAYLOAD_VERSION, Payload, PrivateName};
pub use record::{FileSource, Record, Source, TurnSource};
pub use schema::{answer_schema, payload_schema};
pub use validate::{Invalid, Problem, check_names, check_statement};
pub use words::{
    Area, Attribution, Confidence, Deed, ExcerptMode, Kind, NameKind, Origin, Role, Stage, Status,
};
