//! Counts the signals in granted turns.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Serialize;
use terret_base::{Base, Result};
use terret_history::History;
use terret_memory::Memory;
use terret_model::{Area, Record};

use crate::signals::{self, SIGNALS};
use crate::{Dimension, Observed, ObservedTurn};

/// How many of the latest granted sessions are read.
pub const SESSIONS: usize = 500;

/// How the user works with agents. It holds nothing that they wrote.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Profile {
    /// The sessions that were read.
    pub sessions: usize,
    /// Older granted sessions were left out.
    pub is_cut: bool,
    /// All ten dimensions.
    pub dimensions: Vec<Evidence>,
    /// By the areas of each session's records.
    pub by_area: Vec<Group>,
    /// By the model that worked on each turn.
    pub by_model: Vec<Group>,
    /// By each turn's thinking level.
    pub by_thinking: Vec<Group>,
}

/// A dimension's score, with what it rests on.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "DimensionEvidence")]
#[non_exhaustive]
pub struct Evidence {
    /// The score.
    #[serde(flatten)]
    pub score: Score,
    /// What the signal says, in fixed words. `None` without evidence.
    pub statement: Option<&'static str>,
    /// The sessions that show it, the latest first.
    pub evidence: Vec<Sighting>,
}

/// How often a signal shows.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Score {
    /// The dimension.
    pub dimension: Dimension,
    /// Its name in words.
    #[serde(skip)]
    pub name: &'static str,
    /// The sessions that show it.
    pub sessions: usize,
    /// Their share of all. Without evidence there is none, which is not zero.
    pub score: Option<f64>,
}

/// The turns of one session that show a signal.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sighting {
    /// The session.
    pub session_ref: String,
    /// The turns' numbers.
    pub turns: Vec<u32>,
}

/// The sessions that have an area, model or thinking level in common.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Group {
    /// That which they have in common.
    pub name: String,
    /// How many they are.
    pub sessions: usize,
    /// The dimensions that have evidence in them.
    pub dimensions: Vec<Score>,
}

/// One granted turn, with its session.
struct Reading<'a> {
    session_ref: &'a str,
    turn: &'a ObservedTurn,
}

impl Profile {
    /// Reads the granted turns.
    pub fn of(base: &Base, history: &History) -> Result<Self> {
        let observed = Observed::latest(base, history, |_, _| Ok(true))?;
        Ok(Self::from_observed(&observed, &Memory::open(base)?.list(None)?))
    }

    /// That of these sessions, the latest first. The records give them their areas.
    pub fn from_observed(observed: &[Observed], records: &[Record]) -> Self {
        let (sessions, is_cut) = (observed.len().min(SESSIONS), observed.len() > SESSIONS);
        let readings: Vec<Reading> = observed[..sessions]
            .iter()
            .flat_map(|own| own.turns.iter().map(|turn| Reading { session_ref: &own.session_ref, turn }))
            .collect();
        let (all, areas) = (Vec::from_iter(&readings), areas(records));
        let evidence = |(score, signal): (Score, &signals::Signal)| Evidence {
            statement: score.score.map(|_| signal.statement),
            evidence: sightings(&all, score.dimension),
            score,
        };
        Self {
            sessions,
            is_cut,
            dimensions: scores(&all).into_iter().zip(&SIGNALS).map(evidence).collect(),
            by_area: groups(&readings, |turn| {
                areas.get(turn.session_ref).into_iter().flatten().copied().collect()
            }),
            by_model: groups(&readings, |own| own.turn.model.as_deref().into_iter().collect()),
            by_thinking: groups(&readings, |own| own.turn.thinking.as_deref().into_iter().collect()),
        }
    }

    /// A sentence for each dimension that has evidence.
    pub fn summary(&self) -> Vec<String> {
        let line = |own: &Evidence| {
            Some(format!("{} Seen in {} of {} sessions.", own.statement?, own.score.sessions, self.sessions))
        };
        self.dimensions.iter().filter_map(line).collect()
    }
}

/// The areas of each session's recalled records.
fn areas(records: &[Record]) -> HashMap<String, BTreeSet<&'static str>> {
    let mut areas = HashMap::<_, BTreeSet<_>>::new();
    for record in records {
        for source in
            record.turn_sources().filter(|_| record.status.is_recalled() && record.area != Area::Other)
        {
            areas.entry(source.session_ref.clone()).or_default().insert(record.area.as_str());
        }
    }
    areas
}

fn by_session<'a>(turns: &'a [&'a Reading<'a>]) -> impl Iterator<Item = &'a [&'a Reading<'a>]> {
    turns.chunk_by(|a, b| a.session_ref == b.session_ref)
}

fn sightings(turns: &[&Reading], dimension: Dimension) -> Vec<Sighting> {
    let showing: Vec<&Reading> =
        turns.iter().copied().filter(|own| own.turn.shows.contains(&dimension)).collect();
    let sighting = |turns: &[&Reading]| Sighting {
        session_ref: turns[0].session_ref.to_owned(),
        turns: turns.iter().map(|own| own.turn.turn).collect(),
    };
    by_session(&showing).map(sighting).collect()
}

fn scores(turns: &[&Reading]) -> Vec<Score> {
    let all = by_session(turns).count();
    let score = |signal: &signals::Signal| {
        let sessions = sightings(turns, signal.dimension).len();
        let score = (sessions > 0).then(|| sessions as f64 / all as f64);
        Score { dimension: signal.dimension, name: signal.name, sessions, score }
    };
    SIGNALS.iter().map(score).collect()
}

fn groups<'a>(turns: &'a [Reading<'a>], names: impl Fn(&'a Reading<'a>) -> Vec<&'a str>) -> Vec<Group> {
    let mut members = BTreeMap::<&str, Vec<&Reading>>::new();
    for turn in turns {
        names(turn).into_iter().for_each(|name| members.entry(name).or_default().push(turn));
    }
    let group = |(name, turns): (&str, Vec<&Reading>)| Group {
        name: name.to_owned(),
        sessions: by_session(&turns).count(),
        dimensions: scores(&turns).into_iter().filter(|score| score.score.is_some()).collect(),
    };
    members.into_iter().map(group).collect()
}
