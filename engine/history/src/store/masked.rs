//! The only form in which a turn reaches the store: masked, within its limits, and cut into passages.

use std::borrow::Cow;

use jiff::Timestamp;
use terret_core::{Lineage, Turn, digest};
use terret_text::{Analyzer, fence};

use crate::Details;
use crate::index::{self, Document};

const MESSAGE_BYTES: usize = 4 << 20;
const LINE_BYTES: usize = 4 << 10;
const LIST_ITEMS: usize = 2_000;
const CUT_MARK: &str = "\n[cut by terret]";

pub(crate) struct MaskedTurn {
    pub(crate) key: String,
    pub(crate) lineage: Lineage,
    pub(crate) at: Option<Timestamp>,
    pub(crate) reported_at: Option<Timestamp>,
    pub(crate) complete: bool,
    pub(crate) user: String,
    pub(crate) assistant: String,
    pub(crate) details: Details,
    pub(crate) details_json: String,
    pub(crate) digest: String,
    /// Changes with anything that is stored of it.
    pub(crate) version: String,
    /// The number that it had in the history that it was exported from.
    pub(crate) number: Option<u32>,
    pub(crate) document: Document,
}

impl MaskedTurn {
    pub(crate) fn new(harness: &str, turn: Turn, analyzer: &mut Analyzer) -> Self {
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

        let details = Details { answers, model, branch, files, commands, usage: turn.usage };
        let details_json = serde_json::to_string(&details).unwrap_or_default();
        let texts = index::texts(&user, &assistant, &details);
        let said = digest(texts.iter().filter(|(field, _)| field.is_said()).map(|(_, text)| text.as_bytes()));
        let times = [turn.at, turn.reported_at]
            .map(|time| time.map_or(0, |time| time.as_microsecond()).to_le_bytes());
        let flags = [turn.complete, turn.lineage == Lineage::Own].map(u8::from);
        let version =
            digest([said.as_bytes(), details_json.as_bytes(), times.as_flattened(), &flags])[..16].to_owned();
        let document = Document::new(analyzer, &user, &assistant, &details);
        Self {
            key: stored_key(harness, &turn.key),
            lineage: turn.lineage,
            at: turn.at,
            reported_at: turn.reported_at,
            complete: turn.complete,
            user,
            assistant,
            details,
            details_json,
            digest: said,
            version,
            number: None,
            document,
        }
    }

    pub(crate) fn asked_bytes(&self) -> usize {
        self.user.len()
            + self.details.answers.iter().map(|pair| pair.question.len() + pair.answer.len()).sum::<usize>()
    }

    /// Roughly what it takes in memory.
    pub(crate) fn weight(&self) -> usize {
        self.user.len()
            + self.assistant.len()
            + 2 * self.details_json.len()
            + self.document.weight()
            + size_of::<Self>()
    }
}

pub(crate) fn stored_key(harness: &str, key: &str) -> String {
    digest([harness, key])
}

pub(crate) fn mask_line(text: &mut String) {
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
