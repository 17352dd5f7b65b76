//! Changing records, and what waits for the user's look.

use jiff::{SignedDuration, Timestamp};
use terret_base::Result;
use terret_core::Host;
use terret_hub::{HubError, Written};
use terret_model::{Action, Change, Origin, ProjectRef, Record, Status};
use terret_text::{DateError, Dates, Query};

use crate::Memory;

/// Below this share of the best score, a record has only a common word with the statement.
const CLOSE_SHARE: f64 = 0.15;

/// That on which the clocks go back.
const LONGEST_DAY: SignedDuration = SignedDuration::from_hours(25);

/// Why a record waits for review, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It is doubted, or another record contradicts it.
    Disputed,
    /// A source has changed.
    Stale,
    /// An agent has corrected it.
    Corrected,
    /// It is not recalled until it is approved.
    Candidate,
    /// It is old enough to ask whether it still holds.
    Old,
    /// Only a model has vouched for it.
    Unreviewed,
}

impl Doubt {
    /// That of a record as it stands, if there is one.
    pub fn about(record: &Record, now: Timestamp) -> Option<Self> {
        match record.status {
            _ if record.author.is_some() => None,
            Status::Disputed => Some(Self::Disputed),
            Status::Contextual if !record.disputes.is_empty() => Some(Self::Disputed),
            Status::Stale => Some(Self::Stale),
            Status::Candidate => Some(Self::Candidate),
            Status::Approved | Status::Contextual if record.corrected_by_agent => Some(Self::Corrected),
            _ if record.needs_recheck(now) => Some(Self::Old),
            Status::Contextual => Some(Self::Unreviewed),
            _ => None,
        }
    }

    /// Its word.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Disputed => "disputed",
            Self::Stale => "stale",
            Self::Corrected => "corrected",
            Self::Candidate => "candidate",
            Self::Old => "old",
            Self::Unreviewed => "unreviewed",
        }
    }
}

impl Memory {
    /// Up to two ids that start so.
    pub fn ids_starting(&self, start: &str) -> Result<Vec<String>> {
        self.hub().ids_starting(start)
    }

    /// Changes a record. Secrets in the new texts are masked.
    pub fn change(&mut self, mut change: Change, host: &Host) -> Result<Written, HubError> {
        let record = self.hub().record(&change.id)?.ok_or(HubError::NoRecord)?;
        change.texts_mut().for_each(|text| *text = terret_redact::mask(text.trim()).into_owned());
        self.hide_names(change.texts_mut(), &mut unlabelled(record.project))?;
        let written = self.authority.change(change, host)?;
        Ok(self.shown(written))
    }

    /// Approves a record on the user's word, with its sources as they were, and without the network. `None` if
    /// there is no such record.
    pub fn approve(&mut self, id: &str, now: Timestamp) -> Result<Option<Written>, HubError> {
        let Some(record) = self.hub().record(id)? else { return Ok(None) };
        let mut change = Change::new(id, Action::Approve(None), Origin::User);
        change.version_id = Some(record.version_id);
        Ok(Some(self.shown(self.authority.change_later(change, now)?)))
    }

    /// Up to `limit` recalled records of its project that share the rarest words with this one.
    pub fn closest(&self, record: &Record, limit: usize) -> Result<Vec<Record>> {
        let Ok(query) = Query::parse_verbatim(&record.statement) else { return Ok(Vec::new()) };
        let found = self.find(&query, record.project.as_deref())?;
        let floor = found.first().map_or(0.0, |(_, best)| best * CLOSE_SHARE);
        let close = found.into_iter().filter(|(other, score)| other.id != record.id && *score >= floor);
        Ok(close.map(|(other, _)| other).take(limit).collect())
    }
}

/// The time that a correction names: an RFC 3339 time, or a day of the user's. The error goes on from the
/// argument's name.
pub fn past_time(text: &str, host: &Host) -> Result<Timestamp, String> {
    let unknown = || "must be a day such as 2026-11-02, or an RFC 3339 time".to_owned();
    let span = Dates::span(text, host).map_err(|why| {
        if why == DateError::Unknown { unknown() } else { format!("cannot be used: {why}") }
    })?;
    let length = span.end.duration_since(span.start);
    if length > LONGEST_DAY {
        Err(unknown())
    } else if span.start > host.now() {
        Err("lies in the future".to_owned())
    } else {
        // Noon is on the same day in most other zones.
        Ok((span.start + length / 2).min(host.now()))
    }
}

/// A project whose label is not being sent.
pub(crate) fn unlabelled(project: Option<String>) -> ProjectRef {
    ProjectRef { id: project.unwrap_or_default(), label: String::new(), origin_hash: None }
}
