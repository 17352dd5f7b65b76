//! The fixed lists of turns: a grant's backfill, and a recovery. They are on disk, so any later run goes on with them.

use std::collections::HashSet;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::database::Query as _;
use terret_history::Session;

use crate::plan::{Backlog, RECOVERY_TURNS};
use crate::{Capture, CaptureError, Exclusive, Result, ranges, to_json};

/// Which list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum List {
    /// The turns that were due at Start.
    Backfill,
    /// The turns that the user asked to recover.
    Recovery,
}

impl List {
    fn name(self) -> &'static str {
        match self {
            Self::Backfill => "backfill",
            Self::Recovery => "recovery",
        }
    }

    pub(crate) fn add(
        self,
        connection: &Connection,
        session: &Session,
        keys: &[String],
    ) -> terret_base::Result<()> {
        let sql = "INSERT OR IGNORE INTO listed_turns SELECT ?, value, ?, ? FROM json_each(?)";
        connection.run(sql, [self.name(), &session.harness, &session.session_ref, &to_json(&keys)?]).map(drop)
    }

    pub(crate) fn clear(self, connection: &Connection, harness: Option<&str>) -> terret_base::Result<()> {
        let sql = "DELETE FROM listed_turns WHERE list = ?1 AND (?2 IS NULL OR harness = ?2)";
        connection.run(sql, (self.name(), harness)).map(drop)
    }
}

/// Some turns of one session, as a recovery names them.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Span {
    /// The session.
    pub session_ref: String,
    /// The first turn.
    pub from_turn: u32,
    /// The last.
    pub through_turn: u32,
}

/// How far a list has come, in turns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ListProgress {
    /// All that it names.
    pub turns: usize,
    /// Those that have had a payload.
    pub done: usize,
    /// Those still to be prepared.
    pub remaining: usize,
    /// Those in a held range.
    pub held: usize,
    /// Those that were rewound since, or that the grant no longer takes in.
    pub dropped: usize,
}

impl Capture<'_> {
    pub(crate) fn listed(&self, list: List) -> Result<HashSet<String>> {
        Ok(self.listed_for(list, None)?.into_iter().collect())
    }

    fn listed_for(&self, list: List, harness: Option<&str>) -> Result<Vec<String>> {
        let sql = "SELECT turn_key FROM listed_turns WHERE list = ?1 AND (?2 IS NULL OR harness = ?2)";
        Ok(self.connection.all(sql, (list.name(), harness), |row| row.get(0))?)
    }

    /// `None` if the list is empty.
    pub(crate) fn progress(
        &self,
        list: List,
        harness: Option<&str>,
        backlogs: &[Backlog],
    ) -> Result<Option<ListProgress>> {
        let keys = self.listed_for(list, harness)?;
        let mut open: HashSet<String> = keys.iter().cloned().collect();
        let mut progress = ListProgress { turns: keys.len(), ..ListProgress::default() };
        for due in backlogs.iter().flat_map(|backlog| &backlog.ranges) {
            *if due.is_held() { &mut progress.held } else { &mut progress.remaining } +=
                due.keys.iter().filter(|key| open.remove(*key)).count();
        }
        let holdings = self.authority.hub().holdings(&keys)?;
        let mut prepared: Vec<String> =
            holdings.into_iter().flat_map(|held| held.turns).map(|turn| turn.key).collect();
        for entry in
            ranges::claimants(&self.connection, &keys)?.iter().filter(|entry| entry.state.is_prepared())
        {
            prepared.extend(ranges::turn_keys(&self.connection, entry.id)?);
        }
        progress.done = prepared.iter().filter(|key| open.remove(*key)).count();
        progress.dropped = open.len();
        Ok(Some(progress).filter(|progress| progress.turns > 0))
    }

    /// Fixes the recovery's list, all of it or nothing. The same list again changes nothing.
    pub fn fix_recovery(&self, _: &Exclusive, spans: &[Span]) -> Result<()> {
        let mut wanted = Vec::new();
        for span in spans {
            let session = self.history.find_session(&span.session_ref)?;
            let turns =
                self.admitted_heads(&self.permit(&session)?, &session, span.from_turn, span.through_turn)?;
            wanted.push((session, turns.into_iter().map(|turn| turn.key).collect::<Vec<_>>()));
        }
        let keys: Vec<String> = wanted.iter().flat_map(|(_, keys)| keys.clone()).collect();
        if self.listed(List::Recovery)? == keys.iter().cloned().collect() {
            return Ok(());
        }
        if self.status()?.recovery.is_some_and(|progress| progress.remaining > 0) {
            return Err(CaptureError::RecoveryUnfinished);
        }
        self.atomically(|connection| {
            List::Recovery.clear(connection, None)?;
            wanted.iter().try_for_each(|(session, keys)| List::Recovery.add(connection, session, keys))?;
            // Smaller pieces of a range that failed are other inputs, with attempts of their own.
            for entry in
                ranges::claimants(connection, &keys)?.iter().filter(|entry| !entry.state.is_prepared())
            {
                let own = ranges::turn_keys(connection, entry.id)?;
                if own.len() > RECOVERY_TURNS || own.iter().any(|key| !keys.contains(key)) {
                    ranges::release(connection, entry.id)?;
                }
            }
            Ok(())
        })
    }

    /// Drops the recovery's list. What it has captured stays.
    pub fn abandon_recovery(&self, _: &Exclusive) -> Result<()> {
        Ok(List::Recovery.clear(&self.connection, None)?)
    }
}
