//! The syntaxes of configs, and reading one.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::text::split_bom;
use super::{EditError, json, toml, yaml_tree};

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
    /// YAML.
    Yaml,
    /// YAML that is a list of patches. In each, the key path leads to a list of rows, and its last
    /// part is a value somewhere in the entry's row. A new entry gets a patch of its own.
    #[serde(rename = "yaml-list")]
    YamlList,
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
            Self::Yaml | Self::YamlList => {
                Ok(yaml_tree::parse(text)?.map_or(Value::Null, |root| root.value()))
            }
            _ => json::parse(text, self),
        }
    }
}
