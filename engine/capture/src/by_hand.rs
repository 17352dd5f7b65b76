//! Capture without a preparer: reading a packet, submitting its payload, and dealing with a hold.

use serde::Serialize;
use terret_history::Session;
use terret_model::{Payload, Problem};

use crate::outbox::short_id;
use crate::packet::range_of;
use crate::ranges::{self, Entry, State};
use crate::{Approval, Capture, CaptureError, Exclusive, Packet, Result};

/// What became of a submitted payload.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Submitted {
    /// The hub's receipt, unless the payload waits for approval.
    pub receipt_id: Option<String>,
    /// Its id in the queue, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queued_id: Option<String>,
}

impl Capture<'_> {
    /// The packet for these turns. One over the limits is refused, never cut.
    pub fn source(&self, session: &Session, from: u32, to: u32) -> Result<Packet> {
        let packet = self.packet(&self.grant_for(session)?, session, from, to)?;
        packet.size.excess().map_or(Ok(packet), |excess| Err(CaptureError::TooLarge(excess)))
    }

    /// Validates and delivers a payload that was written by hand. It settles any hold on its turns, and
    /// the same payload again gives the same receipt.
    pub fn submit(&mut self, _: &Exclusive, mut payload: Payload, is_approved: bool) -> Result<Submitted> {
        let session = self.history.find_session(&payload.session_ref)?;
        let grant = self.grant_for(&session)?;
        if self.registry.find(&payload.harness).is_none_or(|harness| harness.id() != session.harness) {
            return Err(CaptureError::Invalid(Problem::new("harness", "is not the session's").into()));
        }
        (payload.harness, payload.session_ref) = (session.harness.clone(), session.session_ref.clone());
        let packet = self.packet(&grant, &session, payload.from_turn, payload.to_turn)?;
        // A payload that keeps nothing needs no packet, and is the way past a turn too large for one.
        if let Some(excess) = packet.size.excess().filter(|_| !payload.evidence.is_empty()) {
            return Err(CaptureError::TooLarge(excess));
        }
        let delivery = packet.wrap(payload)?;

        let (digest, is_approved) =
            (delivery.digest(), is_approved || grant.terms.approval == Approval::Automatic);
        let (id, state) = match self.frozen_claimant(&packet)? {
            Some(entry) if entry.digest == digest => (entry.id, entry.state),
            Some(Entry { range, .. }) => {
                return Err(CaptureError::AlreadyCaptured { from: range.from_turn, to: range.to_turn });
            }
            None => self.atomically(|connection| {
                let id = ranges::begin(connection, &packet.range, &packet.turn_keys())?;
                ranges::freeze(connection, id, &delivery, is_approved).map(|()| (id, State::Queued))
            })?,
        };
        let receipt_id = match state {
            State::Accepted => ranges::receipt_id(&self.connection, id)?,
            State::Queued if !is_approved => None,
            _ => Some(self.approve_and_deliver(id)?),
        };
        Ok(Submitted { queued_id: receipt_id.is_none().then(|| short_id(&digest).to_owned()), receipt_id })
    }

    /// Lifts a session's hold, so that the next run makes two more attempts.
    pub fn retry(&self, _: &Exclusive, session: &Session) -> Result<()> {
        let (_, _, id) = self.held_range(session)?;
        Ok(ranges::release(&self.connection, id)?)
    }

    /// Settles a session's held range without keeping anything of it.
    pub fn skip(&mut self, exclusive: &Exclusive, session: &Session) -> Result<()> {
        let (from, to, _) = self.held_range(session)?;
        let range = range_of(session, from, to);
        self.submit(exclusive, Payload::empty(range, "The user skipped these turns."), true).map(drop)
    }

    /// The first and last turn of the session's held range, and its row.
    fn held_range(&self, session: &Session) -> Result<(u32, u32, i64)> {
        let backlogs = self.backlogs(&[self.grant_for(session)?])?;
        let own = backlogs.iter().filter(|backlog| backlog.session.session_ref == session.session_ref);
        let held = own.flat_map(|backlog| &backlog.ranges).find(|due| due.is_held());
        held.and_then(|due| Some((due.from, due.to, due.entry.as_ref()?.id)))
            .ok_or_else(|| CaptureError::NotHeld(session.session_ref.clone()))
    }

    /// A range that already has a payload for one of the packet's turns.
    fn frozen_claimant(&self, packet: &Packet) -> Result<Option<Entry>> {
        for key in packet.turn_keys() {
            if let Some(entry) =
                ranges::claimant(&self.connection, &key)?.filter(|entry| entry.state.is_frozen())
            {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}
