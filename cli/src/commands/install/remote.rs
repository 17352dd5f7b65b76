//! `install --remote`, and what a change of hub does to such wiring.

use terret_core::Harness;
use terret_install::{Order, Site, Wired};

use super::sites;
use crate::app::{App, block_on};
use crate::commands::hub;
use crate::error::{CliError, Result};
use crate::output::notice;

/// The connected hub's address, once it has answered MCP with the key.
pub(super) fn tried_hub(app: &App, chosen: &[Site]) -> Result<String> {
    let connection = hub::connection(app)?;
    if let Some(only) =
        connection.identity.harness.as_ref().filter(|only| chosen.iter().any(|site| site.harness != **only))
    {
        return Err(CliError::new(format!("the hub's key speaks only for {}", app.harness_name(only)))
            .hint("nothing was changed; wire only that harness, or connect with another key"));
    }
    hub::shake_hands(app).map_err(|why| CliError::new(why).hint("nothing was changed"))?;
    Ok(connection.url)
}

/// An older program would need the key in its config. One that tells no version is taken to be new enough.
pub(super) fn check_version(app: &App, site: &Site) -> Result {
    let Some(harness) = sites::harness_of(app, site).filter(|_| site.remote.is_some()) else { return Ok(()) };
    let Some(oldest) = harness.config().and_then(|config| config.oldest_for_remote()) else { return Ok(()) };
    let numbers =
        |version: &str| Vec::from_iter(version.split(['.', '-']).map_while(|part| part.parse::<u64>().ok()));
    match block_on(harness.version(&site.installation, &app.runner()))? {
        Some(version) if numbers(&version) < numbers(oldest) => Err(CliError::new(format!(
            "{} {version} is too old to reach a hub without the key in its config",
            harness.name()
        ))
        .hint(format!("nothing was changed; update it to {oldest} or later, or wire it with --local"))),
        _ => Ok(()),
    }
}

/// Says where the base's own rules do not reach.
pub(super) fn explain(app: &App, order: &Order) -> Result {
    let names_no_project = |wired: &&Wired| {
        let entry = wired.edits.iter().find_map(sites::occupant).map(|(entry, _)| entry).unwrap_or_default();
        entry["url"].is_string() && !entry.to_string().contains(" --here")
    };
    let blind =
        order.wire.iter().filter(names_no_project).filter_map(|wired| sites::harness_of(app, &wired.site));
    for name in blind.map(Harness::name) {
        let text = format!(
            "{name} does not tell the hub its folder, so it recalls from all your projects unless its model names one"
        );
        notice("note", &text);
    }
    if app.base.settings()?.uses_aliases() {
        notice(
            "warning",
            "the hub does not have your aliases: these agents see them unresolved, and write names as they are",
        );
    }
    Ok(())
}

/// Points the remote wiring at another hub, or with none at this machine again.
pub(crate) fn follow_hub(app: &App, url: Option<&str>) -> Result {
    let mut order = Order::default();
    for wired in sites::recorded(app)? {
        if wired.site.remote.is_none() || wired.site.remote.as_deref() == url {
            continue;
        }
        let mut site = wired.site.clone();
        site.remote = url.map(Into::into);
        match sites::with_edits(app, site).filter(|_| sites::still_stands(&wired)) {
            Some(new) => order.wire.push(sites::kept_read_only(app, new)),
            None => order.unwire.push(wired),
        }
    }
    for change in order.apply(&app.host)?.changes {
        notice("note", &format!("rewrote {}; restart the agent that reads it", app.out.path(&change.path)));
    }
    Ok(())
}
