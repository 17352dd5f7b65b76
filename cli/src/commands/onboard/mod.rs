//! The first run: what is here, what is kept, wiring, the index, and the offer of capture.

mod tour;

use std::path::PathBuf;

use terret_base::Home;
use terret_capture::Approval;
use terret_history::{FoundProject, History, Place};
use terret_install::{InstallError, Order, Scope, Site};

use super::capture::{Wish, review_and_start};
use super::history::index;
use super::install::{self, Tense};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, count, notice};
use crate::prompt::{Prompter, pick};

const SUGGESTED_DAYS: u32 = 15;

const WHAT_IS_KEPT: &str = "\
terret keeps an archive of your sessions on this machine: your requests, the agents' final reports, and the
files and commands involved, with secrets masked as far as they can be recognised. Of tool output it keeps
only a few error lines of failed commands, and it keeps no reasoning.
The archive outlives the agents' own clean-up, and is never uploaded.
An agent can recall from the project that it works in, and what it recalls goes to its model.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Ask nothing: wire every harness found and index. This grants no capture
    #[arg(long)]
    yes: bool,

    /// Leave these folders' sessions out of the archive, and erase any that it holds
    #[arg(long, value_name = "DIR", num_args = 1..)]
    exclude: Vec<PathBuf>,

    /// Look around in sample sessions, in a throwaway base
    #[arg(long, conflicts_with_all = ["yes", "exclude"])]
    tour: bool,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let out = &app.out;
    if out.wants_json() {
        return Err(CliError::usage("onboard has no JSON form")
            .hint("use `install`, `history index` and `capture grant`"));
    }
    let (homes, prompter) = (install::detected(app), Prompter::new(out).filter(|_| !args.yes));
    if args.tour {
        return tour::run(app, prompter.as_ref());
    }
    if homes.is_empty() {
        return offer_tour(app, prompter.as_ref());
    }

    out.line(Line::of(BOLD, "Found"))?;
    homes.iter().try_for_each(|home| {
        out.line(format!("  {} in {}", home.harness.name(), out.path(&home.installation.home)))
    })?;
    heading(app, "What terret keeps")?;
    out.indented("  ", &format!("{WHAT_IS_KEPT}\nIt lies in {}.", out.path(app.base.path())))?;
    if prompter.is_none() && !args.yes {
        let hint = "add --yes to wire and index, and --exclude DIR for each project to leave out";
        return Err(CliError::usage("there is no terminal to ask at, so nothing was changed").hint(hint));
    }
    choose_exclusions(app, &homes, &args.exclude, prompter.as_ref())?;

    heading(app, "Wiring")?;
    let program = install::sites::program(app, None)?;
    let sites = homes.iter().map(|home| Site::new(&app.base, home, Scope::User, &program));
    let mut order = install::order(app, sites.collect(), None, &install::HookFlags::default())?;
    let is_whole = leave_out_refused(app, &mut order);
    let plan = order.plan(&app.host)?;
    let wires = match &prompter {
        Some(prompter) if !plan.changes.is_empty() => {
            install::print_plan(app, &plan, Tense::Would)?;
            out.line(Line::of(
                DIM,
                format!("`terret install --all --dry-run{0}` shows the lines; `terret uninstall --all{0}` takes them out.", app.base_flag()),
            ))?;
            prompter.confirm("Wire them?", true)?
        }
        _ => true,
    };
    if wires {
        install::wire(app, &homes, &order)?;
    }

    heading(app, "Index")?;
    let preparers: Vec<Home> =
        homes.iter().filter(|home| home.harness.preparer().is_some()).cloned().collect();
    offer_capture(app, &mut index(app)?, &preparers, prompter.as_ref())?;
    if wires {
        install::next_steps(app, &order)?;
    }
    out.blank()?;
    out.line("Try `terret search WORDS`, or in a project, `terret context QUESTION`.")?;
    if app.host.find_program("terret").is_none() {
        out.line(format!("terret is not on your PATH. Agents start it as {program}, so keep it there."))?;
    }
    if is_whole { Ok(()) } else { Err(CliError::reported()) }
}

/// One broken config must not end the first run. Says whether every harness can be wired.
fn leave_out_refused(app: &App, order: &mut Order) -> bool {
    let wanted = order.wire.len();
    order.wire.retain(|wired| {
        match (Order { wire: vec![wired.clone()], unwire: Vec::new() }).plan(&app.host) {
            Err(error @ (InstallError::Edit { .. } | InstallError::Unfit { .. })) => {
                notice(
                    "warning",
                    &format!("{} is not wired: {error}", app.harness_name(&wired.site.harness)),
                );
                notice(
                    "hint",
                    &format!(
                        "mend that, and run {}",
                        install::sites::command_for(app, "install", &wired.site)
                    ),
                );
                false
            }
            _ => true,
        }
    });
    order.wire.len() == wanted
}

fn heading(app: &App, title: &str) -> std::io::Result<()> {
    app.out.blank().and(app.out.line(Line::of(BOLD, title)))
}

fn offer_tour(app: &App, prompter: Option<&Prompter>) -> Result {
    let out = &app.out;
    out.line("terret found no coding agent on this machine: no folder of one, and no program on PATH or in")?;
    out.line("~/.local/bin. `terret harness list` shows where it looked for each.")?;
    out.blank()?;
    match prompter {
        Some(prompter)
            if prompter.confirm("Take a tour of sample sessions, in a throwaway base?", true)? =>
        {
            tour::run(app, Some(prompter))
        }
        _ => Ok(out.line("`terret onboard --tour` shows terret on sample sessions, in a throwaway base.")?),
    }
}

/// Exclusions only grow here, so that a second visit cannot undo the first by accident.
fn choose_exclusions(app: &App, homes: &[Home], named: &[PathBuf], prompter: Option<&Prompter>) -> Result {
    let before = app.base.settings()?.excluded_folders().to_vec();
    let mut excluded = before.clone();
    excluded.extend(named.iter().map(|folder| terret_base::files::physical(&app.host.absolute(folder))));
    for missing in excluded[before.len()..].iter().filter(|folder| !folder.exists()) {
        notice("warning", &format!("there is no folder {}; check its spelling", app.out.path(missing)));
    }
    if let Some(prompter) = prompter {
        let mut projects = terret_history::survey(homes, &app.host);
        projects.retain(|project| !excluded.iter().any(|folder| project.folder.starts_with(folder)));
        if !projects.is_empty() {
            heading(app, "Your projects")?;
            let folders = list_projects(app, projects)?;
            app.out.line(Line::of(DIM, "Leaving one out covers the folders below it, and erases its sessions and records from the base."))?;
            excluded.extend(
                prompter.ask("Which should be left out? Numbers, or Enter for none:", |answer| {
                    pick(&folders, answer)
                })?,
            );
        }
    }
    excluded.sort();
    excluded.dedup();
    excluded.iter().try_for_each(|folder| app.out.line(format!("Leaving out {}", app.out.path(folder))))?;
    excluded.retain(|folder| !before.contains(folder));
    if !excluded.is_empty() {
        super::erase::erase(
            app,
            &mut History::open(&app.base, &app.host)?,
            &terret_erase::Target::Folders(excluded),
        )?;
    }
    Ok(())
}

/// Numbers the projects, and returns their folders in that order.
fn list_projects(app: &App, projects: Vec<FoundProject>) -> Result<Vec<PathBuf>> {
    for (index, FoundProject { folder, sessions }) in projects.iter().enumerate() {
        let line = Line::from(format!("  {:>2}  {}", index + 1, app.out.path(folder)));
        app.out.line(line.styled(DIM, format!("  {}", count(*sessions, "session"))))?;
    }
    Ok(projects.into_iter().map(|project| project.folder).collect())
}

fn offer_capture(app: &App, history: &mut History, homes: &[Home], prompter: Option<&Prompter>) -> Result {
    let out = &app.out;
    if homes.is_empty() {
        return Ok(());
    }
    heading(app, "Capture")?;
    if app.capture(history)?.grants()?.iter().any(|grant| grant.folder.is_none()) {
        return Ok(out.line(
            "Capture is already granted. `terret status` shows how, and `terret capture grant` changes it.",
        )?);
    }
    out.line("Search and recall already work. Capture goes further: your agents' own CLIs distil sessions into short,")?;
    out.line("sourced records. That takes model calls on your account, so you review it first.")?;
    let prompter = match prompter.filter(|_| app.surrounding_harness().is_none()) {
        Some(prompter) if prompter.confirm("Review capture now?", false)? => prompter,
        _ => return Ok(out.line("Nothing is granted. `terret capture grant --help` shows how.")?),
    };

    let days = prompter
        .ask(&format!("How many days back? ({SUGGESTED_DAYS} is a good start; 0 for none)"), |answer| {
            answer.parse().map_err(|_| "Answer with a number of days.".to_owned())
        })?;
    let mut projects = history.busy_projects()?;
    if projects.is_empty() {
        projects.push(FoundProject {
            folder: Place::of(app.host.cwd(), &app.host).checkout().to_owned(),
            sessions: 0,
        });
    }
    let folders = list_projects(app, projects)?;
    let folders = prompter.ask("Which projects? Numbers, or `all`:", |answer| {
        match answer.to_lowercase().as_str() {
            "all" => Ok(None),
            "" => Err("Answer with numbers, or `all`.".to_owned()),
            _ => pick(&folders, answer).map(Some),
        }
    })?;
    let is_manual = prompter.confirm("Approve each result yourself before it is stored?", false)?;
    let approval = if is_manual { Approval::Manual } else { Approval::Automatic };
    let hourly = Some(Wish::SCHEDULE_MINUTES).filter(|&minutes| crate::timer::check(app, minutes).is_ok());
    let is_scheduled =
        hourly.is_some() && prompter.confirm("Capture every hour, in the background?", true)?;
    out.blank()?;
    let wish = Wish {
        days,
        folders,
        approval,
        daily_calls: Wish::DAILY_CALLS,
        daily_tokens: None,
        schedule_minutes: hourly.filter(|_| is_scheduled),
        preparing: terret_capture::Preparing::Own,
        skips_headless: false,
    };
    if review_and_start(app, history, homes, wish, false)?
        && !is_scheduled
        && prompter.confirm("Run the first sync now?", true)?
    {
        // What goes wrong here is said at once, and is no reason to leave out the last steps.
        super::sync::run(app, &Default::default()).unwrap_or_else(|error| error.print());
    }
    Ok(())
}
