//! A named entry in a structured config, whatever the format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::text::split_bom;
use super::{EditError, EditErrorKind, Format, Traces, json, toml, yaml};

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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    marks: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    excluded: Vec<String>,
}

/// An entry, or one of its fields.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) format: Format,
    pub(super) key_path: &'a [String],
    pub(super) field: Option<&'a str>,
}

impl Place<'_> {
    fn path(self) -> Vec<String> {
        self.key_path.iter().map(String::as_str).chain(self.field).map(Into::into).collect()
    }

    fn find(self, text: &str) -> Result<Option<Found>, EditError> {
        match self.format {
            Format::Toml => toml::find(text, self.key_path),
            Format::Yaml | Format::YamlList => yaml::find(text, self),
            format => json::find(text, format, self.key_path),
        }
    }

    fn set(self, text: &str, value: &Value, traces: &mut Traces) -> Result<String, EditError> {
        match self.format {
            Format::Toml => toml::set(text, &self.path(), value, traces),
            Format::Yaml | Format::YamlList => yaml::set(text, self, value, traces),
            format => json::set(text, format, &self.path(), value, traces),
        }
    }

    fn remove(self, text: &str, traces: &mut Traces) -> Result<String, EditError> {
        match self.format {
            Format::Toml => toml::remove(text, &self.path(), traces),
            Format::Yaml | Format::YamlList => yaml::remove(text, self, traces),
            format => json::remove(text, format, &self.path(), traces),
        }
    }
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
    /// `signature` in a row, or some field is the only such string. Any other is refused.
    pub fn new(format: Format, key_path: &[&str], fields: Value, signature: &[String]) -> Self {
        Self {
            format,
            key_path: key_path.iter().map(|&key| key.to_owned()).collect(),
            fields: if let Value::Object(fields) = fields { fields } else { Map::new() },
            signature: signature.to_vec(),
            defaults: Vec::new(),
            marks: Vec::new(),
            excluded: Vec::new(),
        }
    }

    /// Marks fields as mere defaults, such as `enabled`: once the user has changed one, it stays so.
    #[must_use]
    pub fn with_defaults(mut self, fields: &[&str]) -> Self {
        self.defaults = fields.iter().map(|&name| name.to_owned()).collect();
        self
    }

    /// Names fields that the harness refuses beside these, such as those of another transport. They are removed.
    #[must_use]
    pub fn without(mut self, fields: &[&str]) -> Self {
        self.excluded = fields.iter().map(|&name| name.to_owned()).collect();
        self
    }

    /// An entry also counts as terret's when some string in it holds one of these.
    pub(crate) fn with_marks(self, marks: Vec<String>) -> Self {
        Self { marks, ..self }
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
            None => edited = self.place(None).set(text, &Value::Object(self.fields.clone()), traces)?,
            Some(found) if self.is_own(&found) => {
                for (name, value) in self.outdated_fields(&found) {
                    let value =
                        found.value.get(name).map_or_else(|| value.clone(), |old| overlaid(old, value));
                    edited = self.place(Some(name)).set(&edited, &value, traces)?;
                }
                for name in self.excluded.iter().filter(|name| found.value.get(name).is_some()) {
                    edited = self.place(Some(name)).remove(&edited, traces)?;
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
        let edited = self.place(None).remove(text, traces)?;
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
        let lines = self.place(None).set("", &value, &mut Traces::default())?;
        Ok(format!("{}\n", lines.trim_end()))
    }

    /// A field whose value the user has changed is theirs, and stays.
    pub(super) fn retire(
        &self,
        earlier: &Self,
        text: &str,
        traces: &mut Traces,
    ) -> Result<String, EditError> {
        let Some(found) = self.find(text)?.filter(|found| self.is_own(found)) else {
            return Ok(text.to_owned());
        };
        // An excluded one may be all that marks the entry as terret's until the new fields are in.
        let is_stale = |(name, value): &(&String, &Value)| {
            !self.fields.contains_key(*name)
                && !self.excluded.contains(name)
                && found.value.get(name) == Some(value)
        };
        let mut stale = earlier.fields.iter().filter(is_stale);
        stale.try_fold(text.to_owned(), |text, (name, _)| self.place(Some(name)).remove(&text, traces))
    }

    fn place<'a>(&'a self, field: Option<&'a str>) -> Place<'a> {
        Place { format: self.format, key_path: &self.key_path, field }
    }

    fn find(&self, text: &str) -> Result<Option<Found>, EditError> {
        self.place(None).find(text)
    }

    fn is_own(&self, found: &Found) -> bool {
        holds_run(&found.value, &self.signature)
            || self.marks.iter().any(|mark| holds_text(&found.value, mark))
    }

    fn outdated_fields<'a>(&'a self, found: &'a Found) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.fields.iter().filter(|(name, value)| match found.value.get(name) {
            Some(_) if self.defaults.contains(name) => false,
            present => !present.is_some_and(|present| covers(present, value)),
        })
    }

    fn own_fields(&self, found: &Found) -> Map<String, Value> {
        part_of(&found.value, &self.fields)
    }

    fn unsupported_layout(&self, text: &str) -> EditError {
        let offset = self.find(text).ok().flatten().map_or(0, |found| found.offset);
        let message = format!("`{}` cannot be edited safely in this layout", self.key_path.join("."));
        EditError::at(EditErrorKind::Syntax, text, offset, message)
    }
}

/// Whether `present` holds `wanted`, and perhaps more fields.
fn covers(present: &Value, wanted: &Value) -> bool {
    overlaid(present, wanted) == *present
}

/// `wanted`, with the fields that only `present` has.
fn overlaid(present: &Value, wanted: &Value) -> Value {
    let (Some(present), Some(wanted)) = (present.as_object(), wanted.as_object()) else {
        return wanted.clone();
    };
    let mut fields = present.clone();
    for (name, value) in wanted {
        fields.insert(
            name.clone(),
            present.get(name).map_or_else(|| value.clone(), |old| overlaid(old, value)),
        );
    }
    Value::Object(fields)
}

/// Those fields of `present`, at any depth, that `own` has too.
fn part_of(present: &Value, own: &Map<String, Value>) -> Map<String, Value> {
    let part = |(name, own): (&String, &Value)| {
        let value = present.get(name)?;
        Some((name.clone(), own.as_object().map_or_else(|| value.clone(), |own| part_of(value, own).into())))
    };
    own.iter().filter_map(part).collect()
}

/// Whether some list in `value`, at any depth, holds these strings in a row, or some field the only one.
fn holds_run(value: &Value, run: &[String]) -> bool {
    match value {
        Value::Array(items) => items.windows(run.len().max(1)).any(|window| window == run),
        Value::Object(fields) => fields.values().any(|inner| holds_run(inner, run)),
        Value::String(text) => matches!(run, [only] if only == text),
        _ => false,
    }
}

fn holds_text(value: &Value, part: &str) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|inner| holds_text(inner, part)),
        _ => value.as_str().is_some_and(|text| text.contains(part)),
    }
}

/// `value` inside one object for each key.
pub(super) fn nested(keys: &[String], value: &Value) -> Value {
    keys.iter().rev().fold(value.clone(), |inner, key| Value::Object(Map::from_iter([(key.clone(), inner)])))
}
