use std::path::PathBuf;

use serde_json::json;
use terret_base::Home;
use terret_core::conformance::Suite;
use terret_core::edit::{Change, Traces};
use terret_core::{Harness, Runner, Samples};

use super::install;
use crate::app::{App, block_on};
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, NAME, notice};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the harnesses, whether they are here, and what terret can do with each
    List,
    /// Print what install would write, to add it by hand
    Print {
        /// The harness
        harness: String,
        /// What to print
        #[arg(long, value_enum, default_value = "entry")]
        part: Part,
        /// The terret program that the entry starts [default: this one]
        #[arg(long, value_name = "PATH")]
        executable: Option<PathBuf>,
    },
    /// Run the conformance suite on an adapter, in a throwaway home
    Check {
        /// The harness
        harness: String,
        /// Use the samples in this folder in place of the adapter's own
        #[arg(long, value_name = "DIR")]
        samples: Option<PathBuf>,
        /// Cut the samples at every byte, which takes minutes
        #[arg(long)]
        thorough: bool,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Part {
    /// The MCP server's entry
    Entry,
    /// The block for the global instructions
    Guidance,
    /// The skill
    Skill,
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::List => list(app),
        Command::Check { harness, samples, thorough } => {
            check(app, app.harness(harness)?, samples.as_deref(), *thorough)
        }
        Command::Print { harness, part, executable } => {
            print(app, app.harness(harness)?, *part, executable.as_deref())
        }
    }
}

fn capabilities(app: &App, Home { harness, installation }: &Home) -> Vec<&'static str> {
    let wiring = terret_install::wiring(&app.base, "terret");
    let edits =
        harness.config().map(|config| config.edits(&app.host, installation, &wiring)).unwrap_or_default();
    let writes = |part: Part| edits.iter().any(|edit| part.matches(edit));
    let all = [
        ("sessions", harness.sessions().is_some()),
        ("prepare", harness.preparer().is_some()),
        ("mcp", writes(Part::Entry)),
        ("guidance", writes(Part::Guidance)),
        ("skill", writes(Part::Skill)),
    ];
    all.into_iter().filter_map(|(name, has)| has.then_some(name)).collect()
}

fn list(app: &App) -> Result {
    let (runner, out) = (Runner::new(&app.host, std::env::temp_dir()), &app.out);
    let mut listed = Vec::new();
    for home in app.located_homes() {
        let Home { harness, installation } = &home;
        let (version, capabilities) =
            (block_on(harness.version(installation, &runner))?, capabilities(app, &home));
        listed.push(json!({
            "id": harness.id(),
            "name": harness.name(),
            "detected": harness.is_detected(installation),
            "version": version,
            "capabilities": capabilities,
            "verified": harness.verification(),
            "home": installation.home.to_string_lossy(),
            "program": installation.program.as_deref().map(|program| program.to_string_lossy()),
        }));
        if !out.wants_json() {
            let state = match (version, &installation.program) {
                (Some(version), _) => version,
                (None, Some(_)) => "version unknown".to_owned(),
                (None, None) if harness.is_detected(installation) => "no program".to_owned(),
                (None, None) => "not found".to_owned(),
            };
            let line = Line::of(NAME, format!("{:<13}", harness.id()))
                .plain(format!("{state:<16} {}", out.path(&installation.home)));
            out.line(line.styled(DIM, format!("  {}", capabilities.join(", "))))?;
        }
    }
    Ok(out.report(&json!({ "harnesses": listed }), || Ok(()))?)
}

fn print(app: &App, harness: &dyn Harness, part: Part, executable: Option<&std::path::Path>) -> Result {
    let wiring = install::wiring(app, executable)?;
    let edits = harness.config().map(|config| config.edits(&app.host, &harness.locate(&app.host), &wiring));
    let edit = edits.into_iter().flatten().find(|edit| part.matches(edit));
    let edit = edit.ok_or_else(|| CliError::new(format!("{} has no place for that", harness.name())))?;
    let text = edit.change.apply("", &mut Traces::default()).map_err(CliError::new)?;
    app.out.report(
        &json!({ "harness": harness.id(), "path": edit.path.to_string_lossy(), "text": text }),
        || {
            notice("note", &format!("this belongs in {}", app.out.path(&edit.path)));
            app.out.line(text.trim_end())
        },
    )?;
    Ok(())
}

fn check(app: &App, harness: &dyn Harness, samples: Option<&std::path::Path>, is_thorough: bool) -> Result {
    let mut suite = Suite::default().with_programs_of(&app.host);
    if let Some(folder) = samples {
        suite = suite.with_samples(Samples::read(&app.host.absolute(folder))?);
    }
    if is_thorough {
        suite = suite.cutting_at_every_byte();
    }
    let report = suite.check(harness);
    let value = json!({ "harness": report.harness, "passed": report.passed(), "cases": report.cases });
    app.out.report(&value, || app.out.indented("", &report.to_string()))?;
    if report.passed() { Ok(()) } else { Err(CliError::reported()) }
}

impl Part {
    fn matches(self, edit: &terret_core::Edit) -> bool {
        match edit.change {
            Change::Entry(_) => matches!(self, Self::Entry),
            Change::Document { .. } if edit.path.ends_with("SKILL.md") => matches!(self, Self::Skill),
            _ => matches!(self, Self::Guidance),
        }
    }
}
