//! Engine V1's sessions: one JSON value each, in two tables of the database that also holds the login.
//! No other table is read.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use terret_core::sqlite::{Row, Store};
use terret_core::{Reading, SessionInfo, TurnSink, digest};

use super::draft::{Draft, Turns, is_typed, models_own};
use super::{items, string, time};

pub(super) struct Listed {
    pub(super) id: String,
    pub(super) legacy_key: Option<String>,
    pub(super) stamp: String,
    pub(super) bytes: u64,
}

/// The sessions, those of the newer table first.
pub(super) fn list(database: &Path) -> io::Result<Vec<Listed>> {
    let store = Store::open(database)?;
    let listed = |id: String, legacy_key, row: &Row| {
        let bytes = row.integer(2)?.unsigned_abs();
        Some(Listed { id, legacy_key, stamp: format!("{}:{bytes} ", row.integer(1)?), bytes })
    };
    let mut sessions: BTreeMap<String, Listed> = BTreeMap::new();
    if store.has_table("conversations_v2")? {
        // `updated_at` lies behind the value, so asking for it would read every session in full.
        let sql = "SELECT conversation_id, rowid, octet_length(value) FROM conversations_v2 ORDER BY rowid";
        for row in store.all(sql, &[], |row| listed(row.string(0)?, None, row))? {
            match sessions.get_mut(&row.id) {
                Some(other) => other.stamp.push_str(&row.stamp),
                None => drop(sessions.insert(row.id.clone(), row)),
            }
        }
    }
    let mut sessions: Vec<Listed> = sessions.into_values().collect();
    if store.has_table("conversations")? {
        let sql = "SELECT iif(json_valid(CAST(value AS TEXT)), CAST(value AS TEXT) ->> 'conversation_id', NULL), rowid,
                          octet_length(value), key
                   FROM conversations ORDER BY rowid DESC";
        sessions.extend(store.all(sql, &[], |row| {
            let key = row.string(3)?;
            listed(row.string(0).unwrap_or_else(|| digest([&key])), Some(key), row)
        })?);
    }
    Ok(sessions)
}

#[derive(Deserialize)]
struct Conversation<'a> {
    conversation_id: Option<String>,
    #[serde(borrow)]
    history: Vec<&'a RawValue>,
}

/// A compaction deletes entries, so a turn that is missing was not taken back, and no read is whole.
pub(super) fn read(
    id: &str,
    database: &Path,
    legacy_key: Option<&str>,
    sink: &mut dyn TurnSink,
) -> io::Result<Reading> {
    let sql = match legacy_key {
        Some(_) => "SELECT key, value, NULL FROM conversations WHERE key = ?",
        None => {
            "SELECT key, value, min(created_at) OVER () FROM conversations_v2 WHERE conversation_id = ?
             ORDER BY updated_at DESC, key LIMIT 1"
        }
    };
    let fields = |row: &Row| Some((row.string(0), row.json(1)?.into_owned(), row.integer(2)));
    let found = Store::open(database)?.all(sql, &[legacy_key.unwrap_or(id)], fields)?.pop();
    let (cwd, value, created_at) = found.ok_or(io::ErrorKind::NotFound)?;
    let mut reading = Reading::default();
    reading.bytes_read = value.len() as u64;
    let Ok(conversation) = serde_json::from_str::<Conversation>(&value) else {
        reading.bad_records = 1;
        return Ok(reading);
    };

    // A folder's row in the older table may have gone to another chat since it was listed.
    let id = conversation.conversation_id.as_deref().filter(|_| legacy_key.is_some()).unwrap_or(id);
    let mut info = SessionInfo::new(id);
    (info.cwd, info.started_at) = (cwd, created_at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok()));
    let (mut turns, mut repeats) = (Turns::new(info, sink), HashMap::new());
    for entry in conversation.history {
        let entry: Value = serde_json::from_str(entry.get()).unwrap_or_default();
        reading.unknown_records += u64::from(!take(id, &entry, &mut repeats, &mut turns));
    }
    turns.close();
    Ok(reading)
}

/// Takes in one request with its reply, and says whether it has a known shape.
fn take(id: &str, entry: &Value, repeats: &mut HashMap<String, u64>, turns: &mut Turns) -> bool {
    // Older builds wrote pairs.
    let (user, assistant) =
        (entry.get("user").unwrap_or(&entry[0]), entry.get("assistant").unwrap_or(&entry[1]));
    let Some(request) = variant(&user["content"], &["Prompt", "ToolUseResults", "CancelledToolUses"]) else {
        turns.damage();
        return false;
    };
    let reply = variant(assistant, &["Response", "ToolUse"]).unwrap_or(&Value::Null);
    if let Some(draft) = &mut turns.open {
        items(&request["tool_use_results"]).for_each(|result| note_exit(draft, result));
    }
    if let Some(prompt) = request["prompt"].as_str().filter(|prompt| is_typed(prompt)) {
        // Positions shift, and a prompt has no id. Its reply usually has one.
        let name = digest([id, prompt, &user["timestamp"].to_string(), &reply["message_id"].to_string()]);
        let repeats = repeats.entry(name.clone()).or_default();
        *repeats += 1;
        turns.begin(format!("{name}-{repeats}"), prompt, time(&user["timestamp"]));
    }
    if let Some(draft) = &mut turns.open {
        draft.say(models_own(reply["content"].as_str().unwrap_or_default()), None);
        items(&reply["tool_uses"]).for_each(|call| draft.call(&call["id"], &call["name"], &call["args"]));
        draft.turn.model = string(&entry["request_metadata"]["model_id"]).or(draft.turn.model.take());
    }
    true
}

fn note_exit(draft: &mut Draft, result: &Value) {
    items(&result["content"]).for_each(|block| draft.shell_result(&result["tool_use_id"], &block["Json"]));
}

fn variant<'a>(value: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| value.get(name))
}
