//! A backup is a folder: copies of the databases, the settings, and `backup.json`.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_base::files::{self, Staged};
use terret_base::{Error, Stillness, database};
use terret_erase::Erasures;

use crate::{BackupError, Keeper, Result};

/// What cannot be derived. Only these leave the base, so no key does, nor what belongs to this machine.
/// Capture comes first, since it is the one that ends the grants in a restore.
pub(crate) const DATABASES: [&str; 6] =
    ["capture.db", "hub.db", "history.db", "ledger.db", "aliases.db", "profile.db"];

/// Under its usual name it would make the folder a base, with the grants of that day.
const SETTINGS: &str = "settings.toml";
const INDEX: &str = "backup.json";
const INDEX_BYTES: u64 = 64 << 20;
const FORMAT: usize = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Index {
    format: usize,
    made_at: Timestamp,
    pub(crate) databases: Vec<String>,
    pub(crate) erased: Erasures,
}

/// A backup that is whole.
#[derive(Debug)]
pub struct Backup {
    pub(crate) folder: PathBuf,
    pub(crate) index: Index,
}

impl Backup {
    /// The one in this folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let refuse = |why: String| BackupError::NotABackup { path: folder.to_owned(), why };
        let mut bytes = Vec::new();
        match fs_err::File::open(folder.join(INDEX)) {
            Err(_) if !folder.join(INDEX).is_file() => return Err(refuse(format!("it has no {INDEX}"))),
            file => file?.take(INDEX_BYTES).read_to_end(&mut bytes)?,
        };
        let unreadable = |_| refuse(format!("its {INDEX} cannot be read"));
        let fields: serde_json::Value = serde_json::from_slice(&bytes).map_err(unreadable)?;
        let found = fields["format"].as_u64().and_then(|format| usize::try_from(format).ok());
        if let Some(found) = found.filter(|found| *found > FORMAT) {
            return Err(Error::Newer { path: folder.join(INDEX), found, known: FORMAT }.into());
        }
        let index: Index = serde_json::from_value(fields).map_err(unreadable)?;
        // SQLite would take an empty file for a sound database.
        let is_there = |name: &str| folder.join(name).metadata().is_ok_and(|file| file.len() > 0);
        let lost = DATABASES.into_iter().find(|name| index.has(name) && !is_there(name));
        match lost.or((!folder.join(SETTINGS).is_file()).then_some(SETTINGS)) {
            Some(name) => Err(refuse(format!("its {name} is missing or empty"))),
            None => Ok(Self { folder: folder.to_owned(), index }),
        }
    }

    /// Where it lies.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// When it was made.
    pub fn made_at(&self) -> Timestamp {
        self.index.made_at
    }

    /// Its copy of `terret.toml`.
    pub fn settings_path(&self) -> PathBuf {
        self.folder.join(SETTINGS)
    }

    /// The size of its databases.
    pub fn bytes(&self) -> u64 {
        DATABASES.iter().flat_map(|name| self.folder.join(name).metadata()).map(|file| file.len()).sum()
    }
}

impl Index {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.databases.iter().any(|own| own == name)
    }
}

impl Keeper<'_> {
    /// Makes a backup in a folder that is new or empty. It appears whole, or not at all.
    pub fn back_up(&self, _: &Stillness, folder: &Path) -> Result<Backup> {
        let folder = files::physical(folder);
        if folder.starts_with(self.base.path()) {
            return Err(BackupError::Inside(folder));
        } else if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(BackupError::Occupied(folder));
        }
        let parent = folder.parent().unwrap_or(&folder);
        fs_err::create_dir_all(parent)?;
        let draft = tempfile::Builder::new().prefix(".terret-backup-").tempdir_in(parent)?;
        let inner = draft.path().join("backup");
        let index = self.copy_into(&inner)?;
        // Windows renames onto no folder, not even an empty one.
        let _ = std::fs::remove_dir(&folder);
        fs_err::rename(inner, &folder)?;
        Ok(Backup { folder, index })
    }

    pub(crate) fn copy_into(&self, folder: &Path) -> Result<Index> {
        files::create_private_folder(folder)?;
        let mut databases = Vec::new();
        for name in DATABASES {
            let path = self.base.path().join(name);
            if let Some(why) = database::damage(&path)? {
                return Err(BackupError::Damaged { path, why });
            } else if path.exists() {
                database::copy(&path, &folder.join(name))?;
                databases.push(name.to_owned());
            }
        }
        Staged::new(&folder.join(SETTINGS), &fs_err::read(self.base.settings_path())?)?.commit()?;
        let index =
            Index { format: FORMAT, made_at: self.host.now(), databases, erased: Erasures::of(self.base)? };
        Staged::new(&folder.join(INDEX), &serde_json::to_vec(&index).map_err(Error::from)?)?.commit()?;
        Ok(index)
    }
}
