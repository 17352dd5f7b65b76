//! The few fields of a session file's lines that matter.

use std::io;
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use terret_core::jsonl::{Lines, lenient, parse};
use terret_core::native_id::qualified;
use terret_core::{SessionInfo, Usage, digest};

type Raw<'a> = Option<&'a RawValue>;

const OTHER_TYPES: [&str; 10] = [
    "session",
    "custom_message",
    "custom",
    "compaction",
    "branch_summary",
    "context_edit",
    "model_change",
    "thinking_level_change",
    "label",
    "usage",
];
const OTHER_ROLES: [&str; 4] = ["system", "bashExecution", "custom", "hookMessage"];

/// What the first line says of the session, or the file's name if that line is damaged.
pub(super) struct Header {
    pub(super) info: SessionInfo,
    pub(super) is_intact: bool,
    /// Entries from before this time were copied from another session.
    pub(super) forked_at: Option<Timestamp>,
}

impl Header {
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct First {
            r#type: String,
            id: String,
            #[serde(default, deserialize_with = "lenient")]
            timestamp: String,
            cwd: Option<String>,
            #[serde(alias = "branchedFrom")]
            parent_session: Option<String>,
        }

        let mut lines = Lines::open(path, 0)?;
        let first = lines.next_line()?.and_then(|line| serde_json::from_str::<First>(&line.text).ok());
        let Some(first) = first.filter(|first| first.r#type == "session") else {
            let name = path.to_string_lossy();
            let id = named_session(&name).unwrap_or_else(|| digest([name.as_bytes()]));
            return Ok(Self { info: SessionInfo::new(id), is_intact: false, forked_at: None });
        };
        // `--session-id` can give sessions of two projects one name.
        let mut info = SessionInfo::new(qualified(&first.id, &first.timestamp.replace([':', '.'], "-")));
        (info.cwd, info.started_at) = (first.cwd, first.timestamp.parse().ok());
        info.parent = first.parent_session.as_deref().and_then(named_session);
        Ok(Self { forked_at: first.parent_session.and(info.started_at), info, is_intact: true })
    }
}

/// The time and the id in `<time>_<id>`.
pub(super) fn split_file_name(stem: &str) -> Option<(&str, &str)> {
    stem.split_once('_')
        .filter(|(time, _)| time.len() == "YYYY-MM-DDThh-mm-ss-mmmZ".len() && time.ends_with('Z'))
}

/// The session in the file at this path, which may be another platform's.
fn named_session(path: &str) -> Option<String> {
    let (time, id) = split_file_name(path.rsplit(['/', '\\']).next()?.strip_suffix(".jsonl")?)?;
    Some(qualified(id, time))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    User,
    Assistant,
    ToolResult,
    Title,
    Ignored,
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Entry<'a> {
    pub(super) r#type: &'a str,
    /// The first format has no ids.
    pub(super) id: Option<&'a str>,
    pub(super) parent_id: Option<&'a str>,
    #[serde(default, deserialize_with = "lenient")]
    pub(super) timestamp: Option<Timestamp>,
    #[serde(default, deserialize_with = "lenient")]
    pub(super) name: Option<String>,
    #[serde(default)]
    pub(super) message: Message<'a>,
}

impl Entry<'_> {
    pub(super) fn kind(&self) -> Kind {
        match (self.r#type, self.message.role) {
            ("message", "user") => Kind::User,
            ("message", "assistant") => Kind::Assistant,
            ("message", "toolResult") => Kind::ToolResult,
            ("message", role) if OTHER_ROLES.contains(&role) => Kind::Ignored,
            ("session_info", _) => Kind::Title,
            (other, _) if OTHER_TYPES.contains(&other) => Kind::Ignored,
            _ => Kind::Unknown,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Message<'a> {
    role: &'a str,
    content: Raw<'a>,
    /// When it was typed, in Unix milliseconds. The entry's time is when it was delivered.
    #[serde(deserialize_with = "lenient")]
    pub(super) timestamp: Option<i64>,
    #[serde(deserialize_with = "lenient")]
    pub(super) stop_reason: &'a str,
    #[serde(deserialize_with = "lenient")]
    pub(super) model: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub(super) thinking_level: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub(super) usage: Tokens,
    #[serde(deserialize_with = "lenient")]
    pub(super) tool_call_id: String,
    #[serde(deserialize_with = "lenient")]
    pub(super) is_error: bool,
    pub(super) details: Raw<'a>,
}

impl<'a> Message<'a> {
    pub(super) fn blocks(&self) -> Vec<Block<'a>> {
        parse(self.content).unwrap_or_default()
    }

    /// The content, which is one string or a list of blocks, without reasoning, calls and images.
    pub(super) fn text(&self) -> String {
        parse(self.content).unwrap_or_else(|| {
            self.blocks().into_iter().filter(|block| block.r#type == "text").map(|block| block.text).collect()
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Block<'a> {
    pub(super) r#type: &'a str,
    text: String,
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: Raw<'a>,
}

/// Pi's counts, in which `input` leaves out the cache.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Tokens {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let input = tokens.input.saturating_add(tokens.cache_read).saturating_add(tokens.cache_write);
        Self::new(input, tokens.cache_read, tokens.output)
    }
}
