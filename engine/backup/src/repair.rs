//! Sets damaged databases aside. Whatever next needs one makes it anew.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use terret_base::{Stillness, database};
use terret_erase::Erasures;
use terret_history::History;
use terret_memory::Memory;
use terret_model::{ProjectRef, Record, Source};

use crate::aside::move_database;
use crate::{Keeper, Result};

/// A database that was damaged.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// Where it lay.
    pub from: PathBuf,
    /// Where it lies now.
    pub to: PathBuf,
}

impl Keeper<'_> {
    /// Sets aside those of these databases that are damaged.
    pub fn set_damaged_aside(&self, _: &Stillness, databases: &[PathBuf]) -> Result<Vec<Moved>> {
        self.move_damaged(databases, &self.new_aside())
    }

    /// Makes the search index anew, and sees that the new databases keep out what the old ones did.
    pub fn rebuild(&self, on_wait: impl Fn()) -> Result<()> {
        let mut history = History::open(self.base, self.host)?;
        self.eraser(self.base).erase_again(&mut history, &Erasures::of(self.base)?, on_wait)?;
        Ok(history.rebuild_index()?)
    }

    /// Gives the records of the projects that a new archive does not know to those that it has in their
    /// place, as told by the sessions that they cite. A name alone could be a namesake's.
    pub fn reunite_records(&self, history: &History) -> Result<()> {
        let (mut memory, projects) = (Memory::open(self.base)?, history.projects()?);
        let projects: Vec<&ProjectRef> = projects.iter().map(|listed| &listed.project.reference).collect();
        let by_id = |id: &String| projects.iter().copied().find(|project| project.id == *id);
        let of_session: HashMap<String, Option<String>> =
            history.sessions()?.into_iter().map(|session| (session.session_ref, session.project)).collect();
        let mut lost: HashMap<String, Vec<Record>> = HashMap::new();
        for record in memory.list(None)? {
            if let Some(id) = record.project.clone().filter(|id| by_id(id).is_none()) {
                lost.entry(id).or_default().push(record);
            }
        }
        for (id, records) in &lost {
            let cited = records.iter().flat_map(|record| &record.sources).find_map(|source| match source {
                Source::Turn(turn) => by_id(of_session.get(&turn.session_ref)?.as_ref()?),
                _ => None,
            });
            cited
                .map(|project| memory.move_records(id, project, self.host))
                .transpose()
                .map_err(terret_capture::CaptureError::from)?;
        }
        Ok(())
    }

    pub(crate) fn move_damaged(&self, databases: &[PathBuf], folder: &Path) -> Result<Vec<Moved>> {
        let mut moved = Vec::new();
        for path in databases {
            if database::damage(path)?.is_some() {
                moved.push(Moved { from: path.clone(), to: move_database(path, folder)? });
            }
        }
        Ok(moved)
    }
}
