//! What other commands do to keep a base level with its hub.

use jiff::SignedDuration;
use terret_base::Base;
use terret_capture::{Approval, Capture, Grant};
use terret_core::Host;
use terret_history::{History, TurnHead};
use terret_hub::{Outcome, Written};
use terret_model::Record;
use terret_profile::Observed;
use terret_remote::{Authority, Exchanged};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{count, notice};

/// How long a replica counts as fresh, and a hub that was away is left alone.
const FRESH: SignedDuration = SignedDuration::from_mins(1);

/// Sends what waits and reads the feed. `None` with the embedded hub.
pub(crate) fn exchange(app: &App) -> Result<Option<Exchanged>> {
    if terret_remote::Connection::of(&app.base)?.is_none() {
        return Ok(None);
    }
    let authority = Authority::open(&app.base)?;
    let exchanged = authority.exchange(&app.host);
    terret_erase::follow_hub(&app.base, &authority)?;
    let exchanged = exchanged?;
    if exchanged.refused > 0 {
        notice("warning", &format!("the hub refused {} that had waited", count(exchanged.refused, "write")));
        notice("hint", &format!("`terret hub outbox{}` shows what and why", app.base_flag()));
    }
    Ok(Some(exchanged))
}

pub(crate) fn warn_of_failure(error: &CliError) {
    notice("warning", error.message().unwrap_or_default());
    notice("hint", "recall goes on from the replica, and writes wait; `terret sync` tries again");
}

/// Whether an exchange in the background is worth a process.
pub(crate) fn is_behind(base: &Base, host: &Host) -> bool {
    let check = || -> terret_base::Result<bool> {
        let Some(connection) = terret_remote::Connection::of(base)? else { return Ok(false) };
        let is_recent = |at| host.now().duration_since(at).abs() < FRESH;
        if connection.failure.is_some_and(|(at, _)| is_recent(at)) {
            return Ok(false);
        }
        let is_fresh = Authority::open(base)?.hub().replica_state()?.synced_at.is_some_and(is_recent);
        Ok(!is_fresh || terret_remote::Pending::all(base)?.iter().any(terret_remote::Pending::is_waiting))
    };
    check().unwrap_or(false)
}

/// Sends the profile's signals of the turns that the hub holds. A user who approves each payload has approved no more.
pub(crate) fn observe(app: &App, history: &History, capture: &Capture) -> Result {
    let authority = Authority::open(&app.base)?;
    if authority.connection().is_none_or(|connection| connection.identity.read_only) {
        return Ok(());
    }
    let mut sending = Vec::new();
    for grant in capture.grants()? {
        if grant.terms.approval == Approval::Automatic && !capture.is_paused(&grant)? {
            sending.push(grant.harness);
        }
    }
    let is_wanted = |grant: &Grant, turn: &TurnHead| {
        Ok(sending.contains(&grant.harness)
            && !authority.hub().holdings(std::slice::from_ref(&turn.key))?.is_empty())
    };
    let mut observed = Observed::latest(&app.base, history, is_wanted)?;
    observed.iter_mut().for_each(Observed::clean_names);
    Ok(authority.observe(&Vec::from_iter(observed.iter().map(|own| (&*own.session_ref, own))), &app.host)?)
}

/// The record of a write, with a note if the hub has not seen that yet.
pub(crate) fn note_waiting(written: Written) -> Record {
    if written.outcome == Outcome::Waiting {
        notice(
            "note",
            "the hub has not taken this, so it waits in the outbox; `terret sync` sends it, or says why not",
        );
    }
    written.record
}
