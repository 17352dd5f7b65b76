//! Runs a pinned program for one request.

use std::io::{self, BufRead as _};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use terret_core::jsonl::repaired;
use terret_core::{Host, Invocation, RunError, Runner};

use crate::{AdapterError, Pin};

/// How long a program may take and how much it may print, before the allowance for a transcript's size.
const PATIENCE: Duration = Duration::from_secs(10);
const OUTPUT_LIMIT: u64 = 32 << 20;

/// Every search would otherwise wait for a program that hangs.
const REST: Duration = Duration::from_secs(600);

const MESSAGE_LIMIT: usize = 300;

pub(crate) struct Program {
    pub(crate) pin: Pin,
    host: Host,
    rest_marker: PathBuf,
    /// The file's metadata when its hash last matched.
    verified: Mutex<String>,
}

/// The fields of any line that the protocol itself reads.
#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    message: String,
}

/// The lines of an answer after the declaration, up to `done`.
pub(crate) struct Answer<T> {
    pub(crate) lines: Vec<T>,
    pub(crate) is_done: bool,
}

impl<T: DeserializeOwned> Answer<T> {
    pub(crate) fn new() -> Self {
        Self { lines: Vec::new(), is_done: false }
    }

    pub(crate) fn push(&mut self, line: &[u8]) -> Result<(), AdapterError> {
        let text = repaired(line);
        if text.trim().is_empty() {
            return Ok(());
        }
        let bad_line = |cause| AdapterError::bad_line(self.lines.len() + 2, &cause);
        let envelope: Envelope = serde_json::from_str(&text).map_err(bad_line)?;
        if envelope.kind == "error" {
            return Err(AdapterError::Said(envelope.message.chars().take(MESSAGE_LIMIT).collect()));
        }
        let line = serde_json::from_str(&text).map_err(bad_line)?;
        self.lines.push(line);
        self.is_done = envelope.kind == "done";
        Ok(())
    }
}

impl Program {
    pub(crate) fn new(pin: Pin, host: &Host, rest_marker: PathBuf) -> Self {
        Self { pin, host: host.clone(), rest_marker, verified: Mutex::default() }
    }

    /// Fails unless the program may run now.
    pub(crate) fn check(&self) -> Result<(), AdapterError> {
        let state = file_state(&self.pin.program).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => AdapterError::ProgramGone(self.pin.program.clone()),
            _ => cause.into(),
        })?;
        let mut verified = self.verified.lock().unwrap_or_else(PoisonError::into_inner);
        if *verified != state && hash(&self.pin.program)? != self.pin.sha256 {
            return Err(AdapterError::ProgramChanged);
        }
        *verified = state;
        let rested_for = std::fs::metadata(&self.rest_marker)
            .and_then(|marker| marker.modified())
            .ok()
            .and_then(|at| at.elapsed().ok());
        if rested_for.is_some_and(|time| time < REST) { Err(AdapterError::Resting) } else { Ok(()) }
    }

    pub(crate) fn invocation(&self) -> Result<Invocation, AdapterError> {
        self.check().map(|()| invocation(&self.pin))
    }

    pub(crate) fn check_declaration(&self, line: Option<&[u8]>) -> Result<(), AdapterError> {
        if parse_declaration(line)? == self.pin.declaration {
            Ok(())
        } else {
            Err(AdapterError::DeclarationChanged)
        }
    }

    /// The whole answer or none of it, to a request about this many bytes of transcript.
    pub(crate) fn ask<T: DeserializeOwned>(
        &self,
        request: &Value,
        bytes: u64,
    ) -> Result<Vec<T>, AdapterError> {
        let answer = self.converse(request, bytes);
        if matches!(answer, Err(AdapterError::Flood | AdapterError::Run(RunError::Timeout | RunError::Flood)))
        {
            // Without the marker it is only tried again sooner.
            let _ = std::fs::write(&self.rest_marker, "\n");
        }
        answer
    }

    fn converse<T: DeserializeOwned>(&self, request: &Value, bytes: u64) -> Result<Vec<T>, AdapterError> {
        let runner = Runner::new(&self.host, std::env::temp_dir());
        let job = runner.job(PATIENCE + Duration::from_secs(bytes >> 20))?;
        let mut dialogue = job.start(self.invocation()?)?;
        self.check_declaration(dialogue.next_line()?.as_deref())?;
        dialogue.send(format!("{request}\n"));
        dialogue.close_input();
        let (mut answer, mut room) = (Answer::new(), OUTPUT_LIMIT.saturating_add(bytes.saturating_mul(8)));
        while !answer.is_done {
            let line = dialogue.next_line()?.ok_or(AdapterError::Ended)?;
            room = room.checked_sub(line.len() as u64).ok_or(AdapterError::Flood)?;
            answer.push(&line)?;
        }
        Ok(answer.lines)
    }
}

fn invocation(pin: &Pin) -> Invocation {
    pin.path.iter().fold(Invocation::new(&pin.program), |invocation, path| invocation.variable("PATH", path))
}

pub(crate) fn declaration_of(pin: &Pin, host: &Host) -> Result<Value, AdapterError> {
    let runner = Runner::new(host, std::env::temp_dir());
    let job = runner.job(PATIENCE)?;
    let mut dialogue = job.start(invocation(pin))?;
    dialogue.close_input();
    parse_declaration(dialogue.next_line()?.as_deref())
}

fn parse_declaration(line: Option<&[u8]>) -> Result<Value, AdapterError> {
    serde_json::from_str(&repaired(line.ok_or(AdapterError::Ended)?))
        .map_err(|cause| AdapterError::bad_line(1, &cause))
}

pub(crate) fn hash(program: &Path) -> io::Result<String> {
    let (mut file, mut hasher) =
        (io::BufReader::with_capacity(1 << 20, fs_err::File::open(program)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

/// Changes with any write to the file. On Unix it holds the change time, which no program can set back.
fn file_state(program: &Path) -> io::Result<String> {
    let metadata = fs_err::metadata(program)?;
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt as _;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.modified()?;
    Ok(format!("{} {changed:?}", metadata.len()))
}
