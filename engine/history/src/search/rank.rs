//! Scores the matches.
//!
//! A turn scores by the best window of about a hundred words around it, so a session wins nothing by
//! its length. Half of the whole session's BM25 score is added.

use std::cmp::Reverse;
use std::ops::Range;

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_text::{Dates, idf};

use super::gather::{Match, Matches, bits};
use super::plan::Plan;
use super::scope::Filter;
use crate::index::pages::Owner;

const WINDOW_WORDS: u32 = 100;
const SESSION_WEIGHT: f64 = 0.5;
const SATURATION: f64 = 1.2;
const LENGTH_NORMALISATION: f64 = 0.75;

/// What a term adds to a window when a first, second and third passage has it: the steps of
/// `2.2 n / (n + 1.2)`.
const GAINS: [f64; 3] = [1.0, 0.375, 0.196];

/// What a term counts for that stands only in commands, paths or errors.
const DONE_WEIGHT: f64 = 0.8;

const CURRENT_PROJECT_BOOST: f64 = 1.25;

/// Two turns are a near tie, which goes to the later, if their windows score within the first share
/// of each other, and their whole scores within the second. A change of mind is often made in
/// passing, in a longer session than the decision was.
const TIED_WINDOWS: f64 = 0.04;
const TIED_SCORES: f64 = 0.2;

/// Two turns that each have all of several words differ mostly in how often they repeat them, so they
/// tie within this share.
const TIED_FULL_MATCHES: f64 = 0.35;

/// Further down than this, near ties are left as they are.
const UNTIED_PLACES: usize = 200;

/// At least this many sessions, those with the best windows, are scored as a whole.
const SHORTLIST: usize = 200;

/// Above any score that a match can have.
pub(super) const HIGHEST_SCORE: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) owner: Owner,
    /// The index of the passage that matches best.
    pub(super) passage: u32,
    pub(super) score: f64,
    /// What was said in its window.
    pub(super) said: u64,
}

type Turns = [(Owner, Range<u32>)];

/// A session's best turns, as a range of all candidates, and its matches.
struct Shortlisted<'a> {
    best: Candidate,
    candidates: Range<usize>,
    turns: &'a Turns,
}

/// The turns in scope, best first.
pub(super) fn candidates(
    connection: &Connection,
    plan: &Plan,
    mut matches: Matches,
    dates: &Dates,
    filter: &Filter,
) -> Result<Vec<Candidate>> {
    if matches.turns.is_empty() {
        return Ok(Vec::new());
    }
    let sql = "SELECT count(*), total(words), coalesce(sum(passages), 0) FROM sessions WHERE turns > 0";
    let totals = connection.first(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
    let (session_count, words, passage_count): (usize, f64, usize) = totals.unwrap_or_default();
    let weigh = |counts: &[usize; 64], total| -> Vec<f64> {
        plan.weights.iter().zip(counts).map(|(weight, count)| weight * idf(*count, total)).collect()
    };
    let (window_weights, session_weights) =
        (weigh(&matches.passages_with, passage_count), weigh(&matches.sessions_with, session_count));
    let boost = |owner: &Owner| {
        dates.boost(owner.second)
            * if filter.current.contains(&owner.session) { CURRENT_PROJECT_BOOST } else { 1.0 }
    };

    matches.turns.sort_by_key(|(owner, _)| (owner.session, owner.first_word));
    let scope = filter.scope;
    let wants_best_alone =
        scope.per_session == 1 && scope.without_running_since.is_none() && !scope.is_checked_late();
    let mut windows =
        Windows { weights: &window_weights, wants_best_alone, passages: Vec::new(), best: Vec::new() };
    let (mut all, mut sessions) = (Vec::new(), Vec::new());
    for turns in matches.turns.chunk_by(|a, b| a.0.session == b.0.session) {
        let start = all.len();
        all.extend(windows.best_turns(turns, &matches.passages, boost));
        let best = all[start..].iter().max_by(|a, b| a.score.total_cmp(&b.score));
        sessions.extend(best.map(|&best| Shortlisted { best, candidates: start..all.len(), turns }));
    }
    let room =
        if scope.is_checked_late() { usize::MAX } else { SHORTLIST.max(scope.limit.saturating_mul(3)) };
    if sessions.len() > room {
        let key = |session: &Shortlisted| Reverse((session.best.score.to_bits(), session.best.owner.second));
        sessions.select_nth_unstable_by_key(room, key);
        sessions.truncate(room);
    }

    let average_words = (words / session_count as f64).max(1.0);
    let mut scored = Vec::new();
    for session in &sessions {
        let sql = "SELECT words FROM sessions WHERE id = ?";
        let words = connection
            .first(sql, [session.best.owner.session], |row| row.get::<_, f64>(0))?
            .unwrap_or_default();
        let whole = bm25(session.turns, &matches.passages, &session_weights, words / average_words);
        scored.extend(
            all[session.candidates.clone()]
                .iter()
                .map(|candidate| (*candidate, candidate.score / boost(&candidate.owner), whole)),
        );
    }
    let best_window = scored.iter().map(|(_, window, _)| *window).fold(f64::MIN_POSITIVE, f64::max);
    let best_whole = scored.iter().map(|(_, _, whole)| *whole).fold(f64::MIN_POSITIVE, f64::max);
    let fused = |(candidate, window, whole): (Candidate, f64, f64)| {
        let score = (window / best_window + SESSION_WEIGHT * whole / best_whole) * boost(&candidate.owner);
        (Candidate { score, ..candidate }, candidate.score)
    };
    Ok(in_order(scored.into_iter().map(fused).collect(), plan.all_words(), boost))
}

/// Best first, given each one's window score too. Near ties swap their scores along with their places.
fn in_order(
    mut candidates: Vec<(Candidate, f64)>,
    all_words: Option<u64>,
    boost: impl Fn(&Owner) -> f64,
) -> Vec<Candidate> {
    let time = |candidate: &Candidate| Reverse((candidate.owner.second, candidate.owner.first_word));
    candidates.sort_by(|(a, _), (b, _)| b.score.total_cmp(&a.score).then(time(a).cmp(&time(b))));
    let scores: Vec<f64> = candidates.iter().map(|(candidate, _)| candidate.score).collect();
    let mut placed = 0;
    while let Some(&(leader, window)) = candidates.get(placed).filter(|_| placed < UNTIED_PLACES) {
        let rest = &mut candidates[placed..];
        let is_within = |other: &Candidate, share: f64| other.score >= leader.score * (1.0 - share);
        let is_full = all_words.is_some_and(|all| leader.said & all == all);
        let close = rest.partition_point(|(other, _)| {
            is_within(other, if is_full { TIED_FULL_MATCHES } else { TIED_SCORES })
        });
        let is_tied = |(other, own): &(Candidate, f64)| {
            (is_full
                && other.said & leader.said == leader.said
                && boost(&other.owner) == boost(&leader.owner))
                || (is_within(other, TIED_SCORES) && (own - window).abs() <= TIED_WINDOWS * window)
        };
        rest[..close].sort_by_key(|other| is_tied(other).then(|| time(&other.0)).ok_or(()));
        placed += rest[..close].partition_point(is_tied).max(1);
    }
    candidates
        .into_iter()
        .zip(scores)
        .map(|((candidate, _), score)| Candidate { score, ..candidate })
        .collect()
}

fn of_turn<'a>(passages: &'a [Match], range: &Range<u32>) -> &'a [Match] {
    &passages[range.start as usize..range.end as usize]
}

fn bm25(turns: &Turns, passages: &[Match], weights: &[f64], relative_length: f64) -> f64 {
    let mut counts = [0.0; 64];
    for passage in turns.iter().flat_map(|(_, range)| of_turn(passages, range)) {
        bits(passage.mask).for_each(|bit| counts[bit] += if passage.is_said { 1.0 } else { DONE_WEIGHT });
    }
    let damping = SATURATION * (1.0 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * relative_length);
    weights
        .iter()
        .zip(counts)
        .map(|(weight, count)| weight * (SATURATION + 1.0) * count / (count + damping))
        .sum()
}

/// Scores the windows of one session after another, in space that is used again.
struct Windows<'a> {
    weights: &'a [f64],
    wants_best_alone: bool,
    /// The session's matches, each with the index of its turn.
    passages: Vec<(Match, usize)>,
    /// For each turn, its best score so far, with the passage and what was said for that.
    best: Vec<(f64, u32, u64)>,
}

impl Windows<'_> {
    /// Each turn that is the centre of a window, with that window's boosted score.
    fn best_turns<'b>(
        &'b mut self,
        turns: &'b Turns,
        passages: &[Match],
        boost: impl Fn(&Owner) -> f64,
    ) -> impl Iterator<Item = Candidate> + 'b {
        self.passages.clear();
        for (turn, (_, range)) in turns.iter().enumerate() {
            self.passages.extend(of_turn(passages, range).iter().map(|passage| (*passage, turn)));
        }
        self.best.clear();
        self.best.resize(turns.len(), (0.0, 0, 0));
        let (mut highest, mut boosted) = (0.0, (usize::MAX, 1.0));
        for start in 0..self.passages.len() {
            let (first, first_turn) = self.passages[start];
            if boosted.0 != first_turn {
                boosted = (first_turn, boost(&turns[first_turn].0));
            }
            let rest = &self.passages[start..];
            let inside = &rest[..rest
                .iter()
                .take_while(|(other, _)| other.word.wrapping_sub(first.word) < WINDOW_WORDS)
                .count()];
            let score = self.score(inside);
            if self.wants_best_alone && score * boosted.1 < highest {
                continue;
            }
            let alone = |passage: &&(Match, usize)| self.score(std::slice::from_ref(passage)).to_bits();
            let &(centre, turn) = inside.iter().rev().max_by_key(alone).unwrap_or(&rest[0]);
            let score = score * if turn == first_turn { boosted.1 } else { boost(&turns[turn].0) };
            highest = score.max(highest);
            // A turn that stands just before a better one is still a hit of its own.
            for (turn, offer) in [
                (first_turn, (self.score(&rest[..1]) * boosted.1, first.passage, said_in(&rest[..1]))),
                (turn, (score, centre.passage, said_in(inside))),
            ] {
                if offer.0 > self.best[turn].0 {
                    self.best[turn] = offer;
                }
            }
        }
        let floor = if self.wants_best_alone { highest } else { f64::MIN_POSITIVE };
        let best = self.best.iter().zip(turns).filter(move |((score, ..), _)| *score >= floor);
        best.map(|(&(score, passage, said), (owner, _))| Candidate { owner: *owner, passage, score, said })
    }

    fn score(&self, window: &[(Match, usize)]) -> f64 {
        // `seen[n]` has the terms that more than `n` passages hold.
        let (mut seen, mut done) = ([0_u64; 3], 0);
        for (passage, _) in window {
            if passage.is_said {
                seen = [
                    seen[0] | passage.mask,
                    seen[1] | seen[0] & passage.mask,
                    seen[2] | seen[1] & passage.mask,
                ];
            } else {
                done |= passage.mask;
            }
        }
        let weight = |mask| bits(mask).map(|bit| self.weights[bit]).sum::<f64>();
        seen.into_iter().zip(GAINS).map(|(mask, gain)| gain * weight(mask)).sum::<f64>()
            + DONE_WEIGHT * weight(done & !seen[0])
    }
}

fn said_in(window: &[(Match, usize)]) -> u64 {
    window.iter().filter(|(passage, _)| passage.is_said).fold(0, |said, (passage, _)| said | passage.mask)
}
