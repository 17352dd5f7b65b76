//! `capture recover`

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;
use terret_capture::{List, Order, Selection, Span};
use terret_history::Patience;

use crate::app::{App, exclusive};
use crate::commands::sync;
use crate::error::{CliError, Result};

const FILE_BYTES: usize = 1 << 20;
const SHAPE: &str = r#"it looks like {"sessions":[{"sessionRef":"3f9a","fromTurn":1,"throughTurn":12}]}"#;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A JSON file like {"sessions":[{"sessionRef":"3f9a","fromTurn":1,"throughTurn":12}]}, or - for stdin
    #[arg(long, value_name = "FILE")]
    selection: Option<PathBuf>,

    /// Drop the list; what it has captured stays
    #[arg(long, conflicts_with = "selection")]
    abandon: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    sessions: Vec<Span>,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let spans = args.selection.as_deref().map(|path| read(app, path)).transpose()?;
    let (history, _) = app.refreshed_history(Patience::Unlimited)?;
    let capture = app.capture(&history)?;
    let exclusive = exclusive(&capture)?;
    if args.abandon {
        capture.abandon_recovery(&exclusive)?;
        return Ok(app
            .out
            .report(&json!({ "recovery": null }), || app.out.line("There is no recovery now."))?);
    }
    match spans {
        Some(spans) => capture.fix_recovery(&exclusive, &spans)?,
        None if capture.status()?.recovery.is_some() => {}
        None => {
            return Err(
                CliError::usage("there is no recovery to go on with").hint("begin one with --selection FILE")
            );
        }
    }
    let order = Order { selection: Selection::Listed(List::Recovery), ..Order::default() };
    sync::report(app, &capture, &sync::carry_out(&capture, &exclusive, &order)?)
}

fn read(app: &App, path: &Path) -> Result<Vec<Span>> {
    let bytes = crate::input::read(&app.host, path, FILE_BYTES)?;
    let unusable = |why: &dyn std::fmt::Display| {
        CliError::new(format!("cannot use the selection `{}`: {why}", path.display())).hint(SHAPE)
    };
    if bytes.len() > FILE_BYTES {
        return Err(unusable(&"it is larger than 1 MiB"));
    }
    let text = String::from_utf8(bytes).map_err(|_| unusable(&"it is neither UTF-8 nor UTF-16"))?;
    let File { sessions } = serde_json::from_str(&text).map_err(|error| unusable(&error))?;
    if sessions.is_empty() { Err(unusable(&"it names no session")) } else { Ok(sessions) }
}
