//! Takes tasks and items out of every byte of the base.

use std::path::Path;

use terret_base::Base;
use terret_base::database::{self, Query as _};
use terret_core::Host;

use crate::change::Writer;
use crate::{DATABASE, Item, Result, Source, Task, TaskError, Tasks, Via, handoff};

impl Tasks<'_> {
    /// Deletes a task with its ledger, even a broken one. Its sessions stay in history.
    pub fn delete(&self, task: &Task) -> Result<()> {
        self.connection.run("DELETE FROM tasks WHERE id = ?", [&task.id])?;
        self.scrub()
    }

    /// Erases the text of items. The chain still holds.
    pub fn erase_items(&self, task: &Task, numbers: &[u32]) -> Result<()> {
        self.erase_where(task, |_| numbers.to_vec())?;
        self.scrub()
    }

    fn erase_where(&self, task: &Task, choose: impl FnOnce(&[Item]) -> Vec<u32>) -> Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        let source = Source::new(Via::Terminal, None);
        let mut writer = Writer::new(&transaction, &task.id, source, self.host.now())?;
        let numbers = choose(writer.ledger.items());
        if !numbers.is_empty() {
            writer.erase(&numbers)?;
        }
        Ok(transaction.commit()?)
    }

    fn erase_sessions(&self, task: &Task, sessions: &[String]) -> Result<()> {
        let is_doomed = |item: &&Item| {
            !item.text.is_empty() && item.source.session_refs().any(|session| sessions.contains(session))
        };
        match self.erase_where(task, |items| items.iter().filter(is_doomed).map(|item| item.number).collect())
        {
            // A broken chain cannot be changed, so it goes whole if it names one of them.
            Err(TaskError::Broken { .. }) => {
                let sql = "DELETE FROM tasks WHERE id IN (SELECT task FROM entries, json_each(?2)
                                                          WHERE task = ?1 AND instr(header, value))";
                self.connection.run(sql, (&task.id, serde_json::to_string(sessions)?))?;
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn scrub(&self) -> Result<()> {
        // A capsule may quote any task.
        handoff::remove_files(self.base)?;
        Ok(database::scrub(&self.connection)?)
    }
}

/// Erases what came from these sessions, and the tasks that have no other session or whose folder is doomed.
pub fn erase(
    base: &Base,
    host: &Host,
    sessions: &[String],
    is_doomed: impl Fn(&Path) -> terret_base::Result<bool>,
) -> terret_base::Result<()> {
    let erase = || -> Result<()> {
        let tasks = Tasks::with(base, host, None)?;
        for task in tasks.all()? {
            let has_other = task.sessions.iter().any(|session| !sessions.contains(&session.session_ref));
            if is_doomed(&task.folder)? || !(has_other || task.sessions.is_empty()) {
                tasks.connection.run("DELETE FROM tasks WHERE id = ?", [&task.id])?;
            } else {
                tasks.erase_sessions(&task, sessions)?;
            }
        }
        for table in ["members", "compactions", "confirmations"] {
            let sql = format!("DELETE FROM {table} WHERE session IN (SELECT value FROM json_each(?))");
            tasks.connection.run(&sql, [serde_json::to_string(sessions)?])?;
        }
        tasks.scrub()
    };
    match base.path().join(DATABASE).exists().then(erase) {
        None | Some(Ok(())) => Ok(()),
        Some(Err(TaskError::Store(error))) => Err(error),
        Some(Err(other)) => Err(std::io::Error::other(other).into()),
    }
}
