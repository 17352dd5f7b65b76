//! Backs up, restores and repairs a base while other terrets use it. Nothing here deletes what it replaces.

mod aside;
mod backup;
mod repair;
mod restore;

use std::path::PathBuf;

use terret_base::Base;
use terret_capture::CaptureError;
use terret_core::{Host, Registry};
use terret_erase::Eraser;

pub use aside::set_aside_folder;
pub use backup::Backup;
pub use repair::Moved;
pub use restore::Restored;

/// A result with a [`BackupError`].
pub type Result<T, E = BackupError> = std::result::Result<T, E>;

/// Why a backup, a restore or a repair stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum BackupError {
    #[error(transparent)]
    Store(#[from] terret_base::Error),
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error("`{}` is in the way", .0.display())]
    Occupied(PathBuf),
    #[error("`{}` lies inside the base, and would be lost with it", .0.display())]
    Inside(PathBuf),
    #[error("`{}` is not a whole backup: {why}", path.display())]
    NotABackup { path: PathBuf, why: String },
    #[error("`{}` is damaged: {why}", path.display())]
    Damaged { path: PathBuf, why: String },
}

impl From<std::io::Error> for BackupError {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}

/// Looks after one base.
pub struct Keeper<'a> {
    /// The base.
    pub base: &'a Base,
    /// The machine.
    pub host: &'a Host,
    /// The harnesses.
    pub registry: &'a Registry,
}

impl Keeper<'_> {
    fn eraser<'a>(&'a self, base: &'a Base) -> Eraser<'a> {
        Eraser { base, host: self.host, registry: self.registry }
    }
}
