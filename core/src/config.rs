use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::Value;

use crate::edit::{Change, Entry, Format};
use crate::{Host, Installation, Launcher};

/// Describes how terret is wired into one harness. It may read files, and writes none.
#[async_trait]
pub trait ConfigWriter: Send + Sync {
    /// What the installed programs can do, where that changes the edits. The other methods find the
    /// answer in [`Installation::features`].
    async fn probe(&self, _launcher: Launcher<'_>) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// The edits that wire this server, guidance and skill, in the order to apply them.
    fn edits(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit>;

    /// The server's entry in the config of the project in this folder. None, where the harness has no
    /// such config.
    fn project_edits(&self, _project: &Path, _installation: &Installation, _wiring: &Wiring) -> Vec<Edit> {
        Vec::new()
    }

    /// Has the installed program judge the text that a file is about to get, on a private copy. An
    /// error says why it is refused, and quotes nothing from the file. `before` is the present text:
    /// a file that the program refuses already is not terret's doing.
    async fn check(
        &self,
        _launcher: Launcher<'_>,
        _edit: &Edit,
        _before: &str,
        _after: &str,
    ) -> Result<(), String> {
        Ok(())
    }

    /// The oldest version of the program that can use the entry for a [`Wiring::remote`], if there is a limit.
    fn oldest_for_remote(&self) -> Option<&str> {
        None
    }

    /// What the user still has to do once the edits are made, a sentence each.
    fn next_steps(&self, wiring: &Wiring) -> Vec<String>;

    /// One way for the user to see that the harness has the server.
    fn how_to_check(&self, wiring: &Wiring) -> String;
}

/// What is to be wired, in terms that name no harness.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Wiring {
    /// The MCP server's name in the harness, which also names the guidance block.
    pub name: String,
    /// The absolute path of the program that serves MCP on stdio.
    pub program: String,
    /// The program's arguments.
    pub args: Vec<String>,
    /// The leading arguments, by which an entry is known to be for this base whatever follows them.
    pub signature: Vec<String>,
    /// Markdown for the harness's global instructions.
    pub guidance: String,
    /// The skill's folder name.
    pub skill_name: String,
    /// The whole text of the skill's `SKILL.md`.
    pub skill: String,
    /// The hub that the harness is to use, if it is to. An adapter may ignore it, since the program then bridges to that hub.
    pub remote: Option<Remote>,
    /// Parts of [`Remote`]'s strings by which an entry is known to be for this base, whether or not it is to stay remote.
    pub remote_marks: Vec<String>,
}

/// How a harness reaches a hub by itself. The key must never be written into a config.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Remote {
    /// The address of MCP over streamable HTTP.
    pub url: String,
    /// A shell command that prints the headers as a JSON object.
    pub headers_command: String,
    /// The same, for a harness that runs it in the session's folder, so that it can name the project.
    pub headers_command_here: String,
    /// The file that holds the bearer key alone, with `/` between the parts of its path.
    pub key_file: String,
}

impl Wiring {
    /// The server's entry, with these fields, in the object that `parent` leads to.
    pub fn entry(&self, format: Format, parent: &[&str], fields: Value) -> Entry {
        Entry::new(format, &[parent, &[self.name.as_str()]].concat(), fields, &self.signature)
            .with_marks(self.remote_marks.clone())
    }

    /// Whether this Markdown file holds anything but the guidance block. A file that holds only the
    /// block must not be chosen over one of the user's that it would hide.
    pub fn has_other_text(&self, file: &Path) -> bool {
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
        let block = Change::Block { name: self.name.clone(), text: String::new() };
        !block.remove(&text, &mut Default::default()).unwrap_or(text).trim().is_empty()
    }

    /// The edit that keeps the guidance as a marked block of this Markdown file.
    pub fn guidance_in(&self, file: PathBuf) -> Edit {
        Edit::new(file, Change::Block { name: self.name.clone(), text: self.guidance.clone() })
    }

    /// The edit that keeps the skill under this skills folder.
    pub fn skill_in(&self, skills: PathBuf) -> Edit {
        Edit::new(
            skills.join(&self.skill_name).join("SKILL.md"),
            Change::Document { text: self.skill.clone() },
        )
    }
}

/// One change to one file.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Edit {
    /// The file, which need not exist.
    pub path: PathBuf,
    /// What terret keeps in it.
    pub change: Change,
    /// A folder that the harness creates while it rewrites the file, and that terret creates likewise.
    pub lock_folder: Option<PathBuf>,
}

impl Edit {
    /// An edit that needs no lock.
    pub fn new(path: PathBuf, change: Change) -> Self {
        Self { path, change, lock_folder: None }
    }

    /// Names the harness's lock for this file.
    #[must_use]
    pub fn locked_by(mut self, folder: PathBuf) -> Self {
        self.lock_folder = Some(folder);
        self
    }
}
