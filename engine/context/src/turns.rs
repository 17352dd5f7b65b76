//! Which past turns an answer is drawn from.

use terret_base::Result;
use terret_history::{Found, History, Hit, Scope};
use terret_memory::{information, share};
use terret_text::{Analyzer, Query};

use crate::question::Checked;
use crate::rank::{STRONG, words_reason};
use crate::{Choice, Cut, Detail, Question, Recall, TurnCard, leads};

pub(crate) const EXCERPT_BYTES: usize = 420;
const FULL_EXCERPT_BYTES: usize = 900;
const TURNS_PER_SESSION: usize = 3;

/// What scores less than this share of the best turn, or of the question, is noise. It is low, because the
/// turn that reverses a decision shares fewer of the question's words than the decision does.
const RELATIVE_FLOOR: f64 = 0.1;

/// Where the caller is unknown, a turn that is still running and no older than this may be its own.
const LIVE_TURN_AGE: jiff::SignedDuration = jiff::SignedDuration::from_hours(6);

impl Recall<'_> {
    /// The leads, and then the turns that match the question or its extra terms, best first.
    pub(crate) fn matching_turns(
        &self,
        history: &History,
        request: &Checked,
        queries: &[&Query],
        has_records: bool,
        cut: &mut Cut,
    ) -> Result<Vec<TurnCard>> {
        let Question { question, query, detail, min_score, .. } = request.asked;
        let mut scope = Scope {
            since: request.since,
            until: request.until,
            limit: Question::CARDS,
            ..self.scope(self.searched_project())
        };
        let mut turns =
            self.leads(history, &format!("{question} {}", query.join(" ")), queries[0], &scope)?;
        let bytes = if *detail == Detail::Full { FULL_EXCERPT_BYTES } else { EXCERPT_BYTES };
        for query in queries {
            let mut found = history.search(query, &scope)?;
            // An agent's words are rarely mistyped, and a wrong guess would be noise in its context.
            if found.hits.is_empty() && !has_records {
                scope.corrects_typos = true;
                found = history.search(query, &scope)?;
            }
            let floor = found.hits.first().map_or(0.0, |best| best.score * RELATIVE_FLOOR);
            let cards = self.judged(history, &found, bytes)?;
            let has_strong = cards.iter().any(|card| card.choice.score >= Some(STRONG));
            for (card, hit) in cards.into_iter().zip(&found.hits) {
                if turns.iter().any(|known| known.reference == card.reference) {
                    continue;
                }
                let is_near = hit.score >= floor && card.choice.score >= Some(RELATIVE_FLOOR);
                match min_score.map_or(has_strong && is_near, |least| card.choice.score >= Some(least)) {
                    true => turns.push(card),
                    false => cut.weak += 1,
                }
            }
        }
        Ok(turns)
    }

    /// A card for each hit, scored by how much of the question its excerpts cover.
    fn judged(
        &self,
        history: &History,
        Found { hits, words, query, .. }: &Found,
        bytes: usize,
    ) -> Result<Vec<TurnCard>> {
        let (sessions, mut analyzer) = (history.totals()?.sessions as usize, Analyzer::default());
        let worth = |term: &terret_text::Term| {
            let holders =
                words.iter().find(|word| word.word == term.spelling).map_or(0, |word| word.sessions);
            terret_memory::telling(term) * information(holders, sessions)
        };
        let worths: Vec<f64> = query.terms().iter().map(worth).collect();
        let card = |Hit { session, turn, field, snippet, .. }: &Hit| {
            let mut card = self.turn_card(session, turn, |text| query.snippet(text, bytes).text);
            card.note = leads::what_was_done(*field, &snippet.text);
            let terms = analyzer.terms(&[&*card.user, &card.assistant, &snippet.text].join("\n"));
            let held: Vec<_> = query
                .terms()
                .iter()
                .zip(&worths)
                .filter(|(term, _)| terms.split(' ').any(|own| own == term.text))
                .collect();
            card.choice = if query.is_vague() {
                Choice::new("from the days asked about", Some(1.0))
            } else {
                let score = share(held.iter().map(|(_, worth)| **worth).sum(), worths.iter().sum(), sessions);
                Choice::new(&words_reason(held.iter().map(|(term, _)| &*term.spelling)), Some(score))
            };
            card
        };
        Ok(hits.iter().map(card).collect())
    }

    pub(crate) fn scope<'a>(&'a self, project: Option<&'a str>) -> Scope<'a> {
        Scope {
            project,
            without_sessions: &self.asker.own_sessions,
            without_running_since: self
                .host
                .now()
                .checked_sub(LIVE_TURN_AGE)
                .ok()
                .filter(|_| self.asker.own_sessions.is_empty()),
            per_session: TURNS_PER_SESSION,
            limit: 30,
            current_project: self.project.id.as_deref().filter(|_| self.across_projects),
            ..Scope::default()
        }
    }
}
