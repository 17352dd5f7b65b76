use std::io;
use std::path::{Path, PathBuf};

use anstyle::Style;
use serde_json::json;
use terret_base::Home;
use terret_base::files::physical;
use terret_core::Wiring;
use terret_install::{Action, Goal, Installer, Plan};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{ADDED, BOLD, Line, REMOVED, notice};

#[derive(clap::Args)]
#[command(after_help = "Example: terret install --all --dry-run")]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    selection: Selection,

    /// The terret program that agents will start [default: this one]
    #[arg(long, value_name = "PATH")]
    executable: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub(crate) struct Selection {
    /// The harnesses, found on this machine or not
    #[arg(value_name = "HARNESS", group = "which")]
    harnesses: Vec<String>,

    /// Every harness on this machine
    #[arg(long, group = "which")]
    all: bool,

    /// Show the lines that would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Write nothing, and exit with 1 if anything would change
    #[arg(long)]
    check: bool,
}

pub(crate) fn install(app: &App, InstallArgs { selection, executable }: &InstallArgs) -> Result {
    let homes = if selection.all { detected(app) } else { app.named_homes(&selection.harnesses)? };
    if homes.is_empty() {
        let hint = "`terret harness list` shows where terret looked; name a harness to wire it anyway";
        return Err(CliError::new("found no harness on this machine").hint(hint));
    }
    let wiring = wiring(app, executable.as_deref())?;
    if !Path::new(&wiring.program).is_file() {
        notice("warning", &format!("there is no program at `{}` yet", wiring.program));
    }
    if selection.dry_run || selection.check {
        return preview(
            app,
            selection,
            &Installer::new(&app.host, &app.base, &wiring, &homes).plan(Goal::Install)?,
        );
    }
    wire(app, &homes, &wiring)?;
    if !app.out.wants_json() {
        next_steps(app, &homes, &wiring)?;
    }
    Ok(())
}

pub(crate) fn uninstall(app: &App, selection: &Selection) -> Result {
    // A harness that is gone may have left its files, so `--all` does not ask what is detected.
    let homes = if selection.all { app.located_homes() } else { app.named_homes(&selection.harnesses)? };
    let wiring = wiring(app, None)?;
    let installer = Installer::new(&app.host, &app.base, &wiring, &homes);
    if selection.dry_run || selection.check {
        return preview(app, selection, &installer.plan(Goal::Uninstall)?);
    }
    print_plan(app, &installer.apply(Goal::Uninstall)?, Tense::Done)?;
    if app.base.settings_path().exists() {
        for id in super::capture::revoke_for(app, &homes)? {
            notice("note", &format!("the grant for {} has ended", app.harness_name(id)));
        }
        notice("note", &format!("history and records stay in {}", app.out.path(app.base.path())));
    }
    Ok(())
}

pub(super) fn detected(app: &App) -> Vec<Home<'_>> {
    app.located_homes().into_iter().filter(Home::is_detected).collect()
}

pub(super) fn wiring(app: &App, executable: Option<&Path>) -> Result<Wiring> {
    let program = match executable {
        Some(name) if name.parent() == Some("".as_ref()) => {
            app.host.find_program(&name.to_string_lossy()).unwrap_or_else(|| app.host.absolute(name))
        }
        Some(path) => app.host.absolute(path),
        None => {
            // A package manager's link on PATH survives an upgrade; the file behind it may not.
            let own = std::env::current_exe()?;
            app.host
                .find_program("terret")
                .filter(|on_path| physical(on_path) == physical(&own))
                .unwrap_or(own)
        }
    };
    let program = program.to_str().ok_or_else(|| terret_base::Error::NotUnicode(program.clone()))?;
    Ok(terret_install::wiring(&app.base, program))
}

pub(super) fn wire(app: &App, homes: &[Home], wiring: &Wiring) -> Result {
    let installer = Installer::new(&app.host, &app.base, wiring, homes);
    // A refusal must leave nothing behind, and a base that cannot be used must not be wired.
    installer.plan(Goal::Install)?;
    app.base.create()?;
    let plan = installer.apply(Goal::Install)?;
    app.base.remember_homes(homes)?;
    Ok(print_plan(app, &plan, Tense::Done)?)
}

pub(super) fn next_steps(app: &App, homes: &[Home], wiring: &Wiring) -> io::Result<()> {
    for (harness, config) in homes.iter().filter_map(|home| Some((home.harness, home.harness.config()?))) {
        app.out.blank()?;
        app.out.line(Line::of(BOLD, format!("Left to do in {}", harness.name())))?;
        config.next_steps(wiring).iter().try_for_each(|step| app.out.line(format!("  {step}")))?;
        app.out.line(format!("  To check: {}", config.how_to_check(wiring)))?;
    }
    Ok(())
}

fn preview(app: &App, selection: &Selection, plan: &Plan) -> Result {
    print_plan(app, plan, if selection.dry_run { Tense::WouldWithDiff } else { Tense::Would })?;
    if selection.check && !plan.changes.is_empty() { Err(CliError::reported()) } else { Ok(()) }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tense {
    Done,
    Would,
    WouldWithDiff,
}

pub(super) fn print_plan(app: &App, plan: &Plan, tense: Tense) -> io::Result<()> {
    let out = &app.out;
    for path in &plan.kept {
        notice("note", &format!("{} has your own edits, so it is left as it is", out.path(path)));
    }
    out.report(&json!({ "changes": plan.changes }), || {
        for change in &plan.changes {
            let (done, would) = match change.action {
                Action::Create => ("Created", "Would create"),
                Action::Remove => ("Removed", "Would remove"),
                _ => ("Updated", "Would update"),
            };
            let verb = if tense == Tense::Done { done } else { would };
            out.line(Line::of(BOLD, verb).plain(format!(" {}", out.path(&change.path))))?;
            for line in change.diff.lines().filter(|_| tense == Tense::WouldWithDiff) {
                let style =
                    [('+', ADDED), ('-', REMOVED)].into_iter().find(|(sign, _)| line.starts_with(*sign));
                out.line(Line::of(style.map_or(Style::new(), |(_, style)| style), line))?;
            }
        }
        if plan.changes.is_empty() { out.line("Nothing to change.") } else { Ok(()) }
    })
}
