//! Answers a question.

use std::cmp::Reverse;

use jiff::SignedDuration;
use serde::Serialize;
use terret_history::{Hit, Scope};
use terret_text::Query;

use crate::budget::cost;
use crate::{Budget, ContextError, NOTICE, ProjectName, Recall, RecordCard, TurnCard, leads};

/// The most records, and the most turns, that are considered.
const CANDIDATES: usize = 30;
const TURNS_PER_SESSION: usize = 3;
pub(crate) const EXCERPT_BYTES: usize = 420;

/// What scores less than this share of the best of its kind is noise beside it. It is low, because the
/// turn that reverses a decision shares fewer of the question's words than the decision does.
const RELATIVE_FLOOR: f64 = 0.1;

/// Where the caller is unknown, a turn that is still running and no older than this may be its own.
const LIVE_TURN_AGE: SignedDuration = SignedDuration::from_hours(6);

/// What is known about a question.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Context {
    /// How to treat what follows.
    pub notice: &'static str,
    /// The name of the base that answers.
    pub base: String,
    /// The project asked about.
    pub project: ProjectName,
    /// The records, the latest first.
    pub records: Vec<RecordCard>,
    /// The past turns, the latest first.
    pub turns: Vec<TurnCard>,
    /// What was searched, and what was left out.
    pub coverage: Coverage,
}

/// What was searched, and what was left out.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Coverage {
    /// Other projects were searched too.
    pub across_projects: bool,
    /// The most tokens that the answer may take.
    pub budget: usize,
    /// The matches that did not fit.
    pub omitted: usize,
    /// History was still being indexed.
    pub index_behind: bool,
}

impl Recall<'_> {
    /// The records and past turns that best match a question, as far as the budget goes. Items are
    /// taken whole or not at all.
    pub fn context(&self, question: &str, budget: Budget) -> Result<Context, ContextError> {
        if question.trim().is_empty() {
            return Err(ContextError::EmptyQuestion);
        }
        let query = Query::parse_question(question, self.host)?;
        let (mut records, mut turns) = (Vec::new(), Vec::new());
        let has_subject = !query.is_vague() || query.dates().spans().next().is_some();
        if has_subject && (self.across_projects || self.project.id.is_some()) {
            let project = self.project.id.as_deref().filter(|_| !self.across_projects);
            for (record, _) in strongest(self.memory.find(&query, project)?, |(_, score)| *score) {
                records.push(RecordCard { work_context: None, ..self.record_card(&record)? });
            }
            let mut scope = self.scope(project);
            turns = self.leads(question, &query, &scope)?;
            let mut found = self.history.search(&query, &scope)?;
            // An agent's words are rarely mistyped, and a wrong guess would be noise in its context.
            if found.hits.is_empty() && records.is_empty() {
                scope.corrects_typos = true;
                found = self.history.search(&query, &scope)?;
            }
            for Hit { session, turn, field, snippet, .. } in strongest(found.hits, |hit| hit.score) {
                let mut card =
                    self.turn_card(&session, &turn, |text| found.query.snippet(text, EXCERPT_BYTES).text);
                card.note = leads::what_was_done(field, &snippet.text);
                if turns.iter().all(|lead| lead.reference != card.reference) {
                    turns.push(card);
                }
            }
        }

        let coverage = Coverage {
            across_projects: self.across_projects,
            budget: budget.0,
            omitted: records.len() + turns.len(),
            index_behind: self.asker.is_index_behind,
        };
        let mut context = Context {
            notice: NOTICE,
            base: self.base.clone(),
            project: self.project.clone(),
            records: Vec::new(),
            turns: Vec::new(),
            coverage,
        };
        let mut left = budget.0.saturating_sub(cost(&context));
        // Records come first, but leave a third for turns until those have had their chance.
        let mut reserved = left / 3;
        left -= reserved;
        context.records = take(&mut records, &mut left);
        if context.records.is_empty() {
            left += std::mem::take(&mut reserved);
            context.records = take(&mut records, &mut left);
        }
        left += reserved;
        context.turns = take(&mut turns, &mut left);
        context.records.extend(take(&mut records, &mut left));
        context.coverage.omitted = records.len() + turns.len();
        // The best were chosen, but a change of mind must stand above what it changed.
        context.records.sort_by_key(|record| Reverse(record.at));
        context.turns.sort_by_key(|turn| Reverse(turn.at));
        Ok(context)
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
            limit: CANDIDATES,
            current_project: self.project.id.as_deref().filter(|_| self.across_projects),
            ..Scope::default()
        }
    }
}

fn strongest<T>(ranked: Vec<T>, score: impl Fn(&T) -> f64) -> impl Iterator<Item = T> {
    let floor = ranked.first().map_or(0.0, |best| score(best) * RELATIVE_FLOOR);
    ranked.into_iter().take(CANDIDATES).take_while(move |item| score(item) >= floor)
}

/// Moves out the leading cards that fit.
fn take<T: std::fmt::Display + Serialize>(cards: &mut Vec<T>, left: &mut usize) -> Vec<T> {
    let fitting = cards
        .iter()
        .take_while(|card| left.checked_sub(cost(*card)).map(|rest| *left = rest).is_some())
        .count();
    cards.drain(..fitting).collect()
}
