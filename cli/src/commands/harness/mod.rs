//! `harness …`

mod check;
mod list;
mod print;
mod trust;

use crate::app::App;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the harnesses, whether they are here, and what terret can do with each
    List,
    /// Print what install would write, to add it by hand
    Print(print::Args),
    /// Run the conformance suite on an adapter, in a throwaway home
    Check(check::Args),
    /// Let terret run the program terret-adapter-NAME, for as long as it stays as it is now
    Trust(trust::Args),
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::List => list::run(app),
        Command::Print(args) => print::run(app, args),
        Command::Check(args) => check::run(app, args),
        Command::Trust(args) => trust::run(app, args),
    }
}
