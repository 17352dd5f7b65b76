//! The outbox: `capture prepare`, `pending`, `approve` and `reject`.

use serde_json::json;
use terret_capture::{Order, Pace, Selection};
use terret_history::Patience;

use super::describe_range;
use crate::app::{App, exclusive};
use crate::commands::sync;
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME, count};

pub(super) fn prepare(app: &App, name: &str, force: bool) -> Result {
    let (history, _) = app.refreshed_history(Patience::Unlimited)?;
    let (session, capture) = (history.find_session(name)?, app.capture(&history)?);
    capture.permit(&session)?;
    let selection = Selection::Sessions(vec![session.session_ref.clone()]);
    let order = Order { selection, harnesses: vec![session.harness], force, pace: Pace::OneUnsent };
    let synced = sync::carry_out(&capture, &exclusive(&capture)?, &order)?;
    sync::warn(app, &synced, &capture.status()?);

    let range = synced.prepared.first();
    let queued = capture.queued(false)?.into_iter().rfind(|item| {
        let payload = &item.delivery.payload;
        range.is_some_and(|range| {
            (&range.session_ref, range.from_turn) == (&payload.session_ref, payload.from_turn)
        })
    });
    let report = json!({ "queuedId": queued.as_ref().map(|item| &item.id), "range": range, "failures": synced.failures });
    app.out.report(&report, || {
        app.out.line(match range.zip(queued) {
            Some((range, item)) if item.needs_approval => {
                format!("Queued {} as {}, for your approval.", describe_range(range), item.id)
            }
            Some((range, item)) => {
                format!("Queued {} as {}. The next sync sends it.", describe_range(range), item.id)
            }
            None => "Nothing was prepared.".to_owned(),
        })
    })?;
    sync::verdict(&synced)
}

pub(super) fn pending(app: &App) -> Result {
    let (history, out) = (app.history()?, &app.out);
    // What an agent is shown, the user has not seen.
    let capture = app.capture(&history)?;
    let (queued, ungranted) = (capture.queued(app.surrounding_harness().is_none())?, capture.ungranted()?);
    out.report(&json!({ "pending": queued, "outsideGrant": ungranted }), || {
        for item in &queued {
            let note = if item.needs_approval { "" } else { "  the next sync sends it" };
            out.line(Line::of(NAME, &item.id).styled(DIM, note))?;
            for evidence in &item.delivery.payload.evidence {
                out.indented("  ", &format!("{}: {}", evidence.kind, evidence.statement))?;
            }
            out.line(Line::of(DIM, "  All that is sent:"))?;
            out.indented("  ", &format!("{:#}", json!(item.delivery)))?;
        }
        for id in &ungranted {
            out.line(Line::of(NAME, id).styled(DIM, "  outside the grant: it waits for a wider one, or for `capture reject`"))?;
        }
        out.line(match queued.len() {
            0 => "Nothing waits for approval.",
            _ => "`terret capture approve` sends exactly these, and `terret capture reject ID` throws one away.",
        })
    })?;
    Ok(())
}

pub(super) fn approve(app: &App, ids: &[String]) -> Result {
    app.require_user("approve a payload")?;
    let history = app.history()?;
    let capture = app.capture(&history)?;
    let receipts = capture.approve(&exclusive(&capture)?, ids)?;
    let waiting = capture.queued(false)?.len();
    if receipts.is_empty() && waiting > 0 {
        let error = CliError::new("nothing was sent, since you have not been shown what waits");
        return Err(error.hint("look with `terret capture pending` first"));
    }
    let rest = if waiting > 0 { format!(" {waiting} more in the queue.") } else { String::new() };
    let outcome = format!("{} accepted.{rest}", count(receipts.len(), "payload"));
    Ok(app.out.report(&json!({ "receiptIds": receipts, "queued": waiting }), || app.out.line(outcome))?)
}

pub(super) fn reject(app: &App, id: &str) -> Result {
    app.require_user("reject a payload")?;
    let history = app.history()?;
    let capture = app.capture(&history)?;
    capture.reject(&exclusive(&capture)?, id)?;
    let outcome = "The payload is thrown away. Only --force prepares its turns again.";
    Ok(app.out.report(&json!({ "rejected": id }), || app.out.line(outcome))?)
}
