//! Where each range stands. A row claims its turns, so that no other range can take them.

use rusqlite::{Connection, Row};
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_model::{Delivery, Range, Receipt};

use crate::to_json;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// An attempt was reserved, and no valid payload has come of it yet.
    Attempting,
    Held,
    /// Frozen, and waiting for the user's approval.
    Queued,
    /// Frozen under automatic approval, and not yet sent.
    Ready,
    /// The hub may have it. It is sent again until its receipt comes.
    Sent,
    /// The checkpoint.
    Accepted,
    /// The user threw its payload away. Its turns are not paid for again.
    Rejected,
}

impl State {
    /// Whether the range has had its payload.
    pub(crate) fn is_prepared(self) -> bool {
        !matches!(self, Self::Attempting | Self::Held)
    }

    /// Whether it has a payload that has not left.
    pub(crate) fn is_waiting(self) -> bool {
        matches!(self, Self::Queued | Self::Ready)
    }

    pub(crate) fn is_in_outbox(self) -> bool {
        self.is_waiting() || self == Self::Sent
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) id: i64,
    pub(crate) range: Range,
    pub(crate) state: State,
    pub(crate) reason: Option<String>,
    /// The frozen payload's digests, or nothing before there is one.
    pub(crate) digest: String,
    pub(crate) content_digest: String,
    /// `capture pending` last showed it to the user.
    pub(crate) is_shown: bool,
    pub(crate) receipt_id: Option<String>,
}

const ENTRIES: &str =
    "SELECT id, harness, session_ref, from_turn, to_turn, json_quote(state), reason, digest,
                              content_digest, is_shown, receipt_id FROM ranges";

/// Holds for a range that has one of the keys in the JSON list `?1`.
const OVERLAPS: &str =
    "id IN (SELECT range FROM range_turns WHERE turn_key IN (SELECT value FROM json_each(?1)))";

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
        reason: row.get(6)?,
        digest: row.get(7)?,
        content_digest: row.get(8)?,
        is_shown: row.get(9)?,
        receipt_id: row.get(10)?,
    })
}

/// Every range, in the order begun.
pub(crate) fn entries(connection: &Connection) -> Result<Vec<Entry>> {
    connection.all(&format!("{ENTRIES} ORDER BY id"), [], read_entry)
}

/// The ranges that claim one of these turns, in the order begun.
pub(crate) fn claimants(connection: &Connection, turn_keys: &[String]) -> Result<Vec<Entry>> {
    connection.all(&format!("{ENTRIES} WHERE {OVERLAPS} ORDER BY id"), [to_json(&turn_keys)?], read_entry)
}

/// Each claimed turn's key, with its range's id, in the order begun.
pub(crate) fn claims(connection: &Connection) -> Result<Vec<(String, i64)>> {
    connection.all("SELECT turn_key, range FROM range_turns ORDER BY range", [], |row| {
        Ok((row.get(0)?, row.get(1)?))
    })
}

pub(crate) fn turn_keys(connection: &Connection, id: i64) -> Result<Vec<String>> {
    connection.all("SELECT turn_key FROM range_turns WHERE range = ?", [id], |row| row.get(0))
}

/// Begins a range, in place of those with its turns that the hub has never seen. Call it in a transaction.
pub(crate) fn begin(connection: &Connection, range: &Range, turn_keys: &[String]) -> Result<i64> {
    let keys = to_json(&turn_keys)?;
    connection.run(
        &format!("DELETE FROM ranges WHERE state NOT IN ('sent', 'accepted') AND {OVERLAPS}"),
        [&keys],
    )?;
    let sql = "INSERT INTO ranges (harness, session_ref, from_turn, to_turn, state) VALUES (?, ?, ?, ?, 'attempting')";
    connection.run(sql, (&range.harness, &range.session_ref, range.from_turn, range.to_turn))?;
    let id = connection.last_insert_rowid();
    connection.run("INSERT INTO range_turns SELECT value, ? FROM json_each(?)", (id, keys)).map(|_| id)
}

pub(crate) fn hold(connection: &Connection, id: i64, reason: &str) -> Result<()> {
    connection
        .run("UPDATE ranges SET state = 'held', reason = ?, delivery = NULL WHERE id = ?", (reason, id))
        .map(drop)
}

/// Frees a range's turns, unless another process has sent its payload meanwhile.
pub(crate) fn release(connection: &Connection, id: i64) -> Result<()> {
    connection.run("DELETE FROM ranges WHERE id = ? AND state NOT IN ('sent', 'accepted')", [id]).map(drop)
}

/// Removes a range whatever its state.
pub(crate) fn remove(connection: &Connection, id: i64) -> Result<()> {
    connection.run("DELETE FROM ranges WHERE id = ?", [id]).map(drop)
}

/// Puts a payload into the outbox. From here on it never changes.
pub(crate) fn freeze(connection: &Connection, id: i64, delivery: &Delivery, is_ready: bool) -> Result<()> {
    let sql = "UPDATE ranges SET state = iif(?, 'ready', 'queued'), delivery = ?, digest = ?, content_digest = ? WHERE id = ?";
    connection
        .run(sql, (is_ready, to_json(delivery)?, delivery.digest(), delivery.content_digest(), id))
        .map(drop)
}

pub(crate) fn frozen(connection: &Connection, id: i64) -> Result<Option<Delivery>> {
    connection.first("SELECT delivery FROM ranges WHERE id = ? AND delivery NOT NULL", [id], |row| {
        json_column(row, 0)
    })
}

pub(crate) fn mark_shown(connection: &Connection, ids: &[i64]) -> Result<()> {
    let sql = "UPDATE ranges SET is_shown = NOT is_shown WHERE is_shown != (id IN (SELECT value FROM json_each(?)))";
    connection.run(sql, [to_json(&ids)?]).map(drop)
}

pub(crate) fn mark_sent(connection: &Connection, id: i64) -> Result<()> {
    connection
        .run("UPDATE ranges SET state = 'sent' WHERE id = ? AND state IN ('queued', 'ready')", [id])
        .map(drop)
}

pub(crate) fn reject(connection: &Connection, id: i64) -> Result<()> {
    connection.run("UPDATE ranges SET state = 'rejected', delivery = NULL WHERE id = ?", [id]).map(drop)
}

/// Moves the checkpoint if the receipt is for the frozen payload, and says whether it was. The range
/// takes the place of the accepted ones that it was forced over. Call it in a transaction.
pub(crate) fn accept(connection: &Connection, id: i64, receipt: &Receipt) -> Result<bool> {
    let sql = "UPDATE ranges SET state = 'accepted', receipt_id = ?, delivery = NULL
               WHERE id = ? AND digest = ? AND state = 'sent'";
    let is_own = connection.run(sql, (&receipt.receipt_id, id, &receipt.digest))? == 1;
    if is_own {
        let sql = format!("DELETE FROM ranges WHERE state = 'accepted' AND id < ?2 AND {OVERLAPS}");
        connection.run(&sql, (to_json(&turn_keys(connection, id)?)?, id))?;
    }
    Ok(is_own)
}

/// Moves the checkpoint on the receipt of another payload for the same turns.
pub(crate) fn adopt(connection: &Connection, id: i64, receipt: &Receipt) -> Result<()> {
    let sql = "UPDATE ranges SET state = 'accepted', receipt_id = ?, delivery = NULL WHERE id = ? AND state = 'sent'";
    connection.run(sql, (&receipt.receipt_id, id)).map(drop)
}
