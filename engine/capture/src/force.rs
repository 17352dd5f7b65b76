//! What a forced payload replaces. An accepted range is taken whole or not at all.

use terret_history::TurnHead;
use terret_model::{Holding, Replacement};

use crate::plan::{Backlog, Due};
use crate::ranges::{self, State};
use crate::{Capture, CaptureError, Grant, Packet, Result};

impl Capture<'_> {
    /// Adds an accepted range to the backlog, or a remark on why it stays as it is.
    pub(crate) fn plan_replacement(
        &self,
        backlog: &mut Backlog,
        grant: &Grant,
        turns: &[TurnHead],
        holding: &Holding,
    ) -> Result<()> {
        let (from, to) = ends(holding);
        let (mut due, mut gone_turns, mut numbers) = (None::<Due>, Vec::new(), Vec::new());
        for held in &holding.turns {
            if self.is_gone(&held.key)? {
                gone_turns.push(held.key.clone());
                numbers.push(held.turn.to_string());
                continue;
            }
            let turn =
                turns.iter().find(|turn| turn.key == held.key).ok_or("it belongs to another session now");
            match turn.and_then(|turn| grant.admits(&backlog.session, turn).map(|()| turn)) {
                Ok(turn) => match &mut due {
                    Some(due) => due.push(turn),
                    None => due = Some(Due::of(turn)),
                },
                Err(reason) => {
                    let remark = format!(
                        "turns {from} to {to} are one range, which stays as it is because of turn {}: {reason}",
                        held.turn
                    );
                    backlog.remarks.push(remark);
                    return Ok(());
                }
            }
        }
        if !numbers.is_empty() {
            backlog
                .remarks
                .push(format!("of turns {from} to {to}, these no longer exist: {}", numbers.join(", ")));
        }
        if let Some(mut due) = due {
            (due.is_selected, due.replaces) =
                (true, Some(Replacement { receipts: vec![holding.receipt_id.clone()], gone_turns }));
            backlog.ranges.push(due);
        }
        Ok(())
    }

    /// What a payload for this packet would replace at the hub, if it covers each range that it touches.
    pub(crate) fn replacement_for(&self, packet: &Packet) -> Result<Option<Replacement>> {
        let keys = packet.turn_keys();
        let gone_among = |others: Vec<String>, (from, to): (u32, u32)| {
            let outside = others.into_iter().filter(|key| !keys.contains(key));
            let gone = |key: String| {
                if self.is_gone(&key)? { Ok(key) } else { Err(CaptureError::PartialOverlap { from, to }) }
            };
            outside.map(gone).collect::<Result<Vec<_>>>()
        };
        self.refuse_if_on_its_way(&keys)?;
        for entry in
            ranges::claimants(&self.connection, &keys)?.iter().filter(|entry| entry.state.is_waiting())
        {
            gone_among(
                ranges::turn_keys(&self.connection, entry.id)?,
                (entry.range.from_turn, entry.range.to_turn),
            )?;
        }
        let mut replacement = Replacement { receipts: Vec::new(), gone_turns: Vec::new() };
        for holding in self.authority.hub().holdings(&keys)? {
            let held = holding.turns.iter().map(|turn| turn.key.clone()).collect();
            replacement.gone_turns.extend(gone_among(held, ends(&holding))?);
            replacement.receipts.push(holding.receipt_id);
        }
        Ok(Some(replacement).filter(|replacement| !replacement.receipts.is_empty()))
    }

    /// A payload whose receipt is still missing may or may not be what the hub holds.
    pub(crate) fn refuse_if_on_its_way(&self, keys: &[String]) -> Result<()> {
        match ranges::claimants(&self.connection, keys)?.iter().find(|entry| entry.state == State::Sent) {
            Some(entry) => {
                Err(CaptureError::OnItsWay { from: entry.range.from_turn, to: entry.range.to_turn })
            }
            None => Ok(()),
        }
    }

    pub(crate) fn is_gone(&self, turn_key: &str) -> Result<bool> {
        if let Some(is_gone) = self.is_chunk_gone(turn_key)? {
            return Ok(is_gone);
        }
        Ok(self.history.turn_head_by_key(turn_key)?.is_none_or(|turn| turn.rewound))
    }
}

pub(crate) fn ends(holding: &Holding) -> (u32, u32) {
    let number = |turn: Option<&terret_model::TurnRef>| turn.map_or(0, |turn| turn.turn);
    (number(holding.turns.first()), number(holding.turns.last()))
}
