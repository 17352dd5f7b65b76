//! One run: delivers what is frozen, then prepares what is due.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use terret_core::Runner;
use terret_model::Range;

use crate::documents::DocumentBacklog;
use crate::outbox::Delivered;
use crate::payer::Payer;
use crate::plan::Due;
use crate::preparation::{Outcome, Run};
use crate::schema::{self, LAST_TIMER_RUN, STALL};
use crate::subject::Subject;
use crate::{Capture, CaptureError, Exclusive, Grant, Order, Pace, Result, Selection, Stall, StallKind};

/// After this many failed ranges in a row the fault is hardly theirs, and going on would only spend.
const FAILURES_IN_A_ROW: u32 = 5;

/// A timer's run, and one whose preparer may take ten minutes. Both keep some seconds for ending.
const TIMER_RUN: Duration = Duration::from_secs(5 * 60 - 10);
const LONG_TIMER_RUN: Duration = Duration::from_secs(15 * 60 - 10);

/// What one run did.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Synced {
    /// The ranges that the hub accepted.
    pub accepted: usize,
    /// The ranges that got a payload, whether or not it was sent.
    pub prepared: Vec<Range>,
    /// How many of those wait for the user's approval.
    pub newly_queued: usize,
    /// The ranges that failed.
    pub failures: Vec<Failure>,
    /// The harnesses that had to stop, by id.
    pub stalls: Vec<(String, Stall)>,
    /// Whether one of them had not stopped for that reason before.
    pub has_new_stall: bool,
    /// What force could not do, by `sessionRef`.
    pub remarks: Vec<(String, String)>,
}

impl Synced {
    /// Adds what a later run did.
    pub fn absorb(&mut self, later: Self) {
        self.accepted += later.accepted;
        self.prepared.extend(later.prepared);
        self.newly_queued += later.newly_queued;
        self.failures.extend(later.failures);
        self.stalls = later.stalls;
        self.has_new_stall |= later.has_new_stall;
        self.remarks.extend(later.remarks);
    }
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

impl Capture<'_> {
    /// Carries out an order, oldest first. `progress` is told the title of each range's session or document before its turn,
    /// with the number of ranges done and in all.
    pub async fn sync(
        &self,
        _: &Exclusive,
        order: &Order,
        progress: &dyn Fn(&str, usize, usize),
    ) -> Result<Synced> {
        let (grants, mut synced) = (self.grants_for(order)?, Synced::default());
        self.release_rewound()?;
        if order.pace != Pace::OneUnsent {
            for entry in self.sendable(&grants)? {
                self.deliver_counting(entry.id, entry.range, &mut synced)?;
            }
        }
        let private = self.base.file("preparations")?;
        // Only a power cut leaves anything here. If it cannot be removed, making a job will say why.
        let _ = std::fs::remove_dir_all(&private);
        let end = self.end_of_run(order.pace, &grants)?;
        let run = Run {
            runner: Runner::new(self.host, &private),
            force: order.force,
            end: end.into(),
            calls: 0.into(),
            last_read: Default::default(),
        };

        let backlogs = self.backlogs(&grants, order)?;
        let documents = self.due_documents(&grants, order, &mut synced)?;
        let mut work: Vec<(Subject, Vec<&Due>, &[String])> = Vec::new();
        work.extend(
            backlogs
                .iter()
                .map(|own| (Subject::Session(&own.session), own.open_ranges(order), &own.remarks[..])),
        );
        work.extend(
            documents
                .iter()
                .flatten()
                .map(|own| (Subject::Document(&own.document), own.open_ranges(), &[][..])),
        );
        let total = work.iter().map(|(_, open, _)| open.len()).sum();
        let (mut standings, mut done, mut asked) = (HashMap::new(), 0, 0);
        'subjects: for &(subject, ref open, remarks) in &work {
            let Some(grant) = grants.iter().find(|grant| grant.harness == subject.harness()) else {
                continue;
            };
            synced
                .remarks
                .extend(remarks.iter().map(|remark| (subject.reference().to_owned(), remark.clone())));
            for (index, due) in open.iter().enumerate() {
                if asked == order.pace.ranges() {
                    break 'subjects;
                }
                progress(subject.title(), done + index, total);
                if !standings.contains_key(&grant.harness) {
                    let Some(payer) = self.ready_payer(&run, grant, subject, order.pace).await? else {
                        break;
                    };
                    standings.insert(&grant.harness, Standing { payer, failures: 0 });
                }
                let (Some(standing), calls) = (standings.get_mut(&grant.harness), run.calls.get()) else {
                    break;
                };
                let failures = synced.failures.len();
                let may_go_on =
                    self.capture_range(&run, standing, (subject, due), order.pace, &mut synced).await?;
                asked += usize::from(run.calls.get() > calls);
                if !may_go_on && (subject.is_sequential() || synced.failures.len() == failures) {
                    break;
                }
            }
            done += open.len();
        }

        for grant in &grants {
            let has_no_work = order.selection == Selection::Everything
                && (grant.folder.is_none() || documents.is_some())
                && work
                    .iter()
                    .all(|(subject, open, _)| subject.harness() != grant.harness || open.is_empty());
            match standings.remove(&grant.harness) {
                Some(standing) => self.note_stall(grant, standing.payer.err(), &mut synced)?,
                None if has_no_work => self.note_stall(grant, None, &mut synced)?,
                None => {}
            }
        }
        let _ = std::fs::remove_dir(&private);
        Ok(synced)
    }

    /// `None` unless this run takes documents. A folder that is out of reach stops nothing else.
    fn due_documents(
        &self,
        grants: &[Grant],
        order: &Order,
        synced: &mut Synced,
    ) -> Result<Option<Vec<DocumentBacklog>>> {
        let is_wanted = |grant: &&Grant| {
            grant.folder.is_some()
                && (matches!(order.pace, Pace::Timer { .. }) || order.harnesses.contains(&grant.harness))
        };
        let Some(grant) = grants.iter().find(is_wanted) else { return Ok(None) };
        match self.document_backlogs(grant) {
            Err(error @ CaptureError::Folder(_)) => {
                let remedy = "bring it back, or review it again with `terret capture files grant`";
                let stall = Stall::new(StallKind::Failures, error.to_string(), remedy);
                self.note_stall(grant, Some(stall), synced).map(|()| None)
            }
            backlogs => backlogs.map(Some),
        }
    }

    /// The grants that an order may use now. Without the user, those are the ones with a schedule whose time has come.
    fn grants_for(&self, order: &Order) -> Result<Vec<Grant>> {
        let (now, mut chosen) = (self.host.now(), Vec::new());
        for grant in self.grants()? {
            let is_time = match (order.pace, grant.terms.schedule_minutes) {
                (Pace::Timer { minutes: tick, .. }, Some(own)) if own > tick => {
                    let last: Option<Timestamp> =
                        schema::fact(&self.connection, &grant.harness, LAST_TIMER_RUN)?;
                    let interval = SignedDuration::from_secs(i64::from(own) * 60 - i64::from(tick) * 30);
                    last.is_none_or(|last| now.duration_since(last).abs() >= interval)
                }
                (pace, schedule) => pace.is_attended() || schedule.is_some(),
            };
            let is_named = order.harnesses.is_empty() || order.harnesses.contains(&grant.harness);
            if is_time && is_named && !self.is_paused(&grant)? {
                if matches!(order.pace, Pace::Timer { .. }) {
                    schema::set_fact(&self.connection, &grant.harness, LAST_TIMER_RUN, Some(now))?;
                }
                chosen.push(grant);
            }
        }
        Ok(chosen)
    }

    fn end_of_run(&self, pace: Pace, grants: &[Grant]) -> Result<Option<Instant>> {
        let Pace::Timer { started, .. } = pace else { return Ok(None) };
        let tunings = grants.iter().map(|grant| self.tuning(grant)).collect::<Result<Vec<_>>>()?;
        Ok(Some(
            started + if tunings.iter().any(|tuning| tuning.is_slow()) { LONG_TIMER_RUN } else { TIMER_RUN },
        ))
    }

    /// `None` if the run's time ends, or the gate closes, before the account is known.
    async fn ready_payer<'a>(
        &'a self,
        run: &Run,
        grant: &'a Grant,
        subject: Subject<'_>,
        pace: Pace,
    ) -> Result<Option<Result<Payer<'a>, Stall>>> {
        let last: Option<Stall> = schema::fact(&self.connection, &grant.harness, STALL)?;
        if let Some(quota) = last.filter(|stall| stall.still_holds(self.host.now(), pace.is_attended())) {
            return Ok(Some(Err(quota)));
        }
        if !run.has_time_for(self.tuning(grant)?.deadline) {
            return Ok(None);
        }
        let left = run.end.get().map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        tokio::select! {
            biased;
            () = self.gate_closes(subject) => Ok(None),
            () = tokio::time::sleep(left) => Ok(None),
            payer = self.payer(grant, &run.runner) => payer.map(Some),
        }
    }

    /// Says whether the session's next range may follow.
    async fn capture_range(
        &self,
        run: &Run,
        standing: &mut Standing<'_>,
        (subject, due): (Subject<'_>, &Due),
        pace: Pace,
        synced: &mut Synced,
    ) -> Result<bool> {
        let Ok(payer) = &standing.payer else { return Ok(false) };
        let range = subject.range(due);
        let (reason, held) = match self.prepare(run, payer, subject, due).await {
            Ok(Outcome::Frozen { id, is_ready }) => {
                standing.failures = 0;
                synced.prepared.push(range.clone());
                synced.newly_queued += usize::from(!is_ready);
                // The grant may have changed during the call.
                let is_sent = pace != Pace::OneUnsent
                    && self.sendable(&self.grants()?)?.iter().any(|entry| entry.id == id);
                return if is_sent { self.deliver_counting(id, range, synced) } else { Ok(true) };
            }
            Ok(Outcome::ReplacedNothing) => {
                let remark = format!(
                    "the model found nothing in turns {} to {}, so their records stay",
                    due.from, due.to
                );
                synced.remarks.push((range.session_ref, remark));
                return Ok(true);
            }
            Ok(Outcome::InHub) => return Ok(true),
            Ok(Outcome::Stalled(stall)) => {
                standing.payer = Err(stall);
                return Ok(false);
            }
            Ok(Outcome::OverBudget(reason)) => {
                synced.failures.push(Failure { range, reason, held: false });
                return Ok(false);
            }
            Ok(Outcome::Held(reason)) => (reason, true),
            Ok(Outcome::Failed(reason)) => (reason, false),
            Ok(Outcome::OutOfTime | Outcome::Withdrawn) => return Ok(false),
            Err(error) if error.is_refusal() => return Ok(false),
            Err(other) => return Err(other),
        };
        synced.failures.push(Failure { range, reason, held });
        standing.failures += 1;
        if standing.failures == FAILURES_IN_A_ROW {
            standing.payer = Err(Stall::failures(format!("{FAILURES_IN_A_ROW} ranges in a row failed")));
        }
        Ok(false)
    }

    /// Delivers a payload, and says whether its turns are settled.
    fn deliver_counting(&self, id: i64, range: Range, synced: &mut Synced) -> Result<bool> {
        let (reason, held) = match self.deliver(id)? {
            Delivered::Accepted(_) => {
                synced.accepted += 1;
                return Ok(true);
            }
            Delivered::Adopted(_) => {
                let (from, to) = (range.from_turn, range.to_turn);
                let remark =
                    format!("the hub already had a payload for turns {from} to {to}, and that one stands");
                synced.remarks.push((range.session_ref, remark));
                return Ok(true);
            }
            Delivered::Withdrawn => return Ok(false),
            Delivered::Unanswered(error) => (format!("{error}, so the payload stays in the outbox"), false),
            Delivered::Refused { error, is_held } => {
                (format!("the hub refused the payload: {error}"), is_held)
            }
        };
        synced.failures.push(Failure { range, reason, held });
        Ok(false)
    }

    fn note_stall(&self, grant: &Grant, stall: Option<Stall>, synced: &mut Synced) -> Result<()> {
        let before: Option<Stall> = schema::fact(&self.connection, &grant.harness, STALL)?;
        if before != stall {
            schema::set_fact(&self.connection, &grant.harness, STALL, stall.as_ref())?;
        }
        if let Some(stall) = stall {
            synced.has_new_stall |=
                stall.kind != StallKind::Budget && before.is_none_or(|before| before.kind != stall.kind);
            synced.stalls.push((grant.harness.clone(), stall));
        }
        Ok(())
    }
}
