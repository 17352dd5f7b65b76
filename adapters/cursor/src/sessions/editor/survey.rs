//! The two passes over all conversations in the editor's database.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use terret_core::digest;
use terret_core::sqlite::Store;

use super::VALUE;
use super::record::{Head, parse_row};

const COMPOSERS: &str = "FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'";

/// How many of the conversations with the newest rows get the closer look.
const RECENT: usize = 8;

/// The rows in which those are looked for.
const NEWEST_KEYS: &str = "SELECT key FROM cursorDiskKV ORDER BY rowid DESC LIMIT 512";

/// Each conversation's id, with a stamp of its rows.
///
/// The file can hold gigabytes and `lastUpdatedAt` misses changes, so stamps are made of row numbers and
/// sizes, which SQLite knows without reading a value. A new message makes its conversation's row longer.
pub(in crate::sessions) fn stamps(database: &Path) -> io::Result<Vec<(String, String)>> {
    let store = Store::open(database)?;
    let sql = format!("SELECT substr(key, 14), rowid || ':' || octet_length(value) {COMPOSERS}");
    let mut stamps = BTreeMap::from_iter(store.all(&sql, &[], |row| row.string(0).zip(row.string(1)))?);
    // A message that is still being written changes in place.
    for id in recent(&store)? {
        let Some(stamp) = stamps.get_mut(&id) else { continue };
        let sql = "SELECT count(*) || ':' || max(rowid) || ':' || sum(octet_length(value)) FROM cursorDiskKV
                   WHERE key > 'bubbleId:' || ?1 || ':' AND key < 'bubbleId:' || ?1 || ';'";
        let messages = store.all(sql, &[&id], |row| row.string(0))?.concat();
        let head =
            store.all(VALUE, &[&format!("composerData:{id}")], |row| Some(digest([row.bytes(0)?])))?.concat();
        *stamp = format!("{stamp}:{messages}:{head}");
    }
    Ok(Vec::from_iter(stamps))
}

fn recent(store: &Store) -> io::Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    store.each(NEWEST_KEYS, &[], |row| {
        let key = row.string(0).unwrap_or_default();
        let rest = key.strip_prefix("bubbleId:").or(key.strip_prefix("composerData:"));
        ids.extend(rest.and_then(|rest| rest.split(':').next()).map(String::from));
        if ids.len() < RECENT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(ids)
}

/// What the conversations say about others.
#[derive(Default)]
pub(in crate::sessions) struct Census {
    pub(in crate::sessions) sub_agents: HashSet<String>,
    pub(in crate::sessions) folders: BTreeSet<String>,
}

pub(in crate::sessions) fn census(database: &Path) -> io::Result<Census> {
    let (store, mut census) = (Store::open(database)?, Census::default());
    // One query for each, since without a write-ahead log a query keeps the editor from writing.
    for key in store.all(&format!("SELECT key {COMPOSERS}"), &[], |row| row.string(0))? {
        for head in store.all(VALUE, &[&key], parse_row::<Head>)? {
            census.folders.extend(head.folder());
            census.sub_agents.extend(head.subagent_composer_ids.into_iter().chain(head.sub_composer_ids));
        }
    }
    if store.has_column("composerHeaders", "isSubagent")? {
        let sql = "SELECT composerId FROM composerHeaders WHERE isSubagent";
        census.sub_agents.extend(store.all(sql, &[], |row| row.string(0))?);
    }
    Ok(census)
}
