use std::path::{Path, PathBuf};

use terret_core::Host;

use crate::{Error, Result, files, settings};

const DEFAULT_NAME: &str = "default";
const NAME_LIMIT: usize = 40;

/// The per-user folder that holds the named bases and the record of what was installed.
pub fn data_folder(host: &Host) -> PathBuf {
    host.data_dir().join("terret")
}

/// Where one memory lives. The folder is made on first use.
#[derive(Debug, Clone)]
pub struct Base {
    path: PathBuf,
    /// `None` for the default base.
    name: Option<String>,
}

impl Base {
    /// The base with this name or path; without one, that of `TERRET_BASE`, or else the default.
    pub fn resolve(host: &Host, choice: Option<&Path>) -> Result<Self> {
        let choice = choice.or(host.variable("TERRET_BASE").map(Path::new)).unwrap_or(DEFAULT_NAME.as_ref());
        let text = choice.to_str().ok_or_else(|| Error::NotUnicode(choice.into()))?;
        let is_name_character = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let path = if text.starts_with(['.', '~']) || text.contains(std::path::is_separator) {
            host.absolute(choice)
        } else if (1..=NAME_LIMIT).contains(&text.len()) && text.chars().all(is_name_character) {
            data_folder(host).join(text.to_lowercase())
        } else {
            return Err(Error::BaseName(text.to_owned()));
        };
        // The path goes into configs, where two spellings of one folder would be two bases.
        let path = files::physical(&path);
        path.to_str().ok_or_else(|| Error::NotUnicode(path.clone()))?;

        let name = (path != files::physical(&data_folder(host).join(DEFAULT_NAME))).then(|| {
            let folder = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let name: String =
                folder.chars().map(|c| if is_name_character(c) { c } else { '-' }).take(NAME_LIMIT).collect();
            Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("base").to_owned()
        });
        Ok(Self { path, name })
    }

    /// Its folder, which is valid Unicode.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(DEFAULT_NAME)
    }

    /// The name of its MCP server in a harness.
    pub fn server_name(&self) -> String {
        self.name.as_ref().map_or_else(|| "terret".to_owned(), |name| format!("terret-{name}"))
    }

    /// Makes its folder and settings, unless they exist.
    pub fn create(&self) -> Result<()> {
        if !self.settings_path().exists() {
            files::create_private_folder(&self.path)?;
            files::create_private_file(&self.settings_path(), settings::TEMPLATE)?;
        }
        Ok(())
    }

    /// The path of a file in the base, which is created first if need be.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        self.create().map(|()| self.path.join(name))
    }

    /// The path of `terret.toml`.
    pub fn settings_path(&self) -> PathBuf {
        self.path.join("terret.toml")
    }
}
