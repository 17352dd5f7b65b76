use serde_json::json;
use terret_history::{History, Patience, Session};

use super::session::{headline, session_with, session_with_turns};
use crate::app::App;
use crate::error::Result;
use crate::output::{DIM, Line, count, notice};

/// How many sessions a person is shown unless they ask for more.
const PAGE: usize = 30;

/// How many skipped files are named one by one.
const WARNINGS: usize = 10;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Read what is new in the agents' sessions (every reading command does this by itself)
    Index,
    /// List the sessions, the latest first
    List {
        /// Only this harness's
        #[arg(long)]
        harness: Option<String>,
        /// The most to list [default: 30, or all with --json]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print every session as JSON Lines, the oldest first
    Export {
        /// Only this harness's
        #[arg(long)]
        harness: Option<String>,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::Index => index(app).map(drop),
        Command::List { harness, limit } => list(app, harness.as_deref(), *limit),
        Command::Export { harness } => export(app, harness.as_deref()),
    }
}

pub(super) fn index(app: &App) -> Result<History> {
    let (history, refreshed) = app.refreshed_history(Patience::Unlimited)?;
    let (totals, out) = (history.totals()?, &app.out);
    let report = json!({
        "sessions": totals.sessions,
        "turns": totals.turns,
        "bytesRead": refreshed.bytes_read,
        "unknownRecords": refreshed.unknown_records,
        "skipped": refreshed.skipped,
    });
    out.report(&report, || {
        for skipped in refreshed.skipped.iter().take(WARNINGS) {
            notice("warning", &format!("{}: {}", out.path(skipped.path.as_ref()), skipped.reason));
        }
        if refreshed.skipped.len() > WARNINGS {
            notice(
                "warning",
                &format!(
                    "{} more; `terret history index --json` lists them",
                    refreshed.skipped.len() - WARNINGS
                ),
            );
        }
        let (sessions, turns) = (count(totals.sessions, "session"), count(totals.turns, "turn"));
        out.line(format!(
            "History holds {sessions} with {turns}. Read {}.",
            indicatif::HumanBytes(refreshed.bytes_read)
        ))
    })?;
    Ok(history)
}

fn sessions(app: &App, harness: Option<&str>) -> Result<(History, Vec<Session>)> {
    let harness = harness.map(|name| app.harness(name)).transpose()?;
    let history = app.history()?;
    let mut sessions = history.sessions()?;
    sessions.retain(|session| harness.is_none_or(|harness| harness.id() == session.harness));
    Ok((history, sessions))
}

fn list(app: &App, harness: Option<&str>, limit: Option<usize>) -> Result {
    let ((_, mut sessions), out) = (sessions(app, harness)?, &app.out);
    let total = sessions.len();
    sessions.truncate(limit.unwrap_or(if out.wants_json() { total } else { PAGE }));
    let listed: Vec<_> =
        sessions.iter().map(|session| session_with(session, json!({ "turns": session.turns }))).collect();
    out.report(&json!({ "sessions": listed }), || {
        for session in &sessions {
            let line = headline(out, session, session.last_at)
                .styled(DIM, format!("  {}", count(session.turns, "turn")));
            out.line(line.plain(format!("  {}", session.title.replace('\n', " "))))?;
        }
        match total - sessions.len() {
            _ if total == 0 => out.line("No sessions. `terret harness list` shows where terret looked."),
            0 => Ok(()),
            more => out.line(Line::of(DIM, format!("{more} more; raise --limit to see them."))),
        }
    })?;
    Ok(())
}

fn export(app: &App, harness: Option<&str>) -> Result {
    let (history, sessions) = sessions(app, harness)?;
    for session in sessions.iter().rev().take_while(|_| !app.out.is_closed()) {
        app.out.json_line(&session_with_turns(session, &history.turns(session, 1..=u32::MAX)?))?;
    }
    Ok(())
}
