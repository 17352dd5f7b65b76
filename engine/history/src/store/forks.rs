//! Decides which session a copied turn belongs to, whichever of a fork and its parent is read first.

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::Lineage;

use super::masked::MaskedTurn;
use super::turns::{Held, Turns};
use crate::schema::from_time;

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
        // What the parent took back may still stand in its fork.
        return Ok(other.rewound);
    }
    if descends(other.session, session)? || (other.maybe_copy && turn.lineage == Lineage::Own) {
        return Ok(true);
    }
    // The format left the fork unmarked, but the shared key gives it away. The older file is the original.
    let sql = "SELECT mine.found_modified < theirs.found_modified FROM sessions mine, sessions theirs
               WHERE mine.id = ? AND theirs.id = ?";
    let is_older = turn.lineage == Lineage::Own && connection.value(sql, (session, other.session))?;
    let sql = "UPDATE sessions SET parent_ref = (SELECT ref FROM sessions WHERE id = ?) WHERE id = ? AND parent_ref IS NULL";
    connection.run(sql, if is_older { (session, other.session) } else { (other.session, session) })?;
    Ok(is_older)
}

/// Whether one of the session's ancestors has a turn that says the same.
pub(super) fn ancestors_hold(connection: &Connection, session: i64, digest: &str) -> Result<bool> {
    let sql = format!(
        "{ANCESTORS} SELECT EXISTS (
             SELECT 1 FROM ancestors JOIN turns ON session = ancestors.id WHERE text_digest = ?2 AND session != ?1
               AND NOT rewound)"
    );
    connection.value(&sql, (session, digest))
}

/// Only a fork's leading turns are copies. A read that starts at a cursor has not seen them, so the
/// times must tell.
pub(super) fn follows_own_turn(connection: &Connection, session: i64, turn: &MaskedTurn) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM turns WHERE session = ? AND at < ? AND key != ?)";
    Ok(turn.lineage == Lineage::Unknown && connection.value(sql, (session, from_time(turn.at), &turn.key))?)
}

/// Makes a session's forks due for reading from their start, and says whether it has any.
pub(super) fn reopen_children(connection: &Connection, parent: i64) -> Result<bool> {
    let sql = "UPDATE transcripts SET stamp = '', cursor = NULL WHERE session IN (
                   SELECT id FROM sessions WHERE parent_ref = (SELECT ref FROM sessions WHERE id = ?))";
    Ok(connection.run(sql, [parent])? > 0)
}

/// Takes the leading copies from forks that were stored before this, their parent.
pub(super) fn drop_copies_in_children(turns: &mut Turns, parent: i64) -> Result<()> {
    let connection = turns.connection;
    let sql = "SELECT id FROM sessions WHERE parent_ref = (SELECT ref FROM sessions WHERE id = ?)";
    for child in connection.all(sql, [parent], |row| row.get(0))? {
        while let Some(first) = turns.first_of(child)?
            && first.maybe_copy
            && ancestors_hold(connection, child, &first.text_digest)?
        {
            turns.delete(&first)?;
        }
    }
    Ok(())
}
