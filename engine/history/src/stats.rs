//! How much was done, and where.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::Usage;

use crate::schema::to_time;
use crate::{History, Session};

/// Some sessions, turns and tokens. A copied turn is in history once, and a rewound one does not count.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The sessions that had a turn here.
    pub sessions: u64,
    /// The turns.
    pub turns: u64,
    /// Their tokens, as far as the harness recorded them.
    pub tokens: Usage,
    #[serde(skip)]
    counted: HashSet<i64>,
}

/// The tallies. A key is `None` for the turns of which that is not known.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Stats {
    /// All together.
    pub total: Tally,
    /// By day in the user's zone, as `YYYY-MM-DD`.
    pub days: BTreeMap<Option<String>, Tally>,
    /// By harness id.
    pub harnesses: BTreeMap<Option<String>, Tally>,
    /// By model.
    pub models: BTreeMap<Option<String>, Tally>,
    /// By project id.
    pub projects: BTreeMap<Option<String>, Tally>,
}

impl History {
    /// Counts these sessions' turns whose time is `wanted`.
    pub fn stats(
        &self,
        sessions: &[Session],
        is_wanted: impl Fn(Option<jiff::Timestamp>) -> bool,
    ) -> Result<Stats> {
        let (_snapshot, zone, mut stats) = (self.snapshot()?, self.host.time_zone(), Stats::default());
        let sql = "SELECT at, model, input_tokens, cached_tokens, output_tokens FROM turns WHERE session = ? AND NOT rewound";
        for session in sessions {
            let turns = self.connection.all(sql, [session.id], |row| {
                Ok((to_time(row.get(0)?), row.get(1)?, Usage::new(row.get(2)?, row.get(3)?, row.get(4)?)))
            })?;
            for (at, model, tokens) in turns.into_iter().filter(|(at, ..)| is_wanted(*at)) {
                for tally in [
                    &mut stats.total,
                    stats.days.entry(at.map(|at| zone.to_datetime(at).date().to_string())).or_default(),
                    stats.harnesses.entry(Some(session.harness.clone())).or_default(),
                    stats.models.entry(model).or_default(),
                    stats.projects.entry(session.project.clone()).or_default(),
                ] {
                    tally.sessions += u64::from(tally.counted.insert(session.id));
                    tally.turns += 1;
                    tally.tokens += tokens;
                }
            }
        }
        Ok(stats)
    }
}
