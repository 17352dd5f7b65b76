//! What the user has trusted: one file an adapter.

use std::collections::BTreeMap;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use terret_core::{Harness as _, Host, is_valid_id};

use crate::program::{self, Program};
use crate::{AdapterError, Declaration, External};

const PREFIX: &str = "terret-adapter-";
const FORMAT: u32 = 1;

/// A program and its declaration, as they were when the user trusted them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    format: u32,
    /// Where the program is.
    pub program: PathBuf,
    /// The SHA-256 of that file.
    pub sha256: String,
    /// What it declared.
    pub declaration: Value,
    /// The `PATH` that found its interpreter. Harnesses start terret with another.
    pub(crate) path: Option<String>,
}

/// The adapter programs on this host's `PATH`, by id. None is run.
pub fn on_path(host: &Host) -> BTreeMap<String, PathBuf> {
    let folders = host.variable("PATH").into_iter().flat_map(std::env::split_paths);
    let entries = folders.flat_map(std::fs::read_dir).flatten().flatten();
    let found = |entry: std::fs::DirEntry| {
        let id =
            entry.path().file_stem()?.to_str()?.strip_prefix(PREFIX).filter(|id| is_valid_id(id))?.to_owned();
        Some((id.clone(), host.find_program(&format!("{PREFIX}{id}"))?))
    };
    entries.filter_map(found).collect()
}

/// The folder with the pins.
pub struct TrustStore<'a> {
    host: &'a Host,
    folder: PathBuf,
}

impl<'a> TrustStore<'a> {
    /// The store in this folder, which need not exist.
    pub fn new(host: &'a Host, folder: PathBuf) -> Self {
        Self { host, folder }
    }

    /// Every trusted adapter, or why its pin cannot be used. None is run.
    pub fn all(&self) -> Vec<(PathBuf, Result<External, AdapterError>)> {
        let mut files: Vec<PathBuf> = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
        files.sort();
        let load = |file: &Path| {
            let pin =
                serde_json::from_slice::<Pin>(&fs_err::read(file)?).ok().filter(|pin| pin.format == FORMAT);
            self.adapter(
                pin.ok_or_else(|| io::Error::other("the record is damaged, or from a newer terret"))?,
            )
        };
        files.into_iter().map(|file| (file.clone(), load(&file))).collect()
    }

    /// Runs a program once, for its declaration. Nothing is stored yet.
    pub fn examine(&self, id: &str, program: &Path) -> Result<External, AdapterError> {
        let path = self.host.variable("PATH").and_then(|path| path.to_str()).map(Into::into);
        let mut pin = Pin {
            format: FORMAT,
            program: program.to_owned(),
            sha256: program::hash(program)?,
            declaration: Value::Null,
            path,
        };
        pin.declaration = program::declaration_of(&pin, self.host)?;
        let adapter = self.adapter(pin)?;
        if adapter.id() != id {
            return Err(AdapterError::Declaration(format!(
                "its id is `{}`, and its file name says `{id}`",
                adapter.id()
            )));
        }
        Ok(adapter)
    }

    /// Trusts an adapter as it was examined, and ends any rest that it was given. The folder must exist.
    pub fn trust(&self, adapter: &External) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec_pretty(adapter.pin())?)?;
        file.persist(self.file(adapter.id(), "json"))?;
        self.remove(adapter.id(), "resting").map(drop)
    }

    /// Ends the trust in an adapter, and says whether there was any.
    pub fn revoke(&self, id: &str) -> io::Result<bool> {
        Ok(is_valid_id(id) && self.remove(id, "resting").and(self.remove(id, "json"))?)
    }

    fn adapter(&self, pin: Pin) -> Result<External, AdapterError> {
        let declaration = Declaration::parse(&pin.declaration, &pin.program)?;
        let rest_marker = self.file(declaration.manifest.id(), "resting");
        Ok(External { declaration, program: Program::new(pin, self.host, rest_marker) })
    }

    fn file(&self, id: &str, ending: &str) -> PathBuf {
        self.folder.join(format!("{id}.{ending}"))
    }

    fn remove(&self, id: &str, ending: &str) -> io::Result<bool> {
        match fs_err::remove_file(self.file(id, ending)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            other => other.map(|()| true),
        }
    }
}
