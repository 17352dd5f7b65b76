//! The sentences by which a user says yes from the chat.
//!
//! A sentence spells out all that it does, and only its hash is kept. So an agent that retells it wrongly gets
//! nothing, and what the user sent is what they read. It works once, in the session that asked for it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use terret_base::database::{Query as _, json_column};
use terret_core::digest;
use terret_memory::Memory;
use terret_model::Status;
use terret_text::single_spaced;

use crate::line::one_line;
use crate::{Ledger, Member, Result, Task, TaskError, Tasks, Via};

const OPENING: &str = "terret confirm ";
const LIFETIME_SECONDS: i64 = 60 * 60;
const ITEM_LIMIT: usize = 10;

/// What only the user can have done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Make these candidates the user's own.
    Protect(Vec<u32>),
    /// Retire these items.
    Drop(Vec<u32>),
    /// Switch protection off.
    Off,
    /// Delete the task.
    Delete,
    /// Approve the record with this id.
    Approve(String),
}

/// Whether a prompt is worth looking up.
pub(crate) fn may_be_one(prompt: &str) -> bool {
    prompt.trim_start().starts_with(OPENING)
}

/// A terminal may break the sentence over lines.
fn hash(sentence: &str) -> String {
    digest([single_spaced(sentence)])
}

impl Tasks<'_> {
    /// The sentence that carries out a request, when the user sends it in the task's current session.
    pub fn issue(&self, task: &Task, request: &Request) -> Result<String> {
        let session = task.current.as_ref().ok_or(TaskError::NoSession)?;
        let code = &uuid::Uuid::new_v4().simple().to_string()[..8];
        let sentence = self.sentence(task, request, code)?;
        self.check_on_the_record(task)?;
        let (transaction, now) = (self.connection.unchecked_transaction()?, self.host.now());
        task.store(&transaction, now)?;
        transaction.run("DELETE FROM confirmations WHERE expires < ?", [now.as_second()])?;
        let (request, expires) = (serde_json::to_string(request)?, now.as_second() + LIFETIME_SECONDS);
        let sql = "INSERT INTO confirmations VALUES (?, ?, ?, ?, ?)";
        transaction.run(sql, (hash(&sentence), &task.id, &session.session_ref, request, expires))?;
        transaction.commit()?;
        Ok(sentence)
    }

    /// Carries out what a prompt confirms, and says what that was. `None` if it confirms nothing.
    pub(crate) fn redeem(
        &self,
        session: Member,
        folder: &Path,
        prompt: &str,
    ) -> Result<Option<&'static str>> {
        let sql =
            "DELETE FROM confirmations WHERE hash = ? AND session = ? AND expires >= ? RETURNING request";
        let parameters = (hash(prompt), &session.session_ref, self.host.now().as_second());
        let found: Option<Request> = self.connection.all(sql, parameters, |row| json_column(row, 0))?.pop();
        let Some(request) = found else { return Ok(None) };
        let task = self.of_session(session, folder)?;
        // What it names may have changed since the user read it.
        let code = prompt.trim_start().strip_prefix(OPENING).and_then(|rest| rest.split(':').next());
        if hash(&self.sentence(&task, &request, code.unwrap_or_default().trim())?) != hash(prompt) {
            return Ok(None);
        }
        Ok(Some(match request {
            Request::Protect(numbers) => {
                self.write(&task, Via::Chat, |writer| writer.verify(&numbers))?;
                "That is now protected, as the user's own word."
            }
            Request::Drop(numbers) => {
                self.drop_items(&task, &numbers, Via::Chat)?;
                "That is dropped, and no longer applies."
            }
            Request::Off => {
                self.write(&task, Via::Chat, |writer| writer.switch(false))?;
                "Protection is off for this task."
            }
            Request::Delete => {
                self.delete(&task)?;
                "The task's ledger is deleted."
            }
            Request::Approve(id) => {
                match Memory::open(self.base)?
                    .approve(&id, self.host.now())?
                    .ok_or(TaskError::NoRecord)?
                    .outcome
                {
                    terret_hub::Outcome::Waiting => "The approval goes to the hub when this turn ends.",
                    _ => "The record is approved.",
                }
            }
        }))
    }

    fn sentence(&self, task: &Task, request: &Request, code: &str) -> Result<String> {
        let wish = match request {
            Request::Protect(numbers) => {
                format!("protect {}", spelled_out(&self.ledger(task)?, numbers, true)?)
            }
            Request::Drop(numbers) => format!("drop {}", spelled_out(&self.ledger(task)?, numbers, false)?),
            Request::Off => "switch protection off for this task".to_owned(),
            Request::Delete => "delete this task's ledger for good".to_owned(),
            Request::Approve(id) => {
                let project = self.project_at(&task.folder)?;
                let memory = Memory::open(self.base)?;
                let record = memory.record(id)?;
                let record = record
                    .filter(|record| {
                        (record.status.is_recalled() || record.status == Status::Candidate)
                            && project.is_some()
                            && record.project == project
                    })
                    .ok_or(TaskError::NoRecord)?;
                // Approval also ends the record that this one is to replace.
                let old = record.supersedes.as_ref().map(|id| memory.record(id)).transpose()?.flatten();
                let old = old.filter(|old| old.status.is_recalled() && old.project == project);
                let replaced =
                    old.map(|old| format!(" In place of: {}", one_line(&old.statement))).unwrap_or_default();
                format!(
                    "approve the record of this {}: {}{replaced}",
                    record.kind,
                    one_line(&record.statement)
                )
            }
        };
        Ok(format!("{OPENING}{code}: {wish}"))
    }
}

fn spelled_out(ledger: &Ledger, numbers: &[u32], with_replaced: bool) -> Result<String> {
    if !(1..=ITEM_LIMIT).contains(&numbers.len()) {
        return Err(TaskError::ItemCount(ITEM_LIMIT));
    }
    let describe = |number: &u32| {
        let item = ledger.active_item(*number)?;
        let replaced =
            item.replaces.iter().filter(|_| with_replaced).filter_map(|old| ledger.active_item(*old).ok());
        let replaced: String = replaced.map(|old| format!(" | in place of: {}", old.text)).collect();
        Ok(format!("the {}: {}{replaced}", item.kind, item.statement()))
    };
    Ok(numbers.iter().map(describe).collect::<Result<Vec<_>>>()?.join(" | and "))
}
