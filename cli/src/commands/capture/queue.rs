use serde_json::json;

use crate::app::{App, exclusive};
use crate::error::Result;
use crate::output::{Line, NAME, count};

pub(super) fn pending(app: &App) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let queued = app.capture(&history)?.queued()?;
    out.report(&json!({ "pending": queued }), || {
        for item in &queued {
            out.line(Line::of(NAME, &item.id))?;
            out.indented("  ", &format!("{:#}", json!(item.payload)))?;
        }
        match queued.iter().map(|item| item.id.as_str()).collect::<Vec<_>>().as_slice() {
            [] => out.line("Nothing waits for approval."),
            ids => out.line(format!("To deliver them all: terret capture approve {}", ids.join(" "))),
        }
    })?;
    Ok(())
}

pub(super) fn approve(app: &App, ids: &[String]) -> Result {
    app.require_user("approve a payload")?;
    let history = app.history()?;
    let mut capture = app.capture(&history)?;
    let receipts = capture.approve(&exclusive(&capture)?, ids)?;
    let outcome = format!("{} accepted.", count(receipts.len(), "payload"));
    Ok(app.out.report(&json!({ "receiptIds": receipts }), || app.out.line(outcome))?)
}
