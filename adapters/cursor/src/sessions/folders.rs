//! What only the stores as a whole can tell about a conversation: that it is a sub-agent's, and
//! which folder it ran in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use terret_core::Discovery;
use terret_core::edit::Format;
use terret_core::sqlite::Store;

use super::chat::Chat;
use super::editor::{self, Census};
use super::non_empty;

pub(super) const TRUST_FILE: &str = ".workspace-trusted";

/// These answers take a pass over a whole store. They are worked out when a read first needs them,
/// and serve all reads until the next listing.
static SURROUNDINGS: Mutex<BTreeMap<Roots, Arc<Surroundings>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Roots {
    pub(super) editor: PathBuf,
    pub(super) chats: BTreeSet<PathBuf>,
}

impl Roots {
    pub(super) fn database(&self) -> PathBuf {
        self.editor.join("globalStorage").join("state.vscdb")
    }
}

#[derive(Default)]
pub(super) struct Surroundings {
    roots: Roots,
    /// `None` if the database was locked.
    census: OnceLock<Option<Census>>,
    workspaces: OnceLock<Vec<(PathBuf, String)>>,
    listings: OnceLock<HashMap<String, String>>,
    chat_folders: OnceLock<Vec<String>>,
}

impl Surroundings {
    pub(super) fn of(roots: &Roots) -> Arc<Self> {
        let mut known = SURROUNDINGS.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(roots.clone())
            .or_insert_with(|| Arc::new(Self { roots: roots.clone(), ..Self::default() }))
            .clone()
    }

    pub(super) fn forget(roots: &Roots) {
        SURROUNDINGS.lock().unwrap_or_else(PoisonError::into_inner).remove(roots);
    }

    pub(super) fn is_sub_agent(&self, id: &str) -> io::Result<bool> {
        Ok(self.census()?.sub_agents.contains(id))
    }

    /// The folder of the editor's workspace that lists this conversation.
    pub(super) fn workspace_listing(&self, id: &str) -> Option<String> {
        let listed = |(storage, folder): &(PathBuf, String)| -> Vec<(String, String)> {
            listed_ids(&storage.join("state.vscdb"))
                .unwrap_or_default()
                .into_iter()
                .map(|id| (id, folder.clone()))
                .collect()
        };
        self.listings.get_or_init(|| self.workspaces().iter().flat_map(listed).collect()).get(id).cloned()
    }

    /// The folder that a transcript belongs to. Its project's name cannot be turned back into a path,
    /// so it is compared with the folders that the other stores know.
    pub(super) fn folder_of(&self, transcript: &Path) -> io::Result<Option<String>> {
        let project =
            transcript.ancestors().find(|above| above.ends_with("agent-transcripts")).and_then(Path::parent);
        let Some((project, name)) = project.and_then(|project| Some((project, project.file_name()?))) else {
            return Ok(None);
        };
        let trusted = Format::Json.read(&project.join(TRUST_FILE));
        if let Some(folder) = trusted["workspacePath"].as_str().and_then(non_empty) {
            return Ok(Some(folder));
        }
        let workspaces = self.workspaces().iter().map(|(_, folder)| folder);
        let known = self.census()?.folders.iter().chain(workspaces).chain(self.chat_folders());
        let matching: BTreeSet<&String> = known.filter(|folder| *name == *slug(folder)).collect();
        Ok(matching.first().filter(|_| matching.len() == 1).map(|&folder| folder.clone()))
    }

    fn census(&self) -> io::Result<&Census> {
        let take = || match editor::census(&self.roots.database()) {
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => None,
            other => Some(other.unwrap_or_default()),
        };
        let locked = || io::Error::new(io::ErrorKind::WouldBlock, "the editor keeps its database locked");
        self.census.get_or_init(take).as_ref().ok_or_else(locked)
    }

    /// The editor's storage for each workspace, with the workspace's folder.
    fn workspaces(&self) -> &[(PathBuf, String)] {
        let with_folder = |storage: PathBuf| {
            let folder =
                path_from_uri(Format::Json.read(&storage.join("workspace.json"))["folder"].as_str()?)?;
            Some((storage, folder))
        };
        self.workspaces.get_or_init(|| {
            entries(&self.roots.editor.join("workspaceStorage")).filter_map(with_folder).collect()
        })
    }

    fn chat_folders(&self) -> &[String] {
        // The chats in one of these folders share their working directory.
        let shared_folder = |chats: PathBuf| {
            entries(&chats).find_map(|chat| Chat::open(&chat.join("store.db")).ok()??.info().cwd)
        };
        self.chat_folders.get_or_init(|| {
            self.roots.chats.iter().flat_map(|root| entries(root)).filter_map(shared_folder).collect()
        })
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths: BTreeSet<PathBuf> =
        Discovery::default().list(folder).into_iter().map(|(path, _)| path).collect();
    paths.into_iter()
}

fn listed_ids(database: &Path) -> Option<Vec<String>> {
    let sql = "SELECT value FROM ItemTable WHERE key = 'composer.composerData'";
    let rows =
        Store::open(database).ok()?.all(sql, &[], |row| serde_json::from_str::<Value>(&row.json(0)?).ok());
    let listing = rows.ok()?.pop()?;
    Some(
        listing["allComposers"]
            .as_array()?
            .iter()
            .filter_map(|one| one["composerId"].as_str())
            .map(Into::into)
            .collect(),
    )
}

/// The path in a `file:` URI. Any other names a folder on another machine.
pub(super) fn path_from_uri(uri: &str) -> Option<String> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8_lossy();
    match path.as_bytes() {
        [] => None,
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => Some(path[1..].replace('/', "\\")),
        [b'/', ..] => Some(path.into_owned()),
        _ => Some(format!("//{path}")),
    }
}

fn slug(folder: &str) -> String {
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_uri_is_a_folder_here() {
        assert_eq!(path_from_uri("file:///src/caf%C3%A9%20bar").unwrap(), "/src/café bar");
        assert_eq!(path_from_uri("file:///c%3A/src/shop").unwrap(), r"c:\src\shop");
        assert_eq!(path_from_uri("file://server/share").unwrap(), "//server/share");
        assert_eq!(path_from_uri("vscode-remote://ssh-remote%2Bbox/src/shop"), None);
    }
}
