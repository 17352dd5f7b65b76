//! Takes sessions out of every byte of the archive.

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::{self, Query as _};

use super::turns::Turns;
use crate::index::segments;
use crate::schema::{fact, set_fact};
use crate::{History, Session};

/// Set while something is deleted but may still lie in the file.
const UNSCRUBBED: &str = "unscrubbed";

pub(super) fn remember(connection: &Connection, name: &str) -> Result<()> {
    connection.run("INSERT OR IGNORE INTO forgotten VALUES (?)", [name]).map(drop)
}

/// Call it in a transaction, and [`scrub`] once that has committed.
pub(super) fn delete_sessions(
    connection: &Connection,
    sessions: impl IntoIterator<Item = i64>,
) -> Result<()> {
    let mut turns = Turns::new(connection);
    sessions.into_iter().try_for_each(|session| turns.delete_session(session))?;
    turns.flush()?;
    note_deletion(connection)
}

/// Makes the next [`scrub`] do its work.
pub(super) fn note_deletion(connection: &Connection) -> Result<()> {
    set_fact(connection, UNSCRUBBED, Some(""))
}

/// Rewrites the index and the file, if anything was deleted since that was last done.
pub(crate) fn scrub(connection: &mut Connection) -> Result<()> {
    if fact(connection, UNSCRUBBED)?.is_none() {
        return Ok(());
    }
    let transaction = connection.transaction()?;
    segments::merge_all(&transaction)?;
    transaction.commit()?;
    database::scrub(connection)?;
    set_fact(connection, UNSCRUBBED, None)
}

impl History {
    /// The hashes by which forgotten sessions and their turns are kept out.
    pub fn forgotten(&self) -> Result<Vec<String>> {
        self.connection.all("SELECT name FROM forgotten", [], |row| row.get(0))
    }

    /// Adds to them. It erases nothing.
    pub fn keep_out<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let transaction = self.connection.transaction()?;
        names.into_iter().try_for_each(|name| remember(&transaction, name))?;
        Ok(transaction.commit()?)
    }

    /// Erases a session, and keeps it out from now on, with whatever it goes on to say. Its forks keep
    /// their own turns.
    pub fn forget(&mut self, session: &Session) -> Result<()> {
        let _lock = self.lock()?;
        self.take_inbox()?;
        let transaction = self.connection.transaction()?;
        remember(&transaction, &session.session_ref)?;
        let sql = "INSERT OR IGNORE INTO forgotten
                   SELECT substr(key, 1, 32) FROM turns WHERE session = ?1 UNION SELECT text_digest FROM turns WHERE session = ?1";
        transaction.run(sql, [session.id])?;
        let mut turns = Turns::new(&transaction);
        let sql = "UPDATE sessions SET title = NULL WHERE parent_ref = ? RETURNING id";
        for fork in transaction.all(sql, [&session.session_ref], |row| row.get::<_, i64>(0))? {
            // A fork keeps the copy of a turn that its parent took back.
            let is_copy = "(key IN forgotten OR maybe_copy AND text_digest IN forgotten)";
            turns.of_session(is_copy, [fork])?.iter().try_for_each(|copy| turns.delete(copy))?;
        }
        turns.flush()?;
        delete_sessions(&transaction, [session.id])?;
        transaction.commit()?;
        scrub(&mut self.connection)
    }
}
