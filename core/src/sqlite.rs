//! Help for adapters whose sessions lie in a SQLite file that the harness may be using.

use std::borrow::Cow;
use std::io::{self, Read as _};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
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
        // The log lies beside the file itself, not beside a link to it.
        let path = &if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let uses_log = uses_log(path)?;
        // SQLite would create the log and its index in order to read. Without both, nobody is writing.
        let has_log = uses_log && log_file(path).exists();
        let is_idle = uses_log && !(has_log && beside(path, "-shm").exists());
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = match path.to_str().filter(|_| is_idle) {
            Some(path) if has_log => open_with_index_in_memory(path, flags),
            Some(path) => {
                Connection::open_with_flags(uri(path, "immutable=1"), flags | OpenFlags::SQLITE_OPEN_URI)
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
    beside(database, "-wal")
}

fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// For a log that has lost its index, as in a backup. SQLite keeps an index in memory only for a
/// connection that believes itself alone, so this one takes no real locks and tidies nothing up.
fn open_with_index_in_memory(path: &str, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let unlocked = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
    let connection = Connection::open_with_flags(uri(path, unlocked), flags | OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

fn uses_log(path: &Path) -> io::Result<bool> {
    let mut header = Vec::new();
    std::fs::File::open(path)?.take(19).read_to_end(&mut header)?;
    Ok(header.get(18) == Some(&2))
}

fn uri(path: &str, option: &str) -> String {
    let escaped = path.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    format!("file:{}{escaped}?{option}", if escaped.starts_with('/') { "//" } else { "" })
}

fn io_error(error: rusqlite::Error) -> io::Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            io::Error::new(io::ErrorKind::WouldBlock, "the harness keeps its database locked")
        }
        _ => io::Error::other(format!("cannot read the database: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three rows in the database, and a fourth in its log alone.
    fn in_use(path: &Path) -> Connection {
        let connection = Connection::open(path).unwrap();
        let sql = "CREATE TABLE t (x); INSERT INTO t VALUES (1), (2), (3);
                   PRAGMA journal_mode = WAL; INSERT INTO t VALUES (4)";
        connection.execute_batch(sql).unwrap();
        connection
    }

    fn rows(path: &Path) -> usize {
        Store::open(path).unwrap().all("SELECT x FROM t", &[], |row| row.integer(0)).unwrap().len()
    }

    #[test]
    fn a_backup_without_the_logs_index_is_read_and_left_as_it_is() {
        let (live, backup) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (original, copy) = (live.path().join("a.db"), backup.path().join("a.db"));
        let _harness = in_use(&original);
        let database = std::fs::read(&original).unwrap();
        for (log, expected) in [(std::fs::read(log_file(&original)).unwrap(), 4), (Vec::new(), 3)] {
            std::fs::write(&copy, &database).unwrap();
            std::fs::write(log_file(&copy), &log).unwrap();
            assert_eq!(rows(&copy), expected);
            assert_eq!(std::fs::read_dir(&backup).unwrap().count(), 2);
            assert!(
                std::fs::read(&copy).unwrap() == database && std::fs::read(log_file(&copy)).unwrap() == log
            );
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_linked_database_is_read_with_its_log() {
        let folder = tempfile::tempdir().unwrap();
        let (original, link) = (folder.path().join("a.db"), folder.path().join("link.db"));
        let _harness = in_use(&original);
        std::os::unix::fs::symlink(&original, &link).unwrap();
        assert_eq!(rows(&link), 4);
    }
}
