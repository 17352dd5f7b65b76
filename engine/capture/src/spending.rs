//! The calls that were made, and the daily budget.

use jiff::SignedDuration;
use rusqlite::Connection;
use serde::Serialize;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::{Host, Reply, Request};

use crate::payer::Payer;
use crate::{Stall, Terms};

/// What is set aside for an answer until its size is known.
const ANSWER_TOKENS: u64 = 2_000;

/// How far back `status` adds up.
const RECENT_DAYS: i64 = 30;

/// What one harness's sessions cost on one account and model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Spent {
    /// The account, in words.
    pub account: String,
    /// The model, if the harness named it or one was chosen.
    pub model: Option<String>,
    /// Calls today.
    pub calls_today: u32,
    /// Their tokens, in and out.
    pub tokens_today: u64,
    /// Calls in the last 30 days.
    pub calls_in_30_days: u32,
    /// Their tokens.
    pub tokens_in_30_days: u64,
    /// Some of the tokens are terret's estimate, since the call reported none.
    pub is_estimate: bool,
}

fn day(host: &Host, days_ago: i64) -> String {
    let time = host.now().checked_sub(SignedDuration::from_hours(24 * days_ago)).unwrap_or_default();
    host.time_zone().to_datetime(time).date().to_string()
}

/// On the high side for English, where a token is about four bytes.
pub(crate) fn estimate(request: &Request) -> u64 {
    (request.instructions.len() + request.input.to_string().len()) as u64 / 3 + ANSWER_TOKENS
}

/// The part of today's budget that a call of so many tokens would overrun.
pub(crate) fn overrun(
    connection: &Connection,
    host: &Host,
    terms: &Terms,
    tokens: u64,
) -> Result<Option<Stall>> {
    let sql = "SELECT count(*), coalesce(sum(tokens), 0) FROM calls WHERE day = ?";
    let (calls, spent): (u32, u64) =
        connection.first(sql, [day(host, 0)], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default();
    let of_calls = (calls >= terms.daily_calls).then(|| Stall::budget(terms.daily_calls.into(), "calls"));
    Ok(of_calls.or(terms
        .daily_tokens
        .filter(|limit| spent + tokens > *limit)
        .map(|limit| Stall::budget(limit, "tokens"))))
}

pub(crate) fn charge(
    connection: &Connection,
    host: &Host,
    harness: &str,
    payer: &Payer,
    tokens: u64,
) -> Result<i64> {
    let row =
        (day(host, 0), host.now().to_string(), harness, &payer.account.label, &payer.tuning.model, tokens);
    connection
        .run("INSERT INTO calls (day, at, harness, account, model, tokens) VALUES (?, ?, ?, ?, ?, ?)", row)?;
    Ok(connection.last_insert_rowid())
}

pub(crate) fn refund(connection: &Connection, call: i64) -> Result<()> {
    connection.run("DELETE FROM calls WHERE id = ?", [call]).map(drop)
}

/// Puts what the harness reported in place of the estimate.
pub(crate) fn note_usage(connection: &Connection, call: i64, reply: &Reply) -> Result<()> {
    let tokens = reply.usage.input.saturating_add(reply.usage.output).min(u32::MAX.into());
    let sql = "UPDATE calls SET model = coalesce(?1, model), tokens = iif(?2 > 0, ?2, tokens), is_estimate = ?2 = 0 WHERE id = ?3";
    connection.run(sql, (&reply.model, tokens, call)).map(drop)
}

/// What a harness's sessions have cost lately, the account and model of the last call first.
pub(crate) fn spent(connection: &Connection, host: &Host, harness: &str) -> Result<Vec<Spent>> {
    let sql = "SELECT account, model, sum(day = ?1), sum(iif(day = ?1, tokens, 0)), count(*), sum(tokens), max(is_estimate)
               FROM calls WHERE day > ?2 AND harness = ?3 GROUP BY account, model ORDER BY max(id) DESC";
    connection.all(sql, (day(host, 0), day(host, RECENT_DAYS), harness), |row| {
        Ok(Spent {
            account: row.get(0)?,
            model: row.get(1)?,
            calls_today: row.get(2)?,
            tokens_today: row.get(3)?,
            calls_in_30_days: row.get(4)?,
            tokens_in_30_days: row.get(5)?,
            is_estimate: row.get(6)?,
        })
    })
}
