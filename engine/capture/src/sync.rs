//! One run: delivers what is frozen, then prepares what is due.

use std::collections::hash_map::{Entry, HashMap};

use serde::Serialize;
use terret_core::Runner;
use terret_history::Session;
use terret_hub::HubError;
use terret_model::Range;

use crate::packet::range_of;
use crate::plan::{Backlog, Due};
use crate::preparation::{Outcome, Payer};
use crate::ranges::{self, State};
use crate::spending::{self, Stall};
use crate::{Capture, CaptureError, Exclusive, Result};

/// After this many failed ranges in a row the fault is hardly theirs, and going on would only spend.
const FAILURES_IN_A_ROW: u32 = 5;

/// What one run did.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Synced {
    /// The ranges that the hub accepted.
    pub accepted: usize,
    /// The ranges that failed.
    pub failures: Vec<Failure>,
    /// The harnesses that had to stop, by id.
    pub stalls: Vec<(String, Stall)>,
}

/// A range that failed in this run.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Failure {
    /// The range.
    #[serde(flatten)]
    pub range: Range,
    /// Why, without quoting it.
    pub reason: String,
    /// It now waits for the user, rather than for the next run.
    pub held: bool,
}

/// A harness's standing within one run.
struct Standing<'a> {
    payer: Result<Payer<'a>, Stall>,
    failures: u32,
}

impl<'a> Capture<'a> {
    /// Captures what is due, oldest first. `progress` is told each range's session before its turn,
    /// with the number of ranges done and in all.
    pub async fn sync(&mut self, _: &Exclusive, progress: &dyn Fn(&Session, usize, usize)) -> Result<Synced> {
        let mut synced = Synced::default();
        for entry in self.granted_entries(State::Approved)? {
            self.deliver_counting(entry.id, entry.range, &mut synced)?;
        }
        let private = self.base.file("preparations")?;
        // Only a power cut leaves anything here. If it cannot be removed, making a job will say why.
        let _ = std::fs::remove_dir_all(&private);
        let runner = Runner::new(self.host, &private);

        self.release_rewound()?;
        let grants = self.grants()?;
        let backlogs = self.backlogs(&grants)?;
        let total = backlogs.iter().map(|backlog| open_ranges(backlog).count()).sum();
        let mut standings: HashMap<&str, Standing> = HashMap::new();
        let mut done = 0;
        for backlog in &backlogs {
            let session = &backlog.session;
            let Some(grant) = grants.iter().find(|grant| grant.harness == session.harness) else { continue };
            for (index, due) in open_ranges(backlog).enumerate() {
                progress(session, done + index, total);
                let standing = match standings.entry(&grant.harness) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(slot) => {
                        slot.insert(Standing { payer: self.payer(grant, &runner).await?, failures: 0 })
                    }
                };
                if !self.capture_range(standing, &runner, session, due, &mut synced).await? {
                    break;
                }
            }
            done += open_ranges(backlog).count();
        }

        for grant in &grants {
            let stall = standings.remove(grant.harness.as_str()).and_then(|standing| standing.payer.err());
            spending::note_stall(&self.connection, &grant.harness, stall.as_ref())?;
            synced.stalls.extend(stall.map(|stall| (grant.harness.clone(), stall)));
        }
        let _ = std::fs::remove_dir(&private);
        Ok(synced)
    }

    /// Says whether the session's next range may follow.
    async fn capture_range(
        &mut self,
        standing: &mut Standing<'a>,
        runner: &Runner,
        session: &Session,
        due: &Due,
        synced: &mut Synced,
    ) -> Result<bool> {
        let Ok(payer) = &standing.payer else { return Ok(false) };
        let range = range_of(session, due.from, due.to);
        let (reason, held) = match self.prepare(payer, runner, session, due).await {
            Ok(Outcome::Frozen { id, is_approved }) => {
                standing.failures = 0;
                // The grant may have ended during the call.
                let is_granted = self.grants()?.iter().any(|grant| grant.covers(session));
                return if is_approved && is_granted {
                    self.deliver_counting(id, range, synced)
                } else {
                    Ok(true)
                };
            }
            Ok(Outcome::Stalled(stall)) => {
                standing.payer = Err(stall);
                return Ok(false);
            }
            Ok(Outcome::Held(reason)) => (reason, true),
            Ok(Outcome::Failed(reason)) => (reason, false),
            // The grant or the turns changed since the run was planned.
            Err(CaptureError::SessionNotGranted(_) | CaptureError::Turn { .. }) => return Ok(false),
            Err(other) => return Err(other),
        };
        synced.failures.push(Failure { range, reason, held });
        standing.failures += 1;
        if standing.failures == FAILURES_IN_A_ROW {
            let cause = format!("{FAILURES_IN_A_ROW} ranges in a row failed");
            standing.payer = Err(Stall::failures(cause));
        }
        Ok(false)
    }

    /// Delivers a payload, and says whether the hub took it.
    fn deliver_counting(&mut self, id: i64, range: Range, synced: &mut Synced) -> Result<bool> {
        match self.deliver(id) {
            Ok(_) => synced.accepted += 1,
            // Sending it again would change nothing.
            Err(CaptureError::Hub(refusal @ (HubError::Invalid(_) | HubError::Conflict { .. }))) => {
                let reason = format!("the hub refused the payload: {refusal}");
                ranges::hold(&self.connection, id, &reason)?;
                synced.failures.push(Failure { range, reason, held: true });
                return Ok(false);
            }
            Err(other) => return Err(other),
        }
        Ok(true)
    }
}

/// A hold stops its own session, and no other.
fn open_ranges(backlog: &Backlog) -> impl Iterator<Item = &Due> {
    backlog.ranges.iter().take_while(|due| !due.is_held())
}
