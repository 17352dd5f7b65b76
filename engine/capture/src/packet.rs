//! The bounded original text of one range.

use serde::Serialize;
use terret_aliases::{Dictionary, Veil};
use terret_core::digest;
use terret_history::{Session, StoredTurn, TurnHead};
use terret_model::{
    Delivery, DocumentEnvelope, Invalid, MessageRef, Payload, ProjectRef, Range, Role, TurnRef,
};

use crate::documents::Excerpt;
use crate::reference::Reference;
use crate::{Capture, CaptureError, Grant, Result};

const TURNS: usize = 12;
const MESSAGES: usize = 128;
const BYTES: usize = 256 << 10;

/// How much of a packet's limits some turns take.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    turns: usize,
    messages: usize,
    pub(crate) bytes: usize,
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
    #[serde(flatten)]
    pub(crate) reference: Reference,
    /// What was said in them, in order.
    pub messages: Vec<Message>,
    #[serde(skip)]
    turns: Vec<TurnRef>,
    #[serde(skip)]
    project: Option<ProjectRef>,
    #[serde(skip)]
    pub(crate) size: Size,
    /// The project's names, if aliases are on.
    #[serde(skip)]
    pub(crate) veil: Option<Veil>,
    /// A document's chunk has this in place of messages.
    #[serde(skip)]
    pub(crate) excerpt: Option<Excerpt>,
}

/// A payload in its envelope, with the aliases that it uses.
pub(crate) struct Wrapped {
    pub(crate) delivery: Delivery,
    pub(crate) veil: Option<Veil>,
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

    /// As a model is given it.
    pub(crate) fn as_input(&self) -> serde_json::Value {
        self.excerpt.as_ref().map_or_else(|| serde_json::json!(self), |excerpt| excerpt.input(self))
    }

    /// The text of each message or passage.
    pub(crate) fn texts(&self) -> Vec<&str> {
        let passages = self.excerpt.iter().flat_map(|excerpt| &excerpt.passages).map(|passage| &passage.text);
        self.messages.iter().map(|message| &message.text).chain(passages).map(String::as_str).collect()
    }

    /// Names what was said in it, whatever reference goes with it.
    pub(crate) fn input(&self) -> String {
        digest(self.turns.iter().flat_map(|turn| [&turn.key, &turn.digest]))
    }

    /// The payload in this packet's envelope, with private names hidden. It is not yet validated.
    pub(crate) fn wrap(&self, mut payload: Payload) -> Result<Wrapped, Invalid> {
        let (mut veil, mut project) = (self.veil.clone(), self.project.clone());
        let mut name = self.excerpt.as_ref().map(|excerpt| excerpt.name.clone());
        if let Some(veil) = &mut veil {
            veil.hide_payload(&mut payload)?;
            project.iter_mut().for_each(|project| project.label = veil.hide_label(&project.label));
            name = name.map(|name| veil.hide_label(&name));
        }
        payload.names.take_if(|names| names.is_empty());
        let delivery = Delivery {
            payload,
            project,
            turns: self.turns.clone(),
            messages: self.messages.iter().map(|message| message.reference.clone()).collect(),
            related: self.reference.related_ids(),
            replaces: None,
            document: name.map(|name| DocumentEnvelope { name, support: Vec::new() }),
        };
        Ok(Wrapped { delivery, veil })
    }
}

impl Capture<'_> {
    /// The admitted turns from `from` to `to`, both of which must be admitted.
    pub(crate) fn admitted_heads(
        &self,
        grant: &Grant,
        session: &Session,
        from: u32,
        to: u32,
    ) -> Result<Vec<TurnHead>> {
        if from > to {
            return Err(CaptureError::Backwards);
        }
        let mut turns = self.history.turn_heads(session)?;
        for number in [from, to] {
            let turn = turns.iter().find(|turn| turn.number == number).ok_or("the session has no such turn");
            turn.and_then(|turn| grant.admits(session, turn))
                .map_err(|reason| CaptureError::Turn { turn: number, reason })?;
        }
        turns.retain(|turn| (from..=to).contains(&turn.number) && grant.admits(session, turn).is_ok());
        Ok(turns)
    }

    /// The packet of those turns, or of the ones among them with these keys. One that is too large has no text.
    pub(crate) fn packet(
        &self,
        grant: &Grant,
        session: &Session,
        (from, to): (u32, u32),
        keys: Option<&[String]>,
    ) -> Result<Packet> {
        let mut heads = self.admitted_heads(grant, session, from, to)?;
        heads.retain(|turn| keys.is_none_or(|keys| keys.contains(&turn.key)));
        let size = heads.iter().fold(Size::default(), Size::plus);
        let mut turns =
            if size.excess().is_none() { self.history.turns(session, from..=to)? } else { Vec::new() };
        turns.retain(|turn| heads.iter().any(|head| head.key == turn.head.key));
        let is_as_planned = keys.is_none_or(|keys| keys.len() == heads.len());
        if !is_as_planned || turns.iter().zip(&heads).any(|(turn, head)| turn.head != *head) {
            return Err(CaptureError::Turn {
                turn: from,
                reason: "its range changed while it was being read",
            });
        }

        let turn_ref = |head: &TurnHead| TurnRef {
            turn: head.number,
            key: head.key.clone(),
            digest: head.digest.clone(),
        };
        let (range, project) = (range_of(session, from, to), session.project.as_deref());
        let mut packet = self.bare_packet(range, heads.iter().map(turn_ref).collect(), project)?;
        (packet.size, packet.messages) = (size, turns.iter().flat_map(messages).collect());
        packet.reference = self.reference(grant, session, &packet)?;
        Ok(packet)
    }

    /// A packet that has its envelope, and no text yet.
    pub(crate) fn bare_packet(
        &self,
        range: Range,
        turns: Vec<TurnRef>,
        project: Option<&str>,
    ) -> Result<Packet> {
        let veil = || Dictionary::open(self.base)?.veil(project);
        Ok(Packet {
            range,
            reference: Reference::default(),
            size: Size::default(),
            turns,
            messages: Vec::new(),
            project: project.map(|id| self.history.project(id)).transpose()?.map(|project| project.reference),
            veil: self.base.settings()?.uses_aliases().then(veil).transpose()?,
            excerpt: None,
        })
    }
}

pub(crate) fn range_of(session: &Session, from_turn: u32, to_turn: u32) -> Range {
    Range { harness: session.harness.clone(), session_ref: session.session_ref.clone(), from_turn, to_turn }
}

/// An interrupted turn gives the human's text and no report.
pub(crate) fn messages(turn: &StoredTurn) -> Vec<Message> {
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
