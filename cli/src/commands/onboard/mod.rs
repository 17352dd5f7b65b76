//! Setting terret up. The page, the terminal and the flags fill in one set of answers, for one review and one Start.

mod answers;
mod api;
mod flags;
mod found;
mod grants;
mod hub;
mod page;
mod progress;
mod question;
mod questions;
mod review;
mod runs;
mod start;
mod terminal;
mod tour;
mod wiring;

use serde_json::json;

use self::flags::Flags;
use self::hub::Choosing;
use self::progress::Progress;
use self::runs::Run;
use super::install;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{BOLD, Line};
use crate::prompt::Prompter;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("front").args(["no_open", "terminal", "yes", "start", "tour", "status", "helpful", "skill"]),
    group = clap::ArgGroup::new("about_a_run").args(["status", "helpful"]),
    after_help = "Examples:\n  terret onboard\n  terret onboard --yes --exclude ~/private\n  terret onboard --days 15 --project ~/shop --start\n\nAn agent can walk you through it: tell it to follow `terret onboard --skill`."
)]
pub(crate) struct Args {
    /// Print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,

    /// Ask here, and open no page
    #[arg(long)]
    terminal: bool,

    /// Ask nothing: wire every harness found and index. This grants no capture
    #[arg(long, conflicts_with = "capture")]
    yes: bool,

    /// Ask nothing: do what the flags say, and grant what the review shows
    #[arg(long)]
    start: bool,

    /// Change your preferences. It refuses while a run's backfill is unfinished
    #[arg(long, conflicts_with_all = ["about_a_run", "tour", "skill"])]
    new: bool,

    /// Let the next Start drop that run
    #[arg(long, requires = "new")]
    abandon: bool,

    /// Say how far a run has come
    #[arg(long)]
    status: bool,

    /// Note, on this machine only, that what an agent recalled has helped you
    #[arg(long)]
    helpful: bool,

    /// The reference that Start printed [default: the latest]
    #[arg(long, value_name = "REF", requires = "about_a_run")]
    run: Option<String>,

    /// Print the skill with which an agent walks you through this
    #[arg(long)]
    skill: bool,

    /// Look around in sample sessions, in a throwaway base
    #[arg(long)]
    tour: bool,

    #[command(flatten)]
    flags: Flags,
}

/// Who gives the answers.
#[derive(Clone, Copy, PartialEq)]
enum Asker {
    User,
    Agent,
}

impl Asker {
    /// Whoever typed the command, and reads what it prints.
    fn of(app: &App) -> Self {
        if app.surrounding_harness().is_some() { Self::Agent } else { Self::User }
    }

    fn must_be_user(self, app: &App, action: &str) -> Result {
        if self == Self::User { Ok(()) } else { app.require_user(action) }
    }
}

pub(crate) fn run(app: &App, args: Args) -> Result {
    let prompter = Prompter::new(&app.out).filter(|_| !args.yes && !args.start);
    if (args.status || args.helpful || args.skill || args.tour) && args.flags != Flags::default() {
        return Err(CliError::usage("--status, --helpful, --skill and --tour take no answers"));
    } else if args.status || args.helpful {
        return about_a_run(app, &args);
    } else if app.out.wants_json() && (args.skill || args.tour || args.terminal) {
        return Err(CliError::usage("that has no JSON form")
            .hint("--json goes with --status, --helpful, --yes, --start and --no-open"));
    } else if args.skill {
        let skill = terret_install::onboarding_skill(&app.base, &install::sites::program(app, None)?);
        return Ok(app.out.line(
            skill.ok_or_else(|| CliError::new("the base's path cannot be put into a command"))?.trim_end(),
        )?);
    } else if args.tour {
        return tour::run(app, prompter.as_ref());
    } else if install::detected(app).is_empty() && !args.no_open {
        return offer_tour(app, prompter.as_ref());
    }
    if args.new {
        runs::active(app)?.iter().try_for_each(|run| runs::may_drop(app, run, args.abandon))?;
    }
    if let Some(answer) = &args.flags.hub {
        Choosing { app, asker: Asker::of(app), abandons: args.abandon }.by_flag(answer)?;
    }
    let has_no_questions = args.yes || args.start || (prompter.is_none() && args.flags.mode().is_some());
    match prompter {
        _ if has_no_questions && !args.no_open => terminal::by_flags(app, &args),
        Some(prompter) if args.terminal => terminal::by_questions(app, &args, &prompter),
        None if args.terminal || (app.out.wants_json() && !args.no_open) => nobody_to_ask(app),
        _ => page::serve(app, args, prompter.is_some()),
    }
}

fn about_a_run(app: &App, args: &Args) -> Result {
    let (out, asker) = (&app.out, Asker::of(app));
    let none_yet = format!("`terret onboard{}` sets terret up", app.base_flag());
    let Some(mut run) = runs::find(app, args.run.as_deref())? else {
        if args.helpful {
            return Err(CliError::new("there has been no Start").hint(none_yet));
        }
        return Ok(out.report(&json!({ "run": null }), || {
            out.line(format!("There has been no Start. {none_yet}."))
        })?);
    };
    if args.helpful {
        runs::mark_helpful(app, &mut run, asker)?;
    }
    let progress = Progress::of(app, &run, asker)?;
    if out.wants_json() { Ok(out.json_line(&progress)?) } else { progress.print(app) }
}

fn how_to_follow(app: &App, run: &Run) -> String {
    format!("`terret onboard --status --run {}{}` says how far it is.", run.reference, app.base_flag())
}

fn nobody_to_ask(app: &App) -> Result {
    if !app.out.wants_json() {
        print_found(app)?;
        print_what_is_kept(app)?;
    }
    let hint = "--no-open prints the wizard's address; --yes wires and indexes, with --exclude DIR for each project to leave out";
    Err(CliError::usage("there is no terminal to ask at, so nothing was changed").hint(hint))
}

fn print_found(app: &App) -> std::io::Result<()> {
    app.out.line(Line::of(BOLD, "Found"))?;
    install::detected(app).iter().try_for_each(|home| {
        app.out.line(format!("  {} in {}", home.harness.name(), app.out.path(&home.installation.home)))
    })
}

fn print_what_is_kept(app: &App) -> std::io::Result<()> {
    heading(app, "What terret keeps")?;
    app.out.indented("  ", &format!("{}\nIt lies in {}.", found::WHAT_IS_KEPT, app.out.path(app.base.path())))
}

fn heading(app: &App, title: &str) -> std::io::Result<()> {
    app.out.blank().and(app.out.line(Line::of(BOLD, title)))
}

fn offer_tour(app: &App, prompter: Option<&Prompter>) -> Result {
    let out = &app.out;
    if out.wants_json() {
        return Err(CliError::new("found no harness on this machine")
            .hint("`terret harness list` shows where terret looked"));
    }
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
