//! What can be asked: the arguments of `get_work_context`, and the flags of `terret context`.

use std::ops::Range;

use jiff::Timestamp;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use terret_core::Host;
use terret_memory::Freshness;
use terret_model::{Area, Kind, Origin, Record, Status};
use terret_text::Dates;

use crate::{Budget, ContextError};

/// Whether to rank by a question, or to list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The records and turns that match, best first.
    #[default]
    Search,
    /// Every record that passes the filters: the pinned, and then the latest first.
    Inventory,
}

/// How much to say of each item.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// 30 short cards, and at most 60.
    #[default]
    Compact,
    /// 8 cards with all their fields and longer excerpts.
    Full,
}

/// One request. docs/recall.md explains each field.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(missing_docs, reason = "they are the tool's arguments")]
pub struct Question {
    #[serde(deserialize_with = "or_default")]
    pub question: String,
    #[serde(deserialize_with = "one_or_many")]
    pub query: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub mode: Mode,
    #[serde(deserialize_with = "or_default")]
    pub detail: Detail,
    pub limit: Option<usize>,
    pub budget: Option<usize>,
    #[serde(deserialize_with = "one_or_many")]
    pub area: Vec<Area>,
    #[serde(deserialize_with = "one_or_many")]
    pub kind: Vec<Kind>,
    #[serde(deserialize_with = "one_or_many")]
    pub origin: Vec<Origin>,
    #[serde(deserialize_with = "one_or_many")]
    pub status: Vec<Status>,
    #[serde(deserialize_with = "or_default")]
    pub since: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub until: Option<String>,
    pub min_score: Option<f64>,
    #[serde(deserialize_with = "or_default")]
    pub include_background: bool,
    /// It is no part of the request that it continues.
    #[serde(deserialize_with = "or_default", skip_serializing)]
    pub cursor: Option<String>,
}

/// Some models fill every argument, with null or an empty text where they mean none.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(input: D) -> Result<T, D::Error> {
    match Value::deserialize(input)? {
        value if value.is_null() || value == "" => Ok(T::default()),
        value => serde_json::from_value(value).map_err(D::Error::custom),
    }
}

fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let values = match or_default(input)? {
        Value::Null => Vec::new(),
        Value::Array(values) => values,
        value => vec![value],
    };
    serde_json::from_value(values.into()).map_err(D::Error::custom)
}

/// A question whose arguments have been checked.
pub(crate) struct Checked<'a> {
    pub(crate) asked: &'a Question,
    pub(crate) limit: usize,
    pub(crate) budget: usize,
    pub(crate) since: Option<Timestamp>,
    pub(crate) until: Option<Timestamp>,
}

impl Question {
    /// The most cards in one answer.
    pub const CARDS: usize = 60;

    pub(crate) fn check(&self, host: &Host) -> Result<Checked<'_>, ContextError> {
        if self.mode == Mode::Search
            && self.query.iter().chain([&self.question]).all(|text| text.trim().is_empty())
        {
            return Err(ContextError::EmptyQuestion);
        }
        if self.min_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            return Err(ContextError::MinScore);
        }
        if let Some(status) = self.status.iter().find(|status| !status.is_recalled()) {
            return Err(ContextError::Status(*status));
        }
        let (usual, most) = if self.detail == Detail::Full { (8, 8) } else { (30, Self::CARDS) };
        let limit = self.limit.unwrap_or(usual);
        if !(1..=most).contains(&limit) {
            return Err(ContextError::Limit(most));
        }
        let span = |name, text: &Option<String>| -> Result<Option<Range<Timestamp>>, _> {
            text.as_deref()
                .map(|text| Dates::span(text, host).map_err(|why| ContextError::Date(name, why)))
                .transpose()
        };
        let since = span("since", &self.since)?.map(|span| span.start);
        let until = span("until", &self.until)?.map(|span| span.end);
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            return Err(ContextError::Backwards);
        }
        let usual = if self.mode == Mode::Inventory { Budget::INVENTORY } else { Budget::CONTEXT };
        Ok(Checked {
            asked: self,
            limit,
            budget: self.budget.map_or(Ok(usual), Budget::new)?.0,
            since,
            until,
        })
    }
}

impl Checked<'_> {
    /// Whether a record passes the filters. A preference is background, unless its kind is asked for.
    pub(crate) fn admits(&self, record: &Record, freshness: &Freshness) -> bool {
        fn allows<T: PartialEq>(wanted: &[T], value: T) -> bool {
            wanted.is_empty() || wanted.contains(&value)
        }
        let Question { area, kind, origin, status, include_background, .. } = self.asked;
        let present_status =
            || freshness.as_it_stands(record.clone()).map_or(record.status, |now| now.status);
        allows(area, record.area)
            && allows(kind, record.kind)
            && allows(origin, record.origin)
            && (record.kind != Kind::Preference || *include_background || !kind.is_empty())
            && self.since.is_none_or(|since| record.occurred_at >= Some(since))
            && self.until.is_none_or(|until| record.occurred_at.is_some_and(|at| at < until))
            && (status.is_empty() || status.contains(&present_status()))
    }

    /// A turn has no area, kind, origin or status, so a filter on one leaves turns out.
    pub(crate) fn takes_turns(&self) -> bool {
        let Question { mode, area, kind, origin, status, .. } = self.asked;
        *mode == Mode::Search && area.is_empty() && kind.is_empty() && origin.is_empty() && status.is_empty()
    }
}
