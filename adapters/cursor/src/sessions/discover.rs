//! Lists the conversations in all stores, and joins those with one id.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use terret_core::sqlite::log_file;
use terret_core::{Discovery, Installation, Transcript};

use super::editor;
use super::folders::{Roots, Surroundings, TRUST_FILE};
use crate::locate::{CONFIG, DATA, EDITOR, XDG};

/// Where one conversation lies.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sources {
    pub(super) roots: Roots,
    pub(super) editor: Option<PathBuf>,
    pub(super) chat: Option<PathBuf>,
    pub(super) lines: Option<PathBuf>,
    pub(super) text: Option<PathBuf>,
}

type File = (PathBuf, Metadata);

#[derive(Default)]
struct Found {
    /// The stamp of its rows in the editor's database.
    editor: Option<String>,
    chat: Option<File>,
    lines: Option<File>,
    text: Option<File>,
    /// Files that bear on it besides these.
    companions: Vec<PathBuf>,
}

#[derive(Default)]
struct Listing {
    discovery: Discovery,
    found: BTreeMap<String, Found>,
    sub_agents: HashSet<String>,
}

pub(super) fn conversations(installation: &Installation) -> Discovery {
    // Whether the CLI saw XDG_CONFIG_HOME depends on how it was started, so all its places are looked at.
    let distinct = |names: &[&str], folder: &str| -> BTreeSet<PathBuf> {
        let places = names.iter().map(|name| installation.place(name));
        places.chain([installation.home.as_path()]).map(|place| place.join(folder)).collect()
    };
    let roots =
        Roots { editor: installation.place(EDITOR).to_owned(), chats: distinct(&[CONFIG, XDG], "chats") };
    Surroundings::forget(&roots);

    let mut listing = Listing::default();
    listing.editor(&roots.database());
    roots.chats.iter().for_each(|chats| listing.chats(chats));
    for projects in distinct(&[DATA], "projects") {
        for (project, _) in listing.folders(&projects) {
            listing.transcripts(&project);
        }
    }
    let Listing { mut discovery, found, sub_agents } = listing;
    let sessions = found.into_iter().filter(|(id, _)| !sub_agents.contains(id));
    discovery.transcripts.extend(sessions.map(|(id, found)| found.into_transcript(id, &roots)));
    discovery
}

impl Listing {
    fn editor(&mut self, database: &Path) {
        match editor::stamps(database) {
            Ok(stamps) => stamps
                .into_iter()
                .for_each(|(id, stamp)| self.found.entry(id).or_default().editor = Some(stamp)),
            Err(cause) => self.discovery.skip(database, &cause),
        }
    }

    fn chats(&mut self, chats: &Path) {
        for (workspace, _) in self.folders(chats) {
            for (chat, id) in self.folders(&workspace) {
                let database = chat.join("store.db");
                let Some(file) = self.file(database.clone()) else { continue };
                let found = self.found.entry(id).or_default();
                found.companions.extend([log_file(&database), chat.join("meta.json")]);
                keep_newer(&mut found.chat, file);
            }
        }
    }

    fn transcripts(&mut self, project: &Path) {
        for (path, metadata) in self.discovery.list(&project.join("agent-transcripts")) {
            if !metadata.is_dir() {
                self.transcript(project, (path, metadata));
                continue;
            }
            for (inner, metadata) in self.discovery.list(&path) {
                if metadata.is_dir() && inner.ends_with("subagents") {
                    self.sub_agents
                        .extend(self.discovery.list(&inner).iter().filter_map(|(child, _)| stem(child)));
                } else if inner.file_stem() == path.file_name() {
                    self.transcript(project, (inner, metadata));
                }
            }
        }
    }

    fn transcript(&mut self, project: &Path, file: File) {
        let extension = file.0.extension().unwrap_or_default();
        let (is_lines, is_text) = (extension == "jsonl", extension == "txt");
        if let Some(id) =
            stem(&file.0).filter(|_| (is_lines || is_text) && file.1.is_file() && file.1.len() > 0)
        {
            let found = self.found.entry(id).or_default();
            found.companions.push(project.join(TRUST_FILE));
            keep_newer(if is_lines { &mut found.lines } else { &mut found.text }, file);
        }
    }

    /// The folders in a folder, each with its name.
    fn folders(&mut self, parent: &Path) -> Vec<(PathBuf, String)> {
        let folders = self.discovery.list(parent).into_iter().filter(|(_, metadata)| metadata.is_dir());
        folders.filter_map(|(path, _)| Some((path.clone(), path.file_name()?.to_str()?.to_owned()))).collect()
    }

    fn file(&mut self, path: PathBuf) -> Option<File> {
        let metadata =
            std::fs::metadata(&path).inspect_err(|cause| self.discovery.skip(&path, cause)).ok()?;
        metadata.is_file().then_some((path, metadata))
    }
}

impl Found {
    fn into_transcript(mut self, id: String, roots: &Roots) -> Transcript {
        let mut transcript = Transcript::new(id);
        self.companions.sort();
        for path in self.companions {
            if let Ok(metadata) = std::fs::metadata(&path) {
                transcript.add_file(path, &metadata);
            }
        }
        // The best store comes last, since a warning names the last path.
        let [text, lines, chat] = [self.text, self.lines, self.chat].map(|file| {
            let (path, metadata) = file?;
            transcript.add_file(path.clone(), &metadata);
            Some(path)
        });
        let editor = self.editor.map(|stamp| {
            transcript.add_to_stamp(stamp);
            transcript.paths.push(roots.database());
            roots.database()
        });
        let sources = Sources { roots: roots.clone(), editor, chat, lines, text };
        transcript.context = serde_json::to_value(sources).unwrap_or_default();
        transcript
    }
}

/// A conversation that went on in another folder has a file in each.
fn keep_newer(slot: &mut Option<File>, file: File) {
    let rank = |(path, metadata): &File| (metadata.modified().ok(), metadata.len(), path.clone());
    if slot.as_ref().is_none_or(|other| rank(&file) > rank(other)) {
        *slot = Some(file);
    }
}

fn stem(path: &Path) -> Option<String> {
    path.file_stem()?.to_str().map(Into::into)
}
