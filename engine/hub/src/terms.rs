//! Looks records up by their terms. The database's index only finds candidates; the terms are terret's own.
//!
//! On a served hub each term carries its owner, so a look-up reads nothing of other users and does not slow as they grow.

use terret_base::Result;
use terret_model::{Record, Status};
use terret_text::Analyzer;

use crate::sql::{Dialect, Sql};
use crate::{Hub, LOCAL_OWNER, values};

/// Which records to look up.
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
    /// The numbers of the last stored, for [`Hub::numbered`].
    pub numbers: Vec<i64>,
    /// How many there are: past the limit, an estimate from how densely the last ones lie.
    pub count: usize,
}

/// A term that no text can give, which confines a look-up to one project, or to its approved records.
fn project_term(project: &str, is_approved: bool) -> String {
    format!("§{}{}", u8::from(is_approved), &terret_core::digest([project])[..24])
}

fn qualifier(owner: &str) -> &str {
    if owner == LOCAL_OWNER { "" } else { owner }
}

pub(crate) fn index(sql: &dyn Sql, owner: &str, number: i64, record: &Record) -> Result<()> {
    let words = Analyzer::default().terms(&record.searchable_text());
    let is_shareable = record.status == Status::Approved && owner != LOCAL_OWNER;
    let scopes = record.project.iter().flat_map(|project| {
        [false]
            .into_iter()
            .chain(is_shareable.then_some(true))
            .map(|is_approved| project_term(project, is_approved))
    });
    let terms = words.split_whitespace().map(String::from).chain(scopes);
    let terms: Vec<String> = terms.map(|term| [qualifier(owner), &term].concat()).collect();
    let statement = match sql.dialect() {
        Dialect::Sqlite => "INSERT OR REPLACE INTO record_terms (rowid, terms) VALUES (?1, ?2)",
        Dialect::Postgres => {
            "INSERT INTO record_terms VALUES (?1, array_to_tsvector(string_to_array(?2, ' ')))
             ON CONFLICT (rowid) DO UPDATE SET terms = excluded.terms"
        }
    };
    sql.run(statement, values![number, terms.join(" ")]).map(drop)
}

/// The search syntax of each database.
struct Syntax {
    quote: &'static str,
    and: &'static str,
    or: &'static str,
    start: &'static str,
    query: &'static str,
}

const SQLITE: Syntax = Syntax {
    quote: "\"",
    and: " AND ",
    or: " OR ",
    start: "*",
    query: "SELECT rowid FROM record_terms WHERE record_terms MATCH ?1 ORDER BY rowid DESC LIMIT ?2",
};

/// Without `+ 0`, PostgreSQL may walk every user's rows backwards in search of the first match.
const POSTGRES: Syntax = Syntax {
    quote: "'",
    and: " & ",
    or: " | ",
    start: ":*",
    query: "SELECT rowid FROM record_terms WHERE terms @@ CAST(?1 AS tsquery) ORDER BY rowid + 0 DESC LIMIT ?2",
};

impl Syntax {
    /// One owner's part of a search. With no `scopes`, it takes all of their projects.
    fn clause(&self, owner: &str, lookup: Lookup, scopes: &[String]) -> String {
        let (quote, owner) = (self.quote, qualifier(owner));
        let quoted = |term: &str| format!("{quote}{owner}{}{quote}", term.replace(['"', '\'', '\\'], ""));
        let (terms, start, join) = match lookup {
            Lookup::All(terms) => (terms, None, self.and),
            Lookup::Any { terms, start } => (terms, start, self.or),
        };
        let words: Vec<String> =
            terms.iter().copied().map(quoted).chain(start.map(|start| quoted(start) + self.start)).collect();
        let scopes: Vec<String> = scopes.iter().map(|scope| quoted(scope)).collect();
        match scopes[..] {
            [] => format!("({})", words.join(join)),
            _ => format!("(({}){}({}))", words.join(join), self.and, scopes.join(self.or)),
        }
    }
}

impl Hub {
    /// Up to `limit` records of one project, or of all.
    pub fn holders(&self, lookup: Lookup, project: Option<&str>, limit: usize) -> Result<Holders> {
        if matches!(lookup, Lookup::All([]) | Lookup::Any { terms: [], start: None }) {
            return Ok(Holders::default());
        }
        let syntax = if self.sql().dialect() == Dialect::Sqlite { SQLITE } else { POSTGRES };
        let own = Vec::from_iter(project.map(|project| project_term(project, false)));
        let (mut clauses, shared) =
            (vec![syntax.clause(&self.owner, lookup, &own)], Vec::from_iter(self.shared_in(project)));
        for projects in shared.chunk_by(|a, b| a.owner == b.owner) {
            let scopes: Vec<String> =
                projects.iter().map(|shared| project_term(&shared.project, true)).collect();
            clauses.push(syntax.clause(&projects[0].owner, lookup, &scopes));
        }
        let numbers =
            self.sql().all(syntax.query, values![clauses.join(syntax.or), limit], |row| Ok(row.int(0)))?;
        let count = match numbers[..] {
            [last, .., first] if numbers.len() == limit => self.estimate(project, limit, (first, last))?,
            _ => numbers.len(),
        };
        Ok(Holders { numbers, count })
    }

    /// How many records hold a term, if `found` of them lie between these numbers.
    fn estimate(&self, project: Option<&str>, found: usize, (first, last): (i64, i64)) -> Result<usize> {
        if self.owner == LOCAL_OWNER {
            return Ok(found * last as usize / (last - first + 1) as usize);
        }
        // Among many owners the numbers tell nothing, and each database leaves other gaps in them.
        let (sql, values) = self.scoped(("count(*)", "WHERE number + 0 >= ?1"), project, values![first]);
        Ok(found * self.count_in(project)? / self.sql().int(&sql, &values)?.max(1) as usize)
    }
}
