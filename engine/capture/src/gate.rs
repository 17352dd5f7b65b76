//! The one gate before anything is prepared or sent: a grant that covers the session, and no pause.
//!
//! It reads the disk each time, so that another process can stop a run.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use terret_base::database::Query as _;
use terret_history::Session;

use crate::schema::{self, CALLING, ERASING, STALL};
use crate::subject::Subject;
use crate::{Capture, CaptureError, DOCUMENTS, Grant, Result};

const EVERY_HARNESS: &str = "*";
const POLL: Duration = Duration::from_millis(100);

/// A run that has not stopped by then is itself stopped or stuck, and will stop when it goes on.
const CANCEL_PATIENCE: Duration = Duration::from_secs(10);

/// An erasure that the user broke off must not stall its sessions for good.
const ERASURE_WAIT: SignedDuration = SignedDuration::from_hours(6);

impl Capture<'_> {
    /// The grant under which this session may be prepared or sent now.
    pub fn permit(&self, session: &Session) -> Result<Grant> {
        let grant = self.grant_for(session)?;
        if self.is_being_erased(&session.session_ref)? {
            return Err(CaptureError::SessionNotGranted(session.session_ref.clone()));
        }
        if self.is_paused(&grant)? { Err(CaptureError::Paused) } else { Ok(grant) }
    }

    pub(crate) fn is_being_erased(&self, reference: &str) -> Result<bool> {
        let erasing: Option<(Timestamp, Vec<String>)> = schema::fact(&self.connection, "", ERASING)?;
        Ok(erasing
            .is_some_and(|(until, refs)| self.host.now() < until && refs.iter().any(|own| own == reference)))
    }

    /// Shuts these sessions or documents out of the run that an erasure has to wait for.
    pub fn announce_erasure(&self, session_refs: &[String]) -> Result<()> {
        let until = self.host.now().checked_add(ERASURE_WAIT).unwrap_or(Timestamp::MAX);
        Ok(schema::set_fact(&self.connection, "", ERASING, Some((until, session_refs)))?)
    }

    /// The grant that covers a session, even if it is paused. That is enough for looking.
    pub fn grant_for(&self, session: &Session) -> Result<Grant> {
        let grant = self.grants()?.into_iter().find(|grant| grant.covers(session));
        grant.ok_or_else(|| CaptureError::SessionNotGranted(session.session_ref.clone()))
    }

    /// Whether a pause holds for the grant's sessions, or for the harness that prepares them.
    pub fn is_paused(&self, grant: &Grant) -> Result<bool> {
        let sql = "SELECT count(*) FROM pauses WHERE harness IN (?, ?, ?)";
        Ok(self.connection.value(sql, (EVERY_HARNESS, &grant.harness, grant.preparing_harness()))?)
    }

    /// Pauses these harnesses, or with none all of them, and waits until a call of theirs is cancelled.
    pub fn pause(&self, harnesses: &[&str]) -> Result<()> {
        for harness in if harnesses.is_empty() { &[EVERY_HARNESS] } else { harnesses } {
            self.connection.run("INSERT OR IGNORE INTO pauses VALUES (?)", [harness])?;
        }
        let start = Instant::now();
        while self.is_calling_despite_pause()? && start.elapsed() < CANCEL_PATIENCE {
            std::thread::sleep(POLL / 4);
        }
        Ok(())
    }

    fn is_calling_despite_pause(&self) -> Result<bool> {
        let calling: Option<String> = schema::fact(&self.connection, "", CALLING)?;
        match self.grants()?.iter().find(|grant| Some(&grant.harness) == calling.as_ref()) {
            // A run that was killed leaves the fact behind, but not the lock.
            Some(grant) => Ok(self.is_paused(grant)? && self.exclusive_if_free()?.is_none()),
            None => Ok(false),
        }
    }

    /// Ends the pause of these harnesses, or with none of all, and any wait for a quota. It grants nothing.
    pub fn resume(&self, harnesses: &[&str]) -> Result<()> {
        self.atomically(|connection| {
            let was_general = connection.run("DELETE FROM pauses WHERE harness = ?", [EVERY_HARNESS])? > 0;
            for harness in self.registry.iter().map(|harness| harness.id()).chain([DOCUMENTS]) {
                if harnesses.is_empty() || harnesses.contains(&harness) {
                    connection.run("DELETE FROM pauses WHERE harness = ?", [harness])?;
                    schema::clear_fact(connection, harness, STALL)?;
                } else if was_general {
                    connection.run("INSERT OR IGNORE INTO pauses VALUES (?)", [harness])?;
                }
            }
            Ok(())
        })
    }

    /// Ends when the gate closes for this session or document.
    pub(crate) async fn gate_closes(&self, subject: Subject<'_>) {
        while !self.permit_for(subject).is_err_and(|error| error.is_refusal()) {
            tokio::time::sleep(POLL).await;
        }
    }
}
