//! What hooks remember of a running session. It is all hashes and ids, and nothing that was said.

use std::collections::HashSet;

use jiff::Timestamp;
use rusqlite::Connection;
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Result};
use terret_core::StartCause;

const FILE: &str = "hooks.db";
const KEPT_SECONDS: i64 = 30 * 86_400;

const MIGRATIONS: &[&str] = &["
    -- The starts whose answer the harness could not take, and that a later event makes up for.
    CREATE TABLE owed (session TEXT PRIMARY KEY, cause TEXT NOT NULL, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

    -- The last compaction that was made up for, where only the transcript tells of them.
    CREATE TABLE compactions (session TEXT PRIMARY KEY, name TEXT NOT NULL, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

    -- What the model was given since its context last began.
    CREATE TABLE shown (
        session TEXT NOT NULL,
        reference TEXT NOT NULL,
        at INTEGER NOT NULL,
        PRIMARY KEY (session, reference)
    ) STRICT, WITHOUT ROWID;
"];

/// One session's rows. Most setups never write any, and then there is no file to open.
pub(crate) struct Notes<'a> {
    pub(crate) base: &'a Base,
    pub(crate) session_ref: String,
    pub(crate) now: Timestamp,
}

impl Notes<'_> {
    fn open(&self) -> Result<Connection> {
        database::open(&self.base.file(FILE)?, MIGRATIONS, Durability::Seldom)
    }

    fn existing(&self) -> Result<Option<Connection>> {
        self.base.path().join(FILE).exists().then(|| self.open()).transpose()
    }

    fn write(&self, work: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        let mut connection = self.open()?;
        let transaction = connection.transaction()?;
        work(&transaction)?;
        for table in ["owed", "compactions", "shown"] {
            transaction
                .run(&format!("DELETE FROM {table} WHERE at < ?"), [self.now.as_second() - KEPT_SECONDS])?;
        }
        Ok(transaction.commit()?)
    }

    pub(crate) fn owe(&self, cause: StartCause) -> Result<()> {
        let row = (&self.session_ref, serde_json::to_string(&cause)?, self.now.as_second());
        self.write(|connection| connection.run("INSERT OR REPLACE INTO owed VALUES (?, ?, ?)", row).map(drop))
    }

    /// The start that the model has not been told of, given the last compaction in the transcript.
    pub(crate) fn owed(&self, compaction: Option<&str>) -> Result<Option<StartCause>> {
        let unseen = compaction.map(|_| StartCause::Compaction);
        let Some(connection) = self.existing()? else { return Ok(unseen) };
        let sql = "SELECT count(*) FROM compactions WHERE session = ? AND name = ?";
        if unseen.is_some() && !connection.value::<bool>(sql, (&self.session_ref, compaction))? {
            return Ok(unseen);
        }
        connection
            .first("SELECT cause FROM owed WHERE session = ?", [&self.session_ref], |row| json_column(row, 0))
    }

    pub(crate) fn settle(&self, compaction: Option<&str>) -> Result<()> {
        self.write(|connection| {
            let sql = "INSERT OR REPLACE INTO compactions SELECT ?1, ?2, ?3 WHERE ?2 IS NOT NULL";
            connection.run(sql, (&self.session_ref, compaction, self.now.as_second()))?;
            connection.run("DELETE FROM owed WHERE session = ?", [&self.session_ref]).map(drop)
        })
    }

    pub(crate) fn shown(&self) -> Result<HashSet<String>> {
        let Some(connection) = self.existing()? else { return Ok(HashSet::new()) };
        let sql = "SELECT reference FROM shown WHERE session = ?";
        Ok(connection.all(sql, [&self.session_ref], |row| row.get(0))?.into_iter().collect())
    }

    /// Notes these references as shown: alone if the context has begun anew, or else beside the others.
    pub(crate) fn show<'r>(
        &self,
        mut references: impl Iterator<Item = &'r str>,
        is_anew: bool,
    ) -> Result<()> {
        self.write(|connection| {
            connection.run("DELETE FROM shown WHERE session = ? AND ?", (&self.session_ref, is_anew))?;
            references.try_for_each(|reference| {
                let row = (&self.session_ref, reference, self.now.as_second());
                connection.run("INSERT OR REPLACE INTO shown VALUES (?, ?, ?)", row).map(drop)
            })
        })
    }
}
