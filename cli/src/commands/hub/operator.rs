//! `hub key` and `hub team`, which work on the hub's database and need no running server.

use serde_json::json;
use terret_server::{KeyTerms, Operator};

use super::serve::DatabaseArg;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME, notice};

#[derive(clap::Args)]
pub(crate) struct KeyArgs {
    #[command(subcommand)]
    command: KeyCommand,
    #[command(flatten)]
    database: DatabaseArg,
}

#[derive(clap::Subcommand)]
enum KeyCommand {
    /// Make a key, and print it this once
    Create {
        /// Whose it is. A user comes with their first key
        #[arg(long, value_name = "NAME")]
        user: String,
        /// It speaks only for this harness, and so can approve nothing
        #[arg(long)]
        harness: Option<String>,
        /// It can change nothing
        #[arg(long)]
        read_only: bool,
    },
    /// List the keys by their ids
    List,
    /// End a key at once. Its user's data stays
    Revoke {
        /// Its id, from `hub key list`
        id: String,
    },
}

#[derive(clap::Args)]
pub(crate) struct TeamArgs {
    #[command(subcommand)]
    command: TeamCommand,
    #[command(flatten)]
    database: DatabaseArg,
}

#[derive(clap::Subcommand)]
enum TeamCommand {
    /// Make a team. Being in one shares nothing
    Create {
        /// Its name
        team: String,
        /// Its first members
        users: Vec<String>,
    },
    /// Add users to a team
    Add(Members),
    /// Take users out of a team, and end what they shared with it
    Remove(Members),
    /// Delete a team, and end what was shared with it. No record is deleted
    Delete {
        /// Its name
        team: String,
    },
    /// List the teams and their members
    List,
}

#[derive(clap::Args)]
struct Members {
    /// The team's name
    team: String,
    /// The users' names
    #[arg(required = true)]
    users: Vec<String>,
}

pub(super) fn key(app: &App, args: &KeyArgs) -> Result {
    let (operator, out, now) = (Operator::of(&args.database.open(app, 1)?)?, &app.out, app.host.now());
    match &args.command {
        KeyCommand::Create { user, harness, read_only } => {
            app.require_user("make a key")?;
            let harness = harness.as_deref().map(|name| harness_id(app, name)).transpose()?;
            let [id, key] =
                operator.create_key(&KeyTerms { user: user.clone(), harness, read_only: *read_only }, now)?;
            out.report(&json!({ "id": id, "key": key }), || out.line(&key))?;
            notice("note", &format!("this is the only time that the key is shown; its id is {id}"));
        }
        KeyCommand::List => {
            let keys = operator.keys()?;
            out.report(&json!({ "keys": keys }), || {
                for key in &keys {
                    let facts = [
                        key.terms.harness.as_ref().map(|harness| format!("only {harness}")),
                        key.terms.read_only.then(|| "read-only".to_owned()),
                        Some(format!("made {}", out.time(key.created_at))),
                        key.used_at.map(|at| format!("used {}", out.time(Some(at)))),
                        key.revoked_at.map(|at| format!("revoked {}", out.time(Some(at)))),
                    ];
                    let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
                    out.line(
                        Line::of(NAME, &key.id).plain(format!("  {}  ", key.terms.user)).styled(DIM, facts),
                    )?;
                }
                if keys.is_empty() {
                    out.line("No keys. `terret hub key create --user NAME` makes one.")
                } else {
                    Ok(())
                }
            })?;
        }
        KeyCommand::Revoke { id } => {
            app.require_user("revoke a key")?;
            operator.revoke_key(id, now)?;
            out.report(&json!({ "revoked": id }), || out.line(format!("The key {id} no longer works.")))?;
        }
    }
    Ok(())
}

/// A user may have an adapter that the operator lacks.
fn harness_id(app: &App, name: &str) -> Result<String> {
    if let Some(harness) = app.registry.find(name) {
        return Ok(harness.id().to_owned());
    }
    let id = Some(crate::adapters::id_of(name)).filter(|id| terret_core::is_valid_id(id));
    let id = id.ok_or_else(|| {
        CliError::usage("a harness's id is up to 40 letters and digits, with `-` between words")
    })?;
    notice("warning", &format!("this terret knows no harness `{id}`; check its spelling"));
    Ok(id)
}

pub(super) fn team(app: &App, args: &TeamArgs) -> Result {
    let (operator, out) = (Operator::of(&args.database.open(app, 1)?)?, &app.out);
    if !matches!(args.command, TeamCommand::List) {
        app.require_user("change a team")?;
    }
    match &args.command {
        TeamCommand::Create { team, users } => operator.join(team, users, true)?,
        TeamCommand::Add(Members { team, users }) => operator.join(team, users, false)?,
        TeamCommand::Remove(Members { team, users }) => operator.leave(team, users)?,
        TeamCommand::Delete { team } => operator.delete_team(team)?,
        TeamCommand::List => {}
    }
    let teams = operator.teams()?;
    Ok(out.report(&json!({ "teams": teams }), || {
        teams.iter().try_for_each(|team| {
            out.line(Line::of(NAME, &team.name).plain(format!("  {}", team.members.join(", "))))
        })?;
        if teams.is_empty() {
            out.line("No teams. `terret hub team create NAME USER…` makes one.")
        } else {
            Ok(())
        }
    })?)
}
