use std::path::Path;

use serde_json::{Value, json};
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

pub(crate) struct Config;

impl ConfigWriter for Config {
    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        vec![
            server_in(home, wiring),
            // Kiro takes in every file of this folder, so a new one hides none of the user's.
            wiring.guidance_in(home.join("steering").join(format!("{}.md", wiring.name))),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server_in(&project.join(".kiro"), wiring)]
    }

    fn next_steps(&self, wiring: &Wiring) -> Vec<String> {
        vec![
            "Start a new Kiro session, and allow terret's tools when it asks.".into(),
            format!(
                "Give any custom agent `\"includeMcpJson\": true`, and `@{}` among its `tools`.",
                wiring.name
            ),
        ]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!(
            "`kiro-cli mcp status --name {}` shows the server, as does the editor's MCP panel.",
            wiring.name
        )
    }
}

fn server_in(folder: &Path, wiring: &Wiring) -> Edit {
    let fields = json!({ "command": wiring.program, "args": wiring.args });
    let entry = wiring.entry(Format::Jsonc, &["mcpServers"], fields);
    Edit::new(folder.join("settings").join("mcp.json"), Change::Entry(entry))
}

/// One of the files in the `settings` folder of a Kiro home, or of a project's `.kiro`.
pub(crate) fn settings(folder: &Path, name: &str) -> Value {
    Format::Jsonc.read(&folder.join("settings").join(name))
}
