//! The user's bases: those in the data folder, and those elsewhere that were created or wired.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use terret_core::Host;

use crate::base::{CONTENTS, DEFAULT_NAME, checked_name};
use crate::database::{self, Durability, Query as _};
use crate::{Base, Error, Lock, Result, Setting, data_folder, files};

const MIGRATIONS: &[&str] = &["CREATE TABLE bases (path TEXT PRIMARY KEY) STRICT;"];

/// The list of the bases that lie elsewhere. Its name is none that a base can have.
pub fn catalog_file(host: &Host) -> PathBuf {
    data_folder(host).join(".bases.db")
}

fn open(host: &Host) -> Result<Connection> {
    files::create_private_folder(&data_folder(host))?;
    database::open(&catalog_file(host), MIGRATIONS, Durability::Seldom)
}

pub(crate) fn elsewhere(host: &Host) -> Result<Vec<Base>> {
    if !catalog_file(host).exists() {
        return Ok(Vec::new());
    }
    let paths =
        open(host)?.all("SELECT path FROM bases ORDER BY rowid", [], |row| row.get::<_, String>(0))?;
    Ok(paths.iter().flat_map(|path| Base::at(host, path.as_ref())).filter(Base::exists).collect())
}

/// Keeps indexing and capture out of a base.
#[derive(Debug)]
pub struct Stillness {
    _locks: [Lock; 2],
}

impl Base {
    /// Every base that exists, by name.
    pub fn all(host: &Host) -> Result<Vec<Self>> {
        let folders = std::fs::read_dir(data_folder(host)).into_iter().flatten().flatten();
        let mut bases: Vec<Self> =
            folders.flat_map(|entry| Self::at(host, &entry.path())).filter(Self::exists).collect();
        bases.extend(elsewhere(host)?);
        bases.sort_by(|a, b| (a.name(), &a.path).cmp(&(b.name(), &b.path)));
        bases.dedup();
        Ok(bases)
    }

    /// Makes it, and has it listed wherever it lies.
    pub fn register(&self, host: &Host) -> Result<()> {
        self.create()?;
        if !self.is_in_data_folder(host) {
            open(host)?.run("INSERT OR IGNORE INTO bases VALUES (?)", [self.path.to_string_lossy()])?;
        }
        Ok(())
    }

    /// Fails if another folder's base has this one's name. The default base has its name before it is made.
    pub fn check_name_is_free(&self, host: &Host) -> Result<()> {
        if self.name.as_deref() == Some(DEFAULT_NAME) {
            return Err(Error::NameTaken {
                name: DEFAULT_NAME.into(),
                path: data_folder(host).join(DEFAULT_NAME),
            });
        }
        match Self::all(host)?.into_iter().find(|other| other.name == self.name && other.path != self.path) {
            Some(other) => Err(Error::NameTaken { name: self.name().to_owned(), path: other.path }),
            None => Ok(()),
        }
    }

    /// What it would be under another name. One in the data folder moves; any other stays where it is.
    pub fn renamed(&self, host: &Host, name: &str) -> Result<Self> {
        let name = checked_name(name)?;
        let renamed = if self.is_in_data_folder(host) {
            Self::at(host, &data_folder(host).join(&name))?
        } else {
            Self { path: self.path.clone(), name: Some(name.clone()) }
        };
        let is_occupied = if renamed.path == self.path {
            name == DEFAULT_NAME && self.name.is_some()
        } else {
            renamed.path.exists()
        };
        if is_occupied {
            return Err(Error::NameTaken { path: data_folder(host).join(&name), name });
        }
        renamed.check_name_is_free(host).map(|()| renamed)
    }

    /// Waits until no other terret indexes or captures here.
    pub fn hold_still(&self, on_wait: impl Fn()) -> Result<Stillness> {
        let capture = Lock::take(&self.file("capture.lock")?, &on_wait)?;
        Ok(Stillness { _locks: [capture, Lock::take(&self.file("history.lock")?, &on_wait)?] })
    }

    /// Turns it into what [`renamed`](Self::renamed) gave.
    pub fn rename(&self, _: &Stillness, renamed: &Self) -> Result<()> {
        if renamed.path == self.path {
            return self.set(Setting::Name(renamed.name().to_owned()));
        }
        Ok(fs_err::rename(&self.path, &renamed.path)?)
    }

    /// terret's own files in it, with their sizes.
    pub fn contents(&self) -> Vec<(PathBuf, u64)> {
        let names = CONTENTS
            .iter()
            .flat_map(|name| ["-wal", "-shm", "-journal", ""].map(|ending| format!("{name}{ending}")));
        let sized = |path: PathBuf| path.symlink_metadata().ok().map(|metadata| (path, metadata.len()));
        names.map(|name| self.path.join(name)).filter_map(sized).collect()
    }

    /// Deletes terret's own files, and the folder if that empties it. Says whether the folder is gone.
    pub fn delete(&self, _: Stillness, host: &Host) -> Result<bool> {
        let remove = |path: &Path| {
            if path.is_dir() { fs_err::remove_dir_all(path) } else { fs_err::remove_file(path) }
        };
        self.contents().iter().try_for_each(|(path, _)| remove(path))?;
        if catalog_file(host).exists() {
            open(host)?.run("DELETE FROM bases WHERE path = ?", [self.path.to_string_lossy()])?;
        }
        Ok(std::fs::remove_dir(&self.path).is_ok())
    }

    /// The databases that it has.
    pub fn databases(&self) -> Vec<PathBuf> {
        let paths = self.contents().into_iter().map(|(path, _)| path);
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "db")).collect()
    }

    fn is_in_data_folder(&self, host: &Host) -> bool {
        self.path.parent() == Some(&files::physical(&data_folder(host)))
    }
}
