use std::io;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser as _};
use serde_json::json;
use terret_history::{History, Place};
use terret_memory::{Author, Memory, Note};
use terret_model::{Kind, Record, Source, Status};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME, Out, notice};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add a record to this folder's project
    #[command(
        after_help = "Example: terret memory add 'Money is stored in cents' --kind convention --source src/money.rs"
    )]
    Add {
        /// One statement that stands on its own, of up to 1,000 characters
        #[arg(allow_hyphen_values = true)]
        statement: String,
        /// What sort of statement it is
        #[arg(long, ignore_case = true, value_parser = kind_parser())]
        kind: Kind,
        /// Files of the project that support it
        #[arg(long = "source", value_name = "FILE", num_args = 1..)]
        sources: Vec<PathBuf>,
    },
    /// List this project's records, whatever their status
    List {
        /// Those of every project
        #[arg(long)]
        all_projects: bool,
    },
    /// Show one record, with its earlier versions
    Show {
        /// Its id
        id: String,
    },
    /// Vouch for a record; no later capture changes it
    Approve {
        /// Its id
        id: String,
    },
}

fn kind_parser() -> impl clap::builder::TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.as_str()))
        .try_map(|word| serde_json::from_value::<Kind>(word.to_lowercase().into()))
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    let place = Place::of(app.host.cwd(), &app.host);
    let is_read = matches!(command, Command::List { .. } | Command::Show { .. });
    let mut history = if is_read { app.history()? } else { History::open(&app.base, &app.host)? };
    let mut memory = Memory::open(&app.base)?;
    let out = &app.out;
    match command {
        Command::Add { statement, kind, sources } => {
            if history.excludes(app.host.cwd())? {
                let error = CliError::new("this folder is excluded, so nothing of it is stored");
                return Err(error.hint("`terret project exclude --undo` ends that"));
            }
            let note = Note {
                statement,
                kind: *kind,
                author: app.surrounding_harness().map_or(Author::User, |harness| Author::Agent(harness.id())),
                project: &history.ensure_project(&place)?.reference,
                checkout: place.checkout(),
                files: &sources.iter().map(|file| app.host.absolute(file)).collect::<Vec<_>>(),
            };
            let record = memory.add(&note, app.host.now())?;
            if record.statement != statement.trim() {
                notice("warning", "the statement held what looks like a secret, which was masked");
            }
            out.report(&record, || print(out, &record))?;
        }
        Command::List { all_projects } => {
            let records = match history.find_project(&place)? {
                _ if *all_projects => memory.list(None)?,
                Some(project) => memory.list(Some(&project.reference.id))?,
                None => Vec::new(),
            };
            let records = records
                .into_iter()
                .map(|record| as_it_stands(&history, record))
                .collect::<Result<Vec<_>>>()?;
            out.report(&json!({ "records": records }), || match records.as_slice() {
                [] if *all_projects => {
                    out.line("No records yet. `terret sync` and `terret memory add` make them.")
                }
                [] => out.line(format!(
                    "No records in the project {}. --all-projects lists the others.",
                    place.label()
                )),
                _ => records.iter().try_for_each(|record| print(out, record)),
            })?;
        }
        Command::Show { id } => {
            let record = as_it_stands(&history, memory.record(id)?.ok_or_else(|| unknown(id))?)?;
            let (earlier, mut report) = (memory.earlier_versions(id)?, json!(record));
            report["earlierVersions"] = json!(earlier);
            out.report(&report, || {
                print(out, &record)?;
                earlier.iter().try_for_each(|version| {
                    out.line(Line::of(
                        DIM,
                        format!("before, from {}, {}:", out.time(Some(version.stored_at)), version.status),
                    ))?;
                    out.indented("  ", &version.statement)
                })
            })?;
        }
        Command::Approve { id } => {
            app.require_user("approve a record")?;
            let record = memory.approve(id, app.host.now())?.ok_or_else(|| unknown(id))?;
            out.report(&record, || print(out, &record))?;
        }
    }
    Ok(())
}

fn unknown(id: &str) -> CliError {
    CliError::new(format!("there is no record `{}`", terret_text::shorten(id, 80)))
        .hint("`terret memory list` shows the ids")
}

/// A record is stale once a turn that it rests on has grown or been rewound.
fn as_it_stands(history: &History, mut record: Record) -> Result<Record> {
    let mut is_stale = false;
    for source in record.turn_sources() {
        is_stale |= history
            .turn_head_by_key(&source.turn_key)?
            .is_some_and(|turn| turn.differs_from(&source.turn_digest));
    }
    if is_stale && record.status.is_recalled() {
        record.status = Status::Stale;
    }
    Ok(record)
}

fn print(out: &Out, record: &Record) -> io::Result<()> {
    let project = record.project_label.as_deref().unwrap_or("no project");
    let facts = format!("  {}  {}  {}  {project}", out.time(record.occurred_at), record.kind, record.status);
    out.line(Line::of(NAME, &record.id).styled(DIM, facts))?;
    out.indented("  ", &record.statement)?;
    record.sources.iter().try_for_each(|source| {
        let source = match source {
            Source::Turn(turn) => {
                format!("{} {} turn {} ({})", turn.harness, turn.session_ref, turn.turn, turn.role)
            }
            Source::File(file) => file.path.clone(),
            Source::Document(document) => document.to_string(),
        };
        out.line(Line::of(DIM, format!("  from {source}")))
    })
}
