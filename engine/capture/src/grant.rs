//! What the user reviewed and allowed.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_base::database::{Query as _, json_column};
use terret_core::{Account, Installation};
use terret_history::{Session, TurnHead};

use crate::{Capture, Endpoint, Result, to_json};

/// Whether a payload waits for the user before it goes to the hub.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    /// It does not.
    Automatic,
    /// It does.
    Manual,
}

/// Which projects a grant takes in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Projects {
    /// Every one, present and future, and sessions that have none.
    All,
    /// These, by id.
    Only(Vec<String>),
}

/// Whose model reads the sessions.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preparing {
    /// That of the harness that held them.
    Own,
    /// That of the harness with this id.
    Harness(String),
    /// One behind an OpenAI-compatible address.
    Endpoint(Endpoint),
}

/// The user's choices.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    /// Earlier turns are left out.
    pub since: Timestamp,
    /// The projects.
    pub projects: Projects,
    /// Sessions that ran without a person at a prompt are left out.
    pub skips_headless: bool,
    /// Whether payloads wait for the user.
    pub approval: Approval,
    /// The most model calls in one day, all harnesses together.
    pub daily_calls: u32,
    /// The most tokens in one day, likewise.
    pub daily_tokens: Option<u64>,
    /// How often the timer captures. Without it, only the user's own commands do.
    pub schedule_minutes: Option<u32>,
    /// Whose model reads the sessions.
    pub preparing: Preparing,
}

/// The permission to capture one harness's sessions, or the folder of documents.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Grant {
    /// The harness, or [`DOCUMENTS`](crate::DOCUMENTS).
    pub harness: String,
    /// The folder, if the grant is for documents. Their records belong to the one project of its terms.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
    /// What was allowed.
    pub terms: Terms,
    /// The copy of the harness that prepares.
    pub installation: Installation,
    /// Who pays. If nobody was signed in at the review, the first account found afterwards.
    pub account: Option<Account>,
    /// When it was reviewed.
    pub granted_at: Timestamp,
}

impl Grant {
    /// The id of the harness that prepares, unless an endpoint does.
    pub fn preparing_harness(&self) -> Option<&str> {
        match &self.terms.preparing {
            Preparing::Own => Some(&self.harness),
            Preparing::Harness(id) => Some(id),
            Preparing::Endpoint(_) => None,
        }
    }

    pub(crate) fn sole_project(&self) -> Option<&String> {
        match &self.terms.projects {
            Projects::Only(ids) if ids.len() == 1 => ids.first(),
            _ => None,
        }
    }

    /// Whether the session is of a granted harness, project and kind.
    pub fn covers(&self, session: &Session) -> bool {
        let has_project = match &self.terms.projects {
            Projects::All => true,
            Projects::Only(ids) => session.project.as_ref().is_some_and(|project| ids.contains(project)),
        };
        self.folder.is_none()
            && session.harness == self.harness
            && has_project
            && !(session.headless && self.terms.skips_headless)
    }

    /// Whether a turn of a covered session may be captured, or else why not.
    pub fn admits(&self, session: &Session, turn: &TurnHead) -> Result<(), &'static str> {
        if turn.rewound {
            Err("it was rewound")
        } else if !self.is_late_enough(session, turn) {
            Err(match turn.at {
                Some(_) => "it lies before the grant's date",
                None => "it has no time, so it is out of reach of the grant's time window",
            })
        } else if !turn.settled {
            Err("it has no final report yet")
        } else {
            Ok(())
        }
    }

    /// A turn without a time is no older than its session.
    pub(crate) fn is_late_enough(&self, session: &Session, turn: &TurnHead) -> bool {
        turn.at.or(session.started_at).is_some_and(|at| at >= self.terms.since)
    }
}

pub(crate) fn stored(connection: &rusqlite::Connection) -> terret_base::Result<Vec<Grant>> {
    connection.all("SELECT body FROM grants ORDER BY harness", [], |row| json_column(row, 0))
}

impl Capture<'_> {
    /// The grants in force, one for each harness at most. That of a folder whose path has changed ends here.
    pub fn grants(&self) -> Result<Vec<Grant>> {
        let mut grants = stored(&self.connection)?;
        for ended in grants.extract_if(.., |grant| self.has_moved(grant)) {
            self.connection.run("DELETE FROM grants WHERE body = ?", [to_json(&ended)?])?;
        }
        Ok(grants)
    }

    /// Ends a harness's grant and its lists, and says whether it had one. Its records stay.
    pub fn revoke(&self, harness: &str) -> Result<bool> {
        self.atomically(|connection| {
            connection.run("DELETE FROM listed_turns WHERE harness = ?", [harness])?;
            Ok(connection.run("DELETE FROM grants WHERE harness = ?", [harness])? > 0)
        })
    }

    /// Notes the first account found for a grant that has none, unless the grant has changed meanwhile.
    pub(crate) fn pin_account(&self, grant: &Grant, account: &Account) -> Result<()> {
        let pinned = Grant { account: Some(account.clone()), ..grant.clone() };
        self.connection
            .run("UPDATE grants SET body = ? WHERE body = ?", [to_json(&pinned)?, to_json(grant)?])?;
        Ok(())
    }
}
