//! Makes the search index anew from the stored turns.

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_text::Analyzer;

use super::turns::Turns;
use crate::History;
use crate::index::{self, Document};
use crate::schema::{fact, set_fact};

const INDEX_VERSION: &str = "index version";

impl History {
    /// Makes the index anew. No transcript is read, and searches use the old index meanwhile.
    pub fn rebuild_index(&mut self) -> Result<()> {
        let _lock = self.lock()?;
        rebuild(&mut self.connection)
    }
}

pub(crate) fn rebuild_if_outdated(connection: &mut Connection) -> Result<()> {
    if fact(connection, INDEX_VERSION)?.as_deref() == Some(index::VERSION) {
        Ok(())
    } else {
        rebuild(connection)
    }
}

fn rebuild(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction()?;
    make_index(&transaction)?;
    Ok(transaction.commit()?)
}

/// Call it in a transaction.
pub(super) fn make_index(connection: &Connection) -> Result<()> {
    index::clear(connection)?;
    connection.run("UPDATE turns SET first_passage = NULL, first_word = 0, words = 0, passages = 0", [])?;
    let (mut turns, mut analyzer) = (Turns::new(connection), Analyzer::default());
    for session in connection.all("SELECT id FROM sessions ORDER BY id", [], |row| row.get(0))? {
        let sql = "SELECT id, at FROM turns WHERE session = ? AND NOT rewound ORDER BY number";
        for (turn, at) in connection.all(sql, [session], |row| Ok((row.get(0)?, row.get(1)?)))? {
            let document = connection.first(
                "SELECT user, assistant, details FROM turn_texts WHERE turn = ?",
                [turn],
                |row| {
                    Ok(Document::new(
                        &mut analyzer,
                        row.get_ref(0)?.as_str()?,
                        row.get_ref(1)?.as_str()?,
                        &json_column(row, 2)?,
                    ))
                },
            )?;
            document.map(|document| turns.index(turn, session, at, &document)).transpose()?;
        }
        turns.sum_up(session)?;
    }
    turns.flush()?;
    set_fact(connection, INDEX_VERSION, Some(index::VERSION))
}
