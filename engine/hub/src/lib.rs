//! The one authority over records.
//!
//! The rules are written once, in [`Hub`], over the narrow [`Store`] trait. The embedded hub keeps them
//! in the base, through [`SqliteStore`].

mod accept;
mod erase;
mod records;
mod sqlite;
mod store;

use jiff::Timestamp;
use terret_model::{Delivery, Holding, Invalid, ProjectRef, Receipt, Record, Status};

pub use erase::Doomed;
pub use sqlite::SqliteStore;
pub use store::{Kept, Store, Transaction};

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
    #[error("the hub did not answer")]
    NoReply,
    #[error(transparent)]
    Store(#[from] terret_base::Error),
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
        let owner = self.owner.as_str();
        self.store.write(|transaction| accept::accept(&mut Writer { transaction, owner, now }, delivery))
    }

    /// Stores a record that was written by hand, and returns it with its ids.
    pub fn add(&mut self, mut record: Record, project: &ProjectRef) -> Result<Record, HubError> {
        terret_model::check_statement(&record.statement)?;
        (record.id, record.project, record.project_label) =
            (new_id(), Some(project.id.clone()), Some(project.label.clone()));
        let (owner, now, is_users) =
            (self.owner.as_str(), record.stored_at, record.status == Status::Approved);
        let kept = Kept { record, receipt: None, item_ref: None, is_users };
        self.store.write(|transaction| Writer { transaction, owner, now }.put_version(kept))
    }

    /// Gives a record the status that the user chose, as a new version. `None` if there is no such record.
    pub fn set_status(
        &mut self,
        id: &str,
        status: Status,
        now: Timestamp,
    ) -> Result<Option<Record>, HubError> {
        let owner = self.owner.as_str();
        self.store.write(|transaction| match transaction.record(owner, id)? {
            Some(mut kept) if kept.record.status != status => {
                (kept.record.status, kept.is_users) = (status, true);
                Writer { transaction, owner, now }.put_version(kept).map(Some)
            }
            unchanged => Ok(unchanged.map(|kept| kept.record)),
        })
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
