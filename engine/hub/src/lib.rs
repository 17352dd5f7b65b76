//! The one authority over records.
//!
//! The rules are written once, in [`Hub`], over the narrow [`Store`] trait. The embedded hub keeps them
//! in the base, through [`SqliteStore`].

mod accept;
mod add;
mod change;
mod erase;
mod links;
mod records;
mod sqlite;
mod sqlite_writes;
mod store;
mod terms;

use jiff::Timestamp;
use terret_model::{Change, Delivery, Exported, Holding, Invalid, ProjectRef, Receipt, Record, Status};

pub use erase::Doomed;
pub use sqlite::SqliteStore;
pub use store::{Kept, Store, Transaction};
pub use terms::{Holders, Lookup};

/// The owner of everything in an embedded hub.
const LOCAL_OWNER: &str = "local";

/// Why a hub refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum HubError {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("the hub already holds another payload for these turns (receipt {})", earlier.receipt_id)]
    Conflict { earlier: Receipt },
    #[error("the payload covers only a part of a range that the hub accepted")]
    PartialOverlap,
    #[error("there is no such record")]
    NoRecord,
    #[error("the record that it is to supersede or dispute is not another one of this project")]
    NoPeer,
    #[error("the record is {0}, and so is not recalled")]
    NotRecalled(Status),
    #[error("the record has changed since that version was read")]
    Outdated,
    #[error("that request was carried out before, and the user has since erased its record")]
    Erased,
    #[error("only the user can do that to a record")]
    NotTheUser,
    #[error("the hub did not answer")]
    NoReply,
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

/// A record after a write.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Written {
    /// The record as it is now.
    pub record: Record,
    /// What the write did.
    pub outcome: Outcome,
}

/// What a write did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It made a record, or a new version.
    Stored,
    /// Nothing, since the record was already so.
    Unchanged,
    /// Nothing, since its request id had been used.
    Repeated,
}

/// One owner's way into a store.
pub struct Hub<S> {
    store: S,
    owner: String,
}

impl Hub<SqliteStore> {
    /// The hub inside a base.
    pub fn embedded(base: &terret_base::Base) -> terret_base::Result<Self> {
        Ok(Self { store: SqliteStore::open(base)?, owner: LOCAL_OWNER.to_owned() })
    }
}

impl<S: Store> Hub<S> {
    /// The store, for reading.
    pub fn store(&self) -> &S {
        &self.store
    }

    /// Validates a payload and stores its records, all or none. The same payload again gives the same
    /// receipt and changes nothing, even after another has replaced it.
    pub fn accept(&mut self, delivery: &Delivery, now: Timestamp) -> Result<Receipt, HubError> {
        self.write(now, |writer| accept::accept(writer, delivery))
    }

    /// Stores a record that the user or an agent wrote, with the links that it names. The hub gives it
    /// its ids and its status. A request id that was used in this project before changes nothing.
    pub fn add(
        &mut self,
        mut record: Record,
        project: &ProjectRef,
        request_id: Option<&str>,
    ) -> Result<Written, HubError> {
        (record.project, record.project_label) = (Some(project.id.clone()), Some(project.label.clone()));
        self.write(record.stored_at, |writer| add::add(writer, record, request_id))
    }

    /// Changes a record, and those that are linked to it, as new versions.
    pub fn change(&mut self, change: &Change, now: Timestamp) -> Result<Written, HubError> {
        self.write(now, |writer| change::change(writer, change))
    }

    /// Stores exported records with all their versions, and says of each whether it was new, or why it
    /// is invalid. Unless the user `restores` them, those that would be recalled become candidates.
    pub fn import(
        &mut self,
        records: &[Exported],
        restores: bool,
        now: Timestamp,
    ) -> Result<Vec<Result<bool, Invalid>>, HubError> {
        self.write(now, |writer| {
            let one = |exported| match add::import(writer, exported, restores) {
                Err(HubError::Invalid(invalid)) => Ok(Err(invalid)),
                other => other.map(Ok),
            };
            records.iter().map(one).collect()
        })
    }

    /// Erases a record, its versions and the payloads that held it. Neither an import nor a payload
    /// for the turns that it cited brings it back.
    pub fn purge(&mut self, id: &str, now: Timestamp) -> Result<(), HubError> {
        self.write(now, |writer| add::purge(writer, id))?;
        Ok(self.store.scrub()?)
    }

    fn write<T>(
        &mut self,
        now: Timestamp,
        work: impl FnOnce(&mut Writer) -> Result<T, HubError>,
    ) -> Result<T, HubError> {
        let owner = self.owner.as_str();
        self.store.write(|transaction| work(&mut Writer { transaction, owner, now }))
    }

    /// The accepted ranges that hold one of these turns, each whole.
    pub fn holdings(&self, turn_keys: &[String]) -> Result<Vec<Holding>, HubError> {
        Ok(self.store.holdings(&self.owner, turn_keys)?)
    }
}

/// One owner's write.
struct Writer<'a> {
    transaction: &'a mut dyn Transaction,
    owner: &'a str,
    now: Timestamp,
}

impl Writer<'_> {
    fn put_version(&mut self, mut kept: Kept) -> Result<Record, HubError> {
        (kept.record.version_id, kept.record.stored_at) = (new_id(), self.now);
        self.put(&kept).map(|()| kept.record)
    }

    fn put(&mut self, kept: &Kept) -> Result<(), HubError> {
        let sequence = self.transaction.next_sequence(self.owner)?;
        Ok(self.transaction.put_record(self.owner, sequence, kept)?)
    }
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// The same for the records of one project that are worded alike.
fn wording_key(record: &Record) -> String {
    let wording = terret_text::Analyzer::default().wording(&record.statement);
    terret_core::digest([record.project.as_deref().unwrap_or_default(), &wording])
}
