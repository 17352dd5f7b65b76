//! Capture without a preparer: reading a packet, submitting its payload, and dealing with a hold.

use serde::Serialize;
use terret_history::Session;
use terret_model::{Payload, Problem};

use crate::attempts::Attempts;
use crate::force::ends;
use crate::outbox::short_id;
use crate::packet::range_of;
use crate::plan::Due;
use crate::ranges::{self, State};
use crate::{Approval, Capture, CaptureError, Exclusive, Order, Packet, Result, Selection};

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
    /// It was forced but keeps nothing, so the earlier payload stands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaced_nothing: bool,
}

impl Capture<'_> {
    /// The packet for these turns. One over the limits is refused, never cut.
    pub fn source(&self, session: &Session, from: u32, to: u32) -> Result<Packet> {
        let packet = self.packet(&self.grant_for(session)?, session, (from, to), None)?;
        packet.size.excess().map_or(Ok(packet), |excess| Err(CaptureError::TooLarge(excess)))
    }

    /// Validates and delivers a payload that was written by hand. It settles any hold on its turns, and
    /// the same payload again gives the same receipt. With `force` it replaces the ranges that it covers.
    pub fn submit(
        &self,
        _: &Exclusive,
        mut payload: Payload,
        is_approved: bool,
        force: bool,
    ) -> Result<Submitted> {
        let session = self.history.find_session(&payload.session_ref)?;
        let grant = self.permit(&session)?;
        if self.registry.find(&payload.harness).is_none_or(|harness| harness.id() != session.harness) {
            return Err(CaptureError::Invalid(Problem::new("harness", "is not the session's").into()));
        }
        (payload.harness, payload.session_ref) = (session.harness.clone(), session.session_ref.clone());
        let packet = self.packet(&grant, &session, (payload.from_turn, payload.to_turn), None)?;
        let is_empty = payload.evidence.is_empty();
        // A payload that keeps nothing needs no packet, and is the way past a turn too large for one.
        if let Some(excess) = packet.size.excess().filter(|_| !is_empty) {
            return Err(CaptureError::TooLarge(excess));
        }
        let mut wrapped = packet.wrap(payload)?;
        let (keys, is_automatic) = (packet.turn_keys(), grant.terms.approval == Approval::Automatic);
        let mut earlier = ranges::claimants(&self.connection, &keys)?;
        earlier.retain(|entry| entry.state.is_prepared() && entry.state != State::Rejected);

        let is_same = |entry: &&ranges::Entry| entry.content_digest == wrapped.delivery.content_digest();
        let (id, state, digest) = match earlier.last().filter(is_same) {
            Some(entry) if entry.state == State::Accepted => {
                return Ok(Submitted::with(entry.receipt_id.clone()));
            }
            Some(entry) => (entry.id, entry.state, entry.digest.clone()),
            None => {
                wrapped.delivery.validate()?;
                let in_hub = self.authority.current_holdings(&keys, self.host)?;
                let taken = earlier.first().map(|entry| (entry.range.from_turn, entry.range.to_turn));
                if let Some((from, to)) = taken.or(in_hub.first().map(ends)) {
                    if !force {
                        return Err(CaptureError::AlreadyCaptured { from, to });
                    }
                    wrapped.delivery.replaces = self.replacement_for(&packet)?;
                    if is_empty {
                        let standing = in_hub.into_iter().next().map(|holding| holding.receipt_id);
                        return Ok(Submitted { replaced_nothing: true, ..Submitted::with(standing) });
                    }
                }
                let state = if is_automatic { State::Ready } else { State::Queued };
                (self.freeze(&packet, &wrapped, is_automatic)?, state, wrapped.delivery.digest())
            }
        };
        if is_approved || state == State::Sent || (is_automatic && state == State::Ready) {
            return Ok(Submitted::with(Some(self.deliver(id)?.receipt_id()?)));
        }
        Ok(Submitted { queued_id: Some(short_id(&digest).to_owned()), ..Submitted::with(None) })
    }

    /// Lifts a session's first hold, so that the next run makes two more attempts.
    pub fn retry(&self, _: &Exclusive, session: &Session) -> Result<()> {
        let due = self.held_range(session)?;
        let input =
            self.packet(&self.grant_for(session)?, session, (due.from, due.to), Some(&due.keys))?.input();
        self.atomically(|connection| {
            Attempts::forget(connection, &input)?;
            due.entry.iter().try_for_each(|entry| ranges::release(connection, entry.id))
        })
    }

    /// Settles a session's first held range without keeping anything of it.
    pub fn skip(&self, exclusive: &Exclusive, session: &Session) -> Result<()> {
        let due = self.held_range(session)?;
        let payload = Payload::empty(range_of(session, due.from, due.to), "The user skipped these turns.");
        self.submit(exclusive, payload, true, false).map(drop)
    }

    fn held_range(&self, session: &Session) -> Result<Due> {
        let order =
            Order { selection: Selection::Sessions(vec![session.session_ref.clone()]), ..Order::default() };
        let backlogs = self.backlogs(&[self.grant_for(session)?], &order)?;
        let held = backlogs.into_iter().flat_map(|backlog| backlog.ranges).find(Due::is_held);
        held.ok_or_else(|| CaptureError::NotHeld(session.session_ref.clone()))
    }
}

impl Submitted {
    fn with(receipt_id: Option<String>) -> Self {
        Self { receipt_id, queued_id: None, replaced_nothing: false }
    }
}
