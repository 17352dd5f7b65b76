//! `hub connect` and `hub disconnect`.

use std::io::{self, IsTerminal as _};
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use terret_capture::SetAside;
use terret_history::History;
use terret_hub::Hub;
use terret_model::hub::{Identity, KEY_PREFIX, is_key};
use terret_remote::{Authority, Client, Switch};

use crate::app::{App, exclusive};
use crate::commands::install::follow_hub;
use crate::error::{CliError, Result};
use crate::output::{count, notice};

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

pub(super) fn run(app: &App, url: &str) -> Result {
    app.require_user("connect a hub")?;
    // A wrong address is told before the key is asked for.
    Client::address(url)?;
    let client = client_for(app, url, &read_key(app)?)?;
    let connected = connect(app, &client)?;
    let Connected { url, identity, set_aside, writes_set_aside, local_records } = &connected;
    let (out, base) = (&app.out, app.base_flag());
    Ok(out.report(&connected, || {
        out.line(format!("Connected to {url} as {}. Nothing was captured or uploaded.", identity.user))?;
        if identity.read_only {
            out.line("This key can only read.")?;
        } else if let Some(harness) = &identity.harness {
            out.line(format!("This key speaks only for {}.", app.harness_name(harness)))?;
        }
        if set_aside.checkpoints + set_aside.payloads + writes_set_aside > 0 {
            let [checkpoints, payloads] = [(set_aside.checkpoints, "checkpoint"), (set_aside.payloads, "payload")]
                .map(|(number, noun)| count(number, noun));
            let writes = count(*writes_set_aside, "write");
            out.line(format!("Set aside, since they belong to the earlier hub: {checkpoints}, {payloads}, {writes}."))?;
        }
        if set_aside.grants > 0 {
            out.line(format!("Capture has stopped. It needs a grant that names this hub: `terret onboard --new{base}`."))?;
        }
        if *local_records > 0 {
            let records = count(*local_records, "record");
            out.line(format!("Left on this machine, and not recalled: {records}. `terret hub upload{base}` previews their move."))?;
        }
        Ok(())
    })?)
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
    super::exchange(app).err().inspect(|error| super::warn_of_failure(error));
    let local_records = Hub::embedded(&app.base)?.count_in(None)?;
    Ok(Connected { url: client.url().to_owned(), identity, set_aside, writes_set_aside, local_records })
}

pub(super) fn disconnect(app: &App) -> Result {
    app.require_user("disconnect a hub")?;
    let (history, out) = (History::open(&app.base, &app.host)?, &app.out);
    let _exclusive = exclusive(&app.capture(&history)?)?;
    // So that this machine goes on with the hub's last word. If the hub is away, the replica will do.
    let _ = super::exchange(app);
    // First, since a harness may not start without the key's file.
    follow_hub(app, None)?;
    let Some(left) = Authority::disconnect(&app.base, &app.host)? else {
        return Ok(out.report(&json!({ "disconnected": false }), || out.line("No hub was connected."))?);
    };
    terret_erase::forget_traces(&app.base)?;
    if left.unsent_erasures > 0 {
        let erasures = count(left.unsent_erasures, "erasure");
        notice("warning", &format!("the hub has not heard of {erasures}; connect again to send what waits"));
    }
    let (url, key_id) = (&left.connection.url, &left.connection.identity.key_id);
    Ok(out.report(
        &json!({ "disconnected": true, "url": url, "keyId": key_id, "records": left.records }),
        || {
            out.line(format!("Disconnected from {url}, and removed the key from this machine."))?;
            out.line(format!(
                "No data was deleted: the hub keeps yours, and this machine goes on with {}.",
                count(left.records, "record")
            ))?;
            out.line(format!(
                "The key still works. Ask the hub's operator to run `terret hub key revoke {key_id}`."
            ))
        },
    )?)
}
