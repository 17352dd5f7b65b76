//! The hooks that a manifest describes, which have the common shape.

use serde::Deserialize;
use serde_json::{Value, json};
use terret_core::edit::{Change, Entry, Format};
use terret_core::{
    Edit, HookCodec, HookCommand, HookEvent, Host, Installation, Moment, Shell, StartCause, common_answer,
};

use crate::location::Location;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hooks {
    file: Location,
    #[serde(default)]
    format: Dialect,
    events: Events,
    /// In the harness's own unit.
    timeout: Option<u32>,
    /// The field that holds what the user typed. A payload without it is not theirs.
    prompt: Option<String>,
    /// The top-level field that takes the text, in place of the common envelope.
    answer: Option<String>,
    /// No `SessionStart` follows a compaction.
    #[serde(default)]
    silent_compaction: bool,
    loader: Option<Loader>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Dialect {
    #[default]
    Json,
    JsonWithComments,
    Jsonc,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Events(Vec<String>);

impl TryFrom<Vec<String>> for Events {
    type Error = String;

    fn try_from(events: Vec<String>) -> Result<Self, String> {
        let payload = json!({ "session_id": "s", "cwd": "/", "prompt": "" });
        match events.iter().find(|event| HookEvent::from_common(event, &payload).is_none()) {
            Some(unknown) => Err(format!("terret takes no event `{unknown}`")),
            None if events.is_empty() => Err("name at least one event".into()),
            None => Ok(Self(events)),
        }
    }
}

/// An entry that has the harness read the file of hooks.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Loader {
    file: Location,
    format: Format,
    key: Vec<String>,
    /// The entry's own name.
    id: String,
    entry: LoaderEntry,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
struct LoaderEntry(Value);

impl TryFrom<Value> for LoaderEntry {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let is_usable = value.is_object() && value.to_string().contains("\"{file}\"");
        is_usable.then_some(Self(value)).ok_or("the entry is a table that holds \"{file}\"")
    }
}

fn filled(template: &Value, name: &str, file: &str) -> Value {
    match template {
        Value::String(text) if text == "{file}" => file.into(),
        Value::String(text) => text.replace("{name}", name).into(),
        Value::Array(items) => items.iter().map(|item| filled(item, name, file)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, filled(value, name, file))).collect(),
        other => other.clone(),
    }
}

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        self.events.0.iter().map(String::as_str).collect()
    }

    fn edits(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        let path = |location: &Location| location.resolve(host, &installation.home, &command.name);
        let format = match self.format {
            Dialect::Json => Format::Json,
            Dialect::JsonWithComments => Format::JsonWithComments,
            Dialect::Jsonc => Format::Jsonc,
        };
        let hooks = command
            .groups(format, &self.events(), Shell::Posix.or_powershell(host), |_| self.timeout.unwrap_or(10));
        let load = |loader: &Loader| {
            let file = path(&self.file).to_string_lossy().into_owned();
            let key: Vec<String> = loader
                .key
                .iter()
                .chain([&loader.id])
                .map(|key| key.replace("{name}", &command.name))
                .collect();
            let key: Vec<&str> = key.iter().map(String::as_str).collect();
            let entry =
                Entry::new(loader.format, &key, filled(&loader.entry.0, &command.name, &file), &[file]);
            Edit::new(path(&loader.file), Change::Setting(entry))
        };
        [hooks.in_file(path(&self.file))].into_iter().chain(self.loader.as_ref().map(load)).collect()
    }

    fn decode(&self, _: &Host, event: &str, payload: &Value) -> Option<Vec<HookEvent>> {
        let mut fields = payload.as_object()?.clone();
        if let Some(field) = self.prompt.as_ref().filter(|_| event == "UserPromptSubmit") {
            let Some(typed) = fields.remove(field) else { return Some(Vec::new()) };
            fields.insert("prompt".into(), typed);
        }
        let told = HookEvent::from_common(event, &fields.into())?.pop()?;
        let is_last_word = self.silent_compaction && told.moment == Moment::BeforeCompaction;
        let start = is_last_word.then(|| told.at(Moment::SessionStart(StartCause::Compaction)));
        Some([told].into_iter().chain(start).collect())
    }

    fn encode(&self, event: &str, text: Option<&str>) -> String {
        match self.answer.as_ref().zip(text) {
            Some((field, text)) => json!({ field: text }).to_string(),
            None => common_answer(event, text),
        }
    }
}
