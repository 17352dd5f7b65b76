//! One project across a user's machines, which each have an id of their own for it, and across teammates, by its origin.

use jiff::Timestamp;
use terret_hub::{Hub, Shared, values};
use terret_model::hub::HubProject;
use terret_model::{ProjectRef, clean_label};

use crate::Result;

const ID: &str = "id";
const ORIGIN: &str = "origin";

/// One user's projects.
#[derive(Clone, Copy)]
pub(crate) struct Projects<'a> {
    pub(crate) hub: &'a Hub,
    pub(crate) owner: &'a str,
    pub(crate) now: Timestamp,
}

impl Projects<'_> {
    /// The user's own, by label.
    pub(crate) fn own(&self) -> Result<Vec<HubProject>> {
        let sql = "SELECT id, label, kind, alias FROM projects JOIN project_aliases AS aliases ON aliases.owner = ?1 AND project = id
                   WHERE projects.owner = ?1 ORDER BY label, id, alias";
        let rows = self
            .hub
            .sql()
            .all(sql, values![self.owner], |row| Ok([0, 1, 2, 3].map(|column| row.text(column))))?;
        let project = |rows: &[[String; 4]]| {
            let aliases =
                |kind: &str| rows.iter().filter(|row| row[2] == kind).map(|row| row[3].clone()).collect();
            HubProject {
                id: rows[0][0].clone(),
                label: rows[0][1].clone(),
                ids: aliases(ID),
                origin_hashes: aliases(ORIGIN),
            }
        };
        Ok(rows.chunk_by(|a, b| a[0] == b[0]).map(project).collect())
    }

    /// All that the user may read: their own, then those that only teammates have; and what teammates share.
    pub(crate) fn visible(&self) -> Result<(Vec<HubProject>, Vec<Shared>)> {
        let sql = "SELECT DISTINCT shares.owner, shares.project, users.name, label, alias FROM members
                   JOIN shares ON shares.team = members.team AND shares.owner != ?1
                   JOIN users ON users.owner = shares.owner
                   JOIN projects ON projects.owner = shares.owner AND projects.id = shares.project
                   LEFT JOIN project_aliases AS aliases ON aliases.owner = shares.owner AND aliases.project = shares.project AND kind = 'origin'
                   WHERE members.owner = ?1 ORDER BY 1, 2, 5";
        let rows = self
            .hub
            .sql()
            .all(sql, values![self.owner], |row| Ok([0, 1, 2, 3, 4].map(|column| row.text(column))))?;
        let (mut projects, mut shared) = (self.own()?, Vec::new());
        for rows in rows.chunk_by(|a, b| a[..2] == b[..2]) {
            let [owner, project, author, label, origin] = rows[0].clone();
            let origin_hashes: Vec<String> =
                rows.iter().map(|row| row[4].clone()).filter(|hash| !hash.is_empty()).collect();
            // Never the teammate's own id, which they could choose to be that of one of the reader's projects.
            let parts = if origin.is_empty() { [&*owner, &project] } else { [ORIGIN, &origin] };
            let id = terret_core::digest(parts)[..32].to_owned();
            let is_same = |own: &&HubProject| {
                own.ids.contains(&id) || own.origin_hashes.iter().any(|hash| origin_hashes.contains(hash))
            };
            let known = projects.iter().find(is_same).map(|own| own.id.clone());
            if known.is_none() {
                projects.push(HubProject { id: id.clone(), label, ids: vec![id.clone()], origin_hashes });
            }
            shared.push(Shared { owner, author, project, seen_as: known.unwrap_or(id) });
        }
        Ok((projects, shared))
    }

    /// The user's project that one of their machines calls so.
    pub(crate) fn by_id(&self, id: &str) -> terret_base::Result<Option<String>> {
        Ok(self.by_aliases(id, None)?[0].take())
    }

    pub(crate) fn by_aliases(
        &self,
        id: &str,
        origin: Option<&str>,
    ) -> terret_base::Result<[Option<String>; 2]> {
        let sql = "SELECT (SELECT project FROM project_aliases WHERE owner = ?1 AND kind = 'id' AND alias = ?2),
                          (SELECT project FROM project_aliases WHERE owner = ?1 AND kind = 'origin' AND alias = ?3)";
        let read =
            |row: &dyn terret_hub::sql::Row| Ok([0, 1].map(|column| row.optional(column).map(String::from)));
        Ok(self.hub.sql().one(sql, values![self.owner, id, origin], read)?.unwrap_or_default())
    }

    /// The project as the hub has it, which is made if it is new. Two become one when an origin shows that they are,
    /// unless that would show a team more than the user shared: any key can claim an origin.
    pub(crate) fn ensure(&self, named: &ProjectRef) -> Result<ProjectRef> {
        named.check_envelope()?;
        let (origin, label) = (named.origin_hash.as_deref(), clean_label(&named.label));
        let [mut by_id, mut by_origin] = self.by_aliases(&named.id, origin)?;
        if by_id.is_none() || (origin.is_some() && by_origin.is_none()) {
            [by_id, by_origin] = self.hub.locked(self.now, || {
                let [by_id, by_origin] = self.by_aliases(&named.id, origin)?;
                let id = by_origin.or(by_id).unwrap_or(named.id.clone());
                self.hub.sql().run(
                    "INSERT INTO projects VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                    values![self.owner, &id, &label],
                )?;
                for (kind, alias) in [(ID, &*named.id)].into_iter().chain(origin.map(|hash| (ORIGIN, hash))) {
                    self.alias(kind, alias, &id)?;
                }
                self.by_aliases(&named.id, origin)
            })?;
        }
        if let Some((own, other)) = by_id.as_ref().zip(by_origin.as_ref()).filter(|(own, other)| own != other)
            && self.teams_of(own)? != self.teams_of(other)?
        {
            by_origin = None;
        }
        let id = by_origin.or(by_id.clone()).unwrap_or(named.id.clone());
        let project = ProjectRef { id, label, origin_hash: named.origin_hash.clone() };
        by_id.iter().try_for_each(|from| self.merge(from, &project).map(drop))?;
        Ok(project)
    }

    fn teams_of(&self, project: &str) -> terret_base::Result<Vec<String>> {
        let sql = "SELECT team FROM shares WHERE owner = ?1 AND project = ?2 ORDER BY team";
        self.hub.sql().texts(sql, values![self.owner, project])
    }

    pub(crate) fn alias(&self, kind: &str, alias: &str, project: &str) -> terret_base::Result<()> {
        let sql = "INSERT INTO project_aliases VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
        self.hub.sql().run(sql, values![self.owner, kind, alias, project]).map(drop)
    }

    /// Gives one project's records and aliases to another, and says how many records there were. Its shares end.
    pub(crate) fn merge(&self, from: &str, into: &ProjectRef) -> Result<usize> {
        if from == into.id {
            return Ok(0);
        }
        let (sql, row) = (self.hub.sql(), values![self.owner, from, &into.id]);
        Ok(self.hub.move_records((from, into), self.now, || {
            sql.run("UPDATE project_aliases SET project = ?3 WHERE owner = ?1 AND project = ?2", row)?;
            sql.run("DELETE FROM projects WHERE owner = ?1 AND id = ?2", &row[..2]).map(drop)
        })?)
    }
}
