//! The folders whose sessions are never stored.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::{Host, SessionInfo, digest};

use crate::Place;
use crate::index::{self, Position};

pub(super) struct Exclusions<'a> {
    host: &'a Host,
    places: Vec<Place>,
    fingerprint: String,
}

impl<'a> Exclusions<'a> {
    pub(super) fn new(folders: &[PathBuf], host: &'a Host) -> Self {
        // A setting means the same from every working directory.
        let from_home = host.clone().with_cwd(host.home());
        let places = folders.iter().map(|folder| Place::of(&from_home.absolute(folder), host)).collect();
        Self {
            host,
            places,
            fingerprint: digest(folders.iter().map(|folder| folder.as_os_str().as_encoded_bytes())),
        }
    }

    pub(super) fn covers_session(&self, info: &SessionInfo) -> bool {
        let cwd = info.cwd.as_deref().filter(|_| !self.places.is_empty());
        cwd.is_some_and(|cwd| self.covers(&Place::of_session(cwd, info.origin.as_deref(), self.host)))
    }

    fn covers(&self, place: &Place) -> bool {
        self.places.iter().any(|excluded| place.is_within(excluded))
    }

    /// After a change of the list, erases what it now covers, and has what it covered read again.
    pub(super) fn erase_if_changed(&self, connection: &mut Connection) -> Result<()> {
        let applied =
            connection.first("SELECT value FROM facts WHERE name = 'exclusions'", [], |row| row.get(0))?;
        if applied.unwrap_or_else(|| digest::<&str>([])) == self.fingerprint {
            return Ok(());
        }
        let transaction = connection.transaction()?;
        let sql = "SELECT sessions.id, cwd, folder FROM sessions JOIN projects ON projects.id = project";
        let sessions: Vec<(i64, [String; 2])> =
            transaction.all(sql, [], |row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?])))?;
        for (session, folders) in sessions {
            if folders.iter().any(|folder| self.covers(&Place::of(Path::new(folder), self.host))) {
                index::remove(&transaction, Position { session, word: 0 }, u32::MAX as usize)?;
                transaction.run("DELETE FROM sessions WHERE id = ?", [session])?;
            }
        }
        index::scrub(&transaction)?;
        transaction.run("DELETE FROM transcripts WHERE session IS NULL", [])?;
        transaction.run("INSERT OR REPLACE INTO facts VALUES ('exclusions', ?)", [&self.fingerprint])?;
        transaction.commit()?;
        // The log still holds the old pages.
        connection.first("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).map(drop)
    }
}
