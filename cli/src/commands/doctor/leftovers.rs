//! Entries that still start a server for a base that is gone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_base::Base;
use terret_core::Finding;
use terret_core::edit::Change;
use terret_install::{Scope, Site};

use super::Examination;
use crate::app::App;
use crate::commands::install::{detected, sites};
use crate::error::Result;
use crate::output::quoted;

pub(super) fn check(app: &App, found: &mut Examination) -> Result {
    let mut wired = terret_install::recorded(&app.host)?;
    let recorded = wired.clone();
    // An entry that was added by hand is in no record.
    wired.extend(
        detected(app)
            .iter()
            .map(|home| Site::new(&app.base, home, Scope::User, "").with_edits(&app.host, home.harness)),
    );
    for (harness, edit) in
        wired.iter().flat_map(|wired| wired.edits.iter().map(|edit| (&wired.site.harness, edit)))
    {
        let Change::Entry(entry) = &edit.change else { continue };
        let mut bases = BTreeSet::new();
        collect_bases(&entry.format().read(&edit.path), &mut bases);
        let remote = recorded
            .iter()
            .filter(|own| own.site.remote.is_some() && own.edits.contains(edit) && sites::still_stands(own));
        bases.extend(remote.map(|own| own.site.base.clone()));
        for path in
            bases.iter().filter(|path| Base::resolve(&app.host, Some(path)).is_ok_and(|base| !base.exists()))
        {
            let message = format!(
                "{} has an entry for the base in {}, which is gone",
                app.out.path(&edit.path),
                app.out.path(path)
            );
            let is_recorded = recorded.iter().any(|wired| {
                wired.site.base == *path
                    && wired.edits.iter().any(|own| {
                        own.path == edit.path && sites::occupant(own).is_some_and(|(_, is_own)| is_own)
                    })
            });
            let remedy = if is_recorded {
                format!("run `terret uninstall --all --base {}`", quoted(path))
            } else {
                "delete that entry, which terret did not put there".to_owned()
            };
            found.add(Some(harness), Finding::failure("leftover", message, remedy));
        }
    }
    Ok(())
}

fn collect_bases(config: &Value, bases: &mut BTreeSet<PathBuf>) {
    match config {
        Value::Object(fields) => fields.values().for_each(|inner| collect_bases(inner, bases)),
        Value::Array(items) => {
            let named = items
                .windows(3)
                .filter(|run| run[0] == "mcp" && run[1] == "--base")
                .filter_map(|run| run[2].as_str());
            bases.extend(named.map(Path::new).filter(|path| path.is_absolute()).map(Into::into));
            items.iter().for_each(|inner| collect_bases(inner, bases));
        }
        _ => {}
    }
}
