//! Writes of records on their way to the hub. They go in the order in which they were made.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::Base;
use terret_base::database::{self, Query as _, json_column};
use terret_hub::{Doomed, Written};
use terret_model::Change;
use terret_model::hub::{Addition, Affected, ProjectLink};

use crate::{Client, Result, connection};

/// One write.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Write {
    Add(Box<Addition>),
    Change(Box<Change>),
    Purge(String),
    Erase(Doomed),
    Link(ProjectLink),
}

/// Where a write stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PendingState {
    /// It is sent when the hub answers.
    Waiting,
    /// The hub said no while the user was not looking.
    Refused,
    /// It was meant for an earlier hub, and is never sent.
    Quarantined,
}

/// A write that the hub has not taken.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Pending {
    #[serde(skip)]
    pub(crate) id: i64,
    /// When it was made.
    pub at: Timestamp,
    /// Where it stands.
    pub state: PendingState,
    /// Why, unless it waits.
    pub reason: Option<String>,
    pub(crate) write: Write,
}

impl Pending {
    /// Every such write, the oldest first.
    pub fn all(base: &Base) -> terret_base::Result<Vec<Self>> {
        Ok(connection::open_existing(base)?.map(|database| all(&database)).transpose()?.unwrap_or_default())
    }

    /// Deletes those that will never be sent, and says how many there were.
    pub fn dismiss(base: &Base) -> terret_base::Result<usize> {
        let Some(database) = connection::open_existing(base)? else { return Ok(0) };
        let dismissed = database.run("DELETE FROM outbox WHERE state != 'waiting'", [])?;
        database::scrub(&database).map(|()| dismissed)
    }

    /// Whether it is still to be sent.
    pub fn is_waiting(&self) -> bool {
        self.state == PendingState::Waiting
    }

    /// What it would do, with all that the user typed.
    pub fn in_words(&self) -> String {
        match &self.write {
            Write::Add(addition) => format!("add the {}: {}", addition.kind, addition.statement),
            Write::Change(change) => format!(
                "{} record {}{}",
                change.action.verb(),
                change.id,
                match &change.action {
                    terret_model::Action::Edit(edit) =>
                        edit.statement.iter().map(|new| format!(": {new}")).collect(),
                    _ => String::new(),
                }
            ),
            Write::Purge(id) => format!("purge record {id}"),
            Write::Erase(_) => "erase sessions or a project".to_owned(),
            Write::Link(link) => format!("link a project to {}", link.into.label),
        }
    }
}

impl Write {
    /// Sending it twice is safe.
    pub(crate) fn send(&self, client: &Client) -> Result<Option<Written>> {
        let affected = |answer: Result<Affected>| answer.map(|_| None);
        match self {
            Self::Add(addition) => client.send("POST", "/v1/records", addition).map(Some),
            Self::Change(change) => client.send("POST", "/v1/changes", change).map(Some),
            Self::Purge(id) => match client.send("DELETE", &format!("/v1/records/{id}"), &()) {
                Err(terret_hub::HubError::NoRecord) => Ok(None),
                answer => affected(answer),
            },
            Self::Erase(doomed) => affected(client.send("POST", "/v1/erasures", doomed)),
            Self::Link(link) => affected(client.send("POST", "/v1/projects/links", link)),
        }
    }
}

pub(crate) fn all(database: &Connection) -> terret_base::Result<Vec<Pending>> {
    database.all("SELECT id, at, json_quote(state), reason, write FROM outbox ORDER BY id", [], |row| {
        Ok(Pending {
            id: row.get(0)?,
            at: row.get(1)?,
            state: json_column(row, 2)?,
            reason: row.get(3)?,
            write: json_column(row, 4)?,
        })
    })
}

pub(crate) fn next_waiting(database: &Connection, after: i64) -> terret_base::Result<Option<(i64, Write)>> {
    let sql = "SELECT id, write FROM outbox WHERE state = 'waiting' AND id > ? ORDER BY id LIMIT 1";
    database.first(sql, [after], |row| Ok((row.get(0)?, json_column(row, 1)?)))
}

pub(crate) fn push(database: &Connection, write: &Write, now: Timestamp) -> terret_base::Result<i64> {
    database.run("INSERT INTO outbox (at, write) VALUES (?, ?)", (now, serde_json::to_string(write)?))?;
    Ok(database.last_insert_rowid())
}

pub(crate) fn remove(database: &Connection, id: i64) -> terret_base::Result<()> {
    database.run("DELETE FROM outbox WHERE id = ?", [id]).map(drop)
}

/// Removes a write that was taken. The user's later changes of the same version are no conflict with their own.
pub(crate) fn settle(
    database: &Connection,
    id: i64,
    write: &Write,
    written: Option<&Written>,
) -> terret_base::Result<()> {
    let transaction = database.unchecked_transaction()?;
    remove(&transaction, id)?;
    if let (Write::Change(change), Some(written)) = (write, written) {
        let sql = "UPDATE outbox SET write = json_set(write, '$.change.versionId', ?)
                   WHERE state = 'waiting' AND write ->> '$.change.id' = ? AND write ->> '$.change.versionId' = ?";
        transaction.run(sql, (&written.record.version_id, &change.id, &change.version_id))?;
    }
    Ok(transaction.commit()?)
}

pub(crate) fn refuse(database: &Connection, id: i64, reason: &str) -> terret_base::Result<()> {
    database.run("UPDATE outbox SET state = 'refused', reason = ? WHERE id = ?", (reason, id)).map(drop)
}

pub(crate) fn quarantine(database: &Connection, account: &str) -> terret_base::Result<usize> {
    let hub = account.split_once(" at ").map_or(account, |(_, url)| url);
    let sql = "UPDATE outbox SET state = 'quarantined', reason = ? WHERE state = 'waiting'";
    database.run(sql, [format!("it was meant for an earlier account at {hub}")])
}

/// Erases the writes that hold doomed words, from every byte of the file.
pub(crate) fn erase(base: &Base, doomed: &Doomed, records: &[String]) -> terret_base::Result<()> {
    let Some(database) = connection::open_existing(base)? else { return Ok(()) };
    let is_doomed = terret_hub::is_doomed(doomed);
    for Pending { id, at, write, .. } in all(&database)? {
        let holds_it = match write {
            Write::Add(new) => is_doomed(&new.record(at)) || new.id.is_some_and(|id| records.contains(&id)),
            Write::Change(change) => records.contains(&change.id),
            _ => false,
        };
        if holds_it {
            remove(&database, id)?;
        }
    }
    let [sessions, ..] = doomed.parameters();
    database.run("DELETE FROM observed WHERE session_ref IN (SELECT value FROM json_each(?))", [sessions])?;
    database::scrub(&database)
}
