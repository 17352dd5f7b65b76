//! Recall for a prompt that did not ask for it, where a weak match is worse than none.

use std::collections::HashSet;

use terret_base::Result;
use terret_history::Hit;
use terret_text::{Analyzer, Query, Term, shorten};

use crate::{Pack, Recall};

const TOKENS: usize = 500;
const RECORDS: usize = 2;
const TURNS: usize = 2;
const EXCERPT_BYTES: usize = 240;

/// A long prompt says what it is about at its start.
const PROMPT_CHARACTERS: usize = 1_000;

/// A strong match holds at least this many of the prompt's words, and this share of them.
const WORDS: usize = 2;
const SHARE: f64 = 0.6;

/// One of those words must be rare: in at most this many sessions, or this share of all.
const RARE_SESSIONS: usize = 3;
const RARE_SHARE: f64 = 0.05;

impl Recall<'_> {
    /// The strong matches for a prompt, in at most this many bytes, without the references in `shown`.
    pub fn for_prompt(&self, prompt: &str, shown: &HashSet<String>, bytes: usize) -> Result<Pack> {
        let mut pack = self.empty_pack(bytes);
        let (Ok(query), Some(history)) =
            (Query::parse_question(&shorten(prompt, PROMPT_CHARACTERS), self.host), self.history())
        else {
            return Ok(pack);
        };
        let words: Vec<&Term> = query.terms().iter().filter(|term| term.is_typed()).collect();
        if query.is_vague() || words.len() < WORDS || (self.project.id.is_none() && !self.across_projects) {
            return Ok(pack);
        }
        let project = self.searched_project();
        let found = history.search(&query, &self.scope(project))?;
        let rare = RARE_SESSIONS.max((history.totals()?.sessions as f64 * RARE_SHARE) as usize);
        let is_rare = |term: &&&Term| {
            found.words.iter().all(|word| word.word != term.spelling || word.sessions <= rare)
        };
        let mut analyzer = Analyzer::default();
        let mut is_strong = |text: &str| {
            let terms = analyzer.terms(text);
            let held: Vec<&&Term> =
                words.iter().filter(|word| terms.split(' ').any(|term| term == word.text)).collect();
            held.len() >= WORDS && held.len() as f64 >= words.len() as f64 * SHARE && held.iter().any(is_rare)
        };

        let mut budget = pack.after_frame(TOKENS);
        // What was shown keeps its place among the best, so that a repeated prompt brings no lesser match.
        let records = self.memory.find(&query, project)?.into_iter().map(|(record, _)| record);
        for record in records.filter(|record| is_strong(&record.searchable_text())).take(RECORDS) {
            let card = self.record_card(&record)?;
            if !shown.contains(&card.reference) {
                pack.add_record(card, &mut budget);
            }
        }
        let card = |Hit { session, turn, .. }: &Hit| {
            self.turn_card(session, turn, |text| query.snippet(text, EXCERPT_BYTES).text)
        };
        let cards = found
            .hits
            .iter()
            .map(card)
            .filter(|card| is_strong(&format!("{}\n{}", card.user, card.assistant)));
        for card in cards.take(TURNS).filter(|card| !shown.contains(&card.reference)) {
            pack.add_turn(card, &mut budget);
        }
        Ok(pack)
    }
}
