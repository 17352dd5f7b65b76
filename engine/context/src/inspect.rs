//! Expands references, within the same bounds as a question.

use serde::Serialize;
use terret_base::Result;
use terret_history::{Session, StoredTurn};
use terret_text::fence::one_line;
use terret_text::shorten;

use crate::budget::cost;
use crate::cards::{RECORD_PREFIX, REFERENCE, TURN_PREFIX};
use crate::{Budget, ContextError, NOTICE, ProjectName, Recall, RecordCard, SourceCard, TurnCard};

/// The most references in one request.
pub const REFERENCE_LIMIT: usize = 12;

const REFERENCE_CHARACTERS: usize = 60;

/// Below this, an excerpt says too little to be worth its frame.
const SHORTEST_EXCERPT: usize = 40;

/// What some references stand for.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// How to treat what follows.
    pub notice: &'static str,
    /// The name of the base that answers.
    pub base: String,
    /// The project asked about.
    pub project: ProjectName,
    /// One for each reference that leads somewhere and fits.
    pub evidence: Vec<Evidence>,
    /// The references that lead to nothing that may be recalled here.
    pub unknown: Vec<String>,
    /// How many did not fit in the budget.
    pub omitted: usize,
}

/// A record with its source turns, or a turn with its neighbours.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The reference.
    pub reference: String,
    /// The record, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<RecordCard>,
    /// The turns, in order. A text that ends in `…` was cut to fit.
    pub turns: Vec<TurnCard>,
}

struct Found {
    reference: String,
    record: Option<RecordCard>,
    turns: Vec<(Session, StoredTurn)>,
}

impl Recall<'_> {
    /// Expands references. One that this base did not sign, or from another project, looks like one that does not exist.
    pub fn inspect(&self, references: &[String], budget: Budget) -> Result<Inspection, ContextError> {
        if !(1..=REFERENCE_LIMIT).contains(&references.len()) {
            return Err(ContextError::References);
        }
        let (mut found, mut unknown) = (Vec::new(), Vec::new());
        for reference in references.iter().map(|reference| reference.trim()) {
            match self.resolve(reference)? {
                Some(item) => found.push(item),
                None => unknown.push(one_line(&shorten(reference, REFERENCE_CHARACTERS))),
            }
        }
        let project = self.project.clone();
        let mut inspection = Inspection {
            notice: NOTICE,
            base: self.name.clone(),
            project,
            evidence: Vec::new(),
            unknown,
            omitted: found.len(),
        };
        while cost(&inspection) > budget.0 && inspection.unknown.pop().is_some() {
            inspection.omitted += 1;
        }
        let mut left = budget.0.saturating_sub(cost(&inspection));
        for (index, item) in found.iter().enumerate() {
            let share = left / (found.len() - index);
            if let Some(evidence) = self.fit(item, share).or_else(|| self.fit(item, left)) {
                left -= cost(&evidence);
                inspection.evidence.push(evidence);
                inspection.omitted -= 1;
            }
        }
        Ok(inspection)
    }

    /// The item with its longest texts cut until it fits.
    fn fit(&self, item: &Found, tokens: usize) -> Option<Evidence> {
        let lengths = std::iter::successors(Some(tokens * 3), |length| Some(length * 4 / 5));
        let cut_to = |length| Evidence {
            reference: item.reference.clone(),
            record: item.record.clone(),
            turns: item
                .turns
                .iter()
                .map(|(session, turn)| self.turn_card(session, turn, |text| shorten(text, length)))
                .collect(),
        };
        lengths
            .take_while(|&length| length >= SHORTEST_EXCERPT)
            .map(cut_to)
            .find(|evidence| cost(evidence) <= tokens)
    }

    fn resolve(&self, reference: &str) -> Result<Option<Found>> {
        let mut found = Found { reference: reference.to_owned(), record: None, turns: Vec::new() };
        let Some(reference) = self.signer.verify(reference, REFERENCE) else { return Ok(None) };
        if let Some(id) = reference.strip_prefix(RECORD_PREFIX) {
            let record = self.memory.record(id)?;
            let Some(record) = record.filter(|record| self.may_show(record)) else {
                return Ok(None);
            };
            for source in record.turn_sources() {
                if let Some(history) = self.history()
                    && found.turns.iter().all(|(_, turn)| turn.head.key != source.turn_key)
                {
                    found.turns.extend(history.turn_by_key(&source.turn_key)?);
                }
            }
            let card = self.with_links(self.full_card(&record)?, &record, &[])?;
            found.turns.retain(|(session, turn)| {
                let own = self.turn_reference(&session.session_ref, turn.head.number);
                card.sources
                    .iter()
                    .any(|source| matches!(source, SourceCard::Turn { reference, .. } if *reference == own))
            });
            found.record = Some(card);
        } else if let Some((session_ref, number)) = parse_turn_reference(reference)
            && let Some(history) = self.history()
            && let Some(session) = history.session(session_ref)?
        {
            let heads = history.turn_heads(&session)?;
            let standing: Vec<u32> =
                heads.iter().filter(|turn| !turn.rewound).map(|turn| turn.number).collect();
            let Ok(at) = standing.binary_search(&number) else { return Ok(None) };
            let around = standing[at.saturating_sub(1)]..=standing[(at + 1).min(standing.len() - 1)];
            found.turns =
                history.turns(&session, around)?.into_iter().map(|turn| (session.clone(), turn)).collect();
        }
        found.turns.retain(|(session, turn)| {
            !turn.head.rewound
                && self.may_see(session.project.as_ref())
                && !self.asker.own_sessions.contains(&session.session_ref)
        });
        Ok((found.record.is_some() || !found.turns.is_empty()).then_some(found))
    }
}

pub(crate) fn parse_turn_reference(reference: &str) -> Option<(&str, u32)> {
    let (session_ref, number) = reference.strip_prefix(TURN_PREFIX)?.split_once(':')?;
    Some((session_ref, number.parse().ok()?))
}
