use serde_json::json;
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

pub(crate) struct Config;

impl ConfigWriter for Config {
    fn edits(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        // The state file lies beside the default home, and inside one that the variable names.
        let state_folder =
            if installation.variables.contains_key(crate::HOME_VARIABLE) { home } else { host.home() };
        let fields = json!({
            "type": "stdio",
            "command": wiring.program,
            "args": wiring.args,
            // Otherwise the model must search for the tools before it can call them.
            "alwaysLoad": true,
        });
        let server = wiring.entry(Format::Json, &["mcpServers"], fields);
        vec![
            Edit::new(state_folder.join(".claude.json"), Change::Entry(server))
                .locked_by(state_folder.join(".claude.json.lock")),
            wiring.guidance_in(home.join("CLAUDE.md")),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn next_steps(&self, wiring: &Wiring) -> Vec<String> {
        vec![
            "Start a new Claude Code session.".into(),
            format!(
                "Allow terret's read-only tools when it asks (for `claude -p`: --allowedTools mcp__{}).",
                wiring.name
            ),
        ]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`claude mcp get {}` says Connected, in a folder that Claude Code trusts.", wiring.name)
    }
}
