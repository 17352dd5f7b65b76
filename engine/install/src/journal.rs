//! The per-user record of what was written, and of which bases and harnesses still need it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::Result;
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::files::physical;
use terret_core::Edit;
use terret_core::edit::Traces;

use crate::Site;

pub(crate) const FILE: &str = "journal.db";

const MIGRATIONS: &[&str] = &["
    CREATE TABLE claims (body TEXT NOT NULL) STRICT;
    CREATE TABLE files (path TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
    CREATE TABLE folders (path TEXT PRIMARY KEY) STRICT;
"];

/// It is small, so it is read and written whole. Its paths are physical.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Journal {
    pub(crate) claims: Vec<Claim>,
    pub(crate) files: BTreeMap<PathBuf, FileFacts>,
    /// The folders that terret made.
    pub(crate) folders: BTreeSet<PathBuf>,
}

/// One base, in one harness, needs this part of this file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) site: Site,
    pub(crate) file: PathBuf,
    pub(crate) edit: Edit,
}

impl Claim {
    pub(crate) fn is_same_part(&self, other: &Self) -> bool {
        self.file == other.file && self.edit.change.slot() == other.edit.change.slot()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileFacts {
    /// terret made the file.
    pub(crate) created: bool,
    pub(crate) traces: Traces,
}

impl Journal {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        if !folder.join(FILE).exists() {
            return Ok(Self::default());
        }
        let connection = open(folder)?;
        let files = connection.all("SELECT path, body FROM files", [], |row| {
            Ok((json_column(row, 0)?, json_column(row, 1)?))
        })?;
        Ok(Self {
            claims: connection
                .all("SELECT body FROM claims ORDER BY rowid", [], |row| json_column(row, 0))?,
            files: files.into_iter().collect(),
            folders: connection
                .all("SELECT path FROM folders", [], |row| json_column(row, 0))?
                .into_iter()
                .collect(),
        })
    }

    /// Follows the links that were made since it was saved, as when a user moves a config into their
    /// dotfiles. What such a link leads to is the user's to delete.
    pub(crate) fn relocated(mut self) -> Self {
        self.claims.iter_mut().for_each(|claim| claim.file = physical(&claim.file));
        let relocate = |(path, facts): (PathBuf, FileFacts)| {
            (physical(&path), FileFacts { created: facts.created && !path.is_symlink(), ..facts })
        };
        self.files = self.files.into_iter().map(relocate).collect();
        self.folders = self
            .folders
            .iter()
            .filter(|folder| !folder.is_symlink())
            .map(|folder| physical(folder))
            .collect();
        self
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        let mut connection = open(folder)?;
        let transaction = connection.transaction()?;
        transaction.execute_batch("DELETE FROM claims; DELETE FROM files; DELETE FROM folders")?;
        for claim in &self.claims {
            transaction.run("INSERT INTO claims VALUES (?)", [serde_json::to_string(claim)?])?;
        }
        for (path, facts) in &self.files {
            transaction.run(
                "INSERT INTO files VALUES (?, ?)",
                [serde_json::to_string(path)?, serde_json::to_string(facts)?],
            )?;
        }
        for path in &self.folders {
            transaction.run("INSERT INTO folders VALUES (?)", [serde_json::to_string(path)?])?;
        }
        Ok(transaction.commit()?)
    }

    /// All that either journal knows: what is saved while files are between the two states, so that
    /// an uninstall after a crash finds everything.
    pub(crate) fn merged_with(&self, newer: &Self) -> Self {
        let mut merged = newer.clone();
        merged.claims.extend(self.claims.iter().filter(|claim| !newer.claims.contains(claim)).cloned());
        for (path, facts) in &self.files {
            merged.files.entry(path.clone()).or_insert_with(|| facts.clone());
        }
        merged.folders.extend(self.folders.iter().cloned());
        merged
    }
}

fn open(folder: &Path) -> Result<Connection> {
    database::open(&folder.join(FILE), MIGRATIONS, Durability::Full)
}
