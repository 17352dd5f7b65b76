//! Turns granted turns into records: packet, preparation, validation, outbox, receipt.
//!
//! Every way in passes [`Grant::covers`] and [`Grant::admits`]. Every step is on disk before the next
//! begins, so being killed loses nothing and pays for nothing more than twice.

mod by_hand;
mod erase;
mod error;
mod grant;
mod outbox;
mod packet;
mod plan;
mod preparation;
mod prompt;
mod ranges;
mod review;
mod spending;
mod status;
mod sync;

use rusqlite::Connection;
use terret_base::database::{self, Durability};
use terret_base::{Base, Lock};
use terret_core::{Host, Registry};
use terret_history::History;
use terret_hub::{Hub, SqliteStore};

pub use by_hand::Submitted;
pub use error::{CaptureError, Result};
pub use grant::{Approval, Grant, Projects, Terms};
pub use outbox::Queued;
pub use packet::{Message, Packet};
pub use review::{HarnessReview, Review};
pub use spending::{Stall, StallKind};
pub use status::{Counts, HarnessStatus, Hold, SessionStatus, Status};
pub use sync::{Failure, Synced};

/// Capture for one base. It reads history as it stands: refresh that first.
pub struct Capture<'a> {
    base: &'a Base,
    host: &'a Host,
    registry: &'a Registry,
    history: &'a History,
    connection: Connection,
    hub: Hub<SqliteStore>,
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
        let connection = database::open(&base.file("capture.db")?, ranges::MIGRATIONS, Durability::Full)?;
        Ok(Self { base, host, registry, history, connection, hub: Hub::embedded(base)? })
    }

    /// Takes the base's capture lock. If another run holds it, calls `on_wait` and waits.
    pub fn exclusive(&self, on_wait: impl FnOnce()) -> Result<Exclusive> {
        Ok(Exclusive { _lock: Lock::take(&self.base.file("capture.lock")?, on_wait)? })
    }
}
