//! Lists the sessions in all stores. Where two have one id, the newer store's counts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use terret_core::edit::Format;
use terret_core::{Discovery, Installation, Transcript};

use super::{Source, editor, items, v1, v2, v3};
use crate::locate::{DATA, EDITORS, USUAL_HOME};

#[derive(Default)]
struct Listing {
    discovery: Discovery,
    sessions: BTreeMap<String, Transcript>,
}

pub(super) fn sessions(installation: &Installation) -> Discovery {
    let mut listing = Listing::default();
    listing.v3(&installation.home);
    if installation.place(USUAL_HOME) != installation.home {
        listing.v3(installation.place(USUAL_HOME));
    }
    listing.v2(&installation.home);
    listing.v1(&installation.place(DATA).join("data.sqlite3"));
    for storage in BTreeSet::from(EDITORS.map(|name| installation.place(name))) {
        for workspace in listing.folders(&storage.join("workspace-sessions")) {
            listing.editor(storage, &workspace);
        }
    }
    listing.discovery.transcripts.extend(listing.sessions.into_values());
    listing.discovery
}

impl Listing {
    fn v3(&mut self, home: &Path) {
        let buckets = self.folders(&home.join("sessions"));
        for bucket in buckets.iter().filter(|bucket| !bucket.ends_with("cli")) {
            for session in self.folders(bucket) {
                let log = session.join("messages.jsonl");
                let metadata = std::fs::metadata(&log).inspect_err(|cause| self.discovery.skip(&log, cause));
                let Some((id, metadata)) = name(&session).zip(metadata.ok().filter(has_content)) else {
                    continue;
                };
                let mut transcript = Transcript::new(id.to_owned());
                add_if_there(&mut transcript, v3::description(&log));
                transcript.add_file(log.clone(), &metadata);
                self.add(transcript, &Source::V3 { log });
            }
        }
    }

    fn v2(&mut self, home: &Path) {
        for (id, log, metadata) in self.files(&home.join("sessions").join("cli"), ".jsonl") {
            let mut transcript = Transcript::new(id);
            transcript.add_to_stamp([u8::from(v2::had_a_person(&log))]);
            add_if_there(&mut transcript, v2::sidecar(&log));
            transcript.add_file(log.clone(), &metadata);
            self.add(transcript, &Source::V2 { log });
        }
    }

    fn v1(&mut self, database: &Path) {
        let rows = v1::list(database).inspect_err(|cause| self.discovery.skip(database, cause));
        for v1::Listed { id, legacy_key, stamp, bytes } in rows.unwrap_or_default() {
            let mut transcript = Transcript::new(id);
            transcript.add_to_stamp(stamp);
            (transcript.paths, transcript.bytes) = (vec![database.to_owned()], bytes);
            self.add(transcript, &Source::V1 { database: database.to_owned(), legacy_key });
        }
    }

    fn editor(&mut self, storage: &Path, workspace: &Path) {
        let index = Format::Json.read(&workspace.join("sessions.json"));
        // A report is in a log of its own, which only the session's content could name.
        let folder = items(&index).find_map(|entry| entry["workspaceDirectory"].as_str());
        let logs =
            folder.map(|folder| self.discovery.list(&editor::logs(storage, folder))).unwrap_or_default();
        let bytes: u64 = logs.iter().map(|(_, metadata)| metadata.len()).sum();
        let newest = logs.iter().filter_map(|(_, metadata)| metadata.modified().ok()).max();

        for (id, file, metadata) in
            self.files(workspace, ".json").into_iter().filter(|(id, ..)| id != "sessions")
        {
            let created =
                items(&index).find(|entry| entry["sessionId"] == id).map(|entry| &entry["dateCreated"]);
            let created_at =
                created.and_then(|at| Timestamp::from_millisecond(at.as_str()?.parse().ok()?).ok());
            let mut transcript = Transcript::new(id);
            transcript.add_to_stamp(format!("{bytes} {newest:?} {created_at:?}"));
            transcript.add_file(file.clone(), &metadata);
            self.add(transcript, &Source::Editor { file, storage: storage.to_owned(), created_at });
        }
    }

    /// The first session with an id stays.
    fn add(&mut self, mut transcript: Transcript, source: &Source) {
        transcript.context = serde_json::to_value(source).unwrap_or_default();
        self.sessions.entry(transcript.id.clone()).or_insert(transcript);
    }

    /// The folders in a folder, in order, without hidden ones.
    fn folders(&mut self, parent: &Path) -> BTreeSet<PathBuf> {
        let is_shown = |path: &Path| name(path).is_some_and(|name| !name.starts_with('.'));
        let entries = self.discovery.list(parent).into_iter();
        entries.filter(|(path, metadata)| metadata.is_dir() && is_shown(path)).map(|(path, _)| path).collect()
    }

    /// The files whose names end like this, each with the rest of its name.
    fn files(&mut self, parent: &Path, ending: &str) -> Vec<(String, PathBuf, Metadata)> {
        let entries = self.discovery.list(parent).into_iter().filter(|(_, metadata)| has_content(metadata));
        entries
            .filter_map(|(path, metadata)| {
                Some((name(&path)?.strip_suffix(ending)?.to_owned(), path, metadata))
            })
            .collect()
    }
}

fn has_content(metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.len() > 0
}

fn name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn add_if_there(transcript: &mut Transcript, path: PathBuf) {
    if let Ok(metadata) = std::fs::metadata(&path) {
        transcript.add_file(path, &metadata);
    }
}
