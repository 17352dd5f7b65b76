//! One line for each hook that ran, for `doctor`. It holds no prompt, path or session id.
//!
//! It is a plain file, since it has to tell of a database that is locked or damaged.

use std::io::{self, Read as _, Write as _};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_base::Base;
use terret_base::files::{Staged, create_private_file};

const FILE: &str = "hooks.log";

/// Past this size, only the last line of each kind is kept.
const SIZE_LIMIT: u64 = 64 << 10;

/// How a hook went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// It did its work.
    Done,
    /// Its command has a word that this terret does not know.
    BadCommand,
    /// The harness's input was not understood.
    BadInput,
    /// The base's settings cannot be read.
    BadSettings,
    /// A database cannot be used.
    BadStore,
    /// It did not end in time.
    Late,
    /// terret has a fault of its own.
    Crashed,
}

/// One hook that ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// When.
    pub at: Timestamp,
    /// The harness's id, if the command named one that is known.
    pub harness: Option<String>,
    /// The event, likewise.
    pub event: Option<String>,
    /// How it went.
    pub outcome: Outcome,
}

/// Adds a line, unless the base is gone: a hook that was left behind must not bring it back.
pub fn append(base: &Base, line: &Line) -> io::Result<()> {
    let spelled = |line: &Line| format!("{}\n", serde_json::json!(line));
    let path = base.path().join(FILE);
    if !base.exists() {
        return Ok(());
    }
    create_private_file(&path, "")?;
    let mut file = fs_err::OpenOptions::new().append(true).open(&path)?;
    file.write_all(spelled(line).as_bytes())?;
    if file.metadata()?.len() > SIZE_LIMIT {
        Staged::new(&path, read(base).iter().map(spelled).collect::<String>().as_bytes())?.commit()?;
    }
    Ok(())
}

/// The last line of each harness, event and outcome, the oldest first.
pub fn read(base: &Base) -> Vec<Line> {
    let mut bytes = Vec::new();
    // A log that cannot be read tells of no hook.
    let _ = fs_err::File::open(base.path().join(FILE))
        .and_then(|file| file.take(4 * SIZE_LIMIT).read_to_end(&mut bytes));
    let mut lines: Vec<Line> = Vec::new();
    for line in bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Line>) {
        lines.retain(|old| *old != Line { at: old.at, ..line.clone() });
        lines.push(line);
    }
    lines
}
