//! The code graph: the definitions in a checkout, and what refers to them.
//!
//! It is built only on request, and holds names, paths and line numbers, never source text.

mod answer;
mod ask;
mod build;
mod link;
mod outline;
mod past;
mod read;
mod render;
mod store;
mod survey;
mod symbols;

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use terret_base::Base;
use terret_base::files::physical;
use terret_core::Host;
use terret_history::{Place, is_excluded};

pub use answer::{Answer, Built, Status};
pub use ask::{DEFAULT_DEPTH, DEFAULT_LIMIT};
pub use store::erase_excluded;

type Result<T, E = GraphError> = std::result::Result<T, E>;

/// Why the graph cannot be built or asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum GraphError {
    #[error("this folder is excluded, so it has no code graph")]
    Excluded,
    #[error("this project has no code graph yet; `terret graph build` makes one")]
    NotBuilt,
    #[error("`{}` is or holds your home, and is no project", .0.display())]
    NoProject(PathBuf),
    #[error("this project has more than {} source files", survey::FILE_LIMIT)]
    TooManyFiles,
    #[error("a symbol's name has 1 to {} characters", symbols::NAME_LIMIT)]
    Name,
    #[error("the {0} must be between 1 and {1}")]
    OutOfRange(&'static str, usize),
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

impl From<rusqlite::Error> for GraphError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Store(error.into())
    }
}

/// The graph of one checkout, which may not be built yet. Each worktree has its own.
pub struct Graph<'a> {
    base: &'a Base,
    host: &'a Host,
    /// The folder that is asked from.
    folder: PathBuf,
    /// The top of the checkout.
    root: PathBuf,
    excluded: Vec<PathBuf>,
    /// `None` until a graph of any checkout is built.
    connection: Option<Connection>,
}

impl<'a> Graph<'a> {
    /// The graph of the checkout that holds this folder. Outside git, that of the nearest folder that has one.
    pub fn open(base: &'a Base, host: &'a Host, folder: &Path) -> Result<Self> {
        erase_excluded(base, host)?;
        let excluded = base.settings()?.excluded_folders().to_vec();
        if is_excluded(folder, &excluded, host) {
            return Err(GraphError::Excluded);
        }
        let (mut root, connection) = (Place::of(folder, host).checkout().to_owned(), store::existing(base)?);
        if let Some(connection) = connection.as_ref().filter(|_| !root.join(".git").exists()) {
            let built = store::folders(connection)?;
            root = root
                .ancestors()
                .find(|above| built.iter().any(|own| own == above))
                .unwrap_or(&root)
                .to_owned();
        }
        Ok(Self { base, host, folder: physical(folder), root, excluded, connection })
    }
}
