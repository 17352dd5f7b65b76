//! Works out which ranges are due. It changes nothing.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use terret_history::{Session, TurnHead};
use terret_model::Replacement;

use crate::packet::Size;
use crate::ranges::{self, Entry, State};
use crate::{Capture, Grant, List, Order, Result, Selection};

/// An agent often adds to a turn soon after it has reported.
const QUIET: SignedDuration = SignedDuration::from_mins(10);

pub(crate) const RECOVERY_TURNS: usize = 4;

/// What is left to do in one granted session.
pub(crate) struct Backlog {
    pub(crate) session: Session,
    /// In order, the held ones included.
    pub(crate) ranges: Vec<Due>,
    pub(crate) left_out: LeftOut,
    /// Turns that have had a payload.
    pub(crate) captured_turns: usize,
    /// Those of them whose payload is in the outbox.
    pub(crate) queued_turns: usize,
    /// Those of them that the user rejected or passed over.
    pub(crate) rejected_turns: usize,
    /// Whether the selection takes in any of its turns.
    pub(crate) is_selected: bool,
    /// What force cannot do in it, a sentence each.
    pub(crate) remarks: Vec<String>,
    /// When the first due turn was asked.
    since: Option<Timestamp>,
}

/// The turns that are not due, by reason.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LeftOut {
    /// They lie before the grant's date.
    pub(crate) earlier: usize,
    /// They have no time, and so cannot be placed after that date.
    pub(crate) undated: usize,
    /// They were imported, and nobody has asked for them.
    pub(crate) imported: usize,
}

/// A range to prepare.
#[derive(Clone, Default)]
pub(crate) struct Due {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) keys: Vec<String>,
    /// Its row, once an attempt has been made.
    pub(crate) entry: Option<Entry>,
    /// The accepted range that it is forced over.
    pub(crate) replaces: Option<Replacement>,
    pub(crate) is_selected: bool,
    /// It ends in a turn that is not yet quiet.
    is_early: bool,
    is_recovered: bool,
    size: Size,
}

impl Due {
    pub(crate) fn of(turn: &TurnHead) -> Self {
        let (keys, size) = (vec![turn.key.clone()], Size::default().plus(turn));
        Self { from: turn.number, to: turn.number, keys, size, ..Self::default() }
    }

    pub(crate) fn of_chunk(number: u32, key: &str, entry: Option<Entry>) -> Self {
        Self { from: number, to: number, keys: vec![key.to_owned()], entry, ..Self::default() }
    }

    pub(crate) fn push(&mut self, turn: &TurnHead) {
        (self.to, self.size) = (turn.number, self.size.plus(turn));
        self.keys.push(turn.key.clone());
    }

    pub(crate) fn is_held(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.state == State::Held)
    }

    /// Whether it has had a payload, which stays until a better one is there.
    pub(crate) fn is_redone(&self) -> bool {
        self.replaces.is_some() || self.entry.as_ref().is_some_and(|entry| entry.state.is_prepared())
    }

    /// A range that was attempted keeps its turns, so that new ones cannot buy it new attempts.
    fn takes(&self, next: &Self, turn: &TurnHead) -> bool {
        let sort = |due: &Self| (due.is_selected, due.is_early, due.is_recovered);
        let has_room = self.size.plus(turn).excess().is_none()
            && !(self.is_recovered && self.keys.len() >= RECOVERY_TURNS);
        match (&self.entry, &next.entry) {
            (None, None) => has_room && sort(self) == sort(next),
            (Some(own), Some(other)) => own.id == other.id,
            _ => false,
        }
    }
}

impl Backlog {
    /// The ranges that this order prepares. A hold stops the rest of its session, except what the user
    /// has since asked to recover or force.
    pub(crate) fn open_ranges(&self, order: &Order) -> Vec<&Due> {
        let (mut is_stopped, mut is_recovery_stopped, mut open) = (false, false, Vec::new());
        for due in &self.ranges {
            if due.is_held() && !order.force {
                (is_stopped, is_recovery_stopped) = (true, is_recovery_stopped || due.is_recovered);
            } else if due.is_selected
                && !due.is_early
                && !if due.is_recovered { is_recovery_stopped } else { is_stopped }
            {
                open.push(due);
            }
        }
        open
    }

    pub(crate) fn due_turns(&self) -> usize {
        self.ranges.iter().map(|range| range.keys.len()).sum()
    }

    fn add(&mut self, next: Due, turn: &TurnHead, can_extend: bool) {
        self.since = self.since.or(turn.at).or(self.session.started_at);
        match self.ranges.last_mut().filter(|last| can_extend && last.takes(&next, turn)) {
            Some(last) => {
                last.push(turn);
                last.is_selected |= next.is_selected;
                last.is_early |= next.is_early;
                last.is_recovered |= next.is_recovered;
            }
            None => self.ranges.push(next),
        }
    }
}

/// What planning needs to know of all sessions.
struct Planner<'a> {
    order: &'a Order,
    entries: HashMap<i64, Entry>,
    claims: HashMap<String, i64>,
    recovered: HashSet<String>,
    /// The turns of the list that is selected, if one is.
    listed: HashSet<String>,
}

impl Planner<'_> {
    fn selects(&self, session: &Session, turn: &TurnHead) -> bool {
        match &self.order.selection {
            Selection::Since(since) => turn.at.or(session.started_at).is_some_and(|at| at >= *since),
            Selection::Listed(_) => self.listed.contains(&turn.key),
            Selection::Everything | Selection::Newest(_) | Selection::Sessions(_) => true,
        }
    }
}

impl Capture<'_> {
    /// Every session that these grants cover and the order names, the one with the oldest due turn first.
    pub(crate) fn backlogs(&self, grants: &[Grant], order: &Order) -> Result<Vec<Backlog>> {
        let planner = Planner {
            order,
            entries: ranges::entries(&self.connection)?.into_iter().map(|row| (row.id, row)).collect(),
            claims: ranges::claims(&self.connection)?.into_iter().collect(),
            recovered: self.listed(List::Recovery)?,
            listed: match order.selection {
                Selection::Listed(list) => self.listed(list)?,
                _ => HashSet::new(),
            },
        };
        let mut backlogs = Vec::new();
        for session in self.history.sessions()? {
            let is_named = match &order.selection {
                Selection::Sessions(refs) => refs.contains(&session.session_ref),
                Selection::Newest(count) => backlogs.len() < *count,
                _ => true,
            } && (order.harnesses.is_empty() || order.harnesses.contains(&session.harness));
            if let Some(grant) = grants.iter().find(|grant| is_named && grant.covers(&session)) {
                let backlog = self.backlog(&planner, grant, session)?;
                if backlog.is_selected || !matches!(order.selection, Selection::Newest(_)) {
                    backlogs.push(backlog);
                }
            }
        }
        backlogs.sort_by_key(|backlog| backlog.since);
        Ok(backlogs)
    }

    fn backlog(&self, planner: &Planner, grant: &Grant, session: Session) -> Result<Backlog> {
        let (order, turns) = (planner.order, self.history.turn_heads(&session)?);
        // The hub may know more than this base does, and no turn is paid for twice.
        let keys: Vec<String> = turns.iter().map(|turn| turn.key.clone()).collect();
        let holdings = self.authority.hub().holdings(&keys)?;
        let in_hub: HashSet<&str> =
            holdings.iter().flat_map(|held| &held.turns).map(|turn| turn.key.as_str()).collect();
        let is_restless = !order.pace.is_attended()
            && session.last_at.is_some_and(|at| self.host.now().duration_since(at).abs() < QUIET);
        let early =
            turns.iter().rfind(|turn| is_restless && turn.settled && !turn.rewound).map(|turn| turn.number);

        let mut backlog = Backlog {
            session: session.clone(),
            ranges: Vec::new(),
            left_out: LeftOut::default(),
            captured_turns: 0,
            queued_turns: 0,
            rejected_turns: 0,
            is_selected: false,
            remarks: Vec::new(),
            since: None,
        };
        let mut can_extend = false;
        for turn in turns.iter().filter(|turn| !turn.rewound) {
            let entry = planner.claims.get(&turn.key).and_then(|id| planner.entries.get(id));
            let (is_selected, is_recovered) =
                (planner.selects(&session, turn), planner.recovered.contains(&turn.key));
            let is_asked =
                is_recovered || entry.is_some() || matches!(order.selection, Selection::Sessions(_));
            let is_captured = entry.is_some_and(|entry| match entry.state {
                State::Queued | State::Ready | State::Rejected => !order.force,
                state => state.is_prepared(),
            });
            let follows_due = std::mem::take(&mut can_extend);
            backlog.is_selected |=
                is_selected && grant.is_late_enough(&session, turn) && (is_asked || !turn.imported);
            if is_captured || in_hub.contains(turn.key.as_str()) {
                let state = entry.map(|entry| entry.state).filter(|_| !in_hub.contains(turn.key.as_str()));
                backlog.captured_turns += 1;
                backlog.queued_turns += usize::from(state.is_some_and(State::is_in_outbox));
                backlog.rejected_turns += usize::from(state == Some(State::Rejected));
            } else if !grant.is_late_enough(&session, turn) {
                let left_out = &mut backlog.left_out;
                *if turn.at.is_some() { &mut left_out.earlier } else { &mut left_out.undated } += 1;
            } else if turn.imported && !is_asked {
                backlog.left_out.imported += 1;
            } else if grant.admits(&session, turn).is_ok() {
                let is_early = early == Some(turn.number);
                backlog.add(
                    Due { entry: entry.cloned(), is_selected, is_early, is_recovered, ..Due::of(turn) },
                    turn,
                    follows_due,
                );
                can_extend = true;
            }
        }
        if order.force {
            for holding in &holdings {
                let is_held = |turn: &&TurnHead| holding.turns.iter().any(|own| own.key == turn.key);
                if turns.iter().filter(is_held).any(|turn| planner.selects(&session, turn)) {
                    self.plan_replacement(&mut backlog, grant, &turns, holding)?;
                }
            }
            backlog.since = session.started_at;
            backlog.ranges.sort_by_key(|due| due.from);
        }
        Ok(backlog)
    }
}
