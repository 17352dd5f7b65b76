//! Which provider and account Pi would charge.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use terret_core::edit::Format;
use terret_core::{Account, Launcher, Obstacle, PrepareError, digest, endpoint_host};

use super::{ISOLATION, LOGIN_REMEDY};
use crate::program;

const DEADLINE: Duration = Duration::from_secs(60);

/// A provider's variables start with the first word of its id, except for these.
const PREFIXES: [(&str, &[&str]); 7] = [
    ("amazon-bedrock", &["AWS_"]),
    ("github-copilot", &["COPILOT_"]),
    ("google-vertex", &["GOOGLE_", "GCLOUD_"]),
    ("google", &["GEMINI_API_KEY"]),
    ("huggingface", &["HF_TOKEN"]),
    ("moonshotai", &["MOONSHOT_"]),
    ("vercel", &["AI_GATEWAY_"]),
];

/// The model that the user has saved as Pi's default.
pub(super) struct Choice {
    pub(super) provider: String,
    pub(super) model: String,
}

impl Choice {
    pub(super) fn read(home: &Path) -> Result<Self, PrepareError> {
        let settings = crate::settings(home);
        let text = |name: &str| settings[name].as_str().filter(|text| !text.is_empty()).map(String::from);
        let (provider, model) = text("defaultProvider").zip(text("defaultModel")).ok_or_else(|| {
            PrepareError::blocked(
                Obstacle::Login,
                "Pi has no default model, so any key that it finds could be charged",
                "save one with `/model` in Pi, or set `defaultProvider` and `defaultModel` in its settings.json",
            )
        })?;
        Ok(Self { provider, model })
    }
}

pub(super) async fn find(launcher: Launcher<'_>, agreed: Option<&Account>) -> Result<Account, PrepareError> {
    let job = launcher.runner.job(DEADLINE)?;
    // This comes first: an old release would take `auth check` for a prompt.
    let help = program::help(launcher, &job).await?.unwrap_or_default();
    if !ISOLATION.iter().map(|flag| flag[0]).chain(["pi auth"]).all(|needed| help.contains(needed)) {
        return Err(cannot_isolate());
    }

    let home = &launcher.installation.home;
    let Choice { provider, .. } = Choice::read(home)?;
    let (models, logins) =
        (Format::Jsonc.read(&home.join("models.json")), Format::Json.read(&home.join("auth.json")));
    let (definition, login) = (&models["providers"][&provider], &logins[&provider]);
    let mentions = format!("{definition}{}{}", login["key"], login["env"]);
    // A key in the shell is often an application's, so it counts only where Pi has none of its own.
    let has_own_key = !login.is_null() || !definition["apiKey"].is_null();
    let variables = launcher.account_variables(agreed, |name| {
        refers_to(&mentions, name) || (is_read_for(&provider, name) && !(has_own_key && is_key(name)))
    });

    let check = ["auth", "check", "--json", "--no-refresh", "--provider", &provider];
    let output = job.run(program::invoke(launcher)?.args(check).inherit(&variables)).await?;
    require_ready(&serde_json::from_str(&output.stdout).map_err(|_| cannot_isolate())?, &provider)?;

    let value =
        |name: &String| launcher.host.variable(name).unwrap_or_default().to_string_lossy().into_owned();
    let payer = match variables.iter().find(|name| is_key(name)) {
        _ if login["type"] == "oauth" => "the login stored in Pi".to_owned(),
        _ if !login.is_null() => "the key stored in Pi".to_owned(),
        Some(name) => format!("the key in {name}"),
        None => "the credentials that Pi is set up with".to_owned(),
    };
    let place = match definition["baseUrl"].as_str() {
        Some(url) => format!("provider `{provider}` ({})", endpoint_host(url)),
        None => format!("provider `{provider}`"),
    };
    let label = format!("{payer}, at {place}");
    // Tokens rotate, so a login counts only by the account that it names, and AWS only by its profile.
    let stored = [&definition["apiKey"], &login["key"], &login["env"], &login["accountId"], &login["email"]];
    let lasting = variables.iter().filter(|name| !name.starts_with("AWS_") || *name == "AWS_PROFILE");
    let identity = stored.into_iter().map(Value::to_string).chain(lasting.map(value)).chain([label.clone()]);
    let fingerprint = digest(identity);
    Ok(Account::new(label, fingerprint, variables))
}

fn require_ready(check: &Value, provider: &str) -> Result<(), PrepareError> {
    match (check["status"].as_str(), check["reason"].as_str()) {
        (Some("ready"), _) => Ok(()),
        (_, Some("provider_not_found")) => Err(PrepareError::blocked(
            Obstacle::CannotIsolate,
            format!("Pi does not know the provider `{provider}` without its extensions"),
            "describe that provider in Pi's models.json, or save another default model",
        )),
        (Some("not_ready"), _) => Err(PrepareError::blocked(
            Obstacle::Login,
            format!("Pi is signed out of `{provider}`"),
            LOGIN_REMEDY,
        )),
        _ => Err(PrepareError::Failed("Pi cannot load its providers or logins".into())),
    }
}

/// Whether a config's text holds `$NAME` or `${NAME}`.
fn refers_to(config: &str, name: &str) -> bool {
    let mut references = config.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    references.any(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next() == Some(name))
}

fn is_read_for(provider: &str, name: &str) -> bool {
    match PREFIXES.iter().find(|(id, _)| provider.starts_with(id)) {
        Some((_, prefixes)) => prefixes.iter().any(|prefix| name.starts_with(prefix)),
        None => {
            let word = provider.split('-').next().unwrap_or(provider).to_uppercase();
            // Other programs share these prefixes, as the Azure and OpenCode CLIs do.
            let is_setting =
                ["_URL", "_ID", "_NAME", "_MAP", "_VERSION", "_FILE"].iter().any(|end| name.ends_with(end));
            name.starts_with(&format!("{word}_")) && (is_key(name) || is_setting)
        }
    }
}

fn is_key(name: &str) -> bool {
    name.ends_with("_KEY") || name.ends_with("_TOKEN")
}

fn cannot_isolate() -> PrepareError {
    PrepareError::blocked(
        Obstacle::CannotIsolate,
        "this `pi` does not accept the flags that isolate it",
        "check that `pi` starts the coding agent, and run `pi update`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_gets_its_own_variables_and_no_others() {
        let names = [
            "ANTHROPIC_API_KEY",
            "GEMINI_API_KEY",
            "GOOGLE_CLOUD_PROJECT",
            "AWS_PROFILE",
            "AZURE_OPENAI_BASE_URL",
            "AZURE_CONFIG_DIR",
        ];
        let read_for =
            |provider| Vec::from_iter(names.into_iter().filter(|name| is_read_for(provider, name)));
        assert_eq!(read_for("anthropic"), ["ANTHROPIC_API_KEY"]);
        assert_eq!(read_for("google"), ["GEMINI_API_KEY"]);
        assert_eq!(read_for("google-vertex"), ["GOOGLE_CLOUD_PROJECT"]);
        assert_eq!(read_for("amazon-bedrock"), ["AWS_PROFILE"]);
        assert_eq!(read_for("azure"), ["AZURE_OPENAI_BASE_URL"]);

        let config = r#"{"apiKey":"$MY_KEY","headers":{"a":"x ${OTHER}"}}"#;
        assert_eq!(["MY_KEY", "OTHER", "MY"].map(|name| refers_to(config, name)), [true, true, false]);
    }
}
