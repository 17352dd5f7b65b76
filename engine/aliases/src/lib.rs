//! Keeps the names of people, customers and private systems on this machine. A hub gets neutral aliases.
//!
//! An alias is random, so it tells nothing, and those of two hubs, projects or machines never meet.

mod hide;
mod spelling;

use std::collections::HashMap;

use rusqlite::{Connection, Row};
use serde::Serialize;
use terret_base::database::{self, Durability, Query as _};
use terret_base::{Base, Result};
use terret_model::Record;

pub use hide::Veil;

const FILE: &str = "aliases.db";

/// The hub that is in use. Quarantined names have that of an earlier one.
const HUB: &str = "";

const MIGRATIONS: &[&str] = &["
    -- project is '' for sessions that have none.
    CREATE TABLE names (
        alias TEXT PRIMARY KEY,
        hub TEXT NOT NULL,
        project TEXT NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        about TEXT NOT NULL
    ) STRICT;

    -- Who used an alias: a session's ref, or '' for a record written by hand. A name goes with its last user.
    CREATE TABLE uses (
        alias TEXT NOT NULL REFERENCES names ON DELETE CASCADE,
        session_ref TEXT NOT NULL,
        PRIMARY KEY (alias, session_ref)
    ) STRICT, WITHOUT ROWID;
"];

/// One thing with a private name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// What a hub sees.
    pub alias: String,
    /// What this machine shows.
    pub name: String,
    /// What it stands for.
    pub kind: String,
    /// What tells it from a namesake.
    pub about: String,
}

fn read_entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry { alias: row.get(0)?, name: row.get(1)?, kind: row.get(2)?, about: row.get(3)? })
}

/// A base's names.
pub struct Dictionary {
    connection: Connection,
}

impl Dictionary {
    /// Opens it, or makes it.
    pub fn open(base: &Base) -> Result<Self> {
        Ok(Self { connection: database::open(&base.file(FILE)?, MIGRATIONS, Durability::Seldom)? })
    }

    /// Opens it, unless aliases were never used.
    pub fn existing(base: &Base) -> Result<Option<Self>> {
        base.path().join(FILE).exists().then(|| Self::open(base)).transpose()
    }

    /// Every name, for restoring.
    pub fn names(&self) -> Result<Names> {
        let entries = self.connection.all("SELECT alias, name, kind, about FROM names", [], read_entry)?;
        Ok(Names(entries.into_iter().map(|entry| (entry.alias, entry.name)).collect()))
    }

    /// A way to hide one project's names. It stores nothing until it is [kept](Self::keep).
    pub fn veil(&self, project: Option<&str>) -> Result<Veil> {
        let sql = "SELECT alias, name, kind, about FROM names WHERE hub = ? AND project = ? ORDER BY rowid";
        let project = project.unwrap_or_default();
        Ok(Veil::new(project, self.connection.all(sql, [HUB, project], read_entry)?))
    }

    /// Stores the aliases that a veil used, for this session or for no session.
    pub fn keep(&self, veil: &Veil, session_ref: Option<&str>) -> Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        for Entry { alias, name, kind, about } in veil.used() {
            let row = [alias, HUB, &veil.project, kind, name, about];
            transaction.run("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?, ?, ?)", row)?;
            transaction
                .run("INSERT OR IGNORE INTO uses VALUES (?, ?)", [alias, session_ref.unwrap_or_default()])?;
        }
        Ok(transaction.commit()?)
    }

    /// Sets the names aside for the hub that knows their aliases. They are still restored, and never used again.
    pub fn quarantine(&self, hub: &str) -> Result<()> {
        self.connection.run("UPDATE names SET hub = ? WHERE hub = ?", [hub, HUB]).map(drop)
    }

    /// Gives one project's names to another.
    pub fn move_names(&self, from: &str, into: &str) -> Result<()> {
        self.connection.run("UPDATE names SET project = ? WHERE project = ?", [into, from]).map(drop)
    }

    /// Erases the names of these projects, and those that only these sessions used, from every byte of the file.
    pub fn erase(&self, sessions: &[String], projects: &[String]) -> Result<()> {
        let (sessions, projects) = (serde_json::to_string(sessions)?, serde_json::to_string(projects)?);
        self.connection
            .run("DELETE FROM uses WHERE session_ref IN (SELECT value FROM json_each(?))", [sessions])?;
        let sql = "DELETE FROM names WHERE project IN (SELECT value FROM json_each(?)) OR alias NOT IN (SELECT alias FROM uses)";
        self.connection.run(sql, [projects])?;
        database::scrub(&self.connection)
    }

    /// Erases every name.
    pub fn clear(&self) -> Result<()> {
        self.connection.run("DELETE FROM names", [])?;
        database::scrub(&self.connection)
    }
}

/// The name behind each alias.
#[derive(Debug, Clone, Default)]
pub struct Names(HashMap<String, String>);

impl Names {
    /// Each alias with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(alias, name)| (alias.as_str(), name.as_str()))
    }

    /// The record with its names back. An alias from another machine stays.
    pub fn restore(&self, mut record: Record) -> Record {
        for text in record.texts_mut() {
            for found in spelling::aliases_in(text).into_iter().rev() {
                if let Some(name) = self.0.get(&text[found.clone()]) {
                    text.replace_range(found, name);
                }
            }
        }
        record
    }
}
