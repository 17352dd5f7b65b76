//! `capture grant`: the choices, and Start.

use std::path::{Path, PathBuf};

use terret_base::{Home, LONGEST_INTERVAL};
use terret_capture::{Approval, Endpoint, Preparing, Projects, Terms};
use terret_history::{History, Patience, Place};

use super::offer::{Offer, set_going};
use super::selection::hours_ago;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{count, notice};
use crate::prompt::Prompter;
use crate::timer;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("scope").required(true))]
pub(crate) struct Args {
    /// Whose sessions; unless you choose another, each one's own CLI prepares them
    #[arg(long = "harness", value_name = "HARNESS", required = true, num_args = 1.., value_delimiter = ',')]
    harnesses: Vec<String>,

    /// How far back to go; 15 is a good start, and 0 takes only turns from now on
    #[arg(long, value_name = "N")]
    days: u32,

    /// The projects that these folders belong to
    #[arg(long = "project", value_name = "DIR", num_args = 1.., group = "scope")]
    projects: Vec<PathBuf>,

    /// Every project, future ones included
    #[arg(long, group = "scope")]
    all_projects: bool,

    /// Leave out sessions that ran without a person, such as `codex exec` and `claude -p`
    #[arg(long)]
    skip_headless: bool,

    #[command(flatten)]
    choices: Choices,
}

/// What a grant for sessions and one for documents both choose.
#[derive(clap::Args)]
pub(super) struct Choices {
    /// Whether each payload waits for you before it becomes records
    #[arg(long, ignore_case = true, value_parser = ["automatic", "manual"])]
    approval: String,

    /// How often a timer captures; `off` for only when you run the command yourself
    #[arg(long, value_name = "MINUTES|off", value_parser = parse_schedule, default_value = "60")]
    schedule: Schedule,

    /// The most model calls in a day
    #[arg(long, value_name = "N", default_value_t = Wish::DAILY_CALLS)]
    daily_calls: u32,

    /// The most tokens in a day
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=u64::from(u32::MAX)))]
    daily_tokens: Option<u64>,

    /// Have this other harness's model and account prepare them
    #[arg(long, value_name = "HARNESS")]
    prepare_with: Option<String>,

    /// Or an OpenAI-compatible endpoint, such as http://127.0.0.1:11434/v1
    #[arg(long, value_name = "URL", requires = "endpoint_model", conflicts_with = "prepare_with")]
    endpoint: Option<String>,

    /// The endpoint's model
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    endpoint_model: Option<String>,

    /// The environment variable that holds the endpoint's key, if it needs one
    #[arg(long, value_name = "VARIABLE", requires = "endpoint")]
    endpoint_key_variable: Option<String>,

    /// Grant what the review shows
    #[arg(long)]
    pub(super) start: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Schedule(pub(crate) Option<u32>);

pub(crate) fn parse_schedule(text: &str) -> std::result::Result<Schedule, String> {
    match text.parse() {
        Ok(minutes @ 1..=LONGEST_INTERVAL) => Ok(Schedule(Some(minutes))),
        _ if text.eq_ignore_ascii_case("off") => Ok(Schedule(None)),
        _ => Err(format!("give 1 to {LONGEST_INTERVAL} minutes, or `off`")),
    }
}

/// The choices for a grant, before its projects are looked up.
pub(crate) struct Wish {
    pub(crate) days: u32,
    /// `None` for all projects.
    pub(crate) folders: Option<Vec<PathBuf>>,
    pub(crate) approval: Approval,
    pub(crate) daily_calls: u32,
    pub(crate) daily_tokens: Option<u64>,
    pub(crate) schedule_minutes: Option<u32>,
    pub(crate) preparing: Preparing,
    pub(crate) skips_headless: bool,
}

impl Wish {
    pub(crate) const DAILY_CALLS: u32 = 40;
    pub(crate) const SCHEDULE_MINUTES: u32 = 60;
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let homes = app.named_homes(&args.harnesses)?;
    if let Some(home) = homes.iter().find(|home| home.harness.sessions().is_none()) {
        return Err(CliError::new(format!("terret cannot capture sessions of {}", home.harness.name()))
            .hint("it can wire that harness, but cannot read its sessions"));
    }
    let folders =
        (!args.all_projects).then(|| args.projects.iter().map(|folder| app.host.absolute(folder)).collect());
    let wish = Wish {
        days: args.days,
        skips_headless: args.skip_headless,
        ..args.choices.wish(app, &homes, folders)?
    };
    let (mut history, _) = app.refreshed_history(Patience::Unlimited)?;
    wish.folders.iter().try_for_each(|folders| note_projects_below(app, &history, folders))?;
    let (terms, out) = (terms(app, &mut history, wish)?, &app.out);
    let offer = Offer::for_sessions(app, &history, &homes, terms)?;
    let started = confirm(app, &history, &offer, args.choices.start)?;
    Ok(out.report(&offer.json(started), || match (started, prompter(app)) {
        (true, _) if offer.scheduler.is_some() => {
            out.line("Granted. Capture runs in the background: `terret status` shows how far, and `terret capture pause` stops it.")
        }
        (true, _) => out
            .line("Granted. `terret sync` captures what is due, and `terret capture revoke` ends the grant."),
        (false, Some(_)) => out.line("Nothing was granted."),
        (false, None) => out.line("Nothing was granted. Add --start to grant this."),
    })?)
}

/// A folder names one project, and not those that lie below it.
fn note_projects_below(app: &App, history: &History, folders: &[PathBuf]) -> Result {
    let named: Vec<_> = folders.iter().map(|folder| terret_base::files::physical(folder)).collect();
    let mut below = history.projects()?;
    below.retain(|listed| {
        let is_named = listed
            .folders
            .iter()
            .any(|own| named.iter().any(|folder| *own == Place::of(folder, &app.host).checkout()));
        !is_named
            && listed.sessions > 0
            && named.iter().any(|folder| listed.project.folder.starts_with(folder))
    });
    if let Some(first) = below.first() {
        let (projects, example) = (count(below.len(), "project"), app.out.path(&first.project.folder));
        notice(
            "note",
            &format!("this leaves out {projects} below, such as {example}; name each with --project"),
        );
    }
    Ok(())
}

impl Choices {
    pub(super) fn wish(&self, app: &App, homes: &[Home], folders: Option<Vec<PathBuf>>) -> Result<Wish> {
        let preparing = preparing(app, self, homes)?;
        if self.start {
            app.require_user("grant capture")?;
        }
        Ok(Wish {
            days: 0,
            folders,
            approval: if self.approval.eq_ignore_ascii_case("manual") {
                Approval::Manual
            } else {
                Approval::Automatic
            },
            daily_calls: self.daily_calls,
            daily_tokens: self.daily_tokens,
            schedule_minutes: self.schedule.0,
            preparing,
            skips_headless: false,
        })
    }
}

fn preparing(app: &App, args: &Choices, homes: &[Home]) -> Result<Preparing> {
    if let Some((url, model)) = args.endpoint.as_ref().zip(args.endpoint_model.as_ref()) {
        let endpoint = Endpoint::new(url, model, args.endpoint_key_variable.as_deref());
        return endpoint.map(Preparing::Endpoint).map_err(CliError::usage);
    }
    let other = args.prepare_with.as_ref().map(|name| app.harness(name)).transpose()?;
    if let Some(unable) = homes
        .iter()
        .map(|home| other.unwrap_or(home.harness))
        .chain(other)
        .find(|harness| harness.preparer().is_none())
    {
        let able: Vec<&str> = app
            .registry
            .iter()
            .filter(|harness| harness.preparer().is_some())
            .map(|able| able.id())
            .collect();
        return Err(CliError::new(format!("{} cannot prepare sessions", unable.name())).hint(format!(
            "search and recall need no grant; to capture, add --endpoint, or --prepare-with one of {}",
            able.join(", ")
        )));
    }
    Ok(other.map_or(Preparing::Own, |harness| Preparing::Harness(harness.id().to_owned())))
}

/// The name of what would run the timer, if the terms ask for one.
pub(super) fn scheduler(app: &App, terms: &Terms) -> Result<Option<String>> {
    terms.schedule_minutes.map(|minutes| timer::check(app, minutes)).transpose().map_err(|error| {
        let (cause, remedy) = error.into_parts();
        CliError::new(cause)
            .hint(format!("nothing was granted; {} (--schedule off)", remedy.unwrap_or_default()))
    })
}

pub(super) fn prompter(app: &App) -> Option<Prompter<'_>> {
    Prompter::new(&app.out).filter(|_| app.surrounding_harness().is_none())
}

/// Shows the review, and grants if `start` says so or the user does at the prompt. Says whether it did.
pub(super) fn confirm(app: &App, history: &History, offer: &Offer, start: bool) -> Result<bool> {
    if !app.out.wants_json() {
        offer.print(app)?;
    }
    offer.warn(app);
    let started = start || prompter(app).map_or(Ok(false), |prompter| prompter.confirm("Start?", false))?;
    if started {
        app.capture(history)?.start(&offer.review)?;
        set_going(app, history)?;
    }
    Ok(started)
}

pub(crate) fn terms(app: &App, history: &mut History, wish: Wish) -> Result<Terms> {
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
    Ok(Terms {
        since: hours_ago(app, 24 * i64::from(wish.days)),
        projects,
        skips_headless: wish.skips_headless,
        approval: wish.approval,
        daily_calls: wish.daily_calls,
        daily_tokens: wish.daily_tokens,
        schedule_minutes: wish.schedule_minutes,
        preparing: wish.preparing,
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
