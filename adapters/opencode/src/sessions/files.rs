//! The store before version 1.2: one JSON file for each session, message and part.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use terret_core::jsonl::read_document;
use terret_core::{Reading, SessionInfo};

use super::database::forbids_questions;
use super::record::{self, Message, Times};
use super::thread::{Header, Thread};
use super::{Archive, Original, v1};

#[derive(Default, Deserialize)]
#[serde(default)]
struct SessionFile {
    directory: Option<String>,
    title: Option<String>,
    #[serde(rename = "parentID")]
    parent_id: Option<String>,
    time: Times,
    revert: Value,
    permission: Value,
}

/// One session, found by its file `storage/session/PROJECT/ID.json`.
pub(super) struct Files {
    project: PathBuf,
    storage: PathBuf,
    /// `None` for a sub-agent's thread, and for a damaged file.
    header: Option<Header>,
}

impl Files {
    pub(super) fn open(path: &Path, id: &str, reading: &mut Reading) -> io::Result<Self> {
        let file = read::<SessionFile>(path, reading)?.filter(|file| file.parent_id.is_none());
        let header = file.map(|file| {
            let mut header = Header::new(id, file.directory, file.title, file.time.created);
            header.undone_from = file.revert["messageID"].as_str().map(Into::into);
            header.info.headless = forbids_questions(&file.permission);
            header
        });
        let above = |levels| path.ancestors().nth(levels).unwrap_or(path).to_owned();
        Ok(Self { project: above(1), storage: above(3), header })
    }

    fn messages(&self, session: &str) -> io::Result<Vec<(String, PathBuf)>> {
        list(&self.storage.join("message").join(session))
    }
}

impl Archive for Files {
    fn descriptions(&self) -> Vec<(&'static str, SessionInfo)> {
        self.header.iter().map(|header| ("files", header.info.clone())).collect()
    }

    fn thread(&self, reading: &mut Reading) -> io::Result<Thread> {
        let Some(header) = &self.header else { return Ok(Thread::default()) };
        let mut messages = Vec::new();
        let mut time = None;
        for (id, path) in self.messages(&header.info.native_id)? {
            let message: Option<Message> = read(&path, reading)?;
            // A damaged message stays behind the one whose id comes before its own.
            time = message.as_ref().and_then(|message| message.time.created).or(time);
            messages.push((time, id, message));
        }
        // Ids hold only the low bits of the time, and start again about every two years.
        messages.sort_by_key(|(time, ..)| *time);

        let mut parser = v1::Parser::new(header);
        for (_, id, message) in messages {
            if header.undone_from.as_ref() == Some(&id) {
                break;
            }
            let files = list(&self.storage.join("part").join(&id))?;
            let parts = files.iter().map(|(_, path)| read(path, reading)).collect::<io::Result<_>>()?;
            parser.take(&id, message, &parts, reading);
        }
        Ok(parser.finish())
    }

    fn originals(&self, times: &[i64]) -> io::Result<Vec<Original>> {
        // What is wrong with other sessions' files is reported when those are read.
        let aside = &mut Reading::default();
        let mut found = Vec::new();
        for (session, path) in list(&self.project)? {
            let Ok(Some(SessionFile { parent_id: None, time: span, .. })) = read(&path, aside) else {
                continue;
            };
            let is_within = |time: i64| span.created <= Some(time) && Some(time) <= span.updated;
            if !times.iter().copied().any(is_within) {
                continue;
            }
            for (message, path) in self.messages(&session)? {
                let prompt = read::<Message>(&path, aside).ok().flatten().filter(|read| read.role == "user");
                let time = prompt.and_then(|prompt| prompt.time.created);
                let time = time.filter(|&time| is_within(time) && times.contains(&time));
                found.extend(time.map(|time| Original { time, session: session.clone(), message }));
            }
        }
        Ok(found)
    }
}

/// The id in a record's file name.
pub(super) fn id_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".json")
}

/// A folder's records, in the order of their ids.
pub(super) fn list(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let entries = match std::fs::read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let paths = entries.flatten().map(|entry| entry.path());
    let mut records: Vec<_> = paths.filter_map(|path| Some((id_of(&path)?.to_owned(), path))).collect();
    records.sort();
    Ok(records)
}

fn read<T: DeserializeOwned>(path: &Path, reading: &mut Reading) -> io::Result<Option<T>> {
    match read_document(path) {
        // Unlike damage, a refusal can end without the file changing.
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(cause),
        text => Ok(record::parse(text.ok().as_deref(), reading)),
    }
}
