//! Gemini CLI's chats: one JSON document in old releases, and since then a journal.
//!
//! Replaying a journal as the CLI does gives the model's context, from which compression and resuming
//! remove real turns. So its messages are read in order, and of its edits only a rewind counts.

mod discover;
mod draft;
pub(crate) mod human;
mod parser;
mod record;
mod rewind;

use std::io;
use std::path::Path;

use serde_json::value::RawValue;
use terret_core::jsonl::{self, Bookmark, Checkpoint, Lines, Stop};
use terret_core::{
    Discovery, Installation, Reading, SessionInfo, SessionSource, Transcript, TurnSink, digest,
};

use self::parser::Parser;
use self::record::{Header, Record};

const DOCUMENT_CURSOR: &str = "document:";

pub(crate) struct Chats;

impl SessionSource for Chats {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        discover::chats(installation)
    }

    fn read(
        &self,
        transcript: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        match transcript.paths.first() {
            Some(path) if is_journal(path) => read_journal(transcript, path, cursor, sink),
            Some(path) => read_document(transcript, path, cursor, sink),
            None => Ok(Reading::default()),
        }
    }
}

fn is_journal(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// `None` for a sub-agent's thread.
fn describe(transcript: &Transcript, header: Header) -> Option<SessionInfo> {
    let mut info = SessionInfo::new(header.native_id().unwrap_or_else(|| transcript.id.replace('/', "-")));
    info.cwd = transcript.context.as_str().map(Into::into);
    (info.started_at, info.title) = (header.start_time, header.summary);
    (header.kind != "subagent").then_some(info)
}

/// A document is rewritten whole, so its cursor only names the file and its content.
fn read_document(
    transcript: &Transcript,
    path: &Path,
    cursor: Option<&str>,
    sink: &mut dyn TurnSink,
) -> io::Result<Reading> {
    #[derive(serde::Deserialize)]
    struct Document<'a> {
        #[serde(borrow)]
        messages: Vec<&'a RawValue>,
    }

    let mut reading = Reading::default();
    // The journal that carried this document on has expired, and history knows more than is left here.
    if cursor.is_some_and(|cursor| !cursor.starts_with(DOCUMENT_CURSOR)) {
        reading.cursor = cursor.map(Into::into);
        return Ok(reading);
    }
    let text = jsonl::read_document(path)?;
    reading.bytes_read = text.len() as u64;
    let file = format!("{DOCUMENT_CURSOR}{}:", digest([path.as_os_str().as_encoded_bytes()]));
    let earlier_content = cursor.and_then(|cursor| cursor.strip_prefix(&file));
    let (Ok(header), Ok(Document { messages })) = (serde_json::from_str(&text), serde_json::from_str(&text))
    else {
        (reading.bad_records, reading.whole) = (1, true);
        return Ok(reading);
    };
    let Some(info) = describe(transcript, header) else { return Ok(reading) };
    let mut parser = Parser::new(info, 0, sink);
    if messages.iter().try_for_each(|message| feed(&mut parser, message.get(), 0, &mut reading)).is_ok() {
        parser.finish();
        // A missing turn was taken back only if this very file had it. An old copy never did.
        let content = digest([&text]);
        let was_rewritten = earlier_content.is_some_and(|earlier| earlier != content);
        let is_foreign = !messages.is_empty() && reading.unknown_records == messages.len() as u64;
        reading.whole = (was_rewritten && reading.bad_records == 0) || is_foreign;
        reading.cursor = Some(file + &content);
    }
    Ok(reading)
}

fn read_journal(
    transcript: &Transcript,
    path: &Path,
    cursor: Option<&str>,
    sink: &mut dyn TurnSink,
) -> io::Result<Reading> {
    let mut reading = Reading::default();
    let header = Lines::open(path, 0)?.next_line()?.and_then(|line| serde_json::from_str(&line.text).ok());
    let Some(mut info) = describe(transcript, header.unwrap_or_default()) else { return Ok(reading) };
    let checkpoints = Bookmark::<()>::checkpoints(path, cursor);
    // An imported session's header has a title, which a later line may have replaced.
    info.title.take_if(|_| !checkpoints.is_empty());

    for start in checkpoints.iter().map(|checkpoint| checkpoint.offset).chain([0]) {
        let (mut parser, mut lines) = (Parser::new(info.clone(), start, sink), Lines::open(path, start)?);
        let mut outcome = Ok(());
        (reading.bad_records, reading.unknown_records) = (0, 0);
        while outcome.is_ok()
            && let Some(line) = lines.next_line()?
        {
            outcome = feed(&mut parser, &line.text, line.offset, &mut reading);
        }
        reading.bytes_read += lines.offset() - start;
        match outcome {
            Err(Stop::ReachesBack) => continue,
            Err(Stop::Unwanted) => {}
            Ok(()) => {
                let last_prompt = parser.finish().map(|offset| Checkpoint { offset, state: () });
                reading.cursor = Some(Bookmark::cursor(path, lines.offset(), Vec::from_iter(last_prompt))?);
                reading.whole = start == 0;
            }
        }
        break;
    }
    Ok(reading)
}

fn feed(parser: &mut Parser, text: &str, offset: u64, reading: &mut Reading) -> Result<(), Stop> {
    match serde_json::from_str::<Record>(text) {
        Err(_) => {
            reading.bad_records += 1;
            parser.follows_damage = true;
        }
        Ok(record) if !record.is_known() => reading.unknown_records += 1,
        Ok(record) => parser.take(&record, offset)?,
    }
    Ok(())
}
