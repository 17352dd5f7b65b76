//! `capture pause`, `resume` and `purge`.

use serde_json::json;
use terret_capture::Capture;
use terret_history::History;

use super::describe_range;
use crate::app::{App, exclusive};
use crate::error::Result;
use crate::output::{count, notice};

pub(super) fn pause(app: &App, ids: &[&str]) -> Result {
    let history = History::open(&app.base, &app.host)?;
    let capture = app.capture(&history)?;
    capture.pause(ids)?;
    let whose = if ids.is_empty() { String::new() } else { format!(" for {}", names(app, ids)) };
    let outcome =
        format!("Capture is paused{whose}. Nothing is prepared or sent until `terret capture resume`.");
    Ok(app.out.report(&json!({ "paused": paused(&capture)? }), || app.out.line(outcome))?)
}

pub(super) fn resume(app: &App, ids: &[&str]) -> Result {
    app.require_user("resume capture")?;
    let history = History::open(&app.base, &app.host)?;
    let capture = app.capture(&history)?;
    capture.resume(ids)?;
    crate::commands::sync::start_backfill(app, &capture)?;
    let paused = paused(&capture)?;
    let outcome = match paused.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] if capture.grants()?.is_empty() => "Capture is not paused, and nothing is granted.".to_owned(),
        [] => "Capture goes on, as it was granted.".to_owned(),
        ref ids => format!("Capture is still paused for {}.", names(app, ids)),
    };
    Ok(app.out.report(&json!({ "paused": paused }), || app.out.line(outcome))?)
}

/// The granted harnesses that are paused.
fn paused(capture: &Capture) -> Result<Vec<String>> {
    let mut paused = Vec::new();
    for grant in capture.grants()? {
        paused.extend(capture.is_paused(&grant)?.then_some(grant.harness));
    }
    Ok(paused)
}

fn names(app: &App, ids: &[&str]) -> String {
    ids.iter().map(|id| app.harness_name(id)).collect::<Vec<_>>().join(", ")
}

pub(super) fn purge(app: &App, approved: bool) -> Result {
    let (history, out) = (History::open(&app.base, &app.host)?, &app.out);
    let capture = app.capture(&history)?;
    let mut data = capture.working_data()?;
    if approved {
        app.require_user("purge capture's working data")?;
        data = capture.purge(&exclusive(&capture)?)?;
    }
    if data.names > 0 {
        notice(
            "warning",
            "without the dictionary, records show aliases in place of names for good, and no name finds them",
        );
    }
    out.report(
        &json!({ "purged": approved, "outbox": data.outbox, "holds": data.holds, "quarantined": data.quarantined, "names": data.names }),
        || {
            for (label, noun, ranges) in
                [("Outbox", "payload", &data.outbox), ("Holds", "range", &data.holds)]
            {
                out.line(format!("{label:<12}{}", count(ranges.len(), noun)))?;
                ranges.iter().try_for_each(|range| out.line(format!("  {}", describe_range(range))))?;
            }
            if data.quarantined > 0 {
                out.line(format!("{:<12}{} for an earlier hub", "Set aside", count(data.quarantined, "payload")))?;
            }
            out.line(format!("{:<12}{}", "Dictionary", count(data.names, "name")))?;
            out.line(match approved {
                true => {
                    "These are deleted, and their turns are due again. History and accepted records stay."
                }
                false => "Nothing was deleted. --approved deletes these; history and accepted records stay.",
            })
        },
    )?;
    Ok(())
}
