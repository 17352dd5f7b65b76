//! What in Kiro's own settings bears on terret.

use std::path::Path;

use serde_json::Value;
use terret_core::edit::Format;
use terret_core::{Discovery, Finding, Host, Installation, Wiring};

use crate::config::settings;

const RETENTION: &str = "cleanup.periodDays";
const TOPIC: &str = "switched-off";

pub(crate) fn findings(host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
    let (home, project) = (&installation.home, host.cwd().join(".kiro"));
    let (users, projects) = (settings(home, "cli.json"), settings(&project, "cli.json"));
    let setting = |name: &str| projects.get(name).unwrap_or(&users[name]);

    let days = setting(RETENTION).as_u64().filter(|&days| days > 0);
    let mut findings = Vec::from_iter(days.map(|days| Finding::retention(days, RETENTION)));
    let entry = &settings(home, "mcp.json")["mcpServers"][&wiring.name];
    if entry["disabled"] == true || lists(&entry["disabledTools"], &["*"]) {
        let message = format!("`{}` is disabled in Kiro's mcp.json", wiring.name);
        findings.push(Finding::failure(
            TOPIC,
            message,
            "remove `disabled` and `disabledTools` from that entry",
        ));
    }
    let agent = setting("chat.defaultAgent")
        .as_str()
        .and_then(|name| agent(&project, name).or_else(|| agent(home, name)));
    if agent.is_some_and(|agent| !reaches(&agent, &wiring.name)) {
        findings.push(Finding::failure(
            TOPIC,
            "the agent that `chat.defaultAgent` names cannot use terret's tools",
            format!("give it `\"includeMcpJson\": true`, and `@{}` among its `tools`", wiring.name),
        ));
    }
    findings
}

/// An agent goes by the name inside its file.
fn agent(folder: &Path, name: &str) -> Option<Value> {
    let files = Discovery::default().list(&folder.join("agents")).into_iter();
    files
        .filter(|(path, metadata)| {
            metadata.is_file() && path.extension().is_some_and(|extension| extension == "json")
        })
        .map(|(path, _)| Format::Jsonc.read(&path))
        .find(|agent| agent["name"] == name)
}

fn reaches(agent: &Value, server: &str) -> bool {
    let has_server = agent["includeMcpJson"] == true
        || agent["useLegacyMcpJson"] == true
        || agent["mcpServers"].get(server).is_some();
    has_server && lists(&agent["tools"], &["*", &format!("@{server}")])
}

/// Whether a list holds one of these names, alone or before a `/tool`.
fn lists(list: &Value, names: &[&str]) -> bool {
    let mut items = list.as_array().into_iter().flatten().filter_map(|item| item.as_str()?.split('/').next());
    items.any(|item| names.contains(&item))
}
