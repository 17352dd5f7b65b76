use std::path::{Path, PathBuf};

use serde_json::json;
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

pub(crate) struct Config;

/// The state file lies beside the default home, and inside one that the variable names.
pub(crate) fn state_file(host: &Host, installation: &Installation) -> PathBuf {
    let is_moved = installation.variables.contains_key(crate::HOME_VARIABLE);
    if is_moved { &installation.home } else { host.home() }.join(".claude.json")
}

fn server_in(file: PathBuf, wiring: &Wiring) -> Edit {
    let (mut fields, others) = match &wiring.remote {
        None => (
            json!({ "type": "stdio", "command": wiring.program, "args": wiring.args }),
            ["url", "headersHelper"],
        ),
        Some(hub) => (
            json!({ "type": "http", "url": hub.url, "headersHelper": hub.headers_command }),
            ["command", "args"],
        ),
    };
    // Otherwise the model must search for the tools before it can call them.
    fields["alwaysLoad"] = true.into();
    Edit::new(file, Change::Entry(wiring.entry(Format::Json, &["mcpServers"], fields).without(&others)))
}

impl ConfigWriter for Config {
    fn edits(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let (home, state) = (&installation.home, state_file(host, installation));
        let lock = state.with_extension("json.lock");
        vec![
            server_in(state, wiring).locked_by(lock),
            wiring.guidance_in(home.join("CLAUDE.md")),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server_in(project.join(".mcp.json"), wiring)]
    }

    fn oldest_for_remote(&self) -> Option<&str> {
        Some("1.0.119")
    }

    fn next_steps(&self, wiring: &Wiring) -> Vec<String> {
        vec![
            "Start a new Claude Code session.".into(),
            format!(
                "Allow terret's tools when it asks (for `claude -p`: --allowedTools mcp__{}).",
                wiring.name
            ),
        ]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`claude mcp get {}` says Connected, in a folder that Claude Code trusts.", wiring.name)
    }
}
