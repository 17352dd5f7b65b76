//! What a packet carries so that the model can carry on from earlier work. None of it has a locator, so
//! none of it can be a source.

use jiff::Timestamp;
use serde::Serialize;
use terret_history::{Session, StoredTurn, TurnHead};
use terret_memory::Memory;
use terret_model::{Episode, Kind, Record, Role};
use terret_text::Query;

use crate::packet::{Size, messages};
use crate::ranges::{self, State};
use crate::{Capture, Grant, Packet, Result};

const EARLIER_TURNS: usize = 6;
const EARLIER_BYTES: usize = 64 << 10;
const RELATED_RECORDS: usize = 5;

/// A record that scores less than this share of the best one merely has a word in common.
const RELATIVE_FLOOR: f64 = 0.25;
const QUERY_CHARACTERS: usize = 3_600;

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reference {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier_turns: Vec<EarlierMessage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_records: Vec<RelatedRecord>,
    /// Present when aliases are on.
    #[serde(skip_serializing_if = "Option::is_none")]
    known_names: Option<Vec<terret_aliases::Entry>>,
}

#[derive(Debug, Clone, Serialize)]
struct EarlierMessage {
    turn: u32,
    role: Role,
    text: String,
}

#[derive(Debug, Clone, Serialize)]
struct RelatedRecord {
    id: String,
    kind: Kind,
    statement: String,
    at: Option<Timestamp>,
    entities: Vec<String>,
    episode: Option<Episode>,
}

impl Reference {
    pub(crate) fn related_ids(&self) -> Vec<String> {
        self.related_records.iter().map(|record| record.id.clone()).collect()
    }
}

impl Packet {
    /// How many earlier turns, and how many related records, go with it.
    pub fn reference_counts(&self) -> (usize, usize) {
        let Reference { earlier_turns, related_records, .. } = &self.reference;
        (earlier_turns.chunk_by(|a, b| a.turn == b.turn).count(), related_records.len())
    }
}

impl Capture<'_> {
    pub(crate) fn reference(&self, grant: &Grant, session: &Session, packet: &Packet) -> Result<Reference> {
        let earlier = self.earlier_heads(grant, session, packet.range.from_turn)?;
        let mut said = Vec::new();
        for head in &earlier {
            said.extend(self.history.turns(session, head.number..=head.number)?);
        }
        self.reference_after(&said, session.project.as_deref(), packet)
    }

    /// The reference for a packet that follows these turns.
    pub(crate) fn reference_after(
        &self,
        earlier: &[StoredTurn],
        project: Option<&str>,
        packet: &Packet,
    ) -> Result<Reference> {
        let earlier_turns = earlier.iter().flat_map(messages).map(|message| EarlierMessage {
            turn: message.reference.turn,
            role: message.reference.role,
            text: message.text,
        });
        let mut reference = Reference { earlier_turns: earlier_turns.collect(), ..Reference::default() };
        for Record { id, kind, statement, occurred_at, entities, episode, .. } in
            self.related(project, packet, earlier.last().map(|turn| &turn.head))?
        {
            reference.related_records.push(RelatedRecord {
                id,
                kind,
                statement,
                at: occurred_at,
                entities,
                episode,
            });
        }
        if let Some(veil) = &packet.veil {
            let texts = packet
                .texts()
                .into_iter()
                .chain(reference.earlier_turns.iter().map(|message| message.text.as_str()))
                .chain(reference.related_records.iter().map(|record| record.statement.as_str()));
            reference.known_names = Some(veil.known_in(&texts.collect::<Vec<_>>().join("\n")));
        }
        Ok(reference)
    }

    /// The last few admitted turns before this one, each whole. Those whose payload the user rejected stay out.
    fn earlier_heads(&self, grant: &Grant, session: &Session, before: u32) -> Result<Vec<TurnHead>> {
        let mut turns = self.history.turn_heads(session)?;
        let is_imported = turns.iter().any(|turn| turn.number == before && turn.imported);
        turns.retain(|turn| {
            turn.number < before && grant.admits(session, turn).is_ok() && (is_imported || !turn.imported)
        });
        let (mut size, mut chosen) = (Size::default(), Vec::new());
        for turn in turns.into_iter().rev().take(EARLIER_TURNS) {
            let claimants = ranges::claimants(&self.connection, std::slice::from_ref(&turn.key))?;
            if size.plus(&turn).bytes <= EARLIER_BYTES
                && claimants.iter().all(|entry| entry.state != State::Rejected)
            {
                size = size.plus(&turn);
                chosen.insert(0, turn);
            }
        }
        Ok(chosen)
    }

    /// The project's records that share most words with the packet, after the last one of the range before.
    /// A record from later than the packet cannot be what the packet supersedes.
    fn related(
        &self,
        project: Option<&str>,
        packet: &Packet,
        previous: Option<&TurnHead>,
    ) -> Result<Vec<Record>> {
        let texts = packet.texts();
        let (Some(project), false) = (project, texts.is_empty()) else {
            return Ok(Vec::new());
        };
        let (memory, keys) = (Memory::open(self.base)?, packet.turn_keys());
        let end = packet.messages.iter().filter_map(|message| message.reference.at).max();
        let may_be_shown = |record: &Record| {
            record.status.is_recalled()
                && record.occurred_at.zip(end).is_none_or(|(at, end)| at <= end)
                && record.turn_sources().all(|source| !keys.contains(&source.turn_key))
        };
        let share = QUERY_CHARACTERS / texts.len();
        let starts = texts.iter().flat_map(|text| text.chars().take(share).chain([' ']));
        let mut found = match Query::parse_verbatim(&starts.collect::<String>()) {
            Ok(query) if !query.is_vague() => memory.find(&query, Some(project))?,
            _ => Vec::new(),
        };
        found.retain(|(record, _)| may_be_shown(record));
        let floor = found.first().map_or(0.0, |(_, best)| best * RELATIVE_FLOOR);

        let last = previous.map(|turn| memory.last_record_near(&turn.key)).transpose()?.flatten();
        let mut related: Vec<Record> = last.filter(may_be_shown).into_iter().collect();
        found.retain(|(record, score)| *score >= floor && related.iter().all(|known| known.id != record.id));
        related.extend(found.into_iter().map(|(record, _)| record));
        related.truncate(RELATED_RECORDS);
        Ok(related)
    }
}
