//! Finds the chat files, and the folder that each was held in.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};
use terret_core::edit::Format;
use terret_core::{Discovery, Installation, Transcript};

use super::is_journal;

struct ChatFile {
    path: PathBuf,
    metadata: Metadata,
    cwd: Option<String>,
    /// Its folder is named by a hash, as old releases did it.
    is_in_hash_folder: bool,
}

impl ChatFile {
    /// Newer releases copy a hash folder to a named one, and carry a document on in a journal. Each
    /// time the old file stays behind, and the new one holds all that it held.
    fn rank(&self) -> impl Ord {
        (is_journal(&self.path), !self.is_in_hash_folder, self.metadata.len())
    }
}

pub(super) fn chats(installation: &Installation) -> Discovery {
    let mut discovery = Discovery::default();
    let homes =
        Vec::from_iter([&installation.home].into_iter().chain(installation.places.get(crate::SANDBOX_HOME)));
    let mut projects: BTreeMap<PathBuf, Option<String>> = BTreeMap::new();
    let mut by_hash: HashMap<String, String> = HashMap::new();
    for home in homes {
        let registered = registry(home);
        for (folder, _) in discovery.list(&home.join("tmp")).into_iter().filter(|(_, entry)| entry.is_dir()) {
            let cwd = marker(&folder).or_else(|| registered.get(name(&folder)).cloned());
            by_hash.extend(cwd.clone().map(with_hash));
            projects.insert(folder, cwd);
        }
        by_hash.extend(registered.into_values().map(with_hash));
    }

    let mut latest: BTreeMap<String, ChatFile> = BTreeMap::new();
    for (folder, cwd) in projects {
        let cwd = cwd.or_else(|| by_hash.get(name(&folder)).cloned());
        let is_in_hash_folder = is_hex(name(&folder), 64);
        for (path, metadata) in discovery.list(&folder.join("chats")) {
            let Some(id) = transcript_id(&folder, &path).filter(|_| metadata.is_file() && metadata.len() > 0)
            else {
                continue;
            };
            let file = ChatFile { path, metadata, cwd: cwd.clone(), is_in_hash_folder };
            if latest.get(&id).is_none_or(|other| file.rank() > other.rank()) {
                latest.insert(id, file);
            }
        }
    }
    for (id, file) in latest {
        let mut transcript = Transcript::new(id);
        transcript.add_file(file.path, &file.metadata);
        transcript.add_to_stamp(file.cwd.as_deref().unwrap_or_default());
        transcript.context = file.cwd.into();
        discovery.transcripts.push(transcript);
    }
    discovery
}

/// `session-<time>-<start of the id>` is unique, unless the user chose the id.
fn transcript_id(project: &Path, chat: &Path) -> Option<String> {
    let stem = [".json", ".jsonl"].into_iter().find_map(|ending| name(chat).strip_suffix(ending))?;
    let (_, id) = stem.strip_prefix("session-")?.rsplit_once('-')?;
    Some(if is_hex(id, 8) { stem.to_owned() } else { format!("{}/{stem}", name(project)) })
}

/// Working directories by the names of their folders.
fn registry(home: &Path) -> HashMap<String, String> {
    let file = Format::Json.read(&home.join("projects.json"));
    let projects = file["projects"].as_object().into_iter().flatten();
    projects.filter_map(|(cwd, folder)| Some((folder.as_str()?.to_owned(), cwd.clone()))).collect()
}

fn marker(project: &Path) -> Option<String> {
    let text = std::fs::read_to_string(project.join(".project_root")).ok()?;
    Some(text.trim().to_owned()).filter(|cwd| !cwd.is_empty())
}

fn with_hash(cwd: String) -> (String, String) {
    (hex::encode(Sha256::digest(&cwd)), cwd)
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
