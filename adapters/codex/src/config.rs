use std::path::{Path, PathBuf};

use serde_json::json;
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

const STDIO_FIELDS: &[&str] = &["command", "args", "env", "env_vars", "cwd"];
const HTTP_FIELDS: &[&str] = &[
    "url",
    "http_headers_helper",
    "http_headers_helper_env_vars",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
];

pub(crate) struct Config;

impl ConfigWriter for Config {
    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        vec![
            server_in(home, wiring),
            wiring.guidance_in(live_instructions(home, wiring)),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server_in(&project.join(".codex"), wiring)]
    }

    fn oldest_for_remote(&self) -> Option<&str> {
        Some("0.154.0")
    }

    fn next_steps(&self, _: &Wiring) -> Vec<String> {
        vec!["Restart Codex, which reads its config when it starts.".into()]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`codex mcp get {}` shows the entry.", wiring.name)
    }
}

fn server_in(folder: &Path, wiring: &Wiring) -> Edit {
    // A field of the other transport would keep Codex from starting.
    let (mut fields, others) = match &wiring.remote {
        None => (json!({ "command": wiring.program, "args": wiring.args }), HTTP_FIELDS),
        Some(hub) => {
            (json!({ "url": hub.url, "http_headers_helper": hub.headers_command_here }), STDIO_FIELDS)
        }
    };
    // Otherwise the model must search for the tools, or write a script to call them.
    fields["omit_tools_from"] = json!(["deferred", "code_mode"]);
    let entry = wiring.entry(Format::Toml, &["mcp_servers"], fields).without(others);
    Edit::new(folder.join("config.toml"), Change::Entry(entry))
}

/// Codex reads the override file unless it is blank, and never both. terret's block alone must not
/// keep the override alive, or it would hide the user's `AGENTS.md`.
fn live_instructions(home: &Path, wiring: &Wiring) -> PathBuf {
    let override_file = home.join("AGENTS.override.md");
    if wiring.has_other_text(&override_file) { override_file } else { home.join("AGENTS.md") }
}
