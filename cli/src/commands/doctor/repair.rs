//! `doctor --repair`

use std::path::PathBuf;

use terret_backup::Moved;
use terret_core::Finding;
use terret_history::{History, Patience};

use super::Examination;
use crate::app::App;
use crate::commands::backup::{keeper, say_waiting};
use crate::error::Result;

/// The base's databases, and those that all bases share.
pub(super) fn databases(app: &App) -> Vec<PathBuf> {
    let shared = [terret_base::catalog_file(&app.host), terret_install::journal_file(&app.host)];
    app.base.databases().into_iter().chain(shared).collect()
}

pub(super) fn run(app: &App, found: &mut Examination) -> Result {
    if !app.base.exists() {
        return Ok(());
    }
    let moved = keeper(app).set_damaged_aside(&app.base.hold_still(say_waiting)?, &databases(app))?;
    moved.iter().for_each(|moved| found.add(None, finding(app, moved)));
    let has_lost_projects = match moved.iter().find(|moved| moved.from.ends_with("history.db")) {
        Some(archive) => !History::open(&app.base, &app.host)?.inherit_projects(&archive.to)?,
        None => false,
    };
    keeper(app).rebuild(say_waiting)?;
    if has_lost_projects {
        keeper(app).reunite_records(&app.refreshed_history(Patience::Unlimited)?.0)?;
        let message = "the projects were found anew, so links and grants for single projects no longer hold";
        let remedy = "make those again; `terret memory list --all-projects` also shows the records that found no project";
        found.add(None, Finding::warning("repair", message, remedy));
    }
    found.add(None, Finding::ok("repair", "the search index was made anew"));
    Ok(())
}

fn finding(app: &App, Moved { from, to, .. }: &Moved) -> Finding {
    let name = from.file_name().unwrap_or_default().to_string_lossy();
    let moved = format!("{name} was damaged, and now lies in {}", app.out.path(to.parent().unwrap_or(to)));
    let restore = "`terret base restore DIR` brings back what a backup has";
    let (loss, remedy) = match &*name {
        "hooks.db" | "recall.db" => return Finding::ok("repair", format!("{moved}; it is made anew")),
        "history.db" => ("only the sessions that your agents still have are read again", restore),
        "hub.db" => ("the records are in it", restore),
        "replica.db" => ("it was a copy of the hub's records", "`terret sync` reads them anew"),
        "connection.db" => {
            ("the hub's address and the writes that waited are in it", "run `terret hub connect URL`")
        }
        "served.db" => {
            ("the hub that you serve is in it", "stop the hub, and put its backup in that file's place")
        }
        "ledger.db" => ("the tasks' items are in it", restore),
        "aliases.db" => ("the names behind aliases are in it", restore),
        "capture.db" => ("the grants and the outbox are in it", "`terret onboard` makes a new grant"),
        "profile.db" => ("the insights are in it", "`terret profile insights` writes new ones"),
        "graph.db" => ("the code graphs are in it", "run `terret graph build` in each project"),
        "inbox.db" => (
            "the turns that hooks told of since the last refresh are in it",
            "those in your agent's own files are read from there",
        ),
        "base.db" => {
            ("what the timer was told is in it", "`terret history schedule --repair` sets the timer again")
        }
        ".bases.db" => (
            "the list of the bases in folders of your own is in it",
            "`terret base create PATH` lists one again",
        ),
        "journal.db" => ("the record of what was wired is in it", "run `terret install --all`"),
        _ => ("an empty one takes its place", "`terret status` shows what is left to set up"),
    };
    Finding::warning("repair", format!("{moved}; {loss}"), remedy)
}
