use serde_json::json;
use terret_capture::{StallKind, Status, Synced};
use terret_history::Patience;

use super::capture::{describe_range, hold_remedy};
use crate::app::{App, block_on_until_signal, exclusive};
use crate::error::{CliError, Result};
use crate::output::{count, notice};
use crate::progress::Progress;

pub(crate) fn run(app: &App) -> Result {
    let (history, _) = app.refreshed_history(Patience::Unlimited)?;
    let mut capture = app.capture(&history)?;
    let exclusive = exclusive(&capture)?;
    let progress = Progress::steps("Preparing ranges");
    let synced = block_on_until_signal(capture.sync(&exclusive, &|session, done, total| {
        progress.set(done as u64, total as u64);
        progress.say(&session.title);
    }))??;
    drop(progress);

    let status = capture.status()?;
    warn(app, &synced, &status);
    let counts = status.counts;
    let stalls: Vec<_> = (synced.stalls.iter())
        .map(|(harness, stall)| json!({ "harness": harness, "kind": stall.kind, "cause": stall.cause, "remedy": stall.remedy }))
        .collect();
    let earlier = counts.synced - synced.accepted;
    let report = json!({
        "accepted": synced.accepted,
        "alreadySynced": earlier,
        "queued": counts.queued,
        "pending": counts.pending,
        "held": counts.held,
        "failed": synced.failures.len(),
        "failures": synced.failures,
        "stalls": stalls,
    });
    app.out.report(&report, || {
        let others = [
            (earlier, "synced before"),
            (counts.queued, "in the outbox"),
            (counts.pending, "pending"),
            (counts.held, "held"),
        ];
        let others: String = others
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, state)| format!(", {number} {state}"))
            .collect();
        app.out.line(format!("{} accepted{others}.", count(synced.accepted, "range")))
    })?;

    let has_fault =
        !synced.failures.is_empty() || synced.stalls.iter().any(|(_, stall)| stall.kind != StallKind::Budget);
    if has_fault { Err(CliError::reported()) } else { Ok(()) }
}

fn warn(app: &App, synced: &Synced, status: &Status) {
    if status.harnesses.is_empty() {
        notice("note", "nothing is granted, so nothing is captured; see `terret capture grant --help`");
    }
    for failure in synced.failures.iter().filter(|failure| !failure.held) {
        notice("warning", &format!("{} failed: {}", describe_range(&failure.range), failure.reason));
        notice("hint", "the next sync tries once more");
    }
    for hold in status.sessions.iter().filter_map(|session| session.hold.as_ref()) {
        notice("warning", &format!("{} is held: {}", describe_range(&hold.range), hold.reason));
        notice("hint", &hold_remedy(hold));
    }
    for (harness, stall) in &synced.stalls {
        notice("warning", &format!("{}'s work stays pending: {}", app.harness_name(harness), stall.cause));
        notice("hint", &stall.remedy);
    }
    if status.counts.queued > 0 {
        notice("note", "`terret capture pending` shows what waits for your approval");
    }
}
