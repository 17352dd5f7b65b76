//! Lists sessions across the databases and the old JSON files, each of them once.

use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use terret_core::sqlite::Store;
use terret_core::{Discovery, Installation, Transcript};

use super::files;
use crate::layout;

type Sessions = BTreeMap<String, Transcript>;

pub(super) fn sessions(installation: &Installation) -> Discovery {
    let (mut discovery, mut sessions) = (Discovery::default(), Sessions::new());
    for (path, bytes) in databases(installation, &mut discovery) {
        if let Err(cause) = add_database(&path, bytes, &mut sessions) {
            discovery.skip(&path, &cause);
        }
    }
    add_files(&installation.home.join("storage"), &mut sessions, &mut discovery);
    discovery.transcripts = sessions.into_values().collect();
    discovery
}

/// The database in use, and those of other release channels, with their sizes.
fn databases(installation: &Installation, discovery: &mut Discovery) -> BTreeMap<PathBuf, u64> {
    let is_database = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name == "opencode.db" || (name.starts_with("opencode-") && name.ends_with(".db"))
    };
    let mut found = discovery.list(&installation.home);
    found.retain(|(path, _)| is_database(path));
    let in_use = layout::database(installation);
    found.extend(in_use.metadata().ok().map(|metadata| (in_use, metadata)));
    found.into_iter().filter(|(_, file)| file.is_file()).map(|(path, file)| (path, file.len())).collect()
}

fn add_database(path: &Path, bytes: u64, sessions: &mut Sessions) -> io::Result<()> {
    let store = Store::open(path)?;
    let (mut is_understood, mut listed) = (false, Vec::new());
    for (table, messages) in [("session", "message"), ("session_v2", "session_message")] {
        if !store.has_table(table)? {
            continue;
        }
        is_understood = true;
        store.each(&change_query(&store, table, messages)?, &[], |row| {
            let Some(id) = row.string(0) else { return ControlFlow::Continue(()) };
            let transcript = sessions.entry(id.clone()).or_insert_with(|| Transcript::new(id.clone()));
            if transcript.paths.last().is_none_or(|last| last != path) {
                transcript.paths.push(path.to_owned());
                transcript.add_to_stamp(path.as_os_str().as_encoded_bytes());
                listed.push(id);
            }
            let updated = row.integer(1).and_then(|time| u64::try_from(time).ok()).unwrap_or(0);
            let modified = UNIX_EPOCH.checked_add(Duration::from_millis(updated)).unwrap_or(UNIX_EPOCH);
            transcript.modified = transcript.modified.max(modified);
            transcript.add_to_stamp(updated.to_le_bytes());
            (2..5).for_each(|column| transcript.add_to_stamp(row.bytes(column).unwrap_or_default()));
            ControlFlow::Continue(())
        })?;
    }
    for id in &listed {
        sessions.entry(id.clone()).and_modify(|transcript| transcript.bytes += bytes / listed.len() as u64);
    }
    if !is_understood && !store.all("SELECT 1 FROM sqlite_schema LIMIT 1", &[], |_| Some(()))?.is_empty() {
        return Err(io::Error::other("found data, but understood none of it"));
    }
    Ok(())
}

/// Neither value is enough alone: `time_updated` lags behind a running turn, and a migration resets the
/// counter. Older stores have no counter.
fn change_query(store: &Store, table: &str, messages: &str) -> io::Result<String> {
    let counter = match store.has_table("event_sequence")? {
        true => "SELECT CAST(seq AS TEXT) FROM event_sequence WHERE aggregate_id = s.id",
        false => "NULL",
    };
    let summary =
        format!("SELECT count(*) || ' ' || max(time_updated) FROM {messages} WHERE session_id = s.id");
    Ok(format!(
        "SELECT id, time_updated, title, revert, coalesce(({counter}), ({summary}))
         FROM {table} s WHERE parent_id IS NULL"
    ))
}

/// An import leaves its files behind, stale, so a database wins over them.
fn add_files(storage: &Path, sessions: &mut Sessions, discovery: &mut Discovery) {
    let mut projects = discovery.list(&storage.join("session"));
    projects.sort_by(|a, b| a.0.cmp(&b.0));
    for (project, _) in projects.iter().filter(|(_, metadata)| metadata.is_dir()) {
        for (path, metadata) in discovery.list(project) {
            let id = files::id_of(&path).filter(|id| metadata.is_file() && !sessions.contains_key(*id));
            let Some(id) = id.map(str::to_owned) else { continue };
            let mut transcript = Transcript::new(id.clone());
            transcript.add_file(path, &metadata);
            // A step's own file is written last, when the step ends, and a prompt may be queued behind it.
            let messages = files::list(&storage.join("message").join(&id)).unwrap_or_default();
            transcript.add_to_stamp(messages.len().to_le_bytes());
            for (_, path) in messages.into_iter().rev().take(2) {
                let Ok(metadata) = path.metadata() else { continue };
                transcript.add_file(path, &metadata);
            }
            transcript.paths.truncate(1);
            sessions.insert(id, transcript);
        }
    }
}
