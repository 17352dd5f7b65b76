//! `hub …`: running a hub, and using one.

mod connect;
mod data;
mod disconnect;
mod exchange;
mod headers;
mod operator;
mod outbox;
mod serve;
mod share;
mod standing;
mod upload;

use terret_remote::{Client, Connection};

pub(crate) use self::connect::{client_for, client_from_input, connect};
pub(crate) use self::disconnect::disconnect;
pub(crate) use self::exchange::{exchange, is_behind, note_waiting, observe, warn_of_failure};
pub(crate) use self::standing::Standing;
use crate::app::App;
use crate::error::{CliError, Result};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Use a hub from now on. The key comes from a hidden prompt or stdin, and nothing is uploaded
    Connect {
        /// Its address: https, unless it is on this machine
        url: String,
        /// Taken only so that the refusal does not print it
        #[arg(hide = true)]
        key: Option<String>,
    },
    /// Go back to this machine alone, and remove the key. No data is deleted
    Disconnect,
    /// Let a team recall a project's approved records, or list what you share
    Share(share::Args),
    /// Move the records that were made before you connected up to the hub
    Upload(upload::Args),
    /// List the writes that the hub has not taken
    Outbox {
        /// Delete those that were refused or set aside
        #[arg(long)]
        dismiss: bool,
    },
    /// Print all that the hub keeps of you, as JSON
    Export,
    /// Erase all that the hub keeps of you, and its copies on your machines
    Delete {
        /// Erase without asking
        #[arg(long)]
        approved: bool,
    },
    /// Print the headers with which an agent reaches the hub, key included (agents start this)
    Headers(headers::Args),
    /// Run a hub
    Serve(serve::Args),
    /// Create, list and revoke the keys of a hub that you run
    Key(operator::KeyArgs),
    /// Make teams on a hub that you run
    Team(operator::TeamArgs),
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::Connect { key: Some(_), .. } => Err(CliError::usage(
            "a key is no argument, where others could see it",
        )
        .hint("leave it out, and terret asks for it. If your shell keeps a history, have that key replaced")),
        Command::Connect { url, key: None } => connect::run(app, url),
        Command::Disconnect => disconnect::run(app),
        Command::Share(args) => share::run(app, args),
        Command::Upload(args) => upload::run(app, args),
        Command::Outbox { dismiss } => outbox::run(app, *dismiss),
        Command::Export => data::export(app),
        Command::Delete { approved } => data::delete(app, *approved),
        Command::Headers(args) => headers::run(app, args),
        Command::Serve(args) => serve::run(app, args),
        Command::Key(args) => operator::key(app, args),
        Command::Team(args) => operator::team(app, args),
    }
}

/// The base's hub, for what cannot be done without one.
pub(crate) fn connection(app: &App) -> Result<Connection> {
    Connection::of(&app.base)?.ok_or_else(|| {
        CliError::new("no hub is connected")
            .hint(format!("`terret hub connect URL{}` connects one", app.base_flag()))
    })
}

fn client(app: &App) -> Result<Client> {
    Ok(connection(app)?.client(&app.base, &app.host)?.patient())
}

/// How many tools the hub offers after a real MCP handshake, or what went wrong.
pub(crate) fn shake_hands(app: &App) -> std::result::Result<usize, String> {
    let client = connection(app).and_then(|own| Ok(own.client(&app.base, &app.host)?));
    let tools = terret_mcp::hub_tools(&client.map_err(|error| error.into_parts().0)?)
        .map_err(|why| why.to_string())?;
    let is_terret = tools.iter().any(|name| name == "get_work_context");
    if is_terret { Ok(tools.len()) } else { Err("the hub does not offer terret's tools".into()) }
}

/// Whose records, and where.
pub(crate) fn in_words(connection: &Connection) -> String {
    format!("the hub at {}, as {}", connection.url, connection.identity.user)
}
