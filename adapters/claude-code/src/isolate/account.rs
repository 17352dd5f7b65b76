//! Which account Claude Code would charge.

use std::time::Duration;

use serde_json::Value;
use terret_core::{Account, Job, Launcher, PrepareError, digest, endpoint_host};

use super::{ISOLATION, cannot_isolate, invoke, signed_out};

const DEADLINE: Duration = Duration::from_secs(60);
const API_KEY: &str = "ANTHROPIC_API_KEY";
const GATEWAY: &str = "ANTHROPIC_BASE_URL";
const CREDENTIALS: [&str; 3] = ["ANTHROPIC_AUTH_TOKEN", API_KEY, "CLAUDE_CODE_OAUTH_TOKEN"];

/// The switch for each cloud, and the prefixes of the variables that it needs.
const CLOUDS: [(&str, &[&str]); 3] = [
    ("CLAUDE_CODE_USE_BEDROCK", &["AWS_"]),
    ("CLAUDE_CODE_USE_VERTEX", &["GOOGLE_", "GCLOUD_", "CLOUD_ML_", "VERTEX_"]),
    ("CLAUDE_CODE_USE_FOUNDRY", &["AZURE_"]),
];

pub(super) async fn find(launcher: Launcher<'_>, agreed: Option<&Account>) -> Result<Account, PrepareError> {
    let job = launcher.runner.job(DEADLINE)?;
    // This comes first: a release without these flags would take `auth status` for a prompt.
    let help = job.run(invoke(launcher)?.args(["--help"])).await?.stdout;
    if !ISOLATION.iter().all(|flag| help.contains(flag[0])) {
        return Err(cannot_isolate());
    }

    let settings = user_settings(launcher);
    let is_on =
        |switch: &str| launcher.host.variable(switch).is_some() || settings["env"].get(switch).is_some();
    let mut variables = launcher.account_variables(agreed, |name| {
        let of_cloud = |(switch, prefixes): &(&str, &[&str])| {
            name == *switch || (is_on(switch) && prefixes.iter().any(|prefix| name.starts_with(prefix)))
        };
        name.starts_with("ANTHROPIC_") || CREDENTIALS.contains(&name) || CLOUDS.iter().any(of_cloud)
    });
    let is_set = |variables: &[String], name: &str| variables.iter().any(|set| set == name);

    // A key in the shell would beat the stored login, and is often an application's. One that comes
    // with a gateway belongs to that gateway, which must not be sent the stored login instead.
    if agreed.is_none() && is_set(&variables, API_KEY) && !is_set(&variables, GATEWAY) {
        let others: Vec<String> = variables.iter().filter(|name| *name != API_KEY).cloned().collect();
        if status(launcher, &job, &others).await?.is_some() {
            variables = others;
        }
    }
    let status = status(launcher, &job, &variables).await?.ok_or_else(signed_out)?;

    let value_of = |name: &str| launcher.host.variable(name).filter(|_| is_set(&variables, name))?.to_str();
    let field = |name: &str| status[name].as_str().unwrap_or_default();
    let credential = CREDENTIALS.into_iter().find_map(|name| Some((name, value_of(name)?)));
    let payer = match (credential, field("authMethod"), field("email")) {
        (Some((name, _)), ..) => format!("the key in {name}"),
        (None, "claude.ai", "") => "your Claude login".to_owned(),
        (None, "claude.ai", email) => format!("your Claude login ({email})"),
        (None, ..) => "the credentials in Claude Code's settings".to_owned(),
    };
    let provider = match (settings["env"][GATEWAY].as_str().or(value_of(GATEWAY)), field("apiProvider")) {
        (Some(url), _) => endpoint_host(url),
        (None, "firstParty" | "") => "Anthropic",
        (None, cloud) => cloud,
    };
    let key = credential.map_or("", |(_, key)| key);
    let fingerprint = digest([&payer, provider, field("authMethod"), field("orgId"), key]);
    Ok(Account::new(format!("{payer}, at {provider}"), fingerprint, variables))
}

/// What `claude auth status` says with these variables, if that is "signed in".
async fn status(
    launcher: Launcher<'_>,
    job: &Job<'_>,
    variables: &[String],
) -> Result<Option<Value>, PrepareError> {
    let output = job.run(invoke(launcher)?.args(["auth", "status"]).inherit(variables)).await?;
    let status: Value = serde_json::from_str(&output.stdout).map_err(|_| cannot_isolate())?;
    Ok((status["loggedIn"] == true).then_some(status))
}

fn user_settings(launcher: Launcher) -> Value {
    let text = fs_err::read_to_string(launcher.installation.home.join("settings.json")).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}
