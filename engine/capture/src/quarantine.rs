//! What a change of hub does to capture.

use serde::Serialize;
use terret_aliases::Dictionary;
use terret_base::database::Query as _;

use crate::{Capture, Exclusive, Result};

/// What was ended or set aside.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct SetAside {
    /// The grants that ended.
    pub grants: usize,
    /// The checkpoints that were quarantined.
    pub checkpoints: usize,
    /// The payloads that were.
    pub payloads: usize,
}

impl Capture<'_> {
    /// Ends every grant, since each said where payloads go. With the name of the `earlier` hub, also quarantines the
    /// checkpoints, the outbox and the dictionary. What the user rejected stays so. It can be repeated.
    pub fn leave_hub(&self, _: &Exclusive, earlier: Option<&str>) -> Result<SetAside> {
        let set_aside = self.atomically(|connection| {
            connection.run("DELETE FROM listed_turns", [])?;
            let mut set_aside = SetAside { grants: connection.run("DELETE FROM grants", [])?, ..SetAside::default() };
            let Some(hub) = earlier else { return Ok(set_aside) };
            let sql = "INSERT INTO quarantined_ranges
                       SELECT ?, session_ref, (SELECT json_group_array(turn_key) FROM range_turns WHERE range = id), state, receipt_id, delivery
                       FROM ranges WHERE state = 'accepted' OR delivery NOT NULL";
            connection.run(sql, [hub])?;
            set_aside.checkpoints = connection.run("DELETE FROM ranges WHERE state = 'accepted'", [])?;
            set_aside.payloads = connection.run("DELETE FROM ranges WHERE delivery NOT NULL", [])?;
            Ok(set_aside)
        })?;
        if let Some((hub, dictionary)) = earlier.zip(Dictionary::existing(self.base)?) {
            dictionary.quarantine(hub)?;
        }
        Ok(set_aside)
    }
}
