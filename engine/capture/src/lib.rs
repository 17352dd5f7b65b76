//! Turns granted turns and documents into records: packet, preparation, validation, outbox, receipt.
//!
//! Every way in passes [`Capture::permit`] and [`Grant::admits`]. Every step is on disk before the next
//! begins, so being killed loses nothing and pays for nothing more than twice.

mod ask;
mod attempts;
mod by_hand;
mod documents;
mod erase;
mod error;
mod faults;
mod force;
mod gate;
mod grant;
mod lists;
mod order;
mod outbox;
mod packet;
mod payer;
mod plan;
mod preparation;
mod prompt;
mod quarantine;
mod ranges;
mod reference;
mod restore;
mod review;
mod schema;
mod spending;
mod stall;
mod status;
mod subject;
mod sync;

use std::time::Duration;

use rusqlite::Connection;
use terret_base::database::{self, Durability};
use terret_base::{Base, Error, Lock};
use terret_core::{Host, Registry};
use terret_history::History;
use terret_remote::Authority;

pub use ask::Inquiry;
pub use by_hand::Submitted;
pub use documents::{DOCUMENTS, DocumentState, DocumentStatus};
pub use erase::WorkingData;
pub use error::{CaptureError, Result};
pub use grant::{Approval, Grant, Preparing, Projects, Terms};
pub use lists::{List, ListProgress, Span};
pub use order::{Order, Pace, Selection};
pub use outbox::Queued;
pub use packet::{Message, Packet};
pub use quarantine::SetAside;
pub use restore::end_restored_grants;
pub use review::{HarnessReview, Review};
pub use spending::Spent;
pub use stall::{Stall, StallKind};
pub use status::{Counts, HarnessStatus, Hold, SessionStatus, Status, TimerRun};
pub use sync::{Failure, Synced};
pub use terret_endpoint::Endpoint;

/// Capture for one base. It reads history as it stands: refresh that first.
pub struct Capture<'a> {
    base: &'a Base,
    host: &'a Host,
    registry: &'a Registry,
    history: &'a History,
    connection: Connection,
    authority: Authority,
}

/// Shows that this process is the only one that prepares or delivers.
pub struct Exclusive {
    _lock: Lock,
}

impl<'a> Capture<'a> {
    /// Opens the base's capture state.
    pub fn open(
        base: &'a Base,
        host: &'a Host,
        registry: &'a Registry,
        history: &'a History,
    ) -> Result<Self> {
        let connection = open_database(base)?;
        Ok(Self { base, host, registry, history, connection, authority: Authority::open(base)? })
    }

    /// Takes the base's capture lock. If another run holds it, calls `on_wait` and waits.
    pub fn exclusive(&self, on_wait: impl FnOnce()) -> Result<Exclusive> {
        Ok(Exclusive { _lock: Lock::take(&self.base.file("capture.lock")?, on_wait)? })
    }

    /// Takes it only if it is free.
    pub fn exclusive_if_free(&self) -> Result<Option<Exclusive>> {
        Ok(Lock::take_within(&self.base.file("capture.lock")?, Duration::ZERO)?
            .map(|_lock| Exclusive { _lock }))
    }

    fn atomically<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Error>) -> Result<T> {
        let transaction = self.connection.unchecked_transaction().map_err(Error::from)?;
        let result = work(&transaction)?;
        self.step("before a commit");
        transaction.commit().map_err(Error::from)?;
        self.step("after a commit");
        Ok(result)
    }
}

/// A base's grants for sessions, for those who only look.
pub fn session_grants(base: &Base) -> Result<Vec<Grant>, Error> {
    let mut grants = grant::stored(&open_database(base)?)?;
    grants.retain(|grant| grant.folder.is_none());
    Ok(grants)
}

fn open_database(base: &Base) -> Result<Connection, Error> {
    database::open(&base.file("capture.db")?, schema::MIGRATIONS, Durability::Full)
}

fn to_json(value: &impl serde::Serialize) -> terret_base::Result<String> {
    Ok(serde_json::to_string(value)?)
}
