//! The user's global settings, and what their database says of the versions in use.

use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_core::edit::Format;
use terret_core::sqlite::Store;
use terret_core::{Host, Installation};

use crate::layout::{self, CONFIG_NAMES};
use crate::program::Major;

/// The global config files that this version reads. Later ones win.
pub(crate) fn files(host: &Host, installation: &Installation, major: Major) -> Vec<PathBuf> {
    let in_folder = |folder: &Path| CONFIG_NAMES.map(|name| folder.join(name));
    let mut files = Vec::new();
    match major {
        Major::One => {
            files.push(installation.place("config").join("config.json"));
            files.extend(in_folder(installation.place("config")));
        }
        Major::Two => files.extend(in_folder(layout::config_folder(installation))),
    }
    files.extend(installation.places.get("config-file").cloned());
    files.extend(in_folder(&host.home().join(".opencode")));
    if major == Major::One {
        files.extend(
            installation.places.get("config-folder").into_iter().flat_map(|folder| in_folder(folder)),
        );
    }
    files
}

/// Those files as one value, with their `{file:…}` references made absolute. The error is a file that
/// cannot be read.
pub(crate) fn read(host: &Host, installation: &Installation, major: Major) -> Result<Value, PathBuf> {
    let mut merged = Value::Null;
    for path in files(host, installation, major).into_iter().filter(|path| path.exists()) {
        let text = terret_core::jsonl::read_document(&path).ok();
        let Some(mut settings) = text.and_then(|text| Format::Jsonc.parse(&text).ok()) else {
            return Err(path);
        };
        let from_file = host.clone().with_cwd(path.parent().unwrap_or(&path));
        each_string(&mut settings, &mut |text| {
            *text = replace_references(text, "file", |name| {
                format!("{{file:{}}}", from_file.absolute(name).display())
            });
        });
        merge(&mut merged, settings);
    }
    Ok(merged)
}

fn merge(older: &mut Value, newer: Value) {
    match (older, newer) {
        (_, Value::Null) => {}
        (Value::Object(older), Value::Object(newer)) => {
            newer.into_iter().for_each(|(key, value)| merge(older.entry(key).or_insert(Value::Null), value));
        }
        (older, newer) => *older = newer,
    }
}

pub(crate) fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, visit)),
        _ => {}
    }
}

/// Replaces each `{KIND:NAME}` with what `replacement` makes of the name.
pub(crate) fn replace_references(
    text: &str,
    kind: &str,
    mut replacement: impl FnMut(&str) -> String,
) -> String {
    let (opening, mut done, mut rest) = (format!("{{{kind}:"), String::new(), text);
    while let Some((before, inside)) = rest.split_once(&opening)
        && let Some((name, after)) = inside.split_once('}')
    {
        done.extend([before, &replacement(name)]);
        rest = after;
    }
    done + rest
}

/// When each version last worked on a session, in milliseconds.
#[derive(Default)]
pub(crate) struct LastUse {
    pub(crate) one: Option<i64>,
    /// A migration counts.
    pub(crate) two: Option<i64>,
    pub(crate) migration: Option<i64>,
}

impl LastUse {
    /// The version that was used last.
    pub(crate) fn major(&self) -> Major {
        if self.two > self.one { Major::Two } else { Major::One }
    }

    pub(crate) fn read(installation: &Installation) -> Self {
        let Ok(store) = Store::open(&layout::database(installation)) else { return Self::default() };
        let latest = |table| {
            store
                .all(&format!("SELECT max(time_updated) FROM {table}"), &[], |row| row.integer(0))
                .ok()?
                .pop()
        };
        let migration = crate::sessions::migration_time(&store).ok().flatten();
        Self { one: latest("session"), two: latest("session_v2").max(migration), migration }
    }
}
