//! `completions`, and the manual pages of a release.

use std::path::Path;

use clap::CommandFactory as _;
use clap_complete::Shell;

use crate::app::App;
use crate::args::Cli;
use crate::error::Result;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "terret", &mut script);
    Ok(app.out.partial(String::from_utf8_lossy(&script))?)
}

pub(crate) fn write_man_pages(folder: &Path) -> Result {
    fs_err::create_dir_all(folder)?;
    Ok(clap_mangen::generate_to(crate::help::with_examples(), folder)?)
}
