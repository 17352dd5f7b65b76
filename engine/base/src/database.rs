//! Opens terret's SQLite files: owner-only and migrated.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ErrorCode, Row, TransactionBehavior};

use crate::{Error, Result, files};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Whether a commit must survive a power cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// It must: money was spent, or something was promised.
    Full,
    /// The last commits may be lost, because the work is simply done again.
    Redoable,
    /// It must, and commits are rare. Such a database has no log, which makes it quicker to open.
    Seldom,
}

/// Opens a database and runs the migrations that it lacks. Its format version is their number, so a
/// released migration never changes. One from a newer terret is refused untouched.
pub fn open(path: &Path, migrations: &[&str], durability: Durability) -> Result<Connection> {
    // SQLite gives its WAL files the mode of this one.
    files::create_private_file(path, "")?;
    let cannot_open = |cause| Error::Open { path: path.to_owned(), cause };
    let checked_version = |connection: &Connection| {
        let found =
            connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(cannot_open)?;
        let known = migrations.len();
        if found > known { Err(Error::Newer { path: path.to_owned(), found, known }) } else { Ok(found) }
    };

    let mut connection = connect(path).map_err(cannot_open)?;
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    connection.set_prepared_statement_cache_capacity(64);
    if checked_version(&connection)? < migrations.len() {
        if durability != Durability::Seldom {
            switch_to_wal(&connection).map_err(cannot_open)?;
        }
        let transaction = connection.transaction().map_err(cannot_open)?;
        // Another process may have migrated while this one waited.
        for migration in &migrations[checked_version(&transaction)?..] {
            transaction.execute_batch(migration).map_err(cannot_open)?;
        }
        transaction.pragma_update(None, "user_version", migrations.len())?;
        transaction.commit().map_err(cannot_open)?;
    }
    let synchronous = if durability == Durability::Redoable { "NORMAL" } else { "FULL" };
    connection
        .execute_batch(&format!(
            "PRAGMA synchronous = {synchronous}; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
             PRAGMA temp_store = MEMORY"
        ))
        .map_err(cannot_open)?;
    Ok(connection)
}

/// Rewrites a database and empties its log, so that nothing that was deleted is left in either.
pub fn scrub(connection: &Connection) -> Result<()> {
    // The copy holds only what stays, and may be too large for memory.
    connection.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")?;
    if connection.value("PRAGMA wal_checkpoint(TRUNCATE)", [])? { Err(Error::StillRead) } else { Ok(()) }
}

/// Why SQLite finds a database damaged, if it does. One that is missing is not, and one that cannot
/// be examined is an error.
pub fn damage(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let verdict = connect(path).and_then(|connection| {
        connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
    });
    match verdict {
        Ok(verdict) => Ok((verdict != "ok").then(|| verdict.replace('\n', " "))),
        Err(cause) if is_damage(&cause) => Ok(Some(cause.to_string())),
        Err(cause) => Err(Error::Open { path: path.to_owned(), cause }),
    }
}

pub(crate) fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Makes one database the same as another, in one transaction. Other processes may have both open.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    files::create_private_file(to, "")?;
    let open = |path: &Path| connect(path).map_err(|cause| Error::Open { path: path.to_owned(), cause });
    let (source, mut target) = (open(from)?, open(to)?);
    if Backup::new(&source, &mut target)?.step(-1)? != StepResult::Done {
        let busy = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY);
        return Err(Error::Open { path: to.to_owned(), cause: rusqlite::Error::SqliteFailure(busy, None) });
    }
    Ok(())
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// The busy timeout does not cover the first switch.
fn switch_to_wal(connection: &Connection) -> rusqlite::Result<()> {
    let start = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && start.elapsed() < BUSY_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            done => return done,
        }
    }
}

/// Reads a column that holds JSON.
pub fn json_column<T: serde::de::DeserializeOwned>(row: &Row, index: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(index)?.as_str()?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(index, rusqlite::types::Type::Text, cause.into())
    })
}

/// Shorthand for statements, which are prepared once for each connection.
pub trait Query {
    /// Runs a statement, and returns how many rows it changed.
    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize>;

    /// Every row of a query.
    fn all<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>>;

    /// The first row of a query.
    fn first<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>>;

    /// The one value of a query that always has one, such as a count.
    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl rusqlite::Params) -> Result<T> {
        self.first(sql, params, |row| row.get(0))?
            .ok_or(Error::Database(rusqlite::Error::QueryReturnedNoRows))
    }
}

impl Query for Connection {
    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(rusqlite::OptionalExtension::optional(self.prepare_cached(sql)?.query_row(params, read))?)
    }
}
