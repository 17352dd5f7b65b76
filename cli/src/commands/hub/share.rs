//! `hub share`

use serde_json::json;
use terret_memory::Memory;
use terret_model::hub::{Share, Shares};
use terret_remote::Authority;

use crate::app::App;
use crate::commands::project;
use crate::error::{CliError, Result};
use crate::output::notice;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder, or a project's name or id [default: this one]
    #[arg(requires = "team")]
    project: Option<String>,
    /// The team. Without one, your shares are listed
    #[arg(long)]
    team: Option<String>,
    /// End the share
    #[arg(long, requires = "team")]
    undo: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (client, out) = (super::client(app)?, &app.out);
    let (mut done, teams) = (None, client.identity()?.teams);
    let Shares { shares } = match &args.team {
        None => client.get("/v1/shares")?,
        Some(team) => {
            app.require_user("change what is shared")?;
            let mut history = app.history()?;
            let mut project =
                project::find_or_make(app, &mut history, args.project.as_deref().unwrap_or("."))?.reference;
            let label = project.label.clone();
            if args.undo {
                done = Some(format!(
                    "The team {team} no longer recalls {label}. Its replicas follow at their next sync."
                ));
                let end = |id: &str| {
                    client.send(
                        "DELETE",
                        &terret_remote::with_query("/v1/shares", &[("project", id), ("team", team)]),
                        &(),
                    )
                };
                // The hub keeps two projects apart while their shares differ.
                let ids = Authority::open(&app.base)?.hub_projects(std::slice::from_ref(&project.id))?;
                for id in ids.iter().filter(|id| **id != project.id) {
                    end(id)?;
                }
                end(&project.id)?
            } else {
                done = Some(format!(
                    "The team {team} recalls your approved records of {label}, later ones too, with your name. `terret memory review` approves captured ones."
                ));
                if project.origin_hash.is_none() {
                    notice(
                        "note",
                        "it has no git origin, so each teammate must `terret project link` it to their own",
                    );
                }
                Memory::open(&app.base)?.hide_names([], &mut project)?;
                let hint = if teams.is_empty() {
                    "the hub's operator makes teams".into()
                } else {
                    format!("your teams: {}", teams.join(", "))
                };
                let share = Share { project, team: team.clone() };
                client.send("POST", "/v1/shares", &share).map_err(|error| CliError::new(error).hint(hint))?
            }
        }
    };
    let item = |share: &Share| json!({ "project": share.project.id, "label": share.project.label, "team": share.team });
    Ok(out.report(&json!({ "shares": Vec::from_iter(shares.iter().map(item)), "teams": teams }), || {
        match done {
            Some(done) => out.line(done),
            None if teams.is_empty() => out.line("You share nothing, and are in no team."),
            None if shares.is_empty() => {
                out.line(format!("You share nothing. Your teams: {}.", teams.join(", ")))
            }
            None => shares
                .iter()
                .try_for_each(|share| out.line(format!("{}  with {}", share.project.label, share.team))),
        }
    })?)
}
