//! Finds files by a pattern.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use terret_core::{Discovery, Installation, Transcript};

use crate::location::Location;

/// The installation's place for sessions that do not lie in the home.
pub(crate) const PLACE: &str = "sessions";

/// How deep `**` looks, which also ends a loop of links.
const DEPTH_LIMIT: usize = 8;

/// A relative path in which `*` stands for part of a name, and `**` for any folders.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Vec<glob::Pattern>);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let part = |part: &str| match part {
            "" | "." | ".." | "~" => {
                Err(format!("`{text}` must be a relative path that stays in its folder"))
            }
            _ => glob::Pattern::new(part).map_err(|error| format!("`{text}` is no pattern: {}", error.msg)),
        };
        text.split('/').map(part).collect::<Result<_, _>>().map(Self)
    }
}

impl Pattern {
    pub(crate) fn exists_in(&self, folder: &Path) -> bool {
        !matches(&self.0, folder, 0, &mut Discovery::default()).is_empty()
    }
}

fn matches(
    parts: &[glob::Pattern],
    folder: &Path,
    depth: usize,
    discovery: &mut Discovery,
) -> Vec<(PathBuf, Metadata)> {
    let Some((first, rest)) = parts.split_first() else { return Vec::new() };
    let is_recursive = first.as_str() == "**";
    let mut found = if is_recursive { matches(rest, folder, depth, discovery) } else { Vec::new() };
    for (path, metadata) in discovery.list(folder) {
        if is_recursive {
            if metadata.is_dir() && depth < DEPTH_LIMIT {
                found.extend(matches(parts, &path, depth + 1, discovery));
            }
        } else if first.matches(&path.file_name().unwrap_or_default().to_string_lossy()) {
            if rest.is_empty() {
                found.push((path, metadata));
            } else if metadata.is_dir() {
                found.extend(matches(rest, &path, depth, discovery));
            }
        }
    }
    found
}

/// Session files, each of which is one transcript: a pattern, or a table with `folder` and `pattern`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct SessionFiles {
    folder: Option<Location>,
    pattern: Pattern,
}

impl TryFrom<serde_json::Value> for SessionFiles {
    type Error = serde_json::Error;

    fn try_from(value: serde_json::Value) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            folder: Location,
            pattern: Pattern,
        }
        if value.is_object() {
            let Table { folder, pattern } = Table::deserialize(value)?;
            return Ok(Self { folder: Some(folder), pattern });
        }
        Ok(Self { folder: None, pattern: Pattern::deserialize(value)? })
    }
}

impl SessionFiles {
    pub(crate) fn folder(&self) -> Option<&Location> {
        self.folder.as_ref()
    }

    /// Lists them, each under its path from the folder.
    pub fn discover(&self, installation: &Installation) -> Discovery {
        let (mut discovery, folder) = (Discovery::default(), installation.place(PLACE));
        for (path, metadata) in matches(&self.pattern.0, folder, 0, &mut discovery) {
            if metadata.is_file() {
                let mut transcript =
                    Transcript::new(path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into());
                transcript.add_file(path, &metadata);
                discovery.transcripts.push(transcript);
            }
        }
        discovery
    }
}
