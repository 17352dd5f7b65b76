//! Whose each passage is. A page covers a run of passage numbers, so that ranking needs no join.

use std::ops::Range;

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;

use super::Document;
use super::postings::{put_bytes, put_number, take_bytes, take_number};

const PAGE_PASSAGES: u64 = 4096;

/// The turn that a document is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Owner {
    pub(crate) turn: i64,
    pub(crate) session: u32,
    /// How many words were said in the session before it.
    pub(crate) first_word: u32,
    /// When it was asked, or its session began, in seconds since 1970. 0 if neither is known.
    pub(crate) second: i64,
}

pub(crate) struct Entry<'a> {
    pub(crate) owner: Owner,
    pub(crate) first_passage: u64,
    /// Each passage's field bit and its number of words.
    pub(crate) passages: &'a [[u8; 2]],
    /// Its place in the page's body.
    bytes: Range<usize>,
}

pub(crate) struct Page {
    pub(crate) first: u64,
    pub(crate) end: u64,
    body: Vec<u8>,
}

impl Page {
    pub(super) fn starting_at(first: u64) -> Self {
        Self { first, end: first, body: Vec::new() }
    }

    pub(super) fn last(connection: &Connection) -> Result<Self> {
        let sql = "SELECT first, end, body FROM index_pages ORDER BY first DESC LIMIT 1";
        Ok(connection.first(sql, [], Self::read)?.unwrap_or(Self::starting_at(0)))
    }

    /// The page that covers a passage. The pages leave no gap, since an empty one is kept.
    pub(crate) fn holding(connection: &Connection, passage: u64) -> Result<Option<Self>> {
        let sql = "SELECT first, end, body FROM index_pages WHERE first <= ? ORDER BY first DESC LIMIT 1";
        Ok(connection.first(sql, [passage], Self::read)?.filter(|page| passage < page.end))
    }

    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        Ok(Self { first: row.get(0)?, end: row.get(1)?, body: row.get(2)? })
    }

    pub(super) fn save(&self, connection: &Connection) -> Result<()> {
        connection
            .run("INSERT OR REPLACE INTO index_pages VALUES (?, ?, ?)", (self.first, self.end, &self.body))
            .map(drop)
    }

    pub(super) fn is_full(&self) -> bool {
        self.end - self.first >= PAGE_PASSAGES
    }

    pub(super) fn push(&mut self, owner: Owner, document: &Document) -> u64 {
        let first = self.end;
        let numbers = [
            first - self.first,
            owner.turn as u64,
            owner.session.into(),
            owner.first_word.into(),
            owner.second as u64,
        ];
        numbers.into_iter().for_each(|number| put_number(&mut self.body, number));
        let passages: Vec<u8> =
            document.parts.iter().flat_map(|part| [part.field, part.passage.words as u8]).collect();
        put_bytes(&mut self.body, &passages);
        self.end += document.parts.len() as u64;
        first
    }

    pub(super) fn remove(&mut self, first_passage: u64) {
        let found =
            self.entries().find(|entry| entry.first_passage == first_passage).map(|entry| entry.bytes);
        self.body.drain(found.unwrap_or_default());
    }

    /// The documents that live, in order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut rest = self.body.as_slice();
        std::iter::from_fn(move || {
            let start = self.body.len() - rest.len();
            let mut next = || take_number(&mut rest);
            let first_passage = self.first.checked_add(next()?)?;
            let owner = Owner {
                turn: next()? as i64,
                session: next()? as u32,
                first_word: next()? as u32,
                second: next()? as i64,
            };
            let passages = take_bytes(&mut rest)?.as_chunks().0;
            let entry = Entry { owner, first_passage, passages, bytes: start..self.body.len() - rest.len() };
            Some(entry).filter(|_| first_passage.saturating_add(passages.len() as u64) <= self.end)
        })
    }
}

/// The passages from this one on that no turn has any more.
pub(super) fn dead_from(connection: &Connection, mut passage: u64) -> Result<Vec<Range<u64>>> {
    let mut dead = Vec::new();
    while let Some(page) = Page::holding(connection, passage)? {
        passage = page.first;
        for entry in page.entries() {
            dead.extend(Some(passage..entry.first_passage).filter(|gap| !gap.is_empty()));
            passage = entry.first_passage + entry.passages.len() as u64;
        }
        dead.extend(Some(passage..page.end).filter(|gap| !gap.is_empty()));
        passage = page.end;
    }
    Ok(dead)
}
