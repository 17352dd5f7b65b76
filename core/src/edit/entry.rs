//! A named entry in a structured config, whatever the format.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::text::split_bom;
use super::{EditError, EditErrorKind, Traces, json, toml};

/// The syntax of a config file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// JSON as `JSON.parse` reads it: no comments and no trailing commas.
    Json,
    /// JSON with comments, and no trailing commas.
    #[serde(rename = "json-with-comments")]
    JsonWithComments,
    /// JSON with comments and trailing commas.
    Jsonc,
    /// TOML.
    Toml,
}

impl Format {
    /// The settings in a config file, or `null` if it is missing or does not parse.
    pub fn read(self, path: &Path) -> Value {
        let text = crate::jsonl::read_document(path).unwrap_or_default();
        self.parse(&text).unwrap_or_default()
    }

    /// The settings in a config's text. A file with nothing in it gives `null`.
    ///
    /// ```
    /// let settings = terret_core::edit::Format::Jsonc.parse("{ \"days\": 7, /* mine */ }")?;
    /// assert_eq!(settings["days"], 7);
    /// # Ok::<(), terret_core::edit::EditError>(())
    /// ```
    pub fn parse(self, text: &str) -> Result<Value, EditError> {
        let (_, text) = split_bom(text);
        match self {
            Self::Toml => toml::parse_value(text),
            _ => json::parse(text, self),
        }
    }
}

/// An object or table of terret's in a config.
///
/// Fields that the user or the harness adds to it survive an update, and go with it on removal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    format: Format,
    pub(super) key_path: Vec<String>,
    fields: Map<String, Value>,
    signature: Vec<String>,
    #[serde(default)]
    defaults: Vec<String>,
}

/// An entry as it stands in a file.
pub(super) struct Found {
    pub(super) offset: usize,
    pub(super) value: Value,
}

impl Entry {
    /// An entry with these fields, which are given as a JSON object.
    ///
    /// One that is already there counts as terret's when some list in it holds the strings of
    /// `signature` in a row. Any other is refused.
    pub fn new(format: Format, key_path: &[&str], fields: Value, signature: &[String]) -> Self {
        Self {
            format,
            key_path: key_path.iter().map(|&key| key.to_owned()).collect(),
            fields: if let Value::Object(fields) = fields { fields } else { Map::new() },
            signature: signature.to_vec(),
            defaults: Vec::new(),
        }
    }

    /// Marks fields as mere defaults, such as `enabled`: once the user has changed one, it stays so.
    #[must_use]
    pub fn with_defaults(mut self, fields: &[&str]) -> Self {
        self.defaults = fields.iter().map(|&name| name.to_owned()).collect();
        self
    }

    /// The syntax of its file.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What stands under the entry's name in this text, and whether that is this entry.
    pub fn occupant(&self, text: &str) -> Result<Option<(Value, bool)>, EditError> {
        let found = self.find(split_bom(text).1)?;
        Ok(found.map(|found| (self.is_own(&found), found.value)).map(|(is_own, value)| (value, is_own)))
    }

    pub(super) fn apply(&self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        let mut edited = text.to_owned();
        match self.find(text)? {
            None => edited = self.set(text, &self.key_path, &Value::Object(self.fields.clone()), traces)?,
            Some(found) if self.is_own(&found) => {
                for (name, value) in self.outdated_fields(&found) {
                    let field_path = [self.key_path.as_slice(), std::slice::from_ref(name)].concat();
                    edited = self.set(&edited, &field_path, value, traces)?;
                }
            }
            Some(found) => {
                let name = self.key_path.join(".");
                let message = format!("`{name}` exists, and is not terret's entry for this base");
                return Err(EditError::at(EditErrorKind::Foreign, text, found.offset, message));
            }
        }
        match self.find(&edited) {
            Ok(Some(found)) if self.outdated_fields(&found).next().is_none() => Ok(edited),
            _ => Err(self.unsupported_layout(text)),
        }
    }

    pub(super) fn remove(&self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        if !self.find(text)?.is_some_and(|found| self.is_own(&found)) {
            return Ok(text.to_owned());
        }
        let edited = match self.format {
            Format::Toml => toml::remove(text, &self.key_path, traces)?,
            format => json::remove(text, format, &self.key_path, traces)?,
        };
        match self.find(&edited) {
            Ok(None) => Ok(edited),
            _ => Err(self.unsupported_layout(text)),
        }
    }

    /// The fields that terret manages, written out afresh: in a minified file, the line that holds them
    /// also holds everything else.
    pub(super) fn own_lines(&self, text: &str) -> Result<String, EditError> {
        let Some(found) = self.find(text)?.filter(|found| self.is_own(found)) else {
            return Ok(String::new());
        };
        let value = Value::Object(self.own_fields(&found));
        let lines = self.set("", &self.key_path, &value, &mut Traces::default())?;
        Ok(format!("{}\n", lines.trim_end()))
    }

    fn find(&self, text: &str) -> Result<Option<Found>, EditError> {
        match self.format {
            Format::Toml => toml::find(text, &self.key_path),
            format => json::find(text, format, &self.key_path),
        }
    }

    fn set(
        &self,
        text: &str,
        path: &[String],
        value: &Value,
        traces: &mut Traces,
    ) -> Result<String, EditError> {
        match self.format {
            Format::Toml => toml::set(text, path, value, traces),
            format => json::set(text, format, path, value, traces),
        }
    }

    fn is_own(&self, found: &Found) -> bool {
        holds_run(&found.value, &self.signature)
    }

    fn outdated_fields<'a>(&'a self, found: &'a Found) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.fields.iter().filter(|(name, value)| match found.value.get(name) {
            Some(_) if self.defaults.contains(name) => false,
            present => present != Some(value),
        })
    }

    fn own_fields(&self, found: &Found) -> Map<String, Value> {
        self.fields.keys().filter_map(|name| Some((name.clone(), found.value.get(name)?.clone()))).collect()
    }

    fn unsupported_layout(&self, text: &str) -> EditError {
        let offset = self.find(text).ok().flatten().map_or(0, |found| found.offset);
        let message = format!("`{}` cannot be edited safely in this layout", self.key_path.join("."));
        EditError::at(EditErrorKind::Syntax, text, offset, message)
    }
}

/// Whether some list in `value`, at any depth, holds these strings in a row.
fn holds_run(value: &Value, run: &[String]) -> bool {
    match value {
        Value::Array(items) => items.windows(run.len().max(1)).any(|window| window == run),
        Value::Object(fields) => fields.values().any(|inner| holds_run(inner, run)),
        _ => false,
    }
}

/// `value` inside one object for each key.
pub(super) fn nested(keys: &[String], value: &Value) -> Value {
    keys.iter().rev().fold(value.clone(), |inner, key| Value::Object(Map::from_iter([(key.clone(), inner)])))
}
