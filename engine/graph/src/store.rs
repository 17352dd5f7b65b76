//! `graph.db`. All of it can be built again from the code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use terret_base::database::{self, Durability, Query as _};
use terret_base::{Base, Result};
use terret_core::{Host, digest};
use terret_history::is_excluded;

const FILE: &str = "graph.db";

const MIGRATIONS: &[&str] = &["
    CREATE TABLE graphs (
        id INTEGER PRIMARY KEY,
        folder TEXT NOT NULL UNIQUE,
        built_at TEXT NOT NULL,
        exclusions TEXT NOT NULL -- a hash of the excluded folders that it was last checked against
    ) STRICT;
    CREATE TABLE files (
        graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
        path TEXT NOT NULL,
        stamp TEXT NOT NULL,
        hash TEXT NOT NULL,
        problem TEXT,
        outline TEXT NOT NULL,
        PRIMARY KEY (graph, path)
    ) STRICT;
    CREATE TABLE symbols (
        graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
        id INTEGER NOT NULL,
        name TEXT NOT NULL, -- with its owners before it, and dots between them
        kind TEXT NOT NULL,
        path TEXT NOT NULL,
        line INTEGER NOT NULL,
        end_line INTEGER NOT NULL,
        PRIMARY KEY (graph, id)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE links (
        graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
        source INTEGER NOT NULL,
        target INTEGER NOT NULL,
        line INTEGER NOT NULL,
        certain INTEGER NOT NULL,
        PRIMARY KEY (graph, source, target)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX links_by_target ON links (graph, target, line, certain);
"];

pub(crate) fn open(base: &Base) -> Result<Connection> {
    database::open(&base.file(FILE)?, MIGRATIONS, Durability::Redoable)
}

pub(crate) fn existing(base: &Base) -> Result<Option<Connection>> {
    base.path().join(FILE).exists().then(|| open(base)).transpose()
}

pub(crate) fn folders(connection: &Connection) -> Result<Vec<PathBuf>> {
    connection.all("SELECT folder FROM graphs", [], |row| Ok(row.get::<_, String>(0)?.into()))
}

pub(crate) fn digest_of(excluded: &[PathBuf]) -> String {
    digest(excluded.iter().map(|folder| folder.as_os_str().as_encoded_bytes()))
}

/// Erases each graph that holds anything of an excluded folder.
pub fn erase_excluded(base: &Base, host: &Host) -> Result<()> {
    if !base.path().join(FILE).exists() {
        return Ok(());
    }
    let settings = base.settings()?;
    let excluded = settings.excluded_folders();
    if excluded.is_empty() {
        return Ok(());
    }
    let (connection, rules) = (open(base)?, digest_of(excluded));
    let sql = "SELECT id, folder FROM graphs WHERE exclusions != ?";
    let unchecked: Vec<(i64, String)> = connection.all(sql, [&rules], |row| row.try_into())?;
    let mut has_erased = false;
    for (id, root) in unchecked {
        let root = Path::new(&root);
        let paths: Vec<String> =
            connection.all("SELECT path FROM files WHERE graph = ?", [id], |row| row.get(0))?;
        let mut folders: BTreeSet<&Path> = paths.iter().filter_map(|path| Path::new(path).parent()).collect();
        folders.insert(Path::new(""));
        // A worktree that is gone can no longer tell whose it was.
        if !root.exists() || folders.iter().any(|folder| is_excluded(&root.join(folder), excluded, host)) {
            has_erased |= connection.run("DELETE FROM graphs WHERE id = ?", [id])? > 0;
        } else {
            connection.run("UPDATE graphs SET exclusions = ? WHERE id = ?", (&rules, id))?;
        }
    }
    if has_erased { database::scrub(&connection) } else { Ok(()) }
}

/// What tells whether a file has changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Version {
    /// Its size and time.
    pub(crate) stamp: String,
    pub(crate) hash: String,
}

/// One graph, which stays as it is while another process builds.
pub(crate) struct Snapshot<'a> {
    pub(crate) connection: Transaction<'a>,
    pub(crate) id: i64,
    pub(crate) built_at: Timestamp,
}

impl<'a> Snapshot<'a> {
    /// `None` if the checkout has no graph.
    pub(crate) fn of(connection: Option<&'a Connection>, root: &Path) -> Result<Option<Self>> {
        let Some(connection) = connection else { return Ok(None) };
        let connection = Transaction::new_unchecked(connection, TransactionBehavior::Deferred)?;
        let sql = "SELECT id, built_at FROM graphs WHERE folder = ?";
        let found = connection.first(sql, [root.to_string_lossy()], |row| row.try_into())?;
        Ok(found.map(|(id, built_at)| Self { connection, id, built_at }))
    }

    pub(crate) fn versions(&self) -> Result<BTreeMap<String, Version>> {
        let rows =
            self.connection.all("SELECT path, stamp, hash FROM files WHERE graph = ?", [self.id], |row| {
                Ok((row.get(0)?, Version { stamp: row.get(1)?, hash: row.get(2)? }))
            })?;
        Ok(rows.into_iter().collect())
    }
}
