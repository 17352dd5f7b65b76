//! Turns the user's choice of harnesses, projects and files into sites.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_base::Home;
use terret_core::edit::Change;
use terret_core::{Edit, Harness, Launcher};
use terret_history::Place;
use terret_install::{Scope, Site, Wired};

use crate::app::{App, block_on};
use crate::error::{CliError, Result};
use crate::output::quoted;

/// `NAME=FILE` or `NAME=FILE:bare`.
#[derive(Clone)]
pub(crate) struct Target {
    name: String,
    file: PathBuf,
    bare: bool,
}

impl std::str::FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (name, file) = text.split_once('=').ok_or("write it as NAME=FILE")?;
        let (file, bare) = file.strip_suffix(":bare").map_or((file, false), |file| (file, true));
        let name = crate::adapters::id_of(name);
        if !terret_core::is_valid_id(&name) {
            return Err("NAME is up to 40 letters and digits, with `-` between words");
        } else if file.is_empty() {
            return Err("FILE is missing");
        } else if file.ends_with(std::path::is_separator) {
            return Err("FILE names a folder");
        }
        Ok(Self { name, file: file.into(), bare })
    }
}

impl Target {
    pub(super) fn site(&self, app: &App, program: &str) -> Result<Site> {
        let (path, bare) = (app.host.absolute(&self.file), self.bare);
        let harness = terret_manifest::generic(&self.name, &path, bare).map_err(CliError::usage)?;
        Ok(Site::new(&app.base, &Home::locate(&harness, &app.host), Scope::File { path, bare }, program))
    }
}

/// The project that the working directory is in.
pub(crate) fn project(app: &App) -> PathBuf {
    Place::of(app.host.cwd(), &app.host).checkout().to_owned()
}

/// The terret that harnesses are to start.
pub(crate) fn program(app: &App, executable: Option<&Path>) -> Result<String> {
    let program = match executable {
        Some(name) if name.parent() == Some("".as_ref()) => {
            app.host.find_program(&name.to_string_lossy()).unwrap_or_else(|| app.host.absolute(name))
        }
        Some(path) => app.host.absolute(path),
        None => crate::program::lasting_path(&app.host)?,
    };
    Ok(program.to_str().ok_or_else(|| terret_base::Error::NotUnicode(program.clone()))?.to_owned())
}

/// What is recorded for this base.
pub(crate) fn recorded(app: &App) -> Result<Vec<Wired>> {
    let mut recorded = terret_install::recorded(&app.host)?;
    recorded.retain(|wired| wired.site.base == app.base.path());
    Ok(recorded)
}

/// A site's edits, unless its adapter is gone.
pub(crate) fn with_edits(app: &App, mut site: Site) -> Option<Wired> {
    site.guidance = app.base.settings().map_or(site.guidance, |settings| settings.guidance());
    if let Scope::File { path, bare } = &site.scope {
        let harness = terret_manifest::generic(&site.harness, path, *bare).ok()?;
        return Some(site.with_edits(&app.host, &harness));
    }
    let harness = app.registry.find(&site.harness)?;
    Some(site.with_edits(&app.host, harness))
}

/// The harness whose own config a site is in.
pub(crate) fn harness_of<'a>(app: &'a App, site: &Site) -> Option<&'a dyn Harness> {
    app.registry.find(&site.harness).filter(|_| !matches!(site.scope, Scope::File { .. }))
}

/// The same, once the installed programs have been asked what they can do.
pub(crate) fn probed(app: &App, mut site: Site) -> Result<Option<Wired>> {
    if let Some(config) = harness_of(app, &site).and_then(Harness::config) {
        site.installation.features =
            block_on(config.probe(Launcher::new(&app.host, &site.installation, &app.runner())))?;
    }
    Ok(with_edits(app, site))
}

/// What stands under the name of this edit's entry, and whether it is ours.
pub(crate) fn occupant(edit: &Edit) -> Option<(Value, bool)> {
    let Change::Entry(entry) = &edit.change else { return None };
    entry.occupant(&terret_core::jsonl::read_document(&edit.path).ok()?).ok()?
}

/// Whether the user has left the server's entry where it was put.
pub(crate) fn still_stands(wired: &Wired) -> bool {
    wired.edits.iter().filter_map(occupant).any(|(_, is_own)| is_own)
}

/// The same site, read-only if its entry is: the user, or a harness that shares it, may have made it so.
pub(crate) fn kept_read_only(app: &App, wired: Wired) -> Wired {
    fn holds_flag(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| item == "--read-only"),
            Value::Object(fields) => fields.values().any(holds_flag),
            Value::String(url) => url.ends_with("/mcp?read-only"),
            _ => false,
        }
    }
    if !wired.edits.iter().filter_map(occupant).any(|(entry, is_own)| is_own && holds_flag(&entry)) {
        return wired;
    }
    let mut site = wired.site.clone();
    site.read_only = true;
    with_edits(app, site).unwrap_or(wired)
}

/// Whether the project, the harness's home or the file's folder was deleted, and the entry with it.
pub(crate) fn is_gone(wired: &Wired) -> bool {
    let folder = match &wired.site.scope {
        Scope::Project(folder) => folder,
        Scope::File { path, .. } => path.parent().unwrap_or(path),
        _ => &wired.site.installation.home,
    };
    !folder.exists() && !still_stands(wired)
}

/// The command that wires a site, or with `uninstall` takes it out.
pub(crate) fn command_for(app: &App, verb: &str, site: &Site) -> String {
    let (id, base) = (&site.harness, app.base_flag());
    match &site.scope {
        Scope::Project(folder) => format!("`terret {verb} {id} --project{base}` in {}", app.out.path(folder)),
        Scope::File { path, bare } => {
            format!(
                "`terret {verb} --target {id}={}{}{base}`",
                quoted(path),
                if *bare { ":bare" } else { "" }
            )
        }
        _ => format!("`{}terret {verb} {id}{base}`", variables_for(app, site)),
    }
}

/// The assignments that lead a command to the site's home, where this shell leads to another.
fn variables_for(app: &App, site: &Site) -> String {
    let here = harness_of(app, site).map(|harness| harness.locate(&app.host));
    let Some(here) = here.filter(|here| here.home != site.installation.home) else { return String::new() };
    let unset = here.variables.into_keys().map(|name| (name, String::new()));
    let set = site.installation.variables.iter().map(|(name, path)| (name.clone(), quoted(path)));
    let values: BTreeMap<String, String> = unset.chain(set).collect();
    values.iter().map(|(name, value)| format!("{name}={value} ")).collect()
}
