//! A task's entries: only ever appended, each linked to the one before by a hash.
//!
//! A link covers the hash of the entry's body and not the body, so a body can be erased and the chain still
//! holds. It has no key: it shows damage and careless edits, not the work of someone who rewrites it whole.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::database::Query as _;
use terret_core::digest;

use crate::{Concern, Kind, Result, Source, TaskError};

/// All of an entry that outlives its body.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) at: Timestamp,
    pub(crate) source: Source,
    pub(crate) event: Event,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Added { kind: Kind, replaces: Vec<u32>, clashes_with: Vec<u32>, concerns: Option<Concern> },
    Verified(Vec<u32>),
    Dropped(Vec<u32>),
    Erased(Vec<u32>),
    Switched { on: bool },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Body {
    pub(crate) text: String,
    pub(crate) reason: Option<String>,
    /// Without it, the hash of an erased body would confirm a guess at the text.
    salt: String,
}

impl Body {
    pub(crate) fn new(text: String, reason: Option<String>) -> Self {
        Self { text, reason, salt: uuid::Uuid::new_v4().simple().to_string() }
    }
}

pub(crate) struct Entry {
    pub(crate) header: Header,
    pub(crate) body: Option<Body>,
}

/// The length of a task's chain, and its last link.
fn head(connection: &Connection, task: &str) -> Result<(usize, String)> {
    let sql = "SELECT entries, head FROM tasks WHERE id = ?";
    Ok(connection.first(sql, [task], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default())
}

/// Call it in a transaction.
pub(crate) fn append(connection: &Connection, task: &str, entry: &Entry) -> Result<()> {
    let (length, previous) = head(connection, task)?;
    let header = serde_json::to_string(&entry.header)?;
    let body = entry.body.as_ref().map(serde_json::to_string).transpose()?;
    let body_hash = digest(&body);
    let link = digest([task, &previous, &header, &body_hash]);
    connection.run(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)",
        (task, length + 1, header, body, body_hash, &link),
    )?;
    connection.run("UPDATE tasks SET entries = ?, head = ? WHERE id = ?", (length + 1, link, task))?;
    Ok(())
}

/// Every entry, if every link holds. Call it in a transaction.
pub(crate) fn read(connection: &Connection, task: &str) -> Result<Vec<Entry>> {
    let sql = "SELECT header, body, body_hash, link FROM entries WHERE task = ? ORDER BY number";
    let rows: Vec<(String, Option<String>, String, String)> =
        connection.all(sql, [task], |row| row.try_into())?;
    let broken = |entry| TaskError::Broken { task: task.to_owned(), entry };
    let (mut entries, mut previous) = (Vec::new(), String::new());
    for (header, body, body_hash, link) in rows {
        let holds = link == digest([task, &previous, &header, &body_hash])
            && (body.is_none() || digest(&body) == body_hash);
        match (serde_json::from_str(&header), body.as_deref().map(serde_json::from_str).transpose()) {
            (Ok(header), Ok(body)) if holds => entries.push(Entry { header, body }),
            _ => return Err(broken(entries.len() + 1)),
        }
        previous = link;
    }
    if head(connection, task)? == (entries.len(), previous) {
        Ok(entries)
    } else {
        Err(broken(entries.len() + 1))
    }
}

pub(crate) fn erase_body(connection: &Connection, task: &str, entry: usize) -> Result<()> {
    connection.run("UPDATE entries SET body = NULL WHERE task = ? AND number = ?", (task, entry))?;
    Ok(())
}
