//! The rules for ids and keys, which terret's own client always meets. A hub trusts no client.

use crate::validate::Rules;
use crate::{Delivery, Holding, Invalid, ProjectRef, Record, Source};

const NAME_BYTES: usize = 128;
const LABEL_CHARACTERS: usize = 120;

/// Far more than any packet has.
const ITEMS: usize = 2_000;

/// Checks ids, keys and refs, which hold no text.
pub fn check_ids<'a>(field: &str, ids: impl IntoIterator<Item = &'a String>) -> Result<(), Invalid> {
    let mut rules = Rules::default();
    rules.ids(field, ids);
    rules.finish()
}

impl Rules {
    fn ids<'a>(&mut self, field: &str, ids: impl IntoIterator<Item = &'a String>) {
        let is_id = |id: &String| {
            id.len() <= NAME_BYTES
                && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
                // A hash is the usual case, and the search for secrets is not free.
                && (id.bytes().all(|byte| byte.is_ascii_hexdigit()) || !terret_redact::has_secret(id))
        };
        self.require(
            ids.into_iter().all(is_id),
            field,
            "must be an id of up to 128 letters, digits and -_.:",
        );
    }

    fn turns(&mut self, turns: &[crate::TurnRef]) {
        self.count("turns", turns.len(), ITEMS);
        self.ids("a turn's key or digest", turns.iter().flat_map(|turn| [&turn.key, &turn.digest]));
        let keys: std::collections::HashSet<_> = turns.iter().map(|turn| &turn.key).collect();
        self.require(keys.len() == turns.len(), "turns", "must each have a key of their own");
    }
}

/// A label is a folder's name, which its user cannot well change to suit a hub. So it is mended, not refused.
pub fn clean_label(label: &str) -> String {
    let name = label.rsplit(['/', '\\']).next().unwrap_or_default();
    terret_redact::mask(name).chars().filter(|c| !c.is_control()).take(LABEL_CHARACTERS).collect()
}

impl ProjectRef {
    /// Checks its ids.
    pub fn check_envelope(&self) -> Result<(), Invalid> {
        let mut rules = Rules::default();
        rules.require(!self.id.is_empty(), "the project's id", "is empty");
        rules.ids("the project's id or origin", std::iter::once(&self.id).chain(&self.origin_hash));
        rules.finish()
    }
}

impl Holding {
    /// Checks its ids.
    pub fn check_envelope(&self) -> Result<(), Invalid> {
        let mut rules = Rules::default();
        rules.ids("receiptId", [&self.receipt_id]);
        rules.turns(&self.turns);
        rules.finish()
    }
}

impl Delivery {
    /// Checks all that [`validate`](Self::validate) takes on trust.
    pub fn check_envelope(&self) -> Result<(), Invalid> {
        let (payload, mut rules) = (&self.payload, Rules::default());
        rules.ids("harness or sessionRef", [&payload.harness, &payload.session_ref]);
        rules.turns(&self.turns);
        rules.count("messages", self.messages.len(), ITEMS);
        let cited = payload.evidence.iter().flat_map(|item| &item.sources).map(|source| &source.locator);
        rules.ids("a locator", self.messages.iter().map(|message| &message.locator).chain(cited));
        rules.count("related", self.related.len(), ITEMS);
        rules.ids("related", &self.related);
        if let Some(replaces) = &self.replaces {
            rules.count("replaces", replaces.receipts.len() + replaces.gone_turns.len(), ITEMS);
            rules.ids("replaces", replaces.receipts.iter().chain(&replaces.gone_turns));
        }
        let passages = self.document.iter().flat_map(|own| &own.support).map(|own| own.passages.len());
        rules.count("passages", passages.max().unwrap_or(0), ITEMS);
        rules.finish()
    }
}

impl Record {
    /// Checks all that [`validate`](Self::validate) takes on trust.
    pub fn check_envelope(&self) -> Result<(), Invalid> {
        let mut rules = Rules::default();
        rules.ids(
            "the record's id, project or harness",
            self.project.iter().chain(&self.harness).chain([&self.id]),
        );
        rules.count("disputes", self.disputes.len(), ITEMS);
        rules.ids("a link", self.supersedes.iter().chain(&self.superseded_by).chain(&self.disputes));
        for source in &self.sources {
            match source {
                Source::Turn(turn) => rules.ids(
                    "a source",
                    [&turn.harness, &turn.session_ref, &turn.locator, &turn.turn_key, &turn.turn_digest],
                ),
                Source::File(file) => rules.ids("a source's hash", [&file.hash]),
                Source::Document(document) => {
                    rules.ids("a source", [&document.document_ref, &document.chunk_key]);
                    rules.count("passages", document.passages.len(), ITEMS);
                    rules.name("a document's name", &document.name);
                }
            }
        }
        rules.finish()
    }
}
