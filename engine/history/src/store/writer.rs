//! Stores sessions and turns, wherever they come from.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::{Host, Lineage, SessionInfo};

use super::masked::MaskedTurn;
use super::turns::{Held, Turns};
use super::{erase, exclusions, forks};
use crate::schema::from_time;
use crate::{Place, projects, session_ref};

/// Short enough that other writers get their turn, long enough that commits cost little.
const TRANSACTION_TIME: Duration = Duration::from_millis(900);

/// The newest sessions come first, and can be searched this soon.
const FIRST_TRANSACTION_TIME: Duration = Duration::from_millis(150);

/// What stands for the transcript of an imported turn, and of one that came without its key.
pub(crate) const IMPORTED: &str = "imported";
pub(crate) const IMPORTED_WITHOUT_KEY: &str = "imported without key";

/// And of one that a hook told of.
pub(crate) const TOLD: &str = "told";

/// Where some turns come from.
pub(crate) struct Origin<'a> {
    /// The row in `transcripts`.
    pub(crate) transcript: &'a str,
    pub(crate) harness: &'a str,
    /// When its files last changed, in microseconds since 1970.
    pub(crate) modified: i64,
}

/// Some of a session. Within a part, a turn that was rewound never gets a number.
#[derive(Default)]
pub(crate) struct Part {
    /// All that is known so far. `None` for a file that is no session, or is left out.
    pub(crate) info: Option<SessionInfo>,
    /// An export names a session's parent, and its git origin, by their hashes.
    pub(crate) parent_ref: Option<String>,
    pub(crate) origin_hash: Option<String>,
    /// The native id of a session that is left out, and the rule that says so.
    pub(crate) excluded: Option<(String, String)>,
    /// Keys to mark as rewound, before the turns are stored.
    pub(crate) rewound: Vec<String>,
    pub(crate) turns: Vec<MaskedTurn>,
    /// It is the last part of a read that reported every turn.
    pub(crate) ends_whole: bool,
}

/// How far the writing of one transcript has come.
#[derive(Default)]
pub(crate) struct Progress {
    pub(crate) session: Option<i64>,
    /// The keys that were reported.
    seen: HashSet<String>,
    /// A turn was found that is the session's own, so no later one is a copy.
    is_past_copies: bool,
}

pub(crate) struct Writer<'a> {
    connection: &'a Connection,
    host: &'a Host,
    turns: Turns<'a>,
    began: Option<Instant>,
    transaction_time: Duration,
    pub(crate) defers_forks: bool,
    /// A parent's rewind has made forks due for reading again.
    pub(crate) has_reopened_forks: bool,
    has_forgotten: bool,
    /// The sessions that this writer has made.
    created: HashSet<i64>,
    projects: HashMap<(String, Option<String>), String>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(connection: &'a Connection, host: &'a Host) -> Result<Self> {
        Ok(Self {
            connection,
            host,
            turns: Turns::new(connection),
            began: None,
            transaction_time: FIRST_TRANSACTION_TIME,
            defers_forks: true,
            has_reopened_forks: false,
            has_forgotten: connection.value("SELECT EXISTS (SELECT 1 FROM forgotten)", [])?,
            created: HashSet::default(),
            projects: HashMap::default(),
        })
    }

    /// A fork whose originals may be further down the list waits until the rest is stored. Returns its
    /// number of copies.
    pub(crate) fn must_wait(&self, part: &Part, progress: &Progress) -> Result<Option<usize>> {
        let copies = || part.turns.iter().filter(|turn| turn.lineage != Lineage::Own);
        for copy in copies().filter(|_| self.defers_forks && progress.seen.is_empty()) {
            if self.turns.find(&copy.key)?.is_none_or(|held| held.maybe_copy) {
                return Ok(Some(copies().count()));
            }
        }
        Ok(None)
    }

    /// Opens a transaction unless one is open.
    pub(crate) fn begin(&mut self) -> Result<&'a Connection> {
        if self.began.is_none() {
            self.connection.execute_batch("BEGIN IMMEDIATE")?;
            self.began = Some(Instant::now());
        }
        Ok(self.connection)
    }

    pub(crate) fn write(&mut self, origin: &Origin, part: &Part, progress: &mut Progress) -> Result<()> {
        self.begin()?;
        if let Some((native_id, rule)) = &part.excluded {
            exclusions::mark(self.connection, &session_ref(origin.harness, native_id), rule)?;
        }
        if let Some(info) = &part.info {
            progress.session = self.put_session(origin, info, part, progress.session.is_none())?;
        }
        let Some(session) = progress.session else { return Ok(()) };
        part.rewound.iter().try_for_each(|key| self.rewind(origin, session, key))?;
        for turn in &part.turns {
            self.put_turn(origin, session, turn, progress)?;
            progress.seen.insert(turn.key.clone());
        }
        if part.ends_whole {
            let sql = "SELECT key FROM turns WHERE session = ? AND transcript = ? AND NOT rewound";
            let keys =
                self.connection.all(sql, (session, origin.transcript), |row| row.get::<_, String>(0))?;
            keys.iter()
                .filter(|key| !progress.seen.contains(*key))
                .try_for_each(|key| self.rewind(origin, session, key))?;
        }
        forks::drop_copies_in_children(&mut self.turns, session)?;
        self.turns.sum_up(session)
    }

    pub(crate) fn commit_if_due(&mut self) -> Result<()> {
        if self.began.is_some_and(|began| began.elapsed() > self.transaction_time) {
            self.commit()
        } else {
            Ok(())
        }
    }

    pub(crate) fn commit(&mut self) -> Result<()> {
        if self.began.is_some() {
            self.turns.flush()?;
            self.connection.execute_batch("COMMIT")?;
            (self.began, self.transaction_time) = (None, TRANSACTION_TIME);
        }
        Ok(())
    }

    /// Commits, with the new sessions numbered as they would be whatever order their files came in.
    pub(crate) fn finish(&mut self) -> Result<()> {
        let disturbed = std::mem::take(&mut self.turns.disturbed);
        for session in disturbed.intersection(&self.created).copied().collect::<Vec<_>>() {
            self.begin()?;
            self.turns.renumber(session)?;
        }
        self.commit()
    }

    /// The session's id. One that is left out or forgotten, or has never had a turn, is not stored.
    fn put_session(
        &mut self,
        origin: &Origin,
        info: &SessionInfo,
        part: &Part,
        is_first_part: bool,
    ) -> Result<Option<i64>> {
        let own_ref = session_ref(origin.harness, &info.native_id);
        let parent = info
            .parent
            .as_ref()
            .map(|parent| session_ref(origin.harness, parent))
            .or(part.parent_ref.clone());
        if self.is_forgotten(&own_ref)? {
            // It may still be running, and a later fork must not bring these turns in either.
            let names = part.turns.iter().flat_map(|turn| [&turn.key, &turn.digest]);
            return names
                .into_iter()
                .try_for_each(|name| erase::remember(self.connection, name))
                .map(|()| None);
        } else if exclusions::inherits_mark(self.connection, &own_ref, parent.as_deref())? {
            return Ok(None);
        }
        let sql = "SELECT id, project IS NOT NULL FROM sessions WHERE ref = ?";
        let (id, has_project) =
            match self.connection.first(sql, [&own_ref], |row| Ok((row.get(0)?, row.get(1)?)))? {
                Some((id, has_project)) => {
                    // A second transcript of one session may hold its earlier turns.
                    self.turns.disturbed.extend(is_first_part.then_some(id));
                    (id, has_project)
                }
                None if part.turns.is_empty() => return Ok(None),
                None => {
                    let sql =
                        "INSERT INTO sessions (ref, harness, native_id, found_modified) VALUES (?, ?, ?, ?)";
                    self.connection.run(sql, (&own_ref, origin.harness, &info.native_id, origin.modified))?;
                    self.created.insert(self.connection.last_insert_rowid());
                    (self.connection.last_insert_rowid(), false)
                }
            };
        let cwd = info.cwd.as_deref().filter(|cwd| !cwd.is_empty());
        let project = cwd.filter(|_| !has_project).map(|cwd| self.project(cwd, info, part)).transpose()?;
        // A fork is often named after what its parent began with.
        let is_named_safely = !parent.as_ref().map_or(Ok(false), |parent| self.is_forgotten(parent))?;
        let title = info.title.as_ref().filter(|_| is_named_safely);
        self.connection.run(
            "UPDATE sessions SET project = coalesce(project, ?1), cwd = coalesce(cwd, ?2), branch = coalesce(branch, ?3),
                 title = coalesce(?4, title), parent_ref = coalesce(?5, parent_ref), headless = headless OR ?6,
                 started_at = coalesce(min(started_at, ?7), started_at, ?7)
             WHERE id = ?8",
            (project, cwd, &info.branch, title, parent, info.headless, from_time(info.started_at), id),
        )?;
        Ok(Some(id))
    }

    fn is_forgotten(&self, name: &str) -> Result<bool> {
        Ok(self.has_forgotten
            && self.connection.value("SELECT count(*) FROM forgotten WHERE name = ?", [name])?)
    }

    fn rewind(&mut self, origin: &Origin, session: i64, key: &str) -> Result<()> {
        if self.turns.rewind(session, key, origin.transcript)? {
            self.has_reopened_forks |= forks::reopen_children(self.connection, session)?;
        }
        Ok(())
    }

    fn project(&mut self, cwd: &str, info: &SessionInfo, part: &Part) -> Result<String> {
        let key = (cwd.to_owned(), info.origin.clone().or(part.origin_hash.clone()));
        if let Some(known) = self.projects.get(&key) {
            return Ok(known.clone());
        }
        let place = Place::of_session(cwd, info.origin.as_deref(), self.host)
            .or_with_origin(part.origin_hash.as_deref());
        let id = projects::ensure(self.connection, &place)?;
        self.projects.insert(key, id.clone());
        Ok(id)
    }

    fn put_turn(
        &mut self,
        origin: &Origin,
        session: i64,
        turn: &MaskedTurn,
        progress: &mut Progress,
    ) -> Result<()> {
        if self.is_forgotten(&turn.key)?
            || (turn.lineage != Lineage::Own
                && !progress.is_past_copies
                && self.is_forgotten(&turn.digest)?)
        {
            return Ok(());
        }
        let mut held = self.turns.find(&turn.key)?;
        if let Some(other) = held.take_if(|held| held.session != session) {
            if !forks::is_original(self.connection, session, turn, &other)? {
                return Ok(());
            }
            self.turns.give_up(&other)?;
        } else if turn.lineage != Lineage::Own
            && !progress.is_past_copies
            && forks::ancestors_hold(self.connection, session, &turn.digest)?
            && !forks::follows_own_turn(self.connection, session, turn)?
        {
            return held.map_or(Ok(()), |held| self.turns.delete(&held));
        }
        progress.is_past_copies |= turn.lineage != Lineage::Copied;
        if held.is_none() && !self.created.contains(&session) {
            held = self.twin(origin, session, turn)?;
        }

        // A second file of one session, or an export, may be old, and must not undo what is known.
        let is_import = origin.transcript.starts_with(IMPORTED);
        let is_behind = |held: &Held| {
            let size = turn.asked_bytes() + turn.assistant.len();
            // A finished turn's transcript knows more than its hooks did, however long its report.
            let is_shorter = size < held.bytes && !(held.transcript == TOLD && turn.complete);
            held.rewound || is_shorter || (is_import && size == held.bytes)
        };
        if held
            .as_ref()
            .is_some_and(|held| (is_import || held.transcript != origin.transcript) && is_behind(held))
        {
            return Ok(());
        }
        self.turns.put(session, origin.transcript, turn, held.as_ref())
    }

    /// The same turn under another key, where one of the two came from an export that has no keys.
    fn twin(&self, origin: &Origin, session: i64, turn: &MaskedTurn) -> Result<Option<Held>> {
        let condition = match origin.transcript {
            IMPORTED_WITHOUT_KEY => format!("transcript != '{IMPORTED_WITHOUT_KEY}'"),
            _ => format!("transcript = '{IMPORTED_WITHOUT_KEY}'"),
        };
        Ok(self
            .turns
            .of_session(&format!("text_digest = ?2 AND {condition}"), (session, &turn.digest))?
            .into_iter()
            .next())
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
