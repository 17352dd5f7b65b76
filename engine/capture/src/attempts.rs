//! How often each input has been tried. It is counted by text, so no restart or new plan buys more.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_model::Invalid;

use crate::preparation::{CANCELLED, INTERRUPTED};
use crate::{Capture, to_json};

/// The first attempt, and one correction.
const ATTEMPTS: u32 = 2;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attempts {
    pub(crate) count: u32,
    /// What was wrong with the last answer.
    pub(crate) problems: Option<Invalid>,
    /// Why the last attempt gave nothing.
    pub(crate) reason: String,
}

impl Attempts {
    pub(crate) fn are_used(&self) -> bool {
        self.count >= ATTEMPTS
    }

    pub(crate) fn of(connection: &Connection, input: &str) -> Result<Self> {
        let found = connection
            .first("SELECT body FROM attempts WHERE input = ?", [input], |row| json_column(row, 0))?;
        Ok(found.unwrap_or_default())
    }

    pub(crate) fn save(&self, connection: &Connection, input: &str, session_ref: &str) -> Result<()> {
        connection
            .run("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?)", [input, session_ref, &to_json(self)?])
            .map(drop)
    }

    pub(crate) fn forget(connection: &Connection, input: &str) -> Result<()> {
        connection.run("DELETE FROM attempts WHERE input = ?", [input]).map(drop)
    }
}

impl Capture<'_> {
    /// Why the latest attempt failed, of those whose range has another left.
    pub fn last_failure(&self) -> Result<Option<String>> {
        // An attempt that succeeds keeps the reason with which it was reserved.
        let sql = "SELECT body ->> 'reason' FROM attempts
            WHERE body ->> 'count' BETWEEN 1 AND ? AND body ->> 'reason' NOT IN (?, ?) ORDER BY rowid DESC LIMIT 1";
        self.connection.first(sql, (ATTEMPTS - 1, INTERRUPTED, CANCELLED), |row| row.get(0))
    }
}
