//! Ranks turns for a query. The index only says where terms stand.
//!
//! A turn scores by the best window of about a hundred words around it, so a session wins nothing by
//! its length. Half of the whole session's BM25 score is added.

use std::collections::HashMap;

use jiff::Timestamp;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_model::Role;
use terret_text::{Analyzer, Query, Snippet, idf};

use crate::index::{self, Position};
use crate::{History, Session, StoredTurn};

const WINDOW_WORDS: u32 = 100;
const SESSION_WEIGHT: f64 = 0.5;
const SATURATION: f64 = 1.2;
const LENGTH_NORMALISATION: f64 = 0.75;
const SNIPPET_BYTES: usize = 220;

/// Where to search, and how much to return.
#[derive(Debug, Clone)]
pub struct Scope<'a> {
    /// Only this project, by id.
    pub project: Option<&'a str>,
    /// Not these sessions, by `sessionRef`.
    pub without_sessions: &'a [String],
    /// Not the turns that were asked after this time and are still running.
    pub without_running_since: Option<Timestamp>,
    /// The most hits from one session.
    pub per_session: usize,
    /// The most hits in all.
    pub limit: usize,
}

impl Scope<'_> {
    /// Every project, one hit a session.
    pub fn everything(limit: usize) -> Self {
        Self { project: None, without_sessions: &[], without_running_since: None, per_session: 1, limit }
    }
}

/// A turn that matches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hit {
    /// Its session.
    pub session: Session,
    /// The turn.
    pub turn: StoredTurn,
    /// Who said the words that match best.
    pub role: Role,
    /// Those words.
    pub snippet: Snippet,
    /// Comparable within one search only.
    pub score: f64,
}

struct Term {
    /// Its weight times its rarity among passages.
    window_weight: f64,
    /// Its weight times its rarity among sessions.
    session_weight: f64,
}

/// A passage that holds a term.
struct Match {
    at: Position,
    term: usize,
}

struct Window {
    /// The passage in it that matches best.
    centre: Position,
    score: f64,
    session_score: f64,
    last_at: Option<i64>,
}

struct Extent {
    words: f64,
    passages: usize,
    last_at: Option<i64>,
    is_in_scope: bool,
}

impl History {
    /// The best turns, best first. Rewound turns are not in the index.
    pub fn search(&self, query: &Query, scope: &Scope) -> Result<Vec<Hit>> {
        // One snapshot, so that a refresh in another process cannot move turns between the steps.
        let snapshot =
            rusqlite::Transaction::new_unchecked(&self.connection, rusqlite::TransactionBehavior::Deferred)?;
        let mut hits: Vec<Hit> = Vec::new();
        let mut taken: HashMap<i64, Vec<u32>> = HashMap::new();
        for window in self.windows(query, scope)? {
            let turns = taken.entry(window.centre.session).or_default();
            if hits.len() >= scope.limit {
                break;
            } else if turns.len() >= scope.per_session {
                continue;
            }
            let sql = "SELECT number, first_word FROM turns WHERE session = ? AND first_word + words > ?
                       ORDER BY first_word + words, first_word LIMIT 1";
            let found = snapshot.first(sql, (window.centre.session, window.centre.word), |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?;
            let Some((number, first_word)) = found.filter(|(number, _): &(u32, u32)| !turns.contains(number))
            else {
                continue;
            };
            let Some((session, turn)) = self.turn_at(window.centre.session, number)? else { continue };
            if !turn.head.settled
                && scope.without_running_since.is_some_and(|since| turn.head.at > Some(since))
            {
                continue;
            }
            turns.push(number);
            let (role, snippet) =
                snippet(query, &turn, window.centre.word.saturating_sub(first_word) as usize);
            hits.push(Hit { session, turn, role, snippet, score: window.score });
        }
        Ok(hits)
    }

    /// A window for every matching passage in scope, best first.
    fn windows(&self, query: &Query, scope: &Scope) -> Result<Vec<Window>> {
        let extents = self.extents(scope)?;
        let passages = extents.values().map(|extent| extent.passages).sum();
        let average_words = extents.values().map(|extent| extent.words).sum::<f64>() / extents.len() as f64;

        let (mut terms, mut matches) = (Vec::new(), Vec::new());
        for (expression, weight) in query.weighted_expressions() {
            let found = index::matching(&self.connection, &expression)?;
            let sessions = found.chunk_by(|a, b| a.session == b.session).count();
            let in_scope =
                found.iter().filter(|at| extents.get(&at.session).is_some_and(|extent| extent.is_in_scope));
            matches.extend(in_scope.map(|&at| Match { at, term: terms.len() }));
            terms.push(Term {
                window_weight: weight * idf(found.len(), passages),
                session_weight: weight * idf(sessions, extents.len()),
            });
        }
        matches.sort_by_key(|found| found.at);

        let mut windows = Vec::new();
        let mut counts = vec![0; terms.len()];
        for session in matches.chunk_by(|a, b| a.at.session == b.at.session) {
            let extent = &extents[&session[0].at.session];
            let length = 1.0 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * extent.words / average_words;
            let session_score = bm25(session, &mut counts, length, |term| terms[term].session_weight);
            let mut rest = session;
            for passage in session.chunk_by(|a, b| a.at == b.at) {
                let inside =
                    &rest[..rest.partition_point(|other| other.at.word - passage[0].at.word < WINDOW_WORDS)];
                let weight_of = |passage: &[Match]| {
                    passage.iter().map(|found| terms[found.term].window_weight).sum::<f64>()
                };
                let centre = inside
                    .chunk_by(|a, b| a.at == b.at)
                    .rev()
                    .max_by(|a, b| weight_of(a).total_cmp(&weight_of(b)));
                let score = bm25(inside, &mut counts, 1.0, |term| terms[term].window_weight);
                windows.push(Window {
                    centre: centre.unwrap_or(passage)[0].at,
                    score,
                    session_score,
                    last_at: extent.last_at,
                });
                // A turn that stands just before a better one is still a hit of its own.
                if scope.per_session > 1 && centre.is_some_and(|centre| centre[0].at != passage[0].at) {
                    let score = bm25(passage, &mut counts, 1.0, |term| terms[term].window_weight);
                    windows.push(Window {
                        centre: passage[0].at,
                        score,
                        session_score,
                        last_at: extent.last_at,
                    });
                }
                rest = &rest[passage.len()..];
            }
        }

        let best = |score: fn(&Window) -> f64| windows.iter().map(score).fold(f64::MIN_POSITIVE, f64::max);
        let (best_window, best_session) = (best(|window| window.score), best(|window| window.session_score));
        for window in &mut windows {
            window.score = window.score / best_window + SESSION_WEIGHT * window.session_score / best_session;
        }
        // A tie goes to what was said later.
        windows.sort_by(|a, b| {
            b.score.total_cmp(&a.score).then((b.last_at, b.centre).cmp(&(a.last_at, a.centre)))
        });
        Ok(windows)
    }

    fn extents(&self, scope: &Scope) -> Result<HashMap<i64, Extent>> {
        let sql = "SELECT id, words, passages, last_at, (?1 IS NULL OR project IS ?1), ref FROM sessions WHERE turns > 0";
        let rows = self.connection.all(sql, [scope.project], |row| {
            let session_ref = row.get_ref(5)?.as_str()?;
            let is_in_scope = row.get(4)? && !scope.without_sessions.iter().any(|other| other == session_ref);
            Ok((
                row.get(0)?,
                Extent { words: row.get(1)?, passages: row.get(2)?, last_at: row.get(3)?, is_in_scope },
            ))
        })?;
        Ok(rows.into_iter().collect())
    }
}

/// `counts` is scratch space, one for each term, and is all zeros before and after.
fn bm25(matches: &[Match], counts: &mut [u32], length: f64, weight: impl Fn(usize) -> f64) -> f64 {
    matches.iter().for_each(|found| counts[found.term] += 1);
    let score = |found: &Match| {
        let count = f64::from(std::mem::take(&mut counts[found.term]));
        weight(found.term) * (SATURATION + 1.0) * count / (count + SATURATION * length)
    };
    matches.iter().map(score).sum()
}

/// The speaker and the words of the passage that starts this many words into a turn.
fn snippet(query: &Query, turn: &StoredTurn, word: usize) -> (Role, Snippet) {
    let (mut analyzer, mut words) = (Analyzer::default(), 0);
    for (role, text) in index::messages(&turn.user, &turn.details.answers, &turn.assistant) {
        for passage in analyzer.passages(text) {
            words += passage.words;
            if words > word {
                let start = text.floor_char_boundary(passage.range.start.saturating_sub(SNIPPET_BYTES));
                let end = text.floor_char_boundary(passage.range.end + SNIPPET_BYTES);
                return (role, query.snippet(&text[start..end], SNIPPET_BYTES));
            }
        }
    }
    (Role::User, query.snippet(&turn.user, SNIPPET_BYTES))
}
