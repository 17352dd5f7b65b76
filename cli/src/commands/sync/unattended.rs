//! The runs that nobody watches: the timer's, and the worker that Start launches.

use std::time::{Duration, Instant};

use terret_capture::{Capture, List, Order, Pace, Selection, Synced};
use terret_history::{History, Patience};

use crate::app::{App, exclusive};
use crate::error::{CliError, Result};
use crate::output::{count, notice};

/// How long the timer waits for another process's refresh.
const REFRESH_PATIENCE: Duration = Duration::from_secs(20);

/// Long enough for a command that waits for the lock to get it.
const BETWEEN_BATCHES: Duration = Duration::from_millis(200);

/// Launches the worker, if a grant with a schedule has some of its backfill left.
pub(crate) fn start_backfill(app: &App, capture: &Capture) -> Result {
    let has_work = capture.status()?.harnesses.iter().any(|harness| {
        harness.grant.terms.schedule_minutes.is_some()
            && !harness.is_paused
            && harness.backfill.is_some_and(|progress| progress.remaining > 0)
    });
    let args = ["sync".as_ref(), "--backfill".as_ref(), "--base".as_ref(), app.base.path().as_os_str()];
    if has_work && let Err(error) = crate::process::detach(&args, app.host.home()) {
        notice("warning", &format!("cannot start the backfill, so the timer will go through it: {error}"));
    }
    Ok(())
}

pub(super) fn run(app: &App, is_worker: bool) -> Result {
    let started = Instant::now();
    // A timer that a removed base left behind must not bring that base back.
    if !app.base.exists() {
        return Err(CliError::new(format!("there is no base in `{}`", app.base.path().display())));
    }
    let mut history = History::open(&app.base, &app.host)?;
    let exchanged = crate::commands::hub::exchange(app);
    let outcome = if is_worker { backfill(app, &mut history) } else { scheduled(app, &mut history, started) };
    let capture = app.capture(&history)?;
    let error = outcome.as_ref().err().and_then(CliError::message);
    if !is_worker || error.is_some() {
        capture.note_timer_run(error.map(Into::into))?;
    }
    let synced = outcome?;
    notify_of_queue(app, synced.newly_queued);
    if synced.has_new_stall || synced.failures.iter().any(|failure| failure.held) {
        crate::notify::desktop(app, "Capture needs you. Run: terret status");
    }
    super::report_with_hub(app, (&history, &capture), &synced, exchanged)
}

/// It gives a number, and nothing from a session.
pub(super) fn notify_of_queue(app: &App, payloads: usize) {
    if payloads > 0 {
        crate::notify::desktop(
            app,
            &format!("{} to approve. Run: terret capture pending", count(payloads, "new payload")),
        );
    }
}

/// It reads the homes that the base remembers, since this may not be the user's shell.
fn refresh(app: &App, history: &mut History) -> Result {
    history.refresh(
        &app.base.homes(&app.registry, &app.host)?,
        Patience::UpTo(REFRESH_PATIENCE),
        &|_, _| {},
    )?;
    Ok(())
}

fn scheduled(app: &App, history: &mut History, started: Instant) -> Result<Synced> {
    refresh(app, history)?;
    let capture = app.capture(history)?;
    let Some(exclusive) = capture.exclusive_if_free()? else {
        notice("note", "another terret is capturing, so this run does not");
        return Ok(Synced::default());
    };
    let minutes = crate::timer::current(app)?.map_or(u32::MAX, |timer| timer.minutes);
    super::carry_out(
        &capture,
        &exclusive,
        &Order { pace: Pace::Timer { started, minutes }, ..Order::default() },
    )
}

/// It ends when a batch gives no payload. Whatever is left then, the timer takes.
fn backfill(app: &App, history: &mut History) -> Result<Synced> {
    let order =
        Order { selection: Selection::Listed(List::Backfill), pace: Pace::Worker, ..Order::default() };
    let mut so_far = Synced::default();
    loop {
        refresh(app, history)?;
        let capture = app.capture(history)?;
        let batch = super::carry_out(&capture, &exclusive(&capture)?, &order)?;
        let is_last = batch.prepared.is_empty();
        so_far.absorb(batch);
        if is_last {
            return Ok(so_far);
        }
        std::thread::sleep(BETWEEN_BATCHES);
    }
}
