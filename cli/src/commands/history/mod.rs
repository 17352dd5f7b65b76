//! `history …`

mod blame;
mod fix;
mod forget;
mod index;
mod list;
mod reopen;
mod schedule;
mod stats;
mod transfer;

use std::path::PathBuf;

pub(super) use self::index::{
    NO_REFRESH, index, refresh_if_behind, start_refresh, start_refresh_of, warn_of_skipped,
};
use super::filters::Filters;
use crate::app::App;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Read what is new in the agents' sessions (every reading command does this by itself)
    Index {
        /// First make the search index anew from the stored turns
        #[arg(long)]
        rebuild: bool,
    },
    /// Have a timer read new sessions, so that none is lost when an agent cleans up
    Schedule(schedule::Args),
    /// List the sessions, the latest first
    List(list::Args),
    /// The sessions that changed a file, with what was asked and reported
    Blame(blame::Args),
    /// Where an error came up before, and what led to the next success
    Fix(fix::Args),
    /// Sessions, turns and tokens by day, harness, model and project
    Stats(Filters),
    /// Go on with a session in its own agent, in its own folder
    Reopen(reopen::Args),
    /// Print every session as JSON Lines, the oldest first
    Export(Filters),
    /// Add the sessions of an export that history lacks
    Import {
        /// What `history export` printed, or `-` for stdin
        file: PathBuf,
    },
    /// Erase a session and its records for good, and keep it out
    Forget(forget::Args),
    /// What the MCP server and the hooks start
    #[command(hide = true)]
    Refresh {
        /// First give the harness time to write the turn that has just ended
        #[arg(long)]
        after_turn: bool,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::Index { rebuild } => {
            if *rebuild {
                terret_history::History::open(&app.base, &app.host)?.rebuild_index()?;
            }
            index(app).map(drop)
        }
        Command::Schedule(args) => schedule::run(app, args),
        Command::List(args) => list::run(app, args),
        Command::Blame(args) => blame::run(app, args),
        Command::Fix(args) => fix::run(app, args),
        Command::Stats(filters) => stats::run(app, filters),
        Command::Reopen(args) => reopen::run(app, args),
        Command::Export(filters) => transfer::export(app, filters),
        Command::Import { file } => transfer::import(app, file),
        Command::Forget(args) => forget::run(app, args),
        Command::Refresh { after_turn } => index::refresh(app, *after_turn),
    }
}
