//! Each write adds a segment: its terms in order, with their positions, in blocks of a few kilobytes.
//! Later segments hold later positions, and segments of a like size are merged.

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;

use super::postings::{List, Positions, Postings, put_bytes, take_bytes};
use super::{POSITION_BITS, pages};

const BLOCK_BYTES: usize = 3900;

/// How many segments of one size make one of the next.
const MERGED_AT: usize = 8;
const SMALLEST_SIZE: u64 = 32 << 10;

#[derive(Clone, Copy)]
struct Segment {
    id: i64,
    bytes: u64,
    first_passage: u64,
}

fn all(connection: &Connection) -> Result<Vec<Segment>> {
    connection.all("SELECT id, bytes, first_passage FROM index_segments ORDER BY id", [], |row| {
        Ok(Segment { id: row.get(0)?, bytes: row.get(1)?, first_passage: row.get(2)? })
    })
}

/// A block's terms, each with its run of positions.
fn entries(mut block: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || Some((take_bytes(&mut block)?, take_bytes(&mut block)?)))
}

/// Looks up terms in one snapshot of the index.
pub(crate) struct Dictionary<'a> {
    connection: &'a Connection,
    segments: Vec<Segment>,
}

impl<'a> Dictionary<'a> {
    pub(crate) fn open(connection: &'a Connection) -> Result<Self> {
        Ok(Self { connection, segments: all(connection)? })
    }

    pub(crate) fn list(&self, term: &str) -> Result<List> {
        // A common term has a large block to itself, which a miss beside it must not load.
        let sql =
            "SELECT iif(last_term >= ?2, body, x'') FROM index_blocks WHERE segment = ?1 AND first_term <= ?2
                   ORDER BY first_term DESC LIMIT 1";
        let mut list = List::default();
        for segment in &self.segments {
            let run = self.connection.first(sql, (segment.id, term.as_bytes()), |row| {
                Ok(entries(row.get_ref(0)?.as_blob()?)
                    .find(|(other, _)| *other == term.as_bytes())
                    .map(|(_, run)| run.to_vec()))
            })?;
            list.0.extend(run.flatten());
        }
        Ok(list)
    }

    /// The commonest word that starts so, of those in each segment's first blocks that could hold one.
    pub(crate) fn completion(&self, start: &str) -> Result<Option<String>> {
        let sql =
            "SELECT body FROM index_blocks WHERE segment = ?1 AND first_term < ?3 AND first_term >= coalesce(
                       (SELECT max(first_term) FROM index_blocks WHERE segment = ?1 AND first_term <= ?2), ?2)
                   ORDER BY first_term LIMIT 64";
        let (start, end) = (start.as_bytes(), [start.as_bytes(), &[0xff]].concat());
        let mut sizes = std::collections::BTreeMap::<String, usize>::new();
        for segment in &self.segments {
            for body in self.connection.all(sql, (segment.id, start, &end), |row| row.get::<_, Vec<u8>>(0))? {
                for (term, run) in entries(&body).filter(|(term, _)| term.starts_with(start)) {
                    *sizes.entry(String::from_utf8_lossy(term).into_owned()).or_default() += run.len();
                }
            }
        }
        Ok(sizes.into_iter().rev().max_by_key(|(_, size)| *size).map(|(term, _)| term))
    }
}

/// Writes one segment. Terms come in order.
struct Builder<'a> {
    connection: &'a Connection,
    segment: Segment,
    block: Vec<u8>,
    bounds: (Vec<u8>, Vec<u8>),
}

impl<'a> Builder<'a> {
    fn new(connection: &'a Connection) -> Result<Self> {
        let id = connection.value("SELECT coalesce(max(id), 0) + 1 FROM index_segments", [])?;
        let segment = Segment { id, bytes: 0, first_passage: u64::MAX };
        Ok(Self { connection, segment, block: Vec::new(), bounds: Default::default() })
    }

    fn add(&mut self, term: &[u8], postings: &Postings) -> Result<()> {
        let Some(first) = Positions::of_run(&postings.bytes).next() else { return Ok(()) };
        self.segment.first_passage = self.segment.first_passage.min(first >> POSITION_BITS);
        if self.block.len() + term.len() + postings.bytes.len() > BLOCK_BYTES {
            self.write_block()?;
        }
        if self.block.is_empty() {
            term.clone_into(&mut self.bounds.0);
        }
        term.clone_into(&mut self.bounds.1);
        put_bytes(&mut self.block, term);
        put_bytes(&mut self.block, &postings.bytes);
        Ok(())
    }

    fn write_block(&mut self) -> Result<()> {
        if !self.block.is_empty() {
            let row = (self.segment.id, &self.bounds.0, &self.bounds.1, &self.block);
            self.connection.run("INSERT INTO index_blocks VALUES (?, ?, ?, ?)", row)?;
            self.segment.bytes += self.block.len() as u64;
            self.block.clear();
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.write_block()?;
        let Segment { id, bytes, first_passage } = self.segment;
        if bytes > 0 {
            self.connection.run("INSERT INTO index_segments VALUES (?, ?, ?)", (id, bytes, first_passage))?;
        }
        Ok(())
    }
}

/// Adds a segment with these terms, which are in order.
pub(super) fn append(connection: &Connection, terms: Vec<(Box<[u8]>, Postings)>) -> Result<()> {
    if terms.is_empty() {
        return Ok(());
    }
    let mut builder = Builder::new(connection)?;
    terms.into_iter().try_for_each(|(term, postings)| builder.add(&term, &postings))?;
    builder.finish()?;
    loop {
        let segments = all(connection)?;
        let tier = |segment: &Segment| (segment.bytes / SMALLEST_SIZE).checked_ilog(MERGED_AT as u64);
        let newest = segments.last().and_then(tier);
        let alike = segments.iter().rev().take_while(|segment| tier(segment) <= newest).count();
        if alike < MERGED_AT {
            return Ok(());
        }
        merge(connection, &segments[segments.len() - alike..])?;
    }
}

/// Makes one segment of all, which leaves no term of a removed turn.
pub(crate) fn merge_all(connection: &Connection) -> Result<()> {
    merge(connection, &all(connection)?)
}

/// Reads a segment's terms in order, a block at a time.
struct Cursor {
    segment: i64,
    block: Vec<u8>,
    /// Where the present term starts in the block.
    at: usize,
}

impl Cursor {
    fn entry(&self) -> Option<(&[u8], &[u8])> {
        entries(&self.block[self.at..]).next()
    }

    /// Takes the next block out of the table, so that the merged segment can use its room.
    fn load(&mut self, connection: &Connection) -> Result<()> {
        let sql = "DELETE FROM index_blocks
                   WHERE rowid = (SELECT rowid FROM index_blocks WHERE segment = ? ORDER BY first_term LIMIT 1) RETURNING body";
        (self.block, self.at) =
            (connection.first(sql, [self.segment], |row| row.get(0))?.unwrap_or_default(), 0);
        Ok(())
    }

    fn advance(&mut self, connection: &Connection) -> Result<()> {
        let mut rest = &self.block[self.at..];
        take_bytes(&mut rest).and(take_bytes(&mut rest));
        self.at = self.block.len() - rest.len();
        if rest.is_empty() { self.load(connection) } else { Ok(()) }
    }
}

/// Replaces the newest segments by one.
fn merge(connection: &Connection, segments: &[Segment]) -> Result<()> {
    let Some(oldest) = segments.first() else { return Ok(()) };
    let (dead, mut builder) =
        (pages::dead_from(connection, oldest.first_passage)?, Builder::new(connection)?);
    let lives = |position: &u64| {
        let passage = position >> POSITION_BITS;
        !dead.get(dead.partition_point(|gap| gap.end <= passage)).is_some_and(|gap| gap.contains(&passage))
    };
    let mut cursors: Vec<Cursor> =
        segments.iter().map(|segment| Cursor { segment: segment.id, block: Vec::new(), at: 0 }).collect();
    cursors.iter_mut().try_for_each(|cursor| cursor.load(connection))?;
    while let Some(term) =
        cursors.iter().filter_map(|cursor| Some(cursor.entry()?.0)).min().map(<[u8]>::to_vec)
    {
        let mut postings = Postings::default();
        for cursor in &mut cursors {
            if let Some((_, run)) = cursor.entry().filter(|(own, _)| *own == term) {
                Positions::of_run(run).filter(lives).for_each(|position| postings.push(position));
                cursor.advance(connection)?;
            }
        }
        builder.add(&term, &postings)?;
    }
    connection.run("DELETE FROM index_segments WHERE id >= ?", [oldest.id])?;
    builder.finish()
}
