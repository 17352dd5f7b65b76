//! Deletes capture's working data: that of some sessions, or all of it.

use serde::Serialize;
use terret_aliases::Dictionary;
use terret_base::database::{self, Query as _};
use terret_hub::Doomed;
use terret_model::Range;

use crate::ranges::{self, State};
use crate::schema::{self, ERASING};
use crate::{Capture, CaptureError, Exclusive, List, Result};

/// What a purge deletes.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct WorkingData {
    /// The ranges whose payloads the hub has not acknowledged, inside a grant or not.
    pub outbox: Vec<Range>,
    /// The held ranges.
    pub holds: Vec<Range>,
    /// How many payloads were meant for an earlier hub.
    pub quarantined: usize,
    /// How many names the dictionary has.
    pub names: usize,
}

impl Capture<'_> {
    /// Erases all that capture keeps of these sessions, from every byte of its files.
    pub fn erase(&self, _: &Exclusive, doomed: &Doomed) -> Result<()> {
        let [sessions, turn_keys, _] = doomed.parameters();
        self.atomically(|connection| {
            let sql = "DELETE FROM ranges WHERE id IN (SELECT range FROM range_turns WHERE turn_key IN (SELECT value FROM json_each(?)))";
            connection.run(sql, [&turn_keys])?;
            let sql = "DELETE FROM quarantined_ranges WHERE EXISTS (SELECT 1 FROM json_each(turn_keys) WHERE value IN (SELECT value FROM json_each(?)))";
            connection.run(sql, [&turn_keys])?;
            schema::clear_fact(connection, "", ERASING)?;
            ["ranges", "quarantined_ranges", "attempts", "listed_turns"].iter().try_for_each(|table| {
                let sql = format!("DELETE FROM {table} WHERE session_ref IN (SELECT value FROM json_each(?))");
                connection.run(&sql, [&sessions]).map(drop)
            })
        })?;
        self.erase_documents(doomed)?;
        if let Some(dictionary) = Dictionary::existing(self.base)? {
            dictionary.erase(&doomed.sessions, &doomed.projects)?;
        }
        Ok(database::scrub(&self.connection)?)
    }

    /// What [`purge`](Self::purge) would delete. It fails unless every granted harness is paused.
    pub fn working_data(&self) -> Result<WorkingData> {
        for grant in self.grants()? {
            if !self.is_paused(&grant)? {
                return Err(CaptureError::NotPaused);
            }
        }
        let entries = ranges::entries(&self.connection)?;
        let ranges_in = |is_chosen: fn(State) -> bool| {
            entries.iter().filter(|entry| is_chosen(entry.state)).map(|entry| entry.range.clone()).collect()
        };
        let names = Dictionary::existing(self.base)?.map(|dictionary| dictionary.names()).transpose()?;
        Ok(WorkingData {
            outbox: ranges_in(State::is_in_outbox),
            holds: ranges_in(|state| state == State::Held),
            quarantined: self.connection.value("SELECT count(delivery) FROM quarantined_ranges", [])?,
            names: names.map_or(0, |names| names.iter().count()),
        })
    }

    /// Deletes the outbox, the holds and the dictionary. Grants, checkpoints and what was spent stay.
    pub fn purge(&self, _: &Exclusive) -> Result<WorkingData> {
        let doomed = self.working_data()?;
        self.atomically(|connection| {
            connection.run("DELETE FROM ranges WHERE state NOT IN ('accepted', 'rejected')", [])?;
            connection.run("DELETE FROM attempts", [])?;
            connection.run("DELETE FROM quarantined_ranges", [])?;
            List::Recovery.clear(connection, None)
        })?;
        Dictionary::existing(self.base)?.map(|dictionary| dictionary.clear()).transpose()?;
        database::scrub(&self.connection)?;
        Ok(doomed)
    }
}
