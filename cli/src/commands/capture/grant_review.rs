//! How a grant, and the review before it, are shown.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use terret_capture::{Approval, Endpoint, HarnessReview, Preparing, Projects, Review, Terms};
use terret_history::History;

use super::out_of_reach;
use crate::app::App;
use crate::error::Result;
use crate::output::{BOLD, Line, Out, count, notice};

/// A grant's terms as they are shown.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GrantView {
    since: Timestamp,
    all_projects: bool,
    projects: Vec<PathBuf>,
    skip_headless: bool,
    approval: Approval,
    /// `off`, or the minutes.
    schedule: String,
    daily_calls: u32,
    daily_tokens: Option<u64>,
    prepare_with: Option<String>,
    endpoint: Option<Endpoint>,
}

impl GrantView {
    pub(crate) fn new(history: &History, terms: &Terms) -> Result<Self> {
        let mut projects = match &terms.projects {
            Projects::All => Vec::new(),
            Projects::Only(ids) => {
                // A project that was erased, or linked into another, is no longer granted.
                let known = history.projects()?.into_iter().map(|listed| listed.project);
                known
                    .filter(|project| ids.contains(&project.reference.id))
                    .map(|project| project.folder)
                    .collect()
            }
        };
        projects.sort();
        Ok(Self {
            since: terms.since,
            all_projects: terms.projects == Projects::All,
            projects,
            skip_headless: terms.skips_headless,
            approval: terms.approval,
            schedule: terms.schedule_minutes.map_or_else(|| "off".to_owned(), |minutes| minutes.to_string()),
            daily_calls: terms.daily_calls,
            daily_tokens: terms.daily_tokens,
            prepare_with: if let Preparing::Harness(id) = &terms.preparing { Some(id.clone()) } else { None },
            endpoint: if let Preparing::Endpoint(endpoint) = &terms.preparing {
                Some(endpoint.clone())
            } else {
                None
            },
        })
    }

    pub(crate) fn budget_in_words(&self) -> String {
        let tokens = self.daily_tokens.map(|tokens| format!(" and {}", count(tokens, "token")));
        format!("{}{} a day", count(self.daily_calls, "model call"), tokens.unwrap_or_default())
    }

    pub(super) fn receiver_in_words(&self, app: &App) -> String {
        match (&self.prepare_with, &self.endpoint) {
            (Some(id), _) => format!("{}'s model", app.harness_name(id)),
            (_, Some(endpoint)) if endpoint.is_local() => format!("{} at {}", endpoint.model, endpoint.url),
            (_, Some(endpoint)) => {
                format!("{} at {}, which is another machine", endpoint.model, endpoint.url)
            }
            (None, None) => "each harness's own model".to_owned(),
        }
    }

    pub(crate) fn projects_in_words(&self, out: &Out) -> String {
        if self.all_projects {
            return "all projects".to_owned();
        }
        if self.projects.is_empty() {
            return "no project".to_owned();
        }
        self.projects.iter().map(|folder| out.path(folder)).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn json(view: &GrantView, review: &Review, started: bool) -> serde_json::Value {
    let sum = |count: fn(&HarnessReview) -> usize| review.harnesses.iter().map(count).sum::<usize>();
    let harness_json = |harness: &HarnessReview| {
        json!({
            "harness": harness.grant.harness,
            "sessions": harness.sessions,
            "headlessSessions": harness.headless_sessions,
            "turns": harness.turns,
            "earlierTurns": harness.earlier_turns,
            "undatedTurns": harness.undated_turns,
            "importedTurns": harness.imported_turns,
            "calls": harness.calls,
            "model": harness.model,
            "paused": harness.is_paused,
            "shellOnlyVariables": harness.shell_variables,
            "account": harness.grant.account.as_ref().map(|account| &account.label),
            "stall": harness.stall,
        })
    };
    json!({
        "started": started,
        "grant": view,
        "sessions": sum(|harness| harness.sessions),
        "turns": sum(|harness| harness.turns),
        "calls": sum(|harness| harness.calls),
        "harnesses": review.harnesses.iter().map(harness_json).collect::<Vec<_>>(),
    })
}

pub(super) fn warn(app: &App, review: &Review) {
    for harness in &review.harnesses {
        let name = app.harness_name(&harness.grant.harness);
        if !harness.shell_variables.is_empty() {
            let variables = harness.shell_variables.join(", ");
            notice(
                "warning",
                &format!(
                    "the login for {name} exists only in this shell ({variables}), where a timer cannot see it"
                ),
            );
            notice(
                "hint",
                "sign in with the harness itself and review again, or run `terret sync` from this shell",
            );
        }
        if harness.is_paused {
            notice(
                "note",
                &format!("capture is paused for {name}, and stays so until `terret capture resume`"),
            );
        }
    }
    if app.base.settings().is_ok_and(|settings| settings.uses_aliases()) {
        notice("note", &format!("aliases are on: {}", crate::commands::config::ALIASES_NOTE));
    }
}

pub(super) fn print(app: &App, view: &GrantView, scheduler: Option<&str>, review: &Review) -> io::Result<()> {
    let out = &app.out;
    let row = |label: &str, text: &str| row(out, label, text);
    out.line(Line::of(BOLD, "Capture review"))?;
    row("Projects", &view.projects_in_words(out))?;
    row("Turns", &format!("from {} on, later ones included", out.time(Some(view.since))))?;
    row(
        "Sent",
        &format!(
            "your requests and the final reports, with secrets masked, to {}",
            view.receiver_in_words(app)
        ),
    )?;
    print_keeping(app, view)?;
    let when = scheduler.map(|scheduler| {
        format!("now in the background, then every {} minutes, through {scheduler}", view.schedule)
    });
    row("When", when.as_deref().unwrap_or("only when you run `terret sync`"))?;
    row("Budget", &format!("at most {}", view.budget_in_words()))?;
    for harness in &review.harnesses {
        out.blank()?;
        out.line(Line::of(BOLD, app.harness_name(&harness.grant.harness)))?;
        let headless = Some(harness.headless_sessions).filter(|&sessions| sessions > 0);
        let headless = headless.map(|sessions| format!(" ({sessions} headless)")).unwrap_or_default();
        row(
            "Due now",
            &format!("{}{headless}, {}", count(harness.sessions, "session"), count(harness.turns, "turn")),
        )?;
        if harness.earlier_turns > 0 {
            row("Left out", &count(harness.earlier_turns, "earlier turn"))?;
        }
        if harness.imported_turns > 0 {
            row("Left out", &count(harness.imported_turns, "imported turn"))?;
        }
        if harness.undated_turns > 0 {
            row("Undated", &format!("{}; still searchable", out_of_reach(harness.undated_turns)))?;
        }
        print_cost(out, harness)?;
    }
    out.blank()
}

pub(super) fn row(out: &Out, label: &str, text: &str) -> io::Result<()> {
    out.line(format!("  {label:<10}{text}"))
}

/// What goes along with the text, and what becomes of the answers.
pub(super) fn print_keeping(app: &App, view: &GrantView) -> io::Result<()> {
    let out = &app.out;
    row(out, "", "along with up to five of the project's records, from any harness")?;
    if view.approval == Approval::Manual {
        row(out, "", "without asking: your approval is for what comes back")?;
    }
    let hub = terret_remote::Connection::of(&app.base).map_err(io::Error::other)?;
    let place = hub.as_ref().map_or("this machine".to_owned(), crate::commands::hub::in_words);
    let is_automatic = view.approval == Approval::Automatic;
    let when = if is_automatic { "without asking" } else { "once you approve them" };
    row(out, "Stored", &format!("the records that come back, on {place}, {when}"))?;
    if hub.is_some() && is_automatic {
        row(out, "", "and for your profile each turn's model and signals, without any of its text")?;
    }
    Ok(())
}

pub(super) fn print_cost(out: &Out, harness: &HarnessReview) -> io::Result<()> {
    row(
        out,
        "Expect",
        &format!(
            "{}, and one more for each answer that needs correcting",
            count(harness.calls, "model call")
        ),
    )?;
    row(
        out,
        "Paid by",
        harness
            .grant
            .account
            .as_ref()
            .map_or("the first account that this harness is found to have", |account| &account.label),
    )?;
    harness.model.iter().try_for_each(|model| row(out, "Model", model))?;
    if let Some(stall) = &harness.stall {
        row(out, "Not ready", &format!("{}; {}", stall.cause, stall.remedy))?;
    }
    Ok(())
}
