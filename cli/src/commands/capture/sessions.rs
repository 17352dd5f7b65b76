use std::io;

use serde_json::json;
use terret_capture::SessionStatus;

use super::{SelectionArgs, by_hand, describe_turns, hold_remedy, out_of_reach};
use crate::app::{App, exclusive};
use crate::commands::session::{headline, session_with};
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, Out, count, notice};

pub(super) fn list(app: &App, selection: &SelectionArgs) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let capture = app.capture(&history)?;
    let sessions = capture.selected(&selection.order(app, &history, &capture)?)?;
    if capture.grants()?.is_empty() {
        notice("note", "nothing is granted; see `terret capture grant --help`");
    }
    out.report(&json!({ "sessions": sessions.iter().map(session_json).collect::<Vec<_>>() }), || {
        sessions.iter().try_for_each(|status| print_session(out, status))?;
        if sessions.is_empty() { out.line("No session inside a grant is selected.") } else { Ok(()) }
    })?;
    Ok(())
}

pub(super) fn review(app: &App, selection: &SelectionArgs) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let capture = app.capture(&history)?;
    let (order, mut packets, mut calls) = (selection.order(app, &history, &capture)?, Vec::new(), 0);
    capture.for_each_packet::<CliError>(&order, |grant, packet| {
        let account = grant.account.as_ref().map(|account| account.label.as_str());
        calls += 1;
        if out.wants_json() {
            packets.push(json!({ "account": account, "packet": packet }));
            return Ok(());
        }
        out.line(Line::of(
            BOLD,
            format!("To the model of {}", account.unwrap_or("the first account found")),
        ))?;
        by_hand::print_packet(out, &packet)?;
        Ok(out.blank()?)
    })?;
    let outcome = format!("A sync would send {}. Nothing was sent.", count(calls, "packet"));
    Ok(out.report(&json!({ "calls": calls, "packets": packets }), || out.line(outcome))?)
}

/// Whether all that is selected of it has been captured.
fn is_skipped(status: &SessionStatus) -> bool {
    status.due_ranges.is_empty() && status.captured_turns > 0 && status.queued_turns == 0
}

fn print_session(out: &Out, status: &SessionStatus) -> io::Result<()> {
    let session = &status.session;
    out.line(
        headline(out, session, session.last_at).plain(format!("  {}", session.title.replace('\n', " "))),
    )?;
    let due: Vec<String> = status.due_ranges.iter().map(|&(from, to)| describe_turns(from, to)).collect();
    let due = match due.is_empty() {
        true if is_skipped(status) => "skipped, since it is synced".to_owned(),
        true => "due: nothing".to_owned(),
        false => format!("due: {}", due.join(", ")),
    };
    let mut notes = vec![format!("{} captured; {due}", count(status.captured_turns, "turn"))];
    for (turns, fate) in
        [(status.queued_turns, "in the outbox"), (status.rejected_turns, "rejected or passed over")]
    {
        notes.extend((turns > 0).then(|| format!("{} {fate}", count(turns, "turn"))));
    }
    notes.extend(
        (status.earlier_turns > 0)
            .then(|| format!("{} before the grant's date", count(status.earlier_turns, "turn"))),
    );
    notes.extend((status.undated_turns > 0).then(|| out_of_reach(status.undated_turns)));
    notes.extend((status.imported_turns > 0).then(|| {
        let turns = count(status.imported_turns, "imported turn");
        format!("{turns}, which only `terret sync --session {} --all` takes", session.session_ref)
    }));
    notes.iter().chain(&status.remarks).try_for_each(|note| out.line(Line::of(DIM, format!("  {note}"))))?;
    status
        .hold
        .iter()
        .try_for_each(|hold| out.indented("  ", &format!("held: {}\n{}", hold.reason, hold_remedy(hold))))
}

fn session_json(status: &SessionStatus) -> impl serde::Serialize {
    let due: Vec<_> =
        status.due_ranges.iter().map(|(from, to)| json!({ "fromTurn": from, "toTurn": to })).collect();
    let more = json!({
        "turns": status.session.turns,
        "capturedTurns": status.captured_turns,
        "queuedTurns": status.queued_turns,
        "rejectedTurns": status.rejected_turns,
        "dueTurns": status.due_turns,
        "earlierTurns": status.earlier_turns,
        "undatedTurns": status.undated_turns,
        "importedTurns": status.imported_turns,
        "skipped": is_skipped(status),
        "remarks": status.remarks,
        "due": due,
        "hold": status.hold,
    });
    session_with(&status.session, more)
}

pub(super) fn retry(app: &App, name: &str, skip: bool) -> Result {
    let history = app.history()?;
    let (session, capture) = (history.find_session(name)?, app.capture(&history)?);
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
