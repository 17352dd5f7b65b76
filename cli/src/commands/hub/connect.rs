//! `hub connect`.

use std::io::{self, IsTerminal as _};
use std::path::Path;

use serde::Serialize;
use terret_capture::SetAside;
use terret_history::History;
use terret_hub::Hub;
use terret_model::hub::{Identity, KEY_PREFIX, is_key};
use terret_remote::{Client, Switch};

use crate::app::{App, exclusive};
use crate::commands::install::follow_hub;
use crate::error::{CliError, Result};
use crate::output::count;

const KEY_INPUT_BYTES: usize = 4096;

/// What a connection did. It holds no key.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Connected {
    url: String,
    #[serde(flatten)]
    identity: Identity,
    set_aside: SetAside,
    writes_set_aside: usize,
    /// The records that only an upload moves.
    local_records: usize,
}

impl Connected {
    pub(crate) fn print(&self, app: &App) -> io::Result<()> {
        let (Self { url, identity, set_aside, writes_set_aside, local_records }, out) = (self, &app.out);
        out.line(format!("Connected to {url} as {}. Nothing was captured or uploaded.", identity.user))?;
        if identity.read_only {
            out.line("This key can only read.")?;
        } else if let Some(harness) = &identity.harness {
            out.line(format!("This key speaks only for {}.", app.harness_name(harness)))?;
        }
        if set_aside.checkpoints + set_aside.payloads + writes_set_aside > 0 {
            let [checkpoints, payloads] =
                [(set_aside.checkpoints, "checkpoint"), (set_aside.payloads, "payload")]
                    .map(|(number, noun)| count(number, noun));
            let writes = count(*writes_set_aside, "write");
            out.line(format!(
                "Set aside, since they belong to the earlier hub: {checkpoints}, {payloads}, {writes}."
            ))?;
        }
        let base = app.base_flag();
        if set_aside.grants > 0 {
            out.line(format!(
                "Capture has stopped. It needs a grant that names this hub: `terret onboard --new{base}`."
            ))?;
        }
        if *local_records > 0 {
            let records = count(*local_records, "record");
            out.line(format!("Left on this machine, and not recalled: {records}. `terret hub upload{base}` previews their move."))?;
        }
        Ok(())
    }
}

pub(super) fn run(app: &App, url: &str) -> Result {
    app.require_user("connect a hub")?;
    let connected = connect(app, &client_from_input(app, url)?)?;
    Ok(app.out.report(&connected, || connected.print(app))?)
}

/// A wrong address is told before the key is asked for.
pub(crate) fn client_from_input(app: &App, url: &str) -> Result<Client> {
    Client::address(url)?;
    client_for(app, url, &read_key(app)?)
}

fn read_key(app: &App) -> Result<String> {
    if io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password("Key (it is not shown): ")?);
    }
    Ok(String::from_utf8_lossy(&crate::input::read(&app.host, Path::new("-"), KEY_INPUT_BYTES)?).into())
}

/// Anything but a key stays on this machine, since it could be some other secret.
pub(crate) fn client_for(app: &App, url: &str, key: &str) -> Result<Client> {
    let key = key.trim();
    if !is_key(key) {
        let cause = if key.is_empty() { "no key was given" } else { "that is not a hub's key" };
        return Err(CliError::usage(cause).hint(format!(
            "a key is one line that starts with `{KEY_PREFIX}`, from `terret hub key create`"
        )));
    }
    Ok(Client::new(&app.host, url, key)?)
}

/// Verifies the key, and makes its hub the base's.
pub(crate) fn connect(app: &App, client: &Client) -> Result<Connected> {
    let identity = client.identity().map_err(|error| CliError::new(error).hint("nothing was changed"))?;
    let history = History::open(&app.base, &app.host)?;
    let capture = app.capture(&history)?;
    let exclusive = exclusive(&capture)?;
    let (mut set_aside, mut writes_set_aside) = (SetAside::default(), 0);
    if let Some(switch) = Switch::begin(&app.base, client, identity.clone())? {
        set_aside = capture.leave_hub(&exclusive, switch.quarantine())?;
        follow_hub(app, Some(client.url()))?;
        writes_set_aside = switch.finish(app.host.now())?;
    }
    drop(exclusive);
    if set_aside.grants > 0 {
        crate::timer::reconcile(app)?;
    }
    super::exchange(app).err().inspect(super::warn_of_failure);
    let local_records = Hub::embedded(&app.base)?.count_in(None)?;
    Ok(Connected { url: client.url().to_owned(), identity, set_aside, writes_set_aside, local_records })
}
