//! `project …`

use std::path::PathBuf;

use serde_json::json;
use terret_base::Setting;
use terret_base::files::physical;
use terret_capture::{Grant, Projects};
use terret_erase::Target;
use terret_history::{History, ListedProject, Place, Project};
use terret_memory::Memory;

use super::erase;
use crate::app::{App, exclusive};
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME, count, notice};
use crate::prompt::Prompter;

/// A shorter start of an id would too easily be a name.
const SHORTEST_ID: usize = 6;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the projects, the latest active first, and the folders that are excluded
    List,
    /// Make one project of two, as after a move that terret could not follow
    Link {
        /// The project that gives up its sessions, records and folders: a folder, a name or an id
        from: String,
        /// The project that gets them
        #[arg(default_value = ".")]
        into: String,
    },
    /// Erase a project's sessions and records, and store nothing of it from now on
    Exclude {
        /// A folder, which covers those below it, or a project's name or id
        #[arg(default_value = ".")]
        project: String,
        /// Do not ask at a terminal
        #[arg(long)]
        approved: bool,
        /// Only show what would go
        #[arg(long, conflicts_with = "approved")]
        dry_run: bool,
        /// Read its sessions again, as far as the agents still have them
        #[arg(long, conflicts_with_all = ["approved", "dry_run"])]
        undo: bool,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::List => list(app),
        Command::Link { from, into } => link(app, from, into),
        Command::Exclude { project, undo: true, .. } => include(app, project),
        Command::Exclude { project, approved, dry_run, .. } => exclude(app, project, *approved, *dry_run),
    }
}

fn is_path(name: &str) -> bool {
    name.starts_with(['.', '~']) || name.contains(std::path::is_separator)
}

/// The project with this name, id or folder. A name comes before a folder of that name here.
fn lookup(app: &App, history: &History, name: &str) -> Result<Option<Project>> {
    let is_named = |project: &Project| {
        project.reference.label.to_lowercase() == name.to_lowercase()
            || (name.len() >= SHORTEST_ID && project.reference.id.starts_with(name))
    };
    let listed = if is_path(name) { Vec::new() } else { history.projects()? };
    let mut named: Vec<Project> = listed.into_iter().map(|listed| listed.project).filter(is_named).collect();
    if named.is_empty() && !is_path(name) {
        named.extend(history.projects_elsewhere()?.into_iter().filter(is_named));
    }
    if named.len() > 1 {
        let folders: Vec<String> = named.iter().map(|project| app.out.path(&project.folder)).collect();
        return Err(CliError::usage(format!("`{name}` could be any of {}", folders.join(", ")))
            .hint("give its folder or its id"));
    }
    let folder = physical(&app.host.absolute(name));
    let place = Place::of(&folder, &app.host);
    // A misspelled folder inside a repository must not stand for that repository.
    let at_folder = history.find_project(&place)?.filter(|_| folder.exists() || place.checkout() == folder);
    Ok(named.pop().or(at_folder))
}

pub(super) fn find(app: &App, history: &History, name: &str) -> Result<Project> {
    lookup(app, history, name)?.ok_or_else(|| {
        let shown = if is_path(name) { app.out.path(&app.host.absolute(name)) } else { name.to_owned() };
        CliError::new(format!("history has no project `{shown}`")).hint("`terret project list` shows them")
    })
}

/// The same, but a folder that has had no session becomes a project.
pub(super) fn find_or_make(app: &App, history: &mut History, name: &str) -> Result<Project> {
    let folder = app.host.absolute(name);
    match lookup(app, history, name)? {
        None if folder.is_dir() && !history.excludes(&folder)? => {
            Ok(history.ensure_project(&Place::of(&folder, &app.host))?)
        }
        _ => find(app, history, name),
    }
}

fn list(app: &App) -> Result {
    let (history, out, settings) = (app.history()?, &app.out, app.base.settings()?);
    let (projects, current) =
        (history.projects()?, history.find_project(&Place::of(app.host.cwd(), &app.host))?);
    let elsewhere =
        Vec::from_iter(history.projects_elsewhere()?.into_iter().map(|project| project.reference));
    let on_the_hub =
        Vec::from_iter(elsewhere.iter().map(|project| json!({ "id": project.id, "label": project.label })));
    let item = |ListedProject { project, folders, sessions, harnesses, last_at, .. }: &ListedProject| {
        json!({
            "id": project.reference.id, "label": project.reference.label, "folder": project.folder, "folders": folders,
            "sessions": sessions, "harnesses": harnesses, "lastAt": last_at, "current": Some(project) == current.as_ref(),
        })
    };
    out.report(&json!({ "projects": projects.iter().map(item).collect::<Vec<_>>(), "elsewhere": on_the_hub, "excluded": settings.excluded_folders() }), || {
        for ListedProject { project, folders, sessions, harnesses, last_at, .. } in &projects {
            let line = Line::from(if Some(project) == current.as_ref() { "* " } else { "  " }).styled(NAME, &project.reference.id[..8]);
            let facts = format!("  {}  {}  {}", count(*sessions, "session"), harnesses.join(", "), last_at.map(|at| out.time(Some(at))).unwrap_or_default());
            out.line(line.plain(format!("  {}  {}", project.reference.label.replace('\n', " "), out.path(&project.folder))).styled(DIM, facts.trim_end()))?;
            let others = folders.iter().filter(|folder| **folder != project.folder);
            others.take(5).try_for_each(|folder| out.line(Line::of(DIM, format!("{:12}also {}", "", out.path(folder)))))?;
        }
        for project in &elsewhere {
            let line = Line::from("  ").styled(NAME, String::from_iter(project.id.chars().take(8)));
            out.line(line.plain(format!("  {}", project.label)).styled(DIM, "  only on the hub"))?;
        }
        if projects.is_empty() && elsewhere.is_empty() {
            out.line("No projects yet. They come with the first session.")?;
        }
        settings.excluded_folders().iter().try_for_each(|folder| out.line(format!("  excluded  {}", out.path(folder))))
    })?;
    Ok(())
}

fn link(app: &App, from: &str, into: &str) -> Result {
    // It opens one project's past to the other's agents.
    app.require_user("link projects")?;
    let mut history = app.history()?;
    let (from, into) = (find_or_make(app, &mut history, from)?, find_or_make(app, &mut history, into)?);
    let (mut records, is_new) = (0, from != into);
    if is_new {
        let capture = app.capture(&history)?;
        let _exclusive = exclusive(&capture)?;
        let widens = |grant: &Grant| matches!(&grant.terms.projects, Projects::Only(ids) if ids.contains(&into.reference.id) && !ids.contains(&from.reference.id));
        if let Some(grant) = capture.grants()?.into_iter().find(widens) {
            let (name, folder) = (app.harness_name(&grant.harness), app.out.path(&from.folder));
            return Err(CliError::new(format!("linking would bring {folder} under the grant for {name}"))
                .hint(
                    "review a grant for both with `terret capture grant`, or revoke it, and then link them",
                ));
        }
        drop(capture);
        records = Memory::open(&app.base)?.move_records(&from.reference.id, &into.reference, &app.host)?;
        history.merge_projects(&from.reference.id, &into.reference.id)?;
    }
    let out = &app.out;
    out.report(&json!({ "id": into.reference.id, "label": into.reference.label, "linked": is_new, "records": records }), || match is_new {
        true => out.line(format!(
            "{} is now part of {} ({}).",
            if from.folder.as_os_str().is_empty() { from.reference.label.clone() } else { out.path(&from.folder) },
            into.reference.label,
            out.path(&into.folder)
        )),
        false => out.line("They are one project already."),
    })?;
    Ok(())
}

/// A folder stands for itself, and a project for all the folders that it has had.
fn folders_of(app: &App, history: &History, name: &str) -> Result<Vec<PathBuf>> {
    let folder = physical(&app.host.absolute(name));
    let is_part = (is_path(name) || folder.is_dir()) && Place::of(&folder, &app.host).checkout() != folder;
    let Some(project) = lookup(app, history, name)?.filter(|_| !is_part) else {
        if !is_path(name) && !folder.is_dir() {
            return find(app, history, name).map(|_| Vec::new());
        } else if !folder.exists() {
            notice("warning", &format!("there is no folder {}; check its spelling", app.out.path(&folder)));
        }
        return Ok(vec![folder]);
    };
    Ok(history
        .projects()?
        .into_iter()
        .filter(|listed| listed.project == project)
        .flat_map(|listed| listed.folders)
        .chain([project.folder.clone()])
        .collect())
}

fn exclude(app: &App, name: &str, is_approved: bool, is_dry_run: bool) -> Result {
    // No refresh: what is to be left out must not be stored first.
    let (mut history, out) = (History::open(&app.base, &app.host)?, &app.out);
    let name = if name == "." {
        Place::of(app.host.cwd(), &app.host).checkout().to_string_lossy().into()
    } else {
        name.to_owned()
    };
    let mut folders = folders_of(app, &history, &name)?;
    folders.sort();
    folders.dedup();
    let shown = folders.iter().map(|folder| out.path(folder)).collect::<Vec<_>>().join(", ");
    let target = Target::Folders(folders.clone());
    let report = |toll, is_erased| {
        let mut report = erase::report(toll, is_erased);
        report["excluded"] = json!(folders);
        report
    };
    let prompter = Prompter::new(out).filter(|_| !is_approved);
    if is_dry_run || prompter.is_some() {
        let toll = erase::preview(app, &history, &target)?;
        out.report(&report(toll, false), || {
            out.line(format!("Leaving out {shown} erases {}.", erase::in_words(toll)))
        })?;
    }
    if is_dry_run {
        return Ok(());
    }
    app.require_user("exclude a project")?;
    if !prompter.map_or(Ok(true), |prompter| prompter.confirm("Go on?", false))? {
        return Ok(out.line("Nothing was changed.")?);
    }
    let toll = erase::erase(app, &mut history, &target)?;
    out.report(&report(toll, true), || {
        out.line(format!("Nothing of {shown} is stored from now on. Erased {}.", erase::in_words(toll)))?;
        out.line(erase::OUT_OF_REACH)
    })?;
    Ok(())
}

fn include(app: &App, name: &str) -> Result {
    app.require_user("end an exclusion")?;
    let from_home = app.host.clone().with_cwd(app.host.home());
    let folder = physical(&app.host.absolute(name));
    let top = Place::of(&folder, &app.host).checkout().to_owned();
    let is_named = |listed: &PathBuf| {
        [&folder, &top].contains(&&physical(&from_home.absolute(listed)))
            || (!is_path(name) && listed.ends_with(name))
    };
    let (ended, kept): (Vec<PathBuf>, Vec<PathBuf>) =
        app.base.settings()?.excluded_folders().iter().cloned().partition(is_named);
    if ended.is_empty() {
        return Err(CliError::new(format!(
            "{} is not in the list of excluded folders",
            app.out.path(&folder)
        ))
        .hint("`terret project list` shows it"));
    }
    app.base.set(Setting::ExcludedFolders(kept))?;
    Ok(app.out.report(&json!({ "included": ended }), || {
        ended.iter().try_for_each(|folder| app.out.line(format!("{} is read again.", app.out.path(folder))))
    })?)
}
