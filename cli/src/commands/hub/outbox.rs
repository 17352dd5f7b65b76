//! `hub outbox`

use serde_json::json;
use terret_remote::Pending;

use crate::app::App;
use crate::error::Result;
use crate::output::{DIM, Line, count};

pub(super) fn run(app: &App, dismisses: bool) -> Result {
    let out = &app.out;
    dismisses.then(|| app.require_user("dismiss writes")).transpose()?;
    let dismissed = if dismisses { Pending::dismiss(&app.base)? } else { 0 };
    let writes = Pending::all(&app.base)?;
    let item = |write: &Pending| json!({ "at": write.at, "state": write.state, "reason": write.reason, "what": write.in_words() });
    Ok(out.report(
        &json!({ "writes": Vec::from_iter(writes.iter().map(item)), "dismissed": dismissed }),
        || {
            if dismisses {
                out.line(format!("Dismissed {}.", count(dismissed, "write")))?;
            }
            for write in &writes {
                let state = write
                    .reason
                    .as_ref()
                    .map_or("waiting".to_owned(), |reason| format!("not sent: {reason}"));
                out.line(Line::of(DIM, format!("{}  {state}", out.time(Some(write.at)))))?;
                out.indented("  ", &write.in_words())?;
            }
            match &writes[..] {
                [] => out.line("No write waits. `terret capture pending` shows the payloads."),
                all if all.iter().all(Pending::is_waiting) => out.line("`terret sync` sends these."),
                _ => out.line("Look at each record again, repeat what still holds, and then add --dismiss."),
            }
        },
    )?)
}
