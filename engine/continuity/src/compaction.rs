//! Snapshots of the last compactions.

use jiff::Timestamp;
use serde::Serialize;
use terret_base::database::{Query as _, json_column};

use crate::{Member, Result, Task, Tasks, Via};

const KEPT: usize = 3;

/// A task as it stood at one compaction.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Compaction {
    /// The session that was compacted.
    pub session_ref: String,
    /// When it began.
    pub at: Timestamp,
    /// The numbers of the items that were active.
    pub items: Vec<u32>,
    /// The harness went on from it.
    pub finished: bool,
}

/// How far a compaction has come. A harness may leave out any of these, and swap the last two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Begun = 0,
    Ended = 1,
    Restored = 2,
}

impl Tasks<'_> {
    /// The last three, the oldest first.
    pub fn compactions(&self, task: &Task) -> Result<Vec<Compaction>> {
        let sql = "SELECT session, at, items, stage > 0 FROM compactions WHERE task = ? ORDER BY id";
        Ok(self.connection.all(sql, [&task.id], |row| {
            Ok(Compaction {
                session_ref: row.get(0)?,
                at: row.get(1)?,
                items: json_column(row, 2)?,
                finished: row.get(3)?,
            })
        })?)
    }

    pub(crate) fn note_compaction(&self, task: &Task, session: &Member, stage: Stage) -> Result<()> {
        self.write(task, Via::Agent, |writer| {
            let sql = "UPDATE compactions SET stage = ?2
                       WHERE id = (SELECT max(id) FROM compactions WHERE session = ?1) AND stage < ?2";
            if writer.connection.run(sql, (&session.session_ref, stage as u8))? > 0 || stage == Stage::Ended {
                return Ok(());
            }
            let items: serde_json::Value = writer.ledger.active().iter().map(|item| item.number).collect();
            let row = (&task.id, &session.session_ref, self.host.now(), items.to_string(), stage as u8);
            writer.connection.run("INSERT INTO compactions VALUES (NULL, ?, ?, ?, ?, ?)", row)?;
            let sql = "DELETE FROM compactions WHERE task = ?1
                       AND id NOT IN (SELECT id FROM compactions WHERE task = ?1 ORDER BY id DESC LIMIT ?2)";
            writer.connection.run(sql, (&task.id, KEPT))?;
            Ok(())
        })
    }
}
