use std::io;

use serde_json::{Value, json};
use terret_core::Command;
use terret_history::{Occurrence, Resolution};
use terret_text::Query;
use terret_text::gist;

use crate::app::App;
use crate::commands::Words;
use crate::commands::filters::Filters;
use crate::commands::session::{headline, session_with, short_path};
use crate::error::{CliError, Result};
use crate::output::{ADDED, DIM, Line, Out, REMOVED};

/// The most commands, and the most files, that are listed for one fix. The last ones matter most.
const STEPS: usize = 12;
const SHOWN_CHARACTERS: usize = 200;

/// Of a log on stdin, this much is read.
const LOG_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    error: Words,

    /// The most places to list
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=50))]
    limit: u16,

    #[command(flatten)]
    filters: Filters,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let mut error = args.error.joined();
    if error == "-" {
        let log = crate::input::read(&app.host, "-".as_ref(), LOG_BYTES)?;
        error =
            Command::new("", Some(1)).with_output(&String::from_utf8_lossy(&log)).error.unwrap_or_default();
    }
    let query = Query::parse_verbatim(&error).map_err(|cause| {
        CliError::usage(cause).hint("give the error's own lines, or the log on stdin with `-`")
    })?;
    let (history, out) = (app.history()?, &app.out);
    let found = history.occurrences(&query, &args.filters.choose(app, &history)?.scope(args.limit.into()))?;
    out.report(&json!({ "fixes": found.iter().map(item).collect::<Vec<_>>() }), || {
        found.iter().try_for_each(|occurrence| print(out, occurrence))?;
        if found.is_empty() {
            out.line("No failed command had this error. `terret search` also looks in what was said.")?;
        }
        Ok(())
    })?;
    Ok(())
}

fn last<T>(items: &[T]) -> &[T] {
    &items[items.len().saturating_sub(STEPS)..]
}

fn item(Occurrence { session, turn, failure, resolution, .. }: &Occurrence) -> Value {
    let resolution = resolution.as_ref().map(|Resolution { commands, files, success, turn, .. }| {
        let report = terret_text::shorten(&turn.assistant, 2_000);
        json!({ "commands": last(commands), "files": last(files), "success": success.command, "turn": turn.head.number, "assistant": report })
    });
    let more = json!({
        "turn": turn.head.number, "at": turn.head.at, "command": failure.command, "exitCode": failure.exit_code,
        "error": failure.error, "resolved": resolution.is_some(), "resolution": resolution,
    });
    json!(session_with(session, more))
}

fn print(out: &Out, Occurrence { session, turn, failure, resolution, .. }: &Occurrence) -> io::Result<()> {
    let row = |style, label: &str, text: &str| {
        out.line(Line::of(style, format!("  {label:<9}")).plain(gist(text, SHOWN_CHARACTERS)))
    };
    out.line(headline(out, session, turn.head.at).styled(DIM, format!("  turn {}", turn.head.number)))?;
    row(REMOVED, "failed", &failure.command)?;
    failure.error.iter().flat_map(|error| error.lines()).try_for_each(|line| row(DIM, "", line))?;
    let Some(Resolution { commands, files, success, turn, .. }) = resolution else {
        return out.line(Line::of(DIM, "  No later success was seen."));
    };
    if commands.len() > STEPS {
        row(DIM, "", &format!("… {} more", commands.len() - STEPS))?;
    }
    for run in last(commands) {
        row(DIM, if run.exit_code.is_some_and(|code| code != 0) { "tried" } else { "ran" }, &run.command)?;
    }
    last(files).iter().try_for_each(|path| row(DIM, "changed", &short_path(out, session, path)))?;
    row(ADDED, "passed", &success.command)?;
    if turn.assistant.is_empty() { Ok(()) } else { row(DIM, "reported", &turn.assistant) }
}
