//! Which hub a base uses, with which key, and how that changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::files::Staged;
use terret_base::{Base, KEY_FILE, Lock};
use terret_core::Host;
use terret_hub::{Hub, HubError};
use terret_model::hub::Identity;

use crate::{Client, Result, outbox};

const FILE: &str = "connection.db";

const MIGRATIONS: &[&str] = &["
    -- One row, of JSON.
    CREATE TABLE connection (id INTEGER PRIMARY KEY CHECK (id = 1), body TEXT NOT NULL) STRICT;

    -- Writes of records that the hub has not taken. The states are those of outbox::PendingState.
    CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        at TEXT NOT NULL,
        write TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'waiting',
        reason TEXT
    ) STRICT;

    -- A hash of each session's profile observations, as the hub has them.
    CREATE TABLE observed (session_ref TEXT PRIMARY KEY, digest TEXT NOT NULL) STRICT, WITHOUT ROWID;
"];

/// How far a connection has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    /// A change to it has begun. Nothing is sent until that is finished.
    Changing,
    /// It is in use.
    Connected,
    /// It has ended, and is remembered only to tell whether the next one is the same.
    Disconnected,
}

/// A base's hub. It holds no key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Connection {
    /// The hub's address.
    pub url: String,
    /// What the hub last said of the key, and of itself.
    pub identity: Identity,
    /// How far it has come.
    pub stage: Stage,
    /// When and why the last exchange failed, if it did.
    pub failure: Option<(Timestamp, String)>,
    /// So that a key is never sent to any hub but its own.
    key_digest: String,
    /// The earlier hub whose working data is still to be set aside.
    owed_quarantine: Option<String>,
}

pub(crate) fn open(base: &Base) -> terret_base::Result<rusqlite::Connection> {
    database::open(&base.file(FILE)?, MIGRATIONS, Durability::Full)
}

pub(crate) fn open_existing(base: &Base) -> terret_base::Result<Option<rusqlite::Connection>> {
    base.path().join(FILE).exists().then(|| open(base)).transpose()
}

/// Held while the outbox is sent or the connection changes.
pub(crate) fn lock(base: &Base) -> terret_base::Result<Lock> {
    Lock::take(&base.file("hub.lock")?, || {})
}

impl Connection {
    /// The base's hub, unless it uses its embedded one.
    pub fn of(base: &Base) -> terret_base::Result<Option<Self>> {
        Ok(Self::last(base)?.filter(|connection| connection.stage != Stage::Disconnected))
    }

    /// The hub that the base has left, if it could write there and has no other now.
    pub fn left(base: &Base) -> terret_base::Result<Option<Self>> {
        Ok(Self::last(base)?.filter(|own| own.stage == Stage::Disconnected && !own.identity.read_only))
    }

    /// The same, even if it has ended.
    pub fn last(base: &Base) -> terret_base::Result<Option<Self>> {
        let read = |database: rusqlite::Connection| {
            database.first("SELECT body FROM connection", [], |row| json_column(row, 0))
        };
        Ok(open_existing(base)?.map(read).transpose()?.flatten())
    }

    pub(crate) fn save(&self, base: &Base) -> terret_base::Result<()> {
        open(base)?
            .run("INSERT OR REPLACE INTO connection VALUES (1, ?)", [serde_json::to_string(self)?])
            .map(drop)
    }

    /// Its key.
    pub fn key(&self, base: &Base) -> Result<String> {
        if self.stage != Stage::Connected {
            return Err(HubError::Changing);
        }
        let key = fs_err::read_to_string(base.path().join(KEY_FILE)).unwrap_or_default();
        let away = || {
            HubError::Away(format!(
                "the key for {0} is missing, or is another; run `terret hub connect {0}`",
                self.url
            ))
        };
        Some(key.trim().to_owned())
            .filter(|key| terret_core::digest([key]) == self.key_digest)
            .ok_or_else(away)
    }

    /// A client with its key.
    pub fn client(&self, base: &Base, host: &Host) -> Result<Client> {
        Client::new(host, &self.url, &self.key(base)?)
    }

    /// Takes the lock, if this is still the base's connection.
    pub(crate) fn hold(&self, base: &Base) -> Result<Lock> {
        let (lock, now) = (lock(base)?, Self::of(base)?);
        let is_same = now.is_some_and(|now| {
            (&now.url, &now.key_digest, now.stage) == (&self.url, &self.key_digest, Stage::Connected)
        });
        if is_same { Ok(lock) } else { Err(HubError::Changing) }
    }

    fn account(&self) -> String {
        format!("{} at {}", self.identity.user_id, self.url)
    }
}

/// A change to another hub or key. If it is dropped unfinished, nothing is sent until the next one is finished.
pub struct Switch<'a> {
    base: &'a Base,
    client: &'a Client,
    connection: Connection,
    _lock: Lock,
}

impl<'a> Switch<'a> {
    /// Begins it. `None` if the base already uses this very key at this address.
    pub fn begin(base: &'a Base, client: &'a Client, identity: Identity) -> Result<Option<Self>> {
        let (_lock, last) = (lock(base)?, Connection::last(base)?);
        let (url, key_digest) = (client.url().to_owned(), terret_core::digest([client.key()]));
        let mut connection = Connection {
            url,
            identity,
            stage: Stage::Changing,
            failure: None,
            key_digest,
            owed_quarantine: None,
        };
        if let Some(last) = last {
            if (&last.url, &last.key_digest, last.stage)
                == (&connection.url, &connection.key_digest, Stage::Connected)
            {
                return Self { base, client, connection, _lock }.complete().map(|()| None);
            }
            let account = Some(last.account()).filter(|account| *account != connection.account());
            connection.owed_quarantine = last.owed_quarantine.or(account);
        }
        connection.save(base)?;
        // A harness that reads the file must have no key while its config changes, and would not start without the file.
        put_key(base, "")?;
        Ok(Some(Self { base, client, connection, _lock }))
    }

    /// The name under which to set aside what was meant for the earlier hub. `None` if there was none, or if
    /// this is only a new key of the same user at the same address.
    pub fn quarantine(&self) -> Option<&str> {
        self.connection.owed_quarantine.as_deref()
    }

    /// Finishes it, once the caller has ended the grants and set its own data aside. Says how many writes were set aside.
    pub fn finish(self, now: Timestamp) -> Result<usize> {
        let mut set_aside = 0;
        if let Some(account) = self.quarantine() {
            let database = open(self.base)?;
            set_aside = outbox::quarantine(&database, account)?;
            database.run("DELETE FROM observed", [])?;
            Hub::existing_replica(self.base)?.iter().try_for_each(|replica| replica.empty_replica(now))?;
        }
        self.complete().map(|()| set_aside)
    }

    fn complete(self) -> Result<()> {
        put_key(self.base, self.client.key())?;
        Ok(Connection { stage: Stage::Connected, owed_quarantine: None, ..self.connection }
            .save(self.base)?)
    }
}

fn put_key(base: &Base, key: &str) -> terret_base::Result<()> {
    let path = base.file(KEY_FILE)?;
    // A new file is owner-only, and an old one would pass on its mode.
    #[cfg(unix)]
    if path.exists() {
        fs_err::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(Staged::new(&path, key.as_bytes())?.commit()?)
}

/// Also what a write of it that was cut off has left.
pub(crate) fn remove_key(base: &Base) -> terret_base::Result<()> {
    for entry in fs_err::read_dir(base.path())? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let is_staged = || {
            name.to_string_lossy().starts_with(".terret-")
                && std::fs::read_to_string(&path)
                    .is_ok_and(|text| text.starts_with(terret_model::hub::KEY_PREFIX))
        };
        if name == KEY_FILE || is_staged() {
            fs_err::remove_file(path)?;
        }
    }
    Ok(())
}
