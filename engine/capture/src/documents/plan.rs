//! Where each file stands, and which of its chunks are due.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use terret_memory::Memory;
use terret_model::{Source, Status};

use super::Document;
use crate::plan::Due;
use crate::ranges::{self, Entry, State};
use crate::{Capture, Grant, Result};

/// Where a file stands as a whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DocumentState {
    /// Every chunk is settled.
    #[default]
    Done,
    /// Some are still to be prepared.
    Pending,
    /// Some wait in the outbox.
    Queued,
    /// Some have used their attempts, and wait for the user.
    Held,
    /// All of its text is another file's too.
    Duplicate,
    /// It has no text.
    Empty,
    /// It is no document that terret takes.
    Unsupported,
    /// It cannot be read.
    Refused,
    /// The user erased it.
    Forgotten,
}

/// Where one entry of the folder stands.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DocumentStatus {
    /// Its name.
    pub name: String,
    /// What names it in payloads and records.
    pub document_ref: String,
    /// Its state.
    pub state: DocumentState,
    /// Why, without quoting it.
    pub reason: Option<String>,
    /// Its chunks, without those that another file has brought.
    pub chunks: usize,
    /// Those that are settled.
    pub done: usize,
    /// Those in the outbox.
    pub queued: usize,
    /// Those still to be prepared.
    pub pending: usize,
    /// Those that wait for the user.
    pub held: usize,
    /// Its records, candidates aside.
    pub records: usize,
    /// Its records that lack evidence or a clear owner, and are not recalled.
    pub candidates: usize,
}

/// What is left to do in one file.
pub(crate) struct DocumentBacklog {
    pub(crate) document: Document,
    /// The held ones included.
    pub(crate) ranges: Vec<Due>,
    status: DocumentStatus,
}

impl DocumentBacklog {
    pub(crate) fn open_ranges(&self) -> Vec<&Due> {
        self.ranges.iter().filter(|due| !due.is_held()).collect()
    }
}

/// What planning needs to know of all files.
struct Planner {
    claims: HashMap<String, Entry>,
    in_hub: HashSet<String>,
    /// The file that answers for each chunk, by ref. Text that several hold is paid for once.
    owners: HashMap<String, String>,
    names: HashMap<String, String>,
}

impl Capture<'_> {
    /// Each entry of the folder of a grant, which may be one that is only being reviewed.
    pub fn documents(&self, grant: &Grant) -> Result<Vec<DocumentStatus>> {
        let mut files: Vec<_> =
            self.document_backlogs(grant)?.into_iter().map(|backlog| backlog.status).collect();
        for record in Memory::open(self.base)?.list(grant.sole_project().map(String::as_str))? {
            let Some(Source::Document(source)) = record.sources.first() else { continue };
            if let Some(file) = files.iter_mut().find(|file| file.document_ref == source.document_ref) {
                *if record.status == Status::Candidate { &mut file.candidates } else { &mut file.records } +=
                    1;
            }
        }
        Ok(files)
    }

    pub(crate) fn document_backlogs(&self, grant: &Grant) -> Result<Vec<DocumentBacklog>> {
        let documents = self.survey(grant)?;
        let keys: Vec<String> = documents.iter().flat_map(|own| own.keys.iter().flatten().cloned()).collect();
        let entries: HashMap<_, _> =
            ranges::claimants(&self.connection, &keys)?.into_iter().map(|row| (row.id, row)).collect();
        let claimed = |(key, id)| Some((key, entries.get(&id)?.clone()));
        let holdings = self.authority.hub().holdings(&keys)?;
        let mut planner = Planner {
            claims: ranges::claims(&self.connection)?.into_iter().filter_map(claimed).collect(),
            in_hub: holdings.into_iter().flat_map(|held| held.turns).map(|chunk| chunk.key).collect(),
            owners: HashMap::new(),
            names: documents.iter().map(|own| (own.reference.clone(), own.file.name.clone())).collect(),
        };
        for document in &documents {
            for key in document.keys.iter().flatten() {
                let came_first = planner
                    .claims
                    .get(key)
                    .is_some_and(|entry| entry.range.session_ref == document.reference);
                if came_first || !planner.owners.contains_key(key) {
                    planner.owners.insert(key.clone(), document.reference.clone());
                }
            }
        }
        Ok(documents.into_iter().map(|document| planner.backlog(document)).collect())
    }
}

impl Planner {
    fn backlog(&self, document: Document) -> DocumentBacklog {
        let (name, document_ref) = (document.file.name.clone(), document.reference.clone());
        let mut status = DocumentStatus { name, document_ref, ..DocumentStatus::default() };
        let (mut ranges, mut seen, mut original) = (Vec::new(), HashSet::new(), None);
        for (number, key) in (1..).zip(document.keys.iter().flatten()).filter(|(_, key)| seen.insert(*key)) {
            if let Some(owner) = self.owners.get(key).filter(|owner| **owner != document.reference) {
                original = self.names.get(owner);
                continue;
            }
            status.chunks += 1;
            match self.claims.get(key) {
                Some(entry) if entry.state.is_in_outbox() => status.queued += 1,
                entry
                    if self.in_hub.contains(key) || entry.is_some_and(|entry| entry.state.is_prepared()) =>
                {
                    status.done += 1
                }
                entry => {
                    let hold = entry.filter(|entry| entry.state == State::Held);
                    *if hold.is_some() { &mut status.held } else { &mut status.pending } += 1;
                    let reason = |hold: &Entry| Some(format!("chunk {number}: {}", hold.reason.as_ref()?));
                    status.reason = status.reason.or(hold.and_then(reason));
                    ranges.push(Due::of_chunk(number, key, entry.cloned()));
                }
            }
        }
        (status.state, status.reason) = match (document.file.unsupported(), &document.keys, original) {
            (Some(reason), ..) => (DocumentState::Unsupported, Some(reason.to_owned())),
            _ if document.is_forgotten => (DocumentState::Forgotten, None),
            (_, Err(reason), _) => (DocumentState::Refused, Some(reason.clone())),
            (.., Some(name)) if status.chunks == 0 => {
                (DocumentState::Duplicate, Some(format!("its text is in {name}")))
            }
            _ if status.chunks == 0 => (DocumentState::Empty, None),
            _ if status.held > 0 => (DocumentState::Held, status.reason),
            _ if status.pending > 0 => (DocumentState::Pending, None),
            _ if status.queued > 0 => (DocumentState::Queued, None),
            _ => (DocumentState::Done, None),
        };
        DocumentBacklog { document, ranges, status }
    }
}
