//! Which task a session belongs to.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use terret_base::database::Query as _;
use terret_base::files::physical;
use terret_history::{LookupError, Place, Session, session_ref};

use crate::{Result, TaskError, Tasks, handoff};

/// How many forks of forks are followed back to a task.
const FORK_LIMIT: usize = 16;

/// A session of a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Member {
    /// Its `sessionRef`.
    pub session_ref: String,
    /// Its harness's id.
    pub harness: String,
}

impl Member {
    /// The session with this native id.
    pub fn new(harness: &str, native_id: &str) -> Self {
        Self { session_ref: session_ref(harness, native_id), harness: harness.to_owned() }
    }
}

impl From<&Session> for Member {
    fn from(session: &Session) -> Self {
        Self { session_ref: session.session_ref.clone(), harness: session.harness.clone() }
    }
}

/// A session with its resumes, forks and handoffs. Every session has one, which is stored at its first change.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// The `sessionRef` of the session that began it, or a name of the same shape.
    pub id: String,
    /// The folder that it began in.
    pub folder: PathBuf,
    /// Its sessions, in the order in which they joined.
    pub sessions: Vec<Member>,
    /// The session through which it was found.
    pub current: Option<Member>,
}

impl Task {
    /// A task that has no session yet.
    pub fn new(folder: &Path) -> Self {
        let id = uuid::Uuid::new_v4().simple().to_string().split_off(16);
        Self { id, folder: physical(folder), sessions: Vec::new(), current: None }
    }

    pub(crate) fn joined_by(mut self, session: Member) -> Self {
        if !self.sessions.contains(&session) {
            self.sessions.push(session.clone());
        }
        Self { current: Some(session), ..self }
    }

    /// Call it in a transaction.
    pub(crate) fn store(&self, connection: &Connection, now: Timestamp) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO tasks VALUES (?, ?, ?, 0, '')";
        connection.run(sql, (&self.id, self.folder.to_string_lossy(), now))?;
        for session in &self.sessions {
            let sql = "INSERT OR IGNORE INTO members VALUES (?, ?, ?)";
            connection.run(sql, [&session.session_ref, &session.harness, &self.id])?;
        }
        Ok(())
    }
}

impl Tasks<'_> {
    /// The task of a session that is running in this folder.
    pub fn of_session(&self, session: Member, folder: &Path) -> Result<Task> {
        let known = self.known_session(&session.session_ref);
        let folder = physical(known.as_ref().and_then(|known| known.cwd.as_ref()).map_or(folder, Path::new));
        let found = match self.of_member(&session.session_ref)? {
            None => known.map(|known| self.inherited(known, &folder)).transpose()?.flatten(),
            own => own,
        };
        let begun = || Task { id: session.session_ref.clone(), ..Task::new(&folder) };
        Ok(found.unwrap_or_else(begun).joined_by(session))
    }

    /// The task with this id, or that of the session with this name.
    pub fn named(&self, name: &str) -> Result<Task> {
        let typed = name.trim().to_lowercase();
        if let Some(task) = self.of_member(&typed)? {
            let current = task.sessions.iter().find(|session| session.session_ref == typed).cloned();
            return Ok(Task { current, ..task });
        }
        if let Some(task) = self.stored(&typed)? {
            return Ok(task);
        }
        let history = self.history.ok_or_else(|| LookupError::Unknown(terret_text::shorten(name, 80)))?;
        self.of_session((&history.find_session(name)?).into(), self.host.cwd())
    }

    /// The task of the latest session of this folder's project, passing over the sessions of `apart_from`.
    pub fn latest(&self, folder: &Path, apart_from: Option<&Task>) -> Result<Task> {
        let history = self.history.ok_or(TaskError::NoSession)?;
        let project = history.find_project(&Place::of(folder, self.host))?.ok_or(TaskError::NoSession)?;
        let is_wanted = |session: &Session| {
            session.project.as_ref() == Some(&project.reference.id)
                && apart_from.is_none_or(|task| !task.sessions.contains(&session.into()))
        };
        let session = history.sessions()?.into_iter().find(is_wanted).ok_or(TaskError::NoSession)?;
        self.of_session((&session).into(), folder)
    }

    /// Passes a task on only if it belongs to this folder's project.
    pub fn within(&self, task: Task, folder: &Path) -> Result<Task> {
        if self.is_one_project(&task.folder, folder)? { Ok(task) } else { Err(TaskError::OtherProject) }
    }

    pub(crate) fn is_one_project(&self, one: &Path, other: &Path) -> Result<bool> {
        if Place::of(one, self.host).checkout() == Place::of(other, self.host).checkout() {
            return Ok(true);
        }
        let project = self.project_at(one)?;
        Ok(project.is_some() && project == self.project_at(other)?)
    }

    /// The id of the project in a folder.
    pub(crate) fn project_at(&self, folder: &Path) -> Result<Option<String>> {
        let found = self.history.map(|history| history.find_project(&Place::of(folder, self.host)));
        Ok(found.transpose()?.flatten().map(|project| project.reference.id))
    }

    /// A session as history has it. A ledger is still of use when history is damaged.
    pub(crate) fn known_session(&self, session_ref: &str) -> Option<Session> {
        self.history?.session(session_ref).ok()?
    }

    /// The task that a session was forked from or started on, which needs no hook to be known.
    fn inherited(&self, mut session: Session, folder: &Path) -> Result<Option<Task>> {
        for _ in 0..FORK_LIMIT {
            let first = self.history.and_then(|history| history.turns(&session, 1..=1).ok()?.pop());
            if let Some(task) = self.handed_over(&first.map(|turn| turn.user).unwrap_or_default(), folder)? {
                return Ok(Some(task));
            }
            let Some(parent) = session.parent_ref else { break };
            match (self.of_member(&parent)?, self.known_session(&parent)) {
                (None, Some(parent)) => session = parent,
                (task, _) => return Ok(task),
            }
        }
        Ok(None)
    }

    /// The task of this folder's project that a prompt says to carry on with.
    pub(crate) fn handed_over(&self, prompt: &str, folder: &Path) -> Result<Option<Task>> {
        match handoff::task_in(prompt).map(|id| self.stored(id)).transpose()?.flatten() {
            Some(task) if self.is_one_project(&task.folder, folder)? => Ok(Some(task)),
            _ => Ok(None),
        }
    }

    pub(crate) fn of_member(&self, session_ref: &str) -> Result<Option<Task>> {
        let sql = "SELECT task FROM members WHERE session = ?";
        let id: Option<String> = self.connection.first(sql, [session_ref], |row| row.get(0))?;
        id.map_or(Ok(None), |id| self.stored(&id))
    }

    pub(crate) fn stored(&self, id: &str) -> Result<Option<Task>> {
        let folder: Option<String> =
            self.connection.first("SELECT folder FROM tasks WHERE id = ?", [id], |row| row.get(0))?;
        let sql = "SELECT session, harness FROM members WHERE task = ? ORDER BY rowid";
        let sessions = self
            .connection
            .all(sql, [id], |row| Ok(Member { session_ref: row.get(0)?, harness: row.get(1)? }))?;
        let current = sessions.last().cloned();
        Ok(folder.map(|folder| Task { id: id.to_owned(), folder: folder.into(), sessions, current }))
    }

    /// Every stored task, the oldest first.
    pub fn all(&self) -> Result<Vec<Task>> {
        let ids: Vec<String> =
            self.connection.all("SELECT id FROM tasks ORDER BY created_at", [], |row| row.get(0))?;
        ids.iter().filter_map(|id| self.stored(id).transpose()).collect()
    }
}
