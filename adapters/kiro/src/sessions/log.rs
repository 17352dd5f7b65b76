//! Reading the logs of engines V2 and V3, which grow at the end. A later read starts at the last turn.

use std::io;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use terret_core::Reading;
use terret_core::jsonl::{Bookmark, Checkpoint, Lines};

use super::draft::Turns;

/// What a record was.
pub(super) enum Taken {
    Prompt,
    Other,
    Unknown,
}

pub(super) struct Log<'a> {
    path: &'a Path,
    /// A hash of what else the turns depend on. A cursor holds only while that stays the same.
    premise: String,
    pub(super) start: u64,
    /// The parts of the file that were taken back.
    pub(super) dropped: Vec<Range<u64>>,
}

impl<'a> Log<'a> {
    pub(super) fn resume(path: &'a Path, cursor: Option<&str>, premise: String) -> Self {
        let checkpoint = Bookmark::<String>::checkpoints(path, cursor).pop();
        let start = checkpoint
            .filter(|checkpoint| checkpoint.state == premise)
            .map_or(0, |checkpoint| checkpoint.offset);
        Self { path, premise, start, dropped: Vec::new() }
    }

    /// Gives `take` each record, with its offset.
    pub(super) fn read(
        self,
        mut turns: Turns,
        mut take: impl FnMut(&Value, u64, &mut Turns) -> Taken,
    ) -> io::Result<Reading> {
        let (mut reading, mut last_prompt) = (Reading::default(), self.start);
        let mut lines = Lines::open(self.path, self.start)?;
        while let Some(line) = lines.next_line()? {
            if self.dropped.iter().any(|range| range.contains(&line.offset)) {
                continue;
            }
            match serde_json::from_str(&line.text).map(|record| take(&record, line.offset, &mut turns)) {
                Ok(Taken::Prompt) => last_prompt = line.offset,
                Ok(Taken::Other) => {}
                Ok(Taken::Unknown) => reading.unknown_records += 1,
                Err(_) => {
                    reading.bad_records += 1;
                    turns.damage();
                }
            }
            if turns.is_declined() {
                return Ok(reading);
            }
        }
        turns.close();
        (reading.whole, reading.bytes_read) = (self.start == 0, lines.offset() - self.start);
        let checkpoint = Checkpoint { offset: last_prompt, state: self.premise };
        reading.cursor = Some(Bookmark::cursor(self.path, lines.offset(), vec![checkpoint])?);
        Ok(reading)
    }
}
