//! Whether each harness would start a server that answers.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde_json::Value;
use terret_core::edit::Change;
use terret_core::{Edit, Finding, Level};
use terret_install::{Order, Scope, Site, Wired};

use super::{Examination, handshake};
use crate::app::App;
use crate::commands::hub;
use crate::commands::install::{detected, sites};
use crate::error::Result;

/// A program with its arguments.
type Launch = (String, Vec<String>);

struct Inspector<'a> {
    app: &'a App,
    handshakes: HashMap<Launch, std::result::Result<(String, usize), String>>,
}

pub(super) fn check(app: &App, found: &mut Examination) -> Result {
    let mut inspector = Inspector { app, handshakes: HashMap::new() };
    let mut wired = sites::recorded(app)?;
    wired.retain(|wired| !sites::is_gone(wired));
    let mut refused = Vec::new();
    for recorded @ Wired { site, edits, .. } in &wired {
        let Some(finding) = drift(app, site)? else { continue };
        // One fault is one finding: a missing entry is reported below, and a refusal says more than that.
        if finding.level == Level::Failure {
            refused.push(site.clone());
        } else if has_entry(edits)
            && !sites::still_stands(recorded)
            && sites::with_edits(app, site.clone()).is_some()
        {
            continue;
        }
        found.add(Some(&site.harness), finding);
    }
    for home in detected(app) {
        let site = Site::new(&app.base, &home, Scope::User, "");
        for finding in home.harness.diagnose(&app.host, &home.installation, &site.wiring()) {
            found.add(Some(&site.harness), finding);
        }
        if home.harness.config().is_some() && wired.iter().all(|other| !other.site.is_same_place(&site)) {
            let by_hand = site.with_edits(&app.host, home.harness);
            if sites::still_stands(&by_hand) {
                wired.push(by_hand);
            } else if wired
                .iter()
                .all(|other| other.site.harness != by_hand.site.harness || other.site.scope == Scope::User)
            {
                let remedy = format!("run {}", sites::command_for(app, "install", &by_hand.site));
                found.add(
                    Some(home.harness.id()),
                    Finding::warning("wiring", "terret is not wired in", remedy),
                );
            }
        }
    }
    let is_worth_trying = |wired: &&Wired| !refused.contains(&wired.site) || sites::still_stands(wired);
    for Wired { site, edits, .. } in wired.iter().filter(is_worth_trying) {
        let entries = edits.iter().filter(|edit| matches!(edit.change, Change::Entry(_)));
        let findings: Vec<Finding> =
            entries.flat_map(|edit| inspector.entry(site, edit)).chain(shadows(app, site, edits)).collect();
        findings.into_iter().for_each(|finding| found.add(Some(&site.harness), finding));
    }
    if wired.is_empty() && detected(app).is_empty() {
        found.add(
            None,
            Finding::warning(
                "wiring",
                "no harness was found",
                "`terret harness list` shows where terret looked",
            ),
        );
    }
    Ok(())
}

fn has_entry(edits: &[Edit]) -> bool {
    edits.iter().any(|edit| matches!(edit.change, Change::Entry(_)))
}

/// What an install by this terret, for the programs that are installed now, would change.
fn drift(app: &App, site: &Site) -> Result<Option<Finding>> {
    let Some(wired) = sites::probed(app, site.clone())? else {
        let (id, uninstall) = (&site.harness, sites::command_for(app, "uninstall", site));
        let (message, remedy) = if terret_external::on_path(&app.host).contains_key(id) {
            ("its adapter is not trusted", format!("run `terret harness trust {id}`, or {uninstall}"))
        } else {
            ("its adapter is gone", format!("put the adapter back, or run {uninstall}"))
        };
        return Ok(Some(Finding::warning("wiring", message, remedy)));
    };
    let wired = sites::kept_read_only(app, wired);
    let remedy = format!("run {}", sites::command_for(app, "install", site));
    Ok(match (Order { wire: vec![wired], unwire: Vec::new() }).plan(&app.host) {
        Err(error) => Some(Finding::failure("wiring", error.to_string(), format!("mend that, and {remedy}"))),
        Ok(plan) if plan.changes.is_empty() => None,
        Ok(plan) => {
            let files: Vec<String> = plan.changes.iter().map(|change| app.out.path(&change.path)).collect();
            Some(Finding::warning("wiring", format!("out of date: {}", files.join(", ")), remedy))
        }
    })
}

impl Inspector<'_> {
    fn entry(&mut self, site: &Site, edit: &Edit) -> Option<Finding> {
        let (app, file) = (self.app, self.app.out.path(&edit.path));
        let install = format!("run {}", sites::command_for(app, "install", site));
        let Some((entry, true)) = sites::occupant(edit) else {
            return Some(Finding::failure(
                "wiring",
                format!("{file} has no entry that terret can read as its own"),
                install,
            ));
        };
        if let Some(finding) = switched_off(&entry, &file) {
            return Some(finding);
        }
        if let Some(url) = entry["url"].as_str() {
            return Some(self.remote(site, url, &file, install));
        }
        let Some((program, args)) = launch_of(&entry) else {
            return Some(Finding::failure(
                "wiring",
                format!("the entry in {file} names no program"),
                install,
            ));
        };
        let path = if program.contains(std::path::is_separator) {
            Some(program.clone().into())
        } else {
            app.host.find_program(&program)
        };
        let shown = app.out.path(Path::new(&program));
        if !path.is_some_and(|path| path.is_file()) {
            return Some(Finding::failure(
                "program",
                format!("{file} starts {shown}, which does not exist"),
                install,
            ));
        }
        // Anyone who can commit to a project can change its config.
        if matches!(site.scope, Scope::Project(_)) && !is_as_wired(site, &program, &args) {
            return Some(Finding::warning(
                "program",
                format!("{file} starts something that terret did not wire, so it was not run"),
                install,
            ));
        }
        let outcome = self
            .handshakes
            .entry((program, args))
            .or_insert_with_key(|(program, args)| handshake::shake(&app.runner(), program, args));
        Some(match outcome {
            Ok((version, tools)) => Finding::ok(
                "handshake",
                format!("{file} starts terret {version}, which answers MCP with {tools} tools"),
            ),
            Err(why) => Finding::failure("handshake", format!("{file} starts {shown}, but {why}"), install),
        })
    }

    /// Only the connected hub is asked, whatever the entry says.
    fn remote(&self, site: &Site, url: &str, file: &str, install: String) -> Finding {
        let hub = hub::connection(self.app).map(|connection| format!("{}/mcp", connection.url));
        if hub.ok().as_deref() != url.split('?').next() {
            return Finding::failure(
                "wiring",
                format!("{file} names a hub that is not the connected one"),
                install,
            );
        } else if !site.program.is_empty() && !Path::new(&site.program).is_file() {
            let shown = self.app.out.path(Path::new(&site.program));
            return Finding::failure(
                "program",
                format!("{file} was wired for {shown}, which does not exist"),
                install,
            );
        }
        match hub::shake_hands(self.app) {
            Ok(tools) => Finding::ok(
                "handshake",
                format!("{file} names the hub, which answers MCP with {tools} tools"),
            ),
            Err(why) => Finding::failure(
                "handshake",
                format!("{file} names the hub, but {why}"),
                "mend that, or install with --local",
            ),
        }
    }
}

/// A harness that shares the entry may have made it read-only.
fn is_as_wired(site: &Site, program: &str, args: &[String]) -> bool {
    let mut read_only = site.clone();
    read_only.read_only = true;
    program == site.program && [site, &read_only].iter().any(|site| site.wiring().args == args)
}

fn switched_off(entry: &Value, file: &str) -> Option<Finding> {
    let (field, value) =
        [("enabled", false), ("disabled", true)].into_iter().find(|(field, off)| entry[field] == *off)?;
    let message = format!("the entry in {file} is switched off: `{field}` is {value}");
    Some(Finding::failure("switched-off", message, format!("set it to {}", !value)))
}

/// The program stands before its arguments in one list, or beside them.
fn launch_of(entry: &Value) -> Option<Launch> {
    let fields = entry.as_object()?;
    let words = |value: &Value| serde_json::from_value::<Vec<String>>(value.clone()).ok();
    let Some(mut args) =
        fields.values().filter_map(words).find(|words| words.iter().any(|word| word == "--base"))
    else {
        return fields.values().find_map(launch_of);
    };
    match ["command", "cmd", "path"].iter().find_map(|name| fields.get(*name)?.as_str()) {
        Some(program) => Some((program.to_owned(), args)),
        None if args[0] != "mcp" => Some((args.remove(0), args)),
        None => fields
            .values()
            .filter_map(Value::as_str)
            .find(|text| Path::new(text).is_absolute())
            .map(|program| (program.to_owned(), args)),
    }
}

/// A project's entry of the same name wins over the user's.
fn shadows(app: &App, site: &Site, own: &[Edit]) -> Vec<Finding> {
    let Some(config) = sites::harness_of(app, site)
        .and_then(|harness| harness.config())
        .filter(|_| site.scope == Scope::User)
    else {
        return Vec::new();
    };
    let top = sites::project(app);
    let folders: BTreeSet<&Path> = app
        .host
        .cwd()
        .ancestors()
        .take_while(|folder| folder.starts_with(&top))
        .chain([top.as_path()])
        .collect();
    let edits = folders
        .into_iter()
        .flat_map(|folder| config.project_edits(folder, &site.installation, &site.wiring()));
    let finding = |edit: Edit| {
        let ((entry, is_own), file) = (sites::occupant(&edit)?, app.out.path(&edit.path));
        let message = format!("{file} has another `{}`, which hides terret's in this project", site.server);
        switched_off(&entry, &file)
            .or((!is_own).then(|| Finding::failure("shadowed", message, "rename or remove that entry")))
    };
    edits.filter(|edit| own.iter().all(|own| own.path != edit.path)).filter_map(finding).collect()
}
