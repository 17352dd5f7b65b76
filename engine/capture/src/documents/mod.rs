//! The folder of documents. Its grant stands beside the harnesses' under an id of its own, and each chunk is a
//! range of one turn, so the gate, attempts, budget, holds and outbox are those of sessions.

mod excerpt;
mod plan;
mod survey;

use std::path::PathBuf;

use serde_json::Value;
use terret_base::database::Query as _;
use terret_hub::Doomed;
use terret_model::Payload;

pub(crate) use self::excerpt::{Excerpt, LastRead};
pub(crate) use self::plan::DocumentBacklog;
pub use self::plan::{DocumentState, DocumentStatus};
pub(crate) use self::survey::Document;
use crate::attempts::Attempts;
use crate::{Capture, CaptureError, Exclusive, Grant, Result, ranges};

/// What stands for the folder of documents where a harness's id would.
pub const DOCUMENTS: &str = "documents";

impl Capture<'_> {
    /// The folder that the settings name, with links resolved.
    pub fn documents_folder(&self) -> Result<Option<PathBuf>> {
        let settings = self.base.settings()?;
        let folder = settings.documents_folder().map(|folder| folder.strip_prefix("~").unwrap_or(folder));
        Ok(folder.map(|folder| terret_base::files::physical(&self.host.home().join(folder))))
    }

    /// The folder's grant, even if it is paused.
    pub fn documents_grant(&self) -> Result<Option<Grant>> {
        Ok(self.grants()?.into_iter().find(|grant| grant.folder.is_some()))
    }

    /// The grant under which documents may be prepared or sent now.
    pub fn permit_documents(&self) -> Result<Grant> {
        let grant = self.documents_grant()?.ok_or(CaptureError::DocumentsNotGranted)?;
        if self.is_paused(&grant)? { Err(CaptureError::Paused) } else { Ok(grant) }
    }

    /// Whether a grant is for a folder that the settings no longer lead to.
    pub(crate) fn has_moved(&self, grant: &Grant) -> bool {
        // Settings that cannot be read stop every packet, and must not stop a pause or a revocation.
        grant.folder.is_some() && self.documents_folder().is_ok_and(|folder| folder != grant.folder)
    }

    /// What the model would be given for each chunk that is due, of one file or of all.
    pub fn document_inputs(&self, name: Option<&str>) -> Result<Vec<Value>> {
        let (grant, backlogs) = self.named_backlogs(name)?;
        let (mut inputs, last_read) = (Vec::new(), LastRead::default());
        for backlog in &backlogs {
            for due in backlog.open_ranges() {
                inputs.push(self.chunk_packet(&grant, &backlog.document, due, &last_read)?.as_input());
            }
        }
        Ok(inputs)
    }

    /// Lifts the holds of one file or of all, or with `skip` settles those chunks without keeping anything.
    /// Returns how many there were.
    pub fn retry_documents(&self, _: &Exclusive, name: Option<&str>, skip: bool) -> Result<usize> {
        let (grant, backlogs) = self.named_backlogs(name)?;
        let (mut count, last_read) = (0, LastRead::default());
        for backlog in &backlogs {
            for due in backlog.ranges.iter().filter(|due| due.is_held()) {
                let packet = self.chunk_packet(&grant, &backlog.document, due, &last_read)?;
                if skip {
                    self.permit_documents()?;
                    let wrapped =
                        packet.wrap(Payload::empty(packet.range.clone(), "The user skipped this chunk."))?;
                    self.deliver(self.freeze(&packet, &wrapped, true)?)?.receipt_id()?;
                } else {
                    self.atomically(|connection| {
                        Attempts::forget(connection, &packet.input())?;
                        due.entry.iter().try_for_each(|entry| ranges::release(connection, entry.id))
                    })?;
                }
                count += 1;
            }
        }
        Ok(count)
    }

    fn named_backlogs(&self, name: Option<&str>) -> Result<(Grant, Vec<DocumentBacklog>)> {
        let grant = self.documents_grant()?.ok_or(CaptureError::DocumentsNotGranted)?;
        let mut backlogs = self.document_backlogs(&grant)?;
        if let Some(name) = name {
            backlogs.retain(|backlog| backlog.document.file.name == name);
            backlogs.first().ok_or_else(|| CaptureError::NoDocument(terret_text::shorten(name, 80)))?;
        }
        Ok((grant, backlogs))
    }

    /// What erasing a file of the folder takes. The file itself may be gone.
    pub fn doomed_document(&self, name: &str) -> Result<Doomed> {
        let folder = self.documents_folder()?.ok_or(CaptureError::NoFolder)?;
        let reference = survey::reference(&folder, name);
        let sql = "SELECT turn_key FROM range_turns JOIN ranges ON id = range WHERE session_ref = ?1
                   UNION SELECT value FROM documents, json_each(chunks) WHERE ref = ?1";
        let turn_keys: Vec<String> = self.connection.all(sql, [&reference], |row| row.get(0))?;
        if turn_keys.is_empty() && !folder.join(name).is_file() && !self.is_forgotten(&reference)? {
            return Err(CaptureError::NoDocument(terret_text::shorten(name, 80)));
        }
        Ok(Doomed { sessions: vec![reference], turn_keys, ..Doomed::default() })
    }

    /// Keeps these files out from now on, whatever they come to hold.
    pub fn forget_documents(&self, _: &Exclusive, doomed: &Doomed) -> Result<()> {
        let [references, ..] = doomed.parameters();
        self.connection
            .run("INSERT OR IGNORE INTO forgotten_documents SELECT value FROM json_each(?)", [references])?;
        Ok(())
    }

    /// The documents' part of an erasure. A project takes its folder's grant with it.
    pub(crate) fn erase_documents(&self, doomed: &Doomed) -> Result<()> {
        let [references, _, projects] = doomed.parameters();
        let is_doomed = |grant: &Grant| grant.sole_project().is_some_and(|id| doomed.projects.contains(id));
        if self.documents_grant()?.is_some_and(|grant| is_doomed(&grant)) {
            self.revoke(DOCUMENTS)?;
        }
        let sql = "DELETE FROM documents WHERE ref IN (SELECT value FROM json_each(?)) OR project IN (SELECT value FROM json_each(?))";
        self.connection.run(sql, [&references, &projects])?;
        let sql = "DELETE FROM ranges WHERE harness = ? AND delivery ->> '$.project.id' IN (SELECT value FROM json_each(?))";
        self.connection.run(sql, [DOCUMENTS, &projects])?;
        Ok(())
    }
}
