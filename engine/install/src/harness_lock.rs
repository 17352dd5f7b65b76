//! The lock that a harness takes to rewrite its own file: a folder that exists while it is held.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{InstallError, Result};

/// A holder touches its lock every few seconds, so one that is older than this was left by a crash.
const ABANDONED_AFTER: Duration = Duration::from_secs(15);
const PATIENCE: Duration = Duration::from_secs(25);

pub(crate) struct HarnessLock(PathBuf);

/// Takes the locks, in a fixed order. Where the parent folder is missing, no harness is running.
pub(crate) fn take_all(folders: &BTreeSet<PathBuf>) -> Result<Vec<HarnessLock>> {
    folders
        .iter()
        .filter(|folder| folder.parent().is_some_and(Path::exists))
        .map(|folder| take(folder))
        .collect()
}

fn take(folder: &Path) -> Result<HarnessLock> {
    let start = Instant::now();
    loop {
        match fs_err::create_dir(folder) {
            Ok(()) => return Ok(HarnessLock(folder.to_owned())),
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause.into()),
            Err(_) if start.elapsed() > PATIENCE => return Err(InstallError::Locked(folder.to_owned())),
            Err(_) => {}
        }
        let age = std::fs::metadata(folder)
            .and_then(|lock| lock.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age < ABANDONED_AFTER) || std::fs::remove_dir(folder).is_err() {
            std::thread::sleep(Duration::from_millis(25));
        }
    }
}

impl Drop for HarnessLock {
    fn drop(&mut self) {
        // A lock that stays is taken over as abandoned.
        let _ = std::fs::remove_dir(&self.0);
    }
}
