//! How far a run has come, and going on with it.

use std::ffi::OsStr;

use jiff::Timestamp;
use serde::Serialize;
use terret_capture::{Capture, Grant, HarnessStatus, ListProgress, Status};
use terret_history::{History, Totals};
use terret_install::Scope;
use terret_memory::Memory;

use super::Asker;
use super::question::{self, Question};
use super::review::Proposal;
use super::runs::Run;
use crate::app::App;
use crate::commands::install::sites;
use crate::commands::{capture, sync};
use crate::error::Result;
use crate::output::{BOLD, Line, count};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum State {
    /// Start granted nothing.
    SearchOnly,
    /// It granted, and nothing was due.
    NothingToCapture,
    Capturing,
    /// Some of the backfill is left, and nothing works on it now.
    Unfinished,
    Paused,
    /// All that is left is held.
    Held,
    Done,
    Abandoned,
    /// The grants are no longer those of its Start.
    Ended,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Progress {
    run: String,
    started_at: Timestamp,
    pub(super) state: State,
    /// The turns that were due at Start.
    turns: ListProgress,
    /// The documents' chunks.
    chunks: Chunks,
    awaiting_approval: usize,
    pub(super) is_scheduled: bool,
    obstacles: Vec<Obstacle>,
    history: Totals,
    records: usize,
    next_steps: Vec<NextSteps>,
    question: Option<Question>,
    retrieved_at: Option<Timestamp>,
    helpful_at: Option<Timestamp>,
}

#[derive(Default, Serialize)]
struct Chunks {
    done: usize,
    remaining: usize,
    held: usize,
}

#[derive(Serialize)]
struct Obstacle {
    cause: String,
    remedy: String,
}

#[derive(Serialize)]
struct NextSteps {
    name: String,
    steps: Vec<String>,
    check: String,
}

impl Progress {
    pub(super) fn of(app: &App, run: &Run, asker: Asker) -> Result<Self> {
        let history = History::open(&app.base, &app.host)?;
        let capture = app.capture(&history)?;
        // Asked first, so that a run which ends in between is not taken for one that stopped.
        let is_working = capture.exclusive_if_free()?.is_none();
        let status = capture.status()?;
        let standing = run.standing(&status);
        let (turns, chunks) = (turns(&standing), chunks(&capture, &standing));
        let state = match turns.remaining + chunks.remaining {
            _ if run.is_abandoned => State::Abandoned,
            _ if run.grants.is_empty() && status.harnesses.is_empty() => State::SearchOnly,
            _ if standing.is_empty() => State::Ended,
            _ if standing.iter().any(|harness| harness.is_paused) => State::Paused,
            0 if turns.held + chunks.held > 0 => State::Held,
            0 if turns.done + chunks.done == 0 => State::NothingToCapture,
            0 => State::Done,
            _ if is_working => State::Capturing,
            _ => State::Unfinished,
        };
        let mut obstacles = obstacles(app, &status, &standing);
        if chunks.held > 0 {
            obstacles.push(Obstacle {
                cause: format!("{} of documents held", count(chunks.held, "chunk")),
                remedy: "`terret capture files list` says why, and `terret capture files retry` tries again"
                    .into(),
            });
        }
        // A worker in the background has no other way to tell of it.
        if let Some(reason) = capture.last_failure()?.filter(|_| state == State::Unfinished) {
            obstacles.push(Obstacle {
                cause: format!("an attempt failed: {reason}"),
                remedy: "nothing is lost, and going on tries it again".into(),
            });
        }
        Ok(Self {
            run: run.reference.clone(),
            started_at: run.started_at,
            awaiting_approval: if standing.is_empty() { 0 } else { status.counts.queued },
            is_scheduled: standing.iter().any(|harness| harness.grant.terms.schedule_minutes.is_some()),
            history: history.totals()?,
            records: Memory::open(&app.base)?.count()?,
            next_steps: next_steps(app)?,
            question: question::suggest(app, &history, asker)?,
            retrieved_at: run.retrieval(app)?,
            helpful_at: run.helpful_at,
            obstacles,
            state,
            turns,
            chunks,
        })
    }

    pub(super) fn print(&self, app: &App) -> Result {
        let (out, base) = (&app.out, app.base_flag());
        let so_far = capture::describe_progress(&self.turns);
        let outcome = match self.state {
            State::SearchOnly => "Search only. Nothing is granted, and no model is called.".to_owned(),
            State::NothingToCapture => {
                "Nothing was due at Start, so this run captured nothing. The grant covers later turns."
                    .to_owned()
            }
            State::Capturing => format!("Capturing: {so_far}. `terret capture pause{base}` stops it."),
            State::Unfinished if self.is_scheduled => {
                format!("Unfinished: {so_far}. It goes on in the background.")
            }
            State::Unfinished => format!("Unfinished: {so_far}. `terret sync{base}` goes on with it."),
            State::Paused => format!("Paused: {so_far}. `terret capture resume{base}` goes on with it."),
            State::Held => format!("Waiting for you: {so_far}."),
            State::Done => format!("Finished: {so_far}. The base holds {}.", count(self.records, "record")),
            State::Abandoned => "Abandoned for a later run. What it captured stays.".to_owned(),
            State::Ended => {
                "The grants have changed since; `terret status` shows them. What it captured stays."
                    .to_owned()
            }
        };
        out.line(Line::of(BOLD, &self.run).plain(format!("  {outcome}")))?;
        if self.chunks.remaining > 0 {
            out.line(format!(
                "{} of documents due: `terret capture files{base}`",
                count(self.chunks.remaining, "chunk")
            ))?;
        }
        if self.awaiting_approval > 0 {
            out.line(format!(
                "{} to approve: `terret capture pending{base}`",
                count(self.awaiting_approval, "payload")
            ))?;
        }
        self.obstacles
            .iter()
            .try_for_each(|Obstacle { cause, remedy }| out.line(format!("{cause}; {remedy}")))?;
        if let Some(Question { text, folder }) = &self.question {
            out.line(format!("Ask an agent in {}:", out.path(folder)))?;
            out.line(format!("  {text}"))?;
        }
        Ok(match (self.helpful_at, self.retrieved_at) {
            (Some(at), _) => out.line(format!("On {}, you said that it helped.", out.time(Some(at)))),
            (None, Some(_)) => out.line(format!(
                "An agent has recalled since. If that helped: `terret onboard --helpful{base}`"
            )),
            (None, None) => Ok(()),
        }?)
    }
}

fn turns(standing: &[&HarnessStatus]) -> ListProgress {
    let mut sum = ListProgress::default();
    for own in standing.iter().filter_map(|harness| harness.backfill) {
        sum.turns += own.turns;
        sum.done += own.done;
        sum.remaining += own.remaining;
        sum.held += own.held;
        sum.dropped += own.dropped;
    }
    sum
}

/// A folder that is out of reach counts for nothing here. The run that meets it leaves a stall.
fn chunks(capture: &Capture, standing: &[&HarnessStatus]) -> Chunks {
    let grants = standing.iter().map(|harness| &harness.grant).filter(|grant| grant.folder.is_some());
    let files = grants.flat_map(|grant| capture.documents(grant).unwrap_or_default());
    files.fold(Chunks::default(), |sum, file| Chunks {
        done: sum.done + file.done + file.queued,
        remaining: sum.remaining + file.pending,
        held: sum.held + file.held,
    })
}

fn obstacles(app: &App, status: &Status, standing: &[&HarnessStatus]) -> Vec<Obstacle> {
    let stalls = standing.iter().filter_map(|harness| {
        let (stall, name) = (harness.stall.as_ref()?, app.harness_name(&harness.grant.harness));
        Some(Obstacle {
            cause: format!("{name}: {}", sync::describe_stall(app, stall)),
            remedy: stall.remedy.clone(),
        })
    });
    let holds = status.sessions.iter().filter_map(|session| session.hold.as_ref());
    let holds =
        holds.filter(|hold| standing.iter().any(|harness| harness.grant.harness == hold.range.harness));
    let holds = holds.map(|hold| Obstacle {
        cause: format!("{} is held: {}", capture::describe_range(&hold.range), hold.reason),
        remedy: capture::hold_remedy(hold),
    });
    stalls.chain(holds).collect()
}

fn next_steps(app: &App) -> Result<Vec<NextSteps>> {
    let of_site = |site: terret_install::Site| {
        let harness = sites::harness_of(app, &site).filter(|_| site.scope == Scope::User)?;
        let (config, wiring) = (harness.config()?, site.wiring());
        let mut steps = config.next_steps(&wiring);
        steps.extend(harness.hooks().filter(|_| site.hooks.is_some()).and_then(|codec| codec.next_step()));
        Some(NextSteps { name: harness.name().to_owned(), steps, check: config.how_to_check(&wiring) })
    };
    Ok(sites::recorded(app)?.into_iter().filter_map(|wired| of_site(wired.site)).collect())
}

/// Ends a pause, and launches what the user would otherwise type.
pub(super) fn go_on(app: &App, asker: Asker) -> Result {
    asker.must_be_user(app, "resume capture")?;
    let history = History::open(&app.base, &app.host)?;
    let capture = app.capture(&history)?;
    capture.resume(&[])?;
    launch(app, &capture.grants()?.iter().collect::<Vec<_>>())
}

/// Start sets only the sessions of a grant with a schedule going. The page's review promises all of it now.
pub(super) fn launch_the_rest(app: &App, proposal: &Proposal) -> Result {
    let reviews = proposal.offers.iter().flat_map(|offer| &offer.review.harnesses);
    let due = reviews.filter(|review| review.calls > 0).map(|review| &review.grant);
    let is_waiting = |grant: &&Grant| grant.folder.is_some() || grant.terms.schedule_minutes.is_none();
    launch(app, &due.filter(is_waiting).collect::<Vec<_>>())
}

/// What it starts outlives this process.
fn launch(app: &App, grants: &[&Grant]) -> Result {
    for (words, is_for_documents) in [(&["sync"][..], false), (&["capture", "files"], true)] {
        if grants.iter().any(|grant| grant.folder.is_some() == is_for_documents) {
            let mut args: Vec<&OsStr> = words.iter().map(OsStr::new).collect();
            args.extend(["--base".as_ref(), app.base.path().as_os_str()]);
            crate::process::detach(&args, app.host.home())?;
        }
    }
    Ok(())
}
