use serde_json::{Value, json};

use super::Driver;
use crate::world::World;

pub(crate) const GEMINI: &str = "gemini";

pub(crate) static DRIVER: Driver = Driver {
    harness: GEMINI,
    program: "gemini",
    key: "made-up-for-gemini",
    set_up,
    converse: |world, prompt| world.run(GEMINI, &["--allowed-tools", "mcp_terret_get_work_context"], prompt),
    has_server: |world| {
        let listed = world.run(GEMINI, &["mcp", "list"], "").stderr;
        listed.lines().any(|line| line.contains("terret:") && line.contains("- Connected"))
    },
};

/// Writes the user's settings, with these in place of the usual ones of the same name.
pub(crate) fn configure(world: &World, changes: Value) {
    let mut settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "model": { "name": "gemini-2.5-pro" },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        "privacy": { "usageStatisticsEnabled": false },
        "tools": { "useRipgrep": false },
    });
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    world.home.write(".gemini/settings.json", format!("// mine\n{settings:#}\n"));
}

fn set_up(world: &mut World) {
    world.add_program("gemini", "gemini");
    configure(world, json!({}));
    let home = &mut world.home;
    home.set("GOOGLE_GEMINI_BASE_URL", world.model.url());
    home.set("GEMINI_API_KEY", DRIVER.key);
    home.set("GEMINI_CLI_NO_RELAUNCH", "true");
    home.set("GEMINI_CLI_SYSTEM_SETTINGS_PATH", home.path("../system.json"));
    let trusted = json!({ home.path("shop").to_str().unwrap(): "TRUST_FOLDER" });
    home.write(".gemini/trustedFolders.json", trusted.to_string());
}
