//! The search index: where each term stands. It lies in the archive's own tables, so that a turn, its
//! terms and its transcript's cursor commit together.
//!
//! Every passage gets the next number, and a position is that number times 64 plus a word's place in
//! the passage. [`segments`] hold each term's positions, and [`pages`] say whose each passage is. A
//! passage that is on no page is dead, and its positions go at the next merge.

mod document;
pub(crate) mod pages;
pub(crate) mod postings;
pub(crate) mod segments;

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_text::WordMap;

pub use self::document::Field;
pub(crate) use self::document::{Document, Tag, texts};
use self::pages::{Owner, Page};
use self::postings::Postings;

/// Raise this when the same turn would give other terms: the index is then made anew.
pub(crate) const VERSION: &str = "1";

/// Stands at the last word of a passage whose message goes on, so that a phrase can too.
pub(crate) const GOES_ON: &str = "#goes-on";

pub(crate) const POSITION_BITS: u32 = 6;

/// Roughly how much memory the unwritten terms may take.
const BUFFER_BYTES: usize = 12 << 20;
const BYTES_PER_TERM: usize = 100;

/// Changes the index inside one transaction, which must not commit before [`flush`](Self::flush).
#[derive(Default)]
pub(crate) struct Indexer {
    terms: WordMap<Postings>,
    weight: usize,
    /// The last page, which takes new documents.
    open: Option<Page>,
}

impl Indexer {
    /// Returns the number of the document's first passage, by which it is removed again.
    pub(crate) fn add(&mut self, connection: &Connection, owner: Owner, document: &Document) -> Result<u64> {
        let mut page = self.open.take().map_or_else(|| Page::last(connection), Ok)?;
        if page.is_full() {
            page.save(connection)?;
            page = Page::starting_at(page.end);
        }
        let first = page.push(owner, document);
        self.open = Some(page);
        for (number, part) in (first..).zip(&document.parts) {
            let (mut position, mut start) = (number << POSITION_BITS, 0);
            let terms = part.passage.terms.as_bytes();
            for (at, byte) in terms.iter().enumerate().filter(|(_, byte)| matches!(byte, b' ' | b'\n')) {
                match byte {
                    b' ' => self.post(&terms[start..at], position),
                    _ => position += 1,
                }
                start = at + 1;
            }
            if part.goes_on {
                self.post(GOES_ON.as_bytes(), position - 1);
            }
        }
        if self.weight > BUFFER_BYTES {
            self.write_terms(connection)?;
        }
        Ok(first)
    }

    fn post(&mut self, term: &[u8], position: u64) {
        self.weight += 3;
        match self.terms.get_mut(term) {
            Some(postings) => postings.push(position),
            None => {
                self.weight += BYTES_PER_TERM;
                self.terms.insert(term, Postings::from_iter([position]));
            }
        }
    }

    pub(crate) fn remove(&mut self, connection: &Connection, first_passage: u64) -> Result<()> {
        if let Some(page) = self.open.as_mut().filter(|page| page.first <= first_passage) {
            page.remove(first_passage);
        } else if let Some(mut page) = Page::holding(connection, first_passage)? {
            page.remove(first_passage);
            page.save(connection)?;
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self, connection: &Connection) -> Result<()> {
        self.write_terms(connection)?;
        self.open = None;
        Ok(())
    }

    fn write_terms(&mut self, connection: &Connection) -> Result<()> {
        // A merge asks the pages which passages live.
        self.open.as_mut().map(|page| page.save(connection)).transpose()?;
        self.weight = 0;
        segments::append(connection, self.terms.take_sorted())
    }
}

/// Empties the index.
pub(crate) fn clear(connection: &Connection) -> Result<()> {
    ["index_blocks", "index_segments", "index_pages"]
        .iter()
        .try_for_each(|table| connection.run(&format!("DELETE FROM {table}"), []).map(drop))
}
