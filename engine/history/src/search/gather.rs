//! Walks all of a plan's positions at once, a page at a time, and keeps the passages that are in scope.

use std::ops::Range;

use foldhash::HashMap;
use rusqlite::Connection;
use terret_base::Result;

use super::plan::Plan;
use super::scope::Filter;
use crate::Field;
use crate::index::POSITION_BITS;
use crate::index::pages::{Entry, Owner, Page};

/// How many words may stand between two that are near each other.
const NEAR_WORDS: u32 = 3;

/// A passage that holds terms. All that a turn did, as against said, counts as one passage at its end.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) mask: u64,
    /// How many words were said in the session before it.
    pub(super) word: u32,
    /// Its index in its turn.
    pub(super) passage: u32,
    pub(super) is_said: bool,
}

pub(super) struct Matches {
    /// The turns in scope, each with its part of `passages`.
    pub(super) turns: Vec<(Owner, Range<u32>)>,
    pub(super) passages: Vec<Match>,
    /// For each bit, how many passages and how many sessions have it, in scope or not.
    pub(super) passages_with: [usize; 64],
    pub(super) sessions_with: [usize; 64],
}

/// The indexes of the bits that are set.
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(index)
    })
}

pub(super) fn matches(connection: &Connection, plan: &Plan, filter: &Filter) -> Result<Matches> {
    let mut matches =
        Matches { turns: Vec::new(), passages: Vec::new(), passages_with: [0; 64], sessions_with: [0; 64] };
    let mut cursors: Vec<_> =
        plan.sources.iter().map(|source| (source, source.list.positions().peekable())).collect();
    let mut sessions: HashMap<u32, u64> = HashMap::default();
    // For each passage of the page: its mask, and the places of the present source and the one before.
    let (mut masks, mut places, mut places_before) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        let scoring = cursors.iter_mut().filter(|(source, _)| source.bit & plan.scoring != 0);
        let Some(next) = scoring.filter_map(|(_, positions)| positions.peek().copied()).min() else { break };
        let Some(page) = Page::holding(connection, next >> POSITION_BITS)? else { break };
        let length = (page.end - page.first) as usize;
        reset(&mut masks, length);
        for (source, positions) in &mut cursors {
            std::mem::swap(&mut places, &mut places_before);
            reset(&mut places, length);
            while let Some(position) = positions.next_if(|position| position >> POSITION_BITS < page.end) {
                let Some(at) = (position >> POSITION_BITS).checked_sub(page.first).map(|at| at as usize)
                else {
                    continue;
                };
                let place = 1_u64 << (position % (1 << POSITION_BITS));
                places[at] |= place;
                let is_near = source.pair_bit != 0 && places_before[at] & neighbourhood(place) != 0;
                masks[at] |= source.bit | if is_near { source.pair_bit } else { 0 };
            }
        }
        for entry in page.entries() {
            let masks = &masks[(entry.first_passage - page.first) as usize..][..entry.passages.len()];
            let all = masks.iter().fold(0, |all, mask| all | mask);
            if all & plan.scoring != 0 {
                *sessions.entry(entry.owner.session).or_default() |= all;
                masks.iter().flat_map(|mask| bits(*mask)).for_each(|bit| matches.passages_with[bit] += 1);
                if is_in_scope(&entry.owner, all, plan, filter) {
                    matches.add(&entry, masks, plan, filter);
                }
            }
        }
    }
    sessions.into_values().flat_map(bits).for_each(|bit| matches.sessions_with[bit] += 1);
    Ok(matches)
}

fn reset(values: &mut Vec<u64>, length: usize) {
    values.clear();
    values.resize(length, 0);
}

fn neighbourhood(place: u64) -> u64 {
    (1..=NEAR_WORDS + 1).fold(place, |near, distance| near | place << distance | place >> distance)
}

fn is_in_scope(owner: &Owner, mask: u64, plan: &Plan, filter: &Filter) -> bool {
    let is_on_branch = || {
        mask & plan.own_branch != 0
            || (mask & plan.sessions_branch != 0 && filter.on_branch.contains(&owner.session))
    };
    mask & plan.excluded == 0
        && mask & plan.file == plan.file
        && (plan.own_branch == 0 || is_on_branch())
        && filter.admits(owner)
}

impl Matches {
    fn add(&mut self, entry: &Entry, masks: &[u64], plan: &Plan, filter: &Filter) {
        let (start, mut word, mut all) = (self.passages.len(), entry.owner.first_word, 0);
        // The passage that stands for what was done is the one with the most terms.
        let (mut done, mut most_terms) = (Match { mask: 0, word, passage: 0, is_said: false }, 0);
        for (passage, (&[field, words], mask)) in (0..).zip(entry.passages.iter().zip(masks)) {
            let is_said = field & (Field::User.bit() | Field::Assistant.bit()) != 0;
            let mask = if field & filter.fields == 0 { 0 } else { mask & plan.scoring };
            all |= mask;
            if is_said {
                self.passages.extend((mask != 0).then_some(Match { mask, word, passage, is_said }));
                word = word.saturating_add(words.into());
            } else if mask != 0 {
                done.mask |= mask;
                if mask.count_ones() > most_terms {
                    (done.passage, most_terms) = (passage, mask.count_ones());
                }
            }
        }
        self.passages.extend(
            (done.mask != 0).then_some(Match { word: word.saturating_sub(1).max(done.word), ..done }),
        );
        if all == 0 || all & plan.phrases != plan.phrases {
            self.passages.truncate(start);
        } else {
            self.turns.push((entry.owner, start as u32..self.passages.len() as u32));
        }
    }
}
