//! The bounded original text of one range.

use serde::Serialize;
use terret_core::digest;
use terret_history::{Session, StoredTurn, TurnHead};
use terret_model::{Delivery, MessageRef, Payload, ProjectRef, Range, Role, TurnRef};

use crate::{Capture, CaptureError, Grant, Result};

const TURNS: usize = 12;
const MESSAGES: usize = 128;
const BYTES: usize = 256 << 10;

/// How much of a packet's limits some turns take.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    turns: usize,
    messages: usize,
    bytes: usize,
}

impl Size {
    pub(crate) fn plus(self, turn: &TurnHead) -> Self {
        Self {
            turns: self.turns + 1,
            messages: self.messages + 1 + 2 * turn.answers + usize::from(turn.complete),
            bytes: self.bytes + turn.asked_bytes + if turn.complete { turn.report_bytes } else { 0 },
        }
    }

    /// The limit that this is over, in words.
    pub(crate) fn excess(self) -> Option<String> {
        let over = |amount: usize, limit: usize, unit: &str| {
            (amount > limit)
                .then(|| format!("the range has {amount} {unit}, and a packet takes at most {limit}"))
        };
        over(self.turns, TURNS, "turns")
            .or(over(self.messages, MESSAGES, "messages"))
            .or(over(self.bytes, BYTES, "bytes"))
    }
}

/// What a preparer is given. Its text comes from history, so secrets are already masked.
#[derive(Debug, Clone, Serialize)]
pub struct Packet {
    /// Its turns.
    #[serde(flatten)]
    pub range: Range,
    /// What was said in them, in order.
    pub messages: Vec<Message>,
    #[serde(skip)]
    turns: Vec<TurnRef>,
    #[serde(skip)]
    project: Option<ProjectRef>,
    #[serde(skip)]
    pub(crate) size: Size,
}

/// One thing that was said.
#[derive(Debug, Clone, Serialize)]
pub struct Message {
    /// Who, when, and the id by which it is cited.
    #[serde(flatten)]
    pub reference: MessageRef,
    /// The words.
    pub text: String,
}

impl Packet {
    pub(crate) fn turn_keys(&self) -> Vec<String> {
        self.turns.iter().map(|turn| turn.key.clone()).collect()
    }

    /// The payload in this packet's envelope, if it is valid there.
    pub(crate) fn wrap(&self, payload: Payload) -> Result<Delivery, terret_model::Invalid> {
        let messages = self.messages.iter().map(|message| message.reference.clone()).collect();
        let delivery =
            Delivery { payload, project: self.project.clone(), turns: self.turns.clone(), messages };
        delivery.validate().map(|()| delivery)
    }
}

impl Capture<'_> {
    /// The packet of the admitted turns from `from` to `to`, both of which must be admitted. It may be too large.
    pub(crate) fn packet(&self, grant: &Grant, session: &Session, from: u32, to: u32) -> Result<Packet> {
        if from > to {
            return Err(CaptureError::Backwards);
        }
        let mut turns = self.history.turns(session, from..=to)?;
        for number in [from, to] {
            let turn =
                turns.iter().find(|turn| turn.head.number == number).ok_or("the session has no such turn");
            turn.and_then(|turn| grant.admits(session, &turn.head))
                .map_err(|reason| CaptureError::Turn { turn: number, reason })?;
        }
        turns.retain(|turn| grant.admits(session, &turn.head).is_ok());

        let project = session.project.as_ref().map(|id| self.history.project(id)).transpose()?;
        let turn_ref = |head: &TurnHead| TurnRef {
            turn: head.number,
            key: head.key.clone(),
            digest: head.digest.clone(),
        };
        Ok(Packet {
            range: range_of(session, from, to),
            size: turns.iter().fold(Size::default(), |size, turn| size.plus(&turn.head)),
            turns: turns.iter().map(|turn| turn_ref(&turn.head)).collect(),
            messages: turns.iter().flat_map(messages).collect(),
            project: project.map(|project| project.reference),
        })
    }
}

pub(crate) fn range_of(session: &Session, from_turn: u32, to_turn: u32) -> Range {
    Range { harness: session.harness.clone(), session_ref: session.session_ref.clone(), from_turn, to_turn }
}

/// An interrupted turn gives the human's text and no report.
fn messages(turn: &StoredTurn) -> Vec<Message> {
    let head = &turn.head;
    let mut said = vec![("request".to_owned(), Role::User, head.at, &turn.user)];
    for (index, pair) in turn.details.answers.iter().enumerate() {
        said.push((format!("question {index}"), Role::Assistant, head.at, &pair.question));
        said.push((format!("answer {index}"), Role::User, head.at, &pair.answer));
    }
    if head.complete {
        said.push(("report".to_owned(), Role::Assistant, head.reported_at.or(head.at), &turn.assistant));
    }
    let message = |(part, role, at, text): (String, Role, _, &String)| {
        let locator = format!("m{}", &digest([&head.key, &part])[..9]);
        Message { reference: MessageRef { turn: head.number, role, at, locator }, text: text.clone() }
    };
    said.into_iter().filter(|(.., text)| !text.is_empty()).map(message).collect()
}
