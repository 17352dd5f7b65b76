//! The private config: terret's prompt in place of OpenCode's, and no tool or other source of context.

use serde_json::{Value, json};
use terret_core::sqlite::Store;
use terret_core::{Invocation, Job, Launcher, Obstacle, PrepareError};

use super::payer::LOCAL_PROVIDERS;
use super::route::{DELEGATING_PROVIDER, Route};
use crate::layout;
use crate::program::{CONFIG_FILE, Major};

pub(super) const AGENT: &str = "terret";

/// In a file, the instructions are safe from the config's own `{env:…}` and `{file:…}`.
const PROMPT: &str = "{file:./instructions.md}";

/// Denying everything still leaves version 2's `skill` tool.
const TOOL_PLUGINS: [&str; 3] = ["-opencode.tool.*", "-opencode.tools", "-opencode.tools.*"];

/// Version 2 would otherwise retry a refusal until the deadline, and its cause would be lost.
const NO_RETRY_PLUGIN: &str = r#"export default {
  id: "terret.no-retry",
  async setup(context) {
    await context.session.hook("retry", (event) => { event.decision = { retry: false } })
  },
}
"#;

fn deny_all(major: Major) -> Value {
    match major {
        Major::One => json!({ "*": "deny" }),
        Major::Two => json!([{ "action": "*", "resource": "*", "effect": "deny" }]),
    }
}

pub(super) fn write(job: &Job, major: Major, route: &Route, instructions: &str) -> Result<(), PrepareError> {
    let deny = deny_all(major);
    let own = match major {
        Major::One => json!({
            "snapshot": false,
            "autoupdate": false,
            // An unknown agent is replaced by the default one, which must have no tools either.
            "permission": deny,
            "agent": { AGENT: { "mode": "primary", "prompt": PROMPT, "permission": deny } },
        }),
        Major::Two => {
            job.write("config/opencode/plugins/no-retry.js", NO_RETRY_PLUGIN)?;
            let unused =
                LOCAL_PROVIDERS.into_iter().chain([DELEGATING_PROVIDER]).filter(|id| *id != route.provider);
            let plugins = TOOL_PLUGINS.map(String::from).into_iter();
            json!({
                "snapshots": false,
                "update": "disable",
                "plugins": Value::from_iter(plugins.chain(unused.map(|id| format!("-opencode.provider.{id}")))),
                "permissions": deny,
                "agents": { AGENT: { "mode": "primary", "system": PROMPT, "permissions": deny } },
            })
        }
    };
    let mut config = route.settings.clone();
    config.extend(own.as_object().cloned().unwrap_or_default());
    config.extend([("share".into(), "disabled".into()), ("compaction".into(), json!({ "auto": false }))]);
    job.write("config/opencode/instructions.md", instructions)?;
    job.write(CONFIG_FILE, Value::from(config).to_string())?;
    Ok(())
}

/// The catalogue inside the program lacks the models that came out after it. Version 1 caches a newer
/// one, with the providers' packages, and version 2 keeps it in the database.
pub(super) fn share_catalogue(
    launcher: Launcher,
    job: &Job,
    major: Major,
    private: Invocation,
) -> Result<Invocation, PrepareError> {
    let stored = || {
        let store = Store::open(&layout::database(launcher.installation)).ok()?;
        let sql = "SELECT value ->> 'body' FROM kv WHERE key = 'models-dev:v2:catalog'";
        store.all(sql, &[], |row| row.string(0)).ok()?.pop()
    };
    let cache = launcher.installation.places.get("cache").and_then(|folder| folder.parent());
    Ok(match major {
        Major::One if let Some(cache) = cache => private.variable("XDG_CACHE_HOME", cache),
        Major::Two if let Some(models) = stored() => {
            private.variable("OPENCODE_MODELS_PATH", job.write("models.json", models)?)
        }
        _ => private,
    })
}

/// Checks the config as the program understood it. A renamed setting is dropped without a word, and an
/// organisation's settings load whatever the variables say.
pub(super) fn verify(major: Major, files: &[Value]) -> Result<(), PrepareError> {
    let is_locked = |file: &Value| match major {
        Major::One => file["agent"][AGENT]["permission"] == deny_all(major),
        Major::Two => {
            let removes_tools =
                file["plugins"].as_array().is_some_and(|list| list.contains(&TOOL_PLUGINS[0].into()));
            removes_tools && file["agents"][AGENT]["permissions"] == deny_all(major)
        }
    };
    if !files.iter().any(is_locked) {
        return Err(cannot_isolate());
    }
    if files.iter().any(adds_something) {
        return Err(PrepareError::blocked(
            Obstacle::CannotIsolate,
            "an organisation's settings for OpenCode add servers, plugins, instructions or sharing to every run",
            "ask whoever manages those settings",
        ));
    }
    Ok(())
}

fn adds_something(file: &Value) -> bool {
    let items = |key: &str| file[key].as_array().into_iter().flatten();
    let is_removal = |plugin: &Value| plugin.as_str().is_some_and(|id| id.starts_with('-'));
    let servers = file["mcp"].get("servers").unwrap_or(&file["mcp"]).as_object();
    let starts = |server: &Value| {
        server["type"].is_string() && server["enabled"] != false && server["disabled"] != true
    };
    servers.is_some_and(|servers| servers.values().any(starts))
        || items("instructions").next().is_some()
        || !items("plugin").chain(items("plugins")).all(is_removal)
        || file["share"] == "auto"
}

pub(super) fn cannot_isolate() -> PrepareError {
    PrepareError::blocked(
        Obstacle::CannotIsolate,
        "this OpenCode does not accept the settings that isolate it",
        "check that `opencode` starts, and update OpenCode and terret",
    )
}
