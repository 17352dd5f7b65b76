//! Gemini CLI's settings, which come from several files.

use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_core::Installation;
use terret_core::edit::Format;

/// A trailing comma stops Gemini CLI from starting.
pub(crate) const FORMAT: Format = Format::JsonWithComments;

/// The files with what they hold, the one that wins first.
pub(crate) struct Settings(Vec<(PathBuf, Value)>);

impl Settings {
    /// An administrator's settings, those of a project if one is given, and the user's.
    pub(crate) fn read(installation: &Installation, project: Option<&Path>) -> Self {
        let of_project = project.map(|project| project.join(".gemini").join("settings.json"));
        let system = installation.places.get(crate::SYSTEM_SETTINGS).cloned();
        Self::of([system, of_project, Some(installation.home.join("settings.json"))].into_iter().flatten())
    }

    /// An administrator's settings alone.
    pub(crate) fn system(installation: &Installation) -> Self {
        Self::of(installation.places.get(crate::SYSTEM_SETTINGS).cloned())
    }

    fn of(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().map(|path| (path.clone(), FORMAT.read(&path))).collect())
    }

    /// Each file that has a value at this JSON pointer, with the value.
    pub(crate) fn each(&self, pointer: &str) -> impl Iterator<Item = (&Path, &Value)> {
        self.0.iter().filter_map(move |(path, settings)| Some((path.as_path(), settings.pointer(pointer)?)))
    }

    /// The value in effect, or `null`.
    pub(crate) fn get(&self, pointer: &str) -> &Value {
        self.each(pointer).next().map_or(&Value::Null, |(_, value)| value)
    }
}
