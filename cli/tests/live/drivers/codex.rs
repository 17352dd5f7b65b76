use super::Driver;
use crate::world::CODEX;

pub(crate) static DRIVER: Driver = Driver {
    harness: CODEX,
    program: "codex",
    key: "made-up-for-codex",
    set_up: |world| {
        world.add_program("codex", "codex");
        world.home.set("STUB_KEY", DRIVER.key);
        world.configure_codex(
            "",
            "env_key = 'STUB_KEY'",
            &format!("[projects.'{}']\ntrust_level = 'trusted'", world.home.path("shop").display()),
        );
    },
    converse: |world, prompt| world.run(CODEX, &["exec", "--dangerously-bypass-hook-trust", "-"], prompt),
    has_server: |world| {
        let shown = world.run(CODEX, &["mcp", "get", "terret"], "").stdout;
        shown.contains("--base") || shown.contains("/mcp")
    },
};
