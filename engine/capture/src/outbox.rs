//! Frozen payloads on their way to the hub.

use serde::Serialize;
use terret_model::Payload;

use crate::ranges::{self, Entry, State};
use crate::{Capture, CaptureError, Exclusive, Result, spending};

/// How much of a payload's digest names it for the user.
const ID_LENGTH: usize = 12;

/// A payload that waits for the user's approval.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Queued {
    /// A hash of the payload, so that approving it sends exactly what was shown.
    pub id: String,
    /// The payload.
    pub payload: Payload,
}

pub(crate) fn short_id(digest: &str) -> &str {
    digest.get(..ID_LENGTH).unwrap_or_default()
}

impl Capture<'_> {
    /// The payloads that wait for approval, in order.
    pub fn queued(&self) -> Result<Vec<Queued>> {
        let queued = |entry: Entry| {
            Ok(Queued {
                id: short_id(&entry.digest).to_owned(),
                payload: ranges::frozen(&self.connection, entry.id)?.payload,
            })
        };
        self.queue()?.into_iter().map(queued).collect()
    }

    /// Approves and delivers the queued payloads with these ids, in the queue's order. Returns their receipts' ids.
    pub fn approve(&mut self, _: &Exclusive, ids: &[String]) -> Result<Vec<String>> {
        let mut queue = self.queue()?;
        if let Some(unknown) = ids.iter().find(|id| queue.iter().all(|entry| short_id(&entry.digest) != *id))
        {
            return Err(CaptureError::NotQueued(unknown.clone()));
        }
        queue.retain(|entry| ids.iter().any(|id| id == short_id(&entry.digest)));
        queue.iter().map(|entry| self.approve_and_deliver(entry.id)).collect()
    }

    fn queue(&self) -> Result<Vec<Entry>> {
        self.release_rewound()?;
        self.granted_entries(State::Queued)
    }

    /// Gives up each queued payload with a turn that was rewound meanwhile. Its other turns are due again.
    pub(crate) fn release_rewound(&self) -> Result<()> {
        for entry in self.granted_entries(State::Queued)? {
            for turn in ranges::frozen(&self.connection, entry.id)?.turns {
                if self.history.turn_by_key(&turn.key)?.is_some_and(|(_, turn)| turn.head.rewound) {
                    ranges::release(&self.connection, entry.id)?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn approve_and_deliver(&mut self, id: i64) -> Result<String> {
        ranges::approve(&self.connection, id)?;
        self.deliver(id)
    }

    /// The ranges in this state whose turns a grant still takes in. Others wait for a wider one.
    pub(crate) fn granted_entries(&self, state: State) -> Result<Vec<Entry>> {
        let (grants, mut granted) = (self.grants()?, Vec::new());
        for entry in ranges::entries(&self.connection)?.into_iter().filter(|entry| entry.state == state) {
            let Some(session) = self.history.session(&entry.range.session_ref)? else { continue };
            let Some(grant) = grants.iter().find(|grant| grant.covers(&session)) else { continue };
            let numbers = entry.range.from_turn..=entry.range.to_turn;
            let turns = self.history.turn_heads(&session)?;
            if turns
                .iter()
                .find(|turn| numbers.contains(&turn.number))
                .is_none_or(|first| grant.is_late_enough(&session, first))
            {
                granted.push(entry);
            }
        }
        Ok(granted)
    }

    /// Sends an approved payload, and moves the checkpoint on its receipt. Doing this twice is safe.
    pub(crate) fn deliver(&mut self, id: i64) -> Result<String> {
        let delivery = ranges::frozen(&self.connection, id)?;
        let receipt = self.hub.accept(&delivery, self.host.now())?;
        if !ranges::accept(&self.connection, id, &receipt)? {
            return Err(CaptureError::WrongReceipt);
        }
        spending::note_success(&self.connection, &delivery.payload.harness, self.host.now())?;
        Ok(receipt.receipt_id)
    }
}
