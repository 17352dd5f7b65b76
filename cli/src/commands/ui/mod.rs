//! The dashboard. Its API is mostly the commands' own JSON.

mod capture;
mod records;
mod sessions;
mod tasks;

use serde_json::{Value, json};
use terret_base::Home;
use terret_ui::{Call, Page, Server};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::notice;
use crate::page::{Routes, json_of};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let server = Server::bind()?;
    app.out.report(&json!({ "address": server.address() }), || app.out.line(server.address()))?;
    let is_open = !args.no_open && crate::process::open_browser(&app.host, &server.launch_address());
    let next = if is_open { "the dashboard is opening in your browser" } else { "open that in a browser" };
    notice("note", &format!("{next}; Ctrl-C ends it"));
    routes(app).serve(server, Page::Dashboard)
}

/// The dashboard's API, to which the wizard adds its own.
pub(crate) fn routes(app: &App) -> Routes {
    let mut routes = Routes::new(app);
    routes.get("status", |app, _| json_of(app, &["status"]));
    routes.get("setting", |app, _| Ok(setting(app)));
    routes.get("hub", |app, _| Ok(json!(super::hub::Standing::of(app)?)));
    routes.get("projects", |app, _| json_of(app, &["project", "list"]));
    routes.get("profile", |app, _| json_of(app, &["profile"]));
    routes.get("harnesses", |app, _| json_of(app, &["harness", "list"]));
    routes.get("doctor", |app, _| json_of(app, &["doctor"]));
    sessions::add(&mut routes);
    records::add(&mut routes);
    capture::add(&mut routes);
    tasks::add(&mut routes);
    routes
}

/// What every page needs in order to name things and to suggest commands.
fn setting(app: &App) -> Value {
    let harness = |home: &Home| {
        let starts = home.harness.start_command(&home.installation, "", "handoff.md").is_some();
        json!({ "id": home.harness.id(), "name": home.harness.name(), "detected": home.is_detected(), "starts": starts })
    };
    json!({
        "base": app.base.name(),
        "baseFlag": app.base_flag(),
        "home": app.host.home().to_string_lossy(),
        "insideAgent": app.surrounding_harness().map(|harness| harness.name()),
        "harnesses": app.located_homes().iter().map(harness).collect::<Vec<_>>(),
    })
}

fn required<'a>(call: &'a Call, name: &str) -> Result<&'a str> {
    call.query(name).ok_or_else(|| CliError::usage(format!("the request names no `{name}`")))
}
