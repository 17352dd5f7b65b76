//! Records and turns as they are shown. All text passes [`safe`] on its way in.

use jiff::Timestamp;
use serde::Serialize;
use terret_base::Result;
use terret_history::{Session, StoredTurn};
use terret_model::{Attribution, Confidence, Kind, Record, Role, Source, Status};
use terret_text::fence;

use crate::Recall;

/// A record, with where it came from.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "most fields are the record's")]
pub struct RecordCard {
    /// For `inspect_context_evidence`.
    pub reference: String,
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
    pub at: Option<Timestamp>,
    /// Its project, if that is not the one asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work_context: Option<String>,
    pub sources: Vec<SourceCard>,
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
}

pub(crate) const RECORD_PREFIX: &str = "record:";
pub(crate) const TURN_PREFIX: &str = "turn:";

pub(crate) fn turn_reference(session_ref: &str, turn: u32) -> String {
    format!("{TURN_PREFIX}{session_ref}:{turn}")
}

/// Text that can close no fence and move no cursor.
fn safe(text: &str) -> String {
    let printable = |c: char| if c.is_control() && c != '\n' && c != '\t' { '\u{fffd}' } else { c };
    fence::defuse(&text.replace("\r\n", "\n").chars().map(printable).collect::<String>())
}

pub(crate) fn one_line(text: &str) -> String {
    safe(text).replace('\n', " ")
}

fn to_the_second(time: Option<Timestamp>) -> Option<Timestamp> {
    Timestamp::from_second(time?.as_second()).ok()
}

impl Recall<'_> {
    pub(crate) fn record_card(&self, record: &Record) -> Result<RecordCard> {
        let status = self.freshness.as_it_stands(record.clone())?.status;
        let mut sources = Vec::new();
        for source in &record.sources {
            let card = match source {
                Source::File(file) => SourceCard::File { file: one_line(&file.path) },
                Source::Document(document) => SourceCard::File { file: one_line(&document.to_string()) },
                Source::Turn(source) => {
                    let now = self.history.turn_by_key(&source.turn_key)?;
                    // A copy moves to its parent session when that turns up.
                    let place = now.as_ref().map(|(session, turn)| (&session.session_ref, turn.head.number));
                    let (session_ref, turn) = place.unwrap_or((&source.session_ref, source.turn));
                    SourceCard::Turn { reference: turn_reference(session_ref, turn), role: source.role }
                }
            };
            if !sources.contains(&card) {
                sources.push(card);
            }
        }
        Ok(RecordCard {
            reference: format!("{RECORD_PREFIX}{}", record.id),
            kind: record.kind,
            statement: safe(&record.statement),
            status,
            unreviewed: record.status != Status::Approved,
            pinned: record.pinned,
            attribution: record.attribution,
            confidence: record.confidence,
            harness: record.harness.clone(),
            at: to_the_second(record.occurred_at),
            project: self.foreign_label(record.project.as_ref(), record.project_label.as_ref()),
            work_context: record.work_context.as_deref().map(safe),
            sources,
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
            reference: turn_reference(&session.session_ref, turn.head.number),
            harness: session.harness.clone(),
            at: to_the_second(turn.head.at.or(session.started_at)),
            project: self.foreign_label(session.project.as_ref(), session.project_label.as_ref()),
            user: safe(&excerpt(user.trim())),
            assistant: safe(&excerpt(&turn.assistant)),
            complete: turn.head.complete,
            note: None,
        }
    }
}
