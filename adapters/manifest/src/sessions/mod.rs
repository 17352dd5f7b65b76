//! Reads sessions by a manifest's map of their fields. A file that has changed is read whole.

mod query;
mod turns;

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use terret_core::jsonl::{Lines, read_document};
use terret_core::{
    Discovery, Installation, Reading, SessionInfo, SessionSource, Transcript, TurnSink, digest,
};

use self::query::{Condition, Query};
use self::turns::{Role, Step};
use crate::SessionFiles;

/// Raise this when the same mapping would now give other turns.
const READER_VERSION: &str = "1";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mapping {
    files: SessionFiles,
    /// The records in a file that is one JSON value. Without this, each line is a record.
    #[serde(default)]
    records: Query,
    /// The harness drops old turns to save room, so one that is gone was not taken back.
    #[serde(default)]
    compacts: bool,
    #[serde(default)]
    session: SessionFields,
    #[serde(default)]
    record: RecordFields,
    user: UserFields,
    assistant: AssistantFields,
    #[serde(skip)]
    version: u32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SessionFields {
    id: Query,
    named_by_folder: bool,
    cwd: Query,
    branch: Query,
    title: Query,
    started: Query,
    parent: Query,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RecordFields {
    id: Query,
    parent: Query,
    time: Query,
    ignore: Condition,
    copied: Condition,
    /// A prompt that no human typed. What answers it belongs to no turn.
    automated: Condition,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct UserFields {
    when: Condition,
    text: Query,
    #[serde(default)]
    steers: Condition,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct AssistantFields {
    when: Condition,
    text: Query,
    #[serde(default)]
    working: Condition,
    #[serde(default)]
    model: Query,
    #[serde(default)]
    commands: Query,
    #[serde(default)]
    files_read: Query,
    #[serde(default)]
    files_changed: Query,
}

impl Mapping {
    pub(crate) fn files(&self) -> &SessionFiles {
        &self.files
    }

    /// A mapping that its author has changed gives other turns.
    pub(crate) fn set_source(&mut self, text: &str) {
        self.version = u32::from_str_radix(&digest([READER_VERSION, text])[..8], 16).unwrap_or_default();
    }

    /// The first value of each field counts, and the last title.
    fn describe(&self, source: &Value, info: &mut SessionInfo) {
        let fields = &self.session;
        if info.native_id.is_empty() {
            info.native_id = fields.id.name(source).unwrap_or_default();
        }
        for (known, query) in [
            (&mut info.cwd, &fields.cwd),
            (&mut info.branch, &fields.branch),
            (&mut info.parent, &fields.parent),
        ] {
            *known = known.take().or_else(|| query.name(source));
        }
        info.title = fields.title.name(source).or(info.title.take());
        info.started_at = info.started_at.or_else(|| fields.started.time(source));
    }

    fn step(&self, record: Value) -> Step {
        let listed = Value::Array(vec![record]);
        let (record, fields, assistant) = (&listed[0], &self.record, &self.assistant);
        let role = if fields.ignore.holds_for(&listed) {
            Role::Other
        } else if fields.automated.holds_for(&listed) {
            Role::Automation
        } else if self.user.when.holds_for(&listed) {
            Role::User {
                text: self.user.text.text(record),
                steers: self.user.steers.holds_for(&listed),
                is_copy: fields.copied.holds_for(&listed),
            }
        } else if assistant.when.holds_for(&listed) {
            Role::Assistant {
                report: (!assistant.working.holds_for(&listed)).then(|| assistant.text.text(record)),
                model: assistant.model.name(record),
                commands: assistant.commands.strings(record),
                read: assistant.files_read.strings(record),
                changed: assistant.files_changed.strings(record),
            }
        } else {
            Role::Other
        };
        Step {
            id: fields.id.name(record),
            parent: fields.parent.name(record),
            at: fields.time.time(record),
            role,
        }
    }

    fn steps(&self, path: &Path, info: &mut SessionInfo, reading: &mut Reading) -> io::Result<Vec<Step>> {
        if self.records.is_given() {
            // Such a file is rewritten whole, so one that does not parse is most likely half written.
            let document: Value = serde_json::from_str(&read_document(path)?)
                .map_err(|error| io::Error::other(format!("line {} is not valid JSON", error.line())))?;
            self.describe(&document, info);
            return Ok(self
                .records
                .values(&document)
                .into_iter()
                .map(|record| self.step(record.clone()))
                .collect());
        }
        let (mut lines, mut steps) = (Lines::open(path, 0)?, Vec::new());
        while let Some(line) = lines.next_line()? {
            match serde_json::from_str(&line.text) {
                Ok(record) => {
                    self.describe(&record, info);
                    steps.push(self.step(record));
                }
                Err(_) => reading.bad_records += 1,
            }
        }
        Ok(steps)
    }
}

impl SessionSource for Mapping {
    fn parser_version(&self) -> u32 {
        self.version
    }

    fn discover(&self, installation: &Installation) -> Discovery {
        self.files.discover(installation)
    }

    fn read(&self, transcript: &Transcript, _: Option<&str>, sink: &mut dyn TurnSink) -> io::Result<Reading> {
        let (mut info, mut reading) = (SessionInfo::default(), Reading::default());
        let Some(path) = transcript.paths.first() else { return Ok(reading) };
        let mut steps = self.steps(path, &mut info, &mut reading)?;
        reading.bytes_read = transcript.bytes;
        if info == SessionInfo::default() && steps.iter().all(|step| matches!(step.role, Role::Other)) {
            (reading.whole, reading.unknown_records) = (true, steps.len() as u64);
            return Ok(reading);
        }
        if info.native_id.is_empty() {
            let name = if self.session.named_by_folder {
                path.parent().and_then(Path::file_name)
            } else {
                path.file_stem()
            };
            info.native_id = name.unwrap_or_default().to_string_lossy().into();
        }
        if self.record.parent.is_given() {
            steps = turns::live_branch(steps);
        }
        let turns = turns::assemble(&info, steps);
        if sink.session(info).is_continue() {
            turns.into_iter().for_each(|turn| sink.turn(turn));
        }
        reading.whole = !self.compacts;
        Ok(reading)
    }
}
