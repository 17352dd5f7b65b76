//! [`Sql`] on SQLite.

use std::path::Path;

use rusqlite::types::Assign;
use rusqlite::{Connection, ToSql, params_from_iter};
use terret_base::Result;
use terret_base::database::{self, Durability, Query as _};

use crate::sql::{Dialect, Row, Sql, Value};

/// A connection to one file.
pub struct Sqlite {
    connection: Connection,
}

impl Sqlite {
    /// Opens a file with the tables of records, and with `own` tables for each format version.
    pub fn open(path: &Path, own: [&str; crate::FORMAT]) -> Result<Self> {
        let migrations = crate::migrations(Dialect::Sqlite, own);
        let migrations: Vec<&str> = migrations.iter().map(String::as_str).collect();
        // Only counters are written outside a transaction.
        Ok(Self { connection: database::open(path, &migrations, Durability::Redoable)? })
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Int(number) => number.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
        }
    }
}

impl Row for rusqlite::Row<'_> {
    fn int(&self, column: usize) -> i64 {
        self.get(column).unwrap_or(0)
    }

    fn optional(&self, column: usize) -> Option<&str> {
        self.get_ref(column).ok()?.as_str().ok()
    }
}

impl Sql for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn run(&self, sql: &str, values: &[Value]) -> Result<usize> {
        self.connection.run(sql, params_from_iter(values))
    }

    fn each(&self, sql: &str, values: &[Value], read: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query(params_from_iter(values))?;
        while let Some(row) = rows.next()? {
            read(row)?;
        }
        Ok(())
    }

    fn begin(&self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA synchronous = FULL; BEGIN IMMEDIATE")?)
    }

    fn end(&self, commits: bool) -> Result<()> {
        self.connection.execute_batch(if commits { "COMMIT" } else { "ROLLBACK" })?;
        Ok(self.connection.execute_batch("PRAGMA synchronous = NORMAL")?)
    }

    fn scrub(&self) -> Result<()> {
        // Removed terms stay in the index until it is rewritten.
        self.connection.run("INSERT INTO record_terms (record_terms) VALUES ('optimize')", [])?;
        database::scrub(&self.connection)
    }
}
