//! Who pays for a call. Only that one key or login reaches the program, so it has nothing to fall back on.

use std::collections::BTreeSet;

use serde_json::Value;
use terret_core::{Account, Launcher, Obstacle, PrepareError, digest, endpoint_host};

use super::login::{self, Login};
use super::route::Route;
use crate::program::Major;
use crate::settings::replace_references;

/// The key variables that are not simply `PROVIDER_API_KEY`.
const KEY_VARIABLES: [(&str, &[&str]); 6] = [
    ("google", &["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"]),
    ("huggingface", &["HF_TOKEN"]),
    ("vercel", &["AI_GATEWAY_API_KEY"]),
    ("togetherai", &["TOGETHER_API_KEY"]),
    ("moonshotai", &["MOONSHOT_API_KEY"]),
    ("fireworks-ai", &["FIREWORKS_API_KEY"]),
];

/// Providers by the start of their ids, with the start of the variables that lead into their cloud.
const CLOUDS: [(&str, &str); 4] = [
    ("amazon-bedrock", "AWS_"),
    ("google-vertex", "GOOGLE_"),
    ("azure", "AZURE_"),
    ("cloudflare", "CLOUDFLARE_"),
];

/// Providers that version 2 finds on the user's own machine.
pub(super) const LOCAL_PROVIDERS: [&str; 3] = ["ollama", "lmstudio", "vllm"];

pub(super) struct Payer {
    pub(super) account: Account,
    pub(super) login: Option<Login>,
}

impl Payer {
    pub(super) fn find(
        launcher: Launcher,
        major: Major,
        route: &Route,
        agreed: Option<&Account>,
    ) -> Result<Self, PrepareError> {
        let provider = route.provider.as_str();
        let configured_key = route.option("apiKey");
        let login = if configured_key.is_some() { None } else { Login::find(launcher, major, provider)? };
        let key_names =
            if configured_key.is_some() || login.is_some() { Vec::new() } else { key_variables(route) };
        let referenced = referenced_variables(&Value::from(route.settings.clone()).to_string());
        let cloud = CLOUDS.iter().find(|(id, _)| provider.starts_with(id)).map(|(_, prefix)| *prefix);
        let is_of_cloud = |name: &str| cloud.is_some_and(|prefix| name.starts_with(prefix));
        let variables = launcher.account_variables(agreed, |name| {
            referenced.contains(name) || key_names.iter().any(|key| key == name) || is_of_cloud(name)
        });
        let value = |name: &str| {
            let set = launcher.host.variable(name).filter(|_| variables.iter().any(|own| own == name));
            set.map(|value| value.to_string_lossy().into_owned())
        };
        let expand = |text: &str| replace_references(text, "env", |name| value(name).unwrap_or_default());
        let address = route.option("baseURL").map(expand);

        let (payer, identity) = if let Some(key) = configured_key {
            if let Some(name) = referenced_variables(key).into_iter().find(|name| value(name).is_none()) {
                let remedy = format!("set {name}, as you do to run OpenCode");
                return Err(PrepareError::blocked(Obstacle::Login, format!("{name} is not set"), remedy));
            }
            let key = replace_references(&expand(key), "file", |path| {
                std::fs::read_to_string(path).unwrap_or_default()
            });
            ("the key that OpenCode's config names".to_owned(), key)
        } else if let Some(login) = &login {
            (login.label().to_owned(), login.identity())
        } else if let Some((name, key)) = key_names.iter().find_map(|name| Some((name, value(name)?))) {
            (format!("the key in {name}"), key)
        } else if cloud.is_some() {
            // Session tokens come and go within one account.
            let choices =
                variables.iter().filter(|name| name.ends_with("_PROFILE") || name.ends_with("_PROJECT"));
            ("your cloud credentials".to_owned(), choices.filter_map(|name| value(name)).collect())
        } else if address.is_some() || provider == "opencode" || LOCAL_PROVIDERS.contains(&provider) {
            ("no login".to_owned(), String::new())
        } else {
            let cause = format!("OpenCode has no login for `{provider}`");
            return Err(PrepareError::blocked(Obstacle::Login, cause, login::REMEDY));
        };
        let place = match &address {
            Some(address) => format!("provider `{provider}` ({})", endpoint_host(address)),
            None => format!("provider `{provider}`"),
        };
        let account =
            Account::new(format!("{payer}, at {place}"), digest([&payer, &identity, &place]), variables);
        Ok(Self { account, login })
    }
}

fn key_variables(route: &Route) -> Vec<String> {
    let declared =
        route.blocks().filter_map(|block| block["env"].as_array()).flatten().filter_map(Value::as_str);
    let known = KEY_VARIABLES
        .iter()
        .filter(|(id, _)| *id == route.provider)
        .flat_map(|(_, names)| names.iter().copied());
    let usual = format!("{}_API_KEY", route.provider.to_uppercase().replace('-', "_"));
    declared.chain(known).map(String::from).chain([usual]).collect()
}

fn referenced_variables(text: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    replace_references(text, "env", |name| {
        names.insert(name.to_owned());
        String::new()
    });
    names
}
