use serde_json::json;
use terret_history::{History, Patience};

use crate::app::App;
use crate::error::Result;
use crate::output::{count, notice};

/// With this set, the MCP server starts no refresh of its own.
pub(crate) const NO_REFRESH: &str = "TERRET_NO_BACKGROUND_REFRESH";

/// How many skipped files are named one by one.
pub(super) const WARNINGS: usize = 10;

pub(crate) fn index(app: &App) -> Result<History> {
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

/// Harnesses delete old transcripts, so each start of the server saves them, even if it is never called.
pub(crate) fn start_refresh(app: &App) {
    // An entry that a removed base left behind must not bring that base back.
    if app.host.variable(NO_REFRESH).is_none()
        && (app.base.exists() || (app.base.is_default() && app.base.create().is_ok()))
    {
        let args = ["history".as_ref(), "refresh".as_ref(), "--base".as_ref(), app.base.path().as_os_str()];
        // The first call refreshes too, and says what is wrong.
        let _ = crate::process::detach(&args, app.host.home());
    }
}

/// It reads the homes that the base remembers, since this is not the user's shell.
pub(super) fn refresh(app: &App) -> Result {
    if app.base.exists() {
        let homes = app.base.homes(&app.registry, &app.host)?;
        History::open(&app.base, &app.host)?.refresh(
            &homes,
            Patience::UpTo(std::time::Duration::ZERO),
            &|_, _| {},
        )?;
    }
    Ok(())
}
