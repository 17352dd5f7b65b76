//! What is on this machine, and what was answered before. Finding out stores nothing.
//!
//! The earlier answers are read from the settings, the wiring and the grants, so they cannot disagree with those.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use terret_base::Home;
use terret_capture::{Approval, Grant, Projects};
use terret_history::{FoundProject, History, Place};
use terret_install::{Scope, Site, Wired};

use super::answers::{Answers, CaptureAnswers, Documents, Mode, excluded_folder};
use super::hub::Joined;
use super::runs;
use crate::app::App;
use crate::commands::capture::Wish;
use crate::commands::install::{self, HookFlags, sites};
use crate::error::Result;

pub(super) const WHAT_IS_KEPT: &str = "\
terret keeps an archive of your sessions on this machine: your requests, the agents' final reports, and the
files and commands involved, with secrets masked as far as they can be recognised. Of tool output it keeps
only a few error lines of failed commands, and it keeps no reasoning.
The archive outlives the agents' own clean-up, and is never uploaded.
An agent can recall from the project that it works in, and what it recalls goes to its model.";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Found {
    pub(super) harnesses: Vec<FoundHarness>,
    /// The busiest first.
    pub(super) projects: Vec<Project>,
    /// Why there can be no timer, if so.
    pub(super) no_scheduler: Option<String>,
    pub(super) hub: Option<Joined>,
    pub(super) earlier: Answers,
    /// The date of the earlier grant.
    pub(super) since: Option<Timestamp>,
    #[serde(skip)]
    pub(super) grants: Vec<Grant>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FoundHarness {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) home: PathBuf,
    pub(super) is_wired: bool,
    pub(super) can_wire: bool,
    pub(super) has_hooks: bool,
    pub(super) has_sessions: bool,
    pub(super) can_capture: bool,
    /// Its config, with what its program accepts and the hooks that it has. Asking is slow, so it is done once.
    #[serde(skip)]
    pub(super) site: Option<Site>,
}

#[derive(Clone, Serialize)]
pub(super) struct Project {
    pub(super) folder: PathBuf,
    pub(super) sessions: usize,
}

impl Found {
    pub(super) fn look(app: &App) -> Result<Self> {
        let homes = install::detected(app);
        let history = app.base.exists().then(|| History::open(&app.base, &app.host)).transpose()?;
        let grants = match &history {
            Some(history) => app.capture(history)?.grants()?,
            None => Vec::new(),
        };
        let harnesses = harnesses(app, &homes, &grants)?;
        let no_scheduler =
            crate::timer::check(app, Wish::SCHEDULE_MINUTES).err().map(|error| error.into_parts().0);
        let capture = earlier_capture(history.as_ref(), &grants, &harnesses, no_scheduler.is_none())?;
        let earlier = earlier_answers(app, &harnesses, &grants, capture)?;
        let projects = projects(app, &homes, history.as_ref(), &earlier)?;
        let since = session_grants(&grants).map(|grant| grant.terms.since).next();
        Ok(Self { harnesses, projects, no_scheduler, hub: Joined::of(app)?, earlier, since, grants })
    }

    pub(super) fn harness(&self, id: &str) -> Option<&FoundHarness> {
        self.harnesses.iter().find(|harness| harness.id == id)
    }

    pub(super) fn grant(&self, id: &str) -> Option<&Grant> {
        self.grants.iter().find(|grant| grant.harness == id)
    }
}

fn session_grants(grants: &[Grant]) -> impl Iterator<Item = &Grant> {
    grants.iter().filter(|grant| grant.folder.is_none())
}

fn harnesses(app: &App, homes: &[Home], grants: &[Grant]) -> Result<Vec<FoundHarness>> {
    let (program, recorded) = (sites::program(app, None)?, sites::recorded(app)?);
    let chosen = homes.iter().map(|home| Site::new(&app.base, home, Scope::User, &program));
    let order = install::order(app, chosen.collect(), &Default::default(), &HookFlags::default())?;
    let found = |Home { harness, installation }: &Home| {
        let wired =
            order.wire.iter().find(|wired| wired.site.harness == harness.id() && !wired.edits.is_empty());
        let is_same = |own: &Wired| recorded.iter().any(|old| old.site.is_same_place(&own.site));
        let prepares = harness.preparer().is_some() && installation.program.is_some();
        FoundHarness {
            id: harness.id().to_owned(),
            name: harness.name().to_owned(),
            home: installation.home.clone(),
            is_wired: wired.is_some_and(is_same),
            can_wire: wired.is_some(),
            has_hooks: harness.hooks().is_some(),
            has_sessions: harness.sessions().is_some(),
            can_capture: harness.sessions().is_some()
                && (prepares || grants.iter().any(|grant| grant.harness == harness.id())),
            site: wired.map(|wired| wired.site.clone()),
        }
    };
    Ok(homes.iter().map(found).collect())
}

fn earlier_answers(
    app: &App,
    harnesses: &[FoundHarness],
    grants: &[Grant],
    capture: CaptureAnswers,
) -> Result<Answers> {
    let (settings, was_started) = (app.base.settings()?, !runs::all(app)?.is_empty());
    let is_first = !was_started && !harnesses.iter().any(|harness| harness.is_wired);
    let chosen = harnesses.iter().filter(|harness| harness.is_wired || (is_first && harness.site.is_some()));
    let mut exclude: Vec<PathBuf> =
        settings.excluded_folders().iter().map(|entry| excluded_folder(app, entry)).collect();
    exclude.sort();
    Ok(Answers {
        harnesses: chosen.map(|harness| harness.id.clone()).collect(),
        hooks: harnesses.iter().find_map(|harness| harness.site.as_ref()?.hooks.clone()),
        exclude,
        across_projects: settings.recalls_across_projects(),
        decision_alignment: settings.guidance().decision_alignment,
        growth_feedback: settings.guidance().growth_feedback,
        mode: if grants.is_empty() { was_started.then_some(Mode::SearchOnly) } else { Some(Mode::Capture) },
        capture,
    })
}

fn earlier_capture(
    history: Option<&History>,
    grants: &[Grant],
    harnesses: &[FoundHarness],
    can_schedule: bool,
) -> Result<CaptureAnswers> {
    let terms = session_grants(grants).chain(grants).next().map(|grant| &grant.terms);
    let is_granted = |harness: &&FoundHarness| grants.iter().any(|grant| grant.harness == harness.id);
    let first = session_grants(grants).next();
    let chosen =
        harnesses.iter().filter(|harness| harness.can_capture && (first.is_none() || is_granted(harness)));
    let folders = |grant: &Grant| history.map_or(Ok(None), |history| granted_folders(history, grant));
    let documents = |grant: &Grant, folder: &PathBuf| -> Result<Documents> {
        Ok(Documents { folder: folder.clone(), project: folders(grant)?.and_then(|mut own| own.pop()) })
    };
    let projects = first.map(folders).transpose()?;
    Ok(CaptureAnswers {
        harnesses: chosen.map(|harness| harness.id.clone()).collect(),
        days: None,
        all_projects: projects == Some(None),
        projects: projects.flatten().unwrap_or_default(),
        documents: grants
            .iter()
            .find_map(|grant| Some(documents(grant, grant.folder.as_ref()?)))
            .transpose()?,
        approval: terms.map_or(Approval::Automatic, |terms| terms.approval),
        schedule_minutes: terms
            .map_or(can_schedule.then_some(Wish::SCHEDULE_MINUTES), |terms| terms.schedule_minutes),
        daily_calls: terms.map_or(Wish::DAILY_CALLS, |terms| terms.daily_calls),
    })
}

/// `None` for all projects.
fn granted_folders(history: &History, grant: &Grant) -> Result<Option<Vec<PathBuf>>> {
    let Projects::Only(ids) = &grant.terms.projects else { return Ok(None) };
    let known = history.projects()?.into_iter().map(|listed| listed.project);
    let mut folders: Vec<PathBuf> =
        known.filter(|project| ids.contains(&project.reference.id)).map(|project| project.folder).collect();
    folders.sort();
    Ok(Some(folders))
}

/// Those in the harnesses' stores and in the archive, those that the answers name, and the one that the user is in.
fn projects(app: &App, homes: &[Home], history: Option<&History>, earlier: &Answers) -> Result<Vec<Project>> {
    let homes = if app.base.exists() { app.base.homes(&app.registry, &app.host)? } else { homes.to_vec() };
    let mut found = terret_history::survey(&homes, &app.host);
    found.extend(history.map(History::busy_projects).transpose()?.into_iter().flatten());
    let here = Place::of(app.host.cwd(), &app.host).checkout().to_owned();
    let here = (found.is_empty() || here.join(".git").exists()).then_some(&here);
    let named = earlier.exclude.iter().chain(&earlier.capture.projects).chain(here);
    found.extend(named.map(|folder| FoundProject { folder: folder.clone(), sessions: 0 }));
    found.sort_by_key(|project| std::cmp::Reverse(project.sessions));
    let mut seen = std::collections::HashSet::new();
    found.retain(|project| project.folder.to_str().is_some() && seen.insert(project.folder.clone()));
    Ok(found.into_iter().map(|FoundProject { folder, sessions }| Project { folder, sessions }).collect())
}
