//! Codex's sessions: rollout files, in four formats, that are chained, forked, packed and moved.

mod discover;
mod draft;
mod human;
mod parser;
mod record;
mod tools;

use std::io;
use std::path::Path;

use terret_core::jsonl::{Bookmark, Lines, Stop};
use terret_core::{Discovery, Installation, Reading, SessionSource, Transcript, TurnSink, digest};

use self::discover::RolloutName;
use self::parser::{Parser, State};
use self::record::{HistoryBase, Record};

pub(crate) struct Rollouts;

impl SessionSource for Rollouts {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        discover::threads(&installation.home)
    }

    fn read(
        &self,
        thread: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        // A cursor is for the live file. It holds only while the files before that one stay as they are.
        let earlier = thread.paths.iter().rev().skip(1);
        let prefix =
            digest(earlier.map(|path| std::fs::metadata(path).map_or(0, |file| file.len()).to_le_bytes()));
        let mut reading = read_thread(thread, cursor.and_then(|cursor| cursor.strip_prefix(&prefix)), sink)?;
        reading.cursor = reading.cursor.map(|cursor| prefix + &cursor);
        Ok(reading)
    }
}

fn read_thread(thread: &Transcript, cursor: Option<&str>, sink: &mut dyn TurnSink) -> io::Result<Reading> {
    let mut reading = Reading::default();
    let Some(live) = thread.paths.last() else { return Ok(reading) };
    for checkpoint in Bookmark::<State>::checkpoints(live, cursor) {
        let lines = Lines::open(live, checkpoint.offset)?;
        let parser = Parser::resume(thread, checkpoint.state, sink);
        if read_live(parser, live, lines, &mut reading)? != Err(Stop::ReachesBack) {
            return Ok(reading);
        }
    }

    (reading.bad_records, reading.unknown_records) = (0, 0);
    let chain = Chain::of(thread, live)?;
    let mut parser = Parser::new(thread, sink);
    for (path, end_ordinal) in chain.earlier {
        if feed(&mut parser, &mut open(path)?, Some(end_ordinal), &mut reading)?.is_err() {
            return Ok(reading);
        }
    }
    parser.enter_live_file();
    reading.whole = read_live(parser, live, open(live)?, &mut reading)?.is_ok() && chain.is_unbroken;
    Ok(reading)
}

/// The files that a revert left behind and that still hold the start of the thread.
struct Chain<'a> {
    /// Oldest first, each with the ordinal at which the thread leaves it.
    earlier: Vec<(&'a Path, u64)>,
    is_unbroken: bool,
}

impl<'a> Chain<'a> {
    fn of(thread: &'a Transcript, live: &'a Path) -> io::Result<Self> {
        let mut chain = Self { earlier: Vec::new(), is_unbroken: true };
        let mut current = live;
        while let Some((base, is_fork)) = history_base(current)? {
            // `thread_id` is in truth a rollout id. Only older files count, so the chain cannot loop.
            let mut older = thread.paths.iter().take_while(|path| *path != current);
            let Some(path) =
                older.find(|path| RolloutName::of(path).is_some_and(|name| name.rollout == base.thread_id))
            else {
                // A fork's chain ends in its parent's file, whose turns are the parent's.
                chain.is_unbroken = is_fork && base.thread_id != thread.id;
                break;
            };
            let later_end = chain.earlier.first().map_or(u64::MAX, |(_, end)| *end);
            chain.earlier.insert(0, (path, base.end_ordinal_exclusive.min(later_end)));
            current = path;
        }
        Ok(chain)
    }
}

fn history_base(path: &Path) -> io::Result<Option<(HistoryBase, bool)>> {
    let mut lines = open(path)?;
    let meta = lines.next_line()?.and_then(|line| record::meta(&line.text));
    Ok(meta.and_then(|meta| Some((meta.history_base?, meta.forked_from_id.is_some()))))
}

fn open(path: &Path) -> io::Result<Lines<'static>> {
    if is_packed(path) {
        Ok(Lines::new(zstd::Decoder::new(std::fs::File::open(path)?)?))
    } else {
        Lines::open(path, 0)
    }
}

fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// Reads the file that Codex appends to, and leaves a cursor in `reading`.
fn read_live(
    mut parser: Parser,
    path: &Path,
    mut lines: Lines,
    reading: &mut Reading,
) -> io::Result<Result<(), Stop>> {
    if let Err(stop) = feed(&mut parser, &mut lines, None, reading)? {
        return Ok(Err(stop));
    }
    let checkpoint = parser.finish(lines.offset());
    if !is_packed(path) {
        reading.cursor = Some(Bookmark::cursor(path, lines.offset(), Vec::from_iter(checkpoint))?);
    }
    Ok(Ok(()))
}

fn feed(
    parser: &mut Parser,
    lines: &mut Lines,
    end_ordinal: Option<u64>,
    reading: &mut Reading,
) -> io::Result<Result<(), Stop>> {
    let start = lines.offset();
    let mut outcome = Ok(());
    while outcome.is_ok()
        && let Some(line) = lines.next_line()?
    {
        match Record::parse(&line.text) {
            None => {
                reading.bad_records += 1;
                parser.damage();
            }
            Some(record) if record.ordinal.zip(end_ordinal).is_some_and(|(ordinal, end)| ordinal >= end) => {
                break;
            }
            Some(record) if record.kind == record::Kind::Unknown => reading.unknown_records += 1,
            Some(record) => outcome = parser.take(&record, &line),
        }
    }
    reading.bytes_read += lines.offset() - start;
    Ok(outcome)
}
