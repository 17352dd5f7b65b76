//! The dashboard. Its API is mostly the commands' own JSON.

use terret_ui::{Page, Server};

use crate::app::App;
use crate::error::Result;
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
    app.out.report(&serde_json::json!({ "address": server.address() }), || app.out.line(server.address()))?;
    let is_open = !args.no_open && crate::process::open_browser(&app.host, &server.launch_address());
    let next = if is_open { "the dashboard is opening in your browser" } else { "open that in a browser" };
    notice("note", &format!("{next}; Ctrl-C ends it"));
    routes(app).serve(server, Page::Dashboard)
}

/// The dashboard's API, to which the wizard adds its own.
pub(crate) fn routes(app: &App) -> Routes {
    let mut routes = Routes::new(app);
    routes.get("status", |app, _| json_of(app, &["status"]));
    routes
}
