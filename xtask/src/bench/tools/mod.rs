//! The programs that are measured, each through its command line.

mod terret;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

pub(crate) use self::terret::Terret;
use super::process::Sandbox;

/// A program that indexes and searches sessions.
pub(crate) trait Tool {
    fn name(&self) -> &'static str;

    /// The folder that holds its index.
    fn store(&self, sandbox: &Sandbox) -> PathBuf {
        sandbox.path(self.name())
    }

    /// The command that brings the index up to date.
    fn index(&self, sandbox: &Sandbox) -> Command;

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
