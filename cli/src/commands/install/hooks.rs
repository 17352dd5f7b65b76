//! The flags of `install` that say where hooks act.

use std::collections::BTreeSet;
use std::path::PathBuf;

use terret_base::files::physical;
use terret_install::{Order, Plan, Reach, Scope, Site, Wired};

use super::sites;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::notice;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "hook_flags")]
pub(crate) struct HookFlags {
    /// Add hooks that act in this folder. Repeatable; later installs keep them
    #[arg(long = "workspace", value_name = "DIR")]
    workspaces: Vec<PathBuf>,

    /// Add hooks that act everywhere
    #[arg(long)]
    hooks: bool,

    /// Take the hooks out again, and keep the rest
    #[arg(long, conflicts_with_all = ["hooks", "workspaces"])]
    no_hooks: bool,
}

impl HookFlags {
    /// Where hooks are to act, given where they did.
    pub(crate) fn applied_to(&self, app: &App, before: Option<Reach>) -> Result<Option<Reach>> {
        let mut folders =
            self.workspaces.iter().map(|typed| workspace(app, typed)).collect::<Result<BTreeSet<_>>>()?;
        if self.no_hooks {
            return Ok(None);
        } else if folders.is_empty() {
            return Ok(if self.hooks { Some(Reach::Everywhere) } else { before });
        }
        if let Some(Reach::Workspaces(earlier)) = before {
            folders.extend(earlier);
        }
        Ok(Some(Reach::Workspaces(folders)))
    }

    /// The same for one site, which may take no hooks.
    pub(super) fn reach(&self, app: &App, site: &Site, before: Option<Reach>) -> Result<Option<Reach>> {
        let reach = self.applied_to(app, before)?.filter(|_| site.scope == Scope::User);
        let is_asked = self.hooks || !self.workspaces.is_empty();
        if is_asked
            && reach.is_some()
            && sites::harness_of(app, site).and_then(|harness| harness.hooks()).is_none()
        {
            notice("note", &format!("terret has no hooks for {}", app.harness_name(&site.harness)));
            return Ok(None);
        }
        Ok(reach)
    }
}

pub(crate) fn workspace(app: &App, typed: &std::path::Path) -> Result<PathBuf> {
    let folder = physical(&app.host.absolute(typed));
    folder.to_str().ok_or_else(|| terret_base::Error::NotUnicode(folder.clone()))?;
    if folder.is_dir() {
        return Ok(folder);
    }
    Err(CliError::new(format!("the workspace `{}` is not a folder", typed.display()))
        .hint("nothing was changed"))
}

/// Says what the user has to do about hooks that are new or changed, and says whether there are any.
pub(super) fn announce(app: &App, order: &Order, plan: &Plan) -> bool {
    let mut are_changed = false;
    for Wired { site, .. } in &order.wire {
        let Some(harness) = sites::harness_of(app, site) else { continue };
        if site.hook_edits(&app.host, harness).iter().any(|edit| plan.rewrite_of(edit).is_some()) {
            are_changed = true;
            harness.hooks().and_then(|codec| codec.next_step()).iter().for_each(|step| notice("note", step));
        }
    }
    are_changed
}
