//! The settings of Claude Code's that bear on terret.

use serde_json::Value;
use terret_core::edit::Format;
use terret_core::{Finding, Host, Installation, Wiring};

const DEFAULT_RETENTION_DAYS: u64 = 30;

pub(crate) fn findings(host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
    let name = wiring.name.as_str();
    let settings = Format::Json.read(&installation.home.join("settings.json"));
    let days = settings["cleanupPeriodDays"].as_u64().unwrap_or(DEFAULT_RETENTION_DAYS);
    let mut findings = vec![Finding::retention(days, "cleanupPeriodDays in settings.json")];

    let lists = |list: &Value, item: &str| {
        list.as_array().is_some_and(|items| items.iter().any(|listed| listed == item))
    };
    if [format!("mcp__{name}"), format!("mcp__{name}__*")]
        .iter()
        .any(|rule| lists(&settings["permissions"]["deny"], rule))
    {
        let remedy = format!("take mcp__{name} out of permissions.deny in settings.json");
        findings.push(Finding::failure("switched-off", "a permission rule denies terret's tools", remedy));
    }
    let state = Format::Json.read(&crate::config::state_file(host, installation));
    let project = host
        .cwd()
        .ancestors()
        .find_map(|folder| state["projects"].get(folder.to_str()?))
        .unwrap_or(&Value::Null);
    if lists(&project["disabledMcpServers"], name) {
        let message = format!("{name} is disabled for this project");
        findings.push(Finding::failure("switched-off", message, "enable it with /mcp in Claude Code"));
    }
    let is_this_base =
        |args: &Vec<Value>| args.get(..wiring.signature.len()).is_some_and(|start| start == wiring.signature);
    if project["mcpServers"]
        .get(name)
        .is_some_and(|local| !local["args"].as_array().is_some_and(is_this_base))
    {
        let message = format!("this project has a local server named {name}, which hides terret's");
        findings.push(Finding::failure(
            "shadowed",
            message,
            format!("run `claude mcp remove {name} --scope local`"),
        ));
    }
    findings
}
