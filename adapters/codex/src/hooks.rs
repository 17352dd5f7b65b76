//! Codex's hooks. They have the common shape, and each runs only once the user has approved it.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use terret_core::edit::Format;
use terret_core::{Edit, Finding, HookCodec, HookCommand, Host, Installation, Shell};

const FILE: &str = "hooks.json";
const APPROVE: &str = "start `codex` and approve terret's hooks when it asks (or under /hooks)";

/// What Codex takes for a hook without a `timeout`.
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec![
            "SessionStart",
            "UserPromptSubmit",
            "PreCompact",
            "PostCompact",
            "SubagentStart",
            "SubagentStop",
            "Stop",
            "SessionEnd",
        ]
    }

    fn edits(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        // Codex allows a session's end no more than three seconds.
        let seconds = |event: &str| if event == "SessionEnd" { 3 } else { 10 };
        let hooks = command.groups(Format::Json, &self.events(), Shell::Posix.or_powershell(host), seconds);
        vec![hooks.keeping_positions().in_file(installation.home.join(FILE))]
    }

    fn next_step(&self) -> Option<String> {
        Some(format!("Codex runs no new or changed hook until you allow it: {APPROVE}"))
    }

    fn diagnose(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Finding> {
        let (config, file) =
            (Format::Toml.read(&installation.home.join("config.toml")), installation.home.join(FILE));
        if config["features"]["hooks"] == false {
            let remedy = "take `hooks = false` out of [features] in config.toml";
            return vec![Finding::failure("switched-off", "all hooks are switched off", remedy)];
        }
        let (declared, shell) = (Format::Json.read(&file), Shell::Posix.or_powershell(host));
        let awaits = |event: &&str| {
            let line = command.line(event, shell);
            numbered(&declared["hooks"][*event]).any(|(position, group)| {
                numbered(&group["hooks"]).filter(|(_, hook)| hook["command"] == line).any(|(index, hook)| {
                    let state =
                        state_of(&config, &file, &format!("{}:{position}:{index}", snake_case(event)));
                    state["trusted_hash"] != trust_hash(event, group, hook) || state["enabled"] == false
                })
            })
        };
        let waiting: Vec<&str> = self.events().into_iter().filter(awaits).collect();
        let message = format!("hooks await your approval: {}", waiting.join(", "));
        (!waiting.is_empty()).then(|| Finding::warning("approval", message, APPROVE)).into_iter().collect()
    }
}

fn numbered(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// What the user has said of the hook at this place. Codex may have followed links to its home.
fn state_of<'a>(config: &'a Value, file: &Path, place: &str) -> &'a Value {
    let followed = file.parent().and_then(|home| home.canonicalize().ok()).map(|home| home.join(FILE));
    let mut spellings = followed.as_deref().into_iter().chain([file]);
    spellings
        .find_map(|file| config["hooks"]["state"].get(format!("{}:{place}", file.display())))
        .unwrap_or(&Value::Null)
}

fn snake_case(event: &str) -> String {
    let letters =
        event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    letters.skip(1).collect()
}

/// What Codex notes when the user approves a hook. terret only compares it, and never writes it.
fn trust_hash(event: &str, group: &Value, hook: &Value) -> String {
    let mut handler = json!({ "async": false, "timeout": DEFAULT_TIMEOUT_SECONDS });
    for name in ["async", "command", "statusMessage", "timeout", "type"] {
        hook.get(name).into_iter().for_each(|value| handler[name] = value.clone());
    }
    let mut described = json!({ "event_name": snake_case(event), "hooks": [handler] });
    group.get("matcher").into_iter().for_each(|matcher| described["matcher"] = matcher.clone());
    described.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(described.to_string())))
}
