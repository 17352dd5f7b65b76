//! The folders whose sessions are never stored. A fork of such a session carries its text, and is left out too.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::{Host, SessionInfo, digest};

use crate::Place;
use crate::index::{self, Position};

pub(super) struct Exclusions<'a> {
    host: &'a Host,
    /// Each entry of the setting: a hash that names it as a rule, and its place.
    rules: Vec<(String, Place)>,
}

impl<'a> Exclusions<'a> {
    pub(super) fn new(folders: &[PathBuf], host: &'a Host) -> Self {
        // A setting means the same from every working directory.
        let from_home = host.clone().with_cwd(host.home());
        let rule = |folder: &PathBuf| {
            (digest([folder.as_os_str().as_encoded_bytes()]), Place::of(&from_home.absolute(folder), host))
        };
        Self { host, rules: folders.iter().map(rule).collect() }
    }

    /// The rule that leaves a session out, if one does.
    pub(super) fn rule_for(&self, info: &SessionInfo) -> Option<&str> {
        let cwd = info.cwd.as_deref().filter(|_| !self.rules.is_empty())?;
        self.rule_at(&Place::of_session(cwd, info.origin.as_deref(), self.host))
    }

    fn rule_at(&self, place: &Place) -> Option<&str> {
        self.rules.iter().find(|(_, excluded)| place.is_within(excluded)).map(|(rule, _)| rule.as_str())
    }

    /// After a change of the setting, erases the stored sessions that it now covers, and has what it
    /// covered before read again.
    pub(super) fn apply_changes(&self, connection: &mut Connection) -> Result<()> {
        let rules =
            serde_json::Value::from_iter(self.rules.iter().map(|(rule, _)| rule.as_str())).to_string();
        let applied =
            connection.first("SELECT value FROM facts WHERE name = 'exclusions'", [], |row| row.get(0))?;
        if applied.unwrap_or_else(|| "[]".to_owned()) == rules {
            return Ok(());
        }
        let transaction = connection.transaction()?;
        transaction.run(
            "DELETE FROM excluded_sessions WHERE rule NOT IN (SELECT value FROM json_each(?))",
            [&rules],
        )?;
        transaction.run("DELETE FROM transcripts WHERE session IS NULL", [])?;
        let sql = "SELECT ref, cwd, folder FROM sessions JOIN projects ON projects.id = project";
        let sessions: Vec<(String, [String; 2])> =
            transaction.all(sql, [], |row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?])))?;
        for (session_ref, folders) in sessions {
            if let Some(rule) =
                folders.iter().find_map(|folder| self.rule_at(&Place::of(Path::new(folder), self.host)))
            {
                mark(&transaction, &session_ref, rule)?;
            }
        }
        transaction.run("INSERT OR REPLACE INTO facts VALUES ('exclusions', ?)", [&rules])?;
        transaction.commit()?;
        // Now, because others read the archive while a long refresh goes on.
        self.erase_marked(connection)
    }

    /// Erases the stored sessions that are marked, and their forks, from every byte of the file.
    pub(super) fn erase_marked(&self, connection: &mut Connection) -> Result<()> {
        let marked = |connection: &Connection| -> Result<Vec<(i64, String, String)>> {
            let sql = "SELECT id, sessions.ref, rule FROM sessions
                       JOIN excluded_sessions ON excluded_sessions.ref IN (sessions.ref, parent_ref)";
            connection.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))
        };
        if self.rules.is_empty() || marked(connection)?.is_empty() {
            return Ok(());
        }
        let transaction = connection.transaction()?;
        while let Some(generation) = Some(marked(&transaction)?).filter(|sessions| !sessions.is_empty()) {
            for (session, session_ref, rule) in generation {
                mark(&transaction, &session_ref, &rule)?;
                index::remove(&transaction, Position { session, word: 0 }, u32::MAX as usize)?;
                transaction.run("DELETE FROM sessions WHERE id = ?", [session])?;
            }
        }
        index::scrub(&transaction)?;
        transaction.commit()?;
        // The log still holds the old pages.
        connection.first("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).map(drop)
    }
}

pub(super) fn mark(connection: &Connection, session_ref: &str, rule: &str) -> Result<()> {
    connection.run("INSERT OR IGNORE INTO excluded_sessions VALUES (?, ?)", [session_ref, rule]).map(drop)
}

/// Whether a session or its parent is marked. If only the parent is, marks the session too.
pub(super) fn inherits_mark(
    connection: &Connection,
    session_ref: &str,
    parent_ref: Option<&str>,
) -> Result<bool> {
    let sql = "SELECT rule FROM excluded_sessions WHERE ref IN (?, ?)";
    let rule = connection.first(sql, (session_ref, parent_ref), |row| row.get::<_, String>(0))?;
    rule.map_or(Ok(false), |rule| mark(connection, session_ref, &rule).map(|()| true))
}
