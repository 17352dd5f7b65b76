//! Takes records, and the payloads that they came from, out of a hub, or to another project.

use std::collections::HashSet;

use jiff::Timestamp;
use terret_base::Result;
use terret_model::hub::Doomed;
use terret_model::{Origin, ProjectRef, Record, Source};

use crate::sql::Sql;
use crate::{Hub, HubError, Writer, new_id, values};

/// The tables in which a row belongs to one owner. Earlier versions go with their records.
const OWNED: [&str; 8] = [
    "records",
    "receipts",
    "held_turns",
    "erased_records",
    "purged_turns",
    "published",
    "requests",
    "record_counts",
];

/// What an erasure takes.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Taken {
    /// The records' ids.
    pub records: Vec<String>,
    /// The sessions that the payloads came from.
    pub sessions: Vec<String>,
    receipts: Vec<String>,
}

/// A receipt's envelope.
struct Envelope {
    id: String,
    harness: Option<String>,
    session_ref: String,
    project: String,
    turn_keys: Vec<String>,
}

fn envelopes(sql: &dyn Sql, owner: &str) -> Result<Vec<Envelope>> {
    let query = "SELECT id, harness, session_ref, project, turn_keys FROM receipts WHERE owner = ?1 AND turn_keys IS NOT NULL";
    sql.all(query, values![owner], |row| {
        let (id, harness) = (row.text(0), row.optional(1).map(Into::into));
        Ok(Envelope { id, harness, session_ref: row.text(2), project: row.text(3), turn_keys: row.json(4)? })
    })
}

/// Tells the records that belong to what is doomed. An agent's, or an imported one, has no receipt and is known by this.
pub fn is_doomed(doomed: &Doomed) -> impl Fn(&Record) -> bool {
    let (sessions, keys) =
        (HashSet::<&String>::from_iter(&doomed.sessions), HashSet::<&String>::from_iter(&doomed.turn_keys));
    move |record| {
        let cites = |source: &Source| match source {
            Source::Turn(turn) => sessions.contains(&turn.session_ref) || keys.contains(&turn.turn_key),
            Source::Document(document) => sessions.contains(&document.document_ref),
            Source::File(_) => false,
        };
        record.project.as_ref().is_some_and(|project| doomed.projects.contains(project))
            || record.sources.iter().any(cites)
    }
}

impl Hub {
    /// What [`erase`](Self::erase) would take. With `harness`, only what came from that one.
    pub fn doomed(&self, doomed: &Doomed, harness: Option<&str>) -> Result<Taken> {
        let (keys, is_doomed) = (HashSet::<&String>::from_iter(&doomed.turn_keys), is_doomed(doomed));
        let is_open = |own: &Option<String>| harness.is_none_or(|harness| own.as_deref() == Some(harness));
        let is_named = |own: &Envelope| {
            doomed.sessions.contains(&own.session_ref)
                || doomed.projects.contains(&own.project)
                || own.turn_keys.iter().any(|key| keys.contains(key))
        };
        let mut envelopes = envelopes(self.sql(), &self.owner)?;
        envelopes.retain(|own| is_open(&own.harness) && is_named(own));
        let (mut taken, named) =
            (Taken::default(), HashSet::<&str>::from_iter(envelopes.iter().map(|own| &*own.id)));
        self.sql().each(
            "SELECT body, receipt FROM records WHERE owner = ?1",
            values![&self.owner],
            &mut |row| {
                let record: Record = row.json(0)?;
                let is_taken =
                    row.optional(1).is_some_and(|receipt| named.contains(receipt)) || is_doomed(&record);
                if is_taken && is_open(&record.harness) {
                    taken.records.push(record.id);
                    taken.receipts.extend(row.optional(1).map(Into::into));
                }
                Ok(())
            },
        )?;
        for Envelope { id, session_ref, .. } in envelopes {
            taken.receipts.push(id);
            taken.sessions.push(session_ref);
        }
        Ok(taken)
    }

    /// Erases the records and payloads, together with whatever `more` deletes. Their turns stay held, so that none is paid for again.
    pub fn erase(
        &self,
        doomed: &Doomed,
        harness: Option<&str>,
        now: Timestamp,
        more: impl FnOnce(&Taken) -> Result<()>,
    ) -> Result<Taken> {
        let taken = self.write(now, |writer| -> Result<Taken> {
            let taken = self.doomed(doomed, harness)?;
            let sql = "UPDATE receipts SET harness = NULL, session_ref = NULL, project = NULL, turn_keys = NULL, delivery = NULL
                       WHERE owner = ?1 AND id IN (SELECT value FROM json_each(?2))";
            writer.sql.run(sql, values![writer.owner, &taken.receipts[..]])?;
            taken.records.iter().try_for_each(|id| writer.erase_record(id, &[]).map(drop))?;
            more(&taken).map(|()| taken)
        })?;
        self.sql().scrub().map(|()| taken)
    }

    /// Erases a record, its versions and the payloads that held it. Neither an import nor a payload
    /// for the turns that it cited brings it back.
    pub fn purge(&self, id: &str, now: Timestamp) -> Result<(), HubError> {
        self.require_own(id)?;
        self.write(now, |writer| -> Result<(), HubError> {
            let mut kept = writer.record(id)?.ok_or(HubError::NoRecord)?;
            writer.withdraw(&mut kept.record, Origin::User)?;
            let versions = writer.earlier_versions(id)?;
            let cited = versions.iter().chain([&kept.record]).flat_map(Record::cited_keys);
            let keys: Vec<String> = cited.cloned().collect();
            let mut holders = envelopes(writer.sql, writer.owner)?;
            holders.retain(|own| own.turn_keys.iter().any(|key| keys.contains(key)));
            holders
                .iter()
                .map(|own| &own.id)
                .chain(&kept.receipt)
                .try_for_each(|id| writer.erase_payload(id))?;
            Ok(writer.erase_record(id, &keys).map(drop)?)
        })?;
        Ok(self.sql().scrub()?)
    }

    /// Erases all that the owner has, tombstones too, together with whatever `more` deletes. Readers of the feed start afresh.
    pub fn erase_everything(&self, now: Timestamp, more: impl FnOnce() -> Result<()>) -> Result<()> {
        self.write(now, |writer| writer.clear().and_then(|()| more()))?;
        self.sql().scrub()
    }

    /// Removes records that now live in another hub. They leave no tombstones, so they can come back.
    pub fn hand_over(&self, ids: &[String], now: Timestamp) -> Result<()> {
        self.write(now, |writer| {
            ids.iter().try_for_each(|id| {
                writer
                    .record(id)?
                    .and_then(|kept| kept.receipt)
                    .iter()
                    .try_for_each(|id| writer.erase_payload(id))?;
                writer.drop_record(id).map(drop)
            })
        })?;
        self.sql().scrub()
    }

    /// Gives one project's records to another, together with whatever `more` changes, and says how many there were.
    pub fn move_records(
        &self,
        (from, into): (&str, &ProjectRef),
        now: Timestamp,
        more: impl FnOnce() -> Result<()>,
    ) -> Result<usize> {
        self.write(now, |writer| {
            let mut moved = writer.records_where("project = ?2", from.into())?;
            for kept in &mut moved {
                let record = &mut kept.record;
                (record.project, record.project_label) = (Some(into.id.clone()), Some(into.label.clone()));
                record.version_id = new_id();
                writer.put(kept)?;
            }
            let sql = "UPDATE receipts SET project = ?3 WHERE owner = ?1 AND project = ?2";
            writer.sql.run(sql, values![writer.owner, from, &into.id])?;
            more().map(|()| moved.len())
        })
    }
}

impl Writer<'_> {
    pub(crate) fn clear(&self) -> Result<()> {
        let terms = "DELETE FROM record_terms WHERE rowid IN (SELECT number FROM records WHERE owner = ?1)";
        self.sql.run(terms, values![self.owner])?;
        for table in OWNED {
            self.sql.run(&format!("DELETE FROM {table} WHERE owner = ?1"), values![self.owner])?;
        }
        self.sql
            .run("UPDATE owners SET generation = ?2 WHERE owner = ?1", values![self.owner, new_id()])
            .map(drop)
    }
}
