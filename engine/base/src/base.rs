use std::path::{Path, PathBuf};

use terret_core::Host;

use crate::{Error, Result, catalog, files, settings};

pub(crate) const DEFAULT_NAME: &str = "default";
const NAME_LIMIT: usize = 40;

/// The one copy of a hub's key: owner-only, with nothing else in it, so that a harness can read it too.
pub const KEY_FILE: &str = "hub.key";

/// All that terret keeps in a base, apart from SQLite's side files. Removing a base deletes only these.
pub(crate) const CONTENTS: &[&str] = &[
    "history.db",
    "hub.db",
    KEY_FILE,
    "connection.db",
    "replica.db",
    "served.db",
    "hub.lock",
    "capture.db",
    "ledger.db",
    "handoffs",
    "base.db",
    "hooks.db",
    "hooks.log",
    "inbox.db",
    "aliases.db",
    "graph.db",
    "profile.db",
    "recall.db",
    "preparations",
    "set-aside",
    "restoring",
    "settings.lock",
    "history.lock",
    "capture.lock",
    "terret.toml",
];

/// The per-user folder that holds the named bases and the record of what was installed.
pub fn data_folder(host: &Host) -> PathBuf {
    host.data_dir().join("terret")
}

/// Where one memory lives. The folder is made on first use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base {
    pub(crate) path: PathBuf,
    /// `None` for the default base.
    pub(crate) name: Option<String>,
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// A name as it is stored.
pub(crate) fn checked_name(text: &str) -> Result<String> {
    let is_valid = (1..=NAME_LIMIT).contains(&text.len())
        && text.chars().all(is_name_character)
        && text.trim_matches('-') == text;
    if is_valid { Ok(text.to_lowercase()) } else { Err(Error::BaseName(text.to_owned())) }
}

impl Base {
    /// The base with this name or path; without one, that of `TERRET_BASE`, or else the default.
    pub fn resolve(host: &Host, choice: Option<&Path>) -> Result<Self> {
        let choice = choice.or(host.variable("TERRET_BASE").map(Path::new)).unwrap_or(DEFAULT_NAME.as_ref());
        let text = choice.to_str().ok_or_else(|| Error::NotUnicode(choice.into()))?;
        if text.starts_with(['.', '~']) || text.contains(std::path::is_separator) {
            return Self::at(host, &host.absolute(choice));
        }
        let name = checked_name(text)?;
        let base = Self::at(host, &data_folder(host).join(&name))?;
        if base.exists() || name == DEFAULT_NAME {
            return Ok(base);
        }
        Ok(catalog::elsewhere(host)?.into_iter().find(|other| other.name() == name).unwrap_or(base))
    }

    pub(crate) fn at(host: &Host, folder: &Path) -> Result<Self> {
        // The path goes into configs, where two spellings of one folder would be two bases.
        let path = files::physical(folder);
        path.to_str().ok_or_else(|| Error::NotUnicode(path.clone()))?;
        let name = (path != files::physical(&data_folder(host).join(DEFAULT_NAME))).then(|| {
            let folder = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let name: String =
                folder.chars().map(|c| if is_name_character(c) { c } else { '-' }).take(NAME_LIMIT).collect();
            Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("base").to_owned()
        });
        let base = Self { path, name };
        // Settings that cannot be read are reported by whatever needs them.
        let chosen = base.name.as_ref().and_then(|_| base.settings().ok()?.name.map(|name| name.0));
        Ok(Self { name: chosen.or(base.name), path: base.path })
    }

    /// Whether it has been made.
    pub fn exists(&self) -> bool {
        self.settings_path().exists()
    }

    /// Its folder, which is valid Unicode.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(DEFAULT_NAME)
    }

    /// Whether it is the one that is used when none is named.
    pub fn is_default(&self) -> bool {
        self.name.is_none()
    }

    /// The name of its MCP server in a harness.
    pub fn server_name(&self) -> String {
        self.name.as_ref().map_or_else(|| "terret".to_owned(), |name| format!("terret-{name}"))
    }

    /// Makes its folder and settings, unless they exist. A folder in which the user has something
    /// under one of terret's names is refused: it would be written to, and deleted with the base.
    pub fn create(&self) -> Result<()> {
        if !self.exists() {
            // Another terret that is making this base writes the settings first.
            if let Some((path, _)) = self.contents().into_iter().next()
                && !self.is_default()
                && !self.exists()
            {
                return Err(Error::Occupied(path));
            }
            files::create_private_folder(&self.path)?;
            files::create_private_file(&self.settings_path(), settings::TEMPLATE)?;
        }
        Ok(())
    }

    /// The path of a file in the base, which is created first if need be.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        debug_assert!(CONTENTS.contains(&name), "removing the base would leave `{name}`");
        self.create().map(|()| self.path.join(name))
    }

    /// The path of `terret.toml`.
    pub fn settings_path(&self) -> PathBuf {
        self.path.join("terret.toml")
    }
}
