//! The programs that are measured, each through its command line.

mod agentsview;
mod deja_vu;
mod terret;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

pub(crate) use self::agentsview::Agentsview;
pub(crate) use self::deja_vu::DejaVu;
pub(crate) use self::terret::Terret;
use super::process::{Daemon, Sandbox};

/// A program that indexes and searches sessions.
pub(crate) trait Tool {
    fn name(&self) -> &'static str;

    fn version(&self, sandbox: &Sandbox) -> Command;

    /// The folder that holds its index.
    fn store(&self, sandbox: &Sandbox) -> PathBuf {
        sandbox.path(self.name())
    }

    /// The command that brings the index up to date.
    fn index(&self, sandbox: &Sandbox) -> Command;

    /// Fails if what that printed shows other totals than these: leaving work out is not speed.
    fn check_index(&self, _stdout: &[u8], _sessions: u64, _turns: u64) -> Result<()> {
        Ok(())
    }

    /// Starts the server that its searches need, if they need one.
    fn start_daemon(&self, _sandbox: &Sandbox) -> Result<Option<Daemon>> {
        Ok(None)
    }

    fn search(&self, sandbox: &Sandbox, query: &str, limit: usize) -> Command;

    /// Reads what a search printed, best hit first.
    fn hits(&self, stdout: &[u8]) -> Result<Vec<Hit>>;
}

#[derive(Debug, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hit {
    pub(crate) native_id: String,
    /// Where the tool counts turns.
    pub(crate) turn: Option<u64>,
}
