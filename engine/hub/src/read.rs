//! Reads records: the owner's, and the approved ones of the projects that teammates share.

use std::collections::HashSet;

use terret_base::Result;
use terret_model::{Holding, Kind, Record, Status, TurnRef};

use crate::sql::{Row, Sql, Value};
use crate::{Hub, values};

/// How long the id of a served hub's owner is.
pub const OWNER_LENGTH: usize = 16;

/// A teammate's project, as one reader sees it.
#[derive(Debug, Clone)]
pub struct Shared {
    /// The teammate's id.
    pub owner: String,
    /// The teammate's name.
    pub author: String,
    /// The project's id among the teammate's.
    pub project: String,
    /// Its id for the reader, who may have a project with the same origin.
    pub seen_as: String,
}

impl Shared {
    /// Only the approved words are shared. Links could displace the reader's own records.
    pub(crate) fn present(&self, mut record: Record) -> Record {
        (record.author, record.project) = (Some(self.author.clone()), Some(self.seen_as.clone()));
        (record.supersedes, record.superseded_by, record.revision) = (None, None, None);
        (record.disputes, record.pinned) = (Vec::new(), false);
        record
    }
}

impl Hub {
    /// The record in a row of `owner, body`, if this reader may see it.
    fn visible(&self, row: &dyn Row) -> Result<Option<Record>> {
        let (owner, record): (_, Record) = (row.optional(0), row.json(1)?);
        if owner == Some(&self.owner) {
            return Ok(Some(record));
        }
        let is_its = |shared: &&Shared| {
            owner == Some(&shared.owner) && record.project.as_ref() == Some(&shared.project)
        };
        let shared = self.shared.iter().find(is_its).filter(|_| record.status == Status::Approved);
        Ok(shared.map(|shared| shared.present(record)))
    }

    fn select(&self, sql: &str, values: &[Value]) -> Result<Vec<Record>> {
        Ok(self.sql().all(sql, values, |row| self.visible(row))?.into_iter().flatten().collect())
    }

    pub(crate) fn shared_in<'a>(&'a self, project: Option<&'a str>) -> impl Iterator<Item = &'a Shared> {
        self.shared.iter().filter(move |shared| project.is_none_or(|project| project == shared.seen_as))
    }

    /// A query over the records of one project, or of all, with its parameters. `more` are numbered from `?1`.
    pub(crate) fn scoped<'a>(
        &'a self,
        (columns, rest): (&str, &str),
        project: Option<&'a str>,
        more: &[Value<'a>],
    ) -> (String, Vec<Value<'a>>) {
        let mut values = more.to_vec();
        let mut place = |value: Value<'a>| {
            values.push(value);
            format!("?{}", values.len())
        };
        let mut source = format!("SELECT * FROM records WHERE owner = {}", place((&self.owner).into()));
        source.extend(project.map(|project| format!(" AND project = {}", place(project.into()))));
        let shared: Vec<String> =
            self.shared_in(project).map(|own| [&*own.owner, &own.project].concat()).collect();
        if !shared.is_empty() {
            source += &format!(
                " UNION ALL SELECT records.* FROM json_each({}) AS pair CROSS JOIN records
                  WHERE owner = substr(pair.value, 1, {OWNER_LENGTH}) AND project = substr(pair.value, {}) AND is_approved = 1",
                place(serde_json::Value::from(shared).to_string().into()),
                OWNER_LENGTH + 1
            );
        }
        (format!("SELECT {columns} FROM ({source}) AS records {rest}"), values)
    }

    fn select_in(&self, project: Option<&str>, rest: &str, more: &[Value]) -> Result<Vec<Record>> {
        let (sql, values) = self.scoped(("owner, body", rest), project, more);
        self.select(&sql, &values)
    }

    /// How many records one project has, or all have.
    pub fn count_in(&self, project: Option<&str>) -> Result<usize> {
        let count = if self.shared_in(project).next().is_some() {
            let (sql, values) = self.scoped(("count(*)", ""), project, &[]);
            self.sql().int(&sql, &values)
        } else {
            let sql = "SELECT CAST(sum(records) AS BIGINT) FROM record_counts WHERE owner = ?1 AND (?2 IS NULL OR project = ?2)";
            self.sql().int(sql, values![&self.owner, project])
        };
        Ok(count? as usize)
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.select("SELECT owner, body FROM records WHERE id = ?1", values![id])?.pop())
    }

    /// The records with these numbers, in the same order.
    pub fn numbered(&self, numbers: &[i64]) -> Result<Vec<Record>> {
        let list: Vec<String> = numbers.iter().map(i64::to_string).collect();
        let sql = "SELECT owner, body, number FROM records WHERE number IN (SELECT CAST(value AS BIGINT) FROM json_each(?1))";
        let mut rows = self.sql().all(sql, values![&list[..]], |row| Ok((row.int(2), self.visible(row)?)))?;
        rows.sort_by_cached_key(|(number, _)| numbers.iter().position(|own| own == number));
        Ok(rows.into_iter().filter_map(|(_, record)| record).collect())
    }

    /// Up to two of the owner's ids that start so.
    pub fn ids_starting(&self, start: &str) -> Result<Vec<String>> {
        let sql = "SELECT id FROM records WHERE id >= ?2 AND id < ?2 || '~' AND owner || '' = ?1 LIMIT 2";
        self.sql().texts(sql, values![&self.owner, start])
    }

    /// Whether the user has written, judged or changed a record.
    pub fn is_users(&self, id: &str) -> Result<bool> {
        let sql = "SELECT is_users FROM records WHERE owner = ?1 AND id = ?2";
        Ok(self.sql().int(sql, values![&self.owner, id])? == 1)
    }

    /// The earlier versions of one of the owner's records, the latest first.
    pub fn earlier_versions(&self, id: &str) -> Result<Vec<Record>> {
        earlier_versions(self.sql(), &self.owner, id)
    }

    /// The last record of the accepted range that holds this turn.
    pub fn last_record_near(&self, turn_key: &str) -> Result<Option<Record>> {
        let sql = "SELECT owner, body FROM held_turns JOIN records USING (owner, receipt)
                   WHERE owner = ?1 AND turn_key = ?2 ORDER BY number + 0 DESC LIMIT 1";
        Ok(self.select(sql, values![&self.owner, turn_key])?.pop())
    }

    /// The records of one project, or of all, the last stored first.
    pub fn records(&self, project: Option<&str>) -> Result<Vec<Record>> {
        self.select_in(project, "ORDER BY number + 0 DESC", &[])
    }

    /// Up to `limit` of those, that were first stored before the record with the id `before`.
    pub fn page(&self, project: Option<&str>, before: Option<&str>, limit: usize) -> Result<Vec<Record>> {
        let number = match before {
            None => i64::MAX,
            Some(id) if self.record(id)?.is_none() => return Ok(Vec::new()),
            Some(id) => self.sql().int("SELECT number FROM records WHERE id = ?1", values![id])?,
        };
        self.select_in(
            project,
            "WHERE number + 0 < ?1 ORDER BY number + 0 DESC LIMIT ?2",
            values![number, limit],
        )
    }

    /// Up to `limit` of a project's records of one kind: the approved first, and then the last stored.
    pub fn of_kind(&self, project: &str, kind: Kind, limit: usize) -> Result<Vec<Record>> {
        let rest = "WHERE kind = ?1 ORDER BY is_approved DESC, number DESC LIMIT ?2";
        self.select_in(Some(project), rest, values![kind.as_str(), limit])
    }

    /// The records that the owner has pinned in a project, the last stored first.
    pub fn pinned(&self, project: &str) -> Result<Vec<Record>> {
        let sql = "SELECT owner, body FROM records WHERE owner = ?1 AND project = ?2 AND is_pinned = 1 ORDER BY number + 0 DESC";
        self.select(sql, values![&self.owner, project])
    }

    /// The owner's records that say that they replace this one, the last stored first.
    pub fn challengers(&self, id: &str) -> Result<Vec<Record>> {
        let sql =
            "SELECT owner, body FROM records WHERE owner = ?1 AND supersedes = ?2 ORDER BY number + 0 DESC";
        self.select(sql, values![&self.owner, id])
    }

    /// The accepted ranges that hold one of these turns, each whole.
    pub fn holdings(&self, turn_keys: &[String]) -> Result<Vec<Holding>> {
        let mut receipts = receipts_holding(self.sql(), &self.owner, turn_keys)?;
        receipts.sort();
        self.holdings_of(&receipts)
    }

    /// The turns that each of these receipts covers now.
    pub fn holdings_of(&self, receipts: &[String]) -> Result<Vec<Holding>> {
        let holding = |id: &String| {
            let sql = "SELECT turn, turn_key, turn_digest FROM held_turns WHERE owner = ?1 AND receipt = ?2 ORDER BY turn + 0";
            let read = |row: &dyn Row| {
                Ok(TurnRef { turn: row.int(0) as u32, key: row.text(1), digest: row.text(2) })
            };
            Ok(Holding {
                receipt_id: id.clone(),
                turns: self.sql().all(sql, values![&self.owner, id], read)?,
            })
        };
        receipts.iter().map(holding).collect()
    }
}

/// The ids of the receipts that cover these turns, each once. Asked for the keys as a list, PostgreSQL may read all the owner's turns.
pub(crate) fn receipts_holding(sql: &dyn Sql, owner: &str, turn_keys: &[String]) -> Result<Vec<String>> {
    let query =
        "SELECT (SELECT receipt FROM held_turns WHERE owner = ?1 AND turn_key = value) FROM json_each(?2)";
    let (found, mut seen) = (
        sql.all(query, values![owner, turn_keys], |row| Ok(row.optional(0).map(String::from)))?,
        HashSet::new(),
    );
    Ok(found.into_iter().flatten().filter(|id| seen.insert(id.clone())).collect())
}

pub(crate) fn earlier_versions(sql: &dyn Sql, owner: &str, id: &str) -> Result<Vec<Record>> {
    let query = "SELECT earlier.body FROM earlier_versions AS earlier JOIN records ON number = record
                 WHERE owner = ?1 AND id = ?2 ORDER BY earlier.sequence DESC";
    sql.all(query, values![owner, id], |row| row.json(0))
}
