//! `capture files`: the folder of documents.

use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;
use terret_capture::{Capture, CaptureError, DOCUMENTS, DocumentState, DocumentStatus, Order, Stall};
use terret_erase::Target;
use terret_history::History;

use super::files_grant::{self, GrantArgs};
use crate::app::{App, exclusive};
use crate::commands::{erase, sync};
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, Out, count, notice};

#[derive(clap::Args)]
#[command(
    after_help = "Without a command, it prepares what is due. Choose the folder with `terret config set documents.folder DIR`."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<FilesCommand>,
}

#[derive(clap::Subcommand)]
enum FilesCommand {
    /// Review what would be captured from the folder, and with --start allow it
    Grant(GrantArgs),
    /// End the folder's grant; records stay
    Revoke,
    /// Show where each file stands
    List,
    /// Show what would be sent to the model
    Review {
        /// Only for this file
        name: Option<String>,
    },
    /// Lift holds, so that the next run tries those chunks again
    Retry {
        /// Only those of this file
        name: Option<String>,
        /// Pass over the held chunks for good instead
        #[arg(long)]
        skip: bool,
    },
    /// Erase a file's records, and leave it out from now on
    Forget {
        /// Its name in the folder
        name: String,
        /// Erase what is listed
        #[arg(long)]
        approved: bool,
    },
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (mut history, out) = (History::open(&app.base, &app.host)?, &app.out);
    let capture = app.capture(&history)?;
    match &args.command {
        None => prepare(app, &capture),
        Some(FilesCommand::Grant(args)) => files_grant::run(app, args),
        Some(FilesCommand::Revoke) => super::revoke(app, &[DOCUMENTS]),
        Some(FilesCommand::List) => {
            let grant = capture.documents_grant()?.ok_or(CaptureError::DocumentsNotGranted)?;
            let files = capture.documents(&grant)?;
            Ok(out.report(&json!({ "folder": grant.folder, "files": files }), || print_files(out, &files))?)
        }
        Some(FilesCommand::Review { name }) => {
            let packets = capture.document_inputs(name.as_deref())?;
            Ok(out.report(&json!({ "calls": packets.len(), "packets": packets }), || {
                packets.iter().try_for_each(|packet| out.line(format!("{packet:#}")))?;
                out.line(format!("A run would send {}. Nothing was sent.", count(packets.len(), "packet")))
            })?)
        }
        Some(FilesCommand::Retry { name, skip }) => {
            let chunks = capture.retry_documents(&exclusive(&capture)?, name.as_deref(), *skip)?;
            let outcome = if *skip { "passed over" } else { "due again" };
            let outcome = format!("{} {outcome}.", count(chunks, "held chunk"));
            Ok(out.report(&json!({ "chunks": chunks, "skipped": skip }), || out.line(outcome))?)
        }
        Some(FilesCommand::Forget { name, approved }) => {
            let target = Target::Document(capture.doomed_document(name)?);
            drop(capture);
            forget(app, &mut history, &target, *approved)
        }
    }
}

fn prepare(app: &App, capture: &Capture) -> Result {
    let (grant, out) = (capture.permit_documents()?, &app.out);
    let order = Order { harnesses: vec![DOCUMENTS.to_owned()], ..Order::default() };
    let synced = sync::carry_out(capture, &exclusive(capture)?, &order)?;
    let files = capture.documents(&grant)?;
    for failure in synced.failures.iter().filter(|failure| !failure.held) {
        let file = files.iter().find(|file| file.document_ref == failure.range.session_ref);
        let name = file.map_or("a file", |file| &file.name);
        notice("warning", &format!("chunk {} of {name} failed: {}", failure.range.from_turn, failure.reason));
        notice("hint", "nothing is lost; the same command tries again");
    }
    let stall = synced.stalls.first().map(|(_, stall)| stall);
    stall.iter().for_each(|stall| sync::warn_of_stall(app, DOCUMENTS, stall));
    let totals = Totals::of(&files);
    let mut report = json!(totals);
    (report["accepted"], report["failed"]) = (json!(synced.accepted), json!(synced.failures.len()));
    (report["stall"], report["files"]) = (json!(stall), json!(files));
    out.report(&report, || {
        print_files(out, &files)?;
        out.line(format!("{} accepted. In all: {totals}.", count(synced.accepted, "chunk")))
    })?;
    let hints = [
        (totals.held, "`terret capture files retry` tries held chunks again; add --skip to pass over them"),
        (totals.queued, "`terret capture pending` shows the payloads that have not been sent"),
    ];
    hints.iter().filter(|(number, _)| *number > 0).for_each(|(_, hint)| notice("hint", hint));
    if totals.refused > 0 { Err(CliError::reported()) } else { sync::verdict(&synced) }
}

fn forget(app: &App, history: &mut History, target: &Target, is_approved: bool) -> Result {
    let toll = if is_approved {
        app.require_user("erase a document's records")?;
        erase::erase(app, history, target)?
    } else {
        erase::preview(app, history, target)?
    };
    let records = count(toll.records, "record");
    let outcome = match is_approved {
        true => format!("Erased {records}. The file stays in its folder, and is left out from now on."),
        false => {
            format!("Nothing was erased. --approved erases {records}, and leaves the file out from then on.")
        }
    };
    Ok(app
        .out
        .report(&json!({ "erased": is_approved, "records": toll.records }), || app.out.line(outcome))?)
}

pub(super) fn print_files(out: &Out, files: &[DocumentStatus]) -> io::Result<()> {
    for file in files {
        let progress = (file.chunks > 0).then(|| format!("{} of {}", file.done, count(file.chunks, "chunk")));
        let results = [(file.records, "record"), (file.candidates, "candidate")];
        let results =
            results.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
        let notes: Vec<String> = progress.into_iter().chain(results).chain(file.reason.clone()).collect();
        let notes = if notes.is_empty() { String::new() } else { format!("  {}", notes.join(", ")) };
        let state = json!(file.state);
        let line = format!("  {:<13}{}", state.as_str().unwrap_or_default(), file.name.replace('\n', " "));
        out.line(Line::from(line).styled(DIM, notes))?;
    }
    if files.is_empty() { out.line("  The folder is empty.") } else { Ok(()) }
}

/// The standing totals of the folder. `refused` counts files, and the three before it chunks.
#[derive(Serialize)]
struct Totals {
    records: usize,
    candidates: usize,
    queued: usize,
    pending: usize,
    held: usize,
    refused: usize,
}

impl Totals {
    fn of(files: &[DocumentStatus]) -> Self {
        let sum = |field: fn(&DocumentStatus) -> usize| files.iter().map(field).sum();
        Self {
            records: sum(|file| file.records),
            candidates: sum(|file| file.candidates),
            queued: sum(|file| file.queued),
            pending: sum(|file| file.pending),
            held: sum(|file| file.held),
            refused: sum(|file| usize::from(file.state == DocumentState::Refused)),
        }
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, {}", count(self.records, "record"), count(self.candidates, "candidate"))?;
        let others = [
            (self.queued, "chunk", "in the outbox"),
            (self.pending, "chunk", "pending"),
            (self.held, "chunk", "held"),
            (self.refused, "file", "refused"),
        ];
        let mut others = others.into_iter().filter(|(number, ..)| *number > 0);
        others.try_for_each(|(number, noun, state)| write!(f, ", {} {state}", count(number, noun)))
    }
}

/// The folder's part of `status`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DocumentsView {
    folder: Option<PathBuf>,
    paused: bool,
    account: Option<String>,
    calls_today: u32,
    /// `None` if the folder cannot be used, and `problem` then says why.
    totals: Option<Totals>,
    problem: Option<String>,
    stall: Option<Stall>,
}

impl DocumentsView {
    /// `None` without a grant.
    pub(crate) fn of(capture: &Capture, status: &terret_capture::Status) -> Option<Self> {
        let own = status.harnesses.iter().find(|own| own.grant.folder.is_some())?;
        let files = capture.documents(&own.grant);
        Some(Self {
            folder: own.grant.folder.clone(),
            paused: own.is_paused,
            account: own.grant.account.as_ref().map(|account| account.label.clone()),
            calls_today: own.spent.iter().map(|spent| spent.calls_today).sum(),
            totals: files.as_deref().ok().map(Totals::of),
            problem: files.err().map(|error| error.to_string()),
            stall: own.stall.clone(),
        })
    }

    pub(crate) fn print(&self, app: &App) -> io::Result<()> {
        let out = &app.out;
        out.blank()?;
        out.line(Line::of(BOLD, "Documents"))?;
        let stall = self
            .stall
            .as_ref()
            .map(|stall| format!("{}; {}", sync::describe_stall(app, stall), stall.remedy));
        let rows = [
            ("Folder", self.folder.as_ref().map(|folder| out.path(folder))),
            ("Paid by", self.account.clone()),
            ("Paused", self.paused.then(|| "until `terret capture resume`".to_owned())),
            ("Spent", Some(format!("{} today", count(self.calls_today, "call")))),
            ("So far", self.totals.as_ref().map(Totals::to_string)),
            ("Stalled", stall.or(self.problem.clone())),
        ];
        rows.iter().try_for_each(|(label, text)| {
            text.iter().try_for_each(|text| out.line(format!("  {label:<9}{text}")))
        })
    }
}

/// Looking at the grants ends that of the old path, so that going back to it does not bring the grant back.
pub(crate) fn after_folder_change(app: &App) -> Result {
    let history = History::open(&app.base, &app.host)?;
    if app.capture(&history)?.documents_grant()?.is_none() {
        notice("note", "documents are off until `terret capture files grant`");
    }
    crate::timer::reconcile(app)
}
