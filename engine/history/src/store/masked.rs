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
    /// A hash of what was said, as the present rules mask it.
    pub(crate) digest: String,
    /// Changes with anything that is stored of it.
    pub(crate) version: String,
    /// The number that it had in the history that it was exported from.
    pub(crate) number: Option<u32>,
    pub(crate) document: Document,
}

impl MaskedTurn {
    pub(crate) fn new(harness: &str, turn: Turn, analyzer: &mut Analyzer) -> Self {
        let Turn { mut user, mut assistant, answers, mut files, mut commands, model, branch, .. } = turn;
        if let Cow::Owned(without_recall) = fence::strip(&user) {
            user = without_recall;
        }
        files.truncate(LIST_ITEMS);
        commands.truncate(LIST_ITEMS);
        let mut details =
            Details { answers, model, thinking: turn.thinking, branch, files, commands, usage: turn.usage };
        mask_turn(&mut user, &mut assistant, &mut details);

        let details_json = serde_json::to_string(&details).unwrap_or_default();
        let said = text_digest(&said(&user, &assistant, &details));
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
        asked_bytes(&self.user, &self.details)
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

pub(super) fn asked_bytes(user: &str, details: &Details) -> usize {
    user.len() + details.answers.iter().map(|pair| pair.question.len() + pair.answer.len()).sum::<usize>()
}

/// The request, the questions and answers, and the report.
pub(super) fn said<'a>(user: &'a str, assistant: &'a str, details: &'a Details) -> Vec<Cow<'a, str>> {
    let texts = index::texts(user, assistant, details).into_iter();
    texts.filter(|(field, _)| field.is_said()).map(|(_, text)| text).collect()
}

pub(super) fn text_digest(said: &[Cow<str>]) -> String {
    digest(said.iter().map(|text| text.as_bytes()))
}

/// Masks and cuts every text of a turn.
pub(super) fn mask_turn(user: &mut String, assistant: &mut String, details: &mut Details) {
    let Details { answers, model, thinking, branch, files, commands, usage: _ } = details;
    for pair in &mut *answers {
        mask(&mut pair.question, MESSAGE_BYTES);
        mask(&mut pair.answer, MESSAGE_BYTES);
        pair.answer = terret_redact::mask_answer(&pair.question, &pair.answer).into();
    }
    [user, assistant].into_iter().for_each(|text| mask(text, MESSAGE_BYTES));
    let of_commands = commands
        .iter_mut()
        .flat_map(|run| [&mut run.command].into_iter().chain(&mut run.error).chain(&mut run.changed_before));
    files
        .iter_mut()
        .map(|file| &mut file.path)
        .chain(of_commands)
        .chain(model)
        .chain(thinking)
        .chain(branch)
        .for_each(mask_line);
}

pub(crate) fn mask_message(text: &mut String) {
    mask(text, MESSAGE_BYTES);
}

pub(crate) fn mask_line(text: &mut String) {
    mask(text, LINE_BYTES);
}

/// A text that was cut before is not cut again.
fn mask(text: &mut String, limit: usize) {
    let is_long = |text: &str| text.len() > limit + CUT_MARK.len();
    let masked = terret_redact::mask_start(text, if is_long(text) { limit } else { text.len() });
    if is_long(text) || is_long(&masked) {
        *text = [&masked[..masked.floor_char_boundary(limit)], CUT_MARK].concat();
    } else if let Cow::Owned(masked) = masked {
        *text = masked;
    }
}
