use std::path::PathBuf;

use serde_json::json;
use terret_core::Samples;
use terret_core::conformance::Suite;

use crate::adapters;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::notice;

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
    if let Some(why) = adapters::stopped(&app.host).get(harness.id()) {
        return Err(
            CliError::new(why).hint(format!("`terret harness trust {}` lets terret run it", harness.id()))
        );
    }
    let (named, own) =
        (args.samples.as_ref().map(|folder| app.host.absolute(folder)), app.added.samples.get(harness.id()));
    match named.as_ref().or(own) {
        Some(folder) if named.is_none() && !folder.exists() => {
            notice(
                "warning",
                &format!(
                    "there are no samples in {}; record some there, or name a folder with --samples",
                    app.out.path(folder)
                ),
            );
        }
        Some(folder) => suite = suite.with_samples(Samples::read(folder)?),
        None => {}
    }
    if args.thorough {
        suite = suite.cutting_at_every_byte();
    }
    let report = suite.check(harness);
    let value = json!({ "harness": report.harness, "passed": report.passed(), "cases": report.cases });
    app.out.report(&value, || app.out.indented("", &report.to_string()))?;
    if report.passed() { Ok(()) } else { Err(CliError::reported()) }
}
