//! `install`, and the choice of places that `uninstall` shares with it.

mod hooks;
mod remote;
mod report;
pub(crate) mod sites;
mod uninstall;

use std::path::{Path, PathBuf};

use terret_base::Home;
use terret_base::files::physical;
use terret_core::edit::Change;
use terret_core::{Harness, Launcher};
use terret_install::{Order, Plan, Scope, Site, Wired};

pub(super) use self::hooks::{HookFlags, workspace};
pub(super) use self::remote::follow_hub;
pub(super) use self::report::{Tense, next_steps, print_plan};
use self::sites::Target;
pub(crate) use self::uninstall::uninstall;
use crate::app::{App, block_on};
use crate::error::{CliError, Result};
use crate::output::notice;
use crate::progress::Progress;

const ANY_FILE: &str = "`terret install --target NAME=FILE` wires any `mcpServers` file";

#[derive(clap::Args)]
#[command(
    mut_group("hook_flags", |group| group.conflicts_with_all(["project", "targets"]))
)]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    selection: Selection,

    /// The terret program that agents will start [default: this one]
    #[arg(long, value_name = "PATH")]
    executable: Option<PathBuf>,

    /// Offer only the tools that change nothing. Later installs keep this
    #[arg(long)]
    read_only: bool,

    /// Offer every tool again
    #[arg(long, conflicts_with = "read_only")]
    read_write: bool,

    /// Have agents ask the connected hub itself, which has records and no sessions. Later installs keep this
    #[arg(long)]
    remote: bool,

    /// Have them ask this machine again
    #[arg(long, conflicts_with = "remote")]
    local: bool,

    #[command(flatten)]
    hooks: HookFlags,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true).multiple(true))]
pub(crate) struct Selection {
    /// The harnesses, found on this machine or not
    #[arg(value_name = "HARNESS", group = "which")]
    harnesses: Vec<String>,

    /// Every harness on this machine, and every project and file that was wired
    #[arg(long, group = "which", conflicts_with = "harnesses")]
    all: bool,

    /// Any file with an `mcpServers` object. `FILE:bare` leaves out the entry's `type`
    #[arg(long = "target", value_name = "NAME=FILE", group = "which")]
    targets: Vec<Target>,

    /// This project's config in place of your own
    #[arg(long, conflicts_with = "targets")]
    project: bool,

    /// Show the lines that would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Write nothing, and exit with 1 if anything would change
    #[arg(long)]
    check: bool,
}

impl Selection {
    fn scope(&self, app: &App) -> Scope {
        if self.project { Scope::Project(sites::project(app)) } else { Scope::User }
    }

    fn sites(&self, app: &App, homes: &[Home], program: &str) -> Result<Vec<Site>> {
        let scope = self.scope(app);
        let in_homes = homes.iter().map(|home| Ok(Site::new(&app.base, home, scope.clone(), program)));
        in_homes.chain(self.targets.iter().map(|target| target.site(app, program))).collect()
    }

    fn preview(&self, app: &App, plan: &Plan) -> Result {
        print_plan(app, plan, if self.dry_run { Tense::WouldWithDiff } else { Tense::Would })?;
        if self.check && !plan.changes.is_empty() { Err(CliError::reported()) } else { Ok(()) }
    }
}

pub(crate) fn install(app: &App, args: &InstallArgs) -> Result {
    let (selection, program) = (&args.selection, sites::program(app, args.executable.as_deref())?);
    if selection.project && physical(&sites::project(app)) == physical(app.host.home()) {
        return Err(CliError::new("your home is no project, so nothing was changed")
            .hint("run this in the project's folder, or leave out --project"));
    }
    let homes = if selection.all { detected(app) } else { app.named_homes(&selection.harnesses)? };
    let mut chosen = selection.sites(app, &homes, &program)?;
    if selection.all && !selection.project {
        for Wired { site, .. } in sites::recorded(app)?.into_iter().filter(sites::still_stands) {
            if !chosen.iter().any(|other| other.is_same_place(&site)) {
                chosen.push(site);
            }
        }
        chosen.iter_mut().for_each(|site| site.program.clone_from(&program));
    }
    let choices = Choices {
        read_only: (args.read_only || args.read_write).then_some(args.read_only),
        remote: if args.remote {
            Some(Some(remote::tried_hub(app, &chosen)?))
        } else {
            args.local.then_some(None)
        },
    };
    let mut order = order(app, chosen, &choices, &args.hooks)?;
    for Wired { site, .. } in order.wire.extract_if(.., |wired| wired.edits.is_empty()) {
        let kind = if selection.project { "project config" } else { "config" };
        let message = format!("terret knows no {kind} of {}", app.harness_name(&site.harness));
        if !selection.all {
            return Err(CliError::new(message).hint(ANY_FILE));
        }
        notice("note", &message);
    }
    if order.wire.is_empty() && !homes.is_empty() {
        return Err(CliError::new("there is nothing to wire").hint(ANY_FILE));
    } else if order.wire.is_empty() {
        let hint = "`terret harness list` shows where terret looked; name a harness to wire it anyway";
        return Err(CliError::new("found no harness on this machine").hint(hint));
    }
    if !Path::new(&program).is_file() {
        notice("warning", &format!("there is no program at `{program}` yet"));
    }
    if selection.dry_run || selection.check {
        return selection.preview(app, &checked_plan(app, &order)?);
    }
    wire(app, &homes, &order, |plan| print_plan(app, plan, Tense::Done))?;
    if args.remote {
        remote::explain(app, &order)?;
    }
    if selection.project {
        notice(
            "note",
            "the entry holds paths of this machine, so keep it out of commits; agents read it once you trust the project",
        );
    }
    if !app.out.wants_json() {
        next_steps(app, &order)?;
    }
    Ok(())
}

/// Brings the guidance in line with the settings, wherever terret's entry still stands.
pub(super) fn rewrite_guidance(app: &App) -> Result {
    let standing = sites::recorded(app)?
        .into_iter()
        .filter(|wired| wired.site.scope == Scope::User && sites::still_stands(wired));
    let wire =
        standing.filter_map(|wired| Some(sites::kept_read_only(app, sites::with_edits(app, wired.site)?)));
    let plan = Order { wire: wire.collect(), unwire: Vec::new() }.apply(&app.host).map_err(|error| {
        CliError::new(error).hint("the setting is saved; mend that, and run `terret install --all`")
    })?;
    plan.changes.iter().for_each(|change| notice("note", &format!("rewrote {}", app.out.path(&change.path))));
    Ok(())
}

pub(super) fn detected(app: &App) -> Vec<Home<'_>> {
    app.located_homes().into_iter().filter(Home::is_detected).collect()
}

/// What the user has asked to change of a server.
#[derive(Default)]
pub(super) struct Choices {
    read_only: Option<bool>,
    remote: Option<Option<String>>,
}

/// The order to wire these sites. Where the choices and `hooks` say nothing, each stays as it was.
pub(super) fn order(
    app: &App,
    chosen: Vec<Site>,
    Choices { read_only, remote }: &Choices,
    hooks: &HookFlags,
) -> Result<Order> {
    let (recorded, mut order) = (sites::recorded(app)?, Order::default());
    let (progress, total) = (Progress::steps("Asking each harness what it accepts"), chosen.len() as u64);
    for (done, mut site) in (0..).zip(chosen) {
        progress.set(done, total);
        progress.say(app.harness_name(&site.harness));
        let old = recorded.iter().map(|old| &old.site).find(|old| old.is_same_place(&site));
        site.read_only = read_only.unwrap_or(old.is_some_and(|old| old.read_only));
        site.remote = remote.clone().unwrap_or_else(|| old?.remote.clone());
        site.hooks = hooks.reach(app, &site, old.and_then(|old| old.hooks.clone()))?;
        order.wire.retain(|wired| !wired.site.is_same_place(&site));
        let wired = sites::probed(app, site)?;
        order.wire.extend(
            wired.map(|wired| if read_only.is_none() { sites::kept_read_only(app, wired) } else { wired }),
        );
    }
    Ok(order)
}

/// The plan, once each installed program has accepted the config that it would get.
pub(super) fn checked_plan(app: &App, order: &Order) -> Result<Plan> {
    app.base.settings()?;
    app.base.check_name_is_free(&app.host)?;
    let (plan, runner) = (order.plan(&app.host)?, app.runner());
    let progress = Progress::steps("Checking each config");
    for (done, Wired { site, edits, .. }) in (0..).zip(&order.wire) {
        progress.set(done, order.wire.len() as u64);
        progress.say(app.harness_name(&site.harness));
        let Some(config) = sites::harness_of(app, site).and_then(Harness::config) else { continue };
        remote::check_version(app, site)?;
        for edit in edits.iter().filter(|edit| matches!(edit.change, Change::Entry(_))) {
            let Some(rewrite) = plan.rewrite_of(edit) else { continue };
            let launcher = Launcher::new(&app.host, &site.installation, &runner);
            block_on(config.check(launcher, edit, rewrite.before, rewrite.after))?.map_err(|why| {
                CliError::new(format!("cannot edit `{}`: {why}", edit.path.display())).hint(format!(
                    "nothing was changed; `terret harness print {}` shows the entry",
                    site.harness
                ))
            })?;
        }
    }
    Ok(plan)
}

/// Carries out the order, and has `tell` say what changed.
pub(super) fn wire(
    app: &App,
    homes: &[Home],
    order: &Order,
    tell: impl FnOnce(&Plan) -> std::io::Result<()>,
) -> Result {
    // A refusal must leave nothing behind, and a base that cannot be used must not be wired.
    checked_plan(app, order)?;
    app.base.register(&app.host)?;
    crate::program::keep_copy(&app.host)?;
    let plan = order.apply(&app.host)?;
    app.base.remember_homes(&app.host, homes)?;
    tell(&plan)?;
    if hooks::announce(app, order, &plan) {
        // A hook reads no transcript, so the first start needs history to be there.
        super::history::start_refresh(app);
    }
    crate::timer::follow(app, &app.base, order.wire.first().map(|wired| wired.site.program.as_str()))
}
