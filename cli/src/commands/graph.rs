//! `graph …`

use std::fmt::Display;

use serde::Serialize;
use terret_graph::{DEFAULT_DEPTH, DEFAULT_LIMIT, Graph, GraphError};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::notice;
use crate::progress::Progress;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Parse this checkout's Rust, TypeScript, JavaScript, Python and Go, as far as it has changed
    Build,
    /// See what the graph holds, and whether the code has changed since
    Status,
    /// Find symbols by their name, or a part of it
    Query(Subject),
    /// Show a chain of references that links two symbols
    Path {
        /// One symbol: NAME, TYPE.NAME, FILE, FILE:NAME or FILE:LINE
        from: String,
        /// The other
        to: String,
    },
    /// Show a symbol with what it uses, and what uses it
    Explain(Subject),
    /// List what depends on a symbol, with the records and sessions that touched that code
    Impact {
        #[command(flatten)]
        subject: Subject,
        /// How many links to follow
        #[arg(long, default_value_t = DEFAULT_DEPTH)]
        depth: usize,
    },
}

#[derive(clap::Args)]
pub(crate) struct Subject {
    /// NAME, TYPE.NAME, FILE, FILE:NAME or FILE:LINE
    symbol: String,
    /// The most items in each list
    #[arg(long, default_value_t = DEFAULT_LIMIT)]
    limit: usize,
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    let mut graph = Graph::open(&app.base, &app.host, app.host.cwd())?;
    let answer = match command {
        Command::Build => {
            let progress = Progress::items("Parsing files");
            let built = graph.build(&|done, total| progress.set(done, total))?;
            drop(progress);
            built.warnings.iter().for_each(|warning| notice("warning", warning));
            return print(app, &built);
        }
        Command::Status => return print(app, &graph.status()?),
        Command::Query(Subject { symbol, limit }) => graph.query(symbol, *limit)?,
        Command::Path { from, to } => graph.path(from, to)?,
        Command::Explain(Subject { symbol, limit }) => graph.explain(symbol, *limit)?,
        Command::Impact { subject, depth } => {
            graph.impact(&subject.symbol, *depth, subject.limit, &app.history()?)?
        }
    };
    print(app, &answer)?;
    if answer.is_unresolved() { Err(CliError::reported()) } else { Ok(()) }
}

fn print(app: &App, answer: &(impl Display + Serialize)) -> Result {
    Ok(app.out.report(answer, || app.out.indented("", &answer.to_string()))?)
}

impl From<GraphError> for CliError {
    fn from(error: GraphError) -> Self {
        match error {
            GraphError::Store(error) => error.into(),
            GraphError::Name | GraphError::OutOfRange(..) => Self::usage(error),
            GraphError::Excluded => Self::new(error).hint("`terret project list` shows the exclusions"),
            GraphError::NoProject(_) => Self::new(error).hint("run it in a project's folder"),
            GraphError::TooManyFiles => Self::new(error).hint("leave some folders out in a `.ignore` file"),
            _ => Self::new(error),
        }
    }
}
