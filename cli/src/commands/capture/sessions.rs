use serde_json::json;
use terret_capture::SessionStatus;

use super::{describe_turns, hold_remedy, out_of_reach};
use crate::app::{App, exclusive};
use crate::commands::session::{headline, session_with};
use crate::error::Result;
use crate::output::{DIM, Line, count, notice};

pub(super) fn list(app: &App) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let mut status = app.capture(&history)?.status()?;
    // A session that lies wholly before the grant's date is outside it.
    status.sessions.retain(|session| session.earlier_turns < session.session.turns as usize);
    if status.harnesses.is_empty() {
        notice("note", "nothing is granted; see `terret capture grant --help`");
    }
    out.report(&json!({ "sessions": status.sessions.iter().map(session_json).collect::<Vec<_>>() }), || {
        for SessionStatus { session, captured_turns, undated_turns, due_ranges, hold, .. } in &status.sessions
        {
            out.line(
                headline(out, session, session.last_at)
                    .plain(format!("  {}", session.title.replace('\n', " "))),
            )?;
            let due: Vec<String> = due_ranges.iter().map(|&(from, to)| describe_turns(from, to)).collect();
            let due = if due.is_empty() { "nothing".to_owned() } else { due.join(", ") };
            out.line(Line::of(DIM, format!("  {} captured; due: {due}", count(*captured_turns, "turn"))))?;
            if *undated_turns > 0 {
                out.line(Line::of(DIM, format!("  {}", out_of_reach(*undated_turns))))?;
            }
            if let Some(hold) = hold {
                out.indented("  ", &format!("held: {}\n{}", hold.reason, hold_remedy(hold)))?;
            }
        }
        if status.sessions.is_empty() { out.line("No session is inside a grant.") } else { Ok(()) }
    })?;
    Ok(())
}

fn session_json(status: &SessionStatus) -> impl serde::Serialize {
    let due: Vec<_> =
        status.due_ranges.iter().map(|(from, to)| json!({ "fromTurn": from, "toTurn": to })).collect();
    let more = json!({
        "turns": status.session.turns,
        "capturedTurns": status.captured_turns,
        "dueTurns": status.due_turns,
        "earlierTurns": status.earlier_turns,
        "undatedTurns": status.undated_turns,
        "due": due,
        "hold": status.hold,
    });
    session_with(&status.session, more)
}

pub(super) fn retry(app: &App, name: &str, skip: bool) -> Result {
    let history = app.history()?;
    let (session, mut capture) = (history.find_session(name)?, app.capture(&history)?);
    let exclusive = exclusive(&capture)?;
    let outcome = if skip {
        capture.skip(&exclusive, &session)?;
        "The held turns were passed over."
    } else {
        capture.retry(&exclusive, &session)?;
        "The hold is lifted. The next `terret sync` tries again."
    };
    Ok(app
        .out
        .report(&json!({ "sessionRef": session.session_ref, "skipped": skip }), || app.out.line(outcome))?)
}
