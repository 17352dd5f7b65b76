use std::path::PathBuf;

use serde_json::json;
use terret_base::Home;
use terret_history::{History, Session};

use crate::app::App;
use crate::commands::launch::Launch;
use crate::error::{CliError, Result};
use crate::output::notice;
use crate::prompt::Prompter;

#[derive(clap::Args)]
#[command(after_help = "At a terminal it starts the agent. Otherwise it prints the command, for a shell.")]
pub(crate) struct Args {
    /// Its reference or native id, or the start of either
    session: String,

    /// Only print the command
    #[arg(long)]
    print: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let session = history.find_session(&args.session)?;
    let (name, show) =
        (app.harness_name(&session.harness), format!("`terret show {}` prints it", session.session_ref));
    let mut homes = app.base.homes(&app.registry, &app.host)?;
    homes.retain(|home| home.harness.id() == session.harness);
    let holder = history.home_of(&session, &homes)?;
    let home = holder.or(homes.first());
    // An id comes from a file, and must not pass for a flag.
    let is_plain = !session.native_id.starts_with('-') && !session.native_id.contains(char::is_control);
    let command = home
        .filter(|_| is_plain)
        .and_then(|Home { harness, installation }| harness.resume_command(installation, &session.native_id));
    let Some((home, command @ [_, ..])) = home.zip(command.as_deref()) else {
        return Err(CliError::new(format!("{name} has no command that reopens this session")).hint(show));
    };
    if holder.is_none() {
        notice("warning", &format!("{name} no longer seems to have this session; {show}"));
    }
    let folder = folder(app, &history, &session)?;
    drop(history);
    let is_run = !args.print && Prompter::new(out).is_some();
    Launch { home, command, folder: folder.as_deref() }.run_or_print(
        app,
        is_run,
        json!({ "sessionRef": session.session_ref }),
    )
}

/// Where the session began, or where its project has since moved to.
fn folder(app: &App, history: &History, session: &Session) -> Result<Option<PathBuf>> {
    let Some(began) = session.cwd.as_ref().map(PathBuf::from) else { return Ok(None) };
    if began.is_dir() {
        return Ok(Some(began));
    }
    let moved = session
        .project
        .as_deref()
        .map(|id| history.project(id))
        .transpose()?
        .map(|project| project.folder)
        .filter(|folder| folder.is_dir());
    let instead = moved
        .as_ref()
        .map_or_else(String::new, |folder| format!("; its project is now in {}", app.out.path(folder)));
    notice("warning", &format!("the session's folder {} is gone{instead}", app.out.path(&began)));
    Ok(moved.or(Some(began)))
}
