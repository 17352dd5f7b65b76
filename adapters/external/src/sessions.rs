//! The `discover` and `read` requests.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use terret_core::{
    Answer, Command, Discovery, Harness as _, Installation, Lineage, Reading, SessionInfo, SessionSource,
    Skipped, Transcript, Turn, TurnSink, Usage,
};

use crate::{AdapterError, External};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Transcript {
        id: String,
        paths: Vec<PathBuf>,
        stamp: Option<String>,
    },
    Session(SessionLine),
    Turn(Box<TurnLine>),
    Rewind {
        key: String,
    },
    Done {
        cursor: Option<String>,
        #[serde(default)]
        whole: bool,
        #[serde(default)]
        bad_records: u64,
        #[serde(default)]
        unknown_records: u64,
    },
    /// From a later version of the protocol.
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct SessionLine {
    id: String,
    cwd: Option<String>,
    branch: Option<String>,
    title: Option<String>,
    parent: Option<String>,
    started_at: Option<Timestamp>,
    #[serde(default)]
    headless: bool,
}

#[derive(Deserialize)]
struct TurnLine {
    key: String,
    user: String,
    #[serde(flatten)]
    rest: TurnDetails,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TurnDetails {
    assistant: String,
    complete: bool,
    copied: bool,
    at: Option<Timestamp>,
    reported_at: Option<Timestamp>,
    model: Option<String>,
    answers: Vec<Answer>,
    files_read: Vec<String>,
    files_changed: Vec<String>,
    commands: Vec<CommandLine>,
    usage: UsageLine,
}

#[derive(Deserialize)]
struct CommandLine {
    command: String,
    exit_code: Option<i64>,
    output: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct UsageLine {
    input: u64,
    cached_input: u64,
    output: u64,
}

impl From<UsageLine> for Usage {
    fn from(line: UsageLine) -> Self {
        Self::new(line.input, line.cached_input, line.output)
    }
}

impl From<SessionLine> for SessionInfo {
    fn from(line: SessionLine) -> Self {
        let mut info = Self::new(line.id);
        (info.cwd, info.branch, info.title, info.parent) = (line.cwd, line.branch, line.title, line.parent);
        (info.started_at, info.headless) = (line.started_at, line.headless);
        info
    }
}

impl From<TurnLine> for Turn {
    fn from(TurnLine { key, user, rest }: TurnLine) -> Self {
        let mut turn = Self::new(key, user);
        (turn.assistant, turn.complete, turn.answers) = (rest.assistant, rest.complete, rest.answers);
        (turn.at, turn.reported_at, turn.model, turn.usage) =
            (rest.at, rest.reported_at, rest.model, rest.usage.into());
        turn.lineage = if rest.copied { Lineage::Copied } else { Lineage::Own };
        for line in rest.commands {
            turn.run(
                Command::new(line.command, line.exit_code).with_output(&line.output.unwrap_or_default()),
            );
        }
        rest.files_read.iter().for_each(|path| turn.touch(path, false));
        rest.files_changed.iter().for_each(|path| turn.touch(path, true));
        turn
    }
}

impl External {
    fn list(&self, installation: &Installation) -> Result<Discovery, AdapterError> {
        self.program.check()?;
        if let Some(files) = self.declaration.read.as_ref().and_then(|read| read.files.as_ref()) {
            return Ok(files.discover(installation));
        }
        let mut discovery = Discovery::default();
        for line in self
            .program
            .ask(&json!({ "request": "discover", "home": installation.home.to_string_lossy() }), 0)?
        {
            let Line::Transcript { id, paths, stamp } = line else { continue };
            let mut transcript = Transcript::new(id);
            for path in paths {
                match std::fs::metadata(&path) {
                    Ok(metadata) => transcript.add_file(path, &metadata),
                    Err(cause) => discovery.skip(&path, &cause),
                }
            }
            transcript.stamp = stamp.map_or(transcript.stamp, |stamp| terret_core::digest([stamp]));
            discovery.transcripts.push(transcript);
        }
        Ok(discovery)
    }

    pub(crate) fn explain(&self, error: &AdapterError) -> String {
        if error.needs_trust() {
            format!("{error}; to use it, run `terret harness trust {}`", self.id())
        } else {
            error.to_string()
        }
    }
}

impl SessionSource for External {
    /// Another program may give other turns.
    fn parser_version(&self) -> u32 {
        self.pin().sha256.get(..8).and_then(|digits| u32::from_str_radix(digits, 16).ok()).unwrap_or_default()
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        self.list(installation).unwrap_or_else(|error| {
            let mut discovery = Discovery::default();
            discovery.skipped.push(Skipped::new(&self.pin().program, self.explain(&error)));
            discovery
        })
    }

    fn read(
        &self,
        transcript: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading> {
        let paths: Vec<_> = transcript.paths.iter().map(|path| path.to_string_lossy()).collect();
        let request = json!({ "request": "read", "id": transcript.id, "paths": paths, "cursor": cursor });
        let lines = self.program.ask(&request, transcript.bytes).map_err(|error| {
            // History tries these again. A file that made the program fail waits until one of them changes.
            let is_passing =
                error.needs_trust() || matches!(error, AdapterError::Io(_) | AdapterError::Run(_));
            io::Error::new(
                if is_passing { io::ErrorKind::WouldBlock } else { io::ErrorKind::Other },
                self.explain(&error),
            )
        })?;
        let (mut reading, mut has_session) = (Reading::default(), false);
        reading.bytes_read = transcript.bytes;
        for line in lines {
            match line {
                Line::Session(session) => {
                    has_session = true;
                    if sink.session(session.into()).is_break() {
                        return Ok(reading);
                    }
                }
                Line::Turn(_) if !has_session => {
                    return Err(io::Error::other("the adapter reported a turn before its session"));
                }
                Line::Turn(turn) => sink.turn((*turn).into()),
                Line::Rewind { key } => sink.rewind(&key),
                Line::Done { cursor, whole, bad_records, unknown_records } => {
                    (reading.cursor, reading.whole) = (cursor, whole);
                    (reading.bad_records, reading.unknown_records) = (bad_records, unknown_records);
                }
                Line::Transcript { .. } | Line::Unknown => {}
            }
        }
        Ok(reading)
    }
}
