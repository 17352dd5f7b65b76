use std::time::Duration;

use serde_json::json;
use terret_base::Base;
use terret_core::Host;
use terret_history::{History, Patience, Refreshed};

use crate::app::App;
use crate::error::Result;
use crate::output::{count, notice};

/// With this set, neither the MCP server nor a hook starts a refresh of its own.
pub(crate) const NO_REFRESH: &str = "TERRET_NO_BACKGROUND_REFRESH";

/// A turn's last hook runs before the harness has written the end of that turn.
const WRITING_TIME: Duration = Duration::from_millis(1_500);

/// A refresh that is under way may have passed the transcript already, so it is waited for.
const PATIENCE_AFTER_TURN: Duration = Duration::from_secs(20);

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
        warn_of_skipped(app, &refreshed);
        let (sessions, turns) = (count(totals.sessions, "session"), count(totals.turns, "turn"));
        out.line(format!(
            "History holds {sessions} with {turns}. Read {}.",
            indicatif::HumanBytes(refreshed.bytes_read)
        ))
    })?;
    Ok(history)
}

pub(crate) fn warn_of_skipped(app: &App, refreshed: &Refreshed) {
    for skipped in refreshed.skipped.iter().take(WARNINGS) {
        notice("warning", &format!("{}: {}", app.out.path(skipped.path.as_ref()), skipped.reason));
    }
    if refreshed.skipped.len() > WARNINGS {
        notice(
            "warning",
            &format!("{} more; `terret history index --json` lists them", refreshed.skipped.len() - WARNINGS),
        );
    }
}

/// Harnesses delete old transcripts, so each start of the server saves them, even if it is never called.
pub(crate) fn start_refresh(app: &App) {
    start_refresh_of(&app.base, &app.host, &[]);
}

/// Recall never waits for a hub, so the replica catches up behind it.
pub(crate) fn refresh_if_behind(base: &Base, host: &Host) {
    if crate::commands::hub::is_behind(base, host) {
        start_refresh_of(base, host, &[]);
    }
}

pub(crate) fn start_refresh_of(base: &Base, host: &Host, flags: &[&str]) {
    // An entry that a removed base left behind must not bring that base back.
    if host.variable(NO_REFRESH).is_none() && (base.exists() || (base.is_default() && base.create().is_ok()))
    {
        let mut args =
            vec!["history".as_ref(), "refresh".as_ref(), "--base".as_ref(), base.path().as_os_str()];
        args.extend(flags.iter().map(std::ffi::OsStr::new));
        // The first call refreshes too, and says what is wrong.
        let _ = crate::process::detach(&args, host.home());
    }
}

/// It reads the homes that the base remembers, since this is not the user's shell.
pub(super) fn refresh(app: &App, is_after_turn: bool) -> Result {
    let (delay, patience) =
        if is_after_turn { (WRITING_TIME, PATIENCE_AFTER_TURN) } else { Default::default() };
    std::thread::sleep(delay);
    if app.base.exists() {
        let homes = app.base.homes(&app.registry, &app.host)?;
        History::open(&app.base, &app.host)?.refresh(&homes, Patience::UpTo(patience), &|_, _| {})?;
    }
    if crate::commands::hub::is_behind(&app.base, &app.host) {
        crate::commands::hub::exchange(app)?;
    }
    Ok(())
}
