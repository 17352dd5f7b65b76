//! The base's archive and index of every session.
//!
//! It needs no model and is never uploaded. It outlives the harnesses' own clean-up, so a file that
//! is gone deletes nothing.

mod blame;
mod fix;
mod import;
mod inbox;
mod index;
mod place;
mod projects;
mod refresh;
mod schema;
mod search;
mod sessions;
mod stats;
mod store;

use rusqlite::{Connection, Transaction, TransactionBehavior};
use terret_base::database::{self, Durability};
use terret_base::{Base, Result};
use terret_core::Host;

pub use blame::{Change, Wanted, is_same_file};
pub use fix::{Occurrence, Resolution};
pub use import::{ImportError, Imported};
pub use inbox::post;
pub use index::Field;
pub use place::Place;
pub use projects::{ListedProject, Project};
pub use refresh::{FoundProject, LONG_RUN_BYTES, Patience, Refreshed, survey};
pub use search::{Found, Hit, Scope, Word};
pub use sessions::{Details, LookupError, Session, StoredTurn, Totals, TurnHead, session_ref};
pub use stats::{Stats, Tally};
pub use store::exclusions::is_excluded;

/// An open archive.
pub struct History {
    connection: Connection,
    base: Base,
    host: Host,
}

impl History {
    /// Opens the base's archive, or makes it.
    pub fn open(base: &Base, host: &Host) -> Result<Self> {
        let connection = database::open(&base.file("history.db")?, schema::MIGRATIONS, Durability::Redoable)?;
        Ok(Self { connection, base: base.clone(), host: host.clone() })
    }

    /// Keeps what is read the same, whatever another process writes meanwhile.
    fn snapshot(&self) -> Result<Option<Transaction<'_>>> {
        let begin = || Transaction::new_unchecked(&self.connection, TransactionBehavior::Deferred);
        Ok(self.connection.is_autocommit().then(begin).transpose()?)
    }
}
