use serde_json::json;

use super::Driver;
use crate::world::{CLAUDE, World};

pub(crate) static DRIVER: Driver = Driver {
    harness: CLAUDE,
    program: "claude",
    key: "made-up-for-claude",
    set_up,
    converse: |world, prompt| {
        world.run(CLAUDE, &["-p", "--permission-mode", "default", "--allowedTools", "mcp__terret"], prompt)
    },
    has_server: |world| world.run(CLAUDE, &["mcp", "get", "terret"], "").stdout.contains("Connected"),
};

fn set_up(world: &mut World) {
    world.add_program("claude", "claude");
    let home = &mut world.home;
    home.set("ANTHROPIC_BASE_URL", world.model.url());
    home.set("ANTHROPIC_API_KEY", DRIVER.key);
    home.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    home.set("CLAUDE_CODE_TMPDIR", home.path("../tmp"));
    let trusted =
        json!({ "projects": { home.path("shop").to_str().unwrap(): { "hasTrustDialogAccepted": true } } });
    home.write(".claude.json", format!("{trusted:#}"));
}
