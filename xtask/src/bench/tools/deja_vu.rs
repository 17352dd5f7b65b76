//! deja-vu's `deja`, without embeddings.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;

use super::{Hit, Sandbox, Tool};

pub(crate) struct DejaVu(pub(crate) PathBuf);

impl DejaVu {
    fn command(&self, sandbox: &Sandbox, arguments: &[&str]) -> Command {
        let mut command = sandbox.command(&self.0);
        command.args(arguments).env("DEJA_INDEX_DIR", self.store(sandbox).join("index.db"));
        command.envs([("DEJA_OFFLINE", "1"), ("DEJA_EMBED", "off")]);
        command
    }
}

impl Tool for DejaVu {
    fn name(&self) -> &'static str {
        "deja-vu"
    }

    fn version(&self, sandbox: &Sandbox) -> Command {
        self.command(sandbox, &["--version"])
    }

    fn index(&self, sandbox: &Sandbox) -> Command {
        self.command(sandbox, &["index"])
    }

    fn search(&self, sandbox: &Sandbox, query: &str, limit: usize) -> Command {
        self.command(sandbox, &["search", "--json", "--limit", &limit.to_string(), "--", query])
    }

    fn hits(&self, stdout: &[u8]) -> Result<Vec<Hit>> {
        #[derive(Deserialize)]
        struct Found {
            hits: Option<Vec<Match>>,
        }
        #[derive(Deserialize)]
        struct Match {
            session: Session,
        }
        #[derive(Deserialize)]
        struct Session {
            id: String,
        }
        let hit = |found: Match| Hit { native_id: found.session.id, turn: None };
        Ok(serde_json::from_slice::<Found>(stdout)?.hits.into_iter().flatten().map(hit).collect())
    }
}
