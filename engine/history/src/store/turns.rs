//! Writes turns' rows, and keeps the index in step with them.

use foldhash::HashSet;
use rusqlite::{Connection, Row, params};
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::Lineage;

use super::masked::MaskedTurn;
use crate::index::pages::Owner;
use crate::index::{Document, Indexer};
use crate::schema::from_time;

const OPENING_CHARACTERS: usize = 80;

/// A turn that the store already holds.
pub(super) struct Held {
    pub(super) id: i64,
    pub(super) session: i64,
    pub(super) transcript: String,
    pub(super) maybe_copy: bool,
    pub(super) rewound: bool,
    pub(super) text_digest: String,
    pub(super) bytes: usize,
    pub(super) version: String,
    first_passage: Option<u64>,
}

const HELD: &str =
    "SELECT id, session, transcript, maybe_copy, rewound, text_digest, asked_bytes + report_bytes, version,
                           first_passage FROM turns";

fn read_held(row: &Row) -> rusqlite::Result<Held> {
    Ok(Held {
        id: row.get(0)?,
        session: row.get(1)?,
        transcript: row.get(2)?,
        maybe_copy: row.get(3)?,
        rewound: row.get(4)?,
        text_digest: row.get(5)?,
        bytes: row.get(6)?,
        version: row.get(7)?,
        first_passage: row.get(8)?,
    })
}

/// The turns, inside a transaction that must not commit before [`flush`](Self::flush).
pub(super) struct Turns<'a> {
    pub(super) connection: &'a Connection,
    indexer: Indexer,
    /// The sessions whose numbers may have gaps, or be out of order.
    pub(super) disturbed: HashSet<i64>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(connection: &'a Connection) -> Self {
        Self { connection, indexer: Indexer::default(), disturbed: HashSet::default() }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.indexer.flush(self.connection)
    }

    pub(super) fn find(&self, key: &str) -> Result<Option<Held>> {
        self.connection.first(&format!("{HELD} WHERE key = ?"), [key], read_held)
    }

    /// The turns of the session `?1` that meet a condition, in order.
    pub(super) fn of_session(&self, condition: &str, parameters: impl rusqlite::Params) -> Result<Vec<Held>> {
        self.connection.all(
            &format!("{HELD} WHERE session = ?1 AND {condition} ORDER BY number"),
            parameters,
            read_held,
        )
    }

    pub(super) fn first_of(&self, session: i64) -> Result<Option<Held>> {
        self.connection.first(
            &format!("{HELD} WHERE session = ? ORDER BY number LIMIT 1"),
            [session],
            read_held,
        )
    }

    /// Stores a new turn under the session's next number, or the present state of a held one.
    pub(super) fn put(
        &mut self,
        session: i64,
        transcript: &str,
        turn: &MaskedTurn,
        held: Option<&Held>,
    ) -> Result<()> {
        if let Some(held) = held.filter(|held| held.version == turn.version && !held.rewound) {
            let sql =
                "UPDATE turns SET transcript = ?1, key = ?2 WHERE id = ?3 AND (transcript, key) != (?1, ?2)";
            return self.connection.run(sql, (transcript, &turn.key, held.id)).map(drop);
        }
        let keeps_digest = held.map_or(Ok(false), |held| self.says_the_same(held, turn))?;
        held.map(|held| self.unindex(held)).transpose()?;
        let tokens = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
        let usage = turn.details.usage;
        self.connection.run(
            "INSERT INTO turns VALUES (
                 ?1, ?2, ?3, max(?4, (SELECT coalesce(max(number), 0) + 1 FROM turns WHERE session = ?3)), ?5, ?6, 0, ?7, ?8,
                 ?9, ?10, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, NULL, 0, 0, 0)
             ON CONFLICT (id) DO UPDATE SET key = ?2, transcript = ?5, maybe_copy = ?6, rewound = 0, complete = ?7, at = ?8,
                 reported_at = ?9, digest = iif(?19, digest, ?10), text_digest = ?10, asked_bytes = ?11, report_bytes = ?12,
                 answers = ?13, version = ?14, model = ?15, input_tokens = ?16, cached_tokens = ?17, output_tokens = ?18",
            params![
                held.map(|held| held.id),
                turn.key,
                session,
                turn.number.unwrap_or(0),
                transcript,
                turn.lineage != Lineage::Own,
                turn.complete,
                from_time(turn.at),
                from_time(turn.reported_at),
                turn.digest,
                turn.asked_bytes(),
                turn.assistant.len(),
                turn.details.answers.len(),
                turn.version,
                turn.details.model,
                tokens(usage.input),
                tokens(usage.cached_input),
                tokens(usage.output),
                keeps_digest,
            ],
        )?;
        let id = held.map_or(self.connection.last_insert_rowid(), |held| held.id);
        let texts = (id, &turn.user, &turn.assistant, &turn.details_json);
        self.connection.run("INSERT OR REPLACE INTO turn_texts VALUES (?, ?, ?, ?)", texts)?;
        self.index(id, session, from_time(turn.at), &turn.document)
    }

    /// Indexes a turn that is not in the index, after all that was said in its session so far.
    pub(super) fn index(
        &mut self,
        turn: i64,
        session: i64,
        at: Option<i64>,
        document: &Document,
    ) -> Result<()> {
        let sql = "SELECT (SELECT coalesce(max(first_word + words), 0) FROM turns WHERE session = ?1),
                          coalesce(?2, started_at, 0) / 1000000 FROM sessions WHERE id = ?1";
        let (first_word, second) = self
            .connection
            .first(sql, (session, at), |row| Ok((row.get(0)?, row.get(1)?)))?
            .unwrap_or_default();
        let first_passage = self.indexer.add(
            self.connection,
            Owner { turn, session: session as u32, first_word, second },
            document,
        )?;
        let sql = "UPDATE turns SET first_passage = ?, first_word = ?, words = ?, passages = ? WHERE id = ?";
        self.connection
            .run(sql, (first_passage, first_word, document.words, document.passages(), turn))
            .map(drop)
    }

    /// Marks a turn of this session as taken back, and says whether it stood until now. A fork's rewind
    /// of a copy leaves the original standing.
    pub(super) fn rewind(&mut self, session: i64, key: &str, transcript: &str) -> Result<bool> {
        let Some(held) = self.find(key)?.filter(|held| held.session == session && !held.rewound) else {
            return Ok(false);
        };
        self.unindex(&held)?;
        self.connection
            .run("UPDATE turns SET rewound = 1, transcript = ? WHERE id = ?", (transcript, held.id))?;
        Ok(true)
    }

    /// Frees a turn's key for another session. A rewound turn stays where it is, under a key of its own.
    pub(super) fn give_up(&mut self, held: &Held) -> Result<()> {
        if held.rewound {
            self.connection.run("UPDATE turns SET key = key || ':' || id WHERE id = ?", [held.id]).map(drop)
        } else {
            self.delete(held)
        }
    }

    pub(super) fn delete(&mut self, held: &Held) -> Result<()> {
        self.unindex(held)?;
        self.connection.run("DELETE FROM turns WHERE id = ?", [held.id])?;
        self.disturbed.insert(held.session);
        self.sum_up(held.session)
    }

    pub(super) fn delete_session(&mut self, session: i64) -> Result<()> {
        let sql = "SELECT first_passage FROM turns WHERE session = ? AND first_passage IS NOT NULL";
        for first_passage in self.connection.all(sql, [session], |row| row.get(0))? {
            self.indexer.remove(self.connection, first_passage)?;
        }
        self.connection.run("DELETE FROM sessions WHERE id = ?", [session]).map(drop)
    }

    fn unindex(&mut self, held: &Held) -> Result<()> {
        held.first_passage.map(|first| self.indexer.remove(self.connection, first)).transpose()?;
        let sql =
            "UPDATE turns SET first_passage = NULL, first_word = 0, words = 0, passages = 0 WHERE id = ?";
        self.connection.run(sql, [held.id]).map(drop)
    }

    /// Numbers a session's turns from 1, by their times if all have one. Only for a session that
    /// nothing refers to yet.
    pub(super) fn renumber(&mut self, session: i64) -> Result<()> {
        let sql = "SELECT id FROM turns WHERE session = ?1
                   ORDER BY iif((SELECT count(*) = count(at) FROM turns WHERE session = ?1), at, 0), number";
        let ids = self.connection.all(sql, [session], |row| row.get::<_, i64>(0))?;
        self.connection.run("UPDATE turns SET number = -number WHERE session = ?", [session])?;
        for (number, id) in (1..).zip(ids) {
            self.connection.run("UPDATE turns SET number = ? WHERE id = ?", [number, id])?;
        }
        self.sum_up(session)
    }

    /// Brings a session's totals and opening line up to date.
    pub(super) fn sum_up(&self, session: i64) -> Result<()> {
        let sql = "SELECT substr(user, 1, 400) FROM turns JOIN turn_texts ON turn = id
                   WHERE session = ? AND NOT rewound ORDER BY number LIMIT 1";
        let first = self.connection.first(sql, [session], |row| row.get::<_, String>(0))?;
        let opening = first
            .map(|text| terret_text::shorten(text.lines().next().unwrap_or_default(), OPENING_CHARACTERS));
        self.connection.run(
            "UPDATE sessions SET opening = ?2, (turns, last_turn, words, passages, last_at) = (
                 SELECT count(*), coalesce(max(number), 0), coalesce(sum(words), 0), coalesce(sum(passages), 0),
                        max(coalesce(reported_at, at))
                 FROM turns WHERE session = ?1 AND NOT rewound)
             WHERE id = ?1",
            (session, opening),
        )?;
        Ok(())
    }
}
