//! `history export` and `history import`.

use std::path::Path;

use terret_history::History;

use super::index::WARNINGS;
use crate::app::App;
use crate::commands::filters::Filters;
use crate::commands::session::session_with_turns;
use crate::error::{CliError, Result};
use crate::output::{count, notice};

pub(super) fn export(app: &App, filters: &Filters) -> Result {
    let history = app.history()?;
    let sessions = filters.choose(app, &history)?.sessions(&history)?;
    for session in sessions.iter().rev().take_while(|_| !app.out.is_closed()) {
        let origin = session
            .project
            .as_deref()
            .map(|id| history.project(id))
            .transpose()?
            .and_then(|project| project.reference.origin_hash);
        app.out.json_line(&session_with_turns(session, origin, &history.turns(session, 1..=u32::MAX)?))?;
    }
    Ok(())
}

pub(super) fn import(app: &App, file: &Path) -> Result {
    let export = crate::input::open(&app.host, file)?;
    let (imported, out) = (History::open(&app.base, &app.host)?.import(export)?, &app.out);
    for skipped in imported.skipped.iter().take(WARNINGS) {
        notice("warning", &format!("{}, line {}: {}", file.display(), skipped.line, skipped.reason));
    }
    out.report(&imported, || {
        out.line(format!(
            "Added {} and {}.",
            count(imported.sessions, "session"),
            count(imported.turns, "turn")
        ))?;
        match imported.left_out {
            0 => Ok(()),
            left_out => {
                out.line(format!("Left out {}, excluded or forgotten here.", count(left_out, "session")))
            }
        }
    })?;
    match imported.skipped.len() {
        0 => Ok(()),
        lines => Err(CliError::new(format!("{} could not be used", count(lines, "line")))
            .hint("the others were; mend those and import the file again")),
    }
}
