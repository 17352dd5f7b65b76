//! Masks the archive again when the rules have improved, without making its turns look changed.

use rusqlite::Connection;
use terret_base::database::{Query as _, json_column};
use terret_base::{Error, Result};
use terret_redact::{MASK, RULES_VERSION};

use super::masked::{self, MaskedTurn};
use super::turns::{Held, Turns};
use super::{erase, rebuild};
use crate::Details;
use crate::refresh::LONG_RUN;
use crate::schema::{fact, from_time, set_fact};

const MASKING_VERSION: &str = "masking version";

/// The `version` of a turn that has a mask in it, and was last read under older rules.
const OLDER_RULES: &str = "";

/// The texts and the index change in one transaction, which also notes that the file is to be scrubbed.
pub(crate) fn mask_again_if_outdated(connection: &mut Connection) -> Result<()> {
    let stored = fact(connection, MASKING_VERSION)?.and_then(|version| version.parse().ok()).unwrap_or(0);
    if stored == RULES_VERSION {
        return Ok(());
    } else if stored > RULES_VERSION {
        // These rules would store what the newer ones mask.
        let path = connection.path().unwrap_or_default().into();
        return Err(Error::Newer { path, found: stored as usize, known: RULES_VERSION as usize });
    }
    let has_text: bool =
        connection.value("SELECT EXISTS (SELECT 1 FROM projects UNION ALL SELECT 1 FROM sessions)", [])?;
    set_fact(connection, LONG_RUN, has_text.then_some(""))?;
    let transaction = connection.transaction()?;
    if has_text {
        mask_all(&transaction)?;
        erase::note_deletion(&transaction)?;
    }
    // What was forgotten is also known by its hashes, so its transcripts must give the new ones.
    let sql = "UPDATE transcripts SET stamp = '', cursor = NULL WHERE session IS NULL AND EXISTS (SELECT 1 FROM forgotten)";
    transaction.run(sql, [])?;
    set_fact(&transaction, MASKING_VERSION, Some(&RULES_VERSION.to_string()))?;
    transaction.commit()?;
    erase::scrub(connection)?;
    set_fact(connection, LONG_RUN, None)
}

fn mask_all(connection: &Connection) -> Result<()> {
    for (table, column) in [("sessions", "title"), ("sessions", "branch"), ("projects", "label")] {
        let sql = format!("SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL");
        for (id, mut text) in connection.all(&sql, [], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)))? {
            masked::mask_line(&mut text);
            let sql = format!("UPDATE {table} SET {column} = ?1 WHERE rowid = ?2 AND {column} != ?1");
            connection.run(&sql, (text, id))?;
        }
    }
    let mut has_changed = false;
    for turn in connection.all("SELECT id FROM turns", [], |row| row.get(0))? {
        has_changed |= mask_turn(connection, turn)?;
    }
    // This also makes each session's opening line anew.
    if has_changed { rebuild::make_index(connection) } else { Ok(()) }
}

fn texts(connection: &Connection, turn: i64) -> Result<Option<(String, String, Details)>> {
    let sql = "SELECT user, assistant, details FROM turn_texts WHERE turn = ?";
    connection.first(sql, [turn], |row| Ok((row.get(0)?, row.get(1)?, json_column(row, 2)?)))
}

/// Says whether its text changed. Its `digest` stays, since records hold that.
fn mask_turn(connection: &Connection, turn: i64) -> Result<bool> {
    let Some(before) = texts(connection, turn)? else { return Ok(false) };
    let mut after = before.clone();
    masked::mask_turn(&mut after.0, &mut after.1, &mut after.2);
    let (has_changed, (user, assistant, details)) = (after != before, after);
    let said = masked::said(&user, &assistant, &details);
    if has_changed {
        let sql = "UPDATE turn_texts SET user = ?, assistant = ?, details = ? WHERE turn = ?";
        connection.run(sql, (&user, &assistant, serde_json::to_string(&details)?, turn))?;
    }
    if has_changed || said.iter().any(|text| text.contains(MASK)) {
        connection.run(
            "UPDATE turns SET text_digest = ?, asked_bytes = ?, report_bytes = ?, model = ?, version = ? WHERE id = ?",
            (
                masked::text_digest(&said),
                masked::asked_bytes(&user, &details),
                assistant.len(),
                &details.model,
                OLDER_RULES,
                turn,
            ),
        )?;
    }
    Ok(has_changed)
}

impl Turns<'_> {
    /// Whether a turn that is read again says what is held of it, masks aside.
    ///
    /// New rules need not make the same of a transcript as of the text that older ones left. A hash of
    /// the unmasked text would settle that, but would let anyone with the archive guess weak passwords.
    pub(super) fn says_the_same(&self, held: &Held, turn: &MaskedTurn) -> Result<bool> {
        if held.text_digest == turn.digest || held.version != OLDER_RULES {
            return Ok(held.text_digest == turn.digest);
        }
        // What is about to be overwritten may hold the rest of a secret.
        erase::note_deletion(self.connection)?;
        let Some((user, assistant, details)) = texts(self.connection, held.id)? else { return Ok(false) };
        let old = masked::said(&user, &assistant, &details);
        let new = masked::said(&turn.user, &turn.assistant, &turn.details);
        let sql = "SELECT (at, reported_at, complete) IS (?, ?, ?) FROM turns WHERE id = ?";
        let state = (from_time(turn.at), from_time(turn.reported_at), turn.complete, held.id);
        Ok(self.connection.value(sql, state)?
            && old.len() == new.len()
            && old.iter().zip(&new).all(|(old, new)| may_be_one_text(old, new)))
    }
}

/// They agree before the first mask that either has, and after the last.
fn may_be_one_text(one: &str, other: &str) -> bool {
    let ends = |text| {
        let (start, end) = (str::split(text, MASK).next(), str::rsplit(text, MASK).next());
        (start.unwrap_or_default().bytes(), end.unwrap_or_default().bytes().rev())
    };
    let ((start, end), (other_start, other_end)) = (ends(one), ends(other));
    if one.contains(MASK) || other.contains(MASK) {
        start.zip(other_start).chain(end.zip(other_end)).all(|(byte, other)| byte == other)
    } else {
        one == other
    }
}
