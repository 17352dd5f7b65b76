//! What `history forget`, `project exclude` and `memory purge` share.

use serde_json::{Value, json};
use terret_erase::{Eraser, Target, Toll};
use terret_history::History;

use crate::app::App;
use crate::error::Result;
use crate::output::{count, notice};

pub(super) const OUT_OF_REACH: &str = "The agents' own files, exports and backups are out of terret's reach.";

fn eraser(app: &App) -> Eraser<'_> {
    Eraser { base: &app.base, host: &app.host, registry: &app.registry }
}

pub(super) fn preview(app: &App, history: &History, target: &Target) -> Result<Toll> {
    Ok(eraser(app).preview(history, target)?)
}

pub(super) fn erase(app: &App, history: &mut History, target: &Target) -> Result<Toll> {
    Ok(eraser(app).erase(history, target, say_waiting).inspect(|_| tell_of_old_copies(app))?)
}

pub(super) fn erase_record(app: &App, history: &History, id: &str) -> Result {
    Ok(eraser(app).erase_record(history, id, say_waiting).inspect(|()| tell_of_old_copies(app))?)
}

fn tell_of_old_copies(app: &App) {
    if let Ok(Some(hub)) = terret_remote::Connection::left(&app.base) {
        notice("warning", &format!("the hub at {} keeps any copy until you connect to it again", hub.url));
    } else if terret_remote::Pending::all(&app.base)
        .is_ok_and(|writes| writes.iter().any(terret_remote::Pending::is_waiting))
    {
        notice("warning", "the hub has not heard of this, and erases its copy once `terret sync` reaches it");
    }
    let folder = terret_backup::set_aside_folder(&app.base);
    if folder.exists() {
        let folder = app.out.path(&folder);
        notice(
            "warning",
            &format!(
                "the old copies in {folder} may still hold it; delete that folder once you need none of them"
            ),
        );
    }
}

fn say_waiting() {
    notice("note", "waiting for another terret that is capturing");
}

pub(super) fn in_words(toll: Toll) -> String {
    format!(
        "{} with {}, and {}",
        count(toll.sessions, "session"),
        count(toll.turns, "turn"),
        count(toll.records, "record")
    )
}

pub(super) fn report(toll: Toll, is_erased: bool) -> Value {
    json!({ "erased": is_erased, "sessions": toll.sessions, "turns": toll.turns, "records": toll.records })
}
