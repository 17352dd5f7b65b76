//! The edits that a manifest describes.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

use crate::Manifest;
use crate::location::Location;
use crate::template::{self, fill, fill_value};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Server {
    pub(crate) file: Location,
    project_file: Option<InProject>,
    pub(crate) format: Format,
    /// A list, because one key may hold a dot.
    key: Vec<String>,
    pub(crate) entry: EntryTemplate,
    #[serde(default)]
    defaults: Vec<String>,
    next_steps: Option<Vec<String>>,
    check: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Guidance {
    file: Location,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Skill {
    folder: Location,
    /// A skill is `NAME.md`, not `NAME/SKILL.md`.
    #[serde(default)]
    flat: bool,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct EntryTemplate(pub(crate) Value);

impl TryFrom<Value> for EntryTemplate {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let is_usable =
            value.is_object() && template::takes_args(&value) && value.to_string().contains("{program}");
        is_usable
            .then_some(Self(value))
            .ok_or("the entry is a table that holds \"{program}\", and \"{args}\" in a list")
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "PathBuf")]
struct InProject(PathBuf);

impl TryFrom<PathBuf> for InProject {
    type Error = &'static str;

    fn try_from(path: PathBuf) -> Result<Self, Self::Error> {
        let stays_inside =
            path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)));
        stays_inside
            .then_some(Self(path))
            .ok_or("a project's file is a relative path that stays in the project")
    }
}

impl Server {
    fn edit(&self, file: PathBuf, wiring: &Wiring) -> Edit {
        let [key, defaults] =
            [&self.key, &self.defaults].map(|list| list.iter().map(String::as_str).collect::<Vec<_>>());
        let entry = wiring.entry(self.format, &key, fill_value(&self.entry.0, wiring));
        Edit::new(file, Change::Entry(entry.with_defaults(&defaults)))
    }
}

impl ConfigWriter for Manifest {
    fn edits(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let path = |location: &Location| location.resolve(host, &installation.home, &wiring.name);
        let skill = |Skill { folder, flat }: &Skill| {
            let mut edit = wiring.skill_in(path(folder));
            if *flat {
                edit.path = path(folder).join(format!("{}.md", wiring.skill_name));
            }
            edit
        };
        let server = self.mcp.as_ref().map(|server| server.edit(path(&server.file), wiring));
        let guidance = self.guidance.as_ref().map(|guidance| wiring.guidance_in(path(&guidance.file)));
        [server, guidance, self.skill.as_ref().map(skill)].into_iter().flatten().collect()
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let edit =
            |server: &Server| Some(server.edit(project.join(&server.project_file.as_ref()?.0), wiring));
        self.mcp.iter().filter_map(edit).collect()
    }

    fn next_steps(&self, wiring: &Wiring) -> Vec<String> {
        match self.mcp.as_ref().and_then(|server| server.next_steps.as_ref()) {
            Some(steps) => steps.iter().map(|step| fill(step, &wiring.name, &wiring.program)).collect(),
            None => vec![format!("Restart {}.", self.name)],
        }
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        let check = self.mcp.as_ref().and_then(|server| server.check.as_deref());
        fill(check.unwrap_or("its list of MCP servers shows {name}."), &wiring.name, &wiring.program)
    }
}
