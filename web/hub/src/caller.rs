//! Who is asking. It comes from the key, and never from the request.

use jiff::Timestamp;
use terret_hub::sql::{Row, Sql};
use terret_hub::{Hub, HubError, values};
use terret_model::Origin;

use crate::{Database, Result, accounts};

/// What a route needs of a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Reading,
    Writing,
    /// A key that is the user's own, and not a harness's.
    TheUser,
}

/// The holder of a valid key.
#[derive(Debug, Clone)]
pub(crate) struct Caller {
    pub(crate) key_id: String,
    pub(crate) owner: String,
    pub(crate) name: String,
    pub(crate) secret: String,
    pub(crate) harness: Option<String>,
    pub(crate) is_read_only: bool,
}

pub(crate) fn no_key() -> HubError {
    HubError::refused("unauthorized", "this needs a valid key, as a bearer token")
}

impl Caller {
    /// The key's holder, with their part of the hub.
    pub(crate) fn of(database: &Database, key: &str) -> Result<(Self, Hub)> {
        let sql = "SELECT id, owner, name, secret, harness, is_read_only FROM keys JOIN users USING (owner)
                   WHERE hash = ?1 AND revoked_at IS NULL";
        let read = |row: &dyn Row| {
            let [key_id, owner, name, secret] = [0, 1, 2, 3].map(|column| row.text(column));
            Ok(Self {
                key_id,
                owner,
                name,
                secret,
                harness: row.optional(4).map(Into::into),
                is_read_only: row.int(5) == 1,
            })
        };
        let (connection, caller) =
            database.begin_with(|own| own.one(sql, values![accounts::hash(key)], read))?;
        let caller = caller.ok_or_else(no_key)?;
        let hub = Hub::served(connection, &caller.owner);
        Ok((caller, hub))
    }

    /// Counts a request. All replicas share the count, and one whose clock is behind does not reset it.
    pub(crate) fn count(&self, sql: &dyn Sql, limit: u32, now: Timestamp) -> Result<()> {
        let count = "INSERT INTO key_use VALUES (?1, ?2, 1) ON CONFLICT (key) DO UPDATE SET
                         requests = CASE WHEN key_use.minute - ?2 IN (0, 1) THEN key_use.requests + 1 ELSE 1 END,
                         minute = CASE WHEN key_use.minute - ?2 = 1 THEN key_use.minute ELSE ?2 END
                     RETURNING requests";
        if sql.int(count, values![&self.key_id, now.as_second() / 60])? > limit.into() {
            return Err(HubError::refused(
                "rate_limited",
                format!("a key may make {limit} requests a minute"),
            ));
        }
        Ok(())
    }

    pub(crate) fn require(&self, need: Need) -> Result<()> {
        match (&self.harness, need) {
            (_, Need::Reading) => Ok(()),
            _ if self.is_read_only => Err(HubError::refused("forbidden", "this key can only read")),
            (Some(harness), Need::TheUser) => Err(HubError::refused(
                "forbidden",
                format!("this key is {harness}'s, and only the user can do that"),
            )),
            _ => Ok(()),
        }
    }

    /// A request may claim less than its key can, and never more.
    pub(crate) fn speaking_as(&self, claimed: Origin) -> Origin {
        if claimed == Origin::User && self.harness.is_none() { Origin::User } else { Origin::Agent }
    }
}
