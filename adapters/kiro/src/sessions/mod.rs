//! Kiro's sessions: a store for each of the CLI's three engines, and one for the 0.x editor. The 1.x
//! editor runs engine V3.

mod discover;
mod draft;
mod editor;
mod log;
mod v1;
mod v2;
mod v3;

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use terret_core::jsonl::read_document;
use terret_core::{Discovery, Installation, Reading, SessionSource, Transcript, TurnSink};

pub(crate) struct Sessions;

/// Where one session lies.
#[derive(Serialize, Deserialize)]
enum Source {
    V3 {
        log: PathBuf,
    },
    V2 {
        log: PathBuf,
    },
    /// `legacy_key` names its row in the table that has one chat for each folder.
    V1 {
        database: PathBuf,
        legacy_key: Option<String>,
    },
    Editor {
        file: PathBuf,
        storage: PathBuf,
        created_at: Option<Timestamp>,
    },
}

impl SessionSource for Sessions {
    fn parser_version(&self) -> u32 {
        1
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        discover::sessions(installation)
    }

    fn read(&self, found: &Transcript, cursor: Option<&str>, sink: &mut dyn TurnSink) -> io::Result<Reading> {
        let id = &found.id;
        match Source::deserialize(&found.context)? {
            Source::V3 { log } => v3::read(id, &log, cursor, sink),
            Source::V2 { log } => v2::read(id, &log, cursor, sink),
            Source::V1 { database, legacy_key } => v1::read(id, &database, legacy_key.as_deref(), sink),
            Source::Editor { file, storage, created_at } => {
                editor::read(id, &file, &storage, created_at, cursor, sink)
            }
        }
    }
}

/// The CLI's engine that can open a session. None opens the 0.x editor's.
pub(crate) fn engine(installation: &Installation, id: &str) -> Option<&'static str> {
    let found = discover::sessions(installation).transcripts.into_iter().find(|found| found.id == id)?;
    match Source::deserialize(&found.context).ok()? {
        Source::V3 { .. } => Some("v3"),
        Source::V2 { .. } => Some("v2"),
        Source::V1 { .. } => Some("v1"),
        Source::Editor { .. } => None,
    }
}

/// A JSON file that need not exist.
fn document<T: serde::de::DeserializeOwned>(path: &Path) -> io::Result<Option<serde_json::Result<T>>> {
    match read_document(path) {
        Ok(text) => Ok(Some(serde_json::from_str(&text))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(Into::into)
}

/// Until a session is named, it has a title that says nothing.
fn title(value: &Value) -> Option<String> {
    string(value).filter(|title| title != "New Session")
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// A string, or the text blocks of a list.
fn joined_text(content: &Value) -> String {
    let blocks =
        items(content).filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str());
    content.as_str().map_or_else(|| blocks.collect::<Vec<_>>().join("\n"), Into::into)
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}
