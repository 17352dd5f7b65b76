//! Frozen payloads on their way to the hub.

use serde::Serialize;
use terret_hub::HubError;
use terret_model::{Delivery, Receipt};

use crate::ranges::{self, Entry, State};
use crate::schema::{self, LAST_SUCCESS};
use crate::{Approval, Capture, CaptureError, DOCUMENTS, Exclusive, Grant, Result};

/// How much of a payload's digest names it for the user.
const ID_LENGTH: usize = 12;

/// A payload that has not been sent.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Queued {
    /// A hash of the payload, so that approving it sends exactly what was shown.
    pub id: String,
    /// If not, the next sync sends it.
    pub needs_approval: bool,
    /// All that the hub would get.
    #[serde(flatten)]
    pub delivery: Delivery,
}

/// What came of sending a payload.
pub(crate) enum Delivered {
    /// With this receipt.
    Accepted(String),
    /// The hub holds another payload for its turns, with this receipt, and that stands.
    Adopted(String),
    /// The gate is closed, or the payload is gone.
    Withdrawn,
    /// It will be sent again.
    Unanswered(CaptureError),
    /// Sending it again would change nothing, so it has left the outbox.
    Refused { error: HubError, is_held: bool },
}

impl Delivered {
    pub(crate) fn receipt_id(self) -> Result<String> {
        match self {
            Self::Accepted(id) | Self::Adopted(id) => Ok(id),
            Self::Withdrawn => Err(CaptureError::Paused),
            Self::Unanswered(error) => Err(error),
            Self::Refused { error, .. } => Err(error.into()),
        }
    }
}

pub(crate) fn short_id(digest: &str) -> &str {
    digest.get(..ID_LENGTH).unwrap_or_default()
}

fn is_named(entry: &Entry, id: &str) -> bool {
    short_id(&entry.digest).eq_ignore_ascii_case(id.trim())
}

impl Capture<'_> {
    /// The payloads that have not been sent, in order. If the user is shown them, [`approve`](Self::approve)
    /// without ids takes just these.
    pub fn queued(&self, is_shown_to_user: bool) -> Result<Vec<Queued>> {
        let (queue, mut queued) = (self.queue()?, Vec::new());
        for (entry, grant) in &queue {
            queued.extend(ranges::frozen(&self.connection, entry.id)?.map(|delivery| Queued {
                id: short_id(&entry.digest).to_owned(),
                needs_approval: !goes_unasked(entry, grant),
                delivery,
            }));
        }
        if is_shown_to_user {
            ranges::mark_shown(
                &self.connection,
                &queue.iter().map(|(entry, _)| entry.id).collect::<Vec<_>>(),
            )?;
        }
        Ok(queued)
    }

    /// Delivers the payloads with these ids, or with none those that were last shown, in the queue's order.
    /// Returns their receipts' ids.
    pub fn approve(&self, _: &Exclusive, ids: &[String]) -> Result<Vec<String>> {
        let chosen = self.chosen(ids)?;
        for (_, grant) in &chosen {
            if self.is_paused(grant)? {
                return Err(CaptureError::Paused);
            }
        }
        // The whole approval is on disk before the first is sent, so that an interruption keeps the order.
        self.atomically(|connection| {
            chosen.iter().try_for_each(|(entry, _)| ranges::mark_sent(connection, entry.id))
        })?;
        chosen.iter().map(|(entry, _)| self.deliver(entry.id)?.receipt_id()).collect()
    }

    /// Throws one unsent payload away. Its turns are not prepared again, unless they are forced.
    pub fn reject(&self, _: &Exclusive, id: &str) -> Result<()> {
        let entry = self.waiting()?.into_iter().find(|entry| is_named(entry, id));
        let entry = entry.ok_or_else(|| CaptureError::NotQueued(terret_text::shorten(id, 80)))?;
        match ranges::frozen(&self.connection, entry.id)?.and_then(|delivery| delivery.replaces) {
            Some(_) => Ok(ranges::remove(&self.connection, entry.id)?),
            None => Ok(ranges::reject(&self.connection, entry.id)?),
        }
    }

    /// The ids of the unsent payloads that no grant takes in any more.
    pub fn ungranted(&self) -> Result<Vec<String>> {
        let (granted, mut waiting) = (self.queue()?, self.waiting()?);
        waiting.retain(|entry| granted.iter().all(|(own, _)| own.id != entry.id));
        Ok(waiting.iter().map(|entry| short_id(&entry.digest).to_owned()).collect())
    }

    fn waiting(&self) -> Result<Vec<Entry>> {
        Ok(ranges::entries(&self.connection)?.into_iter().filter(|entry| entry.state.is_waiting()).collect())
    }

    fn chosen(&self, ids: &[String]) -> Result<Vec<(Entry, Grant)>> {
        let mut queue = self.queue()?;
        if let Some(unknown) = ids.iter().find(|id| queue.iter().all(|(entry, _)| !is_named(entry, id))) {
            return Err(CaptureError::NotQueued(terret_text::shorten(unknown, 80)));
        }
        queue.retain(
            |(entry, _)| {
                if ids.is_empty() { entry.is_shown } else { ids.iter().any(|id| is_named(entry, id)) }
            },
        );
        Ok(queue)
    }

    fn queue(&self) -> Result<Vec<(Entry, Grant)>> {
        self.release_rewound()?;
        Ok(self.outbox(&self.grants()?)?.into_iter().filter(|(entry, _)| entry.state.is_waiting()).collect())
    }

    /// Gives up each unsent payload with a turn that was rewound meanwhile. Its other turns are due again.
    /// Likewise with a chunk that has left the folder.
    pub(crate) fn release_rewound(&self) -> Result<()> {
        let waiting = self.waiting()?;
        if waiting.iter().any(|entry| entry.range.harness == DOCUMENTS) {
            self.look_at_documents()?;
        }
        for entry in &waiting {
            for key in ranges::turn_keys(&self.connection, entry.id)? {
                if self.is_gone(&key)? {
                    ranges::release(&self.connection, entry.id)?;
                }
            }
        }
        Ok(())
    }

    /// The payloads whose turns one of these grants takes in, each with that grant. Others wait for a wider one.
    pub(crate) fn outbox(&self, grants: &[Grant]) -> Result<Vec<(Entry, Grant)>> {
        let mut granted = Vec::new();
        for entry in ranges::entries(&self.connection)?.into_iter().filter(|entry| entry.state.is_in_outbox())
        {
            granted.extend(self.grant_over(entry.id, grants)?.map(|grant| (entry, grant.clone())));
        }
        Ok(granted)
    }

    /// It goes by the turns, since a fork's can have moved to its parent.
    fn grant_over<'g>(&self, id: i64, grants: &'g [Grant]) -> Result<Option<&'g Grant>> {
        let mut found = None;
        for key in ranges::turn_keys(&self.connection, id)? {
            if self.is_chunk_gone(&key)?.is_some() {
                return Ok(grants.iter().find(|grant| grant.folder.is_some()));
            }
            let Some((session, turn)) = self.history.turn_by_key(&key)? else { continue };
            found = grants
                .iter()
                .find(|grant| grant.covers(&session) && grant.is_late_enough(&session, &turn.head));
            if found.is_none() {
                break;
            }
        }
        Ok(found)
    }

    /// The payloads that a run under these grants sends, in order.
    pub(crate) fn sendable(&self, grants: &[Grant]) -> Result<Vec<Entry>> {
        let outbox = self.outbox(grants)?.into_iter();
        Ok(outbox.filter(|(entry, grant)| goes_unasked(entry, grant)).map(|(entry, _)| entry).collect())
    }

    /// Sends a payload, and moves the checkpoint on its receipt. Doing this twice is safe.
    pub(crate) fn deliver(&self, id: i64) -> Result<Delivered> {
        let grants = self.grants()?;
        let is_open =
            self.grant_over(id, &grants)?.map(|grant| self.is_paused(grant)).transpose()? == Some(false);
        let Some(delivery) = ranges::frozen(&self.connection, id)?.filter(|_| is_open) else {
            return Ok(Delivered::Withdrawn);
        };
        self.atomically(|connection| ranges::mark_sent(connection, id))?;
        let sent = self.send(&delivery);
        self.step("after the hub");
        let receipt = match sent {
            Ok(receipt) => receipt,
            Err(HubError::Store(error)) => return Err(error.into()),
            Err(error) if error.may_pass() => return Ok(Delivered::Unanswered(error.into())),
            Err(HubError::Conflict { earlier }) if delivery.replaces.is_none() => {
                return self.adopt(id, earlier);
            }
            Err(error) => {
                let is_held = delivery.replaces.is_none();
                match is_held {
                    true => {
                        ranges::hold(&self.connection, id, &format!("the hub refused the payload: {error}"))?
                    }
                    false => ranges::remove(&self.connection, id)?,
                }
                return Ok(Delivered::Refused { error, is_held });
            }
        };
        self.atomically(|connection| {
            if !ranges::accept(connection, id, &receipt)? {
                return Ok(Delivered::Unanswered(CaptureError::WrongReceipt));
            }
            schema::set_fact(connection, &delivery.payload.harness, LAST_SUCCESS, Some(self.host.now()))?;
            Ok(Delivered::Accepted(receipt.receipt_id))
        })
    }

    /// Another machine was first. If its payloads leave some of the turns out, the next plan takes just those.
    fn adopt(&self, id: i64, earlier: Receipt) -> Result<Delivered> {
        let keys = ranges::turn_keys(&self.connection, id)?;
        let holdings = self.authority.hub().holdings(&keys)?;
        let is_held =
            |key: &String| holdings.iter().flat_map(|holding| &holding.turns).any(|turn| turn.key == *key);
        match keys.iter().all(is_held) {
            true => ranges::adopt(&self.connection, id, &earlier)?,
            false => ranges::remove(&self.connection, id)?,
        }
        Ok(Delivered::Adopted(earlier.receipt_id))
    }
}

/// A payload needs approval if the grant asked for that when it was frozen, or does now.
fn goes_unasked(entry: &Entry, grant: &Grant) -> bool {
    entry.state == State::Sent || (entry.state == State::Ready && grant.terms.approval == Approval::Automatic)
}
