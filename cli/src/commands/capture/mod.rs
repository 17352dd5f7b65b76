mod by_hand;
mod files;
mod files_grant;
mod grant;
mod grant_review;
mod offer;
mod pause;
mod queue;
mod recover;
mod selection;
mod sessions;

use serde_json::json;
use terret_capture::{DOCUMENTS, Grant, Hold, ListProgress};
use terret_history::History;
use terret_model::Range;

pub(super) use self::files::{DocumentsView, after_folder_change};
pub(super) use self::grant::{Schedule, Wish, parse_schedule, terms};
pub(super) use self::grant_review::GrantView;
pub(super) use self::offer::{Offer, set_going};
pub(crate) use self::selection::{Harnesses, SelectionArgs};
use crate::app::App;
use crate::error::Result;
use crate::output::count;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Review what would be captured, and with --start allow it
    Grant(grant::Args),
    /// End the grant; records stay
    Revoke(Harnesses),
    /// Cancel what runs; nothing is prepared or sent until you resume
    Pause(Harnesses),
    /// End a pause
    Resume(Harnesses),
    /// While paused, list the outbox, holds and dictionary, and with --approved delete them
    Purge {
        /// Delete what is listed
        #[arg(long)]
        approved: bool,
    },
    /// List the granted sessions, and what is due in each
    Sessions(SelectionArgs),
    /// Show what a sync would send to the model
    Review(SelectionArgs),
    /// Prepare the next range of one session, and queue it without sending
    Prepare {
        /// Its reference or native id, or the start of either
        session: String,
        /// Take its first range, even if that is captured
        #[arg(long)]
        force: bool,
    },
    /// Print the packet that a model would be given for some turns
    Source(by_hand::SourceArgs),
    /// Read a payload on stdin, and deliver it
    Submit(by_hand::SubmitArgs),
    /// Print the JSON Schema of a payload
    Schema,
    /// Show the payloads that have not been sent, whole
    Pending,
    /// Deliver what `pending` last showed you, in order
    Approve {
        /// Only the payloads with these ids
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Throw one unsent payload away; its turns are not prepared again
    Reject {
        /// Its id, from `pending`
        id: String,
    },
    /// Lift a session's hold, so that the next sync tries again
    Retry {
        /// Its reference or native id, or the start of either
        session: String,
        /// Pass over the held turns for good instead
        #[arg(long)]
        skip: bool,
    },
    /// Work through a fixed list of turns, four at a time; without a list, go on with the last one
    Recover(recover::Args),
    /// Turn the documents of one granted folder into records
    Files(files::Args),
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::Grant(args) => grant::run(app, args),
        Command::Revoke(harnesses) => revoke(app, &harnesses.ids(app)?),
        Command::Pause(harnesses) => pause::pause(app, &harnesses.ids(app)?),
        Command::Resume(harnesses) => pause::resume(app, &harnesses.ids(app)?),
        Command::Purge { approved } => pause::purge(app, *approved),
        Command::Sessions(selection) => sessions::list(app, selection),
        Command::Review(selection) => sessions::review(app, selection),
        Command::Prepare { session, force } => queue::prepare(app, session, *force),
        Command::Source(args) => by_hand::source(app, args),
        Command::Submit(args) => by_hand::submit(app, args),
        Command::Schema => Ok(app.out.line(format!("{:#}", terret_model::payload_schema()))?),
        Command::Pending => queue::pending(app),
        Command::Approve { ids } => queue::approve(app, ids),
        Command::Reject { id } => queue::reject(app, id),
        Command::Retry { session, skip } => sessions::retry(app, session, *skip),
        Command::Files(args) => files::run(app, args),
        Command::Recover(args) => recover::run(app, args),
    }
}

fn revoke(app: &App, ids: &[&str]) -> Result {
    let revoked = revoke_for(app, |id| ids.is_empty() || ids.contains(&id))?;
    app.out.report(&json!({ "revoked": revoked }), || match revoked.as_slice() {
        [] => app.out.line("There was no grant."),
        ids => ids
            .iter()
            .try_for_each(|id| app.out.line(format!("The grant for {} has ended.", app.harness_name(id)))),
    })?;
    crate::timer::reconcile(app)
}

/// Ends the grants of the harnesses that are chosen, with that of the documents if one of them prepares
/// those, and returns their ids.
pub(super) fn revoke_for(app: &App, is_chosen: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let history = History::open(&app.base, &app.host)?;
    let (capture, mut revoked) = (app.capture(&history)?, Vec::new());
    let is_ended = |grant: &Grant| {
        is_chosen(&grant.harness)
            || (grant.folder.is_some() && grant.preparing_harness().is_some_and(&is_chosen))
    };
    for id in capture.grants()?.into_iter().filter(is_ended).map(|grant| grant.harness) {
        revoked.extend(capture.revoke(&id)?.then_some(id));
    }
    Ok(revoked)
}

/// The shortest schedule of any grant.
pub(crate) fn wanted_minutes(app: &App) -> Result<Option<u32>> {
    if !app.base.exists() {
        return Ok(None);
    }
    let grants = app.capture(&History::open(&app.base, &app.host)?)?.grants()?;
    Ok(grants.iter().filter_map(|grant| grant.terms.schedule_minutes).min())
}

pub(super) fn describe_range(range: &Range) -> String {
    if range.harness == DOCUMENTS {
        return format!("document {}, chunk {}", range.session_ref, range.from_turn);
    }
    format!(
        "{} session {}, {}",
        range.harness,
        range.session_ref,
        describe_turns(range.from_turn, range.to_turn)
    )
}

fn describe_turns(from: u32, to: u32) -> String {
    if from == to { format!("turn {from}") } else { format!("turns {from} to {to}") }
}

pub(super) fn describe_progress(progress: &ListProgress) -> String {
    let others = [(progress.held, "held"), (progress.dropped, "rewound or no longer granted")];
    let others =
        others.iter().filter(|(turns, _)| *turns > 0).map(|(turns, state)| format!(", {turns} {state}"));
    format!("{} of {} done{}", progress.done, count(progress.turns, "turn"), others.collect::<String>())
}

pub(super) fn hold_remedy(hold: &Hold) -> String {
    format!("`terret capture retry {}` tries again; add --skip to pass over it", hold.range.session_ref)
}

fn out_of_reach(undated_turns: usize) -> String {
    format!("{} without a time, out of reach of the time window", count(undated_turns, "turn"))
}
