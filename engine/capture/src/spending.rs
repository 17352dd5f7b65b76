//! The calls that were made, and what keeps a harness from making more.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_core::{Account, Host, Obstacle, PrepareError, Reply};

use crate::grant::to_json;

/// Why a harness's work stays pending.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stall {
    /// What sort of reason it is.
    pub kind: StallKind,
    /// What happened.
    pub cause: String,
    /// What the user can do about it.
    pub remedy: String,
}

/// The sorts of [`Stall`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StallKind {
    /// The day's budget is spent, which is no fault.
    Budget,
    /// Another account would pay than the one agreed.
    Account,
    /// Calls keep failing.
    Failures,
    /// The harness could not ask its model.
    #[serde(untagged)]
    Blocked(Obstacle),
}

impl From<PrepareError> for Stall {
    fn from(error: PrepareError) -> Self {
        match error {
            PrepareError::Blocked { obstacle, cause, remedy, .. } => {
                Self::new(StallKind::Blocked(obstacle), cause, remedy)
            }
            other => Self::failures(other.to_string()),
        }
    }
}

impl Stall {
    pub(crate) fn new(kind: StallKind, cause: String, remedy: impl Into<String>) -> Self {
        Self { kind, cause, remedy: remedy.into() }
    }

    pub(crate) fn failures(cause: String) -> Self {
        Self::new(StallKind::Failures, cause, "check that the harness and its model work, then sync again")
    }

    pub(crate) fn budget(calls: u32) -> Self {
        let cause = format!("today's budget of {calls} model calls is spent");
        Self::new(StallKind::Budget, cause, "sync again tomorrow, or grant more with --daily-calls")
    }
}

fn today(host: &Host) -> String {
    host.time_zone().to_datetime(host.now()).date().to_string()
}

/// Today's calls by one harness, or by all.
pub(crate) fn calls_today(connection: &Connection, host: &Host, harness: Option<&str>) -> Result<u32> {
    connection.value(
        "SELECT count(*) FROM calls WHERE day = ?1 AND (?2 IS NULL OR harness = ?2)",
        (today(host), harness),
    )
}

pub(crate) fn charge(connection: &Connection, host: &Host, harness: &str, account: &Account) -> Result<i64> {
    let row = (today(host), host.now().to_string(), harness, &account.label);
    connection.run("INSERT INTO calls (day, at, harness, account) VALUES (?, ?, ?, ?)", row)?;
    Ok(connection.last_insert_rowid())
}

pub(crate) fn refund(connection: &Connection, call: i64) -> Result<()> {
    connection.run("DELETE FROM calls WHERE id = ?", [call]).map(drop)
}

pub(crate) fn note_usage(connection: &Connection, call: i64, reply: &Reply) -> Result<()> {
    let tokens = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
    let sql = "UPDATE calls SET model = ?, input_tokens = ?, output_tokens = ? WHERE id = ?";
    connection.run(sql, (&reply.model, tokens(reply.usage.input), tokens(reply.usage.output), call)).map(drop)
}

pub(crate) fn note_success(connection: &Connection, harness: &str, now: Timestamp) -> Result<()> {
    let sql = "INSERT INTO harness_states (harness, last_success) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET last_success = ?2";
    connection.run(sql, (harness, now.to_string())).map(drop)
}

pub(crate) fn note_stall(connection: &Connection, harness: &str, stall: Option<&Stall>) -> Result<()> {
    let sql =
        "INSERT INTO harness_states (harness, stall) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET stall = ?2";
    connection.run(sql, (harness, to_json(&stall)?)).map(drop)
}

/// A harness's last success, and what stopped its last run.
pub(crate) fn harness_state(
    connection: &Connection,
    harness: &str,
) -> Result<(Option<Timestamp>, Option<Stall>)> {
    let sql = "SELECT last_success, stall FROM harness_states WHERE harness = ?";
    Ok(connection.first(sql, [harness], |row| Ok((row.get(0)?, json_column(row, 1)?)))?.unwrap_or_default())
}
