use std::path::Path;

use serde_json::json;
use terret_core::edit::Change;
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

pub(crate) struct Config;

impl ConfigWriter for Config {
    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        vec![
            server(home, wiring),
            wiring.guidance_in(home.join("GEMINI.md")),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server(&project.join(".gemini"), wiring)]
    }

    fn next_steps(&self, wiring: &Wiring) -> Vec<String> {
        vec![
            "Restart Gemini CLI. It starts MCP servers only in folders that you trust.".into(),
            format!(
                "Allow terret's tools when it asks. `gemini -p` cannot ask: add \"trust\": true to the `{}` entry.",
                wiring.name
            ),
        ]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`gemini mcp list` says that {} is Connected, in a folder that you trust.", wiring.name)
    }
}

fn server(folder: &Path, wiring: &Wiring) -> Edit {
    let fields = json!({ "command": wiring.program, "args": wiring.args });
    let entry = wiring.entry(crate::settings::FORMAT, &["mcpServers"], fields);
    Edit::new(folder.join("settings.json"), Change::Entry(entry))
}
