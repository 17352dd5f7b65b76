//! Streams sessions to disk in the formats of Claude Code and Codex.
//!
//! Records carry the fields that a parser reads, and leave out most request bookkeeping. There are no
//! sub-agents, forks, rewinds or compactions: the adapters' samples cover those.

mod claude;
mod codex;
mod codex_tools;
mod log;
mod turn;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use self::log::{Log, Stamps};
pub(crate) use self::turn::{Action, Edit, Read, Shell, Step, Turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    ClaudeCode,
    /// Rollouts with ordinals and completed items, where tools are called from scripts.
    Codex,
    /// Rollouts with message events and direct tool calls.
    EarlyCodex,
}

/// Where and when a session takes place.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) format: Format,
    pub(crate) cwd: &'a str,
    pub(crate) branch: &'a str,
    /// Stands in for the vendor's prompts.
    pub(crate) boilerplate: &'a str,
    pub(crate) start: Timestamp,
    /// No record is later than this.
    pub(crate) end: Timestamp,
    /// Decides the ids and the pauses.
    pub(crate) seed: u64,
}

/// One session, being written.
pub(crate) struct Transcript<'a> {
    pub(crate) native_id: String,
    /// From the home.
    pub(crate) file: PathBuf,
    pub(crate) turns: u64,
    setting: Setting<'a>,
    log: Log,
    stamps: Stamps,
    claude: claude::State,
    codex: codex::State,
}

impl<'a> Transcript<'a> {
    pub(crate) fn create(home: &Path, setting: Setting<'a>) -> Result<Self> {
        let mut stamps = Stamps::new(setting.seed, setting.start, setting.end);
        let (native_id, file) = match setting.format {
            Format::ClaudeCode => claude::name(&setting, &mut stamps),
            Format::Codex | Format::EarlyCodex => codex::name(&setting, &mut stamps),
        };
        let log = Log::create(&home.join(&file))?;
        let (claude, codex) = Default::default();
        Ok(Self { native_id, file, turns: 0, setting, log, stamps, claude, codex })
    }

    pub(crate) fn add(&mut self, turn: &Turn) -> Result<()> {
        self.turns += 1;
        match self.setting.format {
            Format::ClaudeCode => claude::add(self, turn),
            Format::Codex | Format::EarlyCodex => codex::add(self, turn),
        }
    }

    pub(crate) fn wait(&mut self, seconds: f64) {
        self.stamps.wait(seconds);
    }

    /// Written so far.
    pub(crate) fn bytes(&self) -> u64 {
        self.log.bytes
    }

    pub(crate) fn longest_line(&self) -> u64 {
        self.log.longest_line
    }

    /// Flushes the file, and dates it as its last record.
    pub(crate) fn save(&mut self) -> Result<()> {
        self.log.save()
    }

    /// Saves the file, and sends the turns that follow to another, from which they can be appended later.
    pub(crate) fn divert(&mut self, path: &Path) -> Result<()> {
        self.log.divert(path)
    }

    fn append(&mut self, record: &Value) -> Result<()> {
        self.log.append(record, self.stamps.now())
    }
}

/// One object with the fields of several, in order.
fn merged<const N: usize>(objects: [Value; N]) -> Value {
    let fields = objects.into_iter().filter_map(|object| match object {
        Value::Object(fields) => Some(fields),
        _ => None,
    });
    Value::Object(fields.flatten().collect())
}

/// The start of a text, at most this many bytes long.
fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
