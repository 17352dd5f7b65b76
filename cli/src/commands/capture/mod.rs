mod by_hand;
mod grant;
mod queue;
mod sessions;

use serde_json::json;
use terret_capture::Hold;
use terret_model::Range;

pub(super) use self::grant::{GrantView, Wish, review_and_start};
use crate::app::App;
use crate::error::Result;
use crate::output::count;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Review what would be captured, and with --start allow it
    Grant(grant::Args),
    /// End the grant; records stay
    Revoke {
        /// Only for these harnesses
        #[arg(long = "harness", value_name = "HARNESS", num_args = 1.., value_delimiter = ',')]
        harnesses: Vec<String>,
    },
    /// List the granted sessions, and what is due in each
    Sessions,
    /// Print the packet that a model would be given for some turns
    Source(by_hand::SourceArgs),
    /// Read a payload on stdin, and deliver it
    Submit {
        /// Under manual approval, approve it too
        #[arg(long)]
        approved: bool,
    },
    /// Print the JSON Schema of a payload
    Schema,
    /// Show the payloads that wait for your approval
    Pending,
    /// Deliver payloads that `pending` showed
    Approve {
        /// Their ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Lift a session's hold, so that the next sync tries again
    Retry {
        /// Its reference or native id, or the start of either
        session: String,
        /// Pass over the held turns for good instead
        #[arg(long)]
        skip: bool,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::Grant(args) => grant::run(app, args),
        Command::Revoke { harnesses } => revoke(app, harnesses),
        Command::Sessions => sessions::list(app),
        Command::Source(args) => by_hand::source(app, args),
        Command::Submit { approved } => by_hand::submit(app, *approved),
        Command::Schema => Ok(app.out.line(format!("{:#}", terret_model::payload_schema()))?),
        Command::Pending => queue::pending(app),
        Command::Approve { ids } => queue::approve(app, ids),
        Command::Retry { session, skip } => sessions::retry(app, session, *skip),
    }
}

fn revoke(app: &App, names: &[String]) -> Result {
    let ids: Vec<&str> = app.named_homes(names)?.iter().map(|home| home.harness.id()).collect();
    let revoked = revoke_for(app, |id| names.is_empty() || ids.contains(&id))?;
    app.out.report(&json!({ "revoked": revoked }), || match revoked.as_slice() {
        [] => app.out.line("There was no grant."),
        ids => ids
            .iter()
            .try_for_each(|id| app.out.line(format!("The grant for {} has ended.", app.harness_name(id)))),
    })?;
    Ok(())
}

/// Ends the grants of the harnesses that are chosen, and returns their ids.
pub(super) fn revoke_for(app: &App, is_chosen: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let history = terret_history::History::open(&app.base, &app.host)?;
    let (capture, mut revoked) = (app.capture(&history)?, Vec::new());
    for id in capture.grants()?.into_iter().map(|grant| grant.harness).filter(|id| is_chosen(id)) {
        revoked.extend(capture.revoke(&id)?.then_some(id));
    }
    Ok(revoked)
}

pub(super) fn describe_range(range: &Range) -> String {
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

pub(super) fn hold_remedy(hold: &Hold) -> String {
    format!("`terret capture retry {}` tries again; add --skip to pass over it", hold.range.session_ref)
}

fn out_of_reach(undated_turns: usize) -> String {
    format!("{} without a time, out of reach of the time window", count(undated_turns, "turn"))
}
