//! Help for adapters whose sessions lie in a SQLite file that the harness may be using.

use std::borrow::Cow;
use std::io::{self, Read as _};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

/// How long to wait for the harness to finish a write.
const BUSY_WAIT: Duration = Duration::from_secs(2);

/// A harness's database, open for reading only. Opening it creates no file beside it, and copies
/// nothing: such files can hold login tokens.
///
/// ```no_run
/// let store = terret_core::sqlite::Store::open("/home/ana/.quill/chats.db".as_ref())?;
/// let titles = store.all("SELECT title FROM chat WHERE folder = ?", &["/src"], |row| row.string(0))?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Store(Connection);

/// One row of a result. A column of another type than was asked for reads as `None`.
pub struct Row<'a>(&'a rusqlite::Row<'a>);

impl Store {
    /// Opens the file. A database that stays locked gives [`io::ErrorKind::WouldBlock`], here or later.
    pub fn open(path: &Path) -> io::Result<Self> {
        let uses_log = uses_log(path)?;
        // SQLite would create the log and its index in order to read. Without a log nobody is writing.
        let is_idle = uses_log && !log_file(path).exists();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = match path.to_str().filter(|_| is_idle) {
            Some(path) => {
                Connection::open_with_flags(immutable_uri(path), flags | OpenFlags::SQLITE_OPEN_URI)
            }
            None => Connection::open_with_flags(path, flags),
        }
        .map_err(io_error)?;
        connection.busy_timeout(BUSY_WAIT).map_err(io_error)?;
        // With a log, one snapshot serves every query and holds up no writer.
        connection.execute_batch(if uses_log { "BEGIN" } else { "" }).map_err(io_error)?;
        Ok(Self(connection))
    }

    /// Whether there is a table with this name.
    pub fn has_table(&self, table: &str) -> io::Result<bool> {
        Ok(!self.all("SELECT 1 FROM pragma_table_info(?) LIMIT 1", &[table], |_| Some(()))?.is_empty())
    }

    /// Whether there is such a table, with such a column.
    pub fn has_column(&self, table: &str, column: &str) -> io::Result<bool> {
        Ok(!self
            .all("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", &[table, column], |_| Some(()))?
            .is_empty())
    }

    /// Visits a query's rows one at a time, until `visit` breaks.
    pub fn each(
        &self,
        sql: &str,
        parameters: &[&str],
        mut visit: impl FnMut(&Row) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut statement = self.0.prepare_cached(sql).map_err(io_error)?;
        let mut rows = statement.query(rusqlite::params_from_iter(parameters)).map_err(io_error)?;
        while let Some(row) = rows.next().map_err(io_error)? {
            if visit(&Row(row)).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// What `convert` makes of a query's rows, without those that it declines.
    pub fn all<T>(
        &self,
        sql: &str,
        parameters: &[&str],
        mut convert: impl FnMut(&Row) -> Option<T>,
    ) -> io::Result<Vec<T>> {
        let mut found = Vec::new();
        self.each(sql, parameters, |row| {
            found.extend(convert(row));
            ControlFlow::Continue(())
        })?;
        Ok(found)
    }
}

impl Row<'_> {
    /// A text or blob column's bytes. Columns count from 0.
    pub fn bytes(&self, column: usize) -> Option<&[u8]> {
        match self.0.get_ref(column).ok()? {
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The same as text that a strict JSON parser accepts: see [`repaired`](crate::jsonl::repaired).
    pub fn json(&self, column: usize) -> Option<Cow<'_, str>> {
        self.bytes(column).map(crate::jsonl::repaired)
    }

    /// The same as plain text, with bad bytes replaced.
    pub fn string(&self, column: usize) -> Option<String> {
        self.bytes(column).map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// A whole number.
    pub fn integer(&self, column: usize) -> Option<i64> {
        self.0.get(column).ok()
    }
}

/// The write-ahead log beside a database. Recent writes change it and not the database, so a
/// transcript's stamp must cover both.
pub fn log_file(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn uses_log(path: &Path) -> io::Result<bool> {
    let mut header = Vec::new();
    std::fs::File::open(path)?.take(19).read_to_end(&mut header)?;
    Ok(header.get(18) == Some(&2))
}

fn immutable_uri(path: &str) -> String {
    let escaped = path.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    format!("file:{}{escaped}?immutable=1", if escaped.starts_with('/') { "//" } else { "" })
}

fn io_error(error: rusqlite::Error) -> io::Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            io::Error::new(io::ErrorKind::WouldBlock, "the harness keeps its database locked")
        }
        _ => io::Error::other(format!("cannot read the database: {error}")),
    }
}
