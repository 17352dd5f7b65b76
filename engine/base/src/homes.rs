//! The harness homes that a base reads, remembered for launches that come without the user's shell.

use rusqlite::Connection;
use terret_core::{Harness, Host, Installation, Registry};

use crate::database::{self, Durability, Query as _, json_column};
use crate::{Base, Result};

const MIGRATIONS: &[&str] = &["
    CREATE TABLE installations (
        harness TEXT NOT NULL,
        home TEXT NOT NULL,
        installation TEXT NOT NULL,
        PRIMARY KEY (harness, home)
    ) STRICT;
"];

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
    /// Remembers those of these homes that exist. Call it only with homes from the user's own shell.
    pub fn remember_homes(&self, homes: &[Home]) -> Result<()> {
        let connection = self.open_homes()?;
        for home in homes.iter().filter(|home| home.installation.has_files()) {
            // A path that is not Unicode still works from the shell; it just cannot be stored.
            let Ok(installation) = serde_json::to_string(&home.installation) else { continue };
            let row = (home.harness.id(), home.installation.home.to_string_lossy(), installation);
            let sql = "SELECT count(*) FROM installations WHERE (harness, home, installation) = (?, ?, ?)";
            if !connection.value::<bool>(sql, row.clone())? {
                connection.run("INSERT OR REPLACE INTO installations VALUES (?, ?, ?)", row)?;
            }
        }
        Ok(())
    }

    /// Each harness's remembered homes, and the one that this host's environment names. A default
    /// home counts only where none is remembered, since the variable that moved it may just be absent.
    pub fn homes<'a>(&self, registry: &'a Registry, host: &Host) -> Result<Vec<Home<'a>>> {
        let connection = self.open_homes()?;
        let mut homes = Vec::new();
        for harness in registry.iter() {
            let sql = "SELECT installation FROM installations WHERE harness = ? ORDER BY home";
            let mut known: Vec<Installation> =
                connection.all(sql, [harness.id()], |row| json_column(row, 0))?;
            let located = harness.locate(host);
            if known.is_empty()
                || (!located.variables.is_empty() && known.iter().all(|old| old.home != located.home))
            {
                known.push(located);
            }
            homes.extend(known.into_iter().map(|installation| Home { harness, installation }));
        }
        Ok(homes)
    }

    fn open_homes(&self) -> Result<Connection> {
        database::open(&self.file("base.db")?, MIGRATIONS, Durability::Redoable)
    }
}
