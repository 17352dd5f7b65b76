//! The folders whose sessions are never stored. A fork of such a session carries its text, and is left out too.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;
use terret_core::{Host, SessionInfo, digest};

use super::erase;
use crate::schema::{fact, set_fact};
use crate::{History, Place, Session};

/// Whether a folder is in one of those that the settings exclude.
pub fn is_excluded(folder: &Path, excluded: &[PathBuf], host: &Host) -> bool {
    !excluded.is_empty() && Exclusions::new(excluded, host).rule_at(&Place::of(folder, host)).is_some()
}

pub(crate) struct Exclusions<'a> {
    host: &'a Host,
    /// Each entry of the setting: a hash that names it as a rule, and its place.
    rules: Vec<(String, Place)>,
}

impl<'a> Exclusions<'a> {
    pub(crate) fn new(folders: &[PathBuf], host: &'a Host) -> Self {
        // A setting means the same from every working directory.
        let from_home = host.clone().with_cwd(host.home());
        let rule = |folder: &PathBuf| {
            (digest([folder.as_os_str().as_encoded_bytes()]), Place::of(&from_home.absolute(folder), host))
        };
        Self { host, rules: folders.iter().map(rule).collect() }
    }

    /// The rule that leaves a session out, if one does.
    pub(crate) fn rule_for(&self, info: &SessionInfo) -> Option<&str> {
        let cwd = info.cwd.as_deref().filter(|_| !self.rules.is_empty())?;
        self.rule_at(&Place::of_session(cwd, info.origin.as_deref(), self.host))
    }

    /// The same for a session from another machine, whose git origin is known by its hash.
    pub(crate) fn rule_for_origin(&self, hash: &str) -> Option<&str> {
        let has_it = |place: &Place| place.is_checkout() && place.origin_hash().as_deref() == Some(hash);
        self.rules.iter().find(|(_, place)| has_it(place)).map(|(rule, _)| rule.as_str())
    }

    fn rule_at(&self, place: &Place) -> Option<&str> {
        self.rules.iter().find(|(_, excluded)| place.is_within(excluded)).map(|(rule, _)| rule.as_str())
    }

    /// After a change of the setting, erases the stored sessions that it now covers, and has what it
    /// covered before read again.
    pub(crate) fn apply_changes(&self, connection: &mut Connection) -> Result<()> {
        let rules =
            serde_json::Value::from_iter(self.rules.iter().map(|(rule, _)| rule.as_str())).to_string();
        if fact(connection, "exclusions")?.as_deref().unwrap_or("[]") == rules {
            return Ok(());
        }
        let transaction = connection.transaction()?;
        transaction.run(
            "DELETE FROM excluded_sessions WHERE rule NOT IN (SELECT value FROM json_each(?))",
            [&rules],
        )?;
        transaction.run("DELETE FROM transcripts WHERE session IS NULL", [])?;
        for (session_ref, rule) in self.stored_sessions(&transaction)? {
            mark(&transaction, &session_ref, rule)?;
        }
        set_fact(&transaction, "exclusions", Some(&rules))?;
        self.delete_marked(&transaction)?;
        let projects = self.stored_projects(&transaction)?;
        for id in &projects {
            transaction.run("DELETE FROM project_aliases WHERE project = ?", [id])?;
            transaction.run("DELETE FROM projects WHERE id = ?", [id])?;
            erase::delete_sessions(&transaction, [])?;
        }
        transaction.commit()?;
        // Now, because others read the archive while a long refresh goes on.
        erase::scrub(connection)
    }

    /// Erases the stored sessions that are marked, and their forks.
    pub(crate) fn erase_marked(&self, connection: &mut Connection) -> Result<()> {
        if !self.rules.is_empty() && !marked(connection)?.is_empty() {
            let transaction = connection.transaction()?;
            self.delete_marked(&transaction)?;
            transaction.commit()?;
        }
        erase::scrub(connection)
    }

    fn delete_marked(&self, connection: &Connection) -> Result<()> {
        while let Some(generation) = Some(marked(connection)?).filter(|sessions| !sessions.is_empty()) {
            generation.iter().try_for_each(|(_, session_ref, rule)| mark(connection, session_ref, rule))?;
            erase::delete_sessions(connection, generation.into_iter().map(|(session, ..)| session))?;
        }
        Ok(())
    }

    /// The ref of each stored session that a rule covers, with that rule.
    fn stored_sessions(&self, connection: &Connection) -> Result<Vec<(String, &str)>> {
        let sql = "SELECT ref, cwd, folder FROM sessions JOIN projects ON projects.id = project";
        let sessions: Vec<(String, [String; 2])> =
            connection.all(sql, [], |row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?])))?;
        let rule = |folders: [String; 2]| {
            folders.iter().find_map(|folder| self.rule_at(&Place::of(Path::new(folder), self.host)))
        };
        Ok(sessions
            .into_iter()
            .filter_map(|(session_ref, folders)| Some((session_ref, rule(folders)?)))
            .collect())
    }

    /// The ids of the projects that a rule covers whole.
    fn stored_projects(&self, connection: &Connection) -> Result<Vec<String>> {
        let projects: Vec<(String, String)> =
            connection.all("SELECT id, folder FROM projects", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let is_covered = |folder: &String| self.rule_at(&Place::of(Path::new(folder), self.host)).is_some();
        Ok(projects.into_iter().filter(|(_, folder)| is_covered(folder)).map(|(id, _)| id).collect())
    }
}

impl History {
    /// Whether the settings leave out the sessions that start in this folder.
    pub fn excludes(&self, folder: &Path) -> Result<bool> {
        let exclusions = Exclusions::new(self.base.settings()?.excluded_folders(), &self.host);
        Ok(exclusions.rule_at(&Place::of(folder, &self.host)).is_some())
    }

    /// Whether a session was forgotten, or is excluded.
    pub fn leaves_out(&self, session_ref: &str) -> Result<bool> {
        self.connection
            .value("SELECT ?1 IN forgotten OR ?1 IN (SELECT ref FROM excluded_sessions)", [session_ref])
    }

    /// The stored sessions, with their forks, and the ids of the projects, that excluding these folders covers.
    pub fn covered_by(&self, folders: &[PathBuf]) -> Result<(Vec<Session>, Vec<String>)> {
        let exclusions = Exclusions::new(folders, &self.host);
        let mut refs: HashSet<String> = exclusions
            .stored_sessions(&self.connection)?
            .into_iter()
            .map(|(session_ref, _)| session_ref)
            .collect();
        let (mut others, mut covered) = (self.sessions()?, Vec::new());
        loop {
            let is_covered = |session: &mut Session| {
                [Some(&session.session_ref), session.parent_ref.as_ref()]
                    .into_iter()
                    .flatten()
                    .any(|name| refs.contains(name))
            };
            let generation: Vec<Session> = others.extract_if(.., is_covered).collect();
            if generation.is_empty() {
                return Ok((covered, exclusions.stored_projects(&self.connection)?));
            }
            refs.extend(generation.iter().map(|session| session.session_ref.clone()));
            covered.extend(generation);
        }
    }

    /// Erases what the settings now exclude. Every refresh does this too.
    pub fn apply_exclusions(&mut self) -> Result<()> {
        let _lock = self.lock()?;
        self.take_inbox()?;
        Exclusions::new(self.base.settings()?.excluded_folders(), &self.host)
            .apply_changes(&mut self.connection)
    }
}

fn marked(connection: &Connection) -> Result<Vec<(i64, String, String)>> {
    let sql = "SELECT id, sessions.ref, rule FROM sessions
               JOIN excluded_sessions ON excluded_sessions.ref IN (sessions.ref, parent_ref)";
    connection.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))
}

pub(crate) fn mark(connection: &Connection, session_ref: &str, rule: &str) -> Result<()> {
    connection.run("INSERT OR IGNORE INTO excluded_sessions VALUES (?, ?)", [session_ref, rule]).map(drop)
}

/// Whether a session or its parent is marked. If only the parent is, marks the session too.
pub(crate) fn inherits_mark(
    connection: &Connection,
    session_ref: &str,
    parent_ref: Option<&str>,
) -> Result<bool> {
    let sql = "SELECT rule FROM excluded_sessions WHERE ref IN (?, ?)";
    let rule = connection.first(sql, (session_ref, parent_ref), |row| row.get::<_, String>(0))?;
    rule.map_or(Ok(false), |rule| mark(connection, session_ref, &rule).map(|()| true))
}
