//! Reading a harness's sessions.

mod error_lines;
mod turn;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;

pub use self::turn::{Answer, Command, Lineage, SessionInfo, TouchedFile, Turn, Usage};
use crate::{Installation, digest};

/// Finds a harness's sessions and reads their turns. It never writes to or locks their store.
pub trait SessionSource: Send + Sync {
    /// Raise this when the same bytes would now give other turns: history then reads them again.
    fn parser_version(&self) -> u32;

    /// Lists the transcripts in a home without reading their content. Every search waits for this.
    fn discover(&self, installation: &Installation) -> Discovery;

    /// Reports to `sink` what is new since `cursor`, or everything without one.
    ///
    /// The cursor is only a cache: where the store was rewritten, read it whole. It is stored
    /// unmasked, so it must hold nothing that was said in the session.
    fn read(
        &self,
        transcript: &Transcript,
        cursor: Option<&str>,
        sink: &mut dyn TurnSink,
    ) -> io::Result<Reading>;
}

/// Receives one transcript's session and turns as they are read.
pub trait TurnSink {
    /// Describes the session: before its first turn, and again whenever more is known. Empty fields
    /// leave what is known. `Break` means that the session is not wanted, and reading may stop.
    fn session(&mut self, info: SessionInfo) -> ControlFlow<()>;

    /// Reports a new turn, or the present state of a known one. New turns come in order.
    fn turn(&mut self, turn: Turn);

    /// Reports that the user took back the turn with this key.
    fn rewind(&mut self, key: &str);
}

/// What [`SessionSource::discover`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Discovery {
    /// The transcripts, in any order.
    pub transcripts: Vec<Transcript>,
    /// What could not be looked at.
    pub skipped: Vec<Skipped>,
}

impl Discovery {
    /// The entries of a folder, with links followed. A folder that is not there has none; any other
    /// failure is noted as skipped.
    pub fn list(&mut self, folder: &Path) -> Vec<(PathBuf, std::fs::Metadata)> {
        let mut found = Vec::new();
        let entries = match std::fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(cause) => {
                self.skip(folder, &cause);
                return found;
            }
        };
        for entry in entries.flatten() {
            let path = entry.path();
            let followed =
                |own: std::fs::Metadata| if own.is_symlink() { std::fs::metadata(&path) } else { Ok(own) };
            match entry.metadata().and_then(followed) {
                Ok(metadata) => found.push((path, metadata)),
                Err(cause) => self.skip(&path, &cause),
            }
        }
        found
    }

    /// Notes a path that could not be read, unless it is simply not there.
    pub fn skip(&mut self, path: &Path, cause: &io::Error) {
        if cause.kind() != io::ErrorKind::NotFound {
            self.skipped.push(Skipped::new(path, cause.to_string()));
        }
    }
}

/// Something in a store that was passed over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The file or folder.
    pub path: String,
    /// Why, without quoting its content.
    pub reason: String,
}

impl Skipped {
    /// Notes this path.
    pub fn new(path: &Path, reason: String) -> Self {
        Self { path: path.display().to_string(), reason }
    }
}

/// The stored form of one session: the unit that is read, and that has a cursor.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Transcript {
    /// A name that is unique in its home, and survives the harness's own moves of the files.
    pub id: String,
    /// Its files.
    pub paths: Vec<PathBuf>,
    /// The session's title, where the harness keeps that apart from the transcript.
    pub title: Option<String>,
    /// Whatever else the adapter learned while listing, and needs again to read. It is not stored.
    pub context: serde_json::Value,
    /// Changes whenever the content may have. While it stays the same, nothing is read.
    pub stamp: String,
    /// The size of the files, for showing progress.
    pub bytes: u64,
    /// When it last changed. Older transcripts are read first.
    pub modified: SystemTime,
}

impl Transcript {
    /// A transcript with no file yet.
    pub fn new(id: String) -> Self {
        Self {
            id,
            paths: Vec::new(),
            title: None,
            context: serde_json::Value::Null,
            stamp: String::new(),
            bytes: 0,
            modified: UNIX_EPOCH,
        }
    }

    /// Adds a file, and its name, size and time to the stamp. Add files in a stable order.
    pub fn add_file(&mut self, path: PathBuf, metadata: &std::fs::Metadata) {
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        let nanos = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let name = path.as_os_str().as_encoded_bytes();
        self.stamp =
            digest([self.stamp.as_bytes(), name, &metadata.len().to_le_bytes(), &nanos.to_le_bytes()]);
        self.bytes += metadata.len();
        self.modified = self.modified.max(modified);
        self.paths.push(path);
    }

    /// Adds to the stamp something that changes with the session, such as the time in a database row.
    pub fn add_to_stamp(&mut self, fact: impl AsRef<[u8]>) {
        self.stamp = digest([self.stamp.as_bytes(), fact.as_ref()]);
    }
}

/// How a read went.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Reading {
    /// Where to go on next time.
    pub cursor: Option<String>,
    /// Every turn that the session has was reported, so any other that history has from this
    /// transcript was taken back.
    pub whole: bool,
    /// How much was read.
    pub bytes_read: u64,
    /// Records that could not be parsed.
    pub bad_records: u64,
    /// Records of a type that the adapter does not know.
    pub unknown_records: u64,
}
