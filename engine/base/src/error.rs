use std::path::PathBuf;

/// A result with a storage [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of terret's own storage.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("a database of the base failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the hub's database failed: {0}")]
    HubDatabase(String),
    #[error("a database of the base holds a value that cannot be read: {0}")]
    Stored(#[from] serde_json::Error),
    #[error("it is deleted, but another process is still reading the old pages, so they are not wiped yet")]
    StillRead,
    #[error("cannot open the database `{}`: {cause}", path.display())]
    Open { path: PathBuf, cause: rusqlite::Error },
    #[error("`{}` was written by a newer terret (format {found}; this one reads up to {known})", path.display())]
    Newer { path: PathBuf, found: usize, known: usize },
    #[error("cannot use `{}`, line {line}: {message}", path.display())]
    Settings { path: PathBuf, line: usize, message: String },
    #[error(
        "`{0}` cannot name a base: use up to 40 letters, digits, `-` and `_`, with no `-` at an end, or give a path"
    )]
    BaseName(String),
    #[error("cannot make a base here, since `{}` is in the way", .0.display())]
    Occupied(PathBuf),
    #[error("the name `{name}` is held by the base in `{}`", path.display())]
    NameTaken { name: String, path: PathBuf },
    #[error("the path `{}` is not valid Unicode, so it cannot be stored", .0.display())]
    NotUnicode(PathBuf),
}

impl Error {
    /// Whether the cause is a damaged database, and not the disk or another process.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Database(cause) | Self::Open { cause, .. } if crate::database::is_damage(cause))
    }
}
