//! What in Pi's settings keeps terret from the model, or sessions from terret.

use std::path::Path;

use terret_core::edit::Format;
use terret_core::{Finding, Host, Installation, Wiring};

use crate::config::{guidance_file, instructions_files};
use crate::{SESSION_FOLDER, is_fixed, session_folder_setting, settings};

const SWITCHED_OFF: &str = "switched-off";

pub(crate) fn findings(host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
    let mut findings = vec![Finding::ok("retention", "Pi deletes no sessions by itself")];
    let home = &installation.home;
    for folder in [home, &host.cwd().join(".pi")] {
        findings.extend(mcp_switch(folder));
        findings.extend(server_switch(folder, wiring));
        findings.extend(unknown_session_folder(host, installation, folder));
    }

    let wanted = guidance_file(home, wiring);
    if let Some(first) = instructions_files(home).first().filter(|first| **first != wanted) {
        findings.push(Finding::warning(
            "instructions",
            format!("`{}` holds nothing of yours, and hides `{}` from Pi", first.display(), wanted.display()),
            "run `terret install pi`, and delete the first file if it is still there",
        ));
    }
    findings
}

fn mcp_switch(folder: &Path) -> Option<Finding> {
    settings(folder)["extensions"].as_array()?.iter().any(|entry| entry == "-builtin:mcp").then(|| {
        Finding::failure(
            SWITCHED_OFF,
            format!("`{}` turns off Pi's MCP support", folder.join("settings.json").display()),
            "remove \"-builtin:mcp\" from `extensions`",
        )
    })
}

fn server_switch(folder: &Path, wiring: &Wiring) -> Option<Finding> {
    let path = folder.join("mcp.json");
    let (config, name, file) = (Format::Json.read(&path), &wiring.name, path.display());
    let entry = config["mcpServers"].get(name)?;
    let expose = "set the entry's `exposure` to \"direct\"";
    if entry["enabled"] == false {
        let remedy = "enable it with `/mcp` in Pi";
        return Some(Finding::failure(SWITCHED_OFF, format!("`{file}` disables {name}"), remedy));
    }
    match entry["exposure"].as_str()? {
        "direct" => None,
        "hidden" => {
            Some(Finding::failure(SWITCHED_OFF, format!("`{file}` hides the tools of {name}"), expose))
        }
        _ => {
            let message =
                format!("`{file}` makes the model look for the tools of {name} before it can call them");
            Some(Finding::warning(SWITCHED_OFF, message, expose))
        }
    }
}

fn unknown_session_folder(host: &Host, installation: &Installation, folder: &Path) -> Option<Finding> {
    let setting = session_folder_setting(folder)?;
    let is_read = is_fixed(&setting) && host.absolute(&setting) == installation.place(SESSION_FOLDER);
    (!is_read && host.variable("PI_CODING_AGENT_SESSION_DIR").is_none()).then(|| {
        Finding::warning(
            "sessions",
            format!("`{}` puts sessions where terret does not look", folder.join("settings.json").display()),
            "give `sessionDir` an absolute path, in the agent folder's settings only",
        )
    })
}
