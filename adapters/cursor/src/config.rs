//! What terret keeps in Cursor's config, and what there can switch it off.

use std::path::Path;

use serde_json::{Value, json};
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Finding, Host, Installation, Wiring};

use crate::locate::CONFIG;

pub(crate) struct Config;

impl ConfigWriter for Config {
    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        // Cursor has no global instructions file, but takes rules from every folder above a project.
        let rule = format!(
            "---\ndescription: When to recall earlier work\nalwaysApply: true\n---\n\n{}",
            wiring.guidance
        );
        vec![
            server_in(home, wiring),
            Edit::new(
                home.join("rules").join(format!("{}.mdc", wiring.name)),
                Change::Document { text: rule },
            ),
            wiring.skill_in(home.join("skills")),
        ]
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server_in(&project.join(".cursor"), wiring)]
    }

    fn next_steps(&self, wiring: &Wiring) -> Vec<String> {
        vec![
            "Restart Cursor, or start a new `cursor-agent` session.".into(),
            format!(
                "Approve the server if Cursor asks (in the CLI: `cursor-agent mcp enable {}`).",
                wiring.name
            ),
        ]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!(
            "`cursor-agent mcp list-tools {}` lists the tools, as do the editor's MCP settings.",
            wiring.name
        )
    }
}

fn server_in(folder: &Path, wiring: &Wiring) -> Edit {
    let fields = json!({ "command": wiring.program, "args": wiring.args });
    Edit::new(folder.join("mcp.json"), Change::Entry(wiring.entry(Format::Jsonc, &["mcpServers"], fields)))
}

pub(crate) fn cli_settings(installation: &Installation) -> Value {
    Format::Jsonc.read(&installation.place(CONFIG).join("cli-config.json"))
}

pub(crate) fn diagnose(installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
    let settings = cli_settings(installation);
    let denied = settings["permissions"]["deny"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let finding = |rule: &str| {
        let (server, tool) = rule.strip_prefix("Mcp(")?.strip_suffix(')')?.split_once(':')?;
        let message = format!("Cursor's CLI denies `{rule}`");
        let remedy = "take that rule out of `permissions.deny` in cli-config.json";
        let report = if tool == "*" { Finding::failure } else { Finding::warning };
        (server == wiring.name || (server, tool) == ("*", "*"))
            .then(|| report("switched-off", message, remedy))
    };
    denied.filter_map(finding).collect()
}
