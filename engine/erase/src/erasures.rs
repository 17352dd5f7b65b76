//! What a base has erased, as hashes and ids. It is kept apart from the stores, so that it outlasts the
//! restore or the loss of one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use terret_base::Base;
use terret_capture::Result;
use terret_history::History;
use terret_hub::{Doomed, Hub};

use crate::{Eraser, Target};

const FACT: &str = "erasures";

/// What must not come back. Excluded folders are in the settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Erasures {
    /// What history keeps out: sessions' refs, and hashes of their turns.
    pub(crate) history: BTreeSet<String>,
    pub(crate) documents: BTreeSet<String>,
    pub(crate) records: BTreeSet<String>,
}

impl Erasures {
    /// Those of a base.
    pub fn of(base: &Base) -> terret_base::Result<Self> {
        Ok(base.remembered(FACT)?.unwrap_or_default())
    }

    /// These and those.
    pub fn with(self, other: &Self) -> Self {
        Self {
            history: &self.history | &other.history,
            documents: &self.documents | &other.documents,
            records: &self.records | &other.records,
        }
    }

    /// Adds them to those of a base.
    pub fn keep_in(&self, base: &Base) -> terret_base::Result<()> {
        base.remember(FACT, Some(&Self::of(base)?.with(self)))
    }
}

impl Eraser<'_> {
    /// Erases whichever of these the stores hold, and has them keep all of these out.
    pub fn erase_again(&self, history: &mut History, erased: &Erasures, on_wait: impl Fn()) -> Result<()> {
        for session in history.sessions()? {
            if erased.history.contains(&session.session_ref) {
                self.erase(history, &Target::Session(Box::new(session)), &on_wait)?;
            }
        }
        history.keep_out(&erased.history)?;
        if !erased.documents.is_empty() {
            let documents =
                Doomed { sessions: erased.documents.iter().cloned().collect(), ..Doomed::default() };
            self.erase(history, &Target::Document(documents), &on_wait)?;
        }
        let hub = Hub::embedded(self.base)?;
        for id in &erased.records {
            if hub.record(id)?.is_some() {
                self.erase_record(history, id, &on_wait)?;
            }
        }
        Ok(())
    }
}
