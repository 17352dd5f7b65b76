//! What the answers change in the harnesses' configs.

use serde::Serialize;
use terret_install::{FileChange, InstallError, Order, Wired};

use super::answers::Answers;
use super::found::Found;
use crate::app::App;
use crate::commands::install::sites;
use crate::error::Result;

#[derive(Serialize)]
pub(super) struct Wiring {
    #[serde(skip)]
    pub(super) order: Order,
    pub(super) changes: Vec<FileChange>,
    /// One broken config must not end the first run.
    pub(super) refused: Vec<Refusal>,
}

#[derive(Clone, Serialize)]
pub(super) struct Refusal {
    pub(super) harness: String,
    pub(super) cause: String,
    pub(super) remedy: String,
}

impl Wiring {
    /// Writes nothing.
    pub(super) fn plan(app: &App, found: &Found, answers: &Answers) -> Result<Self> {
        let (mut order, mut refused) = (Order::default(), Vec::new());
        for own in &found.harnesses {
            let Some(mut site) = own.site.clone() else { continue };
            let is_chosen = answers.harnesses.contains(&own.id);
            // Each harness keeps hooks of its own until the answer changes.
            if is_chosen && own.has_hooks && (answers.hooks != found.earlier.hooks || !own.is_wired) {
                site.hooks.clone_from(&answers.hooks);
            }
            site.guidance.decision_alignment = answers.decision_alignment;
            site.guidance.growth_feedback = answers.growth_feedback;
            let (wired, mut alone) = (site.with_edits(&app.host, app.harness(&own.id)?), Order::default());
            let verb = match (is_chosen, own.is_wired) {
                (true, _) => "install",
                (false, true) => "uninstall",
                (false, false) => continue,
            };
            let add = |order: &mut Order, wired: Wired| {
                if is_chosen { order.wire.push(wired) } else { order.unwire.push(wired) }
            };
            add(&mut alone, wired.clone());
            match alone.plan(&app.host) {
                Err(error @ (InstallError::Edit { .. } | InstallError::Unfit { .. })) => {
                    refused.push(Refusal {
                        harness: own.id.clone(),
                        cause: error.to_string(),
                        remedy: format!("mend that, and run {}", sites::command_for(app, verb, &wired.site)),
                    })
                }
                _ => add(&mut order, wired),
            }
        }
        Ok(Self { changes: order.plan(&app.host)?.changes, order, refused })
    }
}
