//! The one authority over records.
//!
//! The rules are written once, in [`Hub`], over the narrow [`Sql`] trait. The embedded hub keeps them in the
//! base, a served one in SQLite or PostgreSQL, and a replica has the same tables.

mod accept;
mod add;
mod change;
mod erase;
mod error;
mod feed;
mod links;
mod read;
mod records;
mod replica;
mod schema;
pub mod sql;
mod sqlite;
mod terms;
mod writer;

use std::cell::Cell;

use jiff::Timestamp;
use terret_base::Base;
use terret_model::hub::{Addition, Import, ImportResult};
use terret_model::{Change, Delivery, Receipt, Record};

pub use add::id_of_copy;
pub use erase::{Taken, is_doomed};
pub use error::HubError;
pub use feed::OWN_SOURCE;
pub use read::{OWNER_LENGTH, Shared};
pub use replica::ReplicaState;
pub use schema::{FORMAT, migrations};
use sql::Sql;
pub use sqlite::Sqlite;
pub use terms::{Holders, Lookup};
pub use terret_model::hub::{Doomed, Outcome, Written};
use writer::{Kept, Writer};

/// The owner of everything in an embedded hub, and in a replica.
const LOCAL_OWNER: &str = "local";

/// One owner's way into a database.
pub struct Hub {
    sql: Box<dyn Sql>,
    owner: String,
    /// By owner.
    shared: Vec<Shared>,
    is_rehearsing: Cell<bool>,
}

impl Hub {
    /// The hub inside a base.
    pub fn embedded(base: &Base) -> terret_base::Result<Self> {
        Ok(Self::local(Sqlite::open(&base.file("hub.db")?, [""])?))
    }

    fn local(sqlite: Sqlite) -> Self {
        Self::served(Box::new(sqlite), LOCAL_OWNER)
    }

    /// One user's part of a served hub.
    pub fn served(sql: Box<dyn Sql>, owner: &str) -> Self {
        Self { sql, owner: owner.to_owned(), shared: Vec::new(), is_rehearsing: false.into() }
    }

    /// Lets the owner read what teammates share.
    pub fn show(&mut self, mut shared: Vec<Shared>) {
        shared.sort_by(|a, b| (&a.owner, &a.project).cmp(&(&b.owner, &b.project)));
        self.shared = shared;
    }

    /// Its database, for the tables that a server adds.
    pub fn sql(&self) -> &dyn Sql {
        &*self.sql
    }

    /// Validates a payload and stores its records, all or none. The same payload again gives the same
    /// receipt and changes nothing, even after another has replaced it.
    pub fn accept(&self, delivery: &Delivery, now: Timestamp) -> Result<Receipt, HubError> {
        self.write(now, |writer| accept::accept(writer, delivery))
    }

    /// Stores a record that the user or an agent wrote, with the links that it names. The hub gives it
    /// its status. A request id that was used in this project before changes nothing.
    pub fn add(&self, addition: &Addition, now: Timestamp) -> Result<Written, HubError> {
        self.write(now, |writer| add::add(writer, addition.record(now), addition.request_id.as_deref()))
    }

    /// Changes a record, and those that are linked to it, as new versions.
    pub fn change(&self, change: &Change, now: Timestamp) -> Result<Written, HubError> {
        self.require_own(&change.id)?;
        self.write(now, |writer| change::change(writer, change))
    }

    /// Stores exported records with all their versions, and the ranges whose turns are not held yet.
    pub fn import(&self, import: &Import, now: Timestamp) -> Result<Vec<ImportResult>, HubError> {
        self.write(now, |writer| add::import(writer, import))
    }

    /// Says what `work` would do, and keeps none of it.
    pub fn rehearse<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        self.is_rehearsing.set(true);
        let result = work(self);
        self.is_rehearsing.set(false);
        result
    }

    /// Runs a server's own statements while nothing else of this owner is written.
    pub fn locked<T>(
        &self,
        now: Timestamp,
        work: impl FnOnce() -> terret_base::Result<T>,
    ) -> terret_base::Result<T> {
        self.write(now, |_| work())
    }

    fn write<T, E: From<terret_base::Error>>(
        &self,
        now: Timestamp,
        work: impl FnOnce(&mut Writer) -> Result<T, E>,
    ) -> Result<T, E> {
        self.sql().in_transaction(!self.is_rehearsing.get(), || {
            let mut writer = Writer::lock(self.sql(), &self.owner, now)?;
            let result = work(&mut writer)?;
            Ok(writer.finish().map(|()| result)?)
        })
    }

    /// Refuses a teammate's record.
    pub fn require_own(&self, id: &str) -> Result<(), HubError> {
        self.record(id)?
            .and_then(|record| record.author)
            .map_or(Ok(()), |author| Err(HubError::Teammates(author)))
    }
}

/// A new id for a record, a version or a receipt.
pub fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// The same for the records of one project that are worded alike.
fn wording_key(record: &Record) -> String {
    let wording = terret_text::Analyzer::default().wording(&record.statement);
    terret_core::digest([record.project.as_deref().unwrap_or_default(), &wording])
}
