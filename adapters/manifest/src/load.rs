//! Reads manifests, and says what is wrong with one.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use terret_core::own_toml;

use crate::{Manifest, Origin};

const SIZE_LIMIT: u64 = 256 << 10;

/// Why a manifest cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map_or_else(String::new, |line| format!("line {line}: ")))]
#[non_exhaustive]
pub struct ManifestError {
    /// Where, counting from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl ManifestError {
    fn new(cause: impl ToString) -> Self {
        Self { line: None, message: cause.to_string() }
    }
}

impl From<own_toml::Fault> for ManifestError {
    fn from(fault: own_toml::Fault) -> Self {
        Self { line: fault.line, message: fault.message }
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == 1).then_some(Self).ok_or(format!("this terret reads version 1, not {version}"))
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Id(pub(crate) String);

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        if !terret_core::is_valid_id(&id) {
            return Err(format!(
                "`{id}` is not up to 40 lower-case letters and digits, with `-` between words"
            ));
        }
        Ok(Self(id))
    }
}

impl Manifest {
    /// A manifest from its TOML. An unknown key is an error: a misspelled one must not pass for none.
    pub fn parse(text: &str) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "manifest", alias = "Manifest", alias = "MANIFEST")]
            _version: Version,
        }
        // A later version's new keys are not the thing to report.
        let parsed =
            own_toml::parse::<Self>(text).or_else(|fault| own_toml::parse::<Header>(text).and(Err(fault)));
        Ok(parsed?.0.made_from(text))
    }

    fn made_from(mut self, text: &str) -> Self {
        self.sessions.iter_mut().for_each(|mapping| mapping.set_source(text));
        self
    }

    /// A manifest from the same fields as JSON. Its `samples` start from this folder.
    pub fn from_json(fields: &serde_json::Value, folder: &Path) -> Result<Self, ManifestError> {
        let manifest = Self::deserialize(fields).map_err(ManifestError::new)?.made_from(&fields.to_string());
        Ok(Self { origin: Origin::Folder(folder.to_owned()), ..manifest })
    }

    fn read(path: &Path) -> Result<Self, ManifestError> {
        let read = || {
            let metadata = std::fs::metadata(path)?;
            if !metadata.is_file() || metadata.len() > SIZE_LIMIT {
                return Err(io::Error::other(format!(
                    "it is not a file of at most {} KiB",
                    SIZE_LIMIT >> 10
                )));
            }
            std::fs::read(path)
        };
        let origin = Origin::Folder(path.parent().unwrap_or(path).to_owned());
        let text = own_toml::decode(&read().map_err(ManifestError::new)?)?;
        Ok(Self { origin, ..Self::parse(&text)? })
    }
}

/// Each `*.toml` in a folder, in the order of their names. A folder that is not there has none.
pub fn in_folder(folder: &Path) -> Vec<(PathBuf, Result<Manifest, ManifestError>)> {
    let entries = match std::fs::read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Vec::new(),
        Err(cause) => return vec![(folder.to_owned(), Err(ManifestError::new(cause)))],
        Ok(entries) => entries.flatten(),
    };
    // Editors leave hidden lock and backup files.
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = shown.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")));
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), Manifest::read(&path))).collect()
}
