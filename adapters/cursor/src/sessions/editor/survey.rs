//! The two passes over all conversations in the editor's database.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::Path;

use terret_core::digest;
use terret_core::sqlite::Store;

use super::VALUE;
use super::record::{Head, parse_row};

const COMPOSERS: &str = "FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'";

/// How many of the conversations with the newest messages get the closer look.
const RECENT: usize = 8;

/// Each conversation's id, with a stamp of its rows.
///
/// The file can hold gigabytes and `lastUpdatedAt` misses changes, so stamps are made of row numbers and
/// sizes, which SQLite knows without reading a value.
pub(in crate::sessions) fn stamps(database: &Path) -> io::Result<Vec<(String, String)>> {
    let store = Store::open(database)?;
    let sql = format!("SELECT substr(key, 14), rowid || ':' || octet_length(value) {COMPOSERS}");
    let mut found = Vec::new();
    for (id, stamp) in store.all(&sql, &[], |row| row.string(0).zip(row.string(1)))? {
        let (count, newest) = over_bubbles(&store, &id, "count(*), max(rowid)")?;
        found.push((newest, id, format!("{stamp}:{count}:{newest}")));
    }
    found.sort_by(|a, b| b.cmp(a));
    // A message that is still being written changes in place.
    for (_, id, stamp) in found.iter_mut().take(RECENT) {
        let (bytes, _) = over_bubbles(&store, id, "sum(octet_length(value)), 0")?;
        let head =
            store.all(VALUE, &[&format!("composerData:{id}")], |row| Some(digest([row.bytes(0)?])))?.concat();
        *stamp = format!("{stamp}:{bytes}:{head}");
    }
    Ok(found.into_iter().map(|(_, id, stamp)| (id, stamp)).collect())
}

fn over_bubbles(store: &Store, id: &str, two_sums: &str) -> io::Result<(i64, i64)> {
    let sql = format!(
        "SELECT {two_sums} FROM cursorDiskKV WHERE key > 'bubbleId:' || ?1 || ':' AND key < 'bubbleId:' || ?1 || ';'"
    );
    Ok(store.all(&sql, &[id], |row| row.integer(0).zip(row.integer(1)))?.pop().unwrap_or_default())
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
