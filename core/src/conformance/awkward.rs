//! Files as users leave them.

use crate::edit::{Change, Format};

const MARKDOWN: &[&str] =
    &["", "# Mine\n", "\u{feff}# Mine\r\n\r\nNo last line end", "Ends in blank lines\n\n\n"];

const JSON: &[&str] = &[
    "",
    "{}",
    "{\n}\n",
    r#"{"theme":"d\u00e9j\u00e0 \ud83d","n":1.50}"#,
    "\u{feff}{\r\n\t\"theme\": \"dark\",\r\n\t\"list\": [ 1,2 ]\r\n}",
];

const COMMENTED: &[&str] =
    &["// mine\n{\n  \"url\": \"http://a\" // why\n  /* \"old\": {}, */\n}\n", "{ // nothing yet\n}\n"];

const TRAILING_COMMAS: &[&str] = &["{\n    \"list\": [1,],\n    \"theme\": \"dark\", // why\n}\n"];

const TOML: &[&str] =
    &["", "# mine\nmodel = 'a'", "\u{feff}model   = \"a\" # why\r\n\r\n[ui]\r\nwide = true\r\n"];

const YAML: &[&str] =
    &["", "# mine", "{}\n", "\u{feff}model: a # why\r\nnote: |\r\n  # text\r\n\r\n# the end\r\n"];

const YAML_LIST: &[&str] = &["", "# mine\n[]\n", "- id: a # why\r\n  value: !!js process.cwd()"];

/// What the file of this change may hold before terret comes.
pub(super) fn texts_for(change: &Change) -> Vec<&'static str> {
    match change {
        Change::Block { .. } => MARKDOWN.to_vec(),
        Change::Document { .. } | Change::Script { .. } => Vec::new(),
        Change::Entry(entry) | Change::Setting(entry) => texts_in(entry.format()),
        Change::Hooks(hooks) => texts_in(hooks.format()),
    }
}

fn texts_in(format: Format) -> Vec<&'static str> {
    match format {
        Format::Json => JSON.to_vec(),
        Format::JsonWithComments => [JSON, COMMENTED].concat(),
        Format::Jsonc => [JSON, COMMENTED, TRAILING_COMMAS].concat(),
        Format::Toml => TOML.to_vec(),
        Format::Yaml => YAML.to_vec(),
        Format::YamlList => YAML_LIST.to_vec(),
    }
}
