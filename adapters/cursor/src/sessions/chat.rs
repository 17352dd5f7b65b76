//! A chat of the CLI: a database of blobs, one of which lists the messages that stand.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use terret_core::edit::Format;
use terret_core::jsonl::{lenient, repaired};
use terret_core::sqlite::Store;
use terret_core::{Reading, SessionInfo, Usage};

use super::folders::path_from_uri;
use super::protobuf::fields;
use super::turns::Turns;
use super::{message, non_empty, time_from_milliseconds};

// The fields of the root blob. An archive lists the messages that a compaction replaced in its own first field.
const MESSAGES: u64 = 1;
const WORKSPACES: u64 = 9;
const ARCHIVES: u64 = 13;
const BRANCH: u64 = 19;

const UNNAMED: &str = "New Agent";

pub(super) struct Chat {
    store: Store,
    head: Head,
    root: Vec<u8>,
    /// `meta.json`, which older builds do not write.
    sidecar: Value,
}

/// The row also holds a secret key, which is left where it is.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Head {
    #[serde(deserialize_with = "lenient")]
    latest_root_blob_id: String,
    #[serde(deserialize_with = "lenient")]
    name: String,
    #[serde(deserialize_with = "lenient")]
    created_at: Option<i64>,
    #[serde(deserialize_with = "lenient")]
    last_used_model: Option<String>,
    subagent_info: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    role: String,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(default)]
    provider_options: Value,
}

impl Chat {
    /// `None` for a chat that has only just been made.
    pub(super) fn open(database: &Path) -> io::Result<Option<Self>> {
        let store = Store::open(database)?;
        if store.all("SELECT 1 FROM sqlite_schema LIMIT 1", &[], |_| Some(()))?.is_empty() {
            return Ok(None);
        }
        let Some(row) = store.all("SELECT value FROM meta WHERE key = '0'", &[], |row| row.string(0))?.pop()
        else {
            return Ok(None);
        };
        let head = hex::decode(row).ok().and_then(|json| serde_json::from_str::<Head>(&repaired(&json)).ok());
        let head = head.ok_or_else(|| io::Error::other("the chat's description cannot be parsed"))?;
        let root = blob(&store, &head.latest_root_blob_id)?.unwrap_or_default();
        Ok(Some(Self {
            store,
            head,
            root,
            sidecar: Format::Json.read(&database.with_file_name("meta.json")),
        }))
    }

    pub(super) fn is_sub_agent(&self) -> bool {
        self.head.subagent_info.is_some()
    }

    pub(super) fn info(&self) -> SessionInfo {
        let in_root = |field| fields(&self.root, field).next().map(String::from_utf8_lossy);
        let in_sidecar = |name: &str| self.sidecar[name].as_str().and_then(non_empty);
        let mut info = SessionInfo::default();
        info.cwd = in_sidecar("cwd").or_else(|| path_from_uri(&in_root(WORKSPACES)?));
        info.branch = in_root(BRANCH).as_deref().and_then(non_empty);
        info.title =
            in_sidecar("title").or_else(|| non_empty(&self.head.name)).filter(|title| title != UNNAMED);
        info.started_at =
            time_from_milliseconds(self.head.created_at.or(self.sidecar["createdAtMs"].as_i64()));
        info
    }

    /// The table also keeps messages that were taken back, so only the root's lists are followed.
    pub(super) fn read(&self, turns: &mut Turns, reading: &mut Reading) -> io::Result<()> {
        for archive in fields(&self.root, ARCHIVES) {
            self.read_list(&blob(&self.store, &hex::encode(archive))?.unwrap_or_default(), turns, reading)?;
        }
        self.read_list(&self.root, turns, reading)?;
        // Only the last turn's model is recorded.
        turns.account(self.head.last_used_model.as_deref(), Usage::default());
        Ok(())
    }

    fn read_list(&self, list: &[u8], turns: &mut Turns, reading: &mut Reading) -> io::Result<()> {
        for id in fields(list, MESSAGES) {
            if !turns.is_wanted() {
                break;
            }
            let Some(bytes) = blob(&self.store, &hex::encode(id))? else { continue };
            reading.bytes_read += bytes.len() as u64;
            match serde_json::from_str::<Message>(&repaired(&bytes)) {
                Err(_) => {
                    reading.bad_records += 1;
                    turns.damage();
                }
                Ok(summary) if summary.provider_options["cursor"]["isSummary"] == true => {}
                Ok(Message { role, content, .. }) => {
                    reading.unknown_records += u64::from(!message::take(&role, content, turns));
                }
            }
        }
        Ok(())
    }
}

fn blob(store: &Store, id: &str) -> io::Result<Option<Vec<u8>>> {
    Ok(store.all("SELECT data FROM blobs WHERE id = ?", &[id], |row| row.bytes(0).map(<[u8]>::to_vec))?.pop())
}
