//! Works out which ranges are due. It changes nothing.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use terret_history::{Session, TurnHead};

use crate::packet::Size;
use crate::ranges::{self, Entry, State};
use crate::{Capture, Grant, Result};

/// What is left to do in one granted session.
pub(crate) struct Backlog {
    pub(crate) session: Session,
    /// In order. A held range is among them, and stops those after it.
    pub(crate) ranges: Vec<Due>,
    /// Turns that already have a payload.
    pub(crate) captured_turns: usize,
    /// Turns from before the grant's date.
    pub(crate) earlier_turns: usize,
    /// Turns that have no time, and so cannot be placed after that date.
    pub(crate) undated_turns: usize,
    /// When the first due turn was asked.
    since: Option<Timestamp>,
}

/// A range that has no payload yet.
pub(crate) struct Due {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) turns: usize,
    /// Its row, once an attempt has been made.
    pub(crate) entry: Option<Entry>,
    size: Size,
}

impl Due {
    pub(crate) fn is_held(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.state == State::Held)
    }

    /// A range that was attempted keeps its turns, so that new ones cannot buy it new attempts.
    fn takes(&self, turn: &TurnHead, entry: Option<&Entry>) -> bool {
        match (&self.entry, entry) {
            (None, None) => self.size.plus(turn).excess().is_none(),
            (Some(own), Some(other)) => own.id == other.id,
            _ => false,
        }
    }
}

impl Capture<'_> {
    /// Every session that these grants cover, the one with the oldest due turn first.
    pub(crate) fn backlogs(&self, grants: &[Grant]) -> Result<Vec<Backlog>> {
        let entries: HashMap<i64, Entry> =
            ranges::entries(&self.connection)?.into_iter().map(|row| (row.id, row)).collect();
        let claims: HashMap<String, i64> = ranges::claims(&self.connection)?.into_iter().collect();
        // The hub may know more than this base does, and no turn is paid for twice.
        let in_hub: HashSet<String> = self.hub.held_turns()?.into_iter().collect();

        let mut backlogs = Vec::new();
        for session in self.history.sessions()? {
            let Some(grant) = grants.iter().find(|grant| grant.covers(&session)) else { continue };
            let turns = self.history.turn_heads(&session)?;
            let mut backlog = Backlog {
                session,
                ranges: Vec::new(),
                captured_turns: 0,
                earlier_turns: 0,
                undated_turns: 0,
                since: None,
            };
            let mut can_extend = false;
            for turn in turns.iter().filter(|turn| !turn.rewound) {
                let entry = claims.get(&turn.key).and_then(|id| entries.get(id));
                if entry.is_some_and(|entry| entry.state.is_frozen()) || in_hub.contains(&turn.key) {
                    backlog.captured_turns += 1;
                    can_extend = false;
                } else if grant.admits(&backlog.session, turn).is_ok() {
                    backlog.add(turn, entry, can_extend);
                    can_extend = true;
                } else if !grant.is_late_enough(&backlog.session, turn) {
                    match turn.at {
                        Some(_) => backlog.earlier_turns += 1,
                        None => backlog.undated_turns += 1,
                    }
                }
            }
            backlogs.push(backlog);
        }
        backlogs.sort_by_key(|backlog| backlog.since);
        Ok(backlogs)
    }
}

impl Backlog {
    fn add(&mut self, turn: &TurnHead, entry: Option<&Entry>, can_extend: bool) {
        self.since = self.since.or(turn.at).or(self.session.started_at);
        match self.ranges.last_mut().filter(|last| can_extend && last.takes(turn, entry)) {
            Some(last) => {
                (last.to, last.turns, last.size) = (turn.number, last.turns + 1, last.size.plus(turn))
            }
            None => {
                let size = Size::default().plus(turn);
                self.ranges.push(Due {
                    from: turn.number,
                    to: turn.number,
                    turns: 1,
                    entry: entry.cloned(),
                    size,
                });
            }
        }
    }

    pub(crate) fn due_turns(&self) -> usize {
        self.ranges.iter().map(|range| range.turns).sum()
    }
}
