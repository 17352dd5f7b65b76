//! What `terret.toml` may say, and reading it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use terret_core::Reasoning;
use terret_core::own_toml::{self, Fault};

use crate::{Base, Error, Guidance, Result, keys};

const SIZE_LIMIT: u64 = 1 << 20;

/// The most minutes between two runs of a timer: a week.
pub const LONGEST_INTERVAL: u32 = 7 * 24 * 60;

pub(crate) const TEMPLATE: &str = "\
[history]
# Folders whose sessions are never stored. Adding one erases its sessions from history.
exclude = []

[recall]
# Whether an agent in one project may recall from the others.
across_projects = false
# Whether hooks add strong matches to each prompt.
on_prompt = false

[capture]
# Whether names of people, customers and private systems reach the hub only as neutral aliases.
aliases = false

[homes]
# Further places to read sessions from, such as a container's home or a backup. Under `all`, give a
# user's home; under a harness's id, a user's home or that harness's own folder.
all = []
";

/// The user's choices for one base.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// For a base outside the data folder, in place of its folder's name.
    pub(crate) name: Option<Name>,
    history: History,
    recall: Recall,
    capture: Capture,
    documents: Documents,
    profile: Profile,
    graph: Graph,
    task: Task,
    update: Update,
    guidance: Guidance,
    homes: BTreeMap<String, Vec<PathBuf>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(pub(crate) String);

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        crate::base::checked_name(&text).map(Self)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct History {
    exclude: Vec<PathBuf>,
    refresh_minutes: Interval,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(try_from = "i64")]
struct Interval(u32);

impl TryFrom<i64> for Interval {
    type Error = String;

    fn try_from(minutes: i64) -> Result<Self, String> {
        let minutes = u32::try_from(minutes).ok().filter(|minutes| *minutes <= LONGEST_INTERVAL);
        minutes.map(Self).ok_or_else(|| format!("give 1 to {LONGEST_INTERVAL} minutes, or 0 for no timer"))
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Recall {
    across_projects: bool,
    on_prompt: bool,
    model: PathBuf,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Capture {
    aliases: bool,
    model: BTreeMap<String, String>,
    reasoning: BTreeMap<String, Level>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Level(Option<Reasoning>);

impl TryFrom<String> for Level {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.to_lowercase().as_str() {
            "medium" => Ok(Self(Some(Reasoning::Medium))),
            "high" => Ok(Self(Some(Reasoning::High))),
            "inherit" => Ok(Self(None)),
            _ => Err("a reasoning level is `medium`, `high` or `inherit`"),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Task {
    budget: Option<TaskBudget>,
}

/// The most tokens in which a task's items come back.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
pub struct TaskBudget(pub(crate) u16);

impl TryFrom<i64> for TaskBudget {
    type Error = &'static str;

    fn try_from(tokens: i64) -> Result<Self, Self::Error> {
        let tokens = u16::try_from(tokens).ok().filter(|tokens| (300..=1_500).contains(tokens));
        tokens.map(Self).ok_or("a task's budget must be between 300 and 1500 tokens")
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Documents {
    folder: PathBuf,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Profile {
    name: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Graph {
    tools: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Update {
    automatic: bool,
}

impl Settings {
    /// Whether they name their base.
    pub fn has_name(&self) -> bool {
        self.name.is_some()
    }

    /// The folder of the model that compares meanings, as the user wrote it.
    pub fn recall_model(&self) -> Option<&Path> {
        Some(self.recall.model.as_path()).filter(|folder| !folder.as_os_str().is_empty())
    }

    /// The folder of documents, as the user wrote it.
    pub fn documents_folder(&self) -> Option<&Path> {
        Some(self.documents.folder.as_path()).filter(|folder| !folder.as_os_str().is_empty())
    }

    /// The ways in which documents write the user's name.
    pub fn profile_names(&self) -> impl Iterator<Item = &str> {
        self.profile.name.split(';').map(str::trim).filter(|name| !name.is_empty())
    }

    /// Whether private names reach the hub only as aliases.
    pub fn uses_aliases(&self) -> bool {
        self.capture.aliases
    }

    /// The models for background work, under harnesses' names as the user wrote them.
    pub fn capture_models(&self) -> impl Iterator<Item = (&str, &str)> {
        let models = self.capture.model.iter().map(|(harness, model)| (harness.as_str(), model.trim()));
        models.filter(|(_, model)| !model.is_empty() && !model.eq_ignore_ascii_case("inherit"))
    }

    /// The reasoning levels for background work, likewise.
    pub fn capture_reasoning(&self) -> impl Iterator<Item = (&str, Reasoning)> {
        self.capture.reasoning.iter().filter_map(|(harness, level)| Some((harness.as_str(), level.0?)))
    }

    /// The folders whose sessions are never stored, as the user wrote them.
    pub fn excluded_folders(&self) -> &[PathBuf] {
        &self.history.exclude
    }

    /// How often a timer is to read new sessions, with or without a grant.
    pub fn refresh_minutes(&self) -> Option<u32> {
        Some(self.history.refresh_minutes.0).filter(|minutes| *minutes > 0)
    }

    /// Whether an agent in one project may recall from the others.
    pub fn recalls_across_projects(&self) -> bool {
        self.recall.across_projects
    }

    /// Whether hooks add strong matches to each prompt.
    pub fn recalls_on_prompt(&self) -> bool {
        self.recall.on_prompt
    }

    /// What the guidance asks of agents besides recall.
    pub fn guidance(&self) -> Guidance {
        self.guidance
    }

    /// The most tokens in which a task's items come back.
    pub fn task_budget(&self) -> usize {
        self.task.budget.map_or(800, |budget| budget.0.into())
    }

    /// Whether agents get the code graph's tools.
    pub fn serves_graph_tools(&self) -> bool {
        self.graph.tools
    }

    /// Whether `sync` installs the version that the hub recommends.
    pub fn updates_automatically(&self) -> bool {
        self.update.automatic
    }

    /// The further homes to read, as the user wrote them, under a harness's name or `all`.
    pub fn extra_homes(&self) -> &BTreeMap<String, Vec<PathBuf>> {
        &self.homes
    }
}

impl Base {
    /// Reads the settings. An unknown key is an error: a misspelled exclusion must not pass for none.
    pub fn settings(&self) -> Result<Settings> {
        let path = self.settings_path();
        let (mut settings, _) = parse(&path, &read(&path)?)?;
        for (name, folders) in std::mem::take(&mut settings.homes) {
            settings.homes.entry(name.to_lowercase()).or_default().extend(folders);
        }
        Ok(settings)
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    match fs_err::metadata(path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        Ok(metadata) if metadata.len() > SIZE_LIMIT => {
            Err(unusable(path, None, "the file is larger than 1 MiB"))
        }
        _ => Ok(fs_err::read(path)?),
    }
}

/// The settings, and their text with the keys as terret spells them.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<(Settings, String)> {
    let parsed = own_toml::decode(bytes)
        .and_then(|text| own_toml::parse(&text).map(|(settings, text)| (settings, text.into_owned())));
    parsed.map_err(|Fault { line, message, unknown_key }| {
        let home =
            unknown_key.as_deref().and_then(keys::in_another_table).and_then(|key| key.split_once('.'));
        unusable(path, line, &home.map_or(message, |(table, key)| format!("`{key}` belongs under [{table}]")))
    })
}

pub(crate) fn unusable(path: &Path, line: Option<usize>, message: &str) -> Error {
    Error::Settings { path: path.to_owned(), line: line.unwrap_or(1), message: message.to_owned() }
}
