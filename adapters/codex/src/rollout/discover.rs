//! Groups rollout files into threads.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use terret_core::jsonl::Lines;
use terret_core::{Discovery, Transcript, digest};

use super::is_packed;

/// `sessions/YYYY/MM/DD`. The limit also ends a loop of links.
const FOLDER_DEPTH: usize = 3;

/// A thread's files by rollout id. Its first file has `None`, since old thread ids do not sort by time.
type Files = BTreeMap<Option<String>, (PathBuf, Metadata)>;

/// The ids in `rollout-<time>-<thread>[_<rollout>].jsonl[.zst]`.
pub(super) struct RolloutName<'a> {
    pub(super) thread: &'a str,
    pub(super) rollout: &'a str,
}

impl<'a> RolloutName<'a> {
    pub(super) fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let stem =
            name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")?.strip_prefix("rollout-")?;
        let ids = stem.get("YYYY-MM-DDThh-mm-ss-".len()..).filter(|ids| !ids.is_empty())?;
        let (thread, rollout) = ids.split_once('_').unwrap_or((ids, ids));
        Some(Self { thread, rollout })
    }
}

/// One transcript for each thread, with its files oldest first: the last is the live one.
pub(super) fn threads(home: &Path) -> Discovery {
    let mut discovery = Discovery::default();
    let mut threads: HashMap<String, Files> = HashMap::new();
    let mut folders = vec![(home.join("archived_sessions"), 0), (home.join("sessions"), 0)];
    while let Some((folder, depth)) = folders.pop() {
        for (path, metadata) in discovery.list(&folder) {
            if metadata.is_dir() && depth < FOLDER_DEPTH {
                folders.push((path, depth + 1));
            } else if let Some(name) =
                RolloutName::of(&path).filter(|_| metadata.is_file() && metadata.len() > 0)
            {
                let files = threads.entry(name.thread.to_owned()).or_default();
                let order = (name.rollout != name.thread).then(|| name.rollout.to_owned());
                // Of two copies, the plain one wins, and then the longer.
                let rank = |path: &Path, metadata: &Metadata| (!is_packed(path), metadata.len());
                if files.get(&order).is_none_or(|other| rank(&path, &metadata) > rank(&other.0, &other.1)) {
                    files.insert(order, (path, metadata));
                }
            }
        }
    }

    let mut titles = titles(home);
    for (id, files) in threads {
        let title = titles.remove(&id);
        let mut transcript = Transcript::new(id);
        transcript.stamp = title.as_ref().map(|title| digest([title])).unwrap_or_default();
        transcript.title = title;
        files.into_values().for_each(|(path, metadata)| transcript.add_file(path, &metadata));
        discovery.transcripts.push(transcript);
    }
    discovery
}

/// The names that threads were given. The last line about a thread wins.
fn titles(home: &Path) -> HashMap<String, String> {
    #[derive(Deserialize)]
    struct Entry {
        id: String,
        thread_name: String,
    }

    let mut titles = HashMap::new();
    if let Ok(mut lines) = Lines::open(&home.join("session_index.jsonl"), 0) {
        while let Ok(Some(line)) = lines.next_line() {
            titles
                .extend(serde_json::from_str::<Entry>(&line.text).map(|entry| (entry.id, entry.thread_name)));
        }
    }
    titles
}
