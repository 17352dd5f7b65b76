//! One identity for a project, whose folders and origins are aliases.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::{Query as _, json_column};
use terret_model::ProjectRef;
use terret_model::hub::HubProject;

use crate::schema::to_time;
use crate::{FoundProject, History, Place};

/// A project that the base knows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Project {
    /// What a hub may know of it.
    pub reference: ProjectRef,
    /// The folder in which it was last seen. It is empty if only a hub knows the project.
    pub folder: PathBuf,
}

impl Project {
    /// One that has no folder on this machine.
    pub fn elsewhere(reference: ProjectRef) -> Self {
        Self { reference, folder: PathBuf::new() }
    }
}

/// A project, with what history has of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedProject {
    /// The project.
    pub project: Project,
    /// Every folder in which it has been seen.
    pub folders: Vec<PathBuf>,
    /// How many sessions it has.
    pub sessions: u64,
    /// The harnesses that held them.
    pub harnesses: Vec<String>,
    /// When the latest was active.
    pub last_at: Option<Timestamp>,
}

impl History {
    /// Every project that has had a folder here, the latest active first.
    pub fn projects(&self) -> Result<Vec<ListedProject>> {
        let sql = "SELECT projects.id, count(sessions.id), max(last_at),
                          json_group_array(DISTINCT harness ORDER BY harness) FILTER (WHERE harness IS NOT NULL)
                   FROM projects LEFT JOIN sessions ON project = projects.id AND turns > 0
                   WHERE folder != '' GROUP BY projects.id ORDER BY 3 DESC, label, folder";
        let rows = self
            .connection
            .all(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, json_column(row, 3)?)))?;
        let listed = |(id, sessions, last_at, harnesses): (String, _, _, _)| {
            let sql =
                "SELECT alias FROM project_aliases WHERE project = ? AND kind = 'folder' ORDER BY alias";
            let folders = self.connection.all(sql, [&id], |row| Ok(row.get::<_, String>(0)?.into()))?;
            Ok(ListedProject {
                project: self.project(&id)?,
                folders,
                sessions,
                harnesses,
                last_at: to_time(last_at),
            })
        };
        rows.into_iter().map(listed).collect()
    }

    /// Takes over the projects of a damaged archive, since records and grants name them by their ids.
    /// Says whether that part of it could still be read.
    pub fn inherit_projects(&mut self, damaged: &Path) -> Result<bool> {
        let inherit = |connection: &mut rusqlite::Connection| -> Result<()> {
            let old =
                rusqlite::Connection::open_with_flags(damaged, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            let transaction = connection.transaction()?;
            for table in ["projects", "project_aliases"] {
                for row in old.all(&format!("SELECT * FROM {table}"), [], |row| {
                    <(String, String, String)>::try_from(row)
                })? {
                    transaction.run(&format!("INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)"), row)?;
                }
            }
            Ok(transaction.commit()?)
        };
        let _lock = self.lock()?;
        Ok(inherit(&mut self.connection).is_ok())
    }

    /// The projects that only a hub has told of.
    pub fn projects_elsewhere(&self) -> Result<Vec<Project>> {
        let sql = "SELECT id FROM projects WHERE folder = '' ORDER BY label, id";
        self.connection
            .all(sql, [], |row| row.get::<_, String>(0))?
            .iter()
            .map(|id| self.project(id))
            .collect()
    }

    /// This base's id for a hub's project. One that is new here is noted with its origins, so that a later clone finds its records.
    pub fn adopt_project(&self, project: &HubProject) -> Result<String> {
        let sql = "SELECT id, folder = '', 0 FROM projects WHERE id IN (SELECT value FROM json_each(?1))
                   UNION ALL SELECT id, folder = '', 1 FROM project_aliases JOIN projects ON id = project
                             WHERE kind = 'origin' AND alias IN (SELECT value FROM json_each(?2))
                   ORDER BY 2, 3, 1";
        let ids = serde_json::to_string(&[&project.ids[..], std::slice::from_ref(&project.id)].concat())?;
        let origins = serde_json::to_string(&project.origin_hashes)?;
        let known = self
            .connection
            .first(sql, [&ids, &origins], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))?;
        let (id, is_elsewhere) = known.clone().unwrap_or((project.id.clone(), true));
        let lacking = "SELECT count(*) FROM json_each(?) WHERE value NOT IN (SELECT alias FROM project_aliases WHERE kind = 'origin')";
        if known.is_none() || (is_elsewhere && self.connection.value(lacking, [&origins])?) {
            let transaction = self.connection.unchecked_transaction()?;
            transaction.run("INSERT OR IGNORE INTO projects VALUES (?, ?, '')", [&id, &project.label])?;
            let sql = "INSERT OR IGNORE INTO project_aliases SELECT 'origin', value, ? FROM json_each(?)";
            transaction.run(sql, [&id, &origins])?;
            transaction.commit()?;
        }
        Ok(id)
    }

    /// Makes one project of two: the sessions, folders and origins of `from` become those of `into`.
    pub fn merge_projects(&mut self, from: &str, into: &str) -> Result<()> {
        let _lock = self.lock()?;
        let transaction = self.connection.transaction()?;
        transaction.run("UPDATE sessions SET project = ?2 WHERE project = ?1", [from, into])?;
        transaction.run("UPDATE project_aliases SET project = ?2 WHERE project = ?1", [from, into])?;
        transaction.run("DELETE FROM projects WHERE id = ?1 AND id != ?2", [from, into])?;
        Ok(transaction.commit()?)
    }

    /// The project at a place, if the base knows it.
    pub fn find_project(&self, place: &Place) -> Result<Option<Project>> {
        find(&self.connection, place)?.map(|id| self.project(&id)).transpose()
    }

    /// The project at a place, which is given an identity if it has none.
    pub fn ensure_project(&mut self, place: &Place) -> Result<Project> {
        let transaction = self.connection.transaction()?;
        let id = ensure(&transaction, place)?;
        transaction.commit()?;
        self.project(&id)
    }

    /// The projects that have sessions, the busiest first.
    pub fn busy_projects(&self) -> Result<Vec<FoundProject>> {
        let sql =
            "SELECT folder, count(*) FROM projects JOIN sessions ON project = projects.id WHERE turns > 0
                   GROUP BY projects.id ORDER BY 2 DESC, 1";
        self.connection.all(sql, [], |row| {
            Ok(FoundProject { folder: row.get::<_, String>(0)?.into(), sessions: row.get(1)? })
        })
    }

    /// The project with an id that this history gave out.
    pub fn project(&self, id: &str) -> Result<Project> {
        let sql = "SELECT label, folder, (SELECT min(alias) FROM project_aliases WHERE project = ?1 AND kind = 'origin')
                   FROM projects WHERE id = ?1";
        let found = self.connection.first(sql, [id], |row| {
            let reference = ProjectRef { id: id.to_owned(), label: row.get(0)?, origin_hash: row.get(2)? };
            Ok(Project { reference, folder: row.get::<_, String>(1)?.into() })
        })?;
        Ok(found.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }
}

fn find(connection: &Connection, place: &Place) -> Result<Option<String>> {
    let by_alias = |kind: &str, alias: &str| {
        let sql = "SELECT project FROM project_aliases WHERE kind = ? AND alias = ?";
        connection.first(sql, [kind, alias], |row| row.get::<_, String>(0))
    };
    let by_folder = by_alias("folder", &place.root.to_string_lossy())?.filter(|_| !place.is_former);
    let moved = || place.inode().map_or(Ok(None), |inode| by_alias("inode", &inode));
    let by_folder = by_folder.map_or_else(moved, |id| Ok(Some(id)))?;
    let Some(origin) = &place.origin_hash() else { return Ok(by_folder) };
    // A folder that gains a remote stays its project. One whose remote is another's has been reused,
    // and must inherit neither the memory nor the grant of what was there before.
    let has_origin = "SELECT count(*) > 0 FROM project_aliases WHERE project = ? AND kind = 'origin'";
    match by_folder {
        Some(id) if !connection.value::<bool>(has_origin, [&id])? => Ok(Some(id)),
        _ => by_alias("origin", origin),
    }
}

pub(crate) fn ensure(connection: &Connection, place: &Place) -> Result<String> {
    let id = find(connection, place)?.unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string());
    let (folder, exists) = (place.root.to_string_lossy(), place.root.exists() && !place.is_former);
    connection.run(
        "INSERT INTO projects VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET label = ?2, folder = ?3 WHERE ?4",
        (&id, place.label(), &folder, exists),
    )?;
    if !place.is_former {
        connection.run("INSERT OR REPLACE INTO project_aliases VALUES ('folder', ?, ?)", (&folder, &id))?;
    }
    if let Some(inode) = place.inode() {
        connection.run("INSERT OR REPLACE INTO project_aliases VALUES ('inode', ?, ?)", (inode, &id))?;
    }
    if let Some(origin) = place.origin_hash() {
        connection.run("INSERT OR IGNORE INTO project_aliases VALUES ('origin', ?, ?)", (origin, &id))?;
    }
    Ok(id)
}
