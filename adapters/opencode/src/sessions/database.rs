//! A database, which holds version 1's tables, version 2's, or both.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;
use terret_core::sqlite::{Row, Store};
use terret_core::{Reading, SessionInfo};

use super::record::{self, Message, Part};
use super::thread::{Header, Thread, timestamp};
use super::{Archive, Original, merge, v1, v2};

const V1_MESSAGES: &str = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id";
const V1_PARTS: &str = "SELECT data FROM part WHERE message_id = ? ORDER BY id";
const V2_MESSAGES: &str = "SELECT id, data, type FROM session_message WHERE session_id = ? ORDER BY seq";
const V2_PARTS: &str = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal";

// `CROSS JOIN` fixes the order of the loops: version 1 has no index by time alone.
const V1_ORIGINAL: &str = "
    SELECT s.id, m.id FROM session s CROSS JOIN message m
    WHERE s.parent_id IS NULL AND s.time_created <= CAST(?1 AS INTEGER)
      AND m.session_id = s.id AND m.time_created = CAST(?1 AS INTEGER) ORDER BY m.id LIMIT 1";
const V2_ORIGINAL: &str = "
    SELECT s.id, m.id FROM session_message m JOIN session_v2 s ON s.id = m.session_id
    WHERE m.time_created = CAST(?1 AS INTEGER) AND s.time_created <= m.time_created AND s.parent_id IS NULL
    ORDER BY m.seq LIMIT 1";

/// One session in one database.
pub(super) struct Database {
    store: Store,
    v1: Option<Header>,
    /// With the top of its repository.
    v2: Option<(Header, String)>,
}

impl Database {
    pub(super) fn open(path: &Path, id: &str) -> io::Result<Self> {
        let store = Store::open(path)?;
        let v1 = header(&store, "session", id)?.map(|(header, _)| header);
        let mut v2 = header(&store, "session_v2", id)?;
        if let Some((header, root)) = &mut v2 {
            // The row has the present folder. The first move remembers where the session began.
            let sql = "SELECT data FROM session_message WHERE session_id = ? AND type = 'location-switched'
                       ORDER BY seq LIMIT 1";
            let start = store.all(sql, &[id], |row| Some(json(row, 0)))?.pop().unwrap_or_default();
            if let Some(folder) = start["previous"]["location"]["directory"].as_str() {
                *root =
                    v2::repository_root(folder, start["previous"]["subpath"].as_str().unwrap_or_default());
                header.info.cwd = Some(folder.to_owned());
            }
        }
        Ok(Self { store, v1, v2 })
    }

    /// Visits the rows that no undo hides.
    fn each_message(
        &self,
        sql: &str,
        header: &Header,
        mut visit: impl FnMut(&str, &Row) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut outcome = Ok(());
        self.store.each(sql, &[&header.info.native_id], |row| {
            let id = row.string(0).unwrap_or_default();
            if header.undone_from.as_ref() == Some(&id) {
                return ControlFlow::Break(());
            }
            outcome = visit(&id, row);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome
    }

    fn parts(&self, sql: &str, message: &str, reading: &mut Reading) -> io::Result<Vec<Option<Part>>> {
        self.store.all(sql, &[message], |row| Some(record::parse(row.json(0).as_deref(), reading)))
    }

    fn read_v1(&self, header: &Header, reading: &mut Reading) -> io::Result<Thread> {
        let mut parser = v1::Parser::new(header);
        self.each_message(V1_MESSAGES, header, |id, row| {
            let message = record::parse(row.json(1).as_deref(), reading);
            let parts = self.parts(V1_PARTS, id, reading)?.into_iter().collect();
            parser.take(id, message, &parts, reading);
            Ok(())
        })?;
        Ok(parser.finish())
    }

    fn read_v2(&self, header: &Header, root: &str, reading: &mut Reading) -> io::Result<Thread> {
        let mut parser = v2::Parser::new(header, root.to_owned());
        let has_parts = self.store.has_table("session_part")?;
        self.each_message(V2_MESSAGES, header, |id, row| {
            let kind = row.string(2).unwrap_or_default();
            let mut message: Option<Message> = record::parse(row.json(1).as_deref(), reading);
            if let Some(step) = message.as_mut().filter(|_| has_parts && kind == "assistant") {
                let parts = self.parts(V2_PARTS, id, reading)?;
                if !parts.is_empty() {
                    step.content = parts.into_iter().flatten().collect();
                }
            }
            parser.take(id, &kind, message, reading);
            Ok(())
        })?;
        Ok(parser.finish())
    }
}

impl Archive for Database {
    fn descriptions(&self) -> Vec<(&'static str, SessionInfo)> {
        let v1 = self.v1.iter().map(|header| ("v1", header.info.clone()));
        v1.chain(self.v2.iter().map(|(header, _)| ("v2", header.info.clone()))).collect()
    }

    fn thread(&self, reading: &mut Reading) -> io::Result<Thread> {
        let v1 = self.v1.as_ref().map(|header| self.read_v1(header, reading)).transpose()?;
        let v2 = self.v2.as_ref().map(|(header, root)| self.read_v2(header, root, reading)).transpose()?;
        Ok(match (v1, v2) {
            (Some(v1), Some(v2)) => merge::migrated(v1, v2, timestamp(migration_time(&self.store)?)),
            (v1, v2) => v1.or(v2).unwrap_or_default(),
        })
    }

    fn originals(&self, times: &[i64]) -> io::Result<Vec<Original>> {
        let mut found = Vec::new();
        for (table, sql) in [("session", V1_ORIGINAL), ("session_v2", V2_ORIGINAL)] {
            if !self.store.has_table(table)? {
                continue;
            }
            for &time in times {
                let original =
                    |row: &Row| Some(Original { time, session: row.string(0)?, message: row.string(1)? });
                found.extend(self.store.all(sql, &[&time.to_string()], original)?);
            }
        }
        Ok(found)
    }
}

/// When version 2 began to copy version 1's sessions.
pub(crate) fn migration_time(store: &Store) -> io::Result<Option<i64>> {
    if !store.has_table("kv")? {
        return Ok(None);
    }
    let sql = "SELECT time_created FROM kv WHERE key = 'migration.v1-v2'";
    Ok(store.all(sql, &[], |row| row.integer(0))?.pop())
}

/// Whether version 2 has the session, and version 1 has not worked on it since.
pub(crate) fn is_version_2s(database: &Path, id: &str) -> bool {
    let Ok(store) = Store::open(database) else { return false };
    let [v1, v2] = ["session", "session_v2"].map(|table| {
        let sql = format!("SELECT time_updated FROM {table} WHERE id = ?");
        store.all(&sql, &[id], |row| row.integer(0)).ok()?.pop()
    });
    v2.is_some() && v2 >= v1
}

/// The session's row, and the top of its repository.
fn header(store: &Store, table: &str, id: &str) -> io::Result<Option<(Header, String)>> {
    let sql = "SELECT name FROM pragma_table_info(?)";
    let columns = store.all(sql, &[table], |row| row.string(0))?;
    if columns.is_empty() {
        return Ok(None);
    }
    let wanted = ["directory", "title", "time_created", "revert", "permission", "fork_session_id", "path"];
    let wanted = wanted.map(|name| if columns.iter().any(|column| column == name) { name } else { "NULL" });
    let read = |row: &Row| {
        let mut header = Header::new(id, row.string(0), row.string(1), row.integer(2));
        header.undone_from = json(row, 3)["messageID"].as_str().map(Into::into);
        header.info.headless = forbids_questions(&json(row, 4));
        header.info.parent = row.string(5);
        let root =
            v2::repository_root(&row.string(0).unwrap_or_default(), &row.string(6).unwrap_or_default());
        Some((header, root))
    };
    Ok(store.all(&format!("SELECT {} FROM {table} WHERE id = ?", wanted.join(", ")), &[id], read)?.pop())
}

/// Version 1's `run` and its GitHub action forbid questions, since nobody is there to answer.
pub(super) fn forbids_questions(rules: &Value) -> bool {
    rules
        .as_array()
        .into_iter()
        .flatten()
        .any(|rule| rule["permission"] == "question" && rule["action"] == "deny")
}

fn json(row: &Row, column: usize) -> Value {
    row.json(column).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
