use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use terret_hub::{HubError, values};
use terret_model::hub::{Affected, HubProject, ProjectLink, Share, Shares};
use terret_model::{ProjectRef, check_ids};

use crate::Result;
use crate::accounts::checked_name;
use crate::api::{Nothing, Visit};

/// The user's own projects, and then those that only teammates have.
#[derive(Serialize, JsonSchema)]
pub(super) struct Projects {
    projects: Vec<HubProject>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Unshare {
    /// The project's id.
    project: String,
    /// The team's name.
    team: String,
}

pub(super) fn projects(visit: &mut Visit, _: Nothing) -> Result<Projects> {
    Ok(Projects { projects: visit.with_teammates()? })
}

pub(super) fn link(visit: &mut Visit, link: ProjectLink) -> Result<Affected> {
    check_ids("from", [&link.from])?;
    let projects = visit.projects();
    let into = projects.ensure(&link.into)?;
    // One that only a teammate has is from now on seen as this one.
    projects.alias("id", &link.from, &into.id)?;
    Ok(Affected { records: projects.by_id(&link.from)?.map_or(Ok(0), |from| projects.merge(&from, &into))? })
}

pub(super) fn shares(visit: &mut Visit, _: Nothing) -> Result<Shares> {
    let sql = "SELECT id, label, team FROM shares JOIN projects ON projects.owner = ?1 AND id = project WHERE shares.owner = ?1 ORDER BY 2, 1, 3";
    let shares = visit.hub.sql().all(sql, values![&visit.caller.owner], |row| {
        Ok(Share {
            project: ProjectRef { id: row.text(0), label: row.text(1), origin_hash: None },
            team: row.text(2),
        })
    })?;
    Ok(Shares { shares })
}

pub(super) fn share(visit: &mut Visit, share: Share) -> Result<Shares> {
    let (sql, owner, team) = (visit.hub.sql(), &visit.caller.owner, checked_name(&share.team)?);
    // A team of others looks like one that does not exist.
    if sql.int("SELECT count(*) FROM members WHERE owner = ?1 AND team = ?2", values![owner, &team])? == 0 {
        return Err(HubError::refused("no_team", format!("you are in no team `{team}`")));
    }
    let project = visit.projects().ensure(&share.project)?;
    sql.run(
        "INSERT INTO shares VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
        values![owner, &project.id, &team],
    )?;
    shares(visit, Nothing {})
}

pub(super) fn unshare(visit: &mut Visit, Unshare { project, team }: Unshare) -> Result<Shares> {
    check_ids("project", [&project])?;
    let row = values![
        &visit.caller.owner,
        visit.projects().by_id(&project)?.unwrap_or_default(),
        checked_name(&team)?
    ];
    visit.hub.sql().run("DELETE FROM shares WHERE owner = ?1 AND project = ?2 AND team = ?3", row)?;
    shares(visit, Nothing {})
}
