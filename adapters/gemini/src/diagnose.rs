//! How long Gemini CLI keeps chats, and what in its settings keeps terret from the model.

use std::path::{Path, PathBuf};

use serde_json::Value;
use terret_core::{Finding, Host, Installation, Wiring};

use crate::settings::{FORMAT, Settings};

const SWITCHED_OFF: &str = "switched-off";

pub(crate) fn findings(host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
    let is_trusted = is_trusted(host, installation);
    let settings = Settings::read(installation, is_trusted.then(|| host.cwd()));
    let mut findings = retention(&settings);
    findings.extend(server_switches(&settings, &installation.home, &wiring.name));
    if !is_trusted {
        findings.push(Finding::warning(
            SWITCHED_OFF,
            format!("Gemini CLI does not trust `{}`, and starts no MCP server there", host.cwd().display()),
            "if you trust that folder, start `gemini` in it and say so, or run `/permissions`",
        ));
    }
    findings
}

fn retention(settings: &Settings) -> Vec<Finding> {
    let setting = |name: &str| settings.get(&format!("/general/sessionRetention/{name}"));
    if setting("enabled") == false {
        return vec![Finding::ok("retention", "Gemini CLI deletes no sessions by itself")];
    }
    let days = days_in(setting("maxAge").as_str().unwrap_or("30d"));
    let by_age = days.map(|days| Finding::retention(days, "general.sessionRetention.maxAge"));
    let by_count = setting("maxCount").as_u64().map(|count| {
        Finding::warning(
            "retention",
            format!("only a project's last {count} sessions are kept (general.sessionRetention.maxCount)"),
            "remove that setting, or run `terret history index` often",
        )
    });
    by_age.into_iter().chain(by_count).collect()
}

fn days_in(period: &str) -> Option<u64> {
    let units = [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)];
    let (number, hours) =
        units.into_iter().find_map(|(unit, hours)| Some((period.strip_suffix(unit)?, hours)))?;
    Some(number.parse::<u64>().ok()?.saturating_mul(hours) / 24)
}

fn server_switches(settings: &Settings, home: &Path, name: &str) -> Vec<Finding> {
    let lists_us = |list: &Value| {
        let names = list.as_array()?.iter().filter_map(Value::as_str);
        Some(names.map(str::trim).any(|listed| listed.eq_ignore_ascii_case(name)))
    };
    let mut findings = Vec::new();
    let mut note = |file: &Path, what: String, remedy: &str| {
        findings.push(Finding::failure(SWITCHED_OFF, format!("`{}` {what}", file.display()), remedy));
    };
    for (file, _) in settings.each("/mcp/excluded").filter(|(_, list)| lists_us(list) == Some(true)) {
        note(file, format!("lists {name} in `mcp.excluded`"), "remove it from that list");
    }
    for (file, _) in settings.each("/mcp/allowed").filter(|(_, list)| lists_us(list) == Some(false)) {
        note(file, format!("leaves {name} out of `mcp.allowed`"), "add it to that list");
    }
    let switches = home.join("mcp-server-enablement.json");
    if FORMAT.read(&switches)[name.to_lowercase()]["enabled"] == false {
        note(&switches, format!("disables {name}"), &format!("run `gemini mcp enable {name}`"));
    }
    findings
}

/// Of the rules that cover the working directory, the one with the longest path decides.
fn is_trusted(host: &Host, installation: &Installation) -> bool {
    if let Some(decided) =
        host.variable("GEMINI_CLI_TRUST_WORKSPACE").and_then(|text| text.to_str()?.parse().ok())
    {
        return decided;
    }
    if Settings::read(installation, None).get("/security/folderTrust/enabled") == false {
        return true;
    }
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| PathBuf::from(path));
    let file = host.path_variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let rules = FORMAT.read(&file.unwrap_or_else(|| installation.home.join("trustedFolders.json")));
    let covers = |(path, level): &(&String, &Value)| {
        let folder = Path::new(path).parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(Path::new(path));
        real(host.cwd()).starts_with(real(folder))
    };
    let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    rule.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
