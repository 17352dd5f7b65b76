//! Opening the wizard, and who is taken to sit in front of it.

use serde_json::json;
use terret_ui::{Page, Server};

use super::{Args, Asker, api, nobody_to_ask};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::notice;

pub(super) fn serve(app: &App, args: Args, has_terminal: bool) -> Result {
    let (server, typist) = (Server::bind()?, Asker::of(app));
    let is_open = !args.no_open && crate::process::open_browser(&app.host, &server.launch_address());
    // An agent that has not seen the address cannot press Start, so whoever does is the user.
    let asker = if is_open { Asker::User } else { typist };
    if !is_open && !args.no_open && typist == Asker::Agent {
        return Err(CliError::new("no browser opened, so nothing was changed")
            .hint("ask the user to run this in a terminal of their own; --yes wires and indexes"));
    } else if !is_open && !args.no_open && !has_terminal {
        return nobody_to_ask(app);
    } else if asker == typist {
        // A browser that was started may still fail to show.
        app.out.report(&json!({ "address": server.address() }), || app.out.line(server.address()))?;
    }
    let next = match (is_open, typist) {
        (true, Asker::Agent) => "the wizard is opening in the user's browser; leave this running",
        (true, Asker::User) => "the wizard is opening in your browser; Ctrl-C ends it",
        (false, _) => "open that in a browser, or press Ctrl-C and add --terminal to answer here",
    };
    notice("note", next);
    api::routes(app, args, asker).serve(server, Page::Wizard)
}
