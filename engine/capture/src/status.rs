//! Where capture stands.

use jiff::Timestamp;
use serde::Serialize;
use terret_history::Session;
use terret_model::Range;

use crate::plan::Backlog;
use crate::ranges::{self, State};
use crate::{Capture, Grant, Result, Stall, spending};

/// Where capture stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Status {
    /// The ranges of all harnesses.
    pub counts: Counts,
    /// Each granted harness.
    pub harnesses: Vec<HarnessStatus>,
    /// Each granted session, the latest first.
    pub sessions: Vec<SessionStatus>,
}

/// How many ranges are in each state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Accepted by the hub.
    pub synced: usize,
    /// In the outbox.
    pub queued: usize,
    /// Still to be prepared.
    pub pending: usize,
    /// Waiting for the user.
    pub held: usize,
}

/// Where one granted harness stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HarnessStatus {
    /// Its grant.
    pub grant: Grant,
    /// Its ranges.
    pub counts: Counts,
    /// Its model calls today.
    pub calls_today: u32,
    /// When the hub last accepted one of its payloads.
    pub last_success: Option<Timestamp>,
    /// What stopped its last run.
    pub stall: Option<Stall>,
}

/// Where one granted session stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SessionStatus {
    /// The session.
    pub session: Session,
    /// Turns that have a payload.
    pub captured_turns: usize,
    /// Turns that are due.
    pub due_turns: usize,
    /// Turns from before the grant's date.
    pub earlier_turns: usize,
    /// Turns that are left out because the harness recorded no time for them.
    pub undated_turns: usize,
    /// The first and last turn of each range that is due.
    pub due_ranges: Vec<(u32, u32)>,
    /// What stops it.
    pub hold: Option<Hold>,
}

/// A range that waits for the user.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Hold {
    /// The range.
    #[serde(flatten)]
    pub range: Range,
    /// Why, without quoting it.
    pub reason: String,
}

impl Capture<'_> {
    /// Where capture stands.
    pub fn status(&self) -> Result<Status> {
        let grants = self.grants()?;
        let (backlogs, entries) = (self.backlogs(&grants)?, ranges::entries(&self.connection)?);
        let outbox = [self.granted_entries(State::Queued)?, self.granted_entries(State::Approved)?].concat();
        let counts = |harness: Option<&str>| {
            let is_counted = |own: &str| harness.is_none_or(|harness| harness == own);
            let due = || {
                backlogs
                    .iter()
                    .filter(|backlog| is_counted(&backlog.session.harness))
                    .flat_map(|backlog| &backlog.ranges)
            };
            Counts {
                synced: entries
                    .iter()
                    .filter(|row| row.state == State::Accepted && is_counted(&row.range.harness))
                    .count(),
                queued: outbox.iter().filter(|row| is_counted(&row.range.harness)).count(),
                pending: due().filter(|range| !range.is_held()).count(),
                held: due().filter(|range| range.is_held()).count(),
            }
        };

        let mut harnesses = Vec::new();
        for grant in grants {
            let (last_success, stall) = spending::harness_state(&self.connection, &grant.harness)?;
            let calls_today = spending::calls_today(&self.connection, self.host, Some(&grant.harness))?;
            harnesses.push(HarnessStatus {
                counts: counts(Some(&grant.harness)),
                grant,
                calls_today,
                last_success,
                stall,
            });
        }
        let mut sessions: Vec<SessionStatus> = backlogs.iter().map(session_status).collect();
        sessions
            .sort_by_key(|status| std::cmp::Reverse(status.session.last_at.or(status.session.started_at)));
        Ok(Status { counts: counts(None), harnesses, sessions })
    }
}

fn session_status(backlog: &Backlog) -> SessionStatus {
    let held = backlog.ranges.iter().find(|due| due.is_held()).and_then(|due| due.entry.clone());
    SessionStatus {
        session: backlog.session.clone(),
        captured_turns: backlog.captured_turns,
        due_turns: backlog.due_turns(),
        earlier_turns: backlog.earlier_turns,
        undated_turns: backlog.undated_turns,
        due_ranges: backlog.ranges.iter().map(|due| (due.from, due.to)).collect(),
        hold: held.map(|entry| Hold { range: entry.range, reason: entry.reason.unwrap_or_default() }),
    }
}
