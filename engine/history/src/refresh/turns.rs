//! Writes turns' rows, and keeps the index in step with them.

use rusqlite::{Connection, Row, params};
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::Lineage;

use super::masked::MaskedTurn;
use crate::index::{self, Position};
use crate::schema::from_time;

const OPENING_CHARACTERS: usize = 80;

/// A turn that the store already holds.
pub(super) struct Held {
    id: i64,
    number: u32,
    pub(super) session: i64,
    pub(super) transcript: String,
    pub(super) maybe_copy: bool,
    pub(super) rewound: bool,
    pub(super) digest: String,
    pub(super) bytes: usize,
    first_word: u32,
    words: usize,
}

const HELD: &str =
    "SELECT id, number, session, transcript, maybe_copy, rewound, digest, asked_bytes + report_bytes,
                           first_word, words FROM turns";

fn read_held(row: &Row) -> rusqlite::Result<Held> {
    Ok(Held {
        id: row.get(0)?,
        number: row.get(1)?,
        session: row.get(2)?,
        transcript: row.get(3)?,
        maybe_copy: row.get(4)?,
        rewound: row.get(5)?,
        digest: row.get(6)?,
        bytes: row.get(7)?,
        first_word: row.get(8)?,
        words: row.get(9)?,
    })
}

pub(super) fn find(connection: &Connection, key: &str) -> Result<Option<Held>> {
    connection.first(&format!("{HELD} WHERE key = ?"), [key], read_held)
}

pub(super) fn first_of(connection: &Connection, session: i64) -> Result<Option<Held>> {
    connection.first(&format!("{HELD} WHERE session = ? ORDER BY number LIMIT 1"), [session], read_held)
}

/// Stores a new turn under the session's next number, or the present state of a held one.
pub(super) fn put(
    connection: &Connection,
    session: i64,
    transcript: &str,
    turn: &MaskedTurn,
    held: Option<&Held>,
) -> Result<()> {
    let first_word = match held {
        Some(held) if held.digest == turn.digest && !held.rewound => held.first_word,
        _ => {
            held.map(|held| unindex(connection, held)).transpose()?;
            let sql = "SELECT coalesce(max(first_word + words), 0) FROM turns WHERE session = ?";
            let word = connection.value(sql, [session])?;
            index::add(connection, Position { session, word }, &turn.passages)?;
            word
        }
    };
    let number = match held {
        Some(held) => held.number,
        None => {
            connection.value("SELECT coalesce(max(number), 0) + 1 FROM turns WHERE session = ?", [session])?
        }
    };
    connection.run(
        "INSERT INTO turns VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)
         ON CONFLICT (id) DO UPDATE SET transcript = ?5, maybe_copy = ?6, rewound = 0, complete = ?7, at = ?8,
             reported_at = ?9, digest = ?10, asked_bytes = ?11, report_bytes = ?12, answers = ?13, first_word = ?14,
             words = ?15, passages = ?16",
        params![
            held.map(|held| held.id),
            turn.key,
            session,
            number,
            transcript,
            turn.lineage != Lineage::Own,
            turn.complete,
            from_time(turn.at),
            from_time(turn.reported_at),
            turn.digest,
            turn.asked_bytes(),
            turn.assistant.len(),
            turn.details.answers.len(),
            first_word,
            turn.passages.iter().map(|passage| passage.words).sum::<usize>(),
            turn.passages.len(),
        ],
    )?;
    let id = held.map_or(connection.last_insert_rowid(), |held| held.id);
    let details = serde_json::to_string(&turn.details)?;
    connection.run(
        "INSERT OR REPLACE INTO turn_texts VALUES (?, ?, ?, ?)",
        (id, &turn.user, &turn.assistant, details),
    )?;
    Ok(())
}

/// Marks a turn of this session as taken back, and says whether it stood until now. A fork's rewind
/// of a copy leaves the original standing.
pub(super) fn rewind(connection: &Connection, session: i64, key: &str, transcript: &str) -> Result<bool> {
    let Some(held) = find(connection, key)?.filter(|held| held.session == session && !held.rewound) else {
        return Ok(false);
    };
    unindex(connection, &held)?;
    connection.run("UPDATE turns SET rewound = 1, transcript = ? WHERE id = ?", (transcript, held.id))?;
    Ok(true)
}

/// Frees a turn's key for another session. A rewound turn stays where it is, under a key of its own.
pub(super) fn give_up(connection: &Connection, held: &Held) -> Result<()> {
    if held.rewound {
        connection.run("UPDATE turns SET key = key || ':' || id WHERE id = ?", [held.id]).map(drop)
    } else {
        delete(connection, held)
    }
}

/// Deletes a copy whose original is in the store.
pub(super) fn delete(connection: &Connection, held: &Held) -> Result<()> {
    unindex(connection, held)?;
    connection.run("DELETE FROM turns WHERE id = ?", [held.id])?;
    sum_up(connection, held.session)
}

fn unindex(connection: &Connection, held: &Held) -> Result<()> {
    index::remove(connection, Position { session: held.session, word: held.first_word }, held.words)?;
    connection
        .run("UPDATE turns SET first_word = 0, words = 0, passages = 0 WHERE id = ?", [held.id])
        .map(drop)
}

/// Brings a session's totals and opening line up to date.
pub(super) fn sum_up(connection: &Connection, session: i64) -> Result<()> {
    let sql = "SELECT substr(user, 1, 400) FROM turns JOIN turn_texts ON turn = id
               WHERE session = ? AND NOT rewound ORDER BY number LIMIT 1";
    let first = connection.first(sql, [session], |row| row.get::<_, String>(0))?;
    let opening =
        first.map(|text| terret_text::shorten(text.lines().next().unwrap_or_default(), OPENING_CHARACTERS));
    connection.run(
        "UPDATE sessions SET opening = ?2, (turns, last_turn, words, passages, last_at) = (
             SELECT count(*), coalesce(max(number), 0), coalesce(sum(words), 0), coalesce(sum(passages), 0),
                    max(coalesce(reported_at, at))
             FROM turns WHERE session = ?1 AND NOT rewound)
         WHERE id = ?1",
        (session, opening),
    )?;
    Ok(())
}
