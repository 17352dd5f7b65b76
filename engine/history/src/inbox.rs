//! Turns that hooks tell of, for a harness that may keep no transcript.
//!
//! A hook cannot wait for the archive's lock, so it posts to `inbox.db`, which every refresh empties.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::database::{self, Durability, Query as _, json_column};
use terret_base::{Base, Result};
use terret_core::{HookEvent, Host, SessionInfo, Turn, TurnNews, TurnStep};
use terret_text::Analyzer;

use crate::store::exclusions::Exclusions;
use crate::store::masked::{MaskedTurn, mask_message, stored_key};
use crate::store::writer::{Origin, Part, Progress, TOLD, Writer};
use crate::{History, session_ref};

const FILE: &str = "inbox.db";
const MIGRATIONS: &[&str] =
    &["CREATE TABLE letters (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL) STRICT;"];

/// Its text is masked.
#[derive(Serialize, Deserialize)]
struct Letter {
    harness: String,
    native_id: String,
    cwd: String,
    at: Timestamp,
    news: TurnNews,
}

fn open(base: &Base) -> Result<Connection> {
    database::open(&base.file(FILE)?, MIGRATIONS, Durability::Seldom)
}

/// Keeps an event's news for the next refresh.
pub fn post(base: &Base, host: &Host, harness: &str, event: &HookEvent) -> Result<()> {
    let Some(mut news) = event.news.clone() else { return Ok(()) };
    if let TurnStep::Asked { text, .. } | TurnStep::Replied(text) = &mut news.step {
        mask_message(text);
    }
    let (native_id, cwd) = (event.session.clone(), event.folder.to_string_lossy().into());
    let letter = Letter { harness: harness.to_owned(), native_id, cwd, at: host.now(), news };
    open(base)?.run("INSERT INTO letters (body) VALUES (?)", [serde_json::to_string(&letter)?]).map(drop)
}

impl History {
    /// Stores what was posted. Call it under the lock. Taking a letter twice changes nothing.
    pub(crate) fn take_inbox(&self) -> Result<()> {
        if !self.base.path().join(FILE).exists() {
            return Ok(());
        }
        let inbox = open(&self.base)?;
        let Some(last) = inbox.value::<Option<i64>>("SELECT max(id) FROM letters", [])? else {
            return Ok(());
        };
        let exclusions = Exclusions::new(self.base.settings()?.excluded_folders(), &self.host);
        let mut clerk = Clerk {
            history: self,
            writer: Writer::new(&self.connection, &self.host)?,
            analyzer: Analyzer::default(),
        };
        for letter in inbox.all("SELECT body FROM letters WHERE id <= ? ORDER BY id", [last], |row| {
            json_column::<Letter>(row, 0)
        })? {
            if exclusions.rule_for(&letter.session()).is_none() {
                clerk.take(&letter)?;
            }
        }
        clerk.writer.finish()?;
        inbox.run("DELETE FROM letters WHERE id <= ?", [last]).map(drop)
    }

    /// A transcript can spell a prompt otherwise than its hook did, and then brings that turn under a second
    /// key. The hook's version counts as rewound once a later turn has come that no hook told of.
    pub(crate) fn drop_told_doubles(&self) -> Result<()> {
        let sql = "SELECT harness, own.session, own.key FROM told_turns
                   CROSS JOIN turns AS own USING (key) CROSS JOIN sessions ON sessions.id = own.session
                   WHERE own.transcript = ? AND NOT own.rewound AND EXISTS (
                       SELECT 1 FROM turns AS later WHERE later.session = own.session AND later.number > own.number
                       AND later.key NOT IN (SELECT key FROM told_turns))";
        let doubles: Vec<(String, i64, String)> =
            self.connection.all(sql, [TOLD], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
        let mut writer = Writer::new(&self.connection, &self.host)?;
        for (harness, session, key) in doubles {
            let mut progress = Progress::default();
            progress.session = Some(session);
            let origin = Origin { transcript: TOLD, harness: &harness, modified: 0 };
            writer.write(&origin, &Part { rewound: vec![key], ..Part::default() }, &mut progress)?;
        }
        writer.finish()
    }
}

impl Letter {
    fn session(&self) -> SessionInfo {
        let mut info = SessionInfo::new(&self.native_id);
        (info.cwd, info.started_at) = (Some(self.cwd.clone()), Some(self.at));
        info
    }
}

struct Clerk<'a> {
    history: &'a History,
    writer: Writer<'a>,
    analyzer: Analyzer,
}

impl Clerk<'_> {
    fn take(&mut self, letter: &Letter) -> Result<()> {
        let connection = self.writer.begin()?;
        let (own_ref, name) = (session_ref(&letter.harness, &letter.native_id), letter.news.turn.as_deref());
        let session: Option<i64> =
            connection.first("SELECT id FROM sessions WHERE ref = ?", [&own_ref], |row| row.get(0))?;
        if let TurnStep::Asked { stem, text } = &letter.news.step {
            // Without a name, the same words are a new turn only once the last has ended.
            let sql = "SELECT count(*), count(*) FILTER (WHERE name = ?3 OR at = ?4 OR ?3 IS NULL AND state = 'open'
                           AND id = (SELECT max(id) FROM told_turns WHERE session = ?1))
                       FROM told_turns WHERE session = ?1 AND stem = ?2";
            let at = letter.at.as_microsecond();
            let counts = connection
                .first(sql, (session, stem, name, at), |row| Ok((row.get::<_, u64>(0)?, row.get(1)?)))?;
            let (earlier, is_known): (u64, bool) = counts.unwrap_or_default();
            if is_known {
                return Ok(());
            }
            let mut turn = Turn::new(format!("{stem}-{}", earlier + 1), text);
            let key = stored_key(&letter.harness, &turn.key);
            turn.at = Some(letter.at);
            if self.history.turn_by_key(&key)?.is_none() {
                self.store(letter, turn, &key)?;
            }
            // A session that was forgotten has no row.
            let sql = "INSERT OR IGNORE INTO told_turns SELECT NULL, id, ?, ?, ?, ?, 'open', NULL FROM sessions WHERE ref = ?";
            return connection.run(sql, (key, stem, name, at, own_ref)).map(drop);
        }

        let sql = "SELECT key, state, reply FROM told_turns WHERE session = ?1 AND at <= ?3 ORDER BY name = ?2 IS TRUE DESC, id DESC LIMIT 1";
        let read =
            |row: &rusqlite::Row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?, row.get(2)?));
        let Some((key, state, reply)) =
            connection.first(sql, (session, name, letter.at.as_microsecond()), read)?
        else {
            return Ok(());
        };
        let (state, reply, report): (_, Option<&String>, Option<String>) =
            match (&letter.news.step, state.as_str()) {
                (TurnStep::Replied(text), "open") => ("open", Some(text), None),
                (TurnStep::Replied(text), "ended") => ("closed", None, Some(text.clone())),
                (TurnStep::Succeeded, "open") => {
                    (if Option::is_some(&reply) { "closed" } else { "ended" }, None, reply)
                }
                (TurnStep::Failed, "open") => ("closed", None, None),
                _ => return Ok(()),
            };
        connection.run("UPDATE told_turns SET state = ?, reply = ? WHERE key = ?", (state, reply, &key))?;
        match report.zip(self.history.turn_by_key(&key)?) {
            Some((report, (_, held))) if !held.head.complete && !held.head.rewound => {
                let mut turn = Turn::new("", held.user);
                (turn.at, turn.assistant, turn.reported_at, turn.complete) =
                    (held.head.at, report, Some(letter.at), true);
                (turn.files, turn.commands) = (held.details.files, held.details.commands);
                self.store(letter, turn, &key)
            }
            _ => Ok(()),
        }
    }

    fn store(&mut self, letter: &Letter, turn: Turn, key: &str) -> Result<()> {
        let mut turn = MaskedTurn::new(&letter.harness, turn, &mut self.analyzer);
        key.clone_into(&mut turn.key);
        let origin =
            Origin { transcript: TOLD, harness: &letter.harness, modified: letter.at.as_microsecond() };
        let part = Part { info: Some(letter.session()), turns: vec![turn], ..Part::default() };
        self.writer.write(&origin, &part, &mut Progress::default())
    }
}
