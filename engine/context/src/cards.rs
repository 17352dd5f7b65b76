//! Records and turns as they are shown. All text passes [`safe`] on its way in.

use jiff::Timestamp;
use serde::Serialize;
use terret_base::Result;
use terret_history::{Session, StoredTurn};
use terret_model::{Area, Attribution, Confidence, Kind, Origin, Record, Role, Source, Status};
use terret_text::fence::{one_line, safe};

use crate::Recall;

/// The most sources on a compact card, and on a full one.
const COMPACT_SOURCES: usize = 3;
const SOURCES: usize = 12;

/// Why an item is in an answer to a question, and what it costs there.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// Why it was chosen.
    #[serde(skip_serializing_if = "is_default")]
    pub why: String,
    /// The share of the question that it covers, from 0 to 1.
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<f64>,
    /// The tokens that it takes.
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: Option<usize>,
}

impl Choice {
    pub(crate) fn new(why: &str, score: Option<f64>) -> Self {
        Self { why: one_line(why), score: score.map(rounded), tokens: None }
    }
}

/// A score as it is shown, so that one that is copied into `minScore` keeps its item.
pub(crate) fn rounded(score: f64) -> f64 {
    (score * 100.0).round() / 100.0
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A record, with where it came from.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "most fields are the record's")]
pub struct RecordCard {
    /// For `inspect_context_evidence`.
    pub reference: String,
    /// For the tools that change a record.
    pub version_id: String,
    pub kind: Kind,
    pub statement: String,
    /// `stale` also when a source has changed or gone since.
    pub status: Status,
    /// The user has not approved it. A model does not know that `contextual` means this.
    pub unreviewed: bool,
    #[serde(skip)]
    pub(crate) pinned: bool,
    pub attribution: Attribution,
    pub confidence: Confidence,
    pub harness: Option<String>,
    /// The teammate whose record it is. `attribution` then speaks of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip)]
    pub(crate) is_typed: bool,
    pub at: Option<Timestamp>,
    /// Its project, if that is not the one asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<String>,
    pub sources: Vec<SourceCard>,
    /// How many further sources it has.
    #[serde(skip_serializing_if = "is_default")]
    pub more_sources: usize,
    /// The records that it replaces, the newer first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<RecordCard>,
    /// The reference of the record that replaces it, where it is inspected alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// The records that cannot hold together with it, the newer first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disputes: Vec<RecordCard>,
    /// How many other records say the same.
    #[serde(skip_serializing_if = "is_default")]
    pub copies: usize,
    /// How many of it and its copies stand on their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub independent_sources: Option<usize>,
    #[serde(flatten)]
    pub choice: Choice,
}

/// What supports a record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum SourceCard {
    Turn { reference: String, role: Role },
    File { file: String },
}

/// A past turn, or the parts of it that matter.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TurnCard {
    /// For `inspect_context_evidence`.
    pub reference: String,
    /// The harness that held the session.
    pub harness: String,
    /// When it was asked.
    pub at: Option<Timestamp>,
    /// Its project, if that is not the one asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// What the user said, with their answers to questions.
    pub user: String,
    /// What the assistant reported.
    pub assistant: String,
    /// The assistant finished.
    pub complete: bool,
    /// What was done in it that bears on the question: a file that it changed, or an error and its fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The files of the checkout that it changed.
    #[serde(skip)]
    pub(crate) changed: Vec<String>,
    /// Why it is here, and what it costs.
    #[serde(flatten)]
    pub choice: Choice,
}

pub(crate) const RECORD_PREFIX: &str = "record:";
pub(crate) const TURN_PREFIX: &str = "turn:";

/// What a reference is signed for.
pub(crate) const REFERENCE: &str = "reference";

fn to_the_second(time: Option<Timestamp>) -> Option<Timestamp> {
    Timestamp::from_second(time?.as_second()).ok()
}

impl Recall<'_> {
    pub(crate) fn record_reference(&self, id: &str) -> String {
        self.signer.sign(&format!("{RECORD_PREFIX}{id}"), REFERENCE)
    }

    pub(crate) fn turn_reference(&self, session_ref: &str, turn: u32) -> String {
        self.signer.sign(&format!("{TURN_PREFIX}{session_ref}:{turn}"), REFERENCE)
    }

    /// A compact card.
    pub(crate) fn record_card(&self, record: &Record) -> Result<RecordCard> {
        self.card_with_sources(record, COMPACT_SOURCES)
    }

    pub(crate) fn full_card(&self, record: &Record) -> Result<RecordCard> {
        Ok(RecordCard {
            work_context: record.work_context.as_deref().map(safe),
            title: record.title.as_deref().map(one_line),
            area: Some(record.area),
            origin: Some(record.origin),
            entities: record.entities.iter().map(|entity| one_line(entity)).collect(),
            ..self.card_with_sources(record, SOURCES)?
        })
    }

    fn card_with_sources(&self, record: &Record, most: usize) -> Result<RecordCard> {
        let status = self.freshness.as_it_stands(record.clone())?.status;
        let mut sources = Vec::new();
        for source in &record.sources {
            let card = match source {
                Source::File(file) => SourceCard::File { file: one_line(&file.path) },
                Source::Document(document) => SourceCard::File { file: one_line(&document.to_string()) },
                Source::Turn(source) => {
                    let now = self
                        .history()
                        .map(|history| history.turn_by_key(&source.turn_key))
                        .transpose()?
                        .flatten();
                    // A copy moves to its parent session when that turns up.
                    let place = now.as_ref().map(|(session, turn)| (&session.session_ref, turn.head.number));
                    let (session_ref, turn) = place.unwrap_or((&source.session_ref, source.turn));
                    SourceCard::Turn { reference: self.turn_reference(session_ref, turn), role: source.role }
                }
            };
            if !sources.contains(&card) {
                sources.push(card);
            }
        }
        Ok(RecordCard {
            reference: self.record_reference(&record.id),
            version_id: record.version_id.clone(),
            kind: record.kind,
            statement: safe(&record.statement),
            status,
            unreviewed: record.status != Status::Approved,
            pinned: record.pinned,
            attribution: record.attribution,
            confidence: record.confidence,
            harness: record.harness.as_deref().map(one_line),
            author: record.author.as_deref().map(one_line),
            is_typed: record.origin == Origin::User,
            at: to_the_second(record.occurred_at),
            project: self.foreign_label(record.project.as_ref(), record.project_label.as_ref()),
            work_context: None,
            title: None,
            area: None,
            origin: None,
            entities: Vec::new(),
            more_sources: sources.drain(most.min(sources.len())..).count(),
            sources,
            supersedes: Vec::new(),
            superseded_by: None,
            disputes: Vec::new(),
            copies: 0,
            independent_sources: None,
            choice: Choice::default(),
        })
    }

    /// `excerpt` chooses what to keep of each side's text.
    pub(crate) fn turn_card(
        &self,
        session: &Session,
        turn: &StoredTurn,
        excerpt: impl Fn(&str) -> String,
    ) -> TurnCard {
        let answers = turn
            .details
            .answers
            .iter()
            .map(|pair| format!("\n(asked \"{}\") {}", pair.question, pair.answer));
        let user = turn.user.clone() + &answers.collect::<String>();
        TurnCard {
            reference: self.turn_reference(&session.session_ref, turn.head.number),
            harness: session.harness.clone(),
            at: to_the_second(turn.head.at.or(session.started_at)),
            project: self.foreign_label(session.project.as_ref(), session.project_label.as_ref()),
            user: safe(&excerpt(user.trim())),
            assistant: safe(&excerpt(&turn.assistant)),
            complete: turn.head.complete,
            note: None,
            changed: turn
                .details
                .files
                .iter()
                .filter(|file| file.changed)
                .filter_map(|file| Some(self.inside_checkout(&file.path)?.to_owned()))
                .collect(),
            choice: Choice::default(),
        }
    }
}
