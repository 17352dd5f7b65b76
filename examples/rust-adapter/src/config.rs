//! Describes the edits. terret makes them, and takes them back.

use serde_json::json;
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Wiring};

pub(crate) struct Config;

impl ConfigWriter for Config {
    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        let fields = json!({ "command": wiring.program, "args": wiring.args });
        let entry = wiring.entry(Format::Jsonc, &["mcpServers"], fields);
        vec![
            Edit::new(home.join("settings.json"), Change::Entry(entry)),
            wiring.guidance_in(home.join("AGENTS.md")),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn next_steps(&self, _: &Wiring) -> Vec<String> {
        vec!["Restart Quill.".into()]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`quill mcp list` shows {}.", wiring.name)
    }
}
