//! Each session is `chats/ID.jsonl`: a `start` record, and then `ask`, `tool` and `answer` records.

use std::io;

use serde_json::Value;
use terret_core::jsonl::Lines;
use terret_core::{Discovery, Installation, Reading, SessionInfo, SessionSource, Transcript, Turn, TurnSink};

pub(crate) struct Chats;

impl SessionSource for Chats {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        let mut discovery = Discovery::default();
        for (path, metadata) in discovery.list(&installation.home.join("chats")) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if let Some(id) = name.strip_suffix(".jsonl") {
                let mut transcript = Transcript::new(id.to_owned());
                transcript.add_file(path, &metadata);
                discovery.transcripts.push(transcript);
            }
        }
        discovery
    }

    /// A file that has changed is read whole. For large files, see `terret_core::jsonl::Bookmark`.
    fn read(
        &self,
        transcript: &Transcript,
        _cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        let (mut lines, mut reading) = (Lines::open(&transcript.paths[0], 0)?, Reading::default());
        let mut open_turn: Option<Turn> = None;
        while let Some(line) = lines.next_line()? {
            let Ok(record) = serde_json::from_str::<Value>(&line.text) else {
                reading.bad_records += 1;
                continue;
            };
            let text = |field: &str| record[field].as_str().unwrap_or_default().to_owned();
            match (text("type").as_str(), &mut open_turn) {
                ("start", _) => {
                    let mut session = SessionInfo::new(&transcript.id);
                    session.cwd = Some(text("cwd"));
                    if sink.session(session).is_break() {
                        return Ok(reading);
                    }
                }
                ("ask", _) => {
                    // The key must stay the same when the file is rewritten, and be no other turn's.
                    let mut turn = Turn::new(format!("{}:{}", transcript.id, text("id")), text("text"));
                    turn.at = text("at").parse().ok();
                    open_turn.replace(turn).into_iter().for_each(|earlier| sink.turn(earlier));
                }
                ("answer", Some(turn)) => (turn.assistant, turn.complete) = (text("text"), true),
                ("tool" | "answer", _) => {}
                _ => reading.unknown_records += 1,
            }
        }
        open_turn.into_iter().for_each(|last| sink.turn(last));
        (reading.whole, reading.bytes_read) = (true, lines.offset());
        Ok(reading)
    }
}
