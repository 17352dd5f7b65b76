mod backup;
pub(crate) mod base;
pub(crate) mod capture;
pub(crate) mod completions;
pub(crate) mod config;
pub(crate) mod context;
mod doctor;
mod erase;
mod filters;
pub(crate) mod graph;
pub(crate) mod handoff;
pub(crate) mod harness;
pub(crate) mod history;
pub(crate) mod hook;
pub(crate) mod hub;
pub(crate) mod install;
mod launch;
pub(crate) mod memory;
pub(crate) mod onboard;
mod overview;
pub(crate) mod profile;
pub(crate) mod project;
pub(crate) mod search;
mod session;
pub(crate) mod show;
mod status;
pub(crate) mod sync;
pub(crate) mod task;
pub(crate) mod ui;
mod update;

use crate::app::{App, block_on};
use crate::args::Command;
use crate::error::Result;
use crate::output::notice;

pub(crate) fn run(app: &App, command: Option<Command>) -> Result {
    let Some(command) = command else { return overview::run(app) };
    // A base is made on first use, so a misspelled name would pass for an empty memory.
    let is_unknown = !app.base.is_default() && !app.base.exists() && !matches!(command, Command::Base(_));
    // Not in `dispatch`, since a page's server must not turn into another program.
    if matches!(command, Command::Sync(_)) {
        update::before_sync(app)?;
    }
    let outcome = dispatch(app, command);
    // Exclusions can also be added to the settings by hand.
    if let (Err(error), Ok(())) = (terret_graph::erase_excluded(&app.base, &app.host), &outcome) {
        notice("warning", &format!("cannot check the code graphs for excluded folders: {error}"));
    }
    if is_unknown && app.base.exists() {
        let (name, folder) = (app.base.name(), app.out.path(app.base.path()));
        notice("note", &format!("there was no base {name}, so a new one was made in {folder}"));
    }
    outcome
}

pub(crate) fn dispatch(app: &App, command: Command) -> Result {
    match command {
        Command::Onboard(args) => {
            // Its skill names the program before anything is wired.
            crate::program::keep_first_copy(&app.host)?;
            onboard::run(app, *args)
        }
        Command::Search(args) => search::run(app, &args),
        Command::Show(args) => show::run(app, &args),
        Command::Context(args) => context::run(app, *args),
        Command::Sync(args) => sync::run(app, &args),
        Command::Status { live } => status::run(app, live),
        Command::Hook(_) => unreachable!("`main` runs a hook before it parses anything"),
        Command::Profile(args) => profile::run(app, &args),
        Command::Ui(args) => ui::run(app, &args),
        Command::Update => update::run(app),
        Command::Doctor { repair } => doctor::run(app, repair),
        Command::Base(command) => base::run(app, &command),
        Command::Install(args) => install::install(app, &args),
        Command::Uninstall(selection) => install::uninstall(app, &selection),
        Command::Harness(command) => harness::run(app, &command),
        Command::History(command) => history::run(app, &command),
        Command::Project(command) => project::run(app, &command),
        Command::Capture(command) => capture::run(app, &command),
        Command::Memory(command) => memory::run(app, &command),
        Command::Hub(command) => hub::run(app, &command),
        Command::Graph(command) => graph::run(app, &command),
        Command::Config(command) => config::run(app, &command),
        Command::Completions(args) => completions::run(app, &args),
        Command::ManPages { folder } => completions::write_man_pages(&folder),
        Command::Task(args) => task::run(app, &args),
        Command::Handoff(args) => handoff::run(app, &args),
        Command::Mcp { read_only, remote: true } => {
            history::start_refresh(app);
            Ok(block_on(terret_mcp::bridge_stdio(app.base.clone(), app.host.clone(), read_only))??)
        }
        Command::Mcp { read_only, remote: false } => {
            history::start_refresh(app);
            let (base, host) = (app.base.clone(), app.host.clone());
            Ok(block_on(terret_mcp::serve_stdio(
                app.base.clone(),
                app.host.clone(),
                app.registry.clone(),
                read_only,
                move || history::refresh_if_behind(&base, &host),
            ))??)
        }
    }
}

/// Text that may be typed as several words, and may start with a hyphen.
#[derive(clap::Args)]
pub(crate) struct Words {
    /// Any text. Quote it if a later word starts with two hyphens
    #[arg(allow_hyphen_values = true, value_name = "TEXT")]
    first: String,
    #[arg(hide = true)]
    rest: Vec<String>,
}

impl Words {
    fn joined(&self) -> String {
        self.rest.iter().fold(self.first.clone(), |text, word| text + " " + word)
    }
}
