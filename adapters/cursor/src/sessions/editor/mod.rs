//! A conversation in the editor's database. That file also holds the user's login, in a table that is never read.

mod record;
mod survey;

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::value::RawValue;
use terret_core::jsonl::parse;
use terret_core::sqlite::Store;
use terret_core::{Reading, SessionInfo, Usage};

use self::record::{Bubble, Head, Header, parse_row, time};
pub(super) use self::survey::{Census, census, stamps};
use super::non_empty;
use super::turns::Turns;

const VALUE: &str = "SELECT value FROM cursorDiskKV WHERE key = ?";

pub(super) struct Composer {
    store: Store,
    id: String,
    head: Head,
}

impl Composer {
    pub(super) fn open(database: &Path, id: &str, reading: &mut Reading) -> io::Result<Option<Self>> {
        let store = Store::open(database)?;
        let head = fetch(&store, &format!("composerData:{id}"), reading)?;
        Ok(head.map(|head| Self { store, id: id.to_owned(), head }))
    }

    pub(super) fn is_sub_agent(&self) -> bool {
        self.head.subagent_info.is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.head.full_conversation_headers_only.is_empty() && self.head.conversation.is_empty()
    }

    pub(super) fn info(&self) -> io::Result<SessionInfo> {
        let mut info = SessionInfo::default();
        (info.title, info.started_at) = (non_empty(&self.head.name), time(&self.head.created_at));
        info.cwd = self.head.folder();
        if info.cwd.is_none() && !self.head.is_remote() {
            self.each_bubble(&mut Reading::default(), |bubble| {
                info.cwd = bubble.folder();
                if info.cwd.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        Ok(info)
    }

    pub(super) fn read(&self, turns: &mut Turns, reading: &mut Reading) -> io::Result<()> {
        let mut unknown = 0;
        self.each_bubble(reading, |bubble| {
            match bubble.kind {
                1 if bubble.is_lost => turns.damage(),
                1 => turns.user(Some(bubble.text()).filter(|_| !bubble.is_simulated_msg), bubble.at()),
                2 => assistant(&bubble, turns),
                _ => unknown += 1,
            }
            let count = |name: &str| bubble.token_count[name].as_u64().unwrap_or(0);
            turns.account(
                bubble.model_info["modelName"].as_str(),
                Usage::new(count("inputTokens"), 0, count("outputTokens")),
            );
            if turns.is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        reading.unknown_records += unknown;
        if self.head.is_unfinished() {
            turns.interrupt();
        }
        Ok(())
    }

    /// Rows that no header names are left over from edits and reverts.
    fn each_bubble(
        &self,
        reading: &mut Reading,
        mut visit: impl FnMut(Bubble) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let headers = &self.head.full_conversation_headers_only;
        let is_inline = headers.is_empty();
        for entry in if is_inline { &self.head.conversation } else { headers } {
            let bubble =
                if is_inline { counted(parse(Some(entry)), reading) } else { self.bubble(entry, reading)? };
            if bubble.is_some_and(|bubble| visit(bubble).is_break()) {
                break;
            }
        }
        Ok(())
    }

    fn bubble(&self, header: &RawValue, reading: &mut Reading) -> io::Result<Option<Bubble>> {
        let Some(header) = counted(parse::<Header>(Some(header)), reading) else { return Ok(None) };
        let mut bubble =
            fetch::<Bubble>(&self.store, &format!("bubbleId:{}:{}", self.id, header.bubble_id), reading)?;
        if let Some(bubble) = &mut bubble {
            bubble.is_simulated_msg |= header.grouping["isSimulatedMsg"] == true;
        }
        Ok(bubble.or_else(|| (header.kind == 1).then(Bubble::lost_prompt)))
    }
}

fn assistant(bubble: &Bubble, turns: &mut Turns) {
    turns.say(bubble.text(), bubble.at());
    let tool = &bubble.tool_former_data;
    if !tool.name.is_empty() {
        turns.call("", &tool.name, &tool.arguments());
        turns.result("", || tool.result());
    }
    if bubble.error_details.is_some() {
        turns.interrupt();
    }
}

/// The value under a key. A missing or empty row is ordinary, and one that does not parse is counted.
fn fetch<T: serde::de::DeserializeOwned>(
    store: &Store,
    key: &str,
    reading: &mut Reading,
) -> io::Result<Option<T>> {
    let rows = store.all(VALUE, &[key], |row| {
        reading.bytes_read += row.bytes(0)?.len() as u64;
        counted(parse_row(row), reading)
    });
    Ok(rows?.pop())
}

fn counted<T>(parsed: Option<T>, reading: &mut Reading) -> Option<T> {
    reading.bad_records += u64::from(parsed.is_none());
    parsed
}
