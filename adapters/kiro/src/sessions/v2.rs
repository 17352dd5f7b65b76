//! Engine V2's sessions: a log of messages, and a sidecar that alone knows how each turn ended.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;
use terret_core::jsonl::Lines;
use terret_core::{Lineage, Reading, SessionInfo, TurnSink, digest};

use super::draft::{Draft, Turns, is_typed, models_own};
use super::log::{Log, Taken};
use super::{document, items, string, time, title};

const STEERING: &str = "[LIVE STEERING - New message from user]";

pub(super) fn sidecar(log: &Path) -> PathBuf {
    log.with_extension("json")
}

/// Whether someone typed in the session, or still can: the line editor's history may be saved late.
pub(super) fn had_a_person(log: &Path) -> bool {
    ["history", "lock"].iter().any(|extension| log.with_extension(extension).exists())
}

pub(super) fn read(
    id: &str,
    path: &Path,
    cursor: Option<&str>,
    sink: &mut dyn TurnSink,
) -> io::Result<Reading> {
    let mut unread = Reading::default();
    let side = match document::<Value>(&sidecar(path))? {
        None => Value::Null,
        Some(Ok(side)) => side,
        Some(Err(cause)) => {
            unread.bad_records = 1;
            // It is being rewritten. Without it, a sub-agent or a cancelled turn would pass.
            if cause.is_eof() {
                unread.cursor = cursor.map(Into::into);
                return Ok(unread);
            }
            Value::Null
        }
    };
    let parent = string(&side["parent_session_id"]);
    // The reason says "subagent" on people's sessions too, so only a parent tells.
    if parent.is_some() && side["session_created_reason"] != "rewind" {
        return Ok(unread);
    }
    let mut info = SessionInfo::new(id);
    (info.cwd, info.title, info.started_at) =
        (string(&side["cwd"]), title(&side["title"]), time(&side["created_at"]));
    info.headless = side.is_object() && parent.is_none() && !had_a_person(path);
    info.parent = parent;

    let state = &side["session_state"];
    let endings = items(&state["conversation_metadata"]["user_turn_metadatas"]).as_slice();
    let bad_endings =
        endings.iter().filter(|ending| !ended_well(ending)).map(|ending| ending["message_ids"].to_string());
    let log = Log::resume(path, cursor, digest(bad_endings.chain(info.cwd.clone())));
    let mut parser = Parser {
        id,
        model: string(&state["rts_model_state"]["model_info"]["model_id"]),
        is_fork: info.parent.is_some(),
        parents_prompts: info.parent.as_ref().and_then(|parent| prompt_ids(path, parent)),
        endings,
        ending_of: (endings.iter().enumerate())
            .flat_map(|(index, ending)| {
                items(&ending["message_ids"]).filter_map(move |id| Some((id.as_str()?, index)))
            })
            .collect(),
        ending: None,
    };
    let mut reading =
        log.read(Turns::new(info, sink), |record, offset, turns| parser.take(record, offset, turns))?;
    reading.bad_records += unread.bad_records;
    Ok(reading)
}

struct Parser<'a> {
    id: &'a str,
    model: Option<String>,
    is_fork: bool,
    /// The ids of the prompts in a fork's parent, unless that is gone.
    parents_prompts: Option<HashSet<String>>,
    endings: &'a [Value],
    /// The last ending that names each message.
    ending_of: HashMap<&'a str, usize>,
    /// The last ending that names any message of the open turn.
    ending: Option<usize>,
}

impl Parser<'_> {
    fn take(&mut self, record: &Value, offset: u64, turns: &mut Turns) -> Taken {
        let (kind, data) = (record["kind"].as_str().unwrap_or_default(), &record["data"]);
        let taken = match kind {
            "Prompt" => self.prompt(data, offset, turns),
            "AssistantMessage" | "ToolResults" => Taken::Other,
            "Compaction" | "Clear" => return Taken::Other,
            _ => return Taken::Unknown,
        };
        let Some(draft) = &mut turns.open else { return taken };
        match kind {
            "AssistantMessage" => assistant(draft, data),
            "ToolResults" => tool_results(draft, data),
            _ => {}
        }
        self.ending =
            self.ending.max(data["message_id"].as_str().and_then(|id| self.ending_of.get(id)).copied());
        if let Some(ending) = self.ending.map(|index| &self.endings[index]) {
            (draft.ended_well, draft.turn.reported_at) = (ended_well(ending), time(&ending["end_timestamp"]));
        }
        taken
    }

    fn prompt(&mut self, data: &Value, offset: u64, turns: &mut Turns) -> Taken {
        let typed = texts(data).map(|text| steering(text).unwrap_or_else(|| text.to_owned()));
        let text = typed.collect::<Vec<_>>().join("\n\n");
        if !is_typed(&text) {
            return Taken::Other;
        }
        // A fork's copies keep their ids, and so their keys.
        let message_id = string(&data["message_id"]).unwrap_or_else(|| format!("{}:{offset}", self.id));
        let at = data["meta"]["timestamp"].as_i64().and_then(|seconds| Timestamp::from_second(seconds).ok());
        let turn = &mut turns.begin(digest([&message_id, &text]), &text, at).turn;
        turn.model = self.model.clone();
        turn.lineage = match &self.parents_prompts {
            Some(prompts) if prompts.contains(&message_id) => Lineage::Copied,
            None if self.is_fork => Lineage::Unknown,
            _ => Lineage::Own,
        };
        self.ending = None;
        Taken::Prompt
    }
}

fn ended_well(ending: &Value) -> bool {
    ending["end_reason"].as_str().is_none_or(|reason| reason == "UserTurnEnd")
}

fn assistant(draft: &mut Draft, data: &Value) {
    draft.say(models_own(&texts(data).collect::<Vec<_>>().join("\n\n")), None);
    blocks(data, "toolUse").for_each(|call| draft.call(&call["toolUseId"], &call["name"], &call["input"]));
}

/// The human's words stand beside the results. The same words inside a result are a tool's output.
fn tool_results(draft: &mut Draft, data: &Value) {
    texts(data).filter_map(steering).for_each(|text| draft.turn.steer(&text));
    for result in blocks(data, "toolResult") {
        blocks(result, "json").for_each(|output| draft.shell_result(&result["toolUseId"], output));
    }
}

/// The words in a steering envelope, which can hold several messages.
fn steering(text: &str) -> Option<String> {
    let messages = text.trim_start().strip_prefix(STEERING)?.split("<user_message id=").skip(1);
    let typed = messages
        .filter_map(|message| Some(message.split_once('>')?.1.rsplit_once("</user_message>")?.0.trim()));
    Some(typed.collect::<Vec<_>>().join("\n\n"))
}

fn blocks<'a>(data: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    items(&data["content"]).filter(move |block| block["kind"] == kind).map(|block| &block["data"])
}

fn texts(data: &Value) -> impl Iterator<Item = &str> {
    blocks(data, "text").filter_map(Value::as_str)
}

/// The ids of the prompts in another session of the same folder.
fn prompt_ids(beside: &Path, session: &str) -> Option<HashSet<String>> {
    let name = Some(format!("{session}.jsonl")).filter(|name| !name.contains(['/', '\\', ':']))?;
    let (mut lines, mut ids) = (Lines::open(&beside.with_file_name(name), 0).ok()?, HashSet::new());
    while let Some(line) = lines.next_line().ok()? {
        if line.text.contains("\"Prompt\"") {
            let record: Value = serde_json::from_str(&line.text).unwrap_or_default();
            ids.extend(string(&record["data"]["message_id"]));
        }
    }
    Some(ids)
}
