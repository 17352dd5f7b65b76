//! Where and how a base is wired.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use terret_base::{Base, Guidance, Home};
use terret_core::{Edit, Harness, HookCommand, Host, Installation, Remote, Wiring};

/// Which of a harness's configs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Scope {
    /// The user's own, with guidance and a skill.
    User,
    /// That of the project in this folder.
    Project(PathBuf),
    /// A file that the user named, for a harness that terret does not know.
    File {
        /// The file.
        path: PathBuf,
        /// The entry has no `type`.
        bare: bool,
    },
}

/// Where a base's hooks act.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    /// In every folder.
    Everywhere,
    /// In these physical folders, and below them.
    Workspaces(BTreeSet<PathBuf>),
}

impl Reach {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (Self::Workspaces(own), Self::Workspaces(other)) = (self, other) else { return true };
        own.iter().any(|a| other.iter().any(|b| a.starts_with(b) || b.starts_with(a)))
    }
}

/// One base in one config of one harness.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Site {
    /// The base's folder.
    pub base: PathBuf,
    /// The server's name.
    pub server: String,
    /// The harness's id.
    pub harness: String,
    /// The copy of the harness, with what it was found to be able to do.
    pub installation: Installation,
    /// The config.
    pub scope: Scope,
    /// The absolute path of the terret that the harness starts.
    pub program: String,
    /// The server offers only the tools that change nothing.
    pub read_only: bool,
    /// Where its hooks act, if it has any.
    pub hooks: Option<Reach>,
    /// What its guidance asks for besides recall.
    #[serde(default)]
    pub guidance: Guidance,
    /// The address of the hub that the harness asks in place of the base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
}

/// A site with its edits.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Wired {
    /// The site.
    pub site: Site,
    /// The edits.
    pub edits: Vec<Edit>,
}

impl Site {
    /// A base in this home, with every tool.
    pub fn new(base: &Base, home: &Home, scope: Scope, program: &str) -> Self {
        Self {
            base: base.path().to_owned(),
            server: base.server_name(),
            harness: home.harness.id().to_owned(),
            installation: home.installation.clone(),
            scope,
            program: program.to_owned(),
            read_only: false,
            hooks: None,
            remote: None,
            // Whatever writes has checked the settings.
            guidance: base.settings().unwrap_or_default().guidance(),
        }
    }

    /// Whether one is a version of the other. A harness can be wired in several homes, and a file is
    /// one place whatever the user calls it.
    pub fn is_same_place(&self, other: &Self) -> bool {
        let is_same_harness = self.harness == other.harness;
        let is_same_config = match (&self.scope, &other.scope) {
            (Scope::User, Scope::User) => {
                is_same_harness && self.installation.home == other.installation.home
            }
            (Scope::File { path, .. }, Scope::File { path: other, .. }) => path == other,
            (own, other) => is_same_harness && own == other,
        };
        is_same_config && self.base == other.base
    }

    /// Its server, guidance and skill. The texts name no harness, since one file can serve several.
    pub fn wiring(&self) -> Wiring {
        let (mut wiring, name) = (Wiring::default(), &self.server);
        wiring.name = name.clone();
        wiring.program = self.program.clone();
        // Harnesses start servers with a cleared environment, so the base cannot be left to a default.
        wiring.signature = vec!["mcp".into(), "--base".into(), self.base.to_string_lossy().into()];
        let flags = [self.read_only.then_some("--read-only"), self.remote.as_ref().map(|_| "--remote")];
        wiring.args =
            wiring.signature.iter().cloned().chain(flags.into_iter().flatten().map(Into::into)).collect();
        self.add_remote(&mut wiring);
        wiring.guidance = crate::guidance(name, self.guidance);
        // Some harnesses show the model only a skill's name, so the name says when to use it.
        wiring.skill_name = format!("{}-recall-past-work", skill_prefix(name));
        wiring.skill =
            include_str!("skill.md").replace("{server}", name).replace("{skill}", &wiring.skill_name);
        wiring
    }

    fn add_remote(&self, wiring: &mut Wiring) {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let helper = format!(" hub headers --base {} --url ", quote(&self.base.to_string_lossy()));
        let key_file =
            self.base.join(terret_base::KEY_FILE).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        wiring.remote = self.remote.as_ref().map(|hub| {
            let mut remote = Remote::default();
            remote.url = format!("{hub}/mcp{}", if self.read_only { "?read-only" } else { "" });
            remote.headers_command = [quote(&self.program), helper.clone(), quote(hub)].concat();
            remote.headers_command_here = format!("{} --here", remote.headers_command);
            remote.key_file.clone_from(&key_file);
            remote
        });
        wiring.remote_marks = vec![helper, format!(":{key_file}")];
    }

    /// The command of its hooks, if it has any. Only the user's own config takes them.
    pub fn hook_command(&self) -> Option<HookCommand> {
        let mut command = HookCommand::default();
        if let Reach::Workspaces(folders) = self.hooks.as_ref().filter(|_| self.scope == Scope::User)? {
            command.workspaces = folders.iter().map(|folder| folder.to_string_lossy().into()).collect();
        }
        (command.name, command.program) = (self.server.clone(), self.program.clone());
        (command.harness, command.base) = (self.harness.clone(), self.base.to_string_lossy().into());
        Some(command)
    }

    /// The edits of its hooks.
    pub fn hook_edits(&self, host: &Host, harness: &dyn Harness) -> Vec<Edit> {
        let hooks = harness.hooks().zip(self.hook_command());
        hooks.map(|(codec, command)| codec.edits(host, &self.installation, &command)).unwrap_or_default()
    }

    /// Asks the adapter for the edits, as things stand now.
    pub fn with_edits(self, host: &Host, harness: &dyn Harness) -> Wired {
        let (installation, wiring) = (&self.installation, self.wiring());
        let edits = harness.config().map(|config| match &self.scope {
            Scope::Project(folder) => config.project_edits(folder, installation, &wiring),
            Scope::User | Scope::File { .. } => config.edits(host, installation, &wiring),
        });
        let edits = edits.unwrap_or_default();
        let skills = self.command_skills(&wiring, &edits).filter(|_| harness.sessions().is_some());
        Wired {
            edits: [edits, skills.unwrap_or_default(), self.hook_edits(host, harness)].concat(),
            site: self,
        }
    }

    /// The skills that run terret's commands. They go beside the one that the adapter placed.
    fn command_skills(&self, wiring: &Wiring, edits: &[Edit]) -> Option<Vec<Edit>> {
        let placed = edits
            .iter()
            .find(|edit| !self.read_only && edit.path.ends_with(wiring.skill_in(PathBuf::new()).path))?;
        let folder = placed.path.parent()?.parent()?;
        let edit = |skill: &CommandSkill| {
            let mut own = wiring.clone();
            (own.skill_name, own.skill) = skill.named_text(&self.server, &self.program, &self.base)?;
            Some(own.skill_in(folder.to_owned()))
        };
        [CAPTURE_BY_HAND, SET_UP].iter().map(edit).collect()
    }
}

/// A skill in which an agent runs terret's commands.
struct CommandSkill {
    purpose: &'static str,
    template: &'static str,
}

const CAPTURE_BY_HAND: CommandSkill =
    CommandSkill { purpose: "capture-by-hand", template: include_str!("capture_skill.md") };
const SET_UP: CommandSkill =
    CommandSkill { purpose: "set-up", template: include_str!("onboarding_skill.md") };

impl CommandSkill {
    fn named_text(&self, server: &str, program: &str, base: &Path) -> Option<(String, String)> {
        let name = format!("{}-{}", skill_prefix(server), self.purpose);
        let command = shlex::try_join([program, "--base", base.to_str()?]).ok()?;
        let text = self.template.replace("{skill}", &name).replace("{terret}", &command);
        Some((name, text))
    }
}

/// The skill in which an agent walks the user through `onboard`, unless a path cannot be put into a command.
pub fn onboarding_skill(base: &Base, program: &str) -> Option<String> {
    SET_UP.named_text(&base.server_name(), program, base.path()).map(|(_, text)| text)
}

/// A skill's name has only single hyphens between its words. The digest keeps `a_b` apart from `a-b`.
fn skill_prefix(server: &str) -> String {
    let words: Vec<&str> = server.split(['-', '_']).filter(|word| !word.is_empty()).collect();
    let plain = words.join("-");
    if plain == server {
        return plain;
    }
    let start: String = plain.chars().take(40).collect();
    format!("{}-{}", start.trim_end_matches('-'), &terret_core::digest([server])[..6])
}
