use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use terret_hub::values;
use terret_model::check_ids;
use terret_profile::{Observed, Profile, SESSIONS};

use crate::Result;
use crate::api::{Nothing, Visit};

/// What some sessions show. Each takes the place of what the hub had of it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Observations {
    sessions: Vec<Observed>,
}

/// How many sessions were stored.
#[derive(Serialize, JsonSchema)]
pub(super) struct StoredSessions {
    sessions: usize,
}

pub(super) fn observe(
    visit: &mut Visit,
    Observations { mut sessions }: Observations,
) -> Result<StoredSessions> {
    check_ids("sessionRef", sessions.iter().map(|own| &own.session_ref))?;
    sessions.iter_mut().for_each(Observed::clean_names);
    let (sql, owner) = (visit.hub.sql(), &visit.caller.owner);
    visit.hub.locked(visit.now, || {
        let insert = "INSERT INTO observations VALUES (?1, ?2, ?3, ?4) ON CONFLICT (owner, session_ref) DO UPDATE SET at = ?3, body = ?4";
        for own in &sessions {
            sql.run(insert, values![owner, &own.session_ref, own.at.unwrap_or(visit.now).as_second(), serde_json::to_string(own)?])?;
        }
        // No profile reads more.
        let oldest = "DELETE FROM observations WHERE owner = ?1 AND session_ref NOT IN (
                          SELECT session_ref FROM observations WHERE owner = ?1 ORDER BY at DESC, session_ref LIMIT ?2)";
        sql.run(oldest, values![owner, SESSIONS + 1])
    })?;
    Ok(StoredSessions { sessions: sessions.len() })
}

pub(super) fn observed(visit: &Visit) -> Result<Vec<Observed>> {
    let sql = "SELECT body FROM observations WHERE owner = ?1 ORDER BY at DESC, session_ref";
    Ok(visit.hub.sql().all(sql, values![&visit.caller.owner], |row| row.json(0))?)
}

pub(super) fn profile(visit: &mut Visit, _: Nothing) -> Result<Profile> {
    Ok(Profile::from_observed(&observed(visit)?, &visit.hub.records(None)?))
}
