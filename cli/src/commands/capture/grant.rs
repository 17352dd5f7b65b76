use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::json;
use terret_base::Home;
use terret_capture::{Approval, HarnessReview, Projects, Review, Terms};
use terret_history::{History, Patience, Place};

use super::out_of_reach;
use crate::app::{App, block_on};
use crate::error::{CliError, Result};
use crate::output::{BOLD, Line, Out, count};
use crate::prompt::Prompter;

#[derive(clap::Args)]
#[command(
    after_help = "Example: terret capture grant --harness codex --days 15 --project . --approval automatic --schedule off"
)]
pub(crate) struct Args {
    /// Whose sessions; each one's own CLI prepares them
    #[arg(long = "harness", value_name = "HARNESS", required = true, num_args = 1.., value_delimiter = ',')]
    harnesses: Vec<String>,

    /// How far back to go; 0 takes only turns from now on
    #[arg(long, value_name = "N")]
    days: u32,

    /// The projects that these folders belong to
    #[arg(long = "project", value_name = "DIR", num_args = 1.., required_unless_present = "all_projects")]
    projects: Vec<PathBuf>,

    /// Every project, future ones included
    #[arg(long, conflicts_with = "projects")]
    all_projects: bool,

    /// Whether each payload waits for you before it becomes records
    #[arg(long, ignore_case = true, value_parser = ["automatic", "manual"])]
    approval: String,

    /// `off`: capture only when you run `terret sync`
    #[arg(long, value_name = "off", value_parser = parse_schedule)]
    schedule: Schedule,

    /// The most model calls in a day
    #[arg(long, value_name = "N", default_value_t = Wish::DAILY_CALLS)]
    daily_calls: u32,

    /// Leave out sessions that ran without a person, such as `codex exec` and `claude -p`
    #[arg(long)]
    skip_headless: bool,

    /// Grant what the review shows
    #[arg(long)]
    start: bool,
}

#[derive(Clone, Copy)]
enum Schedule {
    Off,
}

fn parse_schedule(text: &str) -> std::result::Result<Schedule, &'static str> {
    text.eq_ignore_ascii_case("off")
        .then_some(Schedule::Off)
        .ok_or("this terret has no timer; use `off`, and run `terret sync`")
}

/// The choices for a grant, before its projects are looked up.
pub(crate) struct Wish {
    pub(crate) days: u32,
    /// `None` for all projects.
    pub(crate) folders: Option<Vec<PathBuf>>,
    pub(crate) approval: Approval,
    pub(crate) daily_calls: u32,
    pub(crate) skips_headless: bool,
}

impl Wish {
    pub(crate) const DAILY_CALLS: u32 = 40;
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let homes = app.named_homes(&args.harnesses)?;
    if let Some(home) = homes.iter().find(|home| home.harness.preparer().is_none()) {
        let able = app.registry.iter().filter(|harness| harness.preparer().is_some());
        let able: Vec<&str> = able.map(|harness| harness.id()).collect();
        let without =
            if home.harness.sessions().is_some() { "search and recall need no grant; " } else { "" };
        return Err(CliError::new(format!("terret cannot capture sessions of {}", home.harness.name()))
            .hint(format!("{without}capture works with {}", able.join(", "))));
    }
    if args.start {
        app.require_user("grant capture")?;
    }
    let wish = Wish {
        days: args.days,
        folders: (!args.all_projects)
            .then(|| args.projects.iter().map(|folder| app.host.absolute(folder)).collect()),
        approval: if args.approval.eq_ignore_ascii_case("manual") {
            Approval::Manual
        } else {
            Approval::Automatic
        },
        daily_calls: args.daily_calls,
        skips_headless: args.skip_headless,
    };
    let (mut history, _) = app.refreshed_history(Patience::Unlimited)?;
    review_and_start(app, &mut history, &homes, wish, args.start).map(drop)
}

/// Shows the review, and grants if `start` says so or the user does at the prompt. Says whether it did.
pub(crate) fn review_and_start(
    app: &App,
    history: &mut History,
    homes: &[Home],
    wish: Wish,
    start: bool,
) -> Result<bool> {
    let (terms, out) = (terms(app, history, wish)?, &app.out);
    let view = GrantView::new(history, &terms)?;
    let capture = app.capture(history)?;
    let review = block_on(capture.review(homes, terms))??;
    if !out.wants_json() {
        print_review(app, &view, &review)?;
    }
    let prompter = Prompter::new(out).filter(|_| app.surrounding_harness().is_none());
    let started =
        start || prompter.as_ref().map_or(Ok(false), |prompter| prompter.confirm("Start?", false))?;
    if started {
        capture.start(&review)?;
    }
    out.report(&review_json(&view, &review, started), || match (started, prompter) {
        (true, _) => out
            .line("Granted. `terret sync` captures what is due, and `terret capture revoke` ends the grant."),
        (false, Some(_)) => out.line("Nothing was granted."),
        (false, None) => out.line("Nothing was granted. Add --start to grant this."),
    })?;
    Ok(started)
}

fn terms(app: &App, history: &mut History, wish: Wish) -> Result<Terms> {
    let projects = match &wish.folders {
        None => Projects::All,
        Some(folders) => {
            let mut ids =
                folders.iter().map(|folder| project_id(app, history, folder)).collect::<Result<Vec<_>>>()?;
            ids.sort();
            ids.dedup();
            Projects::Only(ids)
        }
    };
    let since = app.host.now().checked_sub(SignedDuration::from_hours(24 * i64::from(wish.days)));
    Ok(Terms {
        since: since.unwrap_or(Timestamp::UNIX_EPOCH).max(Timestamp::UNIX_EPOCH),
        projects,
        skips_headless: wish.skips_headless,
        approval: wish.approval,
        daily_calls: wish.daily_calls,
    })
}

/// A folder that is gone still names a project whose sessions history holds.
fn project_id(app: &App, history: &mut History, folder: &Path) -> Result<String> {
    let place = Place::of(folder, &app.host);
    let project = match history.find_project(&place)? {
        _ if folder.is_dir() => history.ensure_project(&place)?,
        // A misspelled folder inside a repository must not stand for that repository.
        Some(known) if place.checkout() == terret_base::files::physical(folder) => known,
        _ => {
            return Err(
                CliError::new(format!("there is no folder `{}`", folder.display())).hint("check --project")
            );
        }
    };
    Ok(project.reference.id)
}

/// A grant's terms as they are shown.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GrantView {
    since: Timestamp,
    all_projects: bool,
    projects: Vec<PathBuf>,
    skip_headless: bool,
    approval: Approval,
    schedule: &'static str,
    daily_calls: u32,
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
            schedule: "off",
            daily_calls: terms.daily_calls,
        })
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

fn review_json(view: &GrantView, review: &Review, started: bool) -> serde_json::Value {
    let sum = |count: fn(&HarnessReview) -> usize| review.harnesses.iter().map(count).sum::<usize>();
    let harness_json = |harness: &HarnessReview| {
        json!({
            "harness": harness.grant.harness,
            "sessions": harness.sessions,
            "headlessSessions": harness.headless_sessions,
            "turns": harness.turns,
            "earlierTurns": harness.earlier_turns,
            "undatedTurns": harness.undated_turns,
            "calls": harness.calls,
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

fn print_review(app: &App, view: &GrantView, review: &Review) -> io::Result<()> {
    let out = &app.out;
    let row = |label: &str, text: &str| out.line(format!("  {label:<10}{text}"));
    out.line(Line::of(BOLD, "Capture review"))?;
    row("Projects", &view.projects_in_words(out))?;
    row("Turns", &format!("from {} on, later ones included", out.time(Some(view.since))))?;
    row("Sent", "your requests and the final reports, with secrets masked, to each harness's own model")?;
    row(
        "Stored",
        match view.approval {
            Approval::Automatic => "the records that come back, on this machine, without asking",
            Approval::Manual => "the records that come back, on this machine, once you approve them",
        },
    )?;
    row(
        "When",
        &format!("only when you run `terret sync`, at most {} a day", count(view.daily_calls, "model call")),
    )?;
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
        if harness.undated_turns > 0 {
            row("Undated", &format!("{}; still searchable", out_of_reach(harness.undated_turns)))?;
        }
        row(
            "Expect",
            &format!(
                "{}, and one more for each answer that needs correcting",
                count(harness.calls, "model call")
            ),
        )?;
        row(
            "Paid by",
            harness
                .grant
                .account
                .as_ref()
                .map_or("the first account that this harness is found to have", |account| &account.label),
        )?;
        if let Some(stall) = &harness.stall {
            row("Not ready", &format!("{}; {}", stall.cause, stall.remedy))?;
        }
    }
    out.blank()
}
