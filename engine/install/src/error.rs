use std::path::PathBuf;

use terret_core::edit::EditError;

/// A result with an [`InstallError`].
pub type Result<T, E = InstallError> = std::result::Result<T, E>;

/// Why nothing was changed. Only [`RollbackFailed`](Self::RollbackFailed) leaves a file changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum InstallError {
    #[error("cannot edit `{}`, {cause}", path.display())]
    Edit { path: PathBuf, cause: EditError },
    #[error("cannot edit `{}`: {reason}", path.display())]
    Unfit { path: PathBuf, reason: String },
    #[error("the name `{server}` is held by the base in `{}`", base.display())]
    NameTaken { server: String, base: PathBuf },
    #[error("the hooks of the base in `{}` already act there, in {harness}", base.display())]
    Overlap { base: PathBuf, harness: String },
    #[error("another program keeps changing `{}`", .0.display())]
    KeepsChanging(PathBuf),
    #[error("the harness does not release its lock `{}`", .0.display())]
    Locked(PathBuf),
    #[error("{cause}; and `{}` could not be put back ({second}); its earlier text is in `{}`", path.display(), backups.display())]
    RollbackFailed { cause: Box<InstallError>, path: PathBuf, second: std::io::Error, backups: PathBuf },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}
