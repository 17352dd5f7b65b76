//! The 0.x editor's sessions: a JSON file with the prompts, and a log of its own for each answer.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use terret_core::{Reading, SessionInfo, TurnSink, digest};

use super::draft::{Draft, Turns};
use super::{document, items, joined_text, string, title};

const LOGS: &str = "414d1636299d2b9e4ce7e17fb11f63e9";
const PLACEHOLDER: &str = "On it.";

/// The cursor: each turn's key, with a hash of its replies once their logs have ended. The editor prunes
/// those logs, so such a turn is not read again.
type Seen = BTreeMap<String, Option<String>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Execution {
    status: Value,
    start_time: Value,
    end_time: Value,
    actions: Value,
}

pub(super) fn logs(storage: &Path, workspace: &str) -> PathBuf {
    storage.join(file_name(workspace)).join(LOGS)
}

fn file_name(name: &str) -> String {
    hex::encode(&Sha256::digest(name)[..16])
}

pub(super) fn read(
    id: &str,
    file: &Path,
    storage: &Path,
    created_at: Option<Timestamp>,
    cursor: Option<&str>,
    sink: &mut dyn TurnSink,
) -> io::Result<Reading> {
    let mut reading = Reading::default();
    reading.bytes_read = std::fs::metadata(file)?.len();
    let session = document::<Value>(file)?.and_then(Result::ok).unwrap_or_default();
    let Some(history) = session["history"].as_array() else {
        (reading.bad_records, reading.cursor) = (1, cursor.map(Into::into));
        return Ok(reading);
    };
    let mut info = SessionInfo::new(id);
    (info.cwd, info.title, info.started_at) =
        (string(&session["workspaceDirectory"]), title(&session["title"]), created_at);
    let logs = logs(storage, session["workspaceDirectory"].as_str().unwrap_or_default());

    let mut before: Seen = cursor.and_then(|cursor| serde_json::from_str(cursor).ok()).unwrap_or_default();
    reading.whole = before.is_empty();
    let (mut turns, mut seen, mut repeats) =
        (Turns::new(info, sink), Seen::new(), HashMap::<String, u64>::new());
    for entries in history.chunk_by(|_, next| prompt(next).is_none()) {
        let Some(text) = prompt(&entries[0]) else { continue };
        turns.announce();
        if turns.is_declined() {
            return Ok(Reading::default());
        }
        let name = digest([id, &text]);
        let repeats = repeats.entry(name.clone()).or_default();
        *repeats += 1;
        let key = format!("{name}-{repeats}");
        let replies: Vec<&Value> =
            entries.iter().filter(|entry| entry["message"]["role"] == "assistant").collect();
        let state = digest(
            replies.iter().flat_map(|reply| [reply["executionId"].to_string(), reply["message"].to_string()]),
        );
        let mut has_ended = before.remove(&key).flatten().as_ref() == Some(&state);
        if !has_ended {
            let draft = turns.begin(key.clone(), &text, None);
            for reply in replies {
                has_ended = answer(draft, reply, &logs, &mut reading)?;
            }
        }
        seen.insert(key, has_ended.then_some(state));
    }
    turns.close();
    before.keys().for_each(|key| turns.rewind(key));
    reading.cursor = Some(serde_json::to_string(&seen)?);
    Ok(reading)
}

fn prompt(entry: &Value) -> Option<String> {
    let text = joined_text(&entry["message"]["content"]);
    (entry["message"]["role"] == "user" && !text.trim().is_empty()).then_some(text)
}

/// Takes in one reply, and says whether its log has ended.
fn answer(draft: &mut Draft, reply: &Value, logs: &Path, reading: &mut Reading) -> io::Result<bool> {
    let log = reply["executionId"].as_str().map(|id| document::<Execution>(&logs.join(file_name(id))));
    let log = log.transpose()?.flatten().transpose();
    reading.bad_records += u64::from(log.is_err());
    let Ok(Some(execution)) = log else {
        let text = joined_text(&reply["message"]["content"]);
        draft.say(if text.trim() == PLACEHOLDER { "" } else { &text }, None);
        draft.ended_well = true;
        return Ok(false);
    };
    let time = |value: &Value| Timestamp::from_millisecond(value.as_i64()?).ok();
    draft.turn.at = draft.turn.at.or(time(&execution.start_time));
    let mut report = "";
    for action in items(&execution.actions) {
        match action["actionType"].as_str().unwrap_or_default() {
            "say" => report = action["output"]["message"].as_str().unwrap_or_default(),
            "create" | "write" | "append" | "replace" | "delete" => {
                draft.touch(&action["input"]["file"], true)
            }
            _ => {}
        }
    }
    draft.say(report, time(&execution.end_time));
    draft.ended_well = execution.status == "succeed";
    Ok(draft.ended_well || (execution.end_time.is_number() && execution.status != "running"))
}
