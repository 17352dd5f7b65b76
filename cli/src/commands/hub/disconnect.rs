//! `hub disconnect`.

use std::io;

use serde::Serialize;
use serde_json::json;
use terret_history::History;
use terret_remote::Authority;

use crate::app::{App, exclusive};
use crate::commands::install::follow_hub;
use crate::error::Result;
use crate::output::{count, notice};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Disconnected {
    disconnected: bool,
    url: String,
    key_id: String,
    records: usize,
}

impl Disconnected {
    pub(crate) fn print(&self, app: &App) -> io::Result<()> {
        let (Self { url, key_id, records, .. }, out) = (self, &app.out);
        out.line(format!("Disconnected from {url}, and removed the key from this machine."))?;
        out.line(format!(
            "No data was deleted: the hub keeps yours, and this machine goes on with {}.",
            count(*records, "record")
        ))?;
        out.line(format!(
            "The key still works. Ask the hub's operator to run `terret hub key revoke {key_id}`."
        ))
    }
}

pub(super) fn run(app: &App) -> Result {
    app.require_user("disconnect a hub")?;
    Ok(match disconnect(app)? {
        Some(done) => app.out.report(&done, || done.print(app)),
        None => app.out.report(&json!({ "disconnected": false }), || app.out.line("No hub was connected.")),
    }?)
}

/// `None` if no hub was connected.
pub(crate) fn disconnect(app: &App) -> Result<Option<Disconnected>> {
    let history = History::open(&app.base, &app.host)?;
    let _exclusive = exclusive(&app.capture(&history)?)?;
    // So that this machine goes on with the hub's last word. If the hub is away, the replica will do.
    let _ = super::exchange(app);
    // First, since a harness may not start without the key's file.
    follow_hub(app, None)?;
    let Some(left) = Authority::disconnect(&app.base, &app.host)? else { return Ok(None) };
    terret_erase::forget_traces(&app.base)?;
    if left.unsent_erasures > 0 {
        let erasures = count(left.unsent_erasures, "erasure");
        notice("warning", &format!("the hub has not heard of {erasures}; connect again to send what waits"));
    }
    let (url, key_id) = (left.connection.url, left.connection.identity.key_id);
    Ok(Some(Disconnected { disconnected: true, url, key_id, records: left.records }))
}
