//! Writes OpenCode sessions in each of its three stores, with only the columns that terret reads.

use std::cell::Cell;

use rusqlite::Connection;
use serde_json::{Value, json};
use terret_fixtures::TestHome;

pub(crate) const DATA: &str = ".local/share/opencode";

const V1_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, title, revert, permission, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id, message_id, data);";

const V2_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS session_v2 (
        id, parent_id, fork_session_id, directory, path, title, revert, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, seq, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS session_part (message_id, ordinal, data);
    CREATE TABLE IF NOT EXISTS kv (key, value, time_created);
    CREATE TABLE IF NOT EXISTS credential (id, integration_id, value, active, time_created);";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Files,
    V1,
    V2,
}

pub(crate) fn database(home: &TestHome) -> Connection {
    std::fs::create_dir_all(home.path(DATA)).unwrap();
    let connection = Connection::open(home.path(&format!("{DATA}/opencode.db"))).unwrap();
    connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
    connection
}

pub(crate) fn execute(home: &TestHome, sql: &str) {
    database(home).execute_batch(sql).unwrap();
}

/// Milliseconds since the epoch, this many seconds into a fixed day.
pub(crate) fn second(number: i64) -> i64 {
    1_780_000_000_000 + number * 1000
}

/// A session in `/src/shop`. Each message comes a second after the last, and is named after that second.
pub(crate) struct Session<'a> {
    home: &'a TestHome,
    kind: Kind,
    id: &'static str,
    clock: Cell<i64>,
    prompt: Cell<i64>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(home: &'a TestHome, kind: Kind, id: &'static str, start: i64) -> Self {
        let (created, updated) = (second(start), second(start + 99));
        let row = format!(
            "(id, directory, time_created, time_updated) VALUES ('{id}', '/src/shop', {created}, {created})"
        );
        match kind {
            Kind::V1 => execute(home, &format!("{V1_TABLES} INSERT INTO session {row}")),
            Kind::V2 => execute(home, &format!("{V2_TABLES} INSERT INTO session_v2 {row}")),
            Kind::Files => {
                let file =
                    json!({ "directory": "/src/shop", "time": { "created": created, "updated": updated } });
                home.write(&format!("{DATA}/storage/session/p/{id}.json"), file.to_string());
            }
        }
        Self { home, kind, id, clock: start.into(), prompt: 0.into() }
    }

    /// The next message comes after this second.
    pub(crate) fn at(&self, second: i64) -> &Self {
        self.clock.set(second);
        self
    }

    fn name(&self, number: i64) -> String {
        format!("{}-{number:03}", self.id)
    }

    /// A message of version 1's with this role, or a row of version 2's with this type.
    pub(crate) fn message(&self, role: &str, fields: Value, parts: &[Value]) -> &Self {
        let number = self.clock.get() + 1;
        self.clock.set(number);
        let (id, session, time) = (self.name(number), self.id, second(number));
        let mut data = json!({ "role": role, "time": { "created": time, "completed": time } });
        if role == "user" {
            self.prompt.set(number);
        } else {
            data["parentID"] = self.name(self.prompt.get()).into();
        }
        if self.kind == Kind::V2 {
            data["content"] = parts.into();
        }
        data.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let data = data.to_string();
        let parts = parts.iter().enumerate().map(|(index, part)| (format!("{id}-{index}"), part.to_string()));
        if self.kind == Kind::Files {
            self.home.write(&format!("{DATA}/storage/message/{session}/{id}.json"), data);
            parts.for_each(|(name, part)| {
                drop(self.home.write(&format!("{DATA}/storage/part/{id}/{name}.json"), part))
            });
            return self;
        }
        let database = database(self.home);
        if self.kind == Kind::V2 {
            let sql = "INSERT INTO session_message VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6)";
            database.execute(sql, (&id, session, role, number, time, data)).unwrap();
            return self;
        }
        database
            .execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", (&id, session, time, data))
            .unwrap();
        for (name, part) in parts {
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (name, &id, part)).unwrap();
        }
        self
    }

    pub(crate) fn ask(&self, words: &str) -> &Self {
        match self.kind {
            Kind::V2 => self.message("user", json!({ "text": words }), &[]),
            _ => self.message("user", json!({}), &[text(words)]),
        }
    }

    pub(crate) fn step(&self, finish: &str, parts: &[Value]) -> &Self {
        self.message("assistant", json!({ "finish": finish }), parts)
    }

    pub(crate) fn report(&self, words: &str) -> &Self {
        self.step("stop", &[text(words)])
    }

    pub(crate) fn turn(&self, prompt: &str, report: &str) -> &Self {
        self.ask(prompt).report(report)
    }
}

pub(crate) fn text(words: &str) -> Value {
    json!({ "type": "text", "text": words })
}

/// A finished tool call, with its name in the field of each version.
pub(crate) fn call(tool: &str, input: Value, metadata: Value) -> Value {
    let state = json!({ "status": "completed", "input": input, "metadata": metadata });
    json!({ "type": "tool", "tool": tool, "name": tool, "state": state })
}

/// Records that version 2 migrated the store at this second.
pub(crate) fn migrated_at(home: &TestHome, time: i64) {
    execute(home, &format!("{V2_TABLES} INSERT INTO kv VALUES ('migration.v1-v2', '', {})", second(time)));
}
