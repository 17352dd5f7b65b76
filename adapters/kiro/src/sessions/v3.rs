//! Engine V3's sessions, which are also the 1.x editor's: a log of rows, beside a description.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_core::jsonl::Lines;
use terret_core::{Reading, SessionInfo, TurnSink, digest};

use super::draft::{Draft, Turns};
use super::log::{Log, Taken};
use super::{document, joined_text, string, time, title};

const REVERT: &str = "checkpoint_revert";

/// A user row with one of these is Kiro's own.
const MACHINE_MARKS: [&str; 3] = ["syntheticUserMessageReason", "steeringClearedIds", "notification"];

const KNOWN_TYPES: [&str; 17] = [
    "assistant",
    "turn_start",
    "turn_end",
    "tool_call",
    "tool_result",
    "tombstone",
    "usage_summary",
    "session_start",
    "session_metadata",
    "session_event",
    "agent_note",
    "steering_inclusion",
    "sub_agent_start",
    "sub_agent_complete",
    "ContextualHookInvoked",
    "pending_interaction",
    "interaction_resolved",
];

pub(super) fn description(log: &Path) -> PathBuf {
    log.with_file_name("session.json")
}

pub(super) fn read(
    id: &str,
    path: &Path,
    cursor: Option<&str>,
    sink: &mut dyn TurnSink,
) -> io::Result<Reading> {
    let described = document::<Value>(&description(path))?.transpose();
    let is_damaged = described.is_err();
    let described = described.ok().flatten().unwrap_or_default();
    let mut info = SessionInfo::new(id);
    info.cwd = string(&described["workspacePaths"][0]);
    (info.title, info.started_at) = (title(&described["title"]), time(&described["createdAt"]));
    let model = string(&described["modelId"]);

    let mut log = Log::resume(path, cursor, digest(&info.cwd));
    let mut turns = Turns::new(info, sink);
    if mentions_a_revert(path, log.start)? {
        (log.start, log.dropped) = (0, reverted(path)?);
    }
    if cursor.is_some() {
        // Every turn may have been taken back.
        turns.announce();
    }
    let mut reading = log.read(turns, |row, offset, turns| {
        let (payload, at) = (&row["payload"], time(&row["timestamp"]));
        let kind = payload["type"].as_str().unwrap_or_default();
        match (typed(payload), &mut turns.open) {
            (Some(text), Some(draft)) if payload["source"] == "steer" => draft.turn.steer(&text),
            (Some(text), _) => {
                let row_id = string(&row["id"]).unwrap_or_else(|| offset.to_string());
                let draft = turns.begin(digest([id, &row_id]), &text, at);
                (draft.ended_well, draft.turn.model) = (false, model.clone());
                return Taken::Prompt;
            }
            (None, _) if kind != "user" && !KNOWN_TYPES.contains(&kind) => return Taken::Unknown,
            (None, Some(draft)) => follow(draft, kind, row),
            (None, None) => {}
        }
        Taken::Other
    })?;
    reading.bad_records += u64::from(is_damaged);
    Ok(reading)
}

fn typed(payload: &Value) -> Option<String> {
    let marks = &payload["_meta"]["kiro"];
    if payload["type"] != "user" || MACHINE_MARKS.iter().any(|mark| marks.get(mark).is_some()) {
        return None;
    }
    let text = marks["displayText"].as_str().map_or_else(|| joined_text(&payload["content"]), Into::into);
    Some(text.trim().to_owned()).filter(|text| !text.is_empty() && !text.starts_with("[notification/"))
}

fn follow(draft: &mut Draft, kind: &str, row: &Value) {
    let payload = &row["payload"];
    match kind {
        "turn_start" => draft.ended_well = false,
        "turn_end" => draft.ended_well = payload["stopReason"] == "end_turn",
        "assistant" if payload["operationType"].as_str().is_none_or(|operation| operation == "Say") => {
            draft.say(&joined_text(&payload["content"]), time(&row["timestamp"]));
        }
        "tool_call" => draft.call(&payload["toolCallId"], &payload["toolName"], &payload["args"]),
        "tool_result" => {
            let output = payload["content"].as_str().unwrap_or_default().trim_end();
            let (printed, status) = output.rsplit_once('\n').unwrap_or(("", output));
            if status.starts_with("Exit Code: ") {
                draft.exit(&payload["toolCallId"], status, || printed.trim_start_matches("Output:").into());
            }
        }
        _ => {}
    }
}

fn mentions_a_revert(path: &Path, start: u64) -> io::Result<bool> {
    let mut lines = Lines::open(path, start)?;
    while let Some(line) = lines.next_line()? {
        if line.text.contains(REVERT) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The parts of the log that reverts took back: each from the row that it names up to itself.
fn reverted(path: &Path) -> io::Result<Vec<Range<u64>>> {
    let (mut standing, mut dropped) = (Vec::<(String, u64)>::new(), Vec::new());
    let mut lines = Lines::open(path, 0)?;
    while let Some(line) = lines.next_line()? {
        let Ok(row) = serde_json::from_str::<Value>(&line.text) else { continue };
        let payload = &row["payload"];
        if payload["type"] != "tombstone" || payload["kind"] != REVERT {
            standing.extend(row["id"].as_str().map(|id| (id.to_owned(), line.offset)));
        } else if let Some(first) =
            standing.iter().position(|(id, _)| payload["effectiveFromMessageId"] == *id)
        {
            dropped.push(standing[first].1..line.offset);
            standing.truncate(first);
        }
    }
    Ok(dropped)
}
