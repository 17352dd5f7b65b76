//! Makes one session of the copies that a migration leaves, under the same ids, in two sets of tables.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use terret_core::Turn;

use super::thread::Thread;

/// Either version may have gone on, or undone a turn, since the migration, and the other never learns of it.
pub(super) fn migrated(mut v1: Thread, mut v2: Thread, migration: Option<Timestamp>) -> Thread {
    let is_older = |turn: &Turn| turn.at.zip(migration).is_some_and(|(asked, migration)| asked < migration);
    let v1_keys: HashSet<String> = v1.turns.iter().map(|turn| turn.key.clone()).collect();
    // A migration drops the marks by which version 1 tells the user's prompts from its own.
    v2.turns.retain(|turn| {
        v1_keys.contains(&turn.key) || v1.lacks_prompt || !(is_older(turn) || v1.standing.contains(&turn.key))
    });
    v1.turns.retain(|turn| !is_older(turn) || v2.standing.contains(&turn.key));
    union(v1, v2)
}

/// The turns of both, in the order of time. Of two copies the first wins, unless the other has a later report.
pub(super) fn union(mut first: Thread, second: Thread) -> Thread {
    if first.turns.is_empty() {
        first.turns = second.turns;
    } else {
        let places: HashMap<String, usize> =
            first.turns.iter().map(|turn| turn.key.clone()).zip(0..).collect();
        for turn in second.turns {
            match places.get(&turn.key).map(|&place| &mut first.turns[place]) {
                Some(known) if turn.reported_at > known.reported_at => *known = turn,
                Some(_) => {}
                None => first.turns.push(turn),
            }
        }
        first.turns.sort_by_key(|turn| turn.at);
    }
    first.lacks_prompt |= second.lacks_prompt;
    first
}
