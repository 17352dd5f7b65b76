//! Whether a record's sources are still what they were.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use terret_base::Result;
use terret_history::{History, Place};
use terret_model::{Record, Source, Status};

use crate::files;

/// Compares sources with this machine's files and history. It reads each file once, and writes nothing.
#[derive(Default)]
pub struct Freshness<'a> {
    /// A served hub has none, and sees no change.
    history: Option<&'a History>,
    checkouts: RefCell<HashMap<String, Option<PathBuf>>>,
    hashes: RefCell<HashMap<PathBuf, Option<String>>>,
}

impl<'a> Freshness<'a> {
    /// The project at this place is compared with that checkout, and another with its main one.
    pub fn new(history: &'a History, place: &Place) -> Result<Self> {
        let here = history
            .find_project(place)?
            .map(|project| (project.reference.id, Some(place.checkout().to_owned())));
        Ok(Self {
            history: Some(history),
            checkouts: RefCell::new(here.into_iter().collect()),
            hashes: RefCell::default(),
        })
    }

    /// The sources that have changed or gone.
    pub fn changed<'r>(&self, record: &'r Record) -> Result<Vec<&'r Source>> {
        let mut changed = Vec::new();
        for source in &record.sources {
            let was_never_hashed = matches!(source, Source::File(file) if file.hash.is_empty());
            let is_same = self.now(record, source)?.is_some_and(|now| was_never_hashed || now == *source);
            changed.extend((!is_same).then_some(source));
        }
        Ok(changed)
    }

    /// The record, stale if a source has changed. A dispute says more, and stays.
    pub fn as_it_stands(&self, mut record: Record) -> Result<Record> {
        if matches!(record.status, Status::Contextual | Status::Approved)
            && !self.changed(&record)?.is_empty()
        {
            record.status = Status::Stale;
        }
        Ok(record)
    }

    /// The sources as they are now, without those that have gone.
    pub fn current_sources(&self, record: &Record) -> Result<Vec<Source>> {
        record.sources.iter().filter_map(|source| self.now(record, source).transpose()).collect()
    }

    /// What this machine cannot see counts as unchanged.
    fn now(&self, record: &Record, source: &Source) -> Result<Option<Source>> {
        let mut source = source.clone();
        if let Source::Turn(turn) = &mut source
            && let Some(history) = self.history
            && let Some(head) = history.turn_head_by_key(&turn.turn_key)?
        {
            turn.turn_digest = head.digest;
            return Ok((!head.rewound).then_some(source));
        }
        if let Source::File(file) = &mut source
            && let Some(checkout) = record.project.as_deref().and_then(|project| self.checkout(project))
        {
            let Some(hash) = self.hash(&checkout, &file.path) else { return Ok(None) };
            file.hash = hash;
        }
        Ok(Some(source))
    }

    fn checkout(&self, project: &str) -> Option<PathBuf> {
        let find = || {
            self.history?.project(project).ok().map(|project| project.folder).filter(|folder| folder.is_dir())
        };
        self.checkouts.borrow_mut().entry(project.to_owned()).or_insert_with(find).clone()
    }

    fn hash(&self, checkout: &Path, path: &str) -> Option<String> {
        let mut hashes = self.hashes.borrow_mut();
        hashes.entry(checkout.join(path)).or_insert_with_key(|file| files::hash(file, checkout).ok()).clone()
    }
}
