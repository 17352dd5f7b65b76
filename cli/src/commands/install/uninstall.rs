//! `uninstall`

use terret_install::{Order, Reach, Scope, Wired};

use super::{Selection, Tense, print_plan, sites};
use crate::app::App;
use crate::error::Result;
use crate::output::notice;

pub(crate) fn uninstall(app: &App, selection: &Selection) -> Result {
    let (recorded, scope) = (sites::recorded(app)?, selection.scope(app));
    // A target's name, or the id of an adapter that is gone, is known from the record alone.
    let is_only_recorded = |name: &&String| {
        app.registry.find(name).is_none() && recorded.iter().any(|wired| wired.site.harness == **name)
    };
    let (mut ids, known): (Vec<&String>, Vec<&String>) =
        selection.harnesses.iter().partition(is_only_recorded);
    // A harness that is gone may have left its files, so `--all` does not ask what is detected.
    let homes = if selection.all {
        app.located_homes()
    } else {
        app.named_homes(&known.into_iter().cloned().collect::<Vec<_>>())?
    };
    let known_ids: Vec<String> = homes.iter().map(|home| home.harness.id().to_owned()).collect();
    ids.extend(&known_ids);
    let is_named = |id: &str| selection.all || ids.iter().any(|named| *named == id);

    let (named, in_scope) =
        (recorded.iter().filter(|wired| is_named(&wired.site.harness)), |wired: &Wired| {
            match &wired.site.scope {
                own @ Scope::Project(_) => *own == scope || (selection.all && !selection.project),
                _ => !selection.project,
            }
        });
    let (mut unwire, left): (Vec<Wired>, Vec<Wired>) = named.cloned().partition(in_scope);
    let mut chosen = selection.sites(app, &homes, &sites::program(app, None)?)?;
    // Hooks that are in no record are found too, whatever their workspaces.
    chosen.iter_mut().for_each(|site| site.hooks = Some(Reach::Everywhere));
    unwire.extend(chosen.into_iter().filter_map(|site| sites::with_edits(app, site)));
    let order = Order { wire: Vec::new(), unwire };
    if selection.dry_run || selection.check {
        return selection.preview(app, &order.plan(&app.host)?);
    }
    print_plan(app, &order.apply(&app.host)?, Tense::Done)?;
    for Wired { site, .. } in left.iter().filter(|_| !selection.project) {
        notice(
            "note",
            &format!("a project is still wired; run {}", sites::command_for(app, "uninstall", site)),
        );
    }
    if app.base.exists() && !selection.project {
        for id in crate::commands::capture::revoke_for(app, is_named)? {
            notice("note", &format!("the grant for {} has ended", app.harness_name(&id)));
        }
        notice("note", &format!("history and records stay in {}", app.out.path(app.base.path())));
    }
    let has_unwired = !recorded.is_empty() || (selection.all && !selection.project);
    crate::timer::after_uninstall(app, has_unwired && sites::recorded(app)?.iter().all(sites::is_gone))
}
