//! What a task must not forget at a compaction or a change of agent.
//!
//! A task is a session with its resumes, forks and handoffs. Its ledger holds short items, and nothing here
//! calls a model. An item is the user's word only if they gave it in a terminal, or sent a confirmation.

mod capsule;
mod chain;
mod change;
mod compaction;
mod confirm;
mod derived;
mod erase;
mod error;
mod events;
mod handoff;
mod item;
mod ledger;
mod line;
mod restore;
mod tasks;

use rusqlite::Connection;
use terret_base::Base;
use terret_base::database::{self, Durability};
use terret_core::Host;
use terret_history::History;

pub use capsule::{CAPSULE_BYTES, Capsule};
pub use compaction::Compaction;
pub use confirm::Request;
pub use derived::Derived;
pub use erase::erase;
pub use error::{Result, TaskError};
pub use events::on_event;
pub use item::{Concern, Draft, Item, Kind, Source, Status, Via};
pub use ledger::Ledger;
pub use tasks::{Member, Task};

const DATABASE: &str = "ledger.db";

/// A task's `entries` and `head` are the length and the last link of its chain, so that a lost end shows.
/// Only an entry's `body` holds text.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY,
        folder TEXT NOT NULL,
        created_at TEXT NOT NULL,
        entries INTEGER NOT NULL,
        head TEXT NOT NULL
    ) STRICT;

    CREATE TABLE members (
        session TEXT NOT NULL UNIQUE,
        harness TEXT NOT NULL,
        task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX members_by_task ON members (task);

    CREATE TABLE entries (
        task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
        number INTEGER NOT NULL,
        header TEXT NOT NULL,
        body TEXT,
        body_hash TEXT NOT NULL,
        link TEXT NOT NULL,
        PRIMARY KEY (task, number)
    ) STRICT;

    -- items is a JSON list of the numbers of the items that were active.
    CREATE TABLE compactions (
        id INTEGER PRIMARY KEY,
        task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
        session TEXT NOT NULL,
        at TEXT NOT NULL,
        items TEXT NOT NULL,
        stage INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX compactions_by_task ON compactions (task);

    -- hash is that of the sentence. expires is in seconds since the Unix epoch.
    CREATE TABLE confirmations (
        hash TEXT PRIMARY KEY,
        task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
        session TEXT NOT NULL,
        request TEXT NOT NULL,
        expires INTEGER NOT NULL
    ) STRICT;
"];

/// A base's tasks.
pub struct Tasks<'a> {
    connection: Connection,
    base: &'a Base,
    host: &'a Host,
    /// A hook restores a ledger even when history cannot be opened.
    history: Option<&'a History>,
}

impl<'a> Tasks<'a> {
    /// Opens them.
    pub fn open(base: &'a Base, host: &'a Host, history: &'a History) -> Result<Self> {
        Ok(Self::with(base, host, Some(history))?)
    }

    fn with(base: &'a Base, host: &'a Host, history: Option<&'a History>) -> terret_base::Result<Self> {
        let connection = database::open(&base.file(DATABASE)?, MIGRATIONS, Durability::Full)?;
        Ok(Self { connection, base, host, history })
    }
}
