use std::path::PathBuf;

use serde_json::json;
use terret_core::Samples;
use terret_core::conformance::Suite;

use crate::app::App;
use crate::error::{CliError, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The harness
    harness: String,

    /// Use the samples in this folder in place of the adapter's own
    #[arg(long, value_name = "DIR")]
    samples: Option<PathBuf>,

    /// Cut the samples at every byte, which takes minutes
    #[arg(long)]
    thorough: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (harness, mut suite) = (app.harness(&args.harness)?, Suite::default().with_programs_of(&app.host));
    if let Some(folder) = &args.samples {
        suite = suite.with_samples(Samples::read(&app.host.absolute(folder))?);
    }
    if args.thorough {
        suite = suite.cutting_at_every_byte();
    }
    let report = suite.check(harness);
    let value = json!({ "harness": report.harness, "passed": report.passed(), "cases": report.cases });
    app.out.report(&value, || app.out.indented("", &report.to_string()))?;
    if report.passed() { Ok(()) } else { Err(CliError::reported()) }
}
