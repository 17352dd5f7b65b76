//! `sync`, and the running and reporting that other commands share with it.

mod unattended;

use serde_json::json;
use terret_capture::{Capture, DOCUMENTS, Exclusive, Order, Stall, StallKind, Status, Synced};
use terret_history::{History, Patience};
use terret_remote::Exchanged;

pub(super) use self::unattended::start_backfill;
use super::capture::{SelectionArgs, describe_progress, describe_range, hold_remedy};
use crate::app::{App, block_on_until_signal, exclusive};
use crate::error::{CliError, Result};
use crate::output::{count, notice};
use crate::progress::Progress;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    #[command(flatten)]
    selection: SelectionArgs,

    /// As the timer runs it: at most four ranges, in five minutes
    #[arg(long, conflicts_with_all = ["selection", "harnesses"])]
    scheduled: bool,

    /// What Start launches
    #[arg(long, hide = true, conflicts_with_all = ["selection", "harnesses", "scheduled"])]
    backfill: bool,
}

impl Args {
    pub(crate) fn is_unattended(&self) -> bool {
        self.scheduled || self.backfill
    }
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    if args.is_unattended() {
        return unattended::run(app, args.backfill);
    }
    let (history, _) = app.refreshed_history(Patience::Unlimited)?;
    let capture = app.capture(&history)?;
    let order = args.selection.order(app, &history, &capture)?;
    let exchanged = super::hub::exchange(app);
    let synced = carry_out(&capture, &exclusive(&capture)?, &order)?;
    if !std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        unattended::notify_of_queue(app, synced.newly_queued);
    }
    report_with_hub(app, (&history, &capture), &synced, exchanged)
}

/// A hub that is away is a fault of the run, though it has not stopped it.
fn report_with_hub(
    app: &App,
    (history, capture): (&History, &Capture),
    synced: &Synced,
    exchanged: Result<Option<Exchanged>>,
) -> Result {
    let exchanged = exchanged.and_then(|done| super::hub::observe(app, history, capture).map(|()| done));
    exchanged.as_ref().err().inspect(|error| super::hub::warn_of_failure(error));
    report_all(app, capture, synced, exchanged.as_ref().ok().and_then(Option::as_ref))?;
    exchanged.map(drop).map_err(|_| CliError::reported())
}

pub(super) fn carry_out(capture: &Capture, exclusive: &Exclusive, order: &Order) -> Result<Synced> {
    let progress = Progress::steps("Preparing ranges");
    Ok(block_on_until_signal(capture.sync(exclusive, order, &|title, done, total| {
        progress.set(done as u64, total as u64);
        progress.say(title);
    }))??)
}

pub(super) fn report(app: &App, capture: &Capture, synced: &Synced) -> Result {
    report_all(app, capture, synced, None)
}

fn report_all(app: &App, capture: &Capture, synced: &Synced, exchanged: Option<&Exchanged>) -> Result {
    let status = capture.status()?;
    warn(app, synced, &status);
    super::update::newer(app).iter().for_each(|version| notice("note", &super::update::advice(app, version)));
    let counts = status.counts;
    let stall_json = |(harness, stall): &(String, Stall)| {
        let mut fields = json!(stall);
        fields["harness"] = json!(harness);
        fields
    };
    let paused =
        status.harnesses.iter().filter(|harness| harness.is_paused).map(|harness| &harness.grant.harness);
    let earlier = counts.synced.saturating_sub(synced.accepted);
    let report = json!({
        "accepted": synced.accepted,
        "alreadySynced": earlier,
        "queued": counts.queued,
        "pending": counts.pending,
        "held": counts.held,
        "failed": synced.failures.len(),
        "failures": synced.failures,
        "stalls": synced.stalls.iter().map(stall_json).collect::<Vec<_>>(),
        "paused": paused.collect::<Vec<_>>(),
        "remarks": synced.remarks.iter().map(|(session, text)| json!({ "sessionRef": session, "text": text })).collect::<Vec<_>>(),
        "recovery": status.recovery,
        "hub": exchanged,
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
        app.out.line(format!("{} accepted{others}.", count(synced.accepted, "range")))?;
        if let Some(Exchanged { sent, received, .. }) = exchanged {
            app.out.line(format!(
                "Hub: {} sent, {} received.",
                count(*sent, "write"),
                count(*received, "change")
            ))?;
        }
        let recovery =
            status.recovery.filter(|progress| progress.remaining + progress.held + synced.prepared.len() > 0);
        recovery
            .iter()
            .try_for_each(|progress| app.out.line(format!("Recovery: {}.", describe_progress(progress))))
    })?;
    verdict(synced)
}

/// A budget that is spent is no fault.
pub(super) fn verdict(synced: &Synced) -> Result {
    let has_fault =
        !synced.failures.is_empty() || synced.stalls.iter().any(|(_, stall)| stall.kind != StallKind::Budget);
    if has_fault { Err(CliError::reported()) } else { Ok(()) }
}

pub(super) fn warn(app: &App, synced: &Synced, status: &Status) {
    if status.harnesses.is_empty() {
        notice("note", "nothing is granted, so nothing is captured; see `terret capture grant --help`");
    }
    for harness in status.harnesses.iter().filter(|harness| harness.is_paused) {
        let name = app.harness_name(&harness.grant.harness);
        notice("note", &format!("capture is paused for {name}, until `terret capture resume`"));
    }
    for (session, remark) in &synced.remarks {
        notice("note", &format!("in session {session}, {remark}"));
    }
    for failure in synced.failures.iter().filter(|failure| !failure.held) {
        notice("warning", &format!("{} failed: {}", describe_range(&failure.range), failure.reason));
        notice("hint", "nothing is lost; the same command tries again");
    }
    for hold in status.sessions.iter().filter_map(|session| session.hold.as_ref()) {
        notice("warning", &format!("{} is held: {}", describe_range(&hold.range), hold.reason));
        notice("hint", &hold_remedy(hold));
    }
    synced.stalls.iter().for_each(|(harness, stall)| warn_of_stall(app, harness, stall));
    if status.counts.queued > 0 {
        notice("note", "`terret capture pending` shows the payloads that have not been sent");
    }
}

pub(super) fn warn_of_stall(app: &App, harness: &str, stall: &Stall) {
    let work = match harness {
        DOCUMENTS => "documents stay".to_owned(),
        id => format!("{}'s work stays", app.harness_name(id)),
    };
    notice("warning", &format!("{work} pending: {}", describe_stall(app, stall)));
    notice("hint", &stall.remedy);
}

pub(super) fn describe_stall(app: &App, stall: &Stall) -> String {
    let until = stall.lifts_at.map(|time| format!(", until {}", app.out.time(Some(time))));
    format!("{}{}", stall.cause, until.unwrap_or_default())
}
