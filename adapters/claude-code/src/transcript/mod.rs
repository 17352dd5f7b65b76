//! Claude Code's sessions: one file each, which grows at the end even when turns are taken back.

mod draft;
mod human;
mod parser;
mod record;

use std::io;
use std::path::Path;

use terret_core::jsonl::{Bookmark, Lines, Stop};
use terret_core::{Discovery, Installation, Reading, SessionSource, Transcript, TurnSink};

use self::parser::{Parser, State};
use self::record::{Kind, Record};

pub(crate) struct Transcripts;

impl SessionSource for Transcripts {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        let mut discovery = Discovery::default();
        let projects = discovery.list(&installation.home.join("projects"));
        for (project, _) in projects.iter().filter(|(_, metadata)| metadata.is_dir()) {
            for (path, metadata) in discovery.list(project) {
                let Some(id) = session_id(&path).filter(|_| metadata.is_file() && metadata.len() > 0) else {
                    continue;
                };
                let folder = project.file_name().unwrap_or_default().to_string_lossy();
                let mut transcript = Transcript::new(format!("{folder}/{id}"));
                transcript.add_file(path, &metadata);
                discovery.transcripts.push(transcript);
            }
        }
        discovery
    }

    fn read(
        &self,
        transcript: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        let mut reading = Reading::default();
        let Some((path, id)) = transcript.paths.first().and_then(|path| Some((path, session_id(path)?)))
        else {
            return Ok(reading);
        };
        let checkpoints = Bookmark::<State>::checkpoints(path, cursor);
        for (index, checkpoint) in checkpoints.iter().enumerate() {
            let parser = Parser::resume(id, checkpoint, checkpoints.get(index + 1), sink);
            if feed(parser, path, checkpoint.offset, &mut reading)? != Some(Stop::ReachesBack) {
                return Ok(reading);
            }
        }
        feed(Parser::new(id, sink), path, 0, &mut reading)?;
        Ok(reading)
    }
}

/// `agent-*` files are sub-agents' threads.
fn session_id(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|stem| !stem.starts_with("agent-"))
}

/// Reads to the end of the file and leaves a cursor in `reading`, or returns why it stopped.
fn feed(mut parser: Parser, path: &Path, start: u64, reading: &mut Reading) -> io::Result<Option<Stop>> {
    let mut lines = Lines::open(path, start)?;
    let mut outcome = Ok(());
    (reading.bad_records, reading.unknown_records) = (0, 0);
    while outcome.is_ok()
        && let Some(line) = lines.next_line()?
    {
        match serde_json::from_str::<Record>(&line.text) {
            Err(_) => {
                reading.bad_records += 1;
                parser.has_damage = true;
            }
            Ok(record) => {
                reading.unknown_records += u64::from(record.kind() == Kind::Unknown);
                outcome = parser.take(&record, line.offset);
            }
        }
    }
    reading.bytes_read += lines.offset() - start;
    if outcome.is_ok() {
        reading.whole = parser.sees_every_turn;
        reading.cursor = Some(Bookmark::cursor(path, lines.offset(), parser.finish(lines.offset()))?);
    }
    Ok(outcome.err())
}
