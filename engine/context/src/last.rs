//! What an agent was last given. Only references are kept, so each item is shown as it stands now.

use jiff::Timestamp;
use serde::Serialize;
use terret_base::Result;
use terret_text::shorten;

use crate::cards::RECORD_PREFIX;
use crate::inspect::parse_turn_reference;
use crate::turns::EXCERPT_BYTES;
use crate::{Context, Machine, Recall, RecordCard, TurnCard, unsigned};

/// The last answer that an agent got in a project.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct LastGiven {
    /// When, if there was one.
    pub at: Option<Timestamp>,
    /// The references that it held.
    pub references: Vec<String>,
    /// Its records.
    pub records: Vec<RecordCard>,
    /// Its turns.
    pub turns: Vec<TurnCard>,
}

impl Recall<'_> {
    /// Notes that an agent was given this answer.
    pub fn note_given(&self, context: &Context) -> Result<()> {
        let (Some(project), Some(machine)) = (&self.project.id, &self.machine) else { return Ok(()) };
        machine.store.note_given(project, self.host.now(), context.references())
    }

    /// What was noted last in this project.
    pub fn last_given(&self) -> Result<LastGiven> {
        let Some(Machine { store, history, .. }) = &self.machine else { return Ok(LastGiven::default()) };
        let given = self.project.id.as_deref().map(|project| store.last_given(project)).transpose()?;
        let Some((at, references)) = given.flatten() else { return Ok(LastGiven::default()) };
        let mut last = LastGiven { at: Some(at), ..LastGiven::default() };
        for reference in references.iter().map(|reference| unsigned(reference)) {
            if let Some(id) = reference.strip_prefix(RECORD_PREFIX) {
                last.records
                    .extend(self.memory.record(id)?.map(|record| self.record_card(&record)).transpose()?);
            } else if let Some((session_ref, number)) = parse_turn_reference(reference)
                && let Some(session) = history.session(session_ref)?
            {
                for turn in history.turns(&session, number..=number)? {
                    last.turns.push(self.turn_card(&session, &turn, |text| shorten(text, EXCERPT_BYTES)));
                }
            }
        }
        Ok(LastGiven { references, ..last })
    }
}
