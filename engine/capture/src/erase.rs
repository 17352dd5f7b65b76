//! Takes sessions out of the outbox and the record of ranges.

use terret_base::database::{self, Query as _};
use terret_hub::Doomed;

use crate::{Capture, Exclusive, Result};

impl Capture<'_> {
    /// Erases every range of these sessions, frozen payloads included, from every byte of the file.
    pub fn erase(&mut self, _: &Exclusive, doomed: &Doomed) -> Result<()> {
        let [sessions, turn_keys, _] = doomed.parameters();
        let sql = "DELETE FROM ranges WHERE session_ref IN (SELECT value FROM json_each(?))
                   OR id IN (SELECT range FROM range_turns WHERE turn_key IN (SELECT value FROM json_each(?)))";
        self.connection.run(sql, [sessions, turn_keys])?;
        Ok(database::scrub(&self.connection)?)
    }
}
