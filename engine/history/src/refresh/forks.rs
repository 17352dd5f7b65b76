//! Decides which session a copied turn belongs to, whichever of a fork and its parent is read first.

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::Lineage;

use super::masked::MaskedTurn;
use super::turns::{self, Held};

/// The ancestors of the session `?1`. `UNION` ends a loop of parents.
const ANCESTORS: &str = "
    WITH RECURSIVE ancestors (id, parent_ref) AS (
        SELECT id, parent_ref FROM sessions WHERE ref = (SELECT parent_ref FROM sessions WHERE id = ?1)
        UNION
        SELECT sessions.id, sessions.parent_ref FROM sessions JOIN ancestors ON sessions.ref = ancestors.parent_ref
    )";

/// Whether `session` has the better claim to a key that another session holds.
pub(super) fn is_original(
    connection: &Connection,
    session: i64,
    turn: &MaskedTurn,
    other: &Held,
) -> Result<bool> {
    let descends = |child: i64, ancestor: i64| {
        connection
            .value::<bool>(&format!("{ANCESTORS} SELECT ?2 IN (SELECT id FROM ancestors)"), (child, ancestor))
    };
    if descends(session, other.session)? {
        return Ok(false);
    }
    if descends(other.session, session)? || (other.maybe_copy && turn.lineage == Lineage::Own) {
        return Ok(true);
    }
    // The format left the fork unmarked, but the shared key gives it away.
    let sql = "UPDATE sessions SET parent_ref = (SELECT ref FROM sessions WHERE id = ?) WHERE id = ? AND parent_ref IS NULL";
    connection.run(sql, (other.session, session))?;
    Ok(false)
}

/// Whether one of the session's ancestors has a turn that says the same.
pub(super) fn ancestors_hold(connection: &Connection, session: i64, digest: &str) -> Result<bool> {
    let sql = format!(
        "{ANCESTORS} SELECT EXISTS (
             SELECT 1 FROM ancestors JOIN turns ON session = ancestors.id WHERE digest = ?2 AND session != ?1)"
    );
    connection.value(&sql, (session, digest))
}

/// Takes the leading copies from forks that were stored before this, their parent.
pub(super) fn drop_copies_in_children(connection: &Connection, parent: i64) -> Result<()> {
    let sql = "SELECT id FROM sessions WHERE parent_ref = (SELECT ref FROM sessions WHERE id = ?)";
    for child in connection.all(sql, [parent], |row| row.get(0))? {
        while let Some(first) = turns::first_of(connection, child)?
            && first.maybe_copy
            && ancestors_hold(connection, child, &first.digest)?
        {
            turns::delete(connection, &first)?;
        }
    }
    Ok(())
}
