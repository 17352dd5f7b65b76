//! Carries out adapters' edits as one transaction, and takes them back.
//!
//! This is the only code that writes a harness's files. Uninstalling removes terret's own parts and
//! never restores a backup, so whatever the user added since survives.

mod apply;
mod error;
mod harness_lock;
mod journal;
mod plan;
mod target;
mod wiring;

use std::path::PathBuf;

use terret_base::{Base, Home, Lock, files};
use terret_core::{Host, Wiring};

pub use error::{InstallError, Result};
pub use plan::{Action, FileChange, Goal, Plan};
pub use wiring::wiring;

use self::journal::Journal;

/// How often to plan again when a harness keeps changing a file.
const ROUNDS: usize = 5;

/// Wires one base into some harnesses.
pub struct Installer<'a> {
    host: &'a Host,
    base: &'a Base,
    wiring: &'a Wiring,
    homes: &'a [Home<'a>],
    folder: PathBuf,
}

impl<'a> Installer<'a> {
    /// An installer for these harnesses.
    pub fn new(host: &'a Host, base: &'a Base, wiring: &'a Wiring, homes: &'a [Home<'a>]) -> Self {
        Self { host, base, wiring, homes, folder: own_folder(host) }
    }

    /// Checks every file and says what would change. Writes nothing.
    pub fn plan(&self, goal: Goal) -> Result<Plan> {
        plan::make(self, goal, Journal::load(&self.folder)?.relocated())
    }

    /// Makes every change, or none.
    pub fn apply(&self, goal: Goal) -> Result<Plan> {
        self.apply_with(goal, &mut |_| Ok(()))
    }

    /// `before_write` lets tests interfere at the last moment.
    fn apply_with(
        &self,
        goal: Goal,
        before_write: &mut dyn FnMut(&std::path::Path) -> std::io::Result<()>,
    ) -> Result<Plan> {
        let first = self.plan(goal)?;
        if first.is_noop() {
            return Ok(first);
        }
        files::create_private_folder(&self.folder)?;
        let _installing = Lock::take(&self.folder.join("lock"), || {})?;
        let mut round = 1;
        loop {
            let harness_locks = harness_lock::take_all(&first.lock_folders)?;
            let plan = self.plan(goal)?;
            match apply::run(&plan, &self.folder, before_write) {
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

/// The program that a harness was last wired to for this base, if it was wired.
pub fn wired_program(host: &Host, base: &Base, harness: &str) -> Result<Option<String>> {
    let mut claims = Journal::load(&own_folder(host))?.claims.into_iter();
    Ok(claims.find(|claim| claim.base == base.path() && claim.harness == harness).map(|claim| claim.program))
}

/// The per-user folder for the journal and the backups. Its name is none that a base can have.
fn own_folder(host: &Host) -> PathBuf {
    terret_base::data_folder(host).join(".install")
}

#[cfg(test)]
mod tests;
