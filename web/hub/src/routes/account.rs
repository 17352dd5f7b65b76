use terret_hub::{new_id, values};
use terret_model::hub::{Affected, Identity};

use crate::Result;
use crate::api::{Nothing, Visit};

const CAPABILITIES: [&str; 9] =
    ["payloads", "force", "documents", "profile", "records", "feed", "shares", "export", "mcp"];

pub(super) fn identity(visit: &mut Visit, _: Nothing) -> Result<Identity> {
    let caller = visit.caller.clone();
    Ok(Identity {
        teams: visit
            .hub
            .sql()
            .texts("SELECT team FROM members WHERE owner = ?1 ORDER BY team", values![&caller.owner])?,
        user: caller.name,
        user_id: caller.owner,
        key_id: caller.key_id,
        harness: caller.harness,
        read_only: caller.is_read_only,
        capabilities: CAPABILITIES.map(String::from).into(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        recommended_version: visit.options.recommended_version.clone(),
    })
}

/// The keys stay, so that the user's replicas can learn that everything has gone.
pub(super) fn delete(visit: &mut Visit, _: Nothing) -> Result<Affected> {
    let (sql, owner, records) = (visit.hub.sql(), &visit.caller.owner, visit.hub.count_in(None)?);
    visit.hub.erase_everything(visit.now, || {
        sql.run("DELETE FROM projects WHERE owner = ?1", values![owner])?;
        sql.run("DELETE FROM observations WHERE owner = ?1", values![owner])?;
        sql.run("UPDATE users SET secret = ?2 WHERE owner = ?1", values![owner, new_id()]).map(drop)
    })?;
    Ok(Affected { records })
}
