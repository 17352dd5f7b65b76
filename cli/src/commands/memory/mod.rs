//! `memory`: records, as their user sees and judges them.

mod change;
mod print;
mod purge;
mod queue;
mod timeline;
mod transfer;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use terret_history::{History, Place, Project};
use terret_memory::{Freshness, Memory};
use terret_model::{Action, Record, Status};

use self::change::{AddArgs, EditArgs, Verdict};
use crate::app::App;
use crate::error::{CliError, Result};

/// Shorter starts of an id are too easily typed by mistake.
const SHORTEST_ID: usize = 4;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add a record to this folder's project
    Add(AddArgs),
    /// List this project's records, whatever their status
    List {
        #[command(flatten)]
        scope: Scope,
        /// Only those with this status
        #[arg(long, ignore_case = true, value_parser = word_parser(Status::ALL))]
        status: Option<Status>,
    },
    /// Show one record, with those that it is linked to and its earlier versions
    Show {
        /// Its id, or the start of that
        id: String,
    },
    /// Go through the records that wait for your look; without a terminal, list them
    Review(Scope),
    /// Vouch for a record as its sources stand now; no later capture changes it
    Approve(Verdict),
    /// Correct a record; its sources and status stay
    Edit(EditArgs),
    /// Doubt a record; it is recalled with a warning
    Dispute {
        #[command(flatten)]
        verdict: Verdict,
        /// The record that cannot hold together with it
        #[arg(long, value_name = "ID")]
        with: Option<String>,
    },
    /// Mark a record as wrong; it is no longer recalled
    Invalidate(Verdict),
    /// Put a record at the head of its project's start pack
    Pin {
        #[command(flatten)]
        verdict: Verdict,
        /// Unpin it
        #[arg(long)]
        undo: bool,
    },
    /// Mark a record as true but not wanted; it is no longer recalled
    Suppress(Verdict),
    /// Erase a record and its earlier versions for good
    Purge(purge::Args),
    /// Take the new hashes of a record's sources; its status stays
    Refresh(Verdict),
    /// Mark the records whose sources have changed as stale, and name those that are due for a re-check
    Sweep(Scope),
    /// Show the records by date and episode
    Timeline(Scope),
    /// Read an export; its records wait as candidates
    Import(transfer::ImportArgs),
    /// Print records with their earlier versions, as JSON Lines
    Export(Scope),
}

#[derive(clap::Args)]
pub(crate) struct Scope {
    /// Those of every project
    #[arg(long)]
    all_projects: bool,
}

/// Accepts the words of a vocabulary.
fn word_parser<T>(all: &'static [T]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Into<&'static str> + Send + Sync + 'static,
{
    let word = |value: &T| -> &'static str { (*value).into() };
    PossibleValuesParser::new(all.iter().map(word)).try_map(move |typed| {
        all.iter().copied().find(|value| word(value).eq_ignore_ascii_case(&typed)).ok_or("unknown")
    })
}

/// What every `memory` command works with.
struct Desk<'a> {
    app: &'a App,
    place: Place,
    history: History,
    memory: Memory,
}

/// Carries out a verdict from a page, if the record is still the version that the page showed.
pub(super) fn judge_shown(app: &App, id: &str, version_id: String, action: Action) -> Result<Record> {
    app.require_user("judge a record")?;
    let mut desk = Desk::new(app, app.history()?)?;
    let mut seen = desk.find(id)?;
    seen.version_id = version_id;
    let action = match action {
        Action::Approve(_) => desk.approval(&seen)?,
        Action::Refresh(_) => Action::Refresh(desk.current_sources(&seen)?),
        action => action,
    };
    desk.apply(&seen, action, None)
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    let needs_turns = !matches!(command, Command::Add(_) | Command::Export(_) | Command::Pin { .. });
    let history = if needs_turns { app.history()? } else { History::open(&app.base, &app.host)? };
    let mut desk = Desk::new(app, history)?;
    match command {
        Command::Add(args) => desk.add(args),
        Command::List { scope, status } => desk.list(scope, *status),
        Command::Show { id } => desk.show(id),
        Command::Review(scope) => desk.review(scope),
        Command::Approve(verdict) => desk.judge(verdict, "approve", Desk::approval),
        Command::Edit(args) => desk.edit(args),
        Command::Dispute { verdict, with } => {
            desk.judge(verdict, "dispute", |desk, _| Ok(Action::Dispute(desk.id_of(with.as_deref())?)))
        }
        Command::Invalidate(verdict) => desk.judge(verdict, "invalidate", |_, _| Ok(Action::Invalidate)),
        Command::Pin { verdict, undo } => desk.judge(verdict, "pin", |_, _| Ok(Action::Pin(!undo))),
        Command::Suppress(verdict) => desk.judge(verdict, "suppress", |_, _| Ok(Action::Suppress)),
        Command::Purge(args) => desk.purge(args),
        Command::Refresh(verdict) => {
            desk.judge(verdict, "refresh", |desk, record| Ok(Action::Refresh(desk.current_sources(record)?)))
        }
        Command::Sweep(scope) => desk.sweep(scope),
        Command::Timeline(scope) => desk.timeline(scope),
        Command::Import(args) => desk.import(args),
        Command::Export(scope) => desk.export(scope),
    }
}

impl<'a> Desk<'a> {
    fn new(app: &'a App, history: History) -> Result<Self> {
        Ok(Self {
            app,
            place: Place::of(app.host.cwd(), &app.host),
            history,
            memory: Memory::open(&app.base)?,
        })
    }

    fn freshness(&self) -> Result<Freshness<'_>> {
        Ok(Freshness::new(&self.history, &self.place)?)
    }

    /// The record with this id, reference or start of an id, as it is stored.
    fn find(&self, name: &str) -> Result<Record> {
        let (start, name) = (Record::id_in(name), terret_text::shorten(name, 80));
        let ids = if start.len() < SHORTEST_ID { Vec::new() } else { self.memory.ids_starting(&start)? };
        if ids.len() > 1 {
            return Err(CliError::new(format!("the ids of several records start with `{name}`"))
                .hint("give more of it"));
        }
        let record = ids.first().map(|id| self.memory.record(id)).transpose()?.flatten();
        record.ok_or_else(|| {
            CliError::new(format!("there is no record `{name}`")).hint("`terret memory list` shows the ids")
        })
    }

    fn id_of(&self, name: Option<&str>) -> Result<Option<String>> {
        name.map(|name| Ok(self.find(name)?.id)).transpose()
    }

    /// The records in scope as they are stored, the last stored first.
    fn stored(&self, scope: &Scope) -> Result<Vec<Record>> {
        Ok(match self.history.find_project(&self.place)? {
            _ if scope.all_projects => self.memory.list(None)?,
            Some(project) => self.memory.list(Some(&project.reference.id))?,
            None => Vec::new(),
        })
    }

    /// The same, as their sources stand now.
    fn standing(&self, scope: &Scope) -> Result<Vec<Record>> {
        let freshness = self.freshness()?;
        self.stored(scope)?.into_iter().map(|record| Ok(freshness.as_it_stands(record)?)).collect()
    }

    /// This folder's project, for writing to.
    fn own_project(&mut self) -> Result<Project> {
        if self.history.excludes(self.app.host.cwd())? {
            let error = CliError::new("this folder is excluded, so nothing of it is stored");
            return Err(error.hint("`terret project exclude --undo` ends that"));
        }
        Ok(self.history.ensure_project(&self.place)?)
    }

    fn absolute(&self, files: &[PathBuf]) -> Vec<PathBuf> {
        files.iter().map(|file| self.app.host.absolute(file)).collect()
    }

    fn say_none(&self, scope: &Scope, what: &str) -> std::io::Result<()> {
        self.app.out.line(match scope.all_projects {
            true => format!("No {what}. `terret sync` and `terret memory add` make records."),
            false => format!(
                "No {what} in the project {}. --all-projects takes in the others.",
                self.place.label()
            ),
        })
    }

    fn list(&self, scope: &Scope, status: Option<Status>) -> Result {
        let (mut records, out) = (self.standing(scope)?, &self.app.out);
        records.retain(|record| status.is_none_or(|status| record.status == status));
        Ok(out.report(&json!({ "records": records }), || match (records.is_empty(), status) {
            (true, Some(status)) => self.say_none(scope, &format!("{status} records")),
            (true, None) => self.say_none(scope, "records"),
            (false, _) => records.iter().try_for_each(|record| print::record(out, record)),
        })?)
    }

    fn show(&self, id: &str) -> Result {
        let (record, out) = (self.freshness()?.as_it_stands(self.find(id)?)?, &self.app.out);
        let earlier = self.memory.earlier_versions(&record.id)?;
        if out.wants_json() {
            let mut report = json!(record);
            report["earlierVersions"] = json!(earlier);
            report["changedSources"] = json!(self.freshness()?.changed(&record)?);
            return Ok(out.json_line(&report)?);
        }
        self.print_in_full(&record)?;
        Ok(earlier.iter().try_for_each(|version| print::earlier_version(out, version))?)
    }
}
