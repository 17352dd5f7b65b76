//! A chunk's packet, and the rules on whose word its items are. They hold whatever the model says.

use std::cell::RefCell;

use serde_json::{Value, json};
use terret_documents::{Chunk, Passage};
use terret_model::{Attribution, Confidence, DocumentEnvelope, Evidence, Invalid, Payload, Support, TurnRef};

use super::{Document, survey};
use crate::packet::Wrapped;
use crate::plan::Due;
use crate::subject::Subject;
use crate::{Capture, CaptureError, Grant, Packet, Result};

/// The ref and chunks of the file that was read last, so that a long one is not parsed for each chunk.
pub(crate) type LastRead = RefCell<(String, Vec<Chunk>)>;

/// What a chunk's packet has in place of messages.
#[derive(Debug, Clone)]
pub(crate) struct Excerpt {
    pub(crate) name: String,
    chunks: usize,
    pub(crate) passages: Vec<Passage>,
    /// The ways in which the user's name is written.
    user: Vec<String>,
}

impl Excerpt {
    pub(crate) fn input(&self, packet: &Packet) -> Value {
        let passage = |(number, passage): (u32, &Passage)| {
            let mut fields = json!({ "number": number, "text": passage.text });
            if let Some(speaker) = &passage.speaker {
                fields["speaker"] = json!(speaker);
            }
            fields
        };
        let mut input = json!(packet.reference);
        input["document"] = json!(self.name);
        (input["chunk"], input["chunks"]) = (json!(packet.range.from_turn), json!(self.chunks));
        input["user"] = json!(self.user);
        input["passages"] = (1..).zip(&self.passages).map(passage).collect();
        input
    }

    /// A model's answer in its envelope. It is not yet validated.
    pub(crate) fn wrap_answer(&self, packet: &Packet, answer: &str) -> Result<Wrapped, Invalid> {
        let (mut payload, cited) =
            Payload::parse_document_answer(answer, &packet.range, self.passages.len())?;
        let support =
            payload.evidence.iter_mut().zip(cited).map(|(item, cited)| self.judge(item, cited)).collect();
        let mut wrapped = packet.wrap(payload)?;
        wrapped.delivery.document =
            wrapped.delivery.document.map(|document| DocumentEnvelope { support, ..document });
        Ok(wrapped)
    }

    fn judge(&self, item: &mut Evidence, passages: Vec<u32>) -> Support {
        let mut cited = passages.iter().filter_map(|&number| self.passages.get(number as usize - 1));
        let shows_user = cited.any(|passage| self.user.iter().any(|name| passage.is_of(name)));
        let attribution = match item.attribution {
            Some(Attribution::User) if shows_user => Attribution::User,
            Some(Attribution::Other) => Attribution::Other,
            _ => Attribution::Unknown,
        };
        let confidence = match item.confidence {
            None | Some(Confidence::Inferred) => Confidence::Inferred,
            // Only the user verifies, and no assistant reports here.
            Some(_) => Confidence::Stated,
        };
        let candidate =
            passages.is_empty() || attribution == Attribution::Unknown || confidence == Confidence::Inferred;
        (item.attribution, item.confidence) = (Some(attribution), Some(confidence));
        // What is not recalled itself must not bury what is.
        item.supersedes.take_if(|_| candidate);
        Support { passages, candidate }
    }
}

impl Capture<'_> {
    pub(crate) fn chunk_packet(
        &self,
        grant: &Grant,
        document: &Document,
        due: &Due,
        last_read: &LastRead,
    ) -> Result<Packet> {
        let changed =
            || CaptureError::Turn { turn: due.from, reason: "its file changed while it was being read" };
        if !document.file.is_unchanged() {
            return Err(changed());
        }
        if last_read.borrow().0 != document.reference {
            last_read.replace((document.reference.clone(), document.file.chunks().map_err(|_| changed())?));
        }
        let chunks = &last_read.borrow().1;
        let chunk = chunks.iter().find(|chunk| due.keys.contains(&survey::key(chunk))).ok_or_else(changed)?;
        let excerpt = Excerpt {
            name: terret_redact::mask(&document.file.name).into_owned(),
            chunks: chunks.len(),
            passages: chunk.passages.clone(),
            user: self.base.settings()?.profile_names().map(Into::into).collect(),
        };
        let turn = TurnRef { turn: due.from, key: survey::key(chunk), digest: chunk.key.clone() };
        let project = grant.sole_project().map(String::as_str);
        let mut packet = self.bare_packet(Subject::Document(document).range(due), vec![turn], project)?;
        packet.excerpt = Some(excerpt);
        packet.reference = self.reference_after(&[], project, &packet)?;
        Ok(packet)
    }
}
