//! Where a base stands with its hub, for `status` and `doctor`.

use std::io;

use jiff::Timestamp;
use serde::Serialize;
use terret_core::Finding;
use terret_hub::Hub;
use terret_model::hub::Identity;
use terret_remote::{Connection, Pending, Stage};

use crate::app::App;
use crate::error::Result;
use crate::output::count;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Standing {
    url: String,
    #[serde(flatten)]
    identity: Identity,
    /// A change to this hub or key was interrupted.
    changing: bool,
    synced_at: Option<Timestamp>,
    /// Why the last exchange failed.
    failure: Option<String>,
    waiting: usize,
    /// The writes that will never be sent.
    refused: usize,
    local_records: usize,
}

impl Standing {
    /// It asks nothing of the hub.
    pub(crate) fn of(app: &App) -> Result<Option<Self>> {
        let Some(connection) = Connection::of(&app.base)? else { return Ok(None) };
        let pending = Pending::all(&app.base)?;
        let waiting = pending.iter().filter(|write| write.is_waiting()).count();
        Ok(Some(Self {
            changing: connection.stage == Stage::Changing,
            failure: connection.failure.map(|(_, why)| why),
            url: connection.url,
            identity: connection.identity,
            synced_at: Hub::replica(&app.base)?.replica_state()?.synced_at,
            waiting,
            refused: pending.len() - waiting,
            local_records: Hub::embedded(&app.base)?.count_in(None)?,
        }))
    }

    fn summary(&self, app: &App) -> String {
        let age = self.synced_at.map_or("no records have arrived yet".to_owned(), |at| {
            format!("records as of {}", app.out.time(Some(at)))
        });
        format!("{} as {}; {age}", self.url, self.identity.user)
    }

    /// What needs the user, each with its remedy.
    fn faults(&self, app: &App) -> Vec<(String, String)> {
        let run = |words: &str| format!("run `terret {words}{}`", app.base_flag());
        let faults = [
            self.changing.then(|| {
                (
                    "the change to this hub was interrupted, and sync is held".into(),
                    run(&format!("hub connect {}", self.url)),
                )
            }),
            self.failure.clone().map(|why| (why, run("sync") + " once that is mended")),
            (self.waiting > 0)
                .then(|| (format!("{} in the outbox", count(self.waiting, "write")), run("sync"))),
            (self.refused > 0).then(|| {
                (format!("{} refused or set aside", count(self.refused, "write")), run("hub outbox"))
            }),
            (self.local_records > 0).then(|| {
                (
                    format!("{} only on this machine, and not recalled", count(self.local_records, "record")),
                    run("hub upload"),
                )
            }),
        ];
        faults.into_iter().flatten().collect()
    }

    pub(crate) fn print(&self, app: &App) -> io::Result<()> {
        app.out.line(format!("Hub      {}", self.summary(app)))?;
        self.faults(app)
            .iter()
            .try_for_each(|(fault, remedy)| app.out.line(format!("         {fault}; {remedy}")))
    }

    /// Also tries the key.
    pub(crate) fn examine(&self, app: &App) -> Vec<Finding> {
        let tried =
            super::connection(app).and_then(|own| Ok(own.client(&app.base, &app.host)?.identity()?));
        let first = match tried.map_err(crate::error::CliError::into_parts) {
            Ok(_) => Finding::ok("hub", format!("the key is accepted at {}", self.summary(app))),
            Err((cause, _)) => {
                let remedy = format!(
                    "check the hub and the network, or give a new key to `terret hub connect {}`",
                    self.url
                );
                Finding::failure("hub", cause, remedy)
            }
        };
        let others = self.faults(app).into_iter().filter(|(fault, _)| Some(fault) != self.failure.as_ref());
        [first]
            .into_iter()
            .chain(others.map(|(fault, remedy)| Finding::warning("hub", fault, remedy)))
            .collect()
    }
}
