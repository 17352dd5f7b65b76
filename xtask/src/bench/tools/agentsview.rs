//! agentsview 0.46, which indexes in one process and searches through a daemon.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;

use super::{Daemon, Hit, Sandbox, Tool};

pub(crate) struct Agentsview(PathBuf);

impl Agentsview {
    /// PyPI's `agentsview` is a Python script that starts the program. Python's start is not agentsview's time.
    pub(crate) fn at(path: &Path) -> Result<Self> {
        let path = fs_err::canonicalize(path)?;
        let pythons = path.ancestors().nth(2).and_then(|prefix| fs_err::read_dir(prefix.join("lib")).ok());
        let packaged =
            |python: fs_err::DirEntry| python.path().join("site-packages/agentsview/bin/agentsview");
        let program = pythons.into_iter().flatten().flatten().map(packaged).find(|program| program.is_file());
        Ok(Self(program.unwrap_or(path)))
    }

    fn command(&self, sandbox: &Sandbox, arguments: &[&str]) -> Command {
        let mut command = sandbox.command(&self.0);
        command.args(arguments).env("AGENTSVIEW_DATA_DIR", self.store(sandbox)).envs([
            ("AGENTSVIEW_TELEMETRY_ENABLED", "0"),
            ("DO_NOT_TRACK", "1"),
            ("AGENTSVIEW_DISABLE_UPDATE_CHECK", "1"),
            // It never detaches a daemon, which would outlive the benchmark.
            ("AGENTSVIEW_NO_DAEMON", "1"),
        ]);
        command
    }
}

impl Tool for Agentsview {
    fn name(&self) -> &'static str {
        "agentsview"
    }

    fn version(&self, sandbox: &Sandbox) -> Command {
        self.command(sandbox, &["--version"])
    }

    fn index(&self, sandbox: &Sandbox) -> Command {
        self.command(sandbox, &["sync"])
    }

    fn start_daemon(&self, sandbox: &Sandbox) -> Result<Option<Daemon>> {
        let mut serve = self.command(sandbox, &["serve", "--port", "0", "--no-browser", "--no-update-check"]);
        Daemon::start(&mut serve, &sandbox.path("daemon.log"), "listening at").map(Some)
    }

    fn search(&self, sandbox: &Sandbox, query: &str, limit: usize) -> Command {
        let mut command = self.command(sandbox, &["session", "search", "--json", "--fts"]);
        command.args([
            "--include-one-shot",
            "--include-automated",
            "--limit",
            &limit.to_string(),
            "--",
            query,
        ]);
        command
    }

    fn hits(&self, stdout: &[u8]) -> Result<Vec<Hit>> {
        #[derive(Deserialize)]
        struct Found {
            matches: Option<Vec<Match>>,
        }
        #[derive(Deserialize)]
        struct Match {
            session_id: String,
        }
        let hit = |found: Match| Hit {
            native_id: found.session_id.trim_start_matches("codex:").into(),
            turn: None,
        };
        Ok(serde_json::from_slice::<Found>(stdout)?.matches.into_iter().flatten().map(hit).collect())
    }
}
