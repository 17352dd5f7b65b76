//! Teams, which only the operator makes. Being in one shares nothing.

use serde::Serialize;
use terret_hub::{HubError, values};

use crate::accounts::checked_name;
use crate::{Operator, Result};

/// A team.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Team {
    /// Its name.
    pub name: String,
    /// Its users' names.
    pub members: Vec<String>,
}

impl Operator {
    /// Every team, by name.
    pub fn teams(&self) -> Result<Vec<Team>> {
        let team = |name: String| {
            let sql = "SELECT name FROM members JOIN users USING (owner) WHERE team = ?1 ORDER BY name";
            Ok(Team { members: self.sql.texts(sql, values![&name])?, name })
        };
        self.sql.texts("SELECT name FROM teams ORDER BY name", &[])?.into_iter().map(team).collect()
    }

    /// Adds users to a team: all of them, or none. With `creates`, the team may be new.
    pub fn join(&self, team: &str, users: &[String], creates: bool) -> Result<()> {
        self.sql.atomically(|| {
            if creates {
                self.sql.run(
                    "INSERT INTO teams VALUES (?1) ON CONFLICT DO NOTHING",
                    values![checked_name(team)?],
                )?;
            }
            self.for_members("INSERT INTO members VALUES (?1, ?2) ON CONFLICT DO NOTHING", team, users)
        })
    }

    /// Takes users out of a team, and ends what they shared with it.
    pub fn leave(&self, team: &str, users: &[String]) -> Result<()> {
        self.sql.atomically(|| {
            self.for_members("DELETE FROM members WHERE team = ?1 AND owner = ?2", team, users)
        })
    }

    /// Deletes a team, and ends what was shared with it. No record is deleted.
    pub fn delete_team(&self, team: &str) -> Result<()> {
        Ok(self.sql.run("DELETE FROM teams WHERE name = ?1", values![self.team(team)?]).map(drop)?)
    }

    fn for_members(&self, sql: &str, team: &str, users: &[String]) -> Result<()> {
        let team = self.team(team)?;
        users
            .iter()
            .try_for_each(|user| Ok(self.sql.run(sql, values![&team, self.owner(user)?]).map(drop)?))
    }

    fn team(&self, name: &str) -> Result<String> {
        let name = checked_name(name)?;
        let found = self.sql.texts("SELECT name FROM teams WHERE name = ?1", values![&name])?.pop();
        found.ok_or_else(|| HubError::refused("no_team", format!("there is no team `{name}`")))
    }
}
