//! The shape of an answer.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cards::is_default;
use crate::{BackgroundCard, ProjectName, RecordCard, TurnCard};

/// What is known about a question.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Context {
    /// How to treat what follows.
    pub notice: &'static str,
    /// The name of the base that answers.
    pub base: String,
    /// The project asked about.
    pub project: ProjectName,
    /// The records, the best first.
    pub records: Vec<RecordCard>,
    /// The past turns, the latest first.
    pub turns: Vec<TurnCard>,
    /// How the user likes to work, if that was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub background: Vec<BackgroundCard>,
    /// The files that the records and turns point at.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// What was searched, and what was left out.
    pub coverage: Coverage,
}

impl Context {
    /// The reference of each item, and of the records beneath it.
    pub(crate) fn references(&self) -> Vec<&str> {
        let records = self
            .records
            .iter()
            .flat_map(|card| [card].into_iter().chain(&card.supersedes).chain(&card.disputes));
        let background = self.background.iter().filter_map(|card| card.reference.as_ref());
        let turns = self.turns.iter().map(|card| &card.reference);
        records.map(|card| &card.reference).chain(background).chain(turns).map(String::as_str).collect()
    }
}

/// What was searched, and what was left out.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Coverage {
    /// What was searched.
    pub searched: Searched,
    /// Other projects were searched too.
    pub across_projects: bool,
    /// The most tokens that the answer may take.
    pub budget: usize,
    /// The matches that are still to come.
    pub omitted: usize,
    /// What was left out, by cause.
    pub cut: Cut,
    /// The matching records of each area.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub areas: BTreeMap<&'static str, AreaCount>,
    /// With the same request, this gives the matches that are still to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// A model ordered the records.
    #[serde(skip_serializing_if = "is_default")]
    pub reranked: bool,
    /// History was still being indexed.
    pub index_behind: bool,
    /// How fresh the records are, if they are a copy of a served hub's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replica: Option<terret_memory::Replica>,
    /// What an empty answer means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

/// What was searched.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Searched {
    /// How many records.
    pub records: usize,
    /// Whether past turns were.
    pub history: bool,
    /// How many of the records were compared by meaning, if the user has chosen a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_meaning: Option<usize>,
    /// That model could not be loaded, so only words were compared.
    #[serde(skip_serializing_if = "is_default")]
    pub model_failed: bool,
}

/// How many items were left out, by cause.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct Cut {
    /// They did not fit in the budget.
    #[serde(skip_serializing_if = "is_default")]
    pub budget: usize,
    /// There were as many cards as allowed.
    #[serde(skip_serializing_if = "is_default")]
    pub limit: usize,
    /// They cover too little of the question.
    #[serde(skip_serializing_if = "is_default")]
    pub weak: usize,
    /// They are records that a filter keeps out, or background that was not asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub filters: usize,
}

/// The records of one area.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct AreaCount {
    /// How many match.
    pub matched: usize,
    /// How many of them this answer holds.
    pub shown: usize,
}
