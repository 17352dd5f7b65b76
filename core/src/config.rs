use std::path::PathBuf;

use crate::edit::Change;
use crate::{Host, Installation};

/// Describes how terret is wired into one harness. It may read files, and writes none.
pub trait ConfigWriter: Send + Sync {
    /// The edits that wire this server, guidance and skill, in the order to apply them.
    fn edits(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit>;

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
    /// Markdown for the harness's global instructions.
    pub guidance: String,
    /// The skill's folder name.
    pub skill_name: String,
    /// The whole text of the skill's `SKILL.md`.
    pub skill: String,
}

impl Wiring {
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
