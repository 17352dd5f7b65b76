//! Users and their keys, which only the operator makes.

use jiff::Timestamp;
use serde::Serialize;
use terret_hub::sql::Sql;
use terret_hub::{HubError, OWNER_LENGTH, new_id, values};
use terret_model::hub::KEY_PREFIX;

use crate::{Database, Result};

const NAME_BYTES: usize = 64;

/// Whoever can reach the database.
pub struct Operator {
    pub(crate) sql: Box<dyn Sql>,
}

/// What a key is for.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyTerms {
    /// Its user's name.
    pub user: String,
    /// The one harness that it speaks for.
    pub harness: Option<String>,
    /// It can change nothing.
    pub read_only: bool,
}

/// What is kept of a key, besides its hash.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Key {
    /// Its id, which is no secret.
    pub id: String,
    /// What it is for.
    #[serde(flatten)]
    pub terms: KeyTerms,
    /// When it was made.
    pub created_at: Option<Timestamp>,
    /// The minute of its last request, unless a crash of the database has lost that.
    pub used_at: Option<Timestamp>,
    /// When it was revoked.
    pub revoked_at: Option<Timestamp>,
}

/// A key is 180 random bits or more, so a quick hash is enough.
pub(crate) fn hash(key: &str) -> String {
    terret_core::digest([key])
}

/// A user's or team's name as it is stored. Teammates' agents are shown it, so it is plain.
pub(crate) fn checked_name(name: &str) -> Result<String> {
    let name = name.trim().to_lowercase();
    let is_plain = (1..=NAME_BYTES).contains(&name.len())
        && name.chars().all(|c| c.is_alphanumeric() || "-_.@+".contains(c));
    if is_plain {
        Ok(name)
    } else {
        Err(HubError::refused("invalid", "a name is up to 64 letters, digits and -_.@+"))
    }
}

impl Operator {
    /// Connects.
    pub fn of(database: &Database) -> Result<Self> {
        Ok(Self { sql: database.connection()? })
    }

    /// Makes a key, and its user if they are new. Returns its id and, this once, the key.
    pub fn create_key(&self, terms: &KeyTerms, now: Timestamp) -> Result<[String; 2]> {
        let random = || [(); 2].map(|()| terret_core::digest([new_id(), new_id()])).concat();
        let (name, id, key) = (
            checked_name(&terms.user)?,
            random()[..12].to_owned(),
            format!("{KEY_PREFIX}{}", &random()[..48]),
        );
        let user = "INSERT INTO users VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        self.sql.atomically(|| -> Result<_> {
            self.sql.run(user, values![&random()[..OWNER_LENGTH], &name, random()])?;
            let row = values![
                &id,
                hash(&key),
                self.owner(&name)?,
                &terms.harness,
                terms.read_only,
                now.to_string()
            ];
            Ok(self.sql.run("INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL)", row)?)
        })?;
        Ok([id, key])
    }

    /// Every key, by user and age.
    pub fn keys(&self) -> Result<Vec<Key>> {
        let sql = "SELECT id, name, harness, is_read_only, created_at, revoked_at, minute
                   FROM keys JOIN users USING (owner) LEFT JOIN key_use ON key = id ORDER BY name, created_at, id";
        Ok(self.sql.all(sql, &[], |row| {
            let [created_at, revoked_at] = [4, 5].map(|column| row.optional(column)?.parse().ok());
            let terms = KeyTerms {
                user: row.text(1),
                harness: row.optional(2).map(Into::into),
                read_only: row.int(3) == 1,
            };
            let used_at = Timestamp::from_second(row.int(6) * 60).ok().filter(|_| row.int(6) > 0);
            Ok(Key { id: row.text(0), terms, created_at, used_at, revoked_at })
        })?)
    }

    /// Ends a key at once, on every replica. Its user's data stays.
    pub fn revoke_key(&self, id: &str, now: Timestamp) -> Result<()> {
        let sql = "UPDATE keys SET revoked_at = coalesce(revoked_at, ?2) WHERE id = ?1";
        match self.sql.run(sql, values![id.trim().to_lowercase(), now.to_string()])? {
            0 => Err(HubError::refused("no_key", "there is no key with that id")),
            _ => Ok(()),
        }
    }

    /// Makes every client read its replica anew, since the hub has been put back from a backup.
    pub fn note_restore(&self) -> Result<()> {
        Ok(self.sql.run("UPDATE owners SET generation = ?1", values![new_id()]).map(drop)?)
    }

    pub(crate) fn owner(&self, name: &str) -> Result<String> {
        let name = checked_name(name)?;
        let owner = self.sql.texts("SELECT owner FROM users WHERE name = ?1", values![&name])?.pop();
        owner.ok_or_else(|| {
            HubError::refused(
                "no_user",
                format!("there is no user `{name}`; a user comes with their first key"),
            )
        })
    }
}
