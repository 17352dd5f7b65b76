//! Where to search, and how much to return.

use foldhash::HashSet;
use jiff::Timestamp;
use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;

use crate::index::pages::Owner;
use crate::{Field, Session, StoredTurn, is_same_file};

/// Where to search, and how much to return.
#[derive(Debug, Clone, Default)]
pub struct Scope<'a> {
    /// Only this project, by id.
    pub project: Option<&'a str>,
    /// This project ranks higher.
    pub current_project: Option<&'a str>,
    /// Only these harnesses, if any is named.
    pub harnesses: &'a [String],
    /// Only on this branch.
    pub branch: Option<&'a str>,
    /// Only these parts of a turn, if any is named.
    pub fields: &'a [Field],
    /// Only turns that read or changed a file whose path ends so.
    pub file: Option<&'a str>,
    /// Only turns from this time on. One without a time is out of reach of this, and of `until`.
    pub since: Option<Timestamp>,
    /// Only turns before this time.
    pub until: Option<Timestamp>,
    /// Not these sessions, by `sessionRef`.
    pub without_sessions: &'a [String],
    /// Not the turns that were asked after this time and are still running.
    pub without_running_since: Option<Timestamp>,
    /// A word that no session holds may stand for one that is a slip away.
    pub corrects_typos: bool,
    /// The last word is still being typed, and may stand for one that starts so.
    pub completes_last_word: bool,
    /// The most hits from one session.
    pub per_session: usize,
    /// The most hits in all.
    pub limit: usize,
}

impl Scope<'_> {
    /// Every project, one hit a session.
    pub fn everything(limit: usize) -> Self {
        Self { corrects_typos: true, per_session: 1, limit, ..Self::default() }
    }

    /// Whether a turn passes the conditions that only the turn itself can answer.
    pub fn admits(&self, session: &Session, turn: &StoredTurn) -> bool {
        let is_running =
            !turn.head.settled && self.without_running_since.is_some_and(|since| turn.head.at > Some(since));
        let touched = |wanted| turn.details.files.iter().any(|file| is_same_file(&file.path, wanted));
        let branch = turn.details.branch.as_deref().or(session.branch.as_deref());
        let is_dated = turn.head.at.is_some() || (self.since.is_none() && self.until.is_none());
        !is_running
            && is_dated
            && self.file.is_none_or(touched)
            && self.branch.is_none_or(|wanted| branch == Some(wanted))
    }

    /// Whether [`admits`](Self::admits) may turn down many of the turns that the index offers.
    pub(super) fn is_checked_late(&self) -> bool {
        self.file.is_some() || self.since.is_some() || self.until.is_some()
    }
}

/// A scope with its sessions looked up.
pub(super) struct Filter<'a> {
    pub(super) scope: &'a Scope<'a>,
    only: Option<HashSet<u32>>,
    without: HashSet<u32>,
    pub(super) current: HashSet<u32>,
    pub(super) on_branch: HashSet<u32>,
    /// The bits of the fields that count.
    pub(super) fields: u8,
}

impl<'a> Filter<'a> {
    pub(super) fn new(connection: &Connection, scope: &'a Scope<'a>) -> Result<Self> {
        let sessions = |condition: &str, value: Option<String>| -> Result<Option<HashSet<u32>>> {
            let sql = format!("SELECT id FROM sessions WHERE {condition}");
            value
                .map(|value| Ok(connection.all(&sql, [value], |row| row.get(0))?.into_iter().collect()))
                .transpose()
        };
        let listed =
            |names: &[String]| (!names.is_empty()).then(|| serde_json::Value::from(names).to_string());
        let of_project = sessions("project = ?", scope.project.map(Into::into))?;
        let of_harnesses = sessions("harness IN (SELECT value FROM json_each(?))", listed(scope.harnesses))?;
        let only = match (of_project, of_harnesses) {
            (Some(a), Some(b)) => Some(a.intersection(&b).copied().collect()),
            (a, b) => a.or(b),
        };
        Ok(Self {
            scope,
            only,
            without: sessions("ref IN (SELECT value FROM json_each(?))", listed(scope.without_sessions))?
                .unwrap_or_default(),
            current: sessions("project = ?", scope.current_project.map(Into::into))?.unwrap_or_default(),
            on_branch: sessions("branch = ?", scope.branch.map(Into::into))?.unwrap_or_default(),
            fields: scope.fields.iter().map(|field| field.bit()).reduce(|a, b| a | b).unwrap_or(u8::MAX),
        })
    }

    pub(super) fn admits(&self, owner: &Owner) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&owner.session))
            && !self.without.contains(&owner.session)
            && self.scope.since.is_none_or(|since| owner.second >= since.as_second())
            && self.scope.until.is_none_or(|until| owner.second < until.as_second())
    }
}
