//! The full-text index: which passages hold a term.
//!
//! A passage's row id is its session's id and the number of words before it in that session, so a list
//! of matches gives session and position without a join.

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::Answer;
use terret_model::Role;
use terret_text::{Analyzer, Passage};

/// Where a passage stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) session: i64,
    pub(crate) word: u32,
}

impl Position {
    fn row(self) -> i64 {
        self.session << 32 | i64::from(self.word)
    }

    fn after(self, words: usize) -> i64 {
        self.row() + words as i64
    }
}

/// A turn's searchable texts, in the order in which they are indexed.
pub(crate) fn messages<'a>(user: &'a str, answers: &'a [Answer], assistant: &'a str) -> Vec<(Role, &'a str)> {
    let answers =
        answers.iter().flat_map(|pair| [(Role::Assistant, &*pair.question), (Role::User, &*pair.answer)]);
    [(Role::User, user)].into_iter().chain(answers).chain([(Role::Assistant, assistant)]).collect()
}

pub(crate) fn passages(analyzer: &mut Analyzer, messages: &[(Role, &str)]) -> Vec<Passage> {
    messages.iter().flat_map(|(_, text)| analyzer.passages(text)).collect()
}

pub(crate) fn add(connection: &Connection, start: Position, passages: &[Passage]) -> Result<()> {
    let mut words = 0;
    for passage in passages {
        connection
            .run("INSERT INTO passages (rowid, terms) VALUES (?, ?)", (start.after(words), &passage.terms))?;
        words += passage.words;
    }
    Ok(())
}

pub(crate) fn remove(connection: &Connection, start: Position, words: usize) -> Result<()> {
    connection
        .run("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", (start.row(), start.after(words)))
        .map(drop)
}

/// Rewrites the index, since removed terms otherwise stay in the file.
pub(crate) fn scrub(connection: &Connection) -> Result<()> {
    connection.run("INSERT INTO passages (passages) VALUES ('optimize')", []).map(drop)
}

/// The passages that match an FTS5 expression, in order.
pub(crate) fn matching(connection: &Connection, expression: &str) -> Result<Vec<Position>> {
    connection.all("SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rowid", [expression], |row| {
        let row: i64 = row.get(0)?;
        Ok(Position { session: row >> 32, word: row as u32 })
    })
}
