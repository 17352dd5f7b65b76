//! Where each range stands. A row claims its turns, so that no other range can take them.

use rusqlite::{Connection, Row};
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_model::{Delivery, Invalid, Range};

use crate::grant::to_json;

pub(crate) const MIGRATIONS: &[&str] = &["
    CREATE TABLE grants (harness TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

    -- attempting -> held, or -> queued (manual approval only) -> approved -> accepted.
    -- problems is what was wrong with the last answer; delivery is the frozen payload.
    CREATE TABLE ranges (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        harness TEXT NOT NULL,
        session_ref TEXT NOT NULL,
        from_turn INTEGER NOT NULL,
        to_turn INTEGER NOT NULL,
        state TEXT NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        problems TEXT NOT NULL DEFAULT 'null',
        reason TEXT,
        delivery TEXT,
        digest TEXT NOT NULL DEFAULT '',
        receipt_id TEXT
    ) STRICT;

    CREATE TABLE range_turns (
        turn_key TEXT PRIMARY KEY,
        range INTEGER NOT NULL REFERENCES ranges ON DELETE CASCADE
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX range_turns_by_range ON range_turns (range);

    -- A row is written before its call. day is the user's calendar day.
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY,
        day TEXT NOT NULL,
        at TEXT NOT NULL,
        harness TEXT NOT NULL,
        account TEXT NOT NULL,
        model TEXT,
        input_tokens INTEGER,
        output_tokens INTEGER
    ) STRICT;
    CREATE INDEX calls_by_day ON calls (day);

    CREATE TABLE harness_states (harness TEXT PRIMARY KEY, last_success TEXT, stall TEXT NOT NULL DEFAULT 'null') STRICT;
"];

/// The first attempt, and one correction.
pub(crate) const ATTEMPTS: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// An attempt was reserved, and no valid payload has come of it yet.
    Attempting,
    Held,
    /// Frozen, and waiting for the user's approval.
    Queued,
    /// Frozen, and waiting for the hub's receipt.
    Approved,
    /// The checkpoint.
    Accepted,
}

impl State {
    /// Whether the range has its payload.
    pub(crate) fn is_frozen(self) -> bool {
        !matches!(self, Self::Attempting | Self::Held)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) id: i64,
    pub(crate) range: Range,
    pub(crate) state: State,
    pub(crate) attempts: u32,
    pub(crate) problems: Option<Invalid>,
    pub(crate) reason: Option<String>,
    /// The frozen payload's digest, or nothing before there is one.
    pub(crate) digest: String,
}

const ENTRIES: &str =
    "SELECT id, harness, session_ref, from_turn, to_turn, json_quote(state), attempts, problems,
                              reason, digest FROM ranges";

fn read_entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry {
        id: row.get(0)?,
        range: Range {
            harness: row.get(1)?,
            session_ref: row.get(2)?,
            from_turn: row.get(3)?,
            to_turn: row.get(4)?,
        },
        state: json_column(row, 5)?,
        attempts: row.get(6)?,
        problems: json_column(row, 7)?,
        reason: row.get(8)?,
        digest: row.get(9)?,
    })
}

/// Every range, in the order begun.
pub(crate) fn entries(connection: &Connection) -> Result<Vec<Entry>> {
    connection.all(&format!("{ENTRIES} ORDER BY id"), [], read_entry)
}

/// The range that claims a turn.
pub(crate) fn claimant(connection: &Connection, turn_key: &str) -> Result<Option<Entry>> {
    connection.first(
        &format!("{ENTRIES} WHERE id = (SELECT range FROM range_turns WHERE turn_key = ?)"),
        [turn_key],
        read_entry,
    )
}

/// Each claimed turn's key, with its range's id.
pub(crate) fn claims(connection: &Connection) -> Result<Vec<(String, i64)>> {
    connection.all("SELECT turn_key, range FROM range_turns", [], |row| Ok((row.get(0)?, row.get(1)?)))
}

/// Begins a range, in place of any unfinished ones that claim its turns. Call it in a transaction.
pub(crate) fn begin(connection: &Connection, range: &Range, turn_keys: &[String]) -> Result<i64> {
    for key in turn_keys {
        let sql = "DELETE FROM ranges WHERE state IN ('attempting', 'held')
                   AND id = (SELECT range FROM range_turns WHERE turn_key = ?)";
        connection.run(sql, [key])?;
    }
    let sql = "INSERT INTO ranges (harness, session_ref, from_turn, to_turn, state) VALUES (?, ?, ?, ?, 'attempting')";
    connection.run(sql, (&range.harness, &range.session_ref, range.from_turn, range.to_turn))?;
    let id = connection.last_insert_rowid();
    for key in turn_keys {
        connection.run("INSERT INTO range_turns VALUES (?, ?)", (key, id))?;
    }
    Ok(id)
}

pub(crate) fn set_attempts(connection: &Connection, id: i64, attempts: u32) -> Result<()> {
    connection.run("UPDATE ranges SET attempts = ? WHERE id = ?", (attempts, id)).map(drop)
}

/// Notes why an attempt gave nothing.
pub(crate) fn note_failure(
    connection: &Connection,
    id: i64,
    reason: &str,
    problems: Option<&Invalid>,
) -> Result<()> {
    connection
        .run("UPDATE ranges SET reason = ?, problems = ? WHERE id = ?", (reason, to_json(&problems)?, id))
        .map(drop)
}

pub(crate) fn hold(connection: &Connection, id: i64, reason: &str) -> Result<()> {
    connection.run("UPDATE ranges SET state = 'held', reason = ? WHERE id = ?", (reason, id)).map(drop)
}

/// Frees a range's turns, unless another process has approved its payload meanwhile.
pub(crate) fn release(connection: &Connection, id: i64) -> Result<()> {
    connection
        .run("DELETE FROM ranges WHERE id = ? AND state NOT IN ('approved', 'accepted')", [id])
        .map(drop)
}

/// Puts a payload into the outbox. From here on it never changes.
pub(crate) fn freeze(connection: &Connection, id: i64, delivery: &Delivery, is_approved: bool) -> Result<()> {
    let sql =
        "UPDATE ranges SET state = iif(?, 'approved', 'queued'), delivery = ?, digest = ?, reason = NULL,
                   problems = 'null' WHERE id = ?";
    connection.run(sql, (is_approved, to_json(delivery)?, delivery.digest(), id)).map(drop)
}

pub(crate) fn frozen(connection: &Connection, id: i64) -> Result<Delivery> {
    Ok(serde_json::from_str(&connection.value::<String>("SELECT delivery FROM ranges WHERE id = ?", [id])?)?)
}

pub(crate) fn approve(connection: &Connection, id: i64) -> Result<()> {
    connection.run("UPDATE ranges SET state = 'approved' WHERE id = ? AND state = 'queued'", [id]).map(drop)
}

/// Moves the checkpoint if the receipt is for the frozen payload, and says whether it was.
pub(crate) fn accept(connection: &Connection, id: i64, receipt: &terret_model::Receipt) -> Result<bool> {
    let sql = "UPDATE ranges SET state = 'accepted', receipt_id = ?, delivery = NULL
               WHERE id = ? AND digest = ? AND state = 'approved'";
    Ok(connection.run(sql, (&receipt.receipt_id, id, &receipt.digest))? == 1)
}

pub(crate) fn receipt_id(connection: &Connection, id: i64) -> Result<Option<String>> {
    connection.value("SELECT receipt_id FROM ranges WHERE id = ?", [id])
}
