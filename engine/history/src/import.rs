//! Takes in what `history export` printed, through the same gates as a transcript.

use std::io::{self, Read};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_core::jsonl::Lines;
use terret_core::{Answer, Command, SessionInfo, TouchedFile, Turn, Usage, is_valid_id};
use terret_text::Analyzer;

use crate::History;
use crate::store::exclusions::Exclusions;
use crate::store::masked::{MaskedTurn, mask_line};
use crate::store::rebuild::rebuild_if_outdated;
use crate::store::remask::mask_again_if_outdated;
use crate::store::writer::{IMPORTED, IMPORTED_WITHOUT_KEY, Origin, Part, Progress, Writer};

const NAME_BYTES: usize = 4096;

/// A higher number is not a real turn's, and later ones could not follow it.
const NUMBER_LIMIT: u32 = 10_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionLine {
    harness: String,
    native_id: String,
    cwd: Option<String>,
    branch: Option<String>,
    title: Option<String>,
    parent_ref: Option<String>,
    origin_hash: Option<String>,
    #[serde(default)]
    headless: bool,
    started_at: Option<Timestamp>,
    turns: Vec<TurnLine>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TurnLine {
    turn: Option<u32>,
    key: Option<String>,
    at: Option<Timestamp>,
    reported_at: Option<Timestamp>,
    user: Option<String>,
    assistant: Option<String>,
    complete: Option<bool>,
    rewound: bool,
    model: Option<String>,
    thinking: Option<String>,
    branch: Option<String>,
    answers: Vec<Answer>,
    files: Vec<TouchedFile>,
    commands: Vec<Command>,
    tokens: Usage,
}

/// What an import did.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Imported {
    /// The sessions that are new.
    pub sessions: u64,
    /// The turns that are new.
    pub turns: u64,
    /// The sessions that were left out, because they are excluded or forgotten.
    pub left_out: u64,
    /// The lines that could not be used. The others were.
    pub skipped: Vec<ImportError>,
}

/// A line that could not be used. It quotes nothing.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ImportError {
    /// Which, counting from 1.
    pub line: usize,
    /// Why.
    pub reason: String,
}

impl History {
    /// Adds the sessions and turns that history lacks. Doing it twice changes nothing.
    pub fn import(&mut self, export: impl Read) -> terret_base::Result<Imported> {
        let _lock = self.lock()?;
        mask_again_if_outdated(&mut self.connection)?;
        rebuild_if_outdated(&mut self.connection)?;
        let exclusions = Exclusions::new(self.base.settings()?.excluded_folders(), &self.host);
        let (before, mut imported, mut analyzer) = (self.totals()?, Imported::default(), Analyzer::default());
        let mut writer = Writer::new(&self.connection, &self.host)?;
        // The file is whole, so its last line counts even without a line end.
        let mut lines = Lines::new(export.chain(io::Cursor::new("\n")));
        while let Some(line) = lines.next_line()? {
            match parse(&line.text) {
                Ok(session) => {
                    imported.left_out += u64::from(!store(session, &exclusions, &mut writer, &mut analyzer)?)
                }
                Err(reason) => imported.skipped.push(ImportError { line: lines.lines_read(), reason }),
            }
            writer.commit_if_due()?;
        }
        writer.finish()?;
        drop(writer);
        exclusions.erase_marked(&mut self.connection)?;
        let after = self.totals()?;
        Ok(Imported {
            sessions: after.sessions.saturating_sub(before.sessions),
            turns: after.turns.saturating_sub(before.turns),
            ..imported
        })
    }
}

fn parse(line: &str) -> Result<SessionLine, String> {
    if line.is_empty() {
        return Err("it is longer than 256 MiB".into());
    }
    let mut reader = serde_json::Deserializer::from_str(line);
    let mut session: SessionLine = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let cause = error.inner().to_string();
        match cause.split(" at line ").next().filter(|cause| cause.starts_with("missing field")) {
            _ if !error.inner().is_data() => "it is not JSON in UTF-8, or it is cut off".to_owned(),
            Some(missing) => missing.to_owned(),
            None if error.path().iter().next().is_none() => "it is not a session".to_owned(),
            None => format!("`{}` is not as `history export` writes it", error.path()),
        }
    })?;
    reader.end().map_err(|_| "more follows the session; give each a line of its own")?;
    session.harness = session.harness.trim().to_lowercase().replace('_', "-");
    let is_hash = |text: &Option<String>, length| {
        text.as_ref()
            .is_none_or(|text| text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let faults = [
        ("harness", !is_valid_id(&session.harness)),
        ("nativeId", !(1..NAME_BYTES).contains(&session.native_id.len())),
        ("cwd", session.cwd.as_ref().is_some_and(|cwd| cwd.len() > NAME_BYTES)),
        ("parentRef", !is_hash(&session.parent_ref, 16)),
        ("originHash", !is_hash(&session.origin_hash, 32)),
        ("user", session.turns.iter().any(|turn| turn.user.is_none())),
        ("turn", session.turns.iter().any(|turn| turn.turn > Some(NUMBER_LIMIT))),
        (
            "key",
            session
                .turns
                .iter()
                .any(|turn| !is_hash(&turn.key.as_ref().map(|key| key.split(':').take(1).collect()), 32)),
        ),
    ];
    match faults.into_iter().find(|(_, is_wrong)| *is_wrong) {
        Some((field, _)) => Err(format!("`{field}` is not as `history export` writes it")),
        None => Ok(session),
    }
}

/// Says whether the session was let in.
fn store(
    line: SessionLine,
    exclusions: &Exclusions,
    writer: &mut Writer,
    analyzer: &mut Analyzer,
) -> terret_base::Result<bool> {
    let mut info = SessionInfo::new(line.native_id);
    (info.cwd, info.branch, info.title, info.headless) = (line.cwd, line.branch, line.title, line.headless);
    info.started_at = line.started_at.or(line.turns.first().and_then(|turn| turn.at));
    info.title.iter_mut().chain(&mut info.branch).for_each(mask_line);
    let has_keys = line.turns.iter().all(|turn| turn.key.is_some());
    let origin = Origin {
        transcript: if has_keys { IMPORTED } else { IMPORTED_WITHOUT_KEY },
        harness: &line.harness,
        modified: info.started_at.map_or(i64::MAX, |at| at.as_microsecond()),
    };
    let (mut progress, mut rewound) = (Progress::default(), Vec::new());
    if let Some(rule) =
        exclusions.rule_for(&info).or_else(|| exclusions.rule_for_origin(line.origin_hash.as_ref()?))
    {
        let part = Part { excluded: Some((info.native_id, rule.to_owned())), ..Part::default() };
        return writer.write(&origin, &part, &mut progress).map(|()| false);
    }
    let masked = |(position, given): (u32, TurnLine)| {
        let number = given.turn.unwrap_or(position);
        let mut turn = Turn::new(format!("{} {number}", info.native_id), given.user.unwrap_or_default());
        turn.assistant = given.assistant.unwrap_or_default();
        turn.complete = given.complete.unwrap_or(!turn.assistant.is_empty());
        (turn.at, turn.reported_at, turn.model, turn.branch) =
            (given.at, given.reported_at, given.model, given.branch);
        turn.thinking = given.thinking;
        (turn.answers, turn.files, turn.commands, turn.usage) =
            (given.answers, given.files, given.commands, given.tokens);
        let mut turn = MaskedTurn::new(&line.harness, turn, analyzer);
        (turn.key, turn.number) = (given.key.unwrap_or(turn.key), Some(number));
        rewound.extend(given.rewound.then(|| turn.key.clone()));
        turn
    };
    let turns: Vec<MaskedTurn> = (1..).zip(line.turns).map(masked).collect();
    let is_empty = turns.is_empty();
    let part = Part {
        info: Some(info),
        parent_ref: line.parent_ref,
        origin_hash: line.origin_hash,
        turns,
        ..Part::default()
    };
    writer.write(&origin, &part, &mut progress)?;
    writer.write(&origin, &Part { rewound, ..Part::default() }, &mut progress)?;
    Ok(progress.session.is_some() || is_empty)
}
