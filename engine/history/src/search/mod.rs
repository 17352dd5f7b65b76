//! Finds the turns that best match a query.

mod gather;
mod plan;
mod rank;
mod scope;

use terret_base::Result;
use terret_base::database::Query as _;
use terret_text::{Query, Snippet, passage_ranges};

use self::plan::Plan;
use self::rank::Candidate;
use self::scope::Filter;
pub use self::scope::Scope;
use crate::index::{self, Field, segments::Dictionary};
use crate::{History, Session, StoredTurn};

const SNIPPET_BYTES: usize = 220;

/// With this many words outside its quotes, a query is a sentence, and its quotes may be a mere name.
const SENTENCE_WORDS: usize = 3;

/// A turn that matches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hit {
    /// Its session.
    pub session: Session,
    /// The turn.
    pub turn: StoredTurn,
    /// The part of it that matches best.
    pub field: Field,
    /// The words that do.
    pub snippet: Snippet,
    /// Comparable within one search only.
    pub score: f64,
}

/// What became of one word of the query.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Word {
    /// As it was typed.
    pub word: String,
    /// How many sessions hold it, whatever the filters say.
    pub sessions: usize,
    /// No session holds it as typed, so this stem was searched for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected_to: Option<String>,
}

/// What a search found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// The best turns, best first. Rewound turns are not in the index.
    pub hits: Vec<Hit>,
    /// The query's words.
    pub words: Vec<Word>,
    /// The query as it was searched: with typos corrected, and without phrases that a sentence only seemed to have.
    pub query: Query,
}

impl History {
    /// Searches the archive as it is now.
    pub fn search(&self, query: &Query, scope: &Scope) -> Result<Found> {
        // One snapshot, so that a refresh in another process cannot move turns between the steps.
        let _snapshot = self.snapshot()?;
        let (dictionary, filter) =
            (Dictionary::open(&self.connection)?, Filter::new(&self.connection, scope)?);
        let mut found = self.search_as_given(query.clone(), &dictionary, &filter)?;
        let is_loose = |term: &&terret_text::Term| {
            term.is_typed() && query.phrases().iter().all(|phrase| !phrase.spelling.contains(&term.spelling))
        };
        if found.hits.is_empty()
            && !query.phrases().is_empty()
            && query.terms().iter().filter(is_loose).count() >= SENTENCE_WORDS
        {
            found.query.drop_phrases();
            found = self.search_as_given(found.query, &dictionary, &filter)?;
        }
        Ok(found)
    }

    fn search_as_given(&self, mut query: Query, dictionary: &Dictionary, filter: &Filter) -> Result<Found> {
        let plan = Plan::new(dictionary, &mut query, filter.scope)?;
        let matches = gather::matches(&self.connection, &plan, filter)?;
        let (words, scope) = (plan.words(&matches), filter.scope);
        let mut candidates = rank::candidates(&self.connection, &plan, matches, query.dates(), filter)?;
        if query.is_vague() && query.phrases().is_empty() && query.excluded().is_empty() {
            candidates.splice(..0, self.turns_of_the_days(&query, filter)?);
        }
        let mut hits: Vec<Hit> = Vec::new();
        for Candidate { owner, passage, score, .. } in candidates {
            let of_session = || hits.iter().filter(|hit| hit.session.id == i64::from(owner.session));
            if hits.len() >= scope.limit {
                break;
            } else if of_session().count() >= scope.per_session {
                continue;
            }
            let Some((session, turn)) = self.turn_by_id(owner.turn)? else { continue };
            if scope.admits(&session, &turn)
                && of_session().all(|hit| hit.turn.head.number != turn.head.number)
            {
                let (field, snippet) = snippet(&query, &turn, passage as usize);
                hits.push(Hit { session, turn, field, snippet, score });
            }
        }
        Ok(Found { hits, words, query })
    }

    /// What a query that says only when, such as "what did we do yesterday", is after. The latest come first.
    fn turns_of_the_days(&self, query: &Query, filter: &Filter) -> Result<Vec<Candidate>> {
        let sql = "SELECT id, session, at / 1000000 FROM turns WHERE at >= ? * 1000000 AND at < ? * 1000000 AND NOT rewound ORDER BY at DESC";
        let mut found = Vec::new();
        for span in query.dates().spans() {
            found.extend(self.connection.all(sql, [span.start, span.end], |row| {
                let owner = index::pages::Owner {
                    turn: row.get(0)?,
                    session: row.get(1)?,
                    first_word: 0,
                    second: row.get(2)?,
                };
                Ok(Candidate { owner, passage: 0, score: rank::HIGHEST_SCORE, said: 0 })
            })?);
        }
        found.retain(|candidate| filter.admits(&candidate.owner));
        Ok(found)
    }
}

/// The field and the words of a turn's passage with this index.
fn snippet(query: &Query, turn: &StoredTurn, mut passage: usize) -> (Field, Snippet) {
    for (field, text) in index::texts(&turn.user, &turn.assistant, &turn.details) {
        let ranges = passage_ranges(&text);
        if let Some(range) = ranges.get(passage) {
            let start = text.floor_char_boundary(range.start.saturating_sub(SNIPPET_BYTES));
            let around = &text[start..text.floor_char_boundary(range.end + SNIPPET_BYTES)];
            let whole = query.snippet(around, SNIPPET_BYTES);
            // Of a list of commands or paths, the one that matches is enough.
            let lines = around.lines().filter(|_| matches!(field, Field::Command | Field::Path));
            let best = lines
                .rev()
                .map(|line| query.snippet(line, SNIPPET_BYTES))
                .max_by_key(|line| line.highlights.len());
            return (field, best.unwrap_or(whole));
        }
        passage -= ranges.len();
    }
    (Field::User, query.snippet(&turn.user, SNIPPET_BYTES))
}
