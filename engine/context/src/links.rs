//! The records that belong with one: what it replaces, what disputes it, and what says the same.

use terret_base::Result;
use terret_memory::independent_sources;
use terret_model::{Record, Status};

use crate::{Recall, RecordCard};

/// How many successors are followed. An import can bring a ring of them.
const CHAIN: usize = 50;

/// The most records of each sort that a card names.
const LINKS: usize = 3;

impl Recall<'_> {
    /// Whether a record may be shown here, on its own or beneath its successor.
    pub(crate) fn may_show(&self, record: &Record) -> bool {
        let is_replaced = record.status == Status::Superseded && record.superseded_by.is_some();
        (record.status.is_recalled() || is_replaced) && self.may_see(record.project.as_ref())
    }

    fn linked(&self, id: Option<&String>) -> Result<Option<Record>> {
        Ok(id.map(|id| self.memory.record(id)).transpose()?.flatten().filter(|record| self.may_show(record)))
    }

    /// The record that holds today in place of a superseded one.
    pub(crate) fn successor(&self, record: &Record) -> Result<Option<Record>> {
        let mut next = self.linked(record.superseded_by.as_ref())?;
        for _ in 0..CHAIN {
            match next {
                Some(record) if !record.status.is_recalled() => {
                    next = self.linked(record.superseded_by.as_ref())?
                }
                _ => break,
            }
        }
        Ok(next.filter(|record| record.status.is_recalled()))
    }

    /// The records that dispute this one, and those that claim to replace it although it stands.
    fn rivals(&self, record: &Record) -> Result<Vec<Record>> {
        let mut rivals = self.memory.challengers(&record.id)?;
        for id in &record.disputes {
            if rivals.iter().all(|rival| rival.id != *id) {
                rivals.extend(self.linked(Some(id))?);
            }
        }
        rivals.retain(|rival| rival.status.is_recalled() && self.may_show(rival));
        rivals.sort_by_key(|rival| std::cmp::Reverse(rival.occurred_at));
        Ok(rivals)
    }

    /// The newest rival, if it is newer than the record.
    pub(crate) fn newer_rival(&self, record: &Record) -> Result<Option<Record>> {
        let is_newer = |rival: &Record| {
            rival.supersedes.as_ref() == Some(&record.id)
                || (rival.occurred_at > record.occurred_at && record.supersedes.as_ref() != Some(&rival.id))
        };
        Ok(self.rivals(record)?.into_iter().find(is_newer))
    }

    /// Adds to a record's card what belongs with it.
    pub(crate) fn with_links(
        &self,
        mut card: RecordCard,
        record: &Record,
        copies: &[Record],
    ) -> Result<RecordCard> {
        let beneath = |other: &Record| {
            self.record_card(other).map(|card| RecordCard { sources: Vec::new(), more_sources: 0, ..card })
        };
        let mut earlier = self.linked(record.supersedes.as_ref())?;
        while let Some(old) = earlier.filter(|_| card.supersedes.len() < LINKS) {
            card.supersedes.push(beneath(&old)?);
            earlier = self.linked(old.supersedes.as_ref())?;
        }
        let rivals = self.rivals(record)?;
        let others = rivals
            .iter()
            .filter(|rival| record.status.is_recalled() && record.supersedes.as_ref() != Some(&rival.id));
        card.disputes = others.take(LINKS).map(beneath).collect::<Result<_>>()?;
        card.superseded_by = record.superseded_by.as_deref().map(|id| self.record_reference(id));
        card.copies = copies.len();
        card.independent_sources =
            (!copies.is_empty()).then(|| independent_sources(copies.iter().chain([record])));
        Ok(card)
    }
}
