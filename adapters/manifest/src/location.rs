//! A path that depends on the platform, on variables, and on what exists.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use terret_core::{Host, Platform};

use crate::template::fill;

/// The candidates on Linux, macOS and Windows. The last of each needs no variable.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Location([Vec<Candidate>; 3]);

#[derive(Debug, Clone)]
struct Candidate {
    start: Start,
    rest: String,
}

#[derive(Debug, Clone)]
enum Start {
    User,
    Home,
    Config,
    Data,
    XdgConfig,
    XdgData,
    Variable(String),
    Fixed(PathBuf),
}

impl Location {
    pub(crate) fn fixed(path: &Path) -> Self {
        Self(std::array::from_fn(|_| {
            vec![Candidate { start: Start::Fixed(path.to_owned()), rest: String::new() }]
        }))
    }

    /// The first candidate whose variable is set or that exists, or else the last. `home` is the
    /// harness's, and `name` the server's.
    pub(crate) fn resolve(&self, host: &Host, home: &Path, name: &str) -> PathBuf {
        let candidates = match host.platform() {
            Platform::MacOs => &self.0[1],
            Platform::Windows => &self.0[2],
            _ => &self.0[0],
        };
        let mut chosen = PathBuf::new();
        for Candidate { start, rest } in candidates {
            let Some(root) = start.resolve(host, home) else { continue };
            chosen = fill(rest, name, "")
                .split('/')
                .filter(|part| !part.is_empty())
                .fold(root, |path, part| path.join(part));
            if matches!(start, Start::Variable(_)) || chosen.exists() {
                break;
            }
        }
        chosen
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().filter_map(|candidate| match &candidate.start {
            Start::Variable(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl Start {
    fn resolve(&self, host: &Host, home: &Path) -> Option<PathBuf> {
        Some(match self {
            Self::User => host.home().to_owned(),
            Self::Home => home.to_owned(),
            Self::Config => host.config_dir(),
            Self::Data => host.data_dir(),
            Self::XdgConfig => host.xdg_dir("XDG_CONFIG_HOME", ".config"),
            Self::XdgData => host.xdg_dir("XDG_DATA_HOME", ".local/share"),
            Self::Variable(name) => host.path_variable(name)?,
            Self::Fixed(path) => path.clone(),
        })
    }
}

impl TryFrom<Value> for Location {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        const PLATFORMS: [&str; 3] = ["linux", "macos", "windows"];
        let keys = value.as_object().into_iter().flat_map(|table| table.keys());
        if let Some(key) =
            keys.into_iter().find(|key| *key != "default" && !PLATFORMS.contains(&key.as_str()))
        {
            return Err(format!("`{key}` is none of `linux`, `macos`, `windows` and `default`"));
        }
        let on = |platform: &str| {
            let own = value
                .get(platform)
                .or(value.get("default"))
                .or(Some(&value).filter(|value| !value.is_object()));
            candidates(own.ok_or(format!("there is no path for `{platform}`, and no `default`"))?)
        };
        let [linux, macos, windows] = PLATFORMS.map(on);
        Ok(Self([linux?, macos?, windows?]))
    }
}

fn candidates(value: &Value) -> Result<Vec<Candidate>, String> {
    let texts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let parse = |text: &Value| {
        candidate(text.as_str().ok_or("a path is a string, a list of them, or a table by platform")?)
    };
    let candidates = texts.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    match candidates.last().map(|last| &last.start) {
        None | Some(Start::Variable(_)) => Err("the last path must be one that needs no variable".into()),
        Some(_) => Ok(candidates),
    }
}

fn candidate(text: &str) -> Result<Candidate, String> {
    let (first, rest) = text.split_once('/').unwrap_or((text, ""));
    let is_variable =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let start = match (first, first.strip_prefix('$').filter(is_variable)) {
        (_, Some(name)) => Start::Variable(name.to_owned()),
        ("~", _) => Start::User,
        ("{home}", _) => Start::Home,
        ("{config}", _) => Start::Config,
        ("{data}", _) => Start::Data,
        ("{xdg_config}", _) => Start::XdgConfig,
        ("{xdg_data}", _) => Start::XdgData,
        // A manifest holds the paths of every platform, so this cannot ask what is absolute here.
        _ if text.starts_with('/') => Start::Fixed("/".into()),
        _ if matches!(first.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic()) => {
            Start::Fixed(if first.len() == 2 { format!("{first}/").into() } else { first.into() })
        }
        _ => {
            return Err(format!(
                "`{text}` must start with `/`, `~`, a `$VARIABLE`, {{home}}, {{config}}, {{data}}, {{xdg_config}} or {{xdg_data}}"
            ));
        }
    };
    Ok(Candidate { start, rest: rest.to_owned() })
}
