//! What a preparation takes from the user's own `config.toml`: the model, and the way to it.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use terret_core::{Obstacle, PrepareError, Request, digest, endpoint_host};

/// Everything else in the file may carry instructions, tools or programs.
const COPIED_KEYS: [&str; 9] = [
    "model",
    "model_provider",
    "model_reasoning_effort",
    "model_verbosity",
    "service_tier",
    "chatgpt_base_url",
    "openai_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
];

pub(super) struct UserConfig {
    values: Value,
    login_file: PathBuf,
}

impl UserConfig {
    pub(super) fn read(home: &Path) -> Result<Self, PrepareError> {
        let path = home.join("config.toml");
        let unusable =
            |cause: String| PrepareError::blocked(Obstacle::CannotIsolate, cause, "mend that file");
        let text = match fs_err::read_to_string(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            other => other.map_err(|error| unusable(error.to_string()))?,
        };
        let values = toml_edit::de::from_str(&text).map_err(|error| {
            let line = terret_core::edit::line_number(&text, error.span().map_or(0, |span| span.start));
            unusable(format!("cannot parse `{}` at line {line}", path.display()))
        })?;
        Ok(Self { values, login_file: home.join("auth.json") })
    }

    /// The same, with the model and the reasoning level that the request names.
    pub(super) fn with_choices_of(mut self, request: &Request) -> Result<Self, PrepareError> {
        if let Some(model) = request.chosen_model()? {
            self.values["model"] = model.into();
        }
        if let Some(level) = request.reasoning {
            self.values["model_reasoning_effort"] = json!(level);
        }
        Ok(self)
    }

    /// The allow-listed settings, with the one provider in use.
    pub(super) fn model_settings(&self) -> Map<String, Value> {
        let copied =
            COPIED_KEYS.iter().filter_map(|&key| Some((key.to_owned(), self.values.get(key)?.clone())));
        let provider = Some(self.provider()).filter(|table| table.is_object());
        copied
            .chain(provider.map(|table| ("model_providers".to_owned(), json!({ self.provider_id(): table }))))
            .collect()
    }

    pub(super) fn model(&self) -> Option<&str> {
        self.values["model"].as_str()
    }

    pub(super) fn provider_label(&self) -> String {
        let id = self.provider_id();
        let url = if id == "openai" { &self.values["openai_base_url"] } else { &self.provider()["base_url"] };
        match url.as_str() {
            Some(url) => format!("provider `{id}` ({})", endpoint_host(url)),
            None if id == "openai" => "OpenAI".to_owned(),
            None => format!("provider `{id}`"),
        }
    }

    pub(super) fn uses_codex_login(&self) -> bool {
        self.provider_id() == "openai" || self.provider()["requires_openai_auth"] == true
    }

    /// The variable that holds the provider's key.
    pub(super) fn key_variable(&self) -> Option<&str> {
        self.provider()["env_key"].as_str()
    }

    /// Whether the provider needs this variable, apart from its key.
    pub(super) fn needs_variable(&self, name: &str) -> bool {
        let mut headers = self.provider()["env_http_headers"].as_object().into_iter().flat_map(Map::values);
        headers.any(|variable| variable == name)
            || (self.provider_id() == "amazon-bedrock" && name.starts_with("AWS_"))
            || name == "CODEX_CA_CERTIFICATE"
    }

    pub(super) fn uses_keyring(&self) -> bool {
        let store = &self.values["cli_auth_credentials_store"];
        store == "keyring" || (store == "auto" && !self.login_file.exists())
    }

    pub(super) fn login_file(&self) -> Option<&Path> {
        (self.login_file.exists() && !self.uses_keyring()).then_some(&self.login_file)
    }

    /// A hash that tells one stored login from another, and survives a token's refresh.
    pub(super) fn login_identity(&self) -> Option<String> {
        let login: Value = serde_json::from_slice(&std::fs::read(self.login_file()?).ok()?).ok()?;
        Some(digest([login["tokens"]["account_id"].as_str().or(login["OPENAI_API_KEY"].as_str())?]))
    }

    fn provider_id(&self) -> &str {
        self.values["model_provider"].as_str().unwrap_or("openai")
    }

    fn provider(&self) -> &Value {
        &self.values["model_providers"][self.provider_id()]
    }
}
