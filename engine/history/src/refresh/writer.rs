//! Stores what the readers found. A transcript's cursor commits with its last turns.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::{Host, Lineage, Reading, SessionInfo};

use super::masked::MaskedTurn;
use super::reader::Part;
use super::turns::{self, Held};
use super::{Job, Refreshed, exclusions, forks};
use crate::schema::from_time;
use crate::{Place, projects, session_ref};

/// Short enough that other writers get their turn, long enough that commits cost little.
const TRANSACTION_TIME: Duration = Duration::from_millis(750);

pub(super) struct Writer<'a> {
    connection: &'a Connection,
    host: &'a Host,
    refreshed: &'a mut Refreshed,
    began: Option<Instant>,
    defers_forks: bool,
    /// A parent's rewind has made forks due for reading again.
    pub(super) has_reopened_forks: bool,
    projects: HashMap<(String, Option<String>), String>,
}

/// How far the writing of one transcript has come.
#[derive(Default)]
pub(super) struct Progress {
    session: Option<i64>,
    /// The keys that were reported.
    seen: HashSet<String>,
    /// A turn was found that is the session's own, so no later one is a copy.
    is_past_copies: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(connection: &'a Connection, host: &'a Host, refreshed: &'a mut Refreshed) -> Self {
        Self {
            connection,
            host,
            refreshed,
            began: None,
            defers_forks: true,
            has_reopened_forks: false,
            projects: HashMap::new(),
        }
    }

    pub(super) fn stop_deferring_forks(&mut self) {
        self.defers_forks = false;
    }

    /// A fork whose originals may be further down the list waits until the rest is stored.
    pub(super) fn must_wait(&self, part: &Part, progress: &Progress) -> Result<Option<usize>> {
        let copies: Vec<&MaskedTurn> =
            part.turns.iter().filter(|turn| turn.lineage != Lineage::Own).collect();
        if self.defers_forks && progress.seen.is_empty() {
            for copy in &copies {
                if turns::find(self.connection, &copy.key)?.is_none_or(|held| held.maybe_copy) {
                    return Ok(Some(copies.len()));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn write(&mut self, job: &Job, part: Part, progress: &mut Progress) -> Result<()> {
        if self.began.is_none() {
            self.connection.execute_batch("BEGIN IMMEDIATE")?;
            self.began = Some(Instant::now());
        }
        if let Some((native_id, rule)) = &part.excluded {
            exclusions::mark(self.connection, &session_ref(job.harness, native_id), rule)?;
        }
        if let Some(info) = &part.info {
            progress.session = self.put_session(job.harness, info, !part.turns.is_empty())?;
        }
        if let Some(session) = progress.session {
            for key in &part.rewound {
                self.rewind(job, session, key)?;
            }
            for turn in &part.turns {
                self.put_turn(job, session, turn, progress)?;
                progress.seen.insert(turn.key.clone());
            }
            if matches!(&part.end, Some(Ok(reading)) if reading.whole) {
                let sql = "SELECT key FROM turns WHERE session = ? AND transcript = ? AND NOT rewound";
                for key in self.connection.all(sql, (session, &job.id), |row| row.get::<_, String>(0))? {
                    if !progress.seen.contains(&key) {
                        self.rewind(job, session, &key)?;
                    }
                }
            }
            forks::drop_copies_in_children(self.connection, session)?;
            turns::sum_up(self.connection, session)?;
        }
        if let Some(end) = part.end {
            self.put_transcript(job, end, progress, part.info.is_some())?;
        }
        if self.began.is_some_and(|began| began.elapsed() > TRANSACTION_TIME) {
            self.commit()?;
        }
        Ok(())
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        if self.began.is_some() {
            self.connection.execute_batch("COMMIT")?;
            self.began = None;
        }
        Ok(())
    }

    /// The session's id. One that is left out, or has never had a turn, is not stored, and has none.
    fn put_session(&mut self, harness: &str, info: &SessionInfo, has_turns: bool) -> Result<Option<i64>> {
        let own_ref = session_ref(harness, &info.native_id);
        let parent = info.parent.as_ref().map(|parent| session_ref(harness, parent));
        if exclusions::inherits_mark(self.connection, &own_ref, parent.as_deref())? {
            return Ok(None);
        }
        let sql = "SELECT id, project IS NOT NULL FROM sessions WHERE ref = ?";
        let known: Option<(i64, bool)> =
            self.connection.first(sql, [&own_ref], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let (id, has_project) = match known {
            Some(known) => known,
            None if !has_turns => return Ok(None),
            None => {
                let sql = "INSERT INTO sessions (ref, harness, native_id) VALUES (?, ?, ?)";
                self.connection.run(sql, (&own_ref, harness, &info.native_id))?;
                (self.connection.last_insert_rowid(), false)
            }
        };
        let cwd = info.cwd.as_deref().filter(|cwd| !cwd.is_empty());
        let project = cwd.filter(|_| !has_project).map(|cwd| self.project(cwd, info)).transpose()?;
        self.connection.run(
            "UPDATE sessions SET project = coalesce(project, ?1), cwd = coalesce(cwd, ?2), branch = coalesce(branch, ?3),
                 title = coalesce(?4, title), parent_ref = coalesce(?5, parent_ref), headless = headless OR ?6,
                 started_at = coalesce(min(started_at, ?7), started_at, ?7)
             WHERE id = ?8",
            (project, cwd, &info.branch, &info.title, parent, info.headless, from_time(info.started_at), id),
        )?;
        Ok(Some(id))
    }

    fn rewind(&mut self, job: &Job, session: i64, key: &str) -> Result<()> {
        if turns::rewind(self.connection, session, key, &job.id)? {
            self.has_reopened_forks |= forks::reopen_children(self.connection, session)?;
        }
        Ok(())
    }

    fn project(&mut self, cwd: &str, info: &SessionInfo) -> Result<String> {
        let key = (cwd.to_owned(), info.origin.clone());
        if let Some(known) = self.projects.get(&key) {
            return Ok(known.clone());
        }
        let id =
            projects::ensure(self.connection, &Place::of_session(cwd, info.origin.as_deref(), self.host))?;
        self.projects.insert(key, id.clone());
        Ok(id)
    }

    fn put_turn(&self, job: &Job, session: i64, turn: &MaskedTurn, progress: &mut Progress) -> Result<()> {
        let mut held = turns::find(self.connection, &turn.key)?;
        if let Some(other) = held.take_if(|held| held.session != session) {
            if !forks::is_original(self.connection, session, turn, &other)? {
                return Ok(());
            }
            turns::give_up(self.connection, &other)?;
        } else if turn.lineage != Lineage::Own
            && !progress.is_past_copies
            && forks::ancestors_hold(self.connection, session, &turn.digest)?
            && !forks::follows_own_turn(self.connection, session, turn)?
        {
            return held.map_or(Ok(()), |held| turns::delete(self.connection, &held));
        }
        progress.is_past_copies |= turn.lineage != Lineage::Copied;

        // A second file of one session may be an old backup, which must not undo what is known.
        let is_behind = |held: &Held| held.rewound || turn.asked_bytes() + turn.assistant.len() < held.bytes;
        if held.as_ref().is_some_and(|held| held.transcript != job.id && is_behind(held)) {
            return Ok(());
        }
        turns::put(self.connection, session, &job.id, turn, held.as_ref())
    }

    fn put_transcript(
        &mut self,
        job: &Job,
        end: io::Result<Reading>,
        progress: &Progress,
        is_session: bool,
    ) -> Result<()> {
        let (stamp, cursor, problem) = match end {
            Ok(reading) => {
                self.refreshed.bytes_read += reading.bytes_read;
                self.refreshed.unknown_records += reading.unknown_records;
                let earlier = job.problem.clone().filter(|_| job.cursor.is_some() && !reading.whole);
                let problem = problem(&reading, is_session).or(earlier);
                // Until a session is stored, its description has to be read again.
                let is_stored = progress.session.is_some() || (job.cursor.is_some() && !reading.whole);
                (job.transcript.stamp.as_str(), reading.cursor.filter(|_| is_stored), problem)
            }
            // The harness moved or cleaned it up just now.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            // The system's refusals can end without the file changing, so those are tried again.
            Err(cause) if cause.raw_os_error().is_some() || cause.kind() == io::ErrorKind::WouldBlock => {
                ("", None, Some(cause.to_string()))
            }
            Err(cause) => (job.transcript.stamp.as_str(), None, Some(cause.to_string())),
        };
        self.connection.run(
            "INSERT INTO transcripts VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
             SET session = coalesce(?2, session), stamp = ?3, parser_version = ?4, cursor = ?5, problem = ?6",
            (&job.id, progress.session, stamp, job.source.parser_version(), cursor, &problem),
        )?;
        self.refreshed.skipped.extend(problem.map(|reason| job.skipped(reason)));
        Ok(())
    }
}

fn problem(reading: &Reading, is_session: bool) -> Option<String> {
    match reading.bad_records {
        _ if reading.whole && !is_session && reading.bad_records + reading.unknown_records > 0 => {
            Some("found data, but understood none of it".to_owned())
        }
        0 => None,
        1 => Some("1 record could not be parsed; the rest was read".to_owned()),
        count => Some(format!("{count} records could not be parsed; the rest was read")),
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if self.began.is_some() {
            // Only an error leaves a transaction open, and SQLite may have ended it already.
            let _ = self.connection.execute_batch("ROLLBACK");
        }
    }
}
