//! terret, through the interface that scripts rely on.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{Hit, Sandbox, Tool};
use crate::bench::process::stdout_of;

pub(crate) struct Terret(pub(crate) PathBuf);

impl Terret {
    /// This program, or else a release build of the workspace.
    pub(crate) fn find_or_build(program: Option<&Path>) -> Result<Self> {
        if let Some(program) = program {
            return Ok(Self(fs_err::canonicalize(program)?));
        }
        let mut build = crate::cargo();
        build.args(["build", "--release", "--bin", "terret", "--message-format=json-render-diagnostics"]);
        let messages = stdout_of(build.stderr(Stdio::inherit()))?;
        let messages = serde_json::Deserializer::from_slice(&messages).into_iter::<Value>().flatten();
        let built = messages.filter_map(|message| Some(message["executable"].as_str()?.into())).last();
        built.map(Self).context("cargo named no program that it built")
    }

    pub(crate) fn command(&self, sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(&self.0);
        command.arg("--base").arg(self.store(sandbox));
        command
    }
}

impl Tool for Terret {
    fn name(&self) -> &'static str {
        "terret"
    }

    fn version(&self, sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(&self.0);
        command.arg("--version");
        command
    }

    fn index(&self, sandbox: &Sandbox) -> Command {
        let mut command = self.command(sandbox);
        command.args(["history", "index", "--json"]);
        command
    }

    fn check_index(&self, stdout: &[u8], sessions: u64, turns: u64) -> Result<()> {
        let summary: Value = serde_json::from_slice(stdout)?;
        ensure!(
            summary["sessions"] == sessions && summary["turns"] == turns,
            "the history has {sessions} sessions and {turns} turns, but terret reports {summary}"
        );
        Ok(())
    }

    fn search(&self, sandbox: &Sandbox, query: &str, limit: usize) -> Command {
        let mut command = self.command(sandbox);
        command.args(["search", "--json", "--limit", &limit.to_string(), "--", query]);
        command
    }

    fn hits(&self, stdout: &[u8]) -> Result<Vec<Hit>> {
        #[derive(Deserialize)]
        struct Found {
            hits: Vec<Hit>,
        }
        let Found { hits } = serde_json::from_slice(stdout)?;
        ensure!(hits.iter().all(|hit| hit.turn.is_some()), "a hit names no turn: {hits:?}");
        Ok(hits)
    }
}
