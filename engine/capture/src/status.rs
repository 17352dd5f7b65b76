//! Where capture stands.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_core::Reasoning;
use terret_history::Session;
use terret_model::Range;

use crate::plan::Backlog;
use crate::ranges::{self, State};
use crate::schema::{self, LAST_SUCCESS, LAST_TIMER_RUN, STALL};
use crate::{Capture, Grant, List, ListProgress, Order, Packet, Result, Spent, Stall, spending};

/// Where capture stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Status {
    /// The ranges of all harnesses.
    pub counts: Counts,
    /// Each granted harness.
    pub harnesses: Vec<HarnessStatus>,
    /// Each granted session, the latest first.
    pub sessions: Vec<SessionStatus>,
    /// The recovery, if one was fixed.
    pub recovery: Option<ListProgress>,
    /// The timer's last run.
    pub timer_run: Option<TimerRun>,
}

/// A run that nobody watched.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimerRun {
    /// When it ended.
    pub at: Timestamp,
    /// What kept it from working, if something did.
    pub error: Option<String>,
}

/// How many ranges are in each state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Accepted by the hub.
    pub synced: usize,
    /// In the outbox.
    pub queued: usize,
    /// Still to be prepared.
    pub pending: usize,
    /// Waiting for the user.
    pub held: usize,
}

/// Where one granted harness stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HarnessStatus {
    /// Its grant.
    pub grant: Grant,
    /// Its ranges.
    pub counts: Counts,
    /// Whether it is paused.
    pub is_paused: bool,
    /// What its sessions have cost, by account and model.
    pub spent: Vec<Spent>,
    /// The model that the settings choose, if they do.
    pub model: Option<String>,
    /// The reasoning level that they choose.
    pub reasoning: Option<Reasoning>,
    /// The turns that were due at Start.
    pub backfill: Option<ListProgress>,
    /// Turns that are left out for lying before the grant's date.
    pub earlier_turns: usize,
    /// When the hub last accepted one of its payloads.
    pub last_success: Option<Timestamp>,
    /// What stopped its last run.
    pub stall: Option<Stall>,
}

/// Where one granted session stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SessionStatus {
    /// The session.
    pub session: Session,
    /// Turns whose payload the hub has.
    pub captured_turns: usize,
    /// Turns whose payload is in the outbox.
    pub queued_turns: usize,
    /// Turns that the user rejected or passed over.
    pub rejected_turns: usize,
    /// Turns that are due.
    pub due_turns: usize,
    /// Turns from before the grant's date.
    pub earlier_turns: usize,
    /// Turns that are left out because the harness recorded no time for them.
    pub undated_turns: usize,
    /// Turns that are left out because they were imported.
    pub imported_turns: usize,
    /// The first and last turn of each range that is due.
    pub due_ranges: Vec<(u32, u32)>,
    /// What force cannot do in it, a sentence each.
    pub remarks: Vec<String>,
    /// What stops it.
    pub hold: Option<Hold>,
}

/// A range that waits for the user.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Hold {
    /// The range.
    #[serde(flatten)]
    pub range: Range,
    /// Why, without quoting it.
    pub reason: String,
}

impl Capture<'_> {
    /// Where capture stands.
    pub fn status(&self) -> Result<Status> {
        let grants = self.grants()?;
        let (backlogs, entries) =
            (self.backlogs(&grants, &Order::default())?, ranges::entries(&self.connection)?);
        let outbox = self.outbox(&grants)?;
        let counts = |harness: Option<&str>| {
            let is_counted = |own: &str| harness.is_none_or(|harness| harness == own);
            let due = || {
                backlogs
                    .iter()
                    .filter(|backlog| is_counted(&backlog.session.harness))
                    .flat_map(|backlog| &backlog.ranges)
            };
            Counts {
                synced: entries
                    .iter()
                    .filter(|row| row.state == State::Accepted && is_counted(&row.range.harness))
                    .count(),
                queued: outbox.iter().filter(|(row, _)| is_counted(&row.range.harness)).count(),
                pending: due().filter(|range| !range.is_held()).count(),
                held: due().filter(|range| range.is_held()).count(),
            }
        };

        let mut harnesses = Vec::new();
        for grant in grants {
            let (id, tuning) = (grant.harness.as_str(), self.tuning(&grant)?);
            let own = backlogs.iter().filter(|backlog| backlog.session.harness == id);
            harnesses.push(HarnessStatus {
                counts: counts(Some(id)),
                is_paused: self.is_paused(&grant)?,
                spent: spending::spent(&self.connection, self.host, id)?,
                model: tuning.model,
                reasoning: tuning.reasoning,
                backfill: self.progress(List::Backfill, Some(id), &backlogs)?,
                earlier_turns: own.map(|backlog| backlog.left_out.earlier).sum(),
                last_success: schema::fact(&self.connection, id, LAST_SUCCESS)?,
                stall: schema::fact(&self.connection, id, STALL)?,
                grant,
            });
        }
        Ok(Status {
            counts: counts(None),
            harnesses,
            sessions: latest_first(backlogs.iter()),
            recovery: self.progress(List::Recovery, None, &backlogs)?,
            timer_run: schema::fact(&self.connection, "", LAST_TIMER_RUN)?,
        })
    }

    /// Notes how a run ended that nobody watched, so that `status` can tell.
    pub fn note_timer_run(&self, error: Option<String>) -> Result<()> {
        Ok(schema::set_fact(
            &self.connection,
            "",
            LAST_TIMER_RUN,
            Some(TimerRun { at: self.host.now(), error }),
        )?)
    }

    /// The sessions that an order selects, the latest first, with the ranges that it selects in them.
    pub fn selected(&self, order: &Order) -> Result<Vec<SessionStatus>> {
        let mut backlogs = self.backlogs(&self.grants()?, order)?;
        let is_plain = order.selection == crate::Selection::Everything;
        backlogs.retain(|backlog| {
            backlog.is_selected || (is_plain && backlog.left_out.undated + backlog.left_out.imported > 0)
        });
        backlogs.iter_mut().for_each(|backlog| backlog.ranges.retain(|due| due.is_selected || due.is_held()));
        Ok(latest_first(backlogs.iter()))
    }

    /// Hands over each packet that an order would send to a model, in order, with the grant that names the model.
    pub fn for_each_packet<E: From<crate::CaptureError>>(
        &self,
        order: &Order,
        mut take: impl FnMut(&Grant, Packet) -> Result<(), E>,
    ) -> Result<(), E> {
        for backlog in self.backlogs(&self.grants()?, order)? {
            let (session, grant) = (&backlog.session, self.grant_for(&backlog.session)?);
            for due in backlog.open_ranges(order) {
                let packet = self.packet(&grant, session, (due.from, due.to), Some(&due.keys))?;
                if packet.size.excess().is_some() {
                    break;
                }
                take(&grant, packet)?;
            }
        }
        Ok(())
    }
}

fn latest_first<'a>(backlogs: impl Iterator<Item = &'a Backlog>) -> Vec<SessionStatus> {
    let mut sessions: Vec<SessionStatus> = backlogs.map(session_status).collect();
    sessions.sort_by_key(|status| std::cmp::Reverse(status.session.last_at.or(status.session.started_at)));
    sessions
}

fn session_status(backlog: &Backlog) -> SessionStatus {
    let held = backlog.ranges.iter().find(|due| due.is_held()).and_then(|due| due.entry.clone());
    SessionStatus {
        session: backlog.session.clone(),
        captured_turns: backlog.captured_turns - backlog.queued_turns - backlog.rejected_turns,
        queued_turns: backlog.queued_turns,
        rejected_turns: backlog.rejected_turns,
        due_turns: backlog.due_turns(),
        earlier_turns: backlog.left_out.earlier,
        undated_turns: backlog.left_out.undated,
        imported_turns: backlog.left_out.imported,
        due_ranges: backlog.ranges.iter().map(|due| (due.from, due.to)).collect(),
        remarks: backlog.remarks.clone(),
        hold: held.map(|entry| Hold { range: entry.range, reason: entry.reason.unwrap_or_default() }),
    }
}
