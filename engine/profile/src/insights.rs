//! A model's observations on approved records. Each lasts only as long as every record that it cites.

use std::fmt;

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Result};
use terret_capture::Inquiry;
use terret_core::digest;
use terret_memory::Memory;
use terret_model::{Invalid, Problem, Record, Status, check_statement};

const FILE: &str = "profile.db";
const INSTRUCTIONS: &str = include_str!("insights.md");
const RECORDS: usize = 60;
const INSIGHTS: usize = 5;

const MIGRATIONS: &[&str] = &["
    -- scope is the project that was asked about, or '' for all. support hashes what the cited records said.
    CREATE TABLE insights (id INTEGER PRIMARY KEY, scope TEXT NOT NULL, support TEXT NOT NULL, body TEXT NOT NULL) STRICT;
"];

/// One observation.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Insight {
    /// What the model observed.
    pub observation: String,
    /// Why it may not hold.
    pub caveat: String,
    /// The ids of the approved records that it rests on.
    pub records: Vec<String>,
    /// The project whose records the model saw, unless it saw those of all.
    pub project: Option<String>,
    /// When it was written.
    pub written_at: Timestamp,
}

impl fmt::Display for Insight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (date, records) = (self.written_at.strftime("%Y-%m-%d"), self.records.join(", "));
        write!(
            f,
            "{} Caveat: {} (written by a model on {date}, from records {records})",
            self.observation, self.caveat
        )
    }
}

/// A request for insights, with the records that they may cite.
pub struct Question {
    project: Option<String>,
    records: Vec<Record>,
}

#[derive(Deserialize)]
struct Answer {
    insights: Vec<Draft>,
}

#[derive(Deserialize)]
struct Draft {
    observation: String,
    caveat: String,
    records: Vec<usize>,
}

impl Question {
    /// About the latest approved records of one project, or of all. `None` if there are none.
    pub fn about(base: &Base, project: Option<&str>) -> Result<Option<Self>> {
        let approved = Memory::open(base)?
            .list(project)?
            .into_iter()
            .filter(|record| record.status == Status::Approved && record.author.is_none());
        let records: Vec<Record> = approved.take(RECORDS).collect();
        Ok((!records.is_empty()).then(|| Self { project: project.map(Into::into), records }))
    }

    /// What the preparer is asked.
    pub fn inquiry(&self) -> Inquiry<'_> {
        let card = |(number, record): (usize, &Record)| {
            json!({
                "number": number,
                "kind": record.kind,
                "statement": record.statement,
                "attribution": record.attribution,
                "area": record.area,
                "at": record.occurred_at,
            })
        };
        let object = |properties: Value| {
            let required: Vec<&String> =
                properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
        };
        let insight = object(json!({
            "observation": { "type": "string" },
            "caveat": { "type": "string" },
            "records": { "type": "array", "items": { "type": "integer" } },
        }));
        Inquiry {
            projects: self.records.iter().map(|record| record.project.as_deref()).collect(),
            instructions: INSTRUCTIONS,
            input: json!({ "records": (1..).zip(&self.records).map(card).collect::<Vec<_>>() }),
            schema: object(json!({ "insights": { "type": "array", "items": insight } })),
        }
    }

    /// Reads the model's answer. One broken rule refuses all of it, and the error quotes nothing.
    pub fn read_answer(&self, text: &str, now: Timestamp) -> Result<Vec<Insight>, Invalid> {
        let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
        let answer: Option<Answer> = object.and_then(|object| serde_json::from_str(object).ok());
        let answer = answer.filter(|answer| answer.insights.len() <= INSIGHTS);
        let answer =
            answer.ok_or_else(|| Problem::new("insights", format!("is not a list of up to {INSIGHTS}")))?;
        let insight = |mut draft: Draft| {
            if draft.caveat.trim().is_empty() {
                return Err(Problem::new("an insight", "has no caveat").into());
            }
            check_statement(&draft.observation).and(check_statement(&draft.caveat))?;
            draft.records.sort_unstable();
            draft.records.dedup();
            let id = |number: &usize| Some(self.records.get(number.checked_sub(1)?)?.id.clone());
            let records =
                draft.records.iter().map(id).collect::<Option<Vec<_>>>().filter(|ids| !ids.is_empty());
            Ok(Insight {
                observation: draft.observation.trim().to_owned(),
                caveat: draft.caveat.trim().to_owned(),
                records: records
                    .ok_or_else(|| Problem::new("an insight", "must cite records that were given"))?,
                project: self.project.clone(),
                written_at: now,
            })
        };
        answer.insights.into_iter().map(insight).collect()
    }

    /// Keeps them in place of the earlier ones for the same project.
    pub fn keep(&self, base: &Base, insights: &[Insight]) -> Result<()> {
        let (mut connection, scope) = (open(base)?, self.project.as_deref().unwrap_or_default());
        let transaction = connection.transaction()?;
        transaction.run("DELETE FROM insights WHERE scope = ?", [scope])?;
        for insight in insights {
            let cited =
                insight.records.iter().filter_map(|id| self.records.iter().find(|record| record.id == *id));
            let row = (scope, support(cited), serde_json::to_string(insight)?);
            transaction.run("INSERT INTO insights (scope, support, body) VALUES (?, ?, ?)", row)?;
        }
        Ok(transaction.commit()?)
    }
}

fn open(base: &Base) -> Result<Connection> {
    database::open(&base.file(FILE)?, MIGRATIONS, Durability::Seldom)
}

/// It changes when a record is gone, corrected, or no longer approved.
fn support<'a>(records: impl Iterator<Item = &'a Record>) -> String {
    digest(
        records.flat_map(|record| {
            [record.statement.as_str(), record.status.as_str(), record.attribution.as_str()]
        }),
    )
}

/// The insights that still have their support. The others are deleted.
pub fn standing_insights(base: &Base) -> Result<Vec<Insight>> {
    if !base.path().join(FILE).exists() {
        return Ok(Vec::new());
    }
    let (connection, memory, mut standing) = (open(base)?, Memory::open(base)?, Vec::new());
    let rows: Vec<(i64, String, Insight)> =
        connection.all("SELECT id, support, body FROM insights ORDER BY id", [], |row| {
            Ok((row.get(0)?, row.get(1)?, json_column(row, 2)?))
        })?;
    for (id, then, insight) in rows {
        let cited = insight.records.iter().map(|id| memory.record(id)).collect::<Result<Vec<_>>>()?;
        if support(cited.iter().flatten()) == then {
            standing.push(insight);
        } else {
            connection.run("DELETE FROM insights WHERE id = ? AND support = ?", (id, then))?;
            database::scrub(&connection)?;
        }
    }
    Ok(standing)
}

/// Deletes, from every byte of the file, the insights whose records were erased.
pub fn prune_insights(base: &Base) -> Result<()> {
    standing_insights(base).map(drop)
}
