//! The only form in which a turn reaches the store: masked, within its limits, and cut into passages.

use std::borrow::Cow;

use jiff::Timestamp;
use terret_core::{Lineage, Turn, digest};
use terret_text::{Analyzer, Passage, fence};

use crate::{Details, index};

const MESSAGE_BYTES: usize = 4 << 20;
const LINE_BYTES: usize = 4 << 10;
const LIST_ITEMS: usize = 2_000;
const CUT_MARK: &str = "\n[cut by terret]";

pub(super) struct MaskedTurn {
    pub(super) key: String,
    pub(super) lineage: Lineage,
    pub(super) at: Option<Timestamp>,
    pub(super) reported_at: Option<Timestamp>,
    pub(super) complete: bool,
    pub(super) user: String,
    pub(super) assistant: String,
    pub(super) details: Details,
    pub(super) digest: String,
    pub(super) passages: Vec<Passage>,
}

impl MaskedTurn {
    pub(super) fn new(harness: &str, turn: Turn, analyzer: &mut Analyzer) -> Self {
        let Turn {
            mut user, mut assistant, mut answers, mut files, mut commands, mut model, mut branch, ..
        } = turn;
        if let Cow::Owned(without_recall) = fence::strip(&user) {
            user = without_recall;
        }
        files.truncate(LIST_ITEMS);
        commands.truncate(LIST_ITEMS);
        for answer in &mut answers {
            answer.answer = terret_redact::mask_answer(&answer.question, &answer.answer).into();
        }
        let messages = answers.iter_mut().flat_map(|pair| [&mut pair.question, &mut pair.answer]);
        messages.chain([&mut user, &mut assistant]).for_each(|text| mask(text, MESSAGE_BYTES));
        let lines = files.iter_mut().map(|file| &mut file.path).chain(commands.iter_mut().flat_map(|run| {
            [&mut run.command].into_iter().chain(&mut run.error).chain(&mut run.changed_before)
        }));
        lines.chain(&mut model).chain(&mut branch).for_each(mask_line);

        let messages = index::messages(&user, &answers, &assistant);
        let (digest, passages) =
            (digest(messages.iter().map(|(_, text)| text)), index::passages(analyzer, &messages));
        Self {
            key: stored_key(harness, &turn.key),
            lineage: turn.lineage,
            at: turn.at,
            reported_at: turn.reported_at,
            complete: turn.complete,
            user,
            assistant,
            details: Details { answers, model, branch, files, commands, usage: turn.usage },
            digest,
            passages,
        }
    }

    pub(super) fn asked_bytes(&self) -> usize {
        self.user.len()
            + self.details.answers.iter().map(|pair| pair.question.len() + pair.answer.len()).sum::<usize>()
    }

    /// Roughly what it takes in memory.
    pub(super) fn weight(&self) -> usize {
        let commands: usize = self.details.commands.iter().map(|run| run.command.len()).sum();
        2 * (self.asked_bytes() + self.assistant.len()) + commands + size_of::<Self>()
    }
}

pub(super) fn stored_key(harness: &str, key: &str) -> String {
    digest([harness, key])
}

pub(super) fn mask_line(text: &mut String) {
    mask(text, LINE_BYTES);
}

/// Masks first, so that a cut cannot leave half a secret that no rule knows.
fn mask(text: &mut String, limit: usize) {
    if let Cow::Owned(masked) = terret_redact::mask(text) {
        *text = masked;
    }
    if text.len() > limit {
        *text = format!("{}{CUT_MARK}", &text[..text.floor_char_boundary(limit)]);
    }
}
