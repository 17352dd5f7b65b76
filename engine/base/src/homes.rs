//! The harness homes that a base reads, remembered for launches that come without the user's shell.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use terret_core::{Harness, Host, Installation, Platform, Registry};

use crate::database::{self, Durability, Query as _, json_column};
use crate::{Base, Result, data_folder};

const MIGRATIONS: &[&str] = &["
    CREATE TABLE installations (
        harness TEXT NOT NULL,
        home TEXT NOT NULL,
        installation TEXT NOT NULL,
        PRIMARY KEY (harness, home)
    ) STRICT;

    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
"];

/// Where the user's own adapters are kept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserFolders {
    /// Their manifests.
    pub manifests: PathBuf,
    /// The record of which programs they trust.
    pub trust: PathBuf,
}

impl UserFolders {
    /// Where this host's environment puts them.
    pub fn of(host: &Host) -> Self {
        Self {
            manifests: host.config_dir().join("terret").join("harnesses"),
            trust: data_folder(host).join(".adapters"),
        }
    }
}

/// One harness in one place.
#[derive(Clone)]
pub struct Home<'a> {
    /// The harness.
    pub harness: &'a dyn Harness,
    /// The place.
    pub installation: Installation,
}

impl<'a> Home<'a> {
    /// Where this host's environment puts the harness.
    pub fn locate(harness: &'a dyn Harness, host: &Host) -> Self {
        Self { harness, installation: harness.locate(host) }
    }

    /// Whether the harness is really there.
    pub fn is_detected(&self) -> bool {
        self.harness.is_detected(&self.installation)
    }
}

impl Base {
    /// Remembers those of these homes that exist, and the host's [`UserFolders`]. Call it only from
    /// the user's own shell.
    pub fn remember_homes(&self, host: &Host, homes: &[Home]) -> Result<()> {
        let (connection, folders) = (self.open_homes()?, UserFolders::of(host));
        if let Ok(text) = serde_json::to_string(&folders)
            && remembered_folders(&connection)? != Some(folders)
        {
            connection.run("INSERT OR REPLACE INTO facts VALUES ('user folders', ?)", [text])?;
        }
        for home in
            homes.iter().filter(|home| home.harness.sessions().is_some() && home.installation.has_files())
        {
            let mut installation = home.installation.clone();
            // Reading needs no program, and not every caller has looked for one.
            installation.program = None;
            // A path that is not Unicode still works from the shell; it just cannot be stored.
            let Ok(installation) = serde_json::to_string(&installation) else { continue };
            let row = (home.harness.id(), home.installation.home.to_string_lossy(), installation);
            let sql = "SELECT count(*) FROM installations WHERE (harness, home, installation) = (?, ?, ?)";
            if !connection.value::<bool>(sql, row.clone())? {
                connection.run("INSERT OR REPLACE INTO installations VALUES (?, ?, ?)", row)?;
            }
        }
        Ok(())
    }

    /// The folders that were remembered, or else this host's.
    pub fn user_folders(&self, host: &Host) -> UserFolders {
        // A base that cannot be opened is reported by whatever needs it.
        let remembered = || remembered_folders(&self.open_homes().ok()?).ok()?;
        self.exists().then(remembered).flatten().unwrap_or_else(|| UserFolders::of(host))
    }

    /// Where there are sessions to read: each harness's remembered homes, the one that this host's environment names, and those that
    /// the settings add. A default home counts only where none is remembered, since the variable that
    /// moved it may just be absent.
    pub fn homes<'a>(&self, registry: &'a Registry, host: &Host) -> Result<Vec<Home<'a>>> {
        let (connection, settings) = (self.open_homes()?, self.settings()?);
        let (mut homes, without_path) = (Vec::new(), host.clone().with_variable("PATH", ""));
        for harness in registry.iter().filter(|harness| harness.sessions().is_some()) {
            let sql = "SELECT installation FROM installations WHERE harness = ? ORDER BY home";
            let mut known: Vec<Installation> =
                connection.all(sql, [harness.id()], |row| json_column(row, 0))?;
            let located = harness.locate(&without_path);
            if known.is_empty()
                || (!located.variables.is_empty() && known.iter().all(|old| old.home != located.home))
            {
                known.push(located);
            }
            for (name, folders) in settings.extra_homes() {
                let is_named = registry.find(name).is_some_and(|named| named.id() == harness.id());
                for folder in folders.iter().filter(|_| is_named || name == "all") {
                    // A relative path must not depend on where a command is run.
                    let folder = host.clone().with_cwd(host.home()).absolute(folder);
                    let extra =
                        in_users_home(harness, &folder).or(is_named.then(|| Installation::at(folder)));
                    known.extend(extra.filter(|extra| known.iter().all(|old| old.home != extra.home)));
                }
            }
            homes.extend(known.into_iter().map(|installation| Home { harness, installation }));
        }
        Ok(homes)
    }

    /// Keeps a small value under a name, or with `None` forgets it.
    pub fn remember(&self, name: &str, value: Option<&impl Serialize>) -> Result<()> {
        let connection = self.open_homes()?;
        match value {
            Some(value) => connection
                .run("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, &serde_json::to_string(value)?]),
            None => connection.run("DELETE FROM facts WHERE name = ?", [name]),
        }
        .map(drop)
    }

    /// What is kept under a name. Asking makes no base.
    pub fn remembered<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        if !self.exists() || !self.path.join("base.db").exists() {
            return Ok(None);
        }
        self.open_homes()?.first("SELECT value FROM facts WHERE name = ?", [name], |row| json_column(row, 0))
    }

    fn open_homes(&self) -> Result<Connection> {
        database::open(&self.file("base.db")?, MIGRATIONS, Durability::Seldom)
    }
}

fn remembered_folders(connection: &Connection) -> Result<Option<UserFolders>> {
    connection.first("SELECT value FROM facts WHERE name = 'user folders'", [], |row| json_column(row, 0))
}

/// The harness in a user's home from any platform, if it is there.
fn in_users_home(harness: &dyn Harness, folder: &Path) -> Option<Installation> {
    let paths_found = |found: &Installation| {
        found.places.values().chain([&found.home]).filter(|path| path.exists()).count()
    };
    let on_each = [Platform::Windows, Platform::MacOs, Platform::Linux]
        .map(|platform| harness.locate(&Host::new(folder).with_platform(platform)));
    on_each.into_iter().max_by_key(paths_found).filter(Installation::has_files)
}
