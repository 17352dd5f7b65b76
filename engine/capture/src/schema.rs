//! `capture.db`.

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;
use terret_base::Result;
use terret_base::database::{Query as _, json_column};

use crate::to_json;

pub(crate) const MIGRATIONS: &[&str] = &["
    CREATE TABLE grants (harness TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

    -- '*' stands for every harness, those granted later included.
    CREATE TABLE pauses (harness TEXT PRIMARY KEY) STRICT;

    -- The states are those of ranges::State. delivery is the frozen payload, until it is accepted.
    CREATE TABLE ranges (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        harness TEXT NOT NULL,
        session_ref TEXT NOT NULL,
        from_turn INTEGER NOT NULL,
        to_turn INTEGER NOT NULL,
        state TEXT NOT NULL,
        reason TEXT,
        delivery TEXT,
        digest TEXT NOT NULL DEFAULT '',
        content_digest TEXT NOT NULL DEFAULT '',
        is_shown INTEGER NOT NULL DEFAULT 0,
        receipt_id TEXT
    ) STRICT;

    -- A turn is in two ranges only while a forced payload waits to replace an accepted one.
    CREATE TABLE range_turns (
        turn_key TEXT NOT NULL,
        range INTEGER NOT NULL REFERENCES ranges ON DELETE CASCADE,
        PRIMARY KEY (turn_key, range)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX range_turns_by_range ON range_turns (range);

    -- The checkpoints and payloads that were meant for an earlier hub. Nothing sends them.
    CREATE TABLE quarantined_ranges (
        hub TEXT NOT NULL,
        session_ref TEXT NOT NULL,
        turn_keys TEXT NOT NULL,
        state TEXT NOT NULL,
        receipt_id TEXT,
        delivery TEXT
    ) STRICT;

    -- input hashes a packet's turns and their text.
    CREATE TABLE attempts (input TEXT PRIMARY KEY, session_ref TEXT NOT NULL, body TEXT NOT NULL) STRICT;

    -- The fixed lists: 'backfill' and 'recovery'.
    CREATE TABLE listed_turns (
        list TEXT NOT NULL,
        turn_key TEXT NOT NULL,
        harness TEXT NOT NULL,
        session_ref TEXT NOT NULL,
        PRIMARY KEY (list, turn_key)
    ) STRICT, WITHOUT ROWID;

    -- The files of the granted folder, as they were last read. chunks is a JSON list of keys; no name or text is here.
    CREATE TABLE documents (
        ref TEXT PRIMARY KEY,
        project TEXT NOT NULL,
        stamp TEXT NOT NULL,
        chunks TEXT NOT NULL,
        problem TEXT
    ) STRICT;
    CREATE TABLE forgotten_documents (ref TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

    -- A row is written before its call, with an estimate of its tokens. day is the user's calendar day.
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY,
        day TEXT NOT NULL,
        at TEXT NOT NULL,
        harness TEXT NOT NULL,
        account TEXT NOT NULL,
        model TEXT,
        tokens INTEGER NOT NULL,
        is_estimate INTEGER NOT NULL DEFAULT 1
    ) STRICT;
    CREATE INDEX calls_by_day ON calls (day);

    -- JSON values. harness is '' for what concerns them all.
    CREATE TABLE facts (harness TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (harness, name)) STRICT;
"];

pub(crate) const LAST_SUCCESS: &str = "last success";
pub(crate) const STALL: &str = "stall";
pub(crate) const LAST_TIMER_RUN: &str = "last timer run";
/// The harness whose range is with a model now.
pub(crate) const CALLING: &str = "calling";
/// The sessions that are about to be erased.
pub(crate) const ERASING: &str = "erasing";

pub(crate) fn fact<T: DeserializeOwned>(
    connection: &Connection,
    harness: &str,
    name: &str,
) -> Result<Option<T>> {
    connection.first("SELECT value FROM facts WHERE harness = ? AND name = ?", [harness, name], |row| {
        json_column(row, 0)
    })
}

pub(crate) fn set_fact(
    connection: &Connection,
    harness: &str,
    name: &str,
    value: Option<impl Serialize>,
) -> Result<()> {
    match value {
        Some(value) => connection
            .run("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", [harness, name, &to_json(&value)?]),
        None => connection.run("DELETE FROM facts WHERE harness = ? AND name = ?", [harness, name]),
    }
    .map(drop)
}

pub(crate) fn clear_fact(connection: &Connection, harness: &str, name: &str) -> Result<()> {
    set_fact(connection, harness, name, None::<()>)
}
