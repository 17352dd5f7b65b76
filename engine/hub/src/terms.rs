//! Looks records up by their terms. Every look-up stops at a limit, so its time hardly grows with the base.

use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_model::Record;
use terret_text::Analyzer;

use crate::SqliteStore;

/// Which records to look up. No term holds a quote.
#[derive(Debug, Clone, Copy)]
pub enum Lookup<'a> {
    /// Those with all of these terms.
    All(&'a [&'a str]),
    /// Those with one of these terms, or with a term that starts with `start`.
    #[expect(missing_docs, reason = "the variant says it")]
    Any { terms: &'a [&'a str], start: Option<&'a str> },
}

/// The records that hold some terms.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Holders {
    /// The numbers of the last stored, for [`SqliteStore::numbered`].
    pub numbers: Vec<i64>,
    /// How many there are: past the limit, an estimate from how densely the last ones lie.
    pub count: usize,
}

/// A term that no text can give, which confines a look-up to one project inside the index.
fn project_term(project: &str) -> String {
    format!("§{}", terret_core::digest([project]))
}

pub(crate) fn index(connection: &rusqlite::Connection, number: i64, record: &Record) -> Result<()> {
    let mut terms = Analyzer::default().terms(&record.searchable_text());
    terms.extend(record.project.as_deref().map(project_term));
    connection
        .run("INSERT OR REPLACE INTO record_terms (rowid, terms) VALUES (?, ?)", (number, terms))
        .map(drop)
}

impl SqliteStore {
    /// How many records one project has, or all have.
    pub fn count_in(&self, project: Option<&str>) -> Result<usize> {
        let sql = "SELECT coalesce(sum(records), 0) FROM record_counts WHERE ?1 IS NULL OR project = ?1";
        self.connection.value(sql, [project])
    }

    /// Up to `limit` records of one project, or of all.
    pub fn holders(&self, lookup: Lookup, project: Option<&str>, limit: usize) -> Result<Holders> {
        let quoted = |terms: &[&str]| terms.iter().map(|term| format!("\"{term}\"")).collect::<Vec<_>>();
        let mut expression = match lookup {
            Lookup::All(terms) => quoted(terms).join(" AND "),
            Lookup::Any { terms, start } => {
                [quoted(terms), start.iter().map(|start| format!("\"{start}\"*")).collect()]
                    .concat()
                    .join(" OR ")
            }
        };
        if expression.is_empty() {
            return Ok(Holders::default());
        }
        if let Some(project) = project {
            expression = format!("({expression}) AND \"{}\"", project_term(project));
        }
        let sql = "SELECT rowid FROM record_terms WHERE record_terms MATCH ? ORDER BY rowid DESC LIMIT ?";
        let numbers: Vec<i64> = self.connection.all(sql, (expression, limit), |row| row.get(0))?;
        let count = match numbers[..] {
            [last, .., first] if numbers.len() == limit => {
                limit * last as usize / (last - first + 1) as usize
            }
            _ => numbers.len(),
        };
        Ok(Holders { numbers, count })
    }

    /// The record with this number.
    pub fn numbered(&self, number: i64) -> Result<Option<Record>> {
        self.connection
            .first("SELECT body FROM records WHERE number = ?", [number], |row| json_column(row, 0))
    }

    /// The records that say that they replace this one, the last stored first.
    pub fn challengers(&self, id: &str) -> Result<Vec<Record>> {
        let sql = "SELECT body FROM records INDEXED BY records_by_predecessor WHERE body ->> 'supersedes' = ? ORDER BY number DESC";
        self.connection.all(sql, [id], |row| json_column(row, 0))
    }
}
