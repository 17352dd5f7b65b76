//! What a preparation takes from the user's settings: the model, and the way to it.

use serde_json::{Map, Value, json};
use terret_core::edit::Format;
use terret_core::{Launcher, Obstacle, PrepareError, Request};

use crate::program::Major;
use crate::settings;

/// This provider hands the work to Claude Code, with the user's own settings for that.
pub(super) const DELEGATING_PROVIDER: &str = "claude-agent";

pub(super) struct Route {
    pub(super) provider: String,
    pub(super) model: String,
    variant: Option<String>,
    /// The settings that describe this provider, and no others.
    pub(super) settings: Map<String, Value>,
}

impl Route {
    pub(super) fn find(launcher: Launcher, major: Major) -> Result<Self, PrepareError> {
        let cannot = |cause: String, remedy| PrepareError::blocked(Obstacle::CannotIsolate, cause, remedy);
        let all = settings::read(launcher.host, launcher.installation, major)
            .map_err(|path| cannot(format!("cannot parse `{}`", path.display()), "mend that file"))?;
        let state = Format::Json.read(&launcher.installation.place("state").join("model.json"));
        let mut recent = state["recent"].as_array().into_iter().flatten().filter_map(Self::from_selection);
        let route =
            Self::from_selection(&all["model"]).or_else(|| recent.find(|route| route.is_allowed(&all)));
        let remedy = "set `model` in OpenCode's global config, as PROVIDER/MODEL";
        let mut route = route.ok_or_else(|| cannot("OpenCode's settings name no model".into(), remedy))?;
        if route.provider == DELEGATING_PROVIDER {
            return Err(cannot("OpenCode hands its model's work to Claude Code".into(), remedy));
        }
        let tables: &[&str] = if major == Major::One { &["provider"] } else { &["provider", "providers"] };
        for &table in tables {
            if let Some(block) = all[table].get(&route.provider) {
                route.settings.insert(table.into(), json!({ &route.provider: block }));
            }
        }
        Ok(route)
    }

    /// The same way, to the model that the request names. The user's variant belongs to their own model.
    pub(super) fn with_choice_of(self, request: &Request) -> Result<Self, PrepareError> {
        let Some(name) = request.chosen_model_of(&self.provider)? else { return Ok(self) };
        let (model, variant) = split_variant(name);
        Ok(Self { model: model.into(), variant: variant.map(Into::into), ..self })
    }

    /// Reads `PROVIDER/MODEL#VARIANT`, or an object with those three.
    fn from_selection(selection: &Value) -> Option<Self> {
        let (provider, model, variant) = match selection.as_str() {
            Some(text) => {
                let (name, variant) = split_variant(text);
                let (provider, model) = name.split_once('/').filter(|_| !name.contains('{'))?;
                (provider, model, variant)
            }
            None => (
                selection["providerID"].as_str()?,
                selection["modelID"].as_str().or(selection["model"].as_str())?,
                selection["variant"].as_str(),
            ),
        };
        let variant = variant.map(Into::into);
        Some(Self { provider: provider.into(), model: model.into(), variant, settings: Map::new() })
    }

    fn is_allowed(&self, settings: &Value) -> bool {
        let lists = |key: &str| settings[key].as_array().map(|ids| ids.iter().any(|id| *id == self.provider));
        lists("disabled_providers") != Some(true) && lists("enabled_providers") != Some(false)
    }

    /// The model as this version's `--model` takes it.
    pub(super) fn selection(&self, major: Major) -> String {
        let variant =
            self.variant.as_ref().filter(|_| major == Major::Two).map(|variant| format!("#{variant}"));
        format!("{}/{}{}", self.provider, self.model, variant.unwrap_or_default())
    }

    /// The provider's blocks, version 2's first.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &Value> {
        self.settings.values().rev().map(|table| &table[&self.provider])
    }

    /// One of the provider's options, such as `apiKey`.
    pub(super) fn option(&self, name: &str) -> Option<&str> {
        self.blocks().find_map(|block| block["settings"][name].as_str().or(block["options"][name].as_str()))
    }
}

fn split_variant(text: &str) -> (&str, Option<&str>) {
    text.split_once('#').map_or((text, None), |(name, variant)| (name, Some(variant)))
}
