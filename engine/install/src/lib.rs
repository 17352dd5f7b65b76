//! Carries out adapters' edits as one transaction, and takes them back.
//!
//! This is the only code that writes a harness's files. Uninstalling removes terret's own parts and
//! never restores a backup, so whatever the user added since survives.

mod apply;
mod error;
mod guidance;
mod harness_lock;
mod journal;
mod plan;
mod site;
mod target;

use std::path::{Path, PathBuf};

use terret_base::{Lock, files};
use terret_core::Host;

pub use error::{InstallError, Result};
pub use guidance::guidance;
pub use plan::{Action, FileChange, Plan, Rewrite};
pub use site::{Reach, Scope, Site, Wired, onboarding_skill};

use self::journal::Journal;

/// How often to plan again when a harness keeps changing a file.
const ROUNDS: usize = 5;

/// What one run is to do.
#[derive(Debug, Clone, Default)]
pub struct Order {
    /// What to put in, or bring up to date.
    pub wire: Vec<Wired>,
    /// What to take out: all that is recorded for these sites, and these edits where they are found.
    pub unwire: Vec<Wired>,
}

impl Order {
    /// Checks every file and says what would change. Writes nothing.
    pub fn plan(&self, host: &Host) -> Result<Plan> {
        plan::make(self, Journal::load(&own_folder(host))?.relocated())
    }

    /// Makes every change, or none.
    pub fn apply(&self, host: &Host) -> Result<Plan> {
        self.apply_with(host, &mut |_| Ok(()))
    }

    /// `before_write` lets tests interfere at the last moment.
    fn apply_with(
        &self,
        host: &Host,
        before_write: &mut dyn FnMut(&Path) -> std::io::Result<()>,
    ) -> Result<Plan> {
        let (first, folder) = (self.plan(host)?, own_folder(host));
        if first.is_noop() {
            return Ok(first);
        }
        files::create_private_folder(&folder)?;
        let _installing = Lock::take(&folder.join("lock"), || {})?;
        let mut round = 1;
        loop {
            let harness_locks = harness_lock::take_all(&first.lock_folders)?;
            let plan = self.plan(host)?;
            match apply::run(&plan, &folder, before_write) {
                Err(InstallError::KeepsChanging(_)) if round < ROUNDS => round += 1,
                Err(error) => return Err(error),
                Ok(()) => {
                    // A lock may lie in a folder that is to go.
                    drop(harness_locks);
                    apply::tidy(&plan);
                    return Ok(plan);
                }
            }
        }
    }
}

/// All that is wired, for every base, with the edits as they were made.
pub fn recorded(host: &Host) -> Result<Vec<Wired>> {
    let mut all: Vec<Wired> = Vec::new();
    for claim in Journal::load(&own_folder(host))?.claims {
        match all.iter_mut().find(|wired| wired.site.is_same_place(&claim.site)) {
            Some(wired) => wired.edits.push(claim.edit),
            None => all.push(Wired { site: claim.site, edits: vec![claim.edit] }),
        }
    }
    Ok(all)
}

/// The per-user folder for the journal and the backups. Its name is none that a base can have.
/// The database that records what was wired, for every base.
pub fn journal_file(host: &Host) -> PathBuf {
    own_folder(host).join(journal::FILE)
}

fn own_folder(host: &Host) -> PathBuf {
    terret_base::data_folder(host).join(".install")
}

#[cfg(test)]
mod tests;
