//! Reading sessions and turns from the archive.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_core::{Answer, Command, TouchedFile, Usage, digest};

use crate::History;
use crate::schema::to_time;
use crate::store::writer::{IMPORTED, IMPORTED_WITHOUT_KEY};

/// The opaque name of a session, which is the same on every machine.
pub fn session_ref(harness: &str, native_id: &str) -> String {
    digest([harness, native_id])[..16].to_owned()
}

/// A stored session.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `SessionInfo`")]
pub struct Session {
    pub(crate) id: i64,
    pub session_ref: String,
    pub harness: String,
    pub native_id: String,
    /// The project's id. A session that recorded no folder has none.
    pub project: Option<String>,
    pub project_label: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    /// The name that it was given, or else its first line.
    pub title: String,
    pub parent_ref: Option<String>,
    pub headless: bool,
    pub started_at: Option<Timestamp>,
    pub last_at: Option<Timestamp>,
    /// How many of its turns stand.
    pub turns: u32,
}

const SESSIONS: &str = "
    SELECT sessions.id, ref, harness, native_id, project, label, cwd, branch, coalesce(title, opening, ''), parent_ref,
           headless, started_at, last_at, turns
    FROM sessions LEFT JOIN projects ON projects.id = project";

fn read_session(row: &Row) -> rusqlite::Result<Session> {
    Ok(Session {
        id: row.get(0)?,
        session_ref: row.get(1)?,
        harness: row.get(2)?,
        native_id: row.get(3)?,
        project: row.get(4)?,
        project_label: row.get(5)?,
        cwd: row.get(6)?,
        branch: row.get(7)?,
        title: row.get(8)?,
        parent_ref: row.get(9)?,
        headless: row.get(10)?,
        started_at: to_time(row.get(11)?),
        last_at: to_time(row.get(12)?),
        turns: row.get(13)?,
    })
}

/// A turn without its text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnHead {
    /// Its place in the session, counting from 1. It never changes.
    pub number: u32,
    /// Its identity, which is the same on every machine.
    pub key: String,
    /// A hash of what was said, which changes when the turn grows, but not when it is masked again.
    pub digest: String,
    /// When the human asked.
    pub at: Option<Timestamp>,
    /// When the report was written.
    pub reported_at: Option<Timestamp>,
    /// The assistant finished.
    pub complete: bool,
    /// It is complete, or a later turn exists.
    pub settled: bool,
    /// The user took it back.
    pub rewound: bool,
    /// The size of the human's text, and of the questions and answers.
    pub asked_bytes: usize,
    /// The size of the report.
    pub report_bytes: usize,
    /// How many questions the human answered.
    pub answers: usize,
    /// It came from `history import`, and from no transcript on this machine.
    pub imported: bool,
}

const HEAD: &str = "number, key, digest, at, reported_at, complete,
    complete OR number < (SELECT last_turn FROM sessions WHERE sessions.id = session), rewound,
    asked_bytes, report_bytes, answers, transcript";

fn read_head(row: &Row) -> rusqlite::Result<TurnHead> {
    Ok(TurnHead {
        number: row.get(0)?,
        key: row.get(1)?,
        digest: row.get(2)?,
        at: to_time(row.get(3)?),
        reported_at: to_time(row.get(4)?),
        complete: row.get(5)?,
        settled: row.get(6)?,
        rewound: row.get(7)?,
        asked_bytes: row.get(8)?,
        report_bytes: row.get(9)?,
        answers: row.get(10)?,
        imported: [IMPORTED, IMPORTED_WITHOUT_KEY].contains(&row.get_ref(11)?.as_str()?),
    })
}

/// A stored turn, with its secrets masked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `Turn`")]
pub struct StoredTurn {
    pub head: TurnHead,
    pub user: String,
    pub assistant: String,
    pub details: Details,
}

/// What a turn holds besides its two texts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `Turn`")]
pub struct Details {
    pub answers: Vec<Answer>,
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    pub branch: Option<String>,
    pub files: Vec<TouchedFile>,
    pub commands: Vec<Command>,
    pub usage: Usage,
}

/// How much the archive holds, rewound turns aside.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Sessions with at least one turn.
    pub sessions: u64,
    /// Turns.
    pub turns: u64,
}

/// Why a name does not lead to one session.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum LookupError {
    #[error("no session is named `{0}`")]
    Unknown(String),
    #[error("`{name}` could be any of several sessions, among them {}", candidates.join(", "))]
    Ambiguous { name: String, candidates: Vec<String> },
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

impl History {
    /// How much the archive holds.
    pub fn totals(&self) -> Result<Totals> {
        let sql = "SELECT count(*), coalesce(sum(turns), 0) FROM sessions WHERE turns > 0";
        let totals =
            self.connection.first(sql, [], |row| Ok(Totals { sessions: row.get(0)?, turns: row.get(1)? }))?;
        Ok(totals.unwrap_or_default())
    }

    /// How many turns have no time, and so are out of reach of any time window.
    pub fn undated_turns(&self) -> Result<u64> {
        self.connection.value("SELECT count(*) FROM turns WHERE at IS NULL AND NOT rewound", [])
    }

    /// Every session that has a turn of its own, the latest first.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        let sql = format!(
            "{SESSIONS} WHERE turns > 0 OR EXISTS (SELECT 1 FROM turns WHERE session = sessions.id)
             ORDER BY coalesce(last_at, started_at) DESC, ref"
        );
        self.connection.all(&sql, [], read_session)
    }

    /// The sessions of a project that were active since a time, the latest first.
    pub fn sessions_since(&self, project: &str, since: Timestamp) -> Result<Vec<Session>> {
        let sql =
            format!("{SESSIONS} WHERE project = ? AND last_at >= ? AND turns > 0 ORDER BY last_at DESC, ref");
        self.connection.all(&sql, (project, since.as_microsecond()), read_session)
    }

    /// The session with exactly this `sessionRef`.
    pub fn session(&self, session_ref: &str) -> Result<Option<Session>> {
        self.connection.first(&format!("{SESSIONS} WHERE ref = ?"), [session_ref], read_session)
    }

    pub(crate) fn session_by_id(&self, id: i64) -> Result<Option<Session>> {
        self.connection.first(&format!("{SESSIONS} WHERE sessions.id = ?"), [id], read_session)
    }

    /// The session with this `sessionRef` or native id, or the only one of which it is a prefix.
    pub fn find_session(&self, name: &str) -> Result<Session, LookupError> {
        let sql = format!(
            "{SESSIONS} WHERE ?1 != '' AND ?1 IN (substr(ref, 1, length(?1)), lower(substr(native_id, 1, length(?1))))
             ORDER BY ?1 NOT IN (ref, lower(native_id)), ref LIMIT 4"
        );
        let typed = name.trim().to_lowercase();
        let mut found = self.connection.all(&sql, [&typed], read_session)?;
        let is_exact =
            |session: &Session| session.session_ref == typed || session.native_id.to_lowercase() == typed;
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        let name = terret_text::shorten(name, 80);
        match found.len() {
            0 => Err(LookupError::Unknown(name)),
            1 => Ok(found.remove(0)),
            _ => Err(LookupError::Ambiguous {
                name,
                candidates: found.into_iter().map(|s| s.session_ref).collect(),
            }),
        }
    }

    /// A session's turns without their text, in order, rewound ones included.
    pub fn turn_heads(&self, session: &Session) -> Result<Vec<TurnHead>> {
        self.connection.all(
            &format!("SELECT {HEAD} FROM turns WHERE session = ? ORDER BY number"),
            [session.id],
            read_head,
        )
    }

    /// A session's turns with these numbers, in order, rewound ones included.
    pub fn turns(&self, session: &Session, numbers: RangeInclusive<u32>) -> Result<Vec<StoredTurn>> {
        let sql = format!(
            "SELECT {HEAD}, user, assistant, details FROM turns JOIN turn_texts ON turn = id
             WHERE session = ? AND number BETWEEN ? AND ? ORDER BY number"
        );
        self.connection.all(&sql, (session.id, numbers.start(), numbers.end()), |row| {
            let details = json_column(row, 14)?;
            Ok(StoredTurn { head: read_head(row)?, user: row.get(12)?, assistant: row.get(13)?, details })
        })
    }

    /// The turn with this key, without its text.
    pub fn turn_head_by_key(&self, key: &str) -> Result<Option<TurnHead>> {
        self.connection.first(&format!("SELECT {HEAD} FROM turns WHERE key = ?"), [key], read_head)
    }

    /// The turn with this key, and the session that now holds it.
    pub fn turn_by_key(&self, key: &str) -> Result<Option<(Session, StoredTurn)>> {
        let sql = "SELECT session, number FROM turns WHERE key = ?";
        match self.connection.first(sql, [key], |row| Ok((row.get(0)?, row.get(1)?)))? {
            Some((session, number)) => self.turn_at(session, number),
            None => Ok(None),
        }
    }

    pub(crate) fn turn_by_id(&self, id: i64) -> Result<Option<(Session, StoredTurn)>> {
        let place = self.connection.first("SELECT session, number FROM turns WHERE id = ?", [id], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?;
        place.map_or(Ok(None), |(session, number)| self.turn_at(session, number))
    }

    fn turn_at(&self, session: i64, number: u32) -> Result<Option<(Session, StoredTurn)>> {
        let Some(session) = self.session_by_id(session)? else { return Ok(None) };
        Ok(self.turns(&session, number..=number)?.pop().map(|turn| (session, turn)))
    }
}
