//! The one authority over records.
//!
//! The rules are written once, in [`Hub`], over the narrow [`Store`] trait. The embedded hub keeps them
//! in the base, through [`SqliteStore`].

mod erase;
mod records;
mod sqlite;
mod store;

use jiff::Timestamp;
use terret_model::{Delivery, Invalid, ProjectRef, Receipt, Record};

pub use erase::Doomed;
pub use sqlite::SqliteStore;
pub use store::{Store, Transaction};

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

    /// Validates a payload and stores its records, all or none. The same payload again gives the same receipt.
    pub fn accept(&mut self, delivery: &Delivery, now: Timestamp) -> Result<Receipt, HubError> {
        let (owner, digest) = (self.owner.as_str(), delivery.digest());
        self.store.write(|transaction| {
            for turn in &delivery.turns {
                match transaction.receipt_for_turn(owner, &turn.key)? {
                    Some(earlier) if earlier.digest == digest => return Ok(earlier),
                    Some(earlier) => return Err(HubError::Conflict { earlier }),
                    None => {}
                }
            }
            delivery.validate()?;
            let receipt = Receipt { receipt_id: new_id(), digest };
            transaction.put_receipt(owner, &receipt, delivery, now)?;
            for record in records::from_delivery(delivery, now) {
                put_new(transaction, owner, record, delivery.project.as_ref(), Some(&receipt))?;
            }
            Ok(receipt)
        })
    }

    /// Stores a record that was written by hand, and returns it with its ids.
    pub fn add(&mut self, record: Record, project: &ProjectRef) -> Result<Record, HubError> {
        terret_model::check_statement(&record.statement)?;
        let owner = self.owner.as_str();
        self.store.write(|transaction| put_new(transaction, owner, record, Some(project), None))
    }

    /// The keys of the turns that some accepted payload covers.
    pub fn held_turns(&self) -> terret_base::Result<Vec<String>> {
        self.store.held_turns(&self.owner)
    }
}

fn put_new(
    transaction: &mut dyn Transaction,
    owner: &str,
    mut record: Record,
    project: Option<&ProjectRef>,
    receipt: Option<&Receipt>,
) -> Result<Record, HubError> {
    (record.id, record.version_id) = (new_id(), new_id());
    (record.project, record.project_label) =
        project.map(|project| (project.id.clone(), project.label.clone())).unzip();
    let sequence = transaction.next_sequence(owner)?;
    transaction.put_record(owner, sequence, &record, receipt)?;
    Ok(record)
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
