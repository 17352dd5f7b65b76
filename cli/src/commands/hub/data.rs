//! `hub export` and `hub delete`.

use serde_json::{Map, Value, json};
use terret_model::hub::Affected;

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::count;
use crate::prompt::Prompter;

/// The pages become one value. What a later hub adds comes along.
pub(super) fn export(app: &App) -> Result {
    let (client, mut all, mut path) = (super::client(app)?, Map::new(), "/v1/export".to_owned());
    loop {
        let mut page: Map<String, Value> = client.get(&path)?;
        let next = page.remove("next");
        for (name, items) in page {
            match (all.get_mut(&name), items) {
                (Some(Value::Array(known)), Value::Array(items)) => known.extend(items),
                (_, first) => drop(all.entry(name).or_insert(first)),
            }
        }
        let Some(Value::String(cursor)) = next else { return Ok(app.out.json_line(&all)?) };
        path = terret_remote::with_query("/v1/export", &[("cursor", &cursor)]);
    }
}

pub(super) fn delete(app: &App, is_approved: bool) -> Result {
    let (hub, out) = (super::in_words(&super::connection(app)?), &app.out);
    app.require_user("erase their data on a hub")?;
    if !is_approved {
        let unasked = || CliError::usage("this needs a yes, and nothing was erased").hint("add --approved");
        let question =
            format!("Erase all your records, payloads and shares on {hub}, and on each of your machines?");
        if !Prompter::new(out).ok_or_else(unasked)?.confirm(&question, false)? {
            return Ok(out.line("Nothing was erased.")?);
        }
    }
    // What waits would otherwise arrive afterwards.
    super::exchange(app)?;
    let Affected { records } = super::client(app)?.send("DELETE", "/v1/user", &())?;
    super::exchange(app).err().inspect(super::warn_of_failure);
    Ok(out.report(&json!({ "erased": true, "records": records }), || {
        out.line(format!("Erased {} and all else on {hub}. Your keys stay.", count(records, "record")))?;
        out.line("Replicas follow at their next sync. The operator's backups are out of terret's reach.")?;
        out.line("A grant goes on sending new turns' records until `terret capture revoke`.")
    })?)
}
