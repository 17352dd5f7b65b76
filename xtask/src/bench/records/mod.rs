//! How well `terret context` finds records, and how its time grows with their number.

mod labelled;
mod scale;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::process::{Sandbox, stdout_of};
use super::tools::Terret;

#[derive(clap::Args)]
pub(crate) struct RecordOptions {
    /// Of the questions about records, ask only the half that is for tuning, and list its misses
    #[arg(long)]
    tuning: bool,
    /// Also ask them with this folder as `recall.model`
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// How many records the large base has
    #[arg(long, value_name = "COUNT", default_value_t = 100_000)]
    records: usize,
}

pub(super) fn run(terret: &Terret, options: &RecordOptions, work: &Path) -> Result<()> {
    labelled::run(terret, options.tuning, None, work)?;
    if let Some(model) = &options.model {
        labelled::run(terret, options.tuning, Some(&fs_err::canonicalize(model)?), work)?;
    }
    scale::run(terret, options.records, work)
}

/// A base of its own, in a home without sessions.
struct Base<'a> {
    terret: &'a Terret,
    sandbox: Sandbox,
}

impl<'a> Base<'a> {
    fn new(terret: &'a Terret, work: &Path) -> Result<Self> {
        let mut sandbox = Sandbox::new(work, work)?;
        sandbox.home = sandbox.path("home");
        Ok(Self { terret, sandbox })
    }

    /// terret, in a project's folder.
    fn command(&self, project: &str, args: &[&str]) -> Command {
        let mut command = self.terret.command(&self.sandbox);
        command.current_dir(self.sandbox.home.join(project)).arg("--json").args(args);
        command
    }

    fn json(&self, project: &str, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(&stdout_of(&mut self.command(project, args))?)?)
    }

    fn import(&self, project: &str, records: impl Iterator<Item = Value>) -> Result<()> {
        fs_err::create_dir_all(self.sandbox.home.join(project))?;
        let (file, lines) = (
            self.sandbox.path("records.jsonl"),
            records.map(|record| format!("{record}\n")).collect::<Vec<_>>(),
        );
        fs_err::write(&file, lines.concat())?;
        let report =
            self.json(project, &["memory", "import", "--restore", "--here", &file.to_string_lossy()])?;
        ensure!(report["imported"] == lines.len(), "of {} records, terret reports {report}", lines.len());
        Ok(())
    }
}

pub(super) fn id(name: &str) -> String {
    terret_core::digest([name])
}

/// A captured record, as an export has it.
pub(super) fn record(name: &str, kind: &str, statement: &str, days_ago: i64) -> Value {
    let at = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
    json!({
        "id": id(name), "versionId": id(&id(name)), "kind": kind, "statement": statement, "status": "contextual",
        "origin": "session", "attribution": "user", "confidence": "stated", "area": "other", "harness": "codex",
        "occurredAt": at, "storedAt": at, "sources": [], "entities": [], "pinned": false,
    })
}

/// The references of an answer's records, in order.
pub(super) fn references(context: &Value) -> Vec<&str> {
    context["records"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|card| card["reference"].as_str())
        .collect()
}
