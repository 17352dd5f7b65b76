//! The base's archive and index of every session.
//!
//! It needs no model and is never uploaded. It outlives the harnesses' own clean-up, so a file that
//! is gone deletes nothing.

mod index;
mod place;
mod projects;
mod refresh;
mod schema;
mod search;
mod sessions;

use rusqlite::Connection;
use terret_base::database::{self, Durability};
use terret_base::{Base, Result};
use terret_core::Host;

pub use place::Place;
pub use projects::Project;
pub use refresh::{FoundProject, Patience, Refreshed, survey};
pub use search::{Hit, Scope};
pub use sessions::{Details, LookupError, Session, StoredTurn, Totals, TurnHead, session_ref};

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
}
