//! `hub serve`

use std::io::Write as _;
use std::net::TcpListener;

use serde_json::{Value, json};
use terret_server::{Database, Operator, Options};
use terret_ui::Page;

use crate::app::{App, stop_signal};
use crate::error::{CliError, Result};
use crate::output::notice;

const DATABASE_VARIABLE: &str = "TERRET_DATABASE";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to listen. It speaks plain HTTP, so beyond this machine put a TLS proxy before it
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7420")]
    listen: String,
    #[command(flatten)]
    database: DatabaseArg,
    /// The most requests of one key in a minute
    #[arg(long, value_name = "N", default_value_t = 1200, value_parser = clap::value_parser!(u32).range(1..))]
    rate_limit: u32,
    /// The most connections to the database
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..=1000))]
    connections: u32,
    /// The release that clients are asked to run, such as 1.2.3
    #[arg(long, value_name = "VERSION", value_parser = plain_version)]
    recommend: Option<String>,
    /// The database was put back from a backup: have every client read it anew
    #[arg(long)]
    after_restore: bool,
}

#[derive(clap::Args)]
pub(super) struct DatabaseArg {
    /// A postgres:// address [default: $TERRET_DATABASE, or a SQLite file in the base]
    #[arg(long = "database", value_name = "URL", global = true)]
    url: Option<String>,
}

fn plain_version(text: &str) -> std::result::Result<String, &'static str> {
    crate::commands::update::plain_version(text)
        .map(|version| version.to_string())
        .ok_or("give three numbers, such as 1.2.3")
}

impl DatabaseArg {
    /// No error repeats the address, which may hold a password.
    pub(super) fn open(&self, app: &App, connections: u32) -> Result<Database> {
        let from_variable =
            app.host.variable(DATABASE_VARIABLE).map(|url| url.to_string_lossy().into_owned());
        match self.url.clone().or(from_variable) {
            None => Ok(Database::sqlite(app.base.file(terret_server::SQLITE_FILE)?, connections)?),
            Some(url)
                if ["postgres://", "postgresql://"].iter().any(|start| url.trim().starts_with(start)) =>
            {
                Ok(Database::postgres(&url, &app.host, connections)?)
            }
            Some(_) => Err(CliError::usage("the database's address must start with postgres://")
                .hint("leave it out for a SQLite file in the base")),
        }
    }
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let listener = TcpListener::bind(&args.listen).map_err(|cause| {
        CliError::new(format!("cannot listen on `{}`: {cause}", args.listen))
            .hint("give a free address with its port, such as 127.0.0.1:7420")
    })?;
    let (address, database) = (listener.local_addr()?, args.database.open(app, args.connections)?);
    if args.after_restore {
        Operator::of(&database)?.note_restore()?;
    }
    if !address.ip().is_loopback() {
        notice(
            "warning",
            "other machines can reach this port, and it speaks plain HTTP: let only a TLS proxy in",
        );
    }
    let options = Options { rate_limit: args.rate_limit, recommended_version: args.recommend.clone(), log };
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let (stop, url) = (stop_signal()?, format!("http://{address}"));
        app.out.report(&json!({ "url": url }), || app.out.line(format!("The hub listens at {url}")))?;
        terret_server::serve(listener, (&database, &app.host), options, terret_ui::pages(Page::Hub), stop)
            .await
    });
    // Requests have had their time, and one that waits for a database that hangs must not hold the exit.
    runtime.shutdown_background();
    Ok(served?)
}

/// One write, so that the lines of two requests never mix.
fn log(line: &Value) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
