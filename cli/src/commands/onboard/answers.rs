//! The one set of answers that the page, the terminal and the flags fill in.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use terret_base::LONGEST_INTERVAL;
use terret_base::files::physical;
use terret_capture::Approval;
use terret_install::Reach;

use super::found::Found;
use crate::app::App;
use crate::commands::install;
use crate::error::{CliError, Result};

/// Of folders in one list.
const MOST_FOLDERS: usize = 10_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Answers {
    /// The harnesses to wire. terret is taken out of the others that were found.
    pub(super) harnesses: Vec<String>,
    pub(super) hooks: Option<Reach>,
    pub(super) exclude: Vec<PathBuf>,
    pub(super) across_projects: bool,
    pub(super) decision_alignment: bool,
    pub(super) growth_feedback: bool,
    /// Without one, the grants stay as they are.
    pub(super) mode: Option<Mode>,
    pub(super) capture: CaptureAnswers,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Mode {
    SearchOnly,
    Capture,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct CaptureAnswers {
    pub(super) harnesses: Vec<String>,
    /// Without a number, the earlier grant's date stands.
    pub(super) days: Option<u32>,
    pub(super) all_projects: bool,
    pub(super) projects: Vec<PathBuf>,
    pub(super) documents: Option<Documents>,
    pub(super) approval: Approval,
    pub(super) schedule_minutes: Option<u32>,
    pub(super) daily_calls: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Documents {
    pub(super) folder: PathBuf,
    /// Where their records belong, if not in the folder's own project.
    pub(super) project: Option<PathBuf>,
}

impl Answers {
    /// The same with physical paths and harnesses' ids, or else what is missing or wrong.
    pub(super) fn checked(mut self, app: &App, found: &Found) -> Result<Self> {
        self.harnesses = ids(app, &self.harnesses, |id| found.harness(id).is_some(), "was not found here")?;
        if let Some(Reach::Workspaces(folders)) =
            self.hooks.as_mut().filter(|own| found.earlier.hooks.as_ref() != Some(own))
        {
            *folders = folders.iter().map(|folder| install::workspace(app, folder)).collect::<Result<_>>()?;
            if folders.is_empty() {
                return Err(
                    CliError::usage("hooks need a folder to act in").hint("name one, or leave hooks off")
                );
            }
        }
        self.exclude = folders(app, &self.exclude)?;
        if self.mode == Some(Mode::Capture) {
            self.capture.check(app, found, &self.exclude)?;
        }
        Ok(self)
    }
}

impl CaptureAnswers {
    fn check(&mut self, app: &App, found: &Found, exclude: &[PathBuf]) -> Result {
        let can_capture = |id: &str| found.harness(id).is_some_and(|harness| harness.can_capture);
        self.harnesses = ids(app, &self.harnesses, can_capture, "cannot prepare its own sessions here")?;
        let is_excluded = |folder: &PathBuf| terret_history::is_excluded(folder, exclude, &app.host);
        self.projects = if self.all_projects { Vec::new() } else { folders(app, &self.projects)? };
        self.projects.retain(|folder| !is_excluded(folder));

        let missing = |what: &str, flags: &str| {
            Err(CliError::usage(what).hint(format!("give {flags}, or --search-only")))
        };
        if self.harnesses.is_empty() {
            return missing("no harness is chosen whose own CLI can prepare its sessions", "--harness");
        } else if self.days.is_none() && found.since.is_none() {
            return missing("how far back to capture is not chosen", "--days N");
        } else if self.projects.is_empty() && !self.all_projects {
            return missing(
                "no project that the archive keeps is chosen for capture",
                "--project DIR or --all-projects",
            );
        } else if self.schedule_minutes.is_some_and(|minutes| !(1..=LONGEST_INTERVAL).contains(&minutes)) {
            return Err(CliError::usage(format!("a schedule takes 1 to {LONGEST_INTERVAL} minutes")));
        }
        let Some(Documents { folder, project }) = &mut self.documents else { return Ok(()) };
        let is_blank = folder.as_os_str().is_empty();
        (*folder, *project) = (place(app, folder)?, project.as_ref().map(|own| place(app, own)).transpose()?);
        if is_blank {
            return Err(CliError::usage("the folder of documents is not named")
                .hint("name it, or leave documents off"));
        } else if !folder.is_dir() {
            return Err(CliError::new(format!("there is no folder `{}`", folder.display()))
                .hint("make it first, or leave documents off"));
        } else if is_excluded(project.as_ref().unwrap_or(folder)) {
            return Err(
                CliError::new("the documents belong to a project that is left out").hint("choose another")
            );
        }
        Ok(())
    }
}

fn ids(app: &App, names: &[String], is_fit: impl Fn(&str) -> bool, otherwise: &str) -> Result<Vec<String>> {
    let harnesses = app.named_homes(names)?.into_iter().map(|home| home.harness);
    let id = |harness: &dyn terret_core::Harness| match is_fit(harness.id()) {
        true => Ok(harness.id().to_owned()),
        false => Err(CliError::new(format!("{} {otherwise}", harness.name()))
            .hint("`terret harness list` shows what was found")),
    };
    harnesses.map(id).collect()
}

fn folders(app: &App, typed: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if typed.len() > MOST_FOLDERS {
        return Err(CliError::usage(format!("a list takes at most {MOST_FOLDERS} folders")));
    }
    let mut folders = typed.iter().map(|folder| place(app, folder)).collect::<Result<Vec<_>>>()?;
    folders.sort();
    folders.dedup();
    Ok(folders)
}

fn place(app: &App, typed: &Path) -> Result<PathBuf> {
    let folder = physical(&app.host.absolute(typed));
    folder.to_str().ok_or_else(|| terret_base::Error::NotUnicode(folder.clone()))?;
    Ok(folder)
}

/// An entry of `history.exclude` as a physical folder. A relative one starts at the home.
pub(super) fn excluded_folder(app: &App, entry: &Path) -> PathBuf {
    physical(&app.host.clone().with_cwd(app.host.home()).absolute(entry))
}
